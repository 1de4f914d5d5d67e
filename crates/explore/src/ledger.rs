use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use alloy_primitives::Address;
use sungari_model::{Action, Coverage, Edge, Execution, Location, Observation, Purpose, Scenario, Stats, Trace};
use sungari_planner::Function;

/// What has happened in the browser, in all workers.
#[derive(Default)]
pub struct Ledger {
    pub stats: Stats,
    pub coverage: Coverage,
    /// The part of it that the search has reached by itself, and not only by the scenarios of earlier runs.
    pub explored: Coverage,
    pub corpus: Vec<Scenario>,
    /// The scenarios of earlier runs that have not been played yet. They stay in the corpus if the run ends first.
    pub unplayed: Vec<Scenario>,
    /// The actions from a fresh start to the first waypoint.
    pub entry: Vec<Action>,
    /// A trace through each branch, by which its missed side is explained.
    pub witnesses: BTreeMap<Location, Arc<Trace>>,
    /// The edges for which a plan was waiting when its worker last looked.
    pub planned: BTreeMap<usize, BTreeSet<Edge>>,
    /// The functions that those scenarios have sent transactions to, whether or not they have a recipe in this run.
    pub recalled_functions: Vec<Arc<Function>>,
    pub empty_addresses: BTreeSet<Address>,
    pub first_error: Option<String>,
    pub has_used_wallet: bool,
}

impl Ledger {
    /// Returns whether the observation covered something new.
    pub fn record(&mut self, observation: &Observation) -> bool {
        let mut is_new = false;
        for execution in counted(observation) {
            let trace = &execution.trace;
            self.stats.transactions += u64::from(execution.purpose == Purpose::Transaction);
            if self.coverage.add(trace) {
                is_new = true;
                for branch in &trace.branches {
                    self.witnesses.entry(branch.at).or_insert_with(|| trace.clone());
                }
            }
            if trace.frames.first().is_some_and(|frame| frame.code.is_none()) && !trace.call.data.is_empty() {
                self.empty_addresses.extend(trace.call.to);
            }
        }
        let uses_wallet = |method: &String| method.contains("_request") || method.contains("_send");
        self.has_used_wallet |= observation.methods.iter().any(uses_wallet);
        if self.first_error.is_none() {
            self.first_error = observation.errors.first().map(|error| error.message.clone());
        }
        is_new
    }

    /// Returns whether the search had not reached all of that by itself.
    pub fn credit_search(&mut self, observation: &Observation) -> bool {
        counted(observation).filter(|execution| self.explored.add(&execution.trace)).count() > 0
    }

    /// A scenario replaces those that it continues.
    pub fn keep(&mut self, scenario: Scenario) {
        self.corpus.retain(|earlier| !scenario.actions.starts_with(&earlier.actions));
        self.corpus.push(scenario);
    }

    /// A number that grows whenever something is learnt about the contracts.
    pub fn breadth(&self) -> usize {
        self.explored.edges.len() + self.explored.def_use.len()
    }
}

fn counted(observation: &Observation) -> impl Iterator<Item = &Execution> {
    observation.executions.iter().filter(|execution| execution.counts())
}
