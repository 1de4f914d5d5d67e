//! The `[app]` table.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sungari_fence::{HostPattern, is_loopback};
use url::Url;

use super::{APP_EXAMPLE, values};

/// Never bound: the fence answers for it.
const FOLDER_URL: &str = "http://localhost:4173/";

const DEFAULT_TIMEOUT: u64 = 60;

#[derive(Clone, Debug)]
pub struct App {
    pub source: Source,
    /// Where the browser starts.
    pub url: Url,
    /// How long the app's command may take to answer at `url`.
    pub timeout: Duration,
}

/// What answers at the app's URL.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Dir(PathBuf),
    Command(String),
    /// A server that the user has started.
    Running,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [app] table")]
pub struct AppTable {
    dir: Option<String>,
    command: Option<String>,
    url: Option<String>,
    timeout: Option<u64>,
}

impl App {
    pub(super) fn new(table: AppTable, allow: &[String]) -> Result<Self> {
        ensure!(table.timeout.is_none() || table.command.is_some(), "`timeout` is for `command`; remove it");
        let source = match (table.dir, table.command, &table.url) {
            (Some(_), Some(_), _) => {
                bail!("[app] has both `dir` and `command`; to build `dir`, use a [[setup]] command")
            }
            (Some(dir), None, _) => Source::Dir(values::path(&dir)?),
            (None, Some(command), Some(_)) => Source::Command(command),
            (None, Some(_), None) => {
                bail!("`command` needs the `url` that it serves, such as \"http://localhost:5173\"")
            }
            (None, None, Some(_)) => Source::Running,
            (None, None, None) => bail!("[app] does not say where the page is; write:\n\n{APP_EXAMPLE}"),
        };
        let url = match table.url.as_deref().map(str::trim) {
            None => FOLDER_URL.parse()?,
            Some(path) if path.starts_with('/') && matches!(source, Source::Dir(_)) => {
                Url::parse(FOLDER_URL)?.join(path)?
            }
            Some(text) => start_url(text)?,
        };
        let is_named = |pattern: &String| pattern.parse().is_ok_and(|pattern: HostPattern| pattern.names_host_of(&url));
        ensure!(
            is_loopback(&url) || allow.iter().any(is_named),
            "{url} is not on this machine, and Sungari would use every control of it; if that is what you want, add \
             `allow = [\"{}\"]` under [network]",
            url.host_str().unwrap_or_default()
        );
        Ok(Self { source, url, timeout: Duration::from_secs(table.timeout.unwrap_or(DEFAULT_TIMEOUT)) })
    }
}

fn start_url(text: &str) -> Result<Url> {
    let is_whole = text.contains("://") || text.starts_with('/');
    let url = if is_whole { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    url.ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| format!("{text:?} is not a web address; write `url` like \"http://localhost:5173/\""))
}
