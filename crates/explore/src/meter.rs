//! What a worker has spent, in clicks, and how much of that the oracles have had.

use std::time::Instant;

use sungari_model::Observation;

const MILLISECONDS_A_CLICK: u128 = 8;
const CLICKS_A_LOAD: u64 = 8;

pub struct Meter {
    /// None in a run that must repeat, which so goes by its actions and not by the time.
    started: Option<Instant>,
    /// By the actions alone.
    pub counted: u64,
    pub lent: u64,
}

impl Meter {
    pub fn new(must_repeat: bool) -> Self {
        Self { started: (!must_repeat).then(Instant::now), counted: 0, lent: 0 }
    }

    pub fn count(&mut self, observation: &Observation) {
        self.counted += if observation.is_load { CLICKS_A_LOAD } else { 1 };
    }

    pub fn spent(&self) -> u64 {
        self.started.map_or(self.counted, |started| (started.elapsed().as_millis() / MILLISECONDS_A_CLICK) as u64)
    }

    /// What the oracles lack of half of all that came after the head start.
    pub fn owed(&self, head_start: u64) -> u64 {
        self.spent().saturating_sub(head_start + 2 * self.lent)
    }
}
