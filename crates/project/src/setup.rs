//! Makes the chain that a project's page is tested on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use sungari_artifacts::Artifacts;
use sungari_node::Node;

use crate::cache::Cache;
use crate::config::StepKind;
use crate::contracts::Contracts;
use crate::files::Files;
use crate::shell::Shell;
use crate::{Config, origin, warnings};

const DAY: u64 = 24 * 60 * 60;

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Overrules the one in the configuration.
    pub genesis_time: Option<u64>,
    /// Whether to run the commands even if their inputs have not changed.
    pub is_fresh: bool,
    /// Once it says so, the set-up ends what it started, and fails.
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { genesis_time: None, is_fresh: true, should_stop: &|| false }
    }
}

/// The chain after the steps and the page's build. What they left running ends when this is dropped.
pub struct Setup {
    /// The commands reach this one.
    pub node: Arc<Mutex<Node>>,
    pub artifacts: Artifacts,
    /// Whether the results of the commands were kept from an earlier run.
    pub is_reused: bool,
    /// The inputs that are out of date or damaged, each with its cure.
    pub warnings: Vec<String>,
    pub(crate) shell: Option<Shell>,
}

impl Setup {
    pub fn run(config: &Config, Options { genesis_time, is_fresh, should_stop }: Options) -> Result<Self> {
        let node = origin::node(config, genesis_time.or(config.chain.genesis_time), start_of_today())?;
        let node = Arc::new(Mutex::new(node));
        let shell = config.has_commands().then(|| Shell::start(config, &node, should_stop)).transpose()?;
        let mut setup = Self { node, artifacts: Artifacts::default(), is_reused: false, warnings: Vec::new(), shell };
        let files = setup.files(config);

        // A `deploy` or `call` step needs the artifacts of its moment, so the steps from the first of those on always run.
        let commands = config.setup.iter().take_while(|step| matches!(step.kind, StepKind::Command(_))).count();
        let builds_early = commands == config.setup.len();
        let build = config.app.as_ref().and_then(|app| app.build.as_deref());
        let cache = setup.shell.as_ref().filter(|_| commands > 0 || (builds_early && build.is_some()));
        let cache = cache.map(|shell| Cache::new(config, &shell.scratch, &setup.node.lock()));
        setup.is_reused = !is_fresh && cache.as_ref().map_or(Ok(false), |it| it.restore(&mut setup.node.lock()))?;
        if !setup.is_reused {
            let draft = cache.map(Cache::draft);
            setup.node.lock().start_journal();
            setup.run_steps(config, 0..commands, should_stop)?;
            setup.build(build.filter(|_| builds_early), should_stop)?;
            let journal = setup.node.lock().take_journal();
            if let Some((draft, journal)) = draft.zip(journal).filter(|_| !setup.shell().has_background()) {
                let _ = draft.store(journal);
            }
        }
        let loaded = setup.run_steps(config, commands..config.setup.len(), should_stop)?;
        setup.build(build.filter(|_| !builds_early), should_stop)?;
        setup.artifacts = loaded.map_or_else(|| files.artifacts(&config.artifacts), Ok)?;
        setup.node.lock().check_upstream()?;
        setup.warnings = warnings::about_inputs(config, &setup.artifacts, &setup.node.lock());
        Ok(setup)
    }

    pub(crate) fn files<'a>(&self, config: &'a Config) -> Files<'a> {
        Files { root: &config.root, copy: self.shell.as_ref().map(|shell| shell.scratch.dir()) }
    }

    pub(crate) fn shell(&mut self) -> &mut Shell {
        self.shell.as_mut().expect("a project with a command has a shell")
    }

    /// Gives the artifacts, if the last step has loaded them.
    fn run_steps(
        &mut self,
        config: &Config,
        numbers: Range<usize>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Option<Artifacts>> {
        let (mut loaded, mut names) = (None, BTreeMap::new());
        for (step, number) in config.setup[numbers.clone()].iter().zip(numbers) {
            ensure!(!should_stop(), "stopped during set-up");
            let outcome = match &step.kind {
                StepKind::Command(command) => {
                    // It may compile.
                    loaded = None;
                    self.shell().run(command, should_stop)
                }
                StepKind::Transaction(transaction) => {
                    let artifacts = match &loaded {
                        Some(artifacts) => artifacts,
                        None => loaded.insert(self.files(config).artifacts(&config.artifacts)?),
                    };
                    Contracts { node: &mut self.node.lock(), artifacts, names: &mut names }.perform(transaction)
                }
            };
            self.node.lock().check_upstream().and(outcome).with_context(|| match step.line {
                Some(line) => format!("{}:{line}: set-up step {} ({step})", config.file().display(), number + 1),
                None => format!("the recognised set-up step {step}, which `sungari init` writes down to be changed"),
            })?;
        }
        Ok(loaded)
    }

    fn build(&mut self, command: Option<&str>, should_stop: &dyn Fn() -> bool) -> Result<()> {
        let Some(command) = command else { return Ok(()) };
        self.shell().scratch.restore_public_variables()?;
        self.shell().run(command, should_stop).with_context(|| format!("the page's build (`{command}`)"))
    }
}

/// Near enough to now for pages that check, and the same for every run of one day.
fn start_of_today() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs() / DAY * DAY
}
