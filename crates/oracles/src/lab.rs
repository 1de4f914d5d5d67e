//! The stage as an experiment uses it: each action is counted, and seen by the passive rules.

use std::sync::Arc;

use sungari_model::{Action, Effect, Episode, MARKUP, Observation, Page, Screenshot, Trail};
use sungari_stage::{Checkpoint, Stage};

use crate::judge::Judge;
use crate::symptom::Symptom;
use crate::{calls, passive};

/// A shortened way may be this far behind the original's seconds and blocks before it catches up.
const SECONDS_OF_SLACK: u64 = 30;
const BLOCKS_OF_SLACK: u64 = 8;

pub struct Lab<'a> {
    pub judge: &'a Judge,
    pub stage: &'a mut Stage,
    /// What the passive rules have seen, each at its first showing.
    pub sightings: Vec<Symptom>,
    /// The hints of the newest observation.
    pub hints: Vec<Symptom>,
    /// None unless they are wanted.
    pub screenshots: Option<Vec<Screenshot>>,
    pub actions: usize,
    /// Whether this run is to prove a finding, and so must give the page every chance.
    pub is_proof: bool,
    /// Whether a transaction has carried [`MARKUP`] since the fresh start.
    pub has_stored_markup: bool,
    /// Whether the page has hung or crashed at some point.
    pub has_hung: bool,
    tally: &'a mut dyn FnMut(&Observation) -> bool,
}

/// Why an experiment ended with no verdict.
#[derive(Debug)]
pub enum Halt {
    Spent,
    /// The page hung, or did not do what the experiment builds on.
    Void,
    Broken(anyhow::Error),
}

pub type Outcome<T> = Result<T, Halt>;

/// From a fresh start to a state: a trail, if there is one, and then some actions.
#[derive(Clone)]
pub struct Way {
    pub trail: Option<Trail>,
    pub actions: Vec<Action>,
}

impl Way {
    pub fn literal(actions: Vec<Action>) -> Self {
        Self { trail: None, actions }
    }
}

impl<'a> Lab<'a> {
    pub fn new(judge: &'a Judge, stage: &'a mut Stage, tally: &'a mut dyn FnMut(&Observation) -> bool) -> Self {
        Self {
            judge,
            stage,
            sightings: Vec::new(),
            hints: Vec::new(),
            screenshots: None,
            actions: 0,
            is_proof: false,
            has_stored_markup: false,
            has_hung: false,
            tally,
        }
    }

    pub fn act(&mut self, action: &Action) -> Outcome<Observation> {
        let observation = self.stage.perform(action);
        if action.is_preparation() { Ok(observation) } else { self.see(observation, false) }
    }

    /// The observations are joined, and end with the last page.
    pub fn play<'b>(&mut self, actions: impl IntoIterator<Item = &'b Action>) -> Outcome<Observation> {
        let mut all = Observation { page: self.page(), ..Observation::default() };
        for action in actions {
            let observation = self.act(action)?;
            all.page = observation.page;
            all.methods.extend(observation.methods);
            all.executions.extend(observation.executions);
            all.asked_chains.extend(observation.asked_chains);
            all.foreign_signatures += observation.foreign_signatures;
        }
        Ok(all)
    }

    pub fn wait(&mut self, seconds: u64) -> Outcome<Observation> {
        self.act(&wait(seconds))
    }

    /// Whether the action's control, if it has one, is there and enabled.
    pub fn can(&self, action: &Action) -> bool {
        action.target().is_none_or(|target| self.stage.page().usable(target))
    }

    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Outcome<Observation> {
        let observation = self.stage.restore(checkpoint).map_err(Halt::Broken)?;
        self.see(observation, false)
    }

    pub fn checkpoint(&mut self) -> Outcome<Checkpoint> {
        self.stage.checkpoint().ok_or(Halt::Void)
    }

    /// Starts afresh, and forgets what was seen before.
    pub fn go(&mut self, way: &Way) -> Outcome<()> {
        self.sightings.clear();
        self.has_stored_markup = false;
        let observation = self.stage.restart().map_err(Halt::Broken)?;
        self.see(observation, true)?;
        if let Some(trail) = &way.trail {
            self.play(&trail.entry)?;
            for episode in &trail.episodes {
                self.begin(episode, &trail.reentry)?;
                self.play(&episode.actions)?;
            }
        }
        self.play(&way.actions).map(drop)
    }

    /// Brings the account, the time and the page to where an episode starts.
    pub fn begin(&mut self, episode: &Episode, reentry: &[Action]) -> Outcome<()> {
        if self.stage.wallet().account != episode.account {
            self.act(&Action::SwitchAccount { account: episode.account })?;
        }
        if let seconds @ SECONDS_OF_SLACK.. = episode.time.saturating_sub(self.stage.time()) {
            self.act(&Action::Jump { seconds })?;
        }
        if let blocks @ BLOCKS_OF_SLACK.. = episode.block_number.saturating_sub(self.stage.state().block_number()) {
            self.act(&Action::Mine { blocks })?;
        }
        if !self.stage.has_just_opened() {
            self.act(&start_page())?;
        }
        self.play(reentry).map(drop)
    }

    pub fn page(&self) -> Arc<Page> {
        self.stage.page().clone()
    }

    pub fn history(&self) -> Vec<Action> {
        self.stage.scenario().actions
    }

    /// Replaces an earlier screenshot of the same name.
    pub fn photograph(&mut self, name: &str) {
        if let Some(screenshots) = &mut self.screenshots
            && let Some(png) = self.stage.screenshot()
        {
            screenshots.retain(|screenshot| screenshot.name != name);
            screenshots.push(Screenshot { name: name.to_owned(), png });
        }
    }

    fn see(&mut self, observation: Observation, is_start: bool) -> Outcome<Observation> {
        self.actions += 1;
        self.has_hung |= observation.effect == Effect::TimedOut;
        if !(self.tally)(&observation) {
            return Err(Halt::Spent);
        }
        if observation.effect == Effect::TimedOut {
            return Err(Halt::Void);
        }
        let carries_markup = |data: &[u8]| data.windows(MARKUP.len()).any(|bytes| bytes == MARKUP.as_bytes());
        let mut mined = observation.executions.iter().filter(|execution| calls::is_mined(execution));
        self.has_stored_markup |= mined.any(|execution| carries_markup(&execution.trace.call.data));
        let symptoms = passive::look(self.judge, self.stage, &observation, is_start);
        self.hints = symptoms.iter().filter(|symptom| symptom.is_hint).cloned().collect();
        for symptom in symptoms {
            if !self.sightings.iter().any(|seen| seen.is_like(&symptom)) {
                let steps = self.history();
                self.sightings.push(symptom.after(steps));
            }
        }
        Ok(observation)
    }
}

pub fn wait(seconds: u64) -> Action {
    Action::Wait { milliseconds: seconds * 1000 }
}

pub fn start_page() -> Action {
    Action::Open { url: String::new() }
}
