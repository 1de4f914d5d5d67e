//! Showing a symptom again from a fresh start.

use std::collections::BTreeSet;

use sungari_model::{Action, Case, Finding, Probe, Scenario};

use crate::lab::{Halt, Lab, Outcome, Way};
use crate::passive;
use crate::probes::Experiment;
use crate::symptom::{Key, Symptom};

/// A longer way is of no use to a person, and a later sighting may give a shorter one.
const LONGEST_WAY: usize = 1500;
/// Shrinking copes with this many actions.
const SHORT_WAY: usize = 30;
/// It takes two loads to learn that a request never ends.
const MOST_DOUBTFUL_TRIES: usize = 3;

pub struct Suspicion {
    pub key: Key,
    /// To the state in which the probe begins, the shortest first.
    pub ways: Vec<Way>,
    pub entry: Vec<Action>,
    pub steps: Vec<Action>,
    pub probe: Probe,
    /// Whether it is a finding of an earlier run.
    pub is_saved: bool,
}

impl Suspicion {
    pub fn saved(key: Key, Case { scenario, entry, steps, probe }: Case) -> Self {
        Self { key, ways: vec![Way::literal(scenario.actions)], entry, steps, probe, is_saved: true }
    }

    /// Of a symptom that a passive rule saw at the end of `history`.
    pub fn watched(symptom: &Symptom, short: Way, history: Vec<Action>) -> Self {
        // The page may need more than the form in hand, but seldom anything from before it was loaded.
        let load = history.iter().rposition(|action| matches!(action, Action::Open { .. }));
        let recent = load.filter(|&load| load > SHORT_WAY).map(|load| {
            let mut trail = short.trail.clone();
            trail.iter_mut().filter_map(|trail| trail.episodes.last_mut()).for_each(|last| last.actions.clear());
            Way { trail, actions: history[load..].to_vec() }
        });
        let mut ways: Vec<_> = [Some(short), recent, Some(Way::literal(history))].into_iter().flatten().collect();
        // What only the wallet's preview has shown must be sent to count.
        if symptom.is_hint && symptom.trace.is_some() {
            for way in &mut ways {
                let episode = way.trail.as_mut().and_then(|trail| trail.episodes.last_mut());
                let last = episode.filter(|_| way.actions.is_empty()).map_or(&mut way.actions, |it| &mut it.actions);
                forget_last_decisions(last);
            }
        }
        Self {
            key: symptom.key.clone(),
            ways,
            entry: Vec::new(),
            steps: Vec::new(),
            probe: Probe::Watch,
            is_saved: false,
        }
    }
}

fn forget_last_decisions(actions: &mut Vec<Action>) {
    let Some(last) = actions.pop() else { return };
    let start = actions.iter().rposition(|action| !action.is_preparation()).map_or(0, |index| index + 1);
    let preparations = actions.split_off(start);
    actions.extend(preparations.into_iter().filter(|action| !matches!(action, Action::Decide { .. })));
    actions.push(last);
}

pub fn confirm(lab: &mut Lab, suspicion: &Suspicion) -> Outcome<Option<Finding>> {
    lab.screenshots = Some(Vec::new());
    for way in suspicion.ways.iter().filter(|way| way.actions.len() <= LONGEST_WAY) {
        if let Some(finding) = attempt(lab, suspicion, way)? {
            return Ok(Some(finding));
        }
    }
    Ok(None)
}

pub fn rerun(lab: &mut Lab, key: &Key, case: &Case) -> Outcome<Option<Finding>> {
    let suspicion = Suspicion::saved(key.clone(), case.clone());
    attempt(lab, &suspicion, &suspicion.ways[0])
}

/// A try in which a wait in real time was given up may show only how slow the machine is.
fn attempt(lab: &mut Lab, suspicion: &Suspicion, way: &Way) -> Outcome<Option<Finding>> {
    for _ in 0..MOST_DOUBTFUL_TRIES {
        let doubts = lab.stage.doubts();
        let finding = attempt_once(lab, suspicion, way)?;
        if lab.stage.doubts() == doubts {
            return Ok(finding);
        }
    }
    Err(Halt::Void)
}

fn attempt_once(lab: &mut Lab, suspicion: &Suspicion, way: &Way) -> Outcome<Option<Finding>> {
    lab.is_proof = true;
    lab.screenshots.iter_mut().for_each(Vec::clear);
    let (actions, symptom) = match show(lab, suspicion, way) {
        Ok(Some(shown)) => shown,
        Ok(None) | Err(Halt::Void) => return Ok(None),
        Err(halt) => return Err(halt),
    };
    let Suspicion { entry, steps, probe, .. } = suspicion;
    let scenario = Scenario { actions, ..lab.stage.scenario() };
    Ok(Some(Finding {
        id: symptom.key.id(),
        other_ids: BTreeSet::new(),
        kind: symptom.key.kind,
        severity: symptom.severity,
        cause: symptom.key.cause,
        title: symptom.title,
        expected: symptom.expected,
        happened: symptom.happened,
        steps: symptom.steps,
        also_in: Vec::new(),
        case: Case { scenario, entry: entry.clone(), steps: steps.clone(), probe: *probe },
        trace: symptom.trace,
        error: symptom.error,
        claim: symptom.claim,
        screenshots: lab.screenshots.clone().unwrap_or_default(),
        film: Vec::new(),
    }))
}

/// The symptom, with the actions of its case's scenario.
fn show(lab: &mut Lab, suspicion: &Suspicion, way: &Way) -> Outcome<Option<(Vec<Action>, Symptom)>> {
    let Suspicion { key, entry, steps, probe, .. } = suspicion;
    lab.go(way)?;
    let history = lab.history();
    if *probe != Probe::Watch {
        let baseline = Experiment::baseline(lab, steps)?;
        let symptoms = Experiment::new(lab, baseline, entry, steps).run(*probe)?;
        return Ok(symptoms.into_iter().find(|symptom| symptom.key.matches(key)).map(|symptom| (history, symptom)));
    }
    lab.photograph("after");
    if let Some(symptom) = lab.sightings.iter().find(|symptom| !symptom.is_hint && symptom.key.matches(key)) {
        return Ok(Some((symptom.steps.clone(), symptom.clone())));
    }
    Ok(passive::bear_out(lab, key)?.map(|symptom| (history, symptom)))
}
