use std::mem;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use imbl::Vector;
use parking_lot::Mutex;
use sungari_browser::{Answer, Command, Profile, Settled, Tab};
use sungari_chain::State;
use sungari_fence::Fence;
use sungari_model::{Action, Effect, Fate, Observation, Page, Purpose, Scenario};
use sungari_node::{Node, WalletState};
use url::Url;

use crate::Screen;
use crate::backstage::{Backstage, FencedNode};

/// The blocks of each round that a page which awaits confirmations gets.
const CONFIRMATIONS: [u64; 4] = [1, 2, 4, 8];
/// Longer than the slowest library's polling period, in milliseconds.
const POLLING_PERIOD: u64 = 4100;

pub struct Stage {
    /// None once the page has hung or crashed. The next restore starts a new browser.
    tab: Option<Tab>,
    node: Arc<Mutex<Node>>,
    fence: Fence,
    settings: Settings,
    start: Checkpoint,
    history: Vector<Action>,
    page: Arc<Page>,
    answers: Vec<Answer>,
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
    /// Asked while the stage waits for the page.
    pub should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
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
        let start = Checkpoint {
            now: node.chain().time() * 1000,
            node: node.clone(),
            url: settings.network.url.clone(),
            profile: Profile::default(),
            history: Vector::new(),
        };
        let node = Arc::new(Mutex::new(node));
        let fence = Fence::start(settings.network.clone(), Arc::new(FencedNode(node.clone())))?;
        let tab = Some(launch(&settings, &fence)?);
        Ok(Self {
            tab,
            node,
            fence,
            settings,
            start,
            history: Vector::new(),
            page: Arc::default(),
            answers: Vec::new(),
        })
    }

    /// Loads the page on the chain as the set-up left it, with a clean profile.
    pub fn restart(&mut self) -> Result<Observation> {
        let url = self.start.url.clone();
        let cure = "Check app.url, and that app.dir or app.command serves it.";
        let (observation, status) = match self.load(&self.start.clone()) {
            Err(error) if self.tab.is_none() => bail!("the page {url} did not load: {error}. {cure}"),
            loaded => loaded?,
        };
        match (observation.effect, status) {
            (_, Some(status @ 400..)) => bail!("the page {url} did not load: the answer was HTTP {status}. {cure}"),
            (Effect::TimedOut, _) => bail!(
                "the page {url} did not finish loading in time. Open it in a browser to see what it waits for, or give a longer --time."
            ),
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
        // A browser that died while idle shows only now, and deserves a second one.
        let (observation, _) = self.load(checkpoint).or_else(|_| self.load(checkpoint))?;
        self.history.push_back(Action::Reload);
        Ok(observation)
    }

    /// A page that hangs or crashes gives [`Effect::TimedOut`], for this and all later actions until a restore.
    pub fn perform(&mut self, action: &Action) -> Observation {
        self.play(action, None)
    }

    /// Like `perform`, with `screen` at the wallet. Its decisions enter the history as [`Action::Decide`].
    pub fn perform_screened(&mut self, action: &Action, screen: &mut Screen) -> Observation {
        self.play(action, Some(screen))
    }

    pub fn page(&self) -> &Arc<Page> {
        &self.page
    }

    pub fn is_alive(&self) -> bool {
        self.tab.is_some()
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

    fn load(&mut self, checkpoint: &Checkpoint) -> Result<(Observation, Option<u64>)> {
        if self.tab.is_none() {
            self.tab = Some(launch(&self.settings, &self.fence)?);
        }
        *self.node.lock() = checkpoint.node.clone();
        self.history = checkpoint.history.clone();
        self.answers.clear();
        let settled = self.with_tab(None, |tab, backstage| {
            tab.restore(&checkpoint.url, checkpoint.now, &checkpoint.profile, backstage)
        })?;
        let status = settled.status;
        let mut observation = Observation::default();
        self.observe(settled, &mut observation);
        Ok((observation, status))
    }

    fn play(&mut self, action: &Action, mut screen: Option<&mut Screen>) -> Observation {
        let mut observation = Observation { page: self.page.clone(), ..Observation::default() };
        self.prepare(action);
        if !action.is_preparation() {
            let answers = mem::take(&mut self.answers);
            let url = self.url_to_load(action);
            let settled = self.with_tab(screen.as_deref_mut(), |tab, backstage| match &url {
                Some(url) => tab.open(url, backstage),
                None => tab.run(&command_for(action, &answers), backstage),
            });
            let settled = settled.unwrap_or_else(|_| lost());
            let is_waiting = settled.is_waiting;
            self.observe(settled, &mut observation);
            self.confirm(is_waiting, screen, &mut observation);
            self.node.lock().forget_decisions();
        }
        self.history.push_back(action.clone());
        observation
    }

    /// The part of an action that happens outside the page.
    fn prepare(&mut self, action: &Action) {
        let mut node = self.node.lock();
        match *action {
            Action::Answer { accept, ref text } => self.answers.push(Answer { accept, text: text.clone() }),
            Action::Decide { fate } => node.decide(fate),
            Action::Connect => node.connect(),
            Action::SwitchAccount { account } => node.switch_account(account),
            Action::SwitchChain { id, .. } => node.switch_chain(id),
            Action::Mine { blocks } => node.chain_mut().mine(blocks),
            Action::Jump { seconds } => {
                let chain = node.chain_mut();
                chain.set_time(chain.time().saturating_add(seconds));
                chain.mine(1);
            }
            _ => {}
        }
    }

    fn url_to_load(&self, action: &Action) -> Option<Url> {
        let start = &self.start.url;
        let url = match action {
            Action::Open { url } => start.join(url),
            Action::Reload => self.page.url.parse(),
            _ => return None,
        };
        Some(url.ok().filter(|url| url.origin() == start.origin()).unwrap_or_else(|| start.clone()))
    }

    /// Mines blocks while the page awaits confirmations: it has its receipt, and still asks about the chain's head.
    fn confirm(&mut self, is_waiting: bool, mut screen: Option<&mut Screen>, observation: &mut Observation) {
        let is_receipt = |method: &String| method == "eth_getTransactionReceipt";
        let is_about_head = |method: &String| matches!(method.as_str(), "eth_blockNumber" | "eth_subscribe");
        if !observation.executions.iter().any(|execution| execution.purpose == Purpose::Transaction) {
            return;
        }
        let Some(mut asked) = observation.methods.iter().rposition(is_receipt) else { return };
        let asks_at_once = observation.methods.get(asked + 1).is_some_and(is_about_head);
        for (round, blocks) in CONFIRMATIONS.into_iter().enumerate() {
            let recent = &observation.methods[asked..];
            let asks = recent.iter().any(is_about_head);
            let is_counting = match round {
                // ethers answers its first question from a cache, and asks only a polling period later.
                0 => asks || is_waiting,
                // Many pages watch the head all the time, so it takes more than that.
                _ => asks && (asks_at_once || recent.iter().any(is_receipt)),
            };
            if !is_counting {
                return;
            }
            asked = observation.methods.len();
            self.node.lock().chain_mut().mine(blocks);
            let command = Command { wait: POLLING_PERIOD, ..Command::default() };
            let settled = self.with_tab(screen.as_deref_mut(), |tab, backstage| tab.run(&command, backstage));
            let settled = settled.unwrap_or_else(|_| lost());
            let is_done = settled.had_news;
            self.observe(settled, observation);
            if is_done {
                return;
            }
        }
    }

    fn with_tab(
        &mut self,
        screen: Option<&mut Screen>,
        work: impl FnOnce(&mut Tab, &mut Backstage) -> Result<Settled>,
    ) -> Result<Settled> {
        let mut tab = self.tab.take().context("the page has hung or crashed")?;
        let (node, fence, should_stop) = (&*self.node, &self.fence, &*self.settings.should_stop);
        let mut backstage = Backstage { node, fence, should_stop, screen, fates: Vec::new() };
        let settled = work(&mut tab, &mut backstage);
        let decided = backstage.fates.iter().rposition(|fate| *fate != Fate::Mined).map_or(0, |last| last + 1);
        self.history.extend(backstage.fates[..decided].iter().map(|&fate| Action::Decide { fate }));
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
        observation.transcript.extend(settled.transcript);
        observation.dialogs.extend(settled.dialogs);
        observation.errors.extend(settled.errors);
        observation.methods.extend(activity.methods);
        observation.executions.extend(activity.executions);
    }
}

fn launch(settings: &Settings, fence: &Fence) -> Result<Tab> {
    Tab::launch(sungari_browser::Settings {
        program: settings.browser.clone(),
        proxy: fence.address(),
        inject: settings.inject.clone(),
        seed: settings.seed,
        real_clock: settings.real_clock,
    })
}

fn command_for<'a>(action: &'a Action, answers: &'a [Answer]) -> Command<'a> {
    let command = Command { answers, ..Command::default() };
    match *action {
        Action::Wait { milliseconds } => Command { wait: milliseconds, ..command },
        Action::Jump { seconds } => Command { jump: seconds.saturating_mul(1000), ..command },
        Action::Press { .. } => Command { action: Some(action), ..command },
        _ => Command { action: action.target().map(|_| action), ..command },
    }
}

fn lost() -> Settled {
    Settled { effect: Effect::TimedOut, ..Settled::default() }
}
