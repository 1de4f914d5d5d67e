//! One worker's hands: every action goes through here, so that it is counted, and what follows it is recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use alloy_primitives::Address;
use fastrand::Rng;
use sungari_chain::State;
use sungari_model::{Action, Call, Effect, Episode, Fate, Observation, Outcome, Page, Purpose, Target, Trace};
use sungari_planner::is_approval;
use sungari_stage::{Checkpoint, Screen, Stage};

use crate::Search;
use crate::meter::Meter;
use crate::page::{Form, Key, Rows};
use crate::survey::Lead;

/// Each holds a state of the chain for good, so beyond this many only those that bring new coverage are kept.
const MOST_WAYPOINTS: usize = 1000;

pub type Flow<T = ()> = Result<T, Halt>;

pub enum Halt {
    /// The budget is used up.
    Spent,
    /// The browser or the app's server has failed for good.
    Broken(anyhow::Error),
}

pub struct Explorer<'a> {
    pub search: &'a Search,
    pub stage: &'a mut Stage,
    pub worker: usize,
    pub random: Rng,
    /// The last waypoint on the way to where the stage is.
    pub here: usize,
    /// Where to come back to from a dead end, with its waypoint.
    anchor: Option<(Checkpoint, usize)>,
    /// The text last given to each field, since the page was loaded or a transaction was mined.
    pub given: BTreeMap<String, String>,
    /// The contract that each control has last deployed, since the page was loaded. None if it has only tried.
    pub deployed: BTreeMap<Target, Option<Address>>,
    /// The controls that were seen and not tried.
    pub leads: Vec<Lead>,
    /// Those that it has come back for once in vain.
    pub missed_leads: BTreeSet<Key>,
    /// The form that is being played, or was last.
    pub in_hand: Option<Form>,
    /// While the survey tries a control that it has before it: how many steps of the form lie behind.
    pub standing: Option<usize>,
    pub rows: Rows,
    /// Texts that the planner expects a contract to accept here.
    pub suggested: Vec<String>,
    /// Whether nothing has been clicked since the page was loaded.
    pub is_fresh: bool,
    /// Whether a signature has been handed on, and no field has changed since.
    pub is_signature_fresh: bool,
    /// Whether a transaction has been rejected since the page was loaded.
    pub was_rejected: bool,
    pub meter: Meter,
    /// Whether the stage is somewhere else than `here`, as when the critic has had it.
    pub is_displaced: bool,
    /// Whether it is looking for a link in other views than its own.
    pub is_on_detour: bool,
    /// The page's text after an approval that did not clear the way to this control.
    pub approved_at: Option<(Vec<String>, Target)>,
    /// The states that earlier runs' scenarios led to, until they can join the waypoints. Parents count within this list.
    pub recalled: Vec<Waypoint>,
}

/// A state of the chain that the browser has reached. Waypoints are numbered in the order made.
pub struct Waypoint {
    pub parent: Option<usize>,
    /// The transaction that led here, and the form that sent it.
    pub made_by: Option<(Arc<Trace>, Form)>,
    pub episode: Episode,
    pub state: State,
    pub time: u64,
    pub checkpoint: Checkpoint,
    /// Whether it brought new coverage.
    pub is_notable: bool,
}

/// The screen of a trial run, which leaves the chain as it is.
pub fn reject(_: &Call, _: &State, _: u64) -> Fate {
    Fate::Rejected
}

pub fn approvals_only(call: &Call, _: &State, _: u64) -> Fate {
    if is_approval(call.selector()) { Fate::Mined } else { Fate::Rejected }
}

pub fn accept(_: &Call, _: &State, _: u64) -> Fate {
    Fate::Mined
}

impl<'a> Explorer<'a> {
    pub fn start(search: &'a Search, stage: &'a mut Stage, worker: usize, workers: usize) -> Flow<Self> {
        let shard = search.settings.shard.map_or(0, |shard| u64::from(shard.index - 1));
        let stream = shard << 16 | worker as u64;
        let random = Rng::with_seed(search.settings.seed ^ stream.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mut explorer = Self {
            search,
            stage,
            worker,
            random,
            here: 0,
            anchor: None,
            given: BTreeMap::new(),
            deployed: BTreeMap::new(),
            leads: Vec::new(),
            missed_leads: BTreeSet::new(),
            in_hand: None,
            standing: None,
            rows: Rows::default(),
            suggested: Vec::new(),
            is_signature_fresh: false,
            was_rejected: false,
            meter: Meter::new(search.settings.max_actions.is_some()),
            is_displaced: false,
            is_on_detour: false,
            is_fresh: true,
            approved_at: None,
            recalled: Vec::new(),
        };
        // All but the first have nothing else to do during the first survey.
        if worker == workers - 1 {
            explorer.recall()?;
        }
        explorer.restart()?;
        Ok(explorer)
    }

    pub fn page(&self) -> Arc<Page> {
        self.stage.page().clone()
    }

    pub fn accounts(&self) -> &'a [Address] {
        &self.search.settings.accounts
    }

    pub fn waypoint(&self, number: usize) -> Arc<Waypoint> {
        self.search.waypoints.lock()[number].clone()
    }

    /// Any transaction that the action asks for is rejected.
    pub fn act(&mut self, action: Action) -> Flow<Observation> {
        self.act_screened(action, &mut reject)
    }

    pub fn act_screened(&mut self, action: Action, screen: &mut Screen) -> Flow<Observation> {
        if action.is_preparation() {
            return Ok(self.stage.perform(&action));
        }
        self.spend(|| action.to_string())?;
        let episode = self.episode(&action);
        let observation = self.stage.perform_screened(&action, screen);
        match action {
            Action::Reload | Action::Open { .. } => self.forget_page(),
            Action::Click { .. } => (self.is_fresh, self.rows.clicked_for) = (false, self.rows.wanted.clone()),
            _ => {}
        }
        let is_new = self.record(&observation, Some(&episode));
        if !self.stage.is_alive() {
            // A browser that was killed is not the control's doing, but the second time it is likely to be.
            let mut atlas = self.search.atlas.lock();
            let target = action
                .target()
                .filter(|&target| observation.effect == Effect::TimedOut && !atlas.suspects.insert(target.clone()));
            atlas.dead_ends.extend(target.cloned());
            drop(atlas);
            self.come_back()?;
            return Ok(observation);
        }
        let sent = |purpose| {
            observation
                .executions
                .iter()
                .filter(move |execution| execution.purpose == purpose)
                .map(|execution| &execution.trace)
        };
        self.was_rejected |= sent(Purpose::Unsent).next().is_some();
        let mined = sent(Purpose::Transaction).filter(|trace| trace.succeeded());
        if let Some(trace) = mined.max_by_key(|trace| !is_approval(trace.call.selector())) {
            if !is_approval(trace.call.selector()) {
                self.given.retain(|family, _| family.starts_with("query "));
            }
            let made_by = self.in_hand.clone().map(|form| (trace.clone(), form));
            self.mark_waypoint(Some((self.here, episode)), made_by, is_new);
        }
        Ok(observation)
    }

    /// Starts afresh: the chain as the set-up left it, and a clean profile.
    pub fn restart(&mut self) -> Flow {
        self.spend(|| "start afresh".into())?;
        let observation = self.stage.restart().map_err(Halt::Broken)?;
        self.forget_page();
        self.record(&observation, None);
        (self.here, self.anchor) = (0, None);
        Ok(())
    }

    pub fn go_to(&mut self, number: usize) -> Flow {
        self.anchor = Some((self.waypoint(number).checkpoint.clone(), number));
        self.come_back()
    }

    /// Makes this the place to come back to.
    pub fn drop_anchor(&mut self) {
        if let Some(checkpoint) = self.stage.checkpoint() {
            self.anchor = Some((checkpoint, self.here));
        }
    }

    pub fn come_back(&mut self) -> Flow {
        let Some((checkpoint, here)) = self.anchor.take() else { return self.restart() };
        self.spend(|| format!("restore waypoint {here}"))?;
        let observation = self.stage.restore(&checkpoint).map_err(Halt::Broken)?;
        self.forget_page();
        self.here = here;
        self.record(&observation, None);
        if !self.stage.is_alive() {
            return self.restart().and_then(|()| self.enter());
        }
        // With no anchor meanwhile, a page that hangs again leads to a fresh start, and not round in a circle.
        self.reconnect()?;
        if self.here == here {
            self.anchor = Some((checkpoint, here));
        }
        Ok(())
    }

    pub fn mark_waypoint(
        &mut self,
        way: Option<(usize, Episode)>,
        made_by: Option<(Arc<Trace>, Form)>,
        is_notable: bool,
    ) {
        let (parent, episode) = way.map_or((None, Episode::default()), |(parent, episode)| (Some(parent), episode));
        let Some(checkpoint) = self.stage.checkpoint() else { return };
        let (state, time) = (self.stage.state(), self.stage.time());
        let mut waypoints = self.search.waypoints.lock();
        if waypoints.len() >= MOST_WAYPOINTS && !is_notable {
            (self.anchor, self.is_displaced) = (Some((checkpoint, self.here)), true);
            return;
        }
        self.here = waypoints.len();
        self.anchor = Some((checkpoint.clone(), self.here));
        waypoints.push(Arc::new(Waypoint { parent, made_by, episode, state, time, checkpoint, is_notable }));
    }

    pub fn switch_account(&mut self, address: Address) -> Flow {
        let account = self.accounts().iter().position(|&account| account == address);
        match account.filter(|&account| account != self.stage.wallet().account) {
            Some(account) => self.act(Action::SwitchAccount { account }).map(drop),
            None => Ok(()),
        }
    }

    pub fn check_budget(&self) -> Flow {
        let settings = &self.search.settings;
        let is_spent = settings.max_actions.is_some_and(|most| self.search.ledger.lock().stats.actions >= most);
        if is_spent || (settings.should_stop)() { Err(Halt::Spent) } else { Ok(()) }
    }

    pub fn log(&self, line: impl FnOnce() -> String) {
        if let Some(log) = &self.search.settings.log {
            log(&format!("worker {}: {}", self.worker + 1, line()));
        }
    }

    pub fn spend(&mut self, describe: impl FnOnce() -> String) -> Flow {
        self.check_budget()?;
        let mut ledger = self.search.ledger.lock();
        if self.search.settings.max_actions.is_some_and(|most| ledger.stats.actions >= most) {
            return Err(Halt::Spent);
        }
        ledger.stats.actions += 1;
        self.log(|| format!("{} {}", ledger.stats.actions, describe()));
        Ok(())
    }

    fn forget_page(&mut self) {
        self.given.clear();
        self.deployed.clear();
        self.is_signature_fresh = false;
        (self.is_fresh, self.was_rejected, self.is_displaced) = (true, false, false);
    }

    /// Returns whether the search has come somewhere new.
    fn record(&mut self, observation: &Observation, episode: Option<&Episode>) -> bool {
        self.witness(observation, episode);
        self.search.ledger.lock().credit_search(observation)
    }

    /// Returns whether the observation covered something new.
    pub fn witness(&mut self, observation: &Observation, episode: Option<&Episode>) -> bool {
        self.meter.count(observation);
        self.show_critic(observation, episode);
        for execution in observation.executions.iter().filter(|execution| execution.purpose != Purpose::Call) {
            self.log(|| format!("  {:?} {}", execution.purpose, self.describe(&execution.trace)));
        }
        for error in &observation.errors {
            self.log(|| format!("  the page threw {:?}", error.message));
        }
        let mut ledger = self.search.ledger.lock();
        let is_new = ledger.record(observation);
        if is_new {
            ledger.keep(self.stage.scenario());
        }
        is_new
    }

    fn describe(&self, trace: &Trace) -> String {
        let function = self.search.catalog.function(trace);
        let outcome = match &trace.outcome {
            Outcome::Success(_) => "succeeds".to_owned(),
            // The text of an `Error(string)` follows its selector, offset and length.
            Outcome::Revert(data) => {
                format!(
                    "reverts {:?}",
                    String::from_utf8_lossy(data.get(68..).unwrap_or_default()).trim_end_matches('\0')
                )
            }
            halt => format!("halts with {halt:?}"),
        };
        format!("{}.{} {outcome}", function.contract, function.name)
    }
}
