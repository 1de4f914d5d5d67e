//! Keeps what may be a secret of the user's out of the exported files.

use alloy_primitives::Address;
use url::Url;

const WORDS: [&str; 7] = ["key", "secret", "token", "pass", "mnemonic", "auth", "credential"];
/// Keys of RPC providers are at least this long.
const SHORTEST_KEY: usize = 20;
const FEWEST_MNEMONIC_WORDS: usize = 12;
const SEPARATORS: [char; 5] = [' ', '=', '"', '\'', '\n'];

/// Whether a name, such as a field's or a variable's, asks for a secret.
pub fn is_named_in(text: &str) -> bool {
    WORDS.iter().any(|word| text.to_lowercase().contains(word))
}

/// Whether text is a secret by the words of the field that it goes into.
pub fn is_asked_for(text: &str, words: &str) -> bool {
    // In a DApp, a token with an amount, an id or an address is no credential.
    let is_of_token = text.parse::<f64>().is_ok() || text.parse::<Address>().is_ok();
    if is_of_token { is_named_in(&words.to_lowercase().replace("token", "")) } else { is_named_in(words) }
}

/// Whether the text holds something like a key or a mnemonic, or a URL that may carry a key.
pub fn may_be_in(text: &str) -> bool {
    let is_key = |word: &str| word.len() >= SHORTEST_KEY && word.contains(|letter: char| letter.is_ascii_digit());
    let is_address = |word: &str| word.len() == 42 && word.starts_with("0x");
    let mut words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter));
    words.any(|word| is_key(word) && !is_address(word)) || has_mnemonic(text) || has_outside_url(text)
}

/// The same for the record of a deployment, in which hashes and words such as "token" are usual.
pub fn may_be_in_file(text: &str) -> bool {
    let plain = text.to_lowercase().replace(['_', '-'], "");
    ["privatekey", "apikey", "accesstoken", "mnemonic", "password", "secret"].iter().any(|word| plain.contains(word))
        || has_mnemonic(text)
        || has_outside_url(text)
}

fn has_mnemonic(text: &str) -> bool {
    let fits = |word: &str| (3..=8).contains(&word.len()) && word.bytes().all(|letter| letter.is_ascii_lowercase());
    let words: Vec<_> = text.split(SEPARATORS).collect();
    words.split(|word| !fits(word)).any(|run| run.len() >= FEWEST_MNEMONIC_WORDS)
}

fn has_outside_url(text: &str) -> bool {
    let is_public =
        |url: Url| sungari_fence::is_loopback(&url) && !url.authority().contains('@') && url.query().is_none();
    let mut urls = text.split(SEPARATORS).filter(|word| word.contains("://"));
    urls.any(|url| !url.parse().is_ok_and(is_public))
}

/// Without user, password and fragment, and without a query that may hold a secret.
pub fn public_url(url: &Url) -> Url {
    let mut public = url.clone();
    let _ = (public.set_username(""), public.set_password(None));
    public.set_query(url.query().filter(|query| !is_named_in(query) && !may_be_in(query)));
    public.set_fragment(url.fragment().filter(|fragment| !is_named_in(fragment) && !may_be_in(fragment)));
    public
}

/// The URL's origin and path, with `*` for each part that may be a key.
pub fn url_pattern(url: &Url) -> String {
    let plain = url.origin().ascii_serialization() + url.path();
    let parts = plain.split_inclusive(['/', '.']).map(|part| {
        let word = part.trim_end_matches(['/', '.']);
        if may_be_in(word) { part.replace(word, "*") } else { part.to_owned() }
    });
    parts.collect()
}
