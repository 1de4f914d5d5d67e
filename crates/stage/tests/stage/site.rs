//! A stage with a page on it, driven by the labels that a person sees.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use sungari_model::{Action, Control, Effect, Observation, Target};
use sungari_project::{Config, Options, Project};
use sungari_stage::{Settings, Stage};
use tempfile::TempDir;

pub const GENESIS: u64 = 1_800_000_000;

/// Inline pages get `say`, which adds a line, `on`, which adds a button, and `ask`, which asks the wallet.
pub const PRELUDE: &str = r#"<!doctype html><meta charset="utf-8"><body><script>
    const add = (tag, textContent) =>
        document.body.appendChild(Object.assign(document.createElement(tag), { textContent }));
    const say = (text) => add("p", text);
    const on = (label, handler) => add("button", label).addEventListener("click", handler);
    const ask = (method, ...params) => ethereum.request({ method, params });
    const deposit = async (amount) => ask("eth_sendTransaction", {
        from: (await ask("eth_requestAccounts"))[0],
        to: "0x5FbDB2315678afecb367f032d93F642f64180aa3",
        data: "0xb6b55f25" + amount.toString(16).padStart(64, "0"),
    });
</script>"#;

pub struct Site {
    pub stage: Stage,
    /// What followed the first load.
    pub loaded: Observation,
    pub plan: Plan,
}

/// All that it takes to open a site.
#[derive(Clone)]
pub struct Plan {
    pub settings: Settings,
    project: Arc<Project>,
    _folder: Option<Arc<TempDir>>,
}

impl Plan {
    pub fn fixture(name: &str) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures").join(name);
        let project = Project::set_up(
            &Config::load(&folder).unwrap(),
            Options { genesis_time: Some(GENESIS), ..Options::default() },
        )
        .expect("the fixtures are built by `node scripts/build-fixtures.mjs`");
        let settings = Settings {
            browser: sungari_browser::locate().unwrap(),
            network: project.fence_settings(),
            inject: project.inject.clone(),
            seed: 1,
            genesis_time: GENESIS,
            real_clock: false,
            headed: false,
            back_end: None,
            should_stop: Arc::new(|| false),
        };
        Self { settings, project: Arc::new(project), _folder: None }
    }

    /// These files, on a chain that has the ledger contract.
    pub fn files(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let prelude = if name.ends_with(".html") { PRELUDE } else { "" };
            fs::write(folder.path().join(name), format!("{prelude}{text}")).unwrap();
        }
        let mut plan = Self::fixture("ethers");
        plan.settings.network.dir = Some(folder.path().to_owned());
        Self { _folder: Some(Arc::new(folder)), ..plan }
    }

    pub fn script(source: &str) -> Self {
        Self::files(&[("index.html", &format!("<script>{source}</script>"))])
    }

    pub fn stage(&self) -> anyhow::Result<Stage> {
        Stage::new(self.project.node.clone(), self.settings.clone())
    }

    pub fn open(self) -> Site {
        let mut stage = self.stage().unwrap();
        let loaded = stage.restart().unwrap();
        Site { stage, loaded, plan: self }
    }
}

impl Site {
    pub fn html(html: &str) -> Self {
        Plan::files(&[("index.html", html)]).open()
    }

    pub fn script(source: &str) -> Self {
        Plan::script(source).open()
    }

    /// The same site, from the start, on a stage of its own.
    pub fn twin(&self) -> Self {
        self.plan.clone().open()
    }

    #[track_caller]
    pub fn perform(&mut self, action: Action) -> Observation {
        let observation = self.stage.perform(&action);
        assert_eq!(observation.effect, Effect::Done, "{action}");
        observation
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) -> Observation {
        self.perform(Action::Click { target: self.target(label) })
    }

    #[track_caller]
    pub fn fill(&mut self, label: &str, text: &str) -> Observation {
        self.perform(Action::Fill { target: self.target(label), text: text.to_owned() })
    }

    /// Waits in real time for what the page's clock does not govern.
    #[track_caller]
    pub fn until(&mut self, expression: &str) {
        let start = Instant::now();
        while !self.stage.evaluate(expression).unwrap() {
            assert!(start.elapsed() < Duration::from_secs(60), "never {expression}: {:?}", self.stage.page().text);
            thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    pub fn control(&self, label: &str) -> &Control {
        let Some(control) = self.stage.page().controls.iter().find(|control| control.label == label) else {
            panic!("no {label:?} among {:?}", self.labels());
        };
        control
    }

    #[track_caller]
    pub fn target(&self, label: &str) -> Target {
        self.control(label).target.clone()
    }

    pub fn labels(&self) -> Vec<&str> {
        self.stage.page().controls.iter().map(|control| control.label.as_str()).collect()
    }

    pub fn shows(&self, line: &str) -> bool {
        self.stage.page().text.iter().any(|shown| shown == line)
    }

    #[track_caller]
    pub fn expect(&self, line: &str) {
        assert!(self.shows(line), "no {line:?} in {:?}", self.stage.page().text);
    }
}
