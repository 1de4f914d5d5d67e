use std::mem;
use std::sync::atomic::AtomicBool;

use parking_lot::Mutex;
use sungari_model::{Action, Trail};
use sungari_stage::Checkpoint;

use crate::lab::{Lab, Outcome, Way};
use crate::probes::Baseline;

/// A transaction that the page can make succeed, for the probes to work on.
pub struct Subject {
    pub function: String,
    /// To where the steps begin, so its last episode has no actions.
    pub trail: Trail,
    pub steps: Vec<Action>,
    pub baseline: Mutex<Option<Baseline>>,
    /// Set if the steps turn out to send nothing.
    pub is_void: AtomicBool,
    /// Where the episode before the last ended, which saves playing the trail.
    before: Option<Checkpoint>,
}

impl Subject {
    /// Of the trail's last episode.
    pub fn new(function: String, mut trail: Trail, before: Option<Checkpoint>) -> Option<Self> {
        let actions = mem::take(&mut trail.episodes.last_mut()?.actions);
        let steps = trail.reentry.iter().cloned().chain(actions).collect();
        Some(Self { function, trail, steps, baseline: Mutex::new(None), is_void: false.into(), before })
    }

    /// Brings the lab to where the steps begin.
    pub fn reach(&self, lab: &mut Lab) -> Outcome<()> {
        let Some((before, episode)) = self.before.as_ref().zip(self.trail.episodes.last()) else {
            return lab.go(&self.way(&[]));
        };
        lab.restore(before)?;
        lab.begin(episode, &self.trail.reentry)
    }

    /// To where the steps begin, and on with `actions`.
    pub fn way(&self, actions: &[Action]) -> Way {
        Way { trail: Some(self.trail.clone()), actions: actions.to_vec() }
    }
}
