use std::sync::Arc;

use sungari_explore::Critic;
use sungari_model::{Action, Observation, Trail};
use sungari_oracles::Oracles;
use sungari_stage::{Checkpoint, Stage};

/// The oracles as the search sees them. Neither knows the other.
pub fn critic(oracles: Arc<Oracles>) -> Arc<dyn Critic> {
    Arc::new(Adapter(oracles))
}

struct Adapter(Arc<Oracles>);

impl Critic for Adapter {
    fn watch(&self, observation: &Observation, stage: &mut Stage, trail: &dyn Fn() -> Trail) {
        self.0.watch(observation, stage, trail);
    }

    fn offer(&self, function: String, trail: Trail, before: Checkpoint) {
        self.0.offer(function, trail, before);
    }

    fn recall(&self, mend: &dyn Fn(&Action, u64) -> Action) -> usize {
        self.0.recall(mend)
    }

    fn work(&self, stage: &mut Stage, tally: &mut dyn FnMut(&Observation) -> bool) -> Option<String> {
        self.0.work(stage, tally)
    }
}
