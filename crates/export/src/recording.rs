//! A scenario as it was played.

use std::sync::Arc;

use anyhow::{Result, ensure};
use sungari_model::{Action, Coverage, Effect, Execution, Observation, Page, Purpose, Trace};
use sungari_stage::Stage;

#[derive(Clone)]
pub struct Recording {
    /// The first is the load of the start page. Actions whose control was missing or disabled are left out.
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub action: Action,
    pub before: Arc<Page>,
    pub observation: Observation,
    /// The blocks that were mined for a page that counts confirmations.
    pub confirmations: u64,
}

impl Recording {
    /// Plays from a fresh start.
    pub fn play(stage: &mut Stage, actions: &[Action]) -> Result<Self> {
        let (action, observation) = (Action::Open { url: String::new() }, stage.restart()?);
        let mut steps = vec![Step { action, before: Arc::default(), observation, confirmations: 0 }];
        for action in actions {
            let (before, block) = (stage.page().clone(), stage.state().block_number());
            let observation = stage.perform(action);
            let effect = observation.effect;
            ensure!(
                effect != Effect::TimedOut,
                "the page hung or crashed, or the export was interrupted, at: {action}"
            );
            if effect != Effect::Done {
                while steps.pop_if(|step| step.action.is_preparation()).is_some() {}
                continue;
            }
            let sent = observation.executions.iter().filter(|it| it.purpose == Purpose::Transaction).count() as u64;
            let blocks = stage.state().block_number().saturating_sub(block + sent);
            let confirmations = if action.target().is_some() { blocks } else { 0 };
            steps.push(Step { action: action.clone(), before, observation, confirmations });
        }
        Ok(Self { steps })
    }

    /// The same actions after a wait and with real input events, with a step for each of this one's as far as they could be done.
    pub fn play_later(&self, stage: &mut Stage) -> Result<Self> {
        stage.set_trusted(true);
        let mut later = Self::play(stage, &[&[Action::Wait { milliseconds: 3000 }], &self.actions()[..]].concat())?;
        later.steps.remove(1);
        let alike = later.steps.iter().zip(&self.steps).take_while(|(one, other)| one.action == other.action).count();
        later.steps.truncate(alike);
        Ok(later)
    }

    pub fn actions(&self) -> Vec<Action> {
        self.steps[1..].iter().map(|step| step.action.clone()).collect()
    }

    pub fn add_to(&self, coverage: &mut Coverage) {
        for execution in self.steps.iter().flat_map(Step::counted) {
            coverage.add(&execution.trace);
        }
    }

    pub(crate) fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.steps.iter().flat_map(|step| &step.observation.executions).map(|execution| &*execution.trace)
    }
}

impl Step {
    /// What counts for coverage.
    pub fn counted(&self) -> impl Iterator<Item = &Execution> {
        self.observation.executions.iter().filter(|execution| execution.counts())
    }

    /// The transactions that ran on the DApp's chain as they were, whether they succeeded or not.
    pub fn mined(&self) -> impl Iterator<Item = &Execution> {
        self.counted().filter(|execution| execution.purpose == Purpose::Transaction)
    }
}
