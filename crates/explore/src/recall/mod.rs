//! Starts from what earlier runs have left: their findings are tried again, and their scenarios are played.

mod mend;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::Instant;

use sungari_model::{Action, Episode, Observation, Purpose, Scenario};
use sungari_stage::Checkpoint;

use self::mend::Mender;
use crate::explorer::{Explorer, Flow, Waypoint};
use crate::page::from_path;

/// Scenarios part where the search restored a checkpoint, which they record as a reload. This has an entry for each
/// such beginning, by its hash, filled once it has been played.
type Forks = HashMap<u64, Option<(Checkpoint, Option<usize>)>>;

/// Where a scenario that is being played has got to.
#[derive(Default)]
struct Track {
    /// The last of the recalled waypoints on the way.
    parent: Option<usize>,
    /// What has led from the last load to the present view.
    way: Vec<Action>,
}

impl Explorer<'_> {
    pub fn recall(&mut self) -> Flow {
        let scenarios = self.search.ledger.lock().unplayed.clone();
        let mut forks = Forks::new();
        for Scenario { actions, .. } in &scenarios {
            let reloads = actions.iter().zip(beginnings(actions)).filter(|(action, _)| **action == Action::Reload);
            forks.extend(reloads.map(|(_, beginning)| (beginning, None)));
        }
        let mut mender = Mender::new(&scenarios);
        for (number, scenario) in scenarios.iter().enumerate().rev() {
            if self.may_recall() && self.play_again(scenario, &mut forks, &mut mender)? {
                self.search.ledger.lock().unplayed.remove(number);
            }
        }
        if !scenarios.is_empty() {
            let edges = self.search.ledger.lock().coverage.edges.keys().copied().collect();
            self.search.proofs.lock().recalled = edges;
            let played = scenarios.len() - self.search.ledger.lock().unplayed.len();
            self.log(|| format!("played {played} of {} scenarios of earlier runs", scenarios.len()));
        }
        // The findings come second, since the scenarios have shown what became of their controls.
        let today = self.stage.scenario().genesis_time;
        let mend = |action: &Action, day: u64| mender.recast(action, lag(day, today));
        let findings = self.search.settings.critic.as_ref().map_or(0, |critic| critic.recall(&mend));
        (0..findings).try_for_each(|_| self.hand_over(1).map(drop))
    }

    /// The search keeps at least half of the run.
    fn may_recall(&self) -> bool {
        let settings = &self.search.settings;
        settings.half_time.is_none_or(|half| Instant::now() < half)
            && settings.max_actions.is_none_or(|most| self.search.ledger.lock().stats.actions < most / 2)
    }

    /// Lets all planners start from the recalled states. The first waypoint must be there.
    pub fn share_recalled(&mut self) {
        let mut waypoints = self.search.waypoints.lock();
        let offset = waypoints.len();
        waypoints.extend(self.recalled.drain(..).map(|waypoint| {
            Arc::new(Waypoint { parent: Some(waypoint.parent.map_or(0, |parent| offset + parent)), ..waypoint })
        }));
    }

    /// Returns whether it got to the end.
    fn play_again(&mut self, scenario: &Scenario, forks: &mut Forks, mender: &mut Mender) -> Flow<bool> {
        let (actions, beginnings) = (&scenario.actions, beginnings(&scenario.actions));
        let mut reloads = (0..actions.len()).rev().filter(|&position| actions[position] == Action::Reload);
        let fork = reloads.find_map(|position| Some((position, forks.get(&beginnings[position])?.clone()?)));
        self.spend(|| "play a scenario of an earlier run".into())?;
        let (start, parent, loaded) = match fork {
            Some((position, (checkpoint, parent))) => (position + 1, parent, self.stage.restore(&checkpoint)),
            None => (0, None, self.stage.restart()),
        };
        // A page of an earlier version may be gone. If the app itself is, the search will say so.
        let Ok(loaded) = loaded else { return self.check_budget().map(|()| false) };
        self.witness(&loaded, None);
        let mut track = Track { parent, ..Track::default() };
        track.follow(&Action::Reload, &loaded);

        let lag = lag(scenario.genesis_time, self.stage.scenario().genesis_time);
        for (action, beginning) in actions.iter().zip(&beginnings).skip(start) {
            if let Some(fork @ None) = forks.get_mut(beginning) {
                *fork = self.stage.checkpoint().map(|checkpoint| (checkpoint, track.parent));
            }
            let action = mender.mend(action, self.stage.page(), lag);
            if action.is_preparation() {
                self.stage.perform(&action);
                continue;
            }
            let control = action.target().and_then(|target| self.stage.page().control(target));
            if control.is_some_and(|control| !control.kind.is_field() && self.avoids(control)) {
                continue;
            }
            self.spend(|| action.to_string())?;
            let episode =
                Episode { actions: track.way.iter().chain([&action]).cloned().collect(), ..self.episode(&action) };
            let observation = self.stage.perform(&action);
            // A stop breaks off the action, and the rest of the scenario must not be lost.
            self.check_budget()?;
            let is_notable = self.witness(&observation, Some(&episode));
            track.follow(&action, &observation);
            let mut mined = observation.executions.iter().filter(|it| it.purpose == Purpose::Transaction);
            let functions = mined.clone().map(|execution| self.search.catalog.function(&execution.trace));
            self.search.ledger.lock().recalled_functions.extend(functions);
            if mined.any(|execution| execution.trace.succeeded())
                && let Some(checkpoint) = self.stage.checkpoint()
            {
                let (state, time, parent) = (self.stage.state(), self.stage.time(), track.parent);
                track.parent = Some(self.recalled.len());
                self.recalled.push(Waypoint { parent, made_by: None, episode, state, time, checkpoint, is_notable });
            }
            if !self.stage.is_alive() || !self.may_recall() {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Track {
    fn follow(&mut self, action: &Action, observation: &Observation) {
        let mut purposes = observation.executions.iter().map(|execution| execution.purpose);
        let has_sent = purposes.any(|purpose| matches!(purpose, Purpose::Transaction | Purpose::Unsent));
        if observation.is_load {
            self.way = vec![Action::Open { url: from_path(&observation.page.url) }];
        } else if action.target().is_some() && !has_sent {
            let is_replaced =
                |earlier: &Action| matches!(earlier, Action::Fill { .. }) && earlier.target() == action.target();
            self.way.retain(|earlier| !is_replaced(earlier));
            self.way.push(action.clone());
        }
    }
}

/// By how many seconds this run's chain starts later than an earlier one's.
fn lag(earlier: u64, own: u64) -> i64 {
    own.wrapping_sub(earlier).cast_signed()
}

/// For each action, a hash of all that come before it.
fn beginnings(actions: &[Action]) -> Vec<u64> {
    let mut hasher = DefaultHasher::new();
    let next = |action: &Action| {
        let before = hasher.finish();
        action.hash(&mut hasher);
        before
    };
    actions.iter().map(next).collect()
}
