//! The `[app]` table.

use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sungari_fence::{HostPattern, is_loopback};
use url::Url;

use super::{APP_EXAMPLE, values};

/// Never bound: the fence answers for it.
const FOLDER_URL: &str = "http://localhost:4173/";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct App {
    pub source: Source,
    /// Builds the page, after the steps of the set-up.
    pub build: Option<String>,
    /// Puts the app's back end into the state that it had after the set-up.
    pub reset: Option<String>,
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
    #[serde(default, deserialize_with = "values::optional_path")]
    dir: Option<PathBuf>,
    command: Option<String>,
    build: Option<String>,
    reset: Option<String>,
    url: Option<String>,
    #[serde(default, deserialize_with = "values::duration")]
    timeout: Option<Duration>,
}

impl AppTable {
    /// A `url` that is only a path says where to start, and not what serves it.
    pub(super) fn has_source(&self) -> bool {
        self.dir.is_some() || self.command.is_some() || self.url.as_ref().is_some_and(|url| !is_path(url))
    }

    pub(super) fn complete(&mut self, found: Self) {
        (self.dir, self.command) = (found.dir, found.command);
        self.build = self.build.take().or(found.build);
        self.timeout = self.timeout.or(found.timeout);
    }
}

impl App {
    pub(super) fn new(table: AppTable, allow: &[String]) -> Result<Self> {
        ensure!(table.timeout.is_none() || table.command.is_some(), "`timeout` is for `command`; remove it");
        let has_whole_url = table.url.as_ref().is_some_and(|url| !is_path(url));
        let source = match (table.dir, table.command) {
            (Some(_), Some(_)) => bail!("[app] has both `dir` and `command`; to build `dir`, use `build`"),
            (Some(dir), None) => Source::Dir(dir),
            (None, Some(command)) if has_whole_url || command.contains("PORT") => Source::Command(command),
            (None, Some(_)) => bail!(
                "`command` needs the `url` that it serves, such as \"http://localhost:5173\", or must listen on $PORT"
            ),
            (None, None) if has_whole_url => Source::Running,
            (None, None) => bail!("[app] does not say where the page is; write:\n\n{APP_EXAMPLE}"),
        };
        let written = table.url.as_deref().map_or("/", str::trim);
        let url = match source {
            _ if has_whole_url => start_url(written)?,
            Source::Command(_) => Url::parse(&format!("http://localhost:{}", free_port()?))?.join(written)?,
            _ => Url::parse(FOLDER_URL)?.join(written)?,
        };
        let is_named = |pattern: &String| pattern.parse().is_ok_and(|pattern: HostPattern| pattern.names_host_of(&url));
        ensure!(
            is_loopback(&url) || allow.iter().any(is_named),
            "{url} is not on this machine, and Sungari would use every control of it; if that is what you want, add \
             `allow = [\"{}\"]` under [network]",
            url.host_str().unwrap_or_default()
        );
        let timeout = table.timeout.unwrap_or(DEFAULT_TIMEOUT);
        Ok(Self { source, build: table.build, reset: table.reset, url, timeout })
    }

    pub(super) fn has_commands(&self) -> bool {
        matches!(self.source, Source::Command(_)) || self.build.is_some() || self.reset.is_some()
    }
}

fn is_path(url: &str) -> bool {
    url.trim().starts_with('/')
}

fn free_port() -> Result<u16> {
    Ok(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot find a free port")?.local_addr()?.port())
}

fn start_url(text: &str) -> Result<Url> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) };
    url.ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| format!("{text:?} is not a web address; write `url` like \"http://localhost:5173/\""))
}
