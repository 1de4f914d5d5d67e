//! A DApp project: its `sungari.toml`, the set-up of its chain, and its server.

mod app;
mod arguments;
mod config;
mod contracts;
mod environment;
mod processes;
mod scratch;
mod shell;
mod site;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use sungari_artifacts::Artifacts;
use sungari_node::Node;
use url::Url;

use crate::config::StepKind;
pub use crate::config::{App, Chain, Config, FirstStep, Invariant, Network, Search, Source, Wallet};
use crate::contracts::Contracts;
use crate::shell::Shell;

const DAY: u64 = 24 * 60 * 60;

/// A project that is ready for a browser. Its processes and its scratch copy end when it is dropped.
pub struct Project {
    /// The chain as set-up left it.
    pub node: Node,
    pub artifacts: Artifacts,
    pub url: Url,
    pub dir: Option<PathBuf>,
    pub allow: Vec<String>,
    pub serve: BTreeMap<String, PathBuf>,
    /// The text of the scripts that the wallet brings to the page.
    pub inject: Vec<String>,
    pub genesis_time: u64,
    _shell: Option<Shell>,
}

impl Project {
    /// Runs the set-up steps and starts the app. `genesis_time` overrules the one in `config`. As soon as
    /// `should_stop` says so, it ends what it started and fails.
    pub fn set_up(config: &Config, genesis_time: Option<u64>, should_stop: &dyn Fn() -> bool) -> Result<Self> {
        let genesis_time = genesis_time.or(config.chain.genesis_time).unwrap_or_else(start_of_today);
        let chain =
            sungari_chain::Settings { chain_id: config.chain.id, hardfork: config.chain.hardfork, genesis_time };
        let network_id = config.chain.network_id.unwrap_or(config.chain.id);
        let node = Arc::new(Mutex::new(Node::new(sungari_node::Settings { chain, network_id })));

        let mut shell = config.has_commands().then(|| Shell::start(config, &node, should_stop)).transpose()?;
        let files = Files { root: &config.root, copy: shell.as_ref().map(|shell| shell.dir().to_owned()) };
        let artifacts = run_steps(config, &files, &node, shell.as_mut(), should_stop)?;
        if let (Source::Command(command), Some(shell)) = (&config.app.source, &mut shell) {
            app::start(shell, command, &config.app, should_stop)?;
        }
        let dir = match &config.app.source {
            Source::Dir(dir) => Some(app::check_dir(files.locate(dir), dir, &config.app.url)?),
            Source::Command(_) | Source::Running => None,
        };
        let serve =
            config.network.serve.iter().map(|(url, path)| Ok((url.clone(), files.file("network.serve", path)?)));
        let inject = config.wallet.inject.iter().map(|path| files.text("wallet.inject", path));

        let mut node = node.lock().clone();
        node.chain_mut().forget_taint();
        node.take_activity();
        Ok(Self {
            node,
            artifacts,
            url: config.app.url.clone(),
            dir,
            allow: config.network.allow.clone(),
            serve: serve.collect::<Result<_>>()?,
            inject: inject.collect::<Result<_>>()?,
            genesis_time,
            _shell: shell,
        })
    }

    /// Reads a URL of the app from its folder, or from its server on loopback, and never from another host. It works
    /// as long as the project lives.
    pub fn site(&self) -> impl Fn(&str) -> Option<Vec<u8>> + use<> {
        let settings = self.fence_settings();
        move |url| site::read(&settings, url)
    }

    pub fn fence_settings(&self) -> sungari_fence::Settings {
        let Self { url, dir, allow, serve, .. } = self;
        sungari_fence::Settings { url: url.clone(), dir: dir.clone(), allow: allow.clone(), serve: serve.clone() }
    }
}

/// Gives the artifacts as the last step left them.
fn run_steps(
    config: &Config,
    files: &Files,
    node: &Mutex<Node>,
    mut shell: Option<&mut Shell>,
    should_stop: &dyn Fn() -> bool,
) -> Result<Artifacts> {
    let mut loaded = None;
    let mut names = BTreeMap::new();
    for (index, step) in config.setup.iter().enumerate() {
        ensure!(!should_stop(), "stopped during set-up");
        let outcome = match &step.kind {
            StepKind::Command(command) => {
                // It may compile.
                loaded = None;
                shell.as_mut().expect("a project with a command has a shell").run(command, should_stop)
            }
            StepKind::Transaction(transaction) => {
                let artifacts = match &loaded {
                    Some(artifacts) => artifacts,
                    None => loaded.insert(files.artifacts(&config.artifacts)?),
                };
                Contracts { node: &mut node.lock(), artifacts, names: &mut names }.perform(transaction)
            }
        };
        outcome.with_context(|| {
            format!("{}:{}: set-up step {} ({step})", config.file().display(), step.line, index + 1)
        })?;
    }
    loaded.map_or_else(|| files.artifacts(&config.artifacts), Ok)
}

/// The project's files, as its commands left them.
struct Files<'a> {
    root: &'a Path,
    copy: Option<PathBuf>,
}

impl Files<'_> {
    fn locate(&self, path: &Path) -> PathBuf {
        let original = scratch::normalize(&self.root.join(path));
        match (&self.copy, original.strip_prefix(self.root)) {
            (Some(copy), Ok(inside)) => copy.join(inside),
            _ => original,
        }
    }

    fn artifacts(&self, paths: &[PathBuf]) -> Result<Artifacts> {
        let located = paths.iter().map(|path| {
            let located = self.locate(path);
            ensure!(
                located.exists(),
                "`artifacts` names {}, which does not exist; compile the contracts first, by hand or in a \
                 set-up `command`",
                path.display()
            );
            Ok(located)
        });
        Artifacts::load(&located.collect::<Result<Vec<_>>>()?, self.copy.as_deref().unwrap_or(self.root))
    }

    fn file(&self, key: &str, path: &Path) -> Result<PathBuf> {
        let located = self.locate(path);
        ensure!(
            located.is_file(),
            "`{key}` names {}, which is not a file; install the project's packages, or correct the path",
            path.display()
        );
        Ok(located)
    }

    fn text(&self, key: &str, path: &Path) -> Result<String> {
        let bytes = fs::read(self.file(key, path)?).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Near enough to now for pages that check, and the same for every run of one day.
fn start_of_today() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / DAY * DAY
}
