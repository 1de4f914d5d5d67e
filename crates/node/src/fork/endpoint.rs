//! A URL that may hold a key, and so is never shown.

use std::{cmp::Reverse, fmt, str::FromStr};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use hyper::{Request, header, http::request::Builder};
use percent_encoding::percent_decode_str;
use url::{Position, Url};

/// Shorter parts of a URL are words such as `mainnet` or `v2`.
const SHORTEST_KEY: usize = 8;

#[derive(Clone)]
pub struct Endpoint(Url);

impl Endpoint {
    pub(super) fn post(&self) -> Builder {
        let Self(url) = self;
        let address = format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterQuery]);
        let request = Request::post(address)
            .header(header::CONTENT_TYPE, "application/json")
            .header(header::USER_AGENT, crate::reading::CLIENT_VERSION);
        match self.login() {
            Some(login) => request.header(header::AUTHORIZATION, format!("Basic {login}")),
            None => request,
        }
    }

    /// Servers and libraries quote the URL in their errors, whole or in part. A key may be anywhere in it, even in the
    /// host's name.
    pub(super) fn redact(&self, text: &str) -> String {
        let Self(url) = self;
        let parts = url.as_str().split(['/', ':', '@', '.', '?', '&', '=']).filter(|part| part.len() >= SHORTEST_KEY);
        let whole = [url.password(), url.query(), Some(url.path())].into_iter().flatten().filter(|part| part.len() > 1);
        let spellings = parts.chain(whole).flat_map(|part| [part.to_owned(), decode(part)]);
        let mut secrets: Vec<_> = spellings.chain(self.login()).collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }

    fn login(&self) -> Option<String> {
        let login = format!("{}:{}", self.0.username(), self.0.password().unwrap_or_default());
        (login != ":").then(|| BASE64_STANDARD.encode(decode(&login)))
    }
}

impl FromStr for Endpoint {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let url = Url::parse(text.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).context("`fork_url` is not a URL that starts with https:// or http://; give the node's HTTP one")
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Endpoint").finish_non_exhaustive()
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
