//! A DApp project: its `sungari.toml`, the set-up of its chain, and its server.

mod app;
mod arguments;
mod cache;
mod config;
mod contracts;
mod env_file;
mod environment;
mod files;
mod origin;
mod processes;
mod recognise;
mod redirect;
mod scratch;
mod script;
mod setup;
mod shell;
mod site;
mod warnings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use sungari_artifacts::Artifacts;
use sungari_node::Node;
use url::Url;

pub use crate::config::{App, Chain, Config, FirstStep, Invariant, Network, Search, Source, Wallet, init};
pub use crate::recognise::indent;
pub use crate::setup::{Options, Setup};
use crate::shell::Shell;

/// A project that is ready for a browser. Its processes and its scratch copy end when it is dropped.
pub struct Project {
    /// The chain as set-up left it.
    pub node: Node,
    pub artifacts: Artifacts,
    pub url: Url,
    pub dir: Option<PathBuf>,
    /// The scratch copy, in which the commands have run.
    pub copy: Option<PathBuf>,
    pub allow: Vec<String>,
    pub serve: BTreeMap<String, PathBuf>,
    /// The text of the scripts that the wallet brings to the page.
    pub inject: Vec<String>,
    pub genesis_time: u64,
    pub is_reused: bool,
    /// As in [`Setup::warnings`].
    pub warnings: Vec<String>,
    /// The node that the project's commands reach.
    pub served_node: Arc<Mutex<Node>>,
    reset: Option<String>,
    shell: Option<Arc<Mutex<Shell>>>,
}

impl Project {
    /// Runs the set-up and starts the app.
    pub fn set_up(config: &Config, options: Options) -> Result<Self> {
        let app = config.app.as_ref().context("the configuration was loaded without its app")?;
        let mut setup = Setup::run(config, options)?;
        let files = setup.files(config);
        if let Source::Command(command) = &app.source {
            if app.build.is_none() {
                setup.shell().scratch.restore_public_variables()?;
            }
            app::start(setup.shell(), command, app, options.should_stop)?;
        }
        let dir = match &app.source {
            Source::Dir(dir) => Some(app::check_dir(files.locate(dir), dir, &app.url)?),
            Source::Command(_) | Source::Running => None,
        };
        let serve =
            config.network.serve.iter().map(|(url, path)| Ok((url.clone(), files.file("network.serve", path)?)));
        let inject = config.wallet.inject.iter().map(|path| files.text("wallet.inject", path));

        let mut node = setup.node.lock().clone();
        node.take_activity();
        let chain = node.chain_mut();
        chain.forget_taint();
        chain.set_horizon(config.chain.max_jump.map_or(u64::MAX, |most| chain.time().saturating_add(most.as_secs())));
        Ok(Self {
            genesis_time: chain.settings().genesis_time,
            node,
            artifacts: setup.artifacts,
            url: app.url.clone(),
            dir,
            allow: config.network.allow.clone(),
            serve: serve.collect::<Result<_>>()?,
            inject: inject.collect::<Result<_>>()?,
            is_reused: setup.is_reused,
            warnings: setup.warnings,
            copy: files.copy,
            served_node: setup.node,
            reset: app.reset.clone(),
            shell: setup.shell.map(|shell| Arc::new(Mutex::new(shell))),
        })
    }

    /// Runs `app.reset`, if there is one, until it is told to stop. It does nothing once the project has ended.
    pub fn reset(&self) -> Option<impl Fn(&dyn Fn() -> bool) -> Result<()> + use<>> {
        let (command, shell) = (self.reset.clone()?, Arc::downgrade(self.shell.as_ref()?));
        Some(move |should_stop: &dyn Fn() -> bool| {
            let outcome = shell.upgrade().map_or(Ok(()), |shell| shell.lock().run(&command, should_stop));
            outcome.with_context(|| format!("`app.reset` (`{command}`)"))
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
