use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use imbl::Vector;
use parking_lot::Mutex;
use sungari_browser::{Answer, Broken, Format, Patience, Profile, Settled, Tab};
use sungari_chain::State;
use sungari_fence::Fence;
use sungari_model::{Action, Area, Effect, Fate, Observation, Page, Scenario, Target};
use sungari_node::{Node, WalletState};
use url::Url;

use crate::Screen;
use crate::backstage::{Backstage, FencedNode};

mod play;

const LOST: &str = "the page has hung or crashed";
/// How often a load is tried again after the browser or the app's server died.
const LOAD_RETRIES: usize = 2;
/// Before the last try, since a development server may be starting again.
const RESPITE: Duration = Duration::from_secs(2);
/// A page can make up addresses without end.
const MOST_FAILED_LOADS: usize = 20;

pub struct Stage {
    /// None once the page has hung or crashed. The next restore starts a new browser.
    tab: Option<Tab>,
    node: Arc<Mutex<Node>>,
    fence: Fence,
    patience: Arc<Mutex<Patience>>,
    settings: Settings,
    start: Checkpoint,
    history: Vector<Action>,
    page: Arc<Page>,
    answers: Vec<Answer>,
    /// What the screen has decided during this action.
    fates: Vec<Fate>,
    is_trusted: bool,
    failed_loads: BTreeSet<String>,
}

#[derive(Clone)]
pub struct Settings {
    pub browser: PathBuf,
    pub network: sungari_fence::Settings,
    /// Scripts that the wallet brings to each document.
    pub inject: Vec<String>,
    pub seed: u64,
    pub genesis_time: u64,
    pub real_clock: bool,
    /// Shows a window, and pauses before each action. It takes a browser from `sungari_browser::locate_headed`.
    pub headed: bool,
    pub back_end: Option<BackEnd>,
    /// Asked while the stage waits for the browser.
    pub should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// A server of the app's that has a state of its own, which no checkpoint holds. Only one stage can have it.
#[derive(Clone)]
pub struct BackEnd {
    /// The node that it reaches, which becomes the page's.
    pub node: Arc<Mutex<Node>>,
    pub reset: Arc<dyn Fn() -> Result<()> + Send + Sync>,
}

/// Chain, clock, wallet, URL, cookies and page storage, together. Any stage of the same run can restore it.
#[derive(Clone)]
pub struct Checkpoint {
    node: Node,
    now: u64,
    url: Url,
    profile: Profile,
    history: Vector<Action>,
}

impl Stage {
    /// Starts the browser. `restart` then loads the page.
    pub fn new(mut node: Node, settings: Settings) -> Result<Self> {
        // The wallets that brought their own web3 showed their accounts to every page, and such pages never ask.
        if !settings.inject.is_empty() {
            node.connect();
        }
        node.give_awkward_balances();
        let start = Checkpoint {
            now: node.chain().time() * 1000,
            node: node.clone(),
            url: settings.network.url.clone(),
            profile: Profile::default(),
            history: Vector::new(),
        };
        let node = settings.back_end.as_ref().map_or_else(|| Arc::new(Mutex::new(node)), |it| it.node.clone());
        let fence = Fence::start(settings.network.clone(), Arc::new(FencedNode(node.clone())))?;
        let patience = Arc::default();
        let tab = Some(launch(&settings, &fence, &patience)?);
        Ok(Self {
            tab,
            node,
            fence,
            patience,
            settings,
            start,
            history: Vector::new(),
            page: Arc::default(),
            answers: Vec::new(),
            fates: Vec::new(),
            is_trusted: false,
            failed_loads: BTreeSet::new(),
        })
    }

    /// Loads the page on the chain as the set-up left it, with a clean profile.
    pub fn restart(&mut self) -> Result<Observation> {
        if let Some(BackEnd { node, reset }) = &self.settings.back_end {
            *node.lock() = self.start.node.clone();
            reset()?;
        }
        let url = self.start.url.clone();
        let cure = "Check app.url, and that app.dir or app.command serves it.";
        let (observation, status) = match self.load(&self.start.clone()) {
            Err(error) if error.is::<Broken>() => bail!(
                "the page {url} breaks the scripts with which Sungari reads it: {error}. Look for a script that overwrites a method of the browser's."
            ),
            Err(error) if self.tab.is_none() => bail!("the page {url} did not load: {error}. {cure}"),
            loaded => loaded?,
        };
        match (observation.effect, status) {
            (_, Some(status @ 400..)) => bail!("the page {url} did not load: the answer was HTTP {status}. {cure}"),
            (Effect::TimedOut, _) => {
                let causes = self.failed_loads.iter().fold(String::new(), |all, cause| all + "; " + cause);
                bail!(
                    "the page {url} did not finish loading in time{causes}. Open it in a browser to see what it waits for, or give a longer --time."
                )
            }
            _ => Ok(observation),
        }
    }

    /// None if the page has hung or crashed.
    pub fn checkpoint(&mut self) -> Option<Checkpoint> {
        let tab = self.tab.as_mut()?;
        let (now, profile) = (tab.now(), tab.profile().ok()?);
        let url = self.page.url.parse().ok()?;
        Some(Checkpoint { node: self.node.lock().clone(), now, url, profile, history: self.history.clone() })
    }

    /// The page's heap is not part of a checkpoint, so this is the checkpoint's actions followed by a reload.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<Observation> {
        if self.settings.back_end.is_some() {
            return self.replay(checkpoint);
        }
        let observation = match self.load(checkpoint) {
            // Another checkpoint may have a sound page, so this one is only lost.
            Err(error) if error.is::<Broken>() => {
                self.page = Arc::default();
                Observation { effect: Effect::TimedOut, is_load: true, ..Observation::default() }
            }
            loaded => loaded?.0,
        };
        self.history.push_back(Action::Reload);
        Ok(observation)
    }

    /// A page that hangs, crashes or loses its server gives [`Effect::TimedOut`], as do all actions until a restore.
    pub fn perform(&mut self, action: &Action) -> Observation {
        self.play(action, None)
    }

    /// Like `perform`, with `screen` at the wallet. Its decisions enter the history as [`Action::Decide`]. An action
    /// that has been prepared with decisions keeps those, and is not screened.
    pub fn perform_screened(&mut self, action: &Action, screen: &mut Screen) -> Observation {
        let mut preparations = self.history.iter().rev().take_while(|earlier| earlier.is_preparation());
        let is_decided = preparations.any(|earlier| matches!(earlier, Action::Decide { .. }));
        self.play(action, (!is_decided).then_some(screen))
    }

    /// Whether later clicks, typing and keys are real input events, and work that is known not to end is waited for
    /// longer. That is slower, and fit for a proof.
    pub fn set_trusted(&mut self, is_trusted: bool) {
        self.is_trusted = is_trusted;
    }

    /// What the window shows, as a PNG. None if the page has hung or crashed.
    pub fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.tab.as_mut()?.screenshot(Format::Png).ok()
    }

    /// What the window shows once a control has been scrolled into it, as a JPEG, and where that control is.
    pub fn still(&mut self, target: Option<&Target>) -> Option<(Vec<u8>, Option<Area>)> {
        let tab = self.tab.as_mut()?;
        let mark = target.and_then(|target| tab.show(target).ok()?);
        Some((tab.screenshot(Format::Jpeg).ok()?, mark))
    }

    /// Whether a JavaScript expression is truthy in the page, or else what it threw. It may use `await` and `ethereum`.
    /// No virtual time passes, and the node forgets all that it asks for.
    pub fn evaluate(&mut self, expression: &str) -> Result<bool, String> {
        let mut tab = self.tab.take().ok_or(LOST)?;
        let before = self.node.lock().clone();
        let mut backstage = Backstage { node: &self.node, fence: &self.fence, screen: None, fates: &mut Vec::new() };
        let verdict = tab.evaluate(expression, &mut backstage);
        *self.node.lock() = before;
        self.tab = verdict.is_ok().then_some(tab);
        verdict.map_err(|error| error.to_string())?
    }

    pub fn page(&self) -> &Arc<Page> {
        &self.page
    }

    /// Whether the last thing that happened was a load of the app's start page.
    pub fn has_just_opened(&self) -> bool {
        let is_load = matches!(self.history.last(), Some(Action::Reload | Action::Open { .. }));
        is_load && self.is_alive() && self.page.url == self.start.url.as_str()
    }

    pub fn is_alive(&self) -> bool {
        self.tab.is_some()
    }

    /// Grows when a wait in real time is given up. What the page showed meanwhile may be the machine's doing.
    pub fn doubts(&self) -> usize {
        self.patience.lock().doubts()
    }

    /// The actions that lead here from a fresh start.
    pub fn scenario(&self) -> Scenario {
        let Settings { seed, genesis_time, .. } = self.settings;
        Scenario { seed, genesis_time, actions: self.history.iter().cloned().collect() }
    }

    pub fn state(&self) -> State {
        self.node.lock().chain().state().clone()
    }

    /// The time of page and chain, in seconds.
    pub fn time(&self) -> u64 {
        self.node.lock().chain().time()
    }

    pub fn wallet(&self) -> WalletState {
        self.node.lock().wallet()
    }

    pub fn is_on_own_chain(&self) -> bool {
        let node = self.node.lock();
        node.wallet().chain_id == node.chain().settings().chain_id
    }

    pub fn blocked_hosts(&self) -> Vec<String> {
        self.fence.blocked_hosts()
    }

    pub fn blocked_scripts(&self) -> Vec<String> {
        self.fence.blocked_scripts()
    }

    /// A clause for each script that was not found, and for each load that a page was lost over.
    pub fn failed_loads(&self) -> Vec<String> {
        self.failed_loads.iter().cloned().collect()
    }

    /// A back end cannot be rewound, so it is reset, and taken through all the actions again.
    fn replay(&mut self, checkpoint: &Checkpoint) -> Result<Observation> {
        self.restart()?;
        for action in &checkpoint.history {
            self.perform(action);
        }
        Ok(self.perform(&Action::Reload))
    }

    /// A browser that died while idle, or just after its launch, shows only now.
    fn load(&mut self, checkpoint: &Checkpoint) -> Result<(Observation, Option<u64>)> {
        let mut retries = 0..LOAD_RETRIES;
        loop {
            if self.tab.is_none() {
                self.tab = Some(launch(&self.settings, &self.fence, &self.patience)?);
            }
            let loaded = self.load_once(checkpoint);
            let may_mend = loaded.as_ref().is_err_and(|error| !error.is::<Broken>());
            if !may_mend || retries.next().is_none() {
                return loaded;
            }
            let failed = Instant::now();
            while retries.is_empty() && failed.elapsed() < RESPITE && !(self.settings.should_stop)() {
                thread::sleep(RESPITE / 40);
            }
            if (self.settings.should_stop)() {
                return loaded;
            }
        }
    }

    fn load_once(&mut self, checkpoint: &Checkpoint) -> Result<(Observation, Option<u64>)> {
        self.node.lock().check_upstream()?;
        if self.settings.back_end.is_none() {
            *self.node.lock() = checkpoint.node.clone();
        }
        self.history = checkpoint.history.clone();
        self.answers.clear();
        let settled = self.with_tab(None, |tab, backstage| {
            tab.restore(&checkpoint.url, checkpoint.now, &checkpoint.profile, backstage)
        })?;
        // In the history this is a reload, which uses up the decisions before it.
        self.node.lock().forget_decisions();
        let status = settled.status;
        let mut observation = Observation { is_load: true, ..Observation::default() };
        self.observe(settled, &mut observation);
        Ok((observation, status))
    }

    fn with_tab(
        &mut self,
        screen: Option<&mut Screen>,
        work: impl FnOnce(&mut Tab, &mut Backstage) -> Result<Settled>,
    ) -> Result<Settled> {
        let mut tab = self.tab.take().context(LOST)?;
        let mut backstage = Backstage { node: &self.node, fence: &self.fence, screen, fates: &mut self.fates };
        tab.is_careful = self.is_trusted;
        let mut settled = work(&mut tab, &mut backstage);
        if self.fence.take_outage() {
            settled = Err(anyhow!("the app's server at {} does not answer", self.start.url));
        }
        self.node.lock().chain_mut().set_time(tab.now() / 1000);
        if settled.as_ref().is_ok_and(|settled| settled.effect != Effect::TimedOut) {
            self.tab = Some(tab);
        }
        settled
    }

    fn observe(&mut self, settled: Settled, observation: &mut Observation) {
        let activity = self.node.lock().take_activity();
        self.page = Arc::new(settled.page);
        observation.page = self.page.clone();
        if settled.effect != Effect::Done {
            observation.effect = settled.effect;
        }
        self.failed_loads.extend(settled.failed_loads.into_iter().take(MOST_FAILED_LOADS - self.failed_loads.len()));
        observation.transcript.extend(settled.transcript);
        observation.dialogs.extend(settled.dialogs);
        observation.errors.extend(settled.errors);
        observation.methods.extend(activity.methods);
        observation.executions.extend(activity.executions);
        observation.asked_chains.extend(activity.asked_chains);
        observation.foreign_signatures += activity.foreign_signatures;
    }
}

fn launch(settings: &Settings, fence: &Fence, patience: &Arc<Mutex<Patience>>) -> Result<Tab> {
    Tab::launch(&sungari_browser::Settings {
        program: settings.browser.clone(),
        proxy: fence.address(),
        inject: settings.inject.clone(),
        seed: settings.seed,
        real_clock: settings.real_clock,
        headed: settings.headed,
        patience: patience.clone(),
        should_stop: settings.should_stop.clone(),
    })
}
