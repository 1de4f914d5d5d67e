//! The explorer's side of judging: it shows a critic what happens, and lends it the stage.

use std::iter;
use std::sync::Arc;

use sungari_model::{Action, Episode, Observation, Trail};
use sungari_stage::{Checkpoint, Stage};

use crate::Search;
use crate::explorer::{Explorer, Flow, Waypoint};

/// Looks for bugs in what the explorer reaches. All workers share one.
pub trait Critic: Send + Sync {
    /// Hears each action's observation. The trail's last episode is the form in hand, which may be unfinished.
    fn watch(&self, observation: &Observation, stage: &mut Stage, trail: &dyn Fn() -> Trail);
    /// A recipe's transaction, the trail's last episode, has succeeded for the first time since `before`.
    fn offer(&self, function: String, trail: Trail, before: Checkpoint);
    /// Makes the findings of earlier runs its next units of work, and says how many there are. `mend` takes each of
    /// their actions, with the genesis time of its run.
    fn recall(&self, mend: &dyn Fn(&Action, u64) -> Action) -> usize;
    /// Does one unit of work, if there is any, and says what that was. It stops as soon as `tally` returns false.
    fn work(&self, stage: &mut Stage, tally: &mut dyn FnMut(&Observation) -> bool) -> Option<String>;
}

impl Search {
    /// The waypoints from the first to this one.
    pub(crate) fn lineage(&self, last: usize) -> Vec<Arc<Waypoint>> {
        let waypoints = self.waypoints.lock();
        let mut lineage: Vec<_> =
            iter::successors(waypoints.get(last), |waypoint| waypoints.get(waypoint.parent?)).cloned().collect();
        lineage.reverse();
        lineage
    }

    pub(crate) fn trail(&self, last: usize) -> Trail {
        let atlas = self.atlas.lock();
        let entry = atlas.entry.iter().filter(|_| atlas.forgets_wallet);
        let reentry = entry.map(|spot| Action::Click { target: spot.control.target.clone() }).collect();
        drop(atlas);
        let episodes = self.lineage(last).iter().skip(1).map(|waypoint| waypoint.episode.clone()).collect();
        Trail { entry: self.ledger.lock().entry.clone(), reentry, episodes }
    }
}

impl Explorer<'_> {
    /// The form in hand as far as `action`, which it would be odd to do from a loaded page on its own.
    pub fn episode(&self, action: &Action) -> Episode {
        let mut actions = self
            .in_hand
            .as_ref()
            .map(|form| [self.deployment_before(form), form.actions()].concat())
            .unwrap_or_default();
        let is_same = |known: &Action| {
            known.target().zip(action.target()).is_some_and(|(known, target)| known.is_sibling_of(target))
        };
        match actions.iter().rposition(is_same) {
            Some(position) => actions.truncate(position),
            None => actions.truncate(actions.len().saturating_sub(1)),
        }
        actions.push(action.clone());
        Episode {
            account: self.stage.wallet().account,
            time: self.stage.time(),
            block_number: self.stage.state().block_number(),
            actions,
        }
    }

    pub fn show_critic(&mut self, observation: &Observation, episode: Option<&Episode>) {
        let (search, here) = (self.search, self.here);
        let Some(critic) = &search.settings.critic else { return };
        critic.watch(observation, self.stage, &|| {
            let mut trail = search.trail(here);
            trail.episodes.extend(episode.cloned());
            trail
        });
    }

    /// Offers the transaction that has just led here, if it is the first of its recipe.
    pub fn offer_to_critic(&self, function: String) {
        if let Some(critic) = &self.search.settings.critic
            && self.search.settings.strategy == crate::Strategy::Guided
            && let Some(parent) = self.waypoint(self.here).parent
        {
            critic.offer(function, self.search.trail(self.here), self.waypoint(parent).checkpoint.clone());
        }
    }

    /// Lets the critic work for about as long as this many clicks take, and returns whether it had anything to do.
    pub fn hand_over(&mut self, budget: u64) -> Flow<bool> {
        let search = self.search;
        let Some(critic) = &search.settings.critic else { return Ok(false) };
        let (mut count, start) = (0, self.meter.spent());
        while self.meter.spent() - start < budget && self.check_budget().is_ok() {
            let before = count;
            let mut tally = |observation: &Observation| {
                let mut ledger = search.ledger.lock();
                let has_room = |ledger: &crate::ledger::Ledger| {
                    search.settings.max_actions.is_none_or(|most| ledger.stats.actions < most)
                };
                ledger.stats.actions += u64::from(has_room(&ledger));
                ledger.record(observation);
                ledger.credit_search(observation);
                self.meter.count(observation);
                count += 1;
                has_room(&ledger) && !(search.settings.should_stop)()
            };
            let Some(done) = critic.work(self.stage, &mut tally) else { break };
            self.log(|| format!("the oracles {done}, in {} actions", count - before));
        }
        if count > 0 {
            self.meter.lent += self.meter.spent() - start;
            self.is_displaced = true;
        }
        self.check_budget().map(|()| count > 0)
    }
}
