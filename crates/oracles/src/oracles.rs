use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, bail};
use parking_lot::Mutex;
use sungari_model::{Action, Case, Effect, Execution, Finding, Kind, Observation, Probe, Severity, Shard, Trail};
use sungari_stage::{Checkpoint, Stage};

use crate::agenda::{Agenda, Job};
use crate::confirm::{self, Suspicion};
use crate::film::film;
use crate::judge::{Judge, Settings};
use crate::lab::{Halt, Lab, Outcome, Way};
use crate::probes::Experiment;
use crate::subject::Subject;
use crate::symptom::{Key, Symptom};
use crate::{calls, passive, shrink};

/// The judge of one run, which all its workers share. No lock is held while the page is at work.
pub struct Oracles {
    judge: Judge,
    agenda: Mutex<Agenda>,
    has_started: AtomicBool,
}

impl Oracles {
    pub fn new(settings: Settings) -> Self {
        Self { judge: Judge::new(settings), agenda: Mutex::default(), has_started: AtomicBool::new(false) }
    }

    /// Makes the experiments that fall to other shards wait.
    pub fn set_shard(&self, shard: Option<Shard>) {
        self.agenda.lock().shard = shard;
    }

    /// Takes a finding of an earlier run, which is one again if it still shows.
    pub fn remember(&self, id: String, kind: Kind, cause: String, case: Case) {
        self.agenda.lock().untried.insert(id, (Key { kind, cause }, case));
    }

    /// Makes those findings the next jobs, and says how many there are. `mend` gets each action and its genesis time.
    pub fn recall(&self, mend: &dyn Fn(&Action, u64) -> Action) -> usize {
        let mut agenda = self.agenda.lock();
        for (key, mut case) in agenda.untried.clone().into_values() {
            let actions = case.scenario.actions.iter_mut().chain(&mut case.entry).chain(&mut case.steps);
            actions.for_each(|action| *action = mend(action, case.scenario.genesis_time));
            agenda.leftovers.push(Suspicion::saved(key, case));
        }
        agenda.leftovers.len()
    }

    /// The ids of those that are not known to show, nor to be gone.
    pub fn untried(&self) -> Vec<String> {
        self.agenda.lock().untried.keys().cloned().collect()
    }

    /// Looks at what followed an action of the search. `trail` is a short way to here, which may not work.
    pub fn watch(&self, observation: &Observation, stage: &mut Stage, trail: &dyn Fn() -> Trail) {
        if observation.effect == Effect::TimedOut {
            return;
        }
        let is_start = !self.has_started.swap(true, Ordering::Relaxed);
        for symptom in passive::look(&self.judge, stage, observation, is_start) {
            self.suspect(&symptom, || {
                let short = Way { trail: Some(trail()), actions: Vec::new() };
                Suspicion::watched(&symptom, short, stage.scenario().actions)
            });
        }
        for Execution { trace, .. } in observation.executions.iter().filter(|execution| calls::is_mined(execution)) {
            let frames = trace.frames.iter().filter(|frame| calls::token_amount(&frame.input).is_some());
            let (function, tokens) = (self.judge.name(trace), frames.map(|frame| frame.address).collect());
            let is_new = self.agenda.lock().sight_tokens(&function, tokens);
            if is_new && let Some(subject) = Subject::new(function, trail(), None) {
                self.agenda.lock().add_for_typing(subject);
            }
        }
    }

    /// Takes the trail's last episode as a subject for the probes. `before` is where the episode before it ended.
    pub fn offer(&self, function: String, trail: Trail, before: Checkpoint) {
        if let Some(subject) = Subject::new(function, trail, Some(before)) {
            self.agenda.lock().add(subject);
        }
    }

    /// Does one confirmation, shrinking or probe, if there is any to do, and says what that was. `tally` hears of each
    /// action, and returns false when the budget is spent.
    pub fn work(&self, stage: &mut Stage, tally: &mut dyn FnMut(&Observation) -> bool) -> Option<String> {
        let job = self.agenda.lock().next()?;
        stage.set_trusted(!matches!(job, Job::Probe(..)));
        let mut lab = Lab::new(&self.judge, stage, tally);
        // A job that was cut short has nothing to say, and the search will meet a broken browser by itself.
        let done = match job {
            Job::Probe(subject, probe) => {
                let ending = if self.probe(&mut lab, &subject, probe).is_ok() { "" } else { ", with no verdict" };
                format!("probed {} ({probe:?}){ending}", subject.function)
            }
            Job::Confirm(suspicion) => {
                let verdict = confirm::confirm(&mut lab, &suspicion);
                if verdict.as_ref().is_ok_and(|finding| finding.is_some() || (suspicion.is_saved && !lab.has_hung)) {
                    self.agenda.lock().untried.retain(|_, (key, _)| !key.matches(&suspicion.key));
                }
                let finding = verdict.ok().flatten();
                let verb = if finding.is_some() { "confirmed" } else { "could not confirm" };
                self.agenda.lock().settle(&suspicion.key, finding.clone());
                finding.into_iter().for_each(|finding| self.keep_filmed(lab.stage, finding));
                format!("{verb} a {}", suspicion.key.kind.name())
            }
            Job::Shrink(finding) => {
                if let Ok(Some(smaller)) = shrink::shrink(&mut lab, &finding) {
                    self.keep_filmed(lab.stage, Finding { id: finding.id, ..smaller });
                }
                format!("shrank a {}", finding.kind.name())
            }
        };
        stage.set_trusted(false);
        Some(done)
    }

    /// The gravest first.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (finding, functions, ids) in self.agenda.lock().findings() {
            let own = finding.trace.as_ref().map(|trace| self.judge.name(trace));
            let also_in = functions.iter().filter(|function| Some(*function) != own.as_ref()).cloned().collect();
            let other_ids = ids.iter().filter(|id| **id != finding.id).cloned().collect();
            findings.push(Finding { other_ids, also_in, ..finding.clone() });
        }
        findings.sort_by(|one, other| (one.severity, one.kind, &one.id).cmp(&(other.severity, other.kind, &other.id)));
        findings
    }

    /// How many errors and warnings have been found so far.
    pub fn failures(&self) -> usize {
        self.agenda.lock().findings().filter(|(finding, ..)| finding.severity != Severity::Note).count()
    }

    /// Runs a case from a fresh start, and gives the finding of this kind and cause if it still shows.
    pub fn replay(&self, stage: &mut Stage, kind: Kind, cause: &str, case: &Case) -> Result<Option<Finding>> {
        stage.set_trusted(true);
        let mut tally = |_: &Observation| true;
        let mut lab = Lab::new(&self.judge, stage, &mut tally);
        let key = Key { kind, cause: cause.to_owned() };
        match confirm::rerun(&mut lab, &key, case) {
            Err(Halt::Broken(error)) => Err(error),
            Ok(Some(finding)) => Ok(Some(finding)),
            _ if lab.has_hung => bail!("the page hung or crashed before the scenario was over, so it proves nothing"),
            Err(Halt::Void) => bail!("the page's requests took too long in each try, so the replay proves nothing"),
            _ => Ok(None),
        }
    }

    fn keep_filmed(&self, stage: &mut Stage, finding: Finding) {
        let film = film(stage, &finding.steps).unwrap_or_default();
        self.agenda.lock().improve(Finding { film, ..finding });
    }

    fn probe(&self, lab: &mut Lab, subject: &Subject, probe: Probe) -> Outcome<()> {
        let known = subject.baseline.lock().clone();
        let baseline = match known {
            Some(baseline) => baseline,
            None => {
                let baseline = subject.reach(lab).and_then(|()| Experiment::baseline(lab, &subject.steps));
                baseline.inspect_err(|_| subject.is_void.store(true, Ordering::Relaxed))?
            }
        };
        let (scenario, actions) = (baseline.scenario.clone(), lab.actions);
        let mut experiment = Experiment::new(lab, baseline, &subject.trail.entry, &subject.steps);
        let symptoms = experiment.run(probe);
        *subject.baseline.lock() = Some(experiment.baseline);
        if lab.actions == actions {
            self.agenda.lock().refund(probe);
        }

        for symptom in &lab.sightings {
            let rest = symptom.steps.get(scenario.len()..).unwrap_or_default();
            self.suspect(symptom, || Suspicion::watched(symptom, subject.way(rest), symptom.steps.clone()));
        }
        for symptom in &symptoms? {
            self.suspect(symptom, || Suspicion {
                key: symptom.key.clone(),
                ways: vec![subject.way(&[]), Way::literal(scenario.clone())],
                entry: subject.trail.entry.clone(),
                steps: subject.steps.clone(),
                probe,
                is_saved: false,
            });
        }
        Ok(())
    }

    fn suspect(&self, symptom: &Symptom, suspicion: impl FnOnce() -> Suspicion) {
        let function = symptom.trace.as_ref().map(|trace| self.judge.name(trace));
        if self.agenda.lock().sight(symptom, function) {
            let suspicion = suspicion();
            self.agenda.lock().suspect(suspicion);
        }
    }
}
