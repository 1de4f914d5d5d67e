//! What to type into a field. The words here only order the guesses: the page's own validation has the last word.

use alloy_primitives::{Address, B256, I256};
use fastrand::Rng;
use sungari_model::{ControlKind, Page};

use super::{Field, number};

/// Distinct, so that an argument shows at once which field it came from.
const MARKERS: [i64; 8] = [2, 3, 7, 11, 13, 17, 19, 23];
const WORDS: [&str; 11] = [
    "Sungari",
    "Riverbank",
    "Lanterns",
    "Ferryboat",
    "Willows",
    "Kingfisher",
    "Sandbar",
    "Icefloe",
    "Boathouse",
    "Pebbles",
    "Reedbed",
];
const ADDRESS_WORDS: [&str; 19] = [
    "0x",
    "address",
    "addr",
    "recipient",
    "receiver",
    "referrer",
    "payee",
    "spender",
    "beneficiary",
    "wallet",
    "account",
    "delegate",
    "delegatee",
    "owner",
    "to",
    "seller",
    "buyer",
    "arbiter",
    "guardian",
];
const NUMBER_WORDS: [&str; 13] = [
    "decimal", "numeric", "amount", "price", "quantity", "count", "number", "eth", "ether", "id", "days", "percent",
    "fee",
];
const TEXT_WORDS: [&str; 20] = [
    "textarea",
    "name",
    "title",
    "description",
    "details",
    "message",
    "text",
    "note",
    "memo",
    "comment",
    "symbol",
    "phrase",
    "passphrase",
    "password",
    "secret",
    "code",
    "label",
    "reason",
    "question",
    "salt",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Number,
    Address,
    Text,
    Email,
    Url,
    Hex,
}

/// What guesses are made from.
pub struct Context<'a> {
    pub page: &'a Page,
    pub accounts: &'a [Address],
    pub contracts: &'a [Address],
    /// The values of `search.values`.
    pub offered: &'a [String],
    /// In seconds.
    pub now: u64,
}

impl Sort {
    /// None if nothing in the markup or the label says.
    pub fn of(field: &Field) -> Option<Self> {
        let hints = field.control().map(|control| &control.hints);
        // The first of the words is the input's type, and `text` is what any input has.
        let markup = hints
            .map(|hints| format!("{} {}", hints.words.trim_start_matches("text "), hints.placeholder))
            .unwrap_or_default();
        let all = format!(
            "{} {}",
            markup.strip_prefix("text").filter(|rest| rest.starts_with(' ')).unwrap_or(&markup),
            field.label()
        )
        .to_lowercase();
        let words: Vec<_> = all.split(|letter: char| !letter.is_alphanumeric()).collect();
        let has = |known: &[&str]| known.iter().any(|word| words.contains(word));
        let is_long = hints.is_some_and(|hints| hints.max_length > Some(24) || hints.min_length > Some(2));
        let shows_number = hints.is_some_and(|hints| number::parse(&hints.placeholder.replace(',', ".")).is_some());
        Some(match field.kind() {
            ControlKind::Text if has(&NUMBER_WORDS[..2]) => Self::Number,
            ControlKind::Text if has(&["email"]) => Self::Email,
            ControlKind::Text if has(&["url", "uri", "https", "ipfs"]) => Self::Url,
            ControlKind::Text if has(&["hash", "bytes32"]) => Self::Hex,
            ControlKind::Text if has(&ADDRESS_WORDS[..3]) => Self::Address,
            ControlKind::Text if has(&NUMBER_WORDS) || shows_number => Self::Number,
            ControlKind::Text if has(&TEXT_WORDS) || is_long => Self::Text,
            ControlKind::Text if has(&ADDRESS_WORDS) && words.len() <= 6 => Self::Address,
            ControlKind::Text => return None,
            _ => Self::Number,
        })
    }

    pub fn of_text(text: &str) -> Self {
        match text {
            _ if number::parse(text).is_some() => Self::Number,
            _ if text.parse::<Address>().is_ok() => Self::Address,
            _ if text.parse::<B256>().is_ok() => Self::Hex,
            _ if text.contains("://") => Self::Url,
            _ if text.contains('@') => Self::Email,
            _ => Self::Text,
        }
    }
}

impl Context<'_> {
    /// The first guess for the field at this position in its form.
    pub fn guess(&self, field: &Field, position: usize) -> String {
        match field.kind() {
            ControlKind::Select => field.options().into_iter().find(|option| !option.is_empty()).unwrap_or_default(),
            ControlKind::Checkbox => "false".into(),
            _ => {
                let asked = field
                    .control()
                    .and_then(|control| control.hints.emphasis.clone())
                    .filter(|word| Sort::of_text(word) == Sort::Text);
                asked.unwrap_or_else(|| self.example(field, Sort::of(field).unwrap_or(Sort::Number), position))
            }
        }
    }

    pub fn example(&self, field: &Field, sort: Sort, position: usize) -> String {
        let word = WORDS[position % WORDS.len()];
        let text = match sort {
            Sort::Number => return self.within_bounds(field, number::whole(MARKERS[position % MARKERS.len()])),
            Sort::Address => return self.accounts[(position + 1) % self.accounts.len()].to_string(),
            Sort::Text => word.to_owned(),
            Sort::Email => format!("{}@example.invalid", word.to_lowercase()),
            Sort::Url => format!("https://example.invalid/{word}"),
            Sort::Hex => B256::repeat_byte(0x11 * (1 + position as u8 % 9)).to_string(),
        };
        let longest = field.control().and_then(|control| control.hints.max_length).unwrap_or(usize::MAX);
        text.chars().take(longest).collect()
    }

    /// Other things to try in a field that the page may be refusing, likeliest first. `complaint` is what it said.
    pub fn alternatives(&self, field: &Field, position: usize, complaint: &[String]) -> Vec<String> {
        if field.is_discrete() {
            return field.options().into_iter().filter(|option| !option.is_empty()).take(4).collect();
        }
        let label = field.label();
        let placeholder = field.control().map(|control| control.hints.placeholder.clone()).unwrap_or_default();
        let around = self
            .page
            .text
            .iter()
            .position(|line| line.contains(&label))
            .map_or(&[][..], |at| &self.page.text[at.saturating_sub(2)..self.page.text.len().min(at + 2)]);
        let nearby = || complaint.iter().chain([&label, &placeholder]).chain(around);
        let named = complaint
            .iter()
            .chain([&label, &placeholder])
            .flat_map(|line| number::all_in(line))
            .filter(|value| value.is_positive())
            .take(3);
        let usual = ["1", "0.01", "100", "30", "5000"].into_iter().filter_map(number::parse);
        let numbers = named.chain(usual).map(|value| self.within_bounds(field, value));
        let is_numeric = field.control().is_some_and(|control| {
            ["decimal", "numeric"].iter().any(|mode| control.hints.words.split(' ').nth(1) == Some(mode))
        });
        if field.kind() != ControlKind::Text || is_numeric {
            return self
                .offered
                .iter()
                .filter(|offered| field.number(offered).is_some())
                .cloned()
                .chain(numbers)
                .collect();
        }
        let sorts = [Sort::Address, Sort::Text, Sort::Number].map(|sort| self.example(field, sort, position));
        let rare = [Sort::Hex, Sort::Url, Sort::Email].map(|sort| self.example(field, sort, position));
        let mut texts = self.offered.to_vec();
        texts.extend(field.control().and_then(|control| control.hints.emphasis.clone()));
        texts.extend(nearby().flat_map(|line| asked_words(line)).take(3));
        if Sort::of(field) == Some(Sort::Number) {
            texts.extend(interleave(numbers.collect(), sorts.into()));
        } else {
            texts.extend(interleave(sorts.into(), numbers.take(2).collect()));
        }
        texts.extend([String::new(), placeholder.clone(), "A longer text, in case a short one is refused.".into()]);
        texts.extend(self.contracts.iter().take(2).map(Address::to_string).chain(rare));
        // A name that must be one of those shown, such as a candidate's.
        texts.extend(
            self.page.text.iter().filter(|line| (3..20).contains(&line.len()) && !line.contains(' ')).take(4).cloned(),
        );
        texts
    }

    /// A value as a careless person might type it.
    pub fn any(&self, field: &Field, random: &mut Rng) -> String {
        if field.is_discrete() {
            return random.choice(field.options()).unwrap_or_default();
        }
        if random.u8(..6) == 0
            && let Some(offered) = random.choice(self.offered)
        {
            return offered.clone();
        }
        let sort = match random.u8(..12) {
            0 if field.kind() == ControlKind::Text => [Sort::Number, Sort::Address, Sort::Text][random.usize(..3)],
            _ => Sort::of(field).unwrap_or_else(|| if random.bool() { Sort::Number } else { Sort::Text }),
        };
        if sort != Sort::Number {
            return self.example(field, sort, random.usize(..8));
        }
        let shown: Vec<_> = self.page.text.iter().flat_map(|line| number::all_in(line)).take(200).collect();
        let value = match random.u8(..8) {
            0 => I256::ZERO,
            1 | 2 => number::whole(random.i64(1..10)),
            3 => number::whole(random.i64(1..1000)),
            4 => number::whole(random.i64(1000..1_000_000)),
            5 if !shown.is_empty() => shown[random.usize(..shown.len())],
            _ => number::whole(random.i64(1..500)) / I256::unchecked_from(100),
        };
        self.within_bounds(field, value)
    }

    /// For a date, the number counts days from now.
    fn within_bounds(&self, field: &Field, value: I256) -> String {
        let now = number::whole(self.now as i64);
        let value = match field.kind() {
            ControlKind::Date => now / I256::unchecked_from(86_400) + value,
            ControlKind::DateTime => now / I256::unchecked_from(60) + value * I256::unchecked_from(1440),
            _ => value,
        };
        let (least, most) = field.bounds();
        let value = value.min(most.unwrap_or(value)).max(least.unwrap_or(I256::MIN));
        let base = least.unwrap_or_default();
        field.text(field.step().map_or(value, |step| base + (value - base) / step * step))
    }
}

/// Whether a word is one that we type.
pub fn is_ours(word: &str) -> bool {
    let word = word.to_lowercase();
    WORDS.iter().any(|ours| word.contains(&ours.to_lowercase()))
}

/// What a line might ask to have typed: anything in quotes, and words in capitals.
fn asked_words(line: &str) -> Vec<String> {
    let quoted = line.split(['"', '“', '”', '«', '»', '‘', '’', '`', '\'', '「', '」']).skip(1).step_by(2);
    let mut words: Vec<_> = quoted.filter(|text| (1..40).contains(&text.len())).map(str::to_owned).collect();
    let tokens: Vec<_> =
        line.split_whitespace().map(|word| word.trim_matches(|letter: char| letter.is_ascii_punctuation())).collect();
    let is_capitals = |word: &str| word.chars().any(char::is_uppercase) && !word.chars().any(char::is_lowercase);
    let runs =
        tokens.chunk_by(|first, second| is_capitals(first) == is_capitals(second)).filter(|run| is_capitals(run[0]));
    words.extend(runs.map(|run| run.join(" ")).filter(|run| run.chars().count() > 3));
    words
}

fn interleave(first: Vec<String>, second: Vec<String>) -> Vec<String> {
    let mut ranked: Vec<_> = first.into_iter().enumerate().chain(second.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, text)| text).collect()
}
