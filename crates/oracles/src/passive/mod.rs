//! The rules that need nothing but an observation.

mod abi;
mod display;
mod errors;
mod invariants;
mod panics;
mod transactions;

use sungari_model::{Circumstance, Kind, Observation};
use sungari_stage::Stage;

use crate::calls;
use crate::judge::Judge;
use crate::lab::{Lab, Outcome};
use crate::symptom::{Key, Symptom};

/// Longer than pages take to read the chain again, in seconds.
const PATIENCE: u64 = 5;
/// The same, for a claim that the user has made about the page.
const LONG_PATIENCE: u64 = 20;

pub fn look(judge: &Judge, stage: &mut Stage, observation: &Observation, is_start: bool) -> Vec<Symptom> {
    let mut symptoms = Vec::new();
    for execution in &observation.executions {
        if matches!(execution.circumstance, Circumstance::Plain | Circumstance::Starved) {
            symptoms.extend(panics::look(judge, stage, execution));
            symptoms.extend(abi::look(judge, stage, execution));
            symptoms.extend(transactions::look(judge, stage, execution));
        }
    }
    if stage.is_on_own_chain() {
        symptoms.extend(errors::look(stage, observation));
        symptoms.extend(display::look(stage, &observation.page));
        if is_start || observation.executions.iter().any(calls::is_mined) {
            symptoms.extend(invariants::of_contracts(judge, stage));
            symptoms.extend(invariants::of_page(judge, stage));
        }
    }
    symptoms
}

/// Takes a closer look at what the page shows now, for the symptoms that count only if they last.
pub fn bear_out(lab: &mut Lab, key: &Key) -> Outcome<Option<Symptom>> {
    let find = |symptoms: &[Symptom]| symptoms.iter().find(|symptom| symptom.key.matches(key)).cloned();
    let symptom = match key.kind {
        Kind::InvariantBroken => {
            lab.wait(LONG_PATIENCE)?;
            find(&invariants::of_page(lab.judge, lab.stage))
        }
        _ if find(&lab.hints).is_none() => None,
        Kind::MarkupInjection => display::comes_from_chain(lab)?.then(|| find(&lab.hints)).flatten(),
        Kind::PageError if !errors::has_gone_blank(lab) => None,
        _ => lab.wait(PATIENCE).map(|_| find(&lab.hints))?,
    };
    Ok(symptom.map(|symptom| symptom.after(lab.history())))
}
