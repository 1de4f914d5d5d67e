//! What has been found, what is suspected, and what to do next.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use alloy_primitives::Address;
use sungari_model::{Action, Case, Finding, Kind, Probe, Severity, Shard};

use crate::confirm::Suspicion;
use crate::probes;
use crate::subject::Subject;
use crate::symptom::{Key, Symptom};
use crate::text;

const MOST_ATTEMPTS: usize = 8;
const MOST_IDS: usize = 16;
const BACK_OFF: u64 = 6;
/// A page that throws something new at each turn must not take the whole run.
const MOST_OF_A_KIND: usize = 12;
/// Jobs are done in the order of their ranks. A probe's rank grows each time that it is run.
const SHRINK_RANK: usize = 5;
const NOTE_RANK: usize = 9;
const OTHER_SHARD_RANK: usize = 8;
const REPEATED_FUNCTION_RANK: usize = 2;
/// How many more subjects of one function the commonest probes get.
const MOST_REPEATS: usize = 5;

#[derive(Default)]
pub struct Agenda {
    pub shard: Option<Shard>,
    /// The findings of earlier runs that have had no verdict in this one, by their saved ids.
    pub untried: BTreeMap<String, (Key, Case)>,
    /// Those of them that are due.
    pub leftovers: Vec<Suspicion>,
    records: Vec<Record>,
    subjects: Vec<Arc<Subject>>,
    /// With the subject's position.
    open_probes: Vec<(usize, Probe)>,
    runs: BTreeMap<Probe, usize>,
    /// For each function, the lists of tokens that it has been seen to move.
    tokens: BTreeMap<String, BTreeSet<Vec<Address>>>,
}

pub enum Job {
    Confirm(Suspicion),
    Shrink(Box<Finding>),
    Probe(Arc<Subject>, Probe),
}

/// All about one kind and cause.
struct Record {
    key: Key,
    severity: Severity,
    functions: BTreeSet<String>,
    /// Those of the first few sightings.
    ids: BTreeSet<String>,
    sightings: u64,
    /// What had happened, masked, in each sighting that was to be confirmed.
    attempts: Vec<String>,
    status: Status,
}

enum Status {
    Unproven,
    Suspected(Suspicion),
    Confirming,
    Found { finding: Box<Finding>, is_shrunk: bool },
}

impl Agenda {
    pub fn add(&mut self, subject: Subject) {
        let repeats = self.subjects.iter().filter(|other| other.function == subject.function).count();
        let plans = probes::ALL.iter().filter(|plan| plan.rarity * repeats <= MOST_REPEATS);
        self.open_probes.extend(plans.map(|plan| (self.subjects.len(), plan.probe)));
        self.subjects.push(Arc::new(subject));
    }

    /// Returns whether the function has so far been seen only with other tokens, whose decimals may differ.
    pub fn sight_tokens(&mut self, function: &str, tokens: Vec<Address>) -> bool {
        let known = self.tokens.entry(function.to_owned()).or_default();
        known.len() <= MOST_REPEATS && known.insert(tokens) && known.len() > 1
    }

    pub fn add_for_typing(&mut self, subject: Subject) {
        self.open_probes.push((self.subjects.len(), Probe::Typing));
        self.subjects.push(Arc::new(subject));
    }

    /// A probe that had nothing to do with its subject has not had its turn.
    pub fn refund(&mut self, probe: Probe) {
        self.runs.entry(probe).and_modify(|runs| *runs -= 1);
    }

    /// Returns whether to try confirming this sighting. After each failure, more sightings like it are let pass.
    pub fn sight(&mut self, symptom: &Symptom, function: Option<String>) -> bool {
        if self.record(&symptom.key).is_none() {
            if self.records.iter().filter(|record| record.key.kind == symptom.key.kind).count() >= MOST_OF_A_KIND {
                return false;
            }
            self.records.push(Record::new(symptom.key.clone(), symptom.severity));
        }
        let Some(record) = self.record(&symptom.key) else { return false };
        record.functions.extend(function);
        if record.ids.len() < MOST_IDS {
            record.ids.extend(symptom.key.ids());
        }
        if !matches!(record.status, Status::Unproven) || record.attempts.len() >= MOST_ATTEMPTS {
            return false;
        }
        record.sightings += 1;
        let happened = text::mask(&symptom.happened);
        let failures = record.attempts.iter().filter(|attempt| **attempt == happened).count();
        // Hints come in crowds, while a probe may see its symptom only a few times in a run.
        let is_due = record.sightings >= BACK_OFF.pow(failures.saturating_sub(usize::from(!symptom.is_hint)) as u32);
        if is_due {
            record.sightings = 0;
            record.attempts.push(happened);
        }
        is_due
    }

    pub fn suspect(&mut self, suspicion: Suspicion) {
        if let Some(record) = self.record(&suspicion.key).filter(|record| matches!(record.status, Status::Unproven)) {
            record.status = Status::Suspected(suspicion);
        }
    }

    pub fn settle(&mut self, key: &Key, finding: Option<Finding>) {
        if let Some(record) = self.record(key) {
            record.ids.extend(finding.iter().flat_map(|found| Key::of(found).ids().collect::<Vec<_>>()));
            record.status =
                finding.map_or(Status::Unproven, |finding| Status::Found { finding: finding.into(), is_shrunk: false });
        }
    }

    pub fn improve(&mut self, better: Finding) {
        for record in &mut self.records {
            if let Status::Found { finding, .. } = &mut record.status
                && finding.id == better.id
            {
                **finding = better;
                return;
            }
        }
    }

    /// Each with all the functions that it was met with, and all its ids.
    pub fn findings(&self) -> impl Iterator<Item = (&Finding, &BTreeSet<String>, &BTreeSet<String>)> {
        self.records.iter().filter_map(|record| match &record.status {
            Status::Found { finding, .. } => Some((&**finding, &record.functions, &record.ids)),
            _ => None,
        })
    }

    pub fn next(&mut self) -> Option<Job> {
        while let Some(leftover) = self.leftovers.pop() {
            if self.record(&leftover.key).is_none() {
                self.records.push(Record::new(leftover.key.clone(), leftover.key.kind.severity()));
            }
            let is_open = |record: &&mut Record| matches!(record.status, Status::Unproven | Status::Suspected(_));
            if let Some(record) = self.record(&leftover.key).filter(is_open) {
                record.status = Status::Confirming;
                return Some(Job::Confirm(leftover));
            }
        }
        let chores = self.records.iter().enumerate().filter_map(|(index, record)| Some((record.rank()?, index)));
        let probes = self.open_probes.iter().enumerate();
        let probe = probes.filter_map(|(index, &(subject, probe))| Some((self.rank(subject, probe)?, index))).min();
        if let Some((_, index)) = chores.min().filter(|chore| probe.is_none_or(|probe| chore.0 <= probe.0)) {
            return self.records[index].take_job();
        }
        let (subject, probe) = self.open_probes.remove(probe?.1);
        *self.runs.entry(probe).or_default() += 1;
        Some(Job::Probe(self.subjects[subject].clone(), probe))
    }

    /// None if the probe could find nothing new.
    fn rank(&self, position: usize, probe: Probe) -> Option<usize> {
        let (subject, plan) = (&self.subjects[position], probes::ALL.iter().find(|plan| plan.probe == probe)?);
        if subject.is_void.load(Ordering::Relaxed) || plan.kinds.iter().all(|kind| self.has_in_hand(*kind)) {
            return None;
        }
        let repeats = self.subjects[..position].iter().filter(|other| other.function == subject.function).count();
        // An approval mostly shares its field and its code with the transaction that it is for.
        let repeats = repeats + 2 * usize::from(subject.function.ends_with(".approve"));
        let has_field = subject.steps.iter().any(|action| matches!(action, Action::Fill { .. }));
        let plainness = match probe {
            _ if has_field => 0,
            Probe::Typing | Probe::Maximum => NOTE_RANK,
            _ => 1,
        };
        let is_others = self.shard.is_some_and(|shard| !shard.owns((&subject.function, probe as u8)));
        let delay = plainness + REPEATED_FUNCTION_RANK * repeats + OTHER_SHARD_RANK * usize::from(is_others);
        Some(plan.rarity * (1 + self.runs.get(&probe).unwrap_or(&0)) + delay)
    }

    fn has_in_hand(&self, kind: Kind) -> bool {
        self.records.iter().any(|record| record.key.kind == kind && !matches!(record.status, Status::Unproven))
    }

    fn record(&mut self, key: &Key) -> Option<&mut Record> {
        self.records.iter_mut().find(|record| record.key.matches(key))
    }
}

impl Record {
    fn new(key: Key, severity: Severity) -> Self {
        let ids = key.ids().collect();
        Self {
            key,
            severity,
            ids,
            functions: BTreeSet::new(),
            sightings: 0,
            attempts: Vec::new(),
            status: Status::Unproven,
        }
    }

    fn rank(&self) -> Option<usize> {
        let rank = match self.status {
            Status::Suspected(_) => 0,
            Status::Found { is_shrunk: false, .. } => SHRINK_RANK,
            _ => return None,
        };
        Some(rank + if self.severity == Severity::Note { NOTE_RANK } else { 0 })
    }

    fn take_job(&mut self) -> Option<Job> {
        if let Status::Found { finding, is_shrunk } = &mut self.status {
            *is_shrunk = true;
            return Some(Job::Shrink(finding.clone()));
        }
        match std::mem::replace(&mut self.status, Status::Confirming) {
            Status::Suspected(suspicion) => Some(Job::Confirm(suspicion)),
            _ => None,
        }
    }
}
