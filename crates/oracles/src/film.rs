//! Pictures of a finding's steps. Filming is no part of the search, so its actions are not counted.

use sungari_model::{Action, Effect, Purpose, Still};
use sungari_stage::Stage;

/// Of a longer way, the last steps are filmed.
const MOST_STEPS: usize = 11;

/// Plays the steps from a fresh start. None if the page hung, or the run is over.
pub fn film(stage: &mut Stage, steps: &[Action]) -> Option<Vec<Still>> {
    let shown = steps.iter().enumerate().filter(|(_, action)| !action.is_preparation()).map(|(step, _)| step);
    let first = shown.rev().take(MOST_STEPS).min().unwrap_or_default();
    stage.restart().ok()?;
    let mut stills = Vec::new();
    for (step, action) in steps.iter().enumerate() {
        let picture =
            if step >= first && !action.is_preparation() { Some(stage.still(action.target())?) } else { None };
        let observation = Some(stage.perform(action)).filter(|it| it.effect != Effect::TimedOut)?;
        let sent = observation.executions.into_iter().filter_map(|execution| match execution.purpose {
            Purpose::Transaction => Some((execution.trace, true)),
            Purpose::Unsent => Some((execution.trace, false)),
            Purpose::Call | Purpose::Estimate => None,
        });
        stills.extend(picture.map(|(jpeg, mark)| Still { step: Some(step), jpeg, mark, calls: sent.collect() }));
    }
    let (jpeg, mark) = stage.still(None)?;
    stills.push(Still { step: None, jpeg, mark, calls: Vec::new() });
    Some(stills)
}
