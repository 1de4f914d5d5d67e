use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::Arc;
use std::time::Instant;

use alloy_primitives::Address;
use anyhow::Result;
use parking_lot::Mutex;
use sungari_artifacts::Artifacts;
use sungari_chain::State;
use sungari_model::{Coverage, Edge, Miss, Relation, Scenario, Shard, Stats};
use sungari_planner::{Catalog, Proofs};
use sungari_stage::Stage;

use crate::explain;
use crate::explorer::{Explorer, Halt, Waypoint};
use crate::ledger::Ledger;
use crate::page::Atlas;
use crate::recipes::Book;

/// All that the workers of one run learn together. No lock is held while the page is at work.
pub struct Search {
    pub(crate) settings: Settings,
    pub(crate) catalog: Arc<Catalog>,
    /// The chain as the set-up left it.
    pub(crate) origin: State,
    pub(crate) ledger: Mutex<Ledger>,
    pub(crate) atlas: Mutex<Atlas>,
    pub(crate) book: Mutex<Book>,
    pub(crate) waypoints: Mutex<Vec<Arc<Waypoint>>>,
    pub(crate) proofs: Arc<Mutex<Proofs>>,
}

pub struct Settings {
    pub strategy: Strategy,
    pub seed: u64,
    /// The wallet's accounts that the search may use, from account 0 on.
    pub accounts: Vec<Address>,
    pub max_actions: Option<u64>,
    /// Whether to go on once nothing more is being learnt.
    pub uses_whole_budget: bool,
    pub hints: Hints,
    pub shard: Option<Shard>,
    /// The scenarios that earlier runs have left.
    pub corpus: Vec<Scenario>,
    /// When half of the time for the search is over.
    pub half_time: Option<Instant>,
    pub critic: Option<Arc<dyn crate::Critic>>,
    pub should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
    /// Hears a line for each action and each call that it caused.
    pub log: Option<Arc<Log>>,
}

pub type Log = dyn Fn(&str) + Send + Sync;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Guided,
    Paper,
    Random,
}

/// A person's help. The search needs none.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    pub values: Vec<String>,
    /// Parts of the labels of controls to leave alone, in any case.
    pub avoid: Vec<String>,
    pub start_urls: Vec<String>,
    pub first: Vec<FirstStep>,
}

/// A step before all others, such as a login. Controls are named by a part of their label.
#[derive(Clone, Debug)]
pub enum FirstStep {
    Click { control: String },
    Fill { field: String, text: String },
    Open { url: String },
    Press { key: String },
}

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub stats: Stats,
    pub coverage: Coverage,
    pub relations: Vec<Relation>,
    pub misses: BTreeMap<Edge, Miss>,
    /// The functions that change state and that no control calls.
    pub uncalled: Vec<String>,
    pub corpus: Vec<Scenario>,
    /// The addresses without code that the page called.
    pub empty_addresses: BTreeSet<Address>,
    /// The first exception that the page threw.
    pub first_error: Option<String>,
    /// Whether the page has asked for the accounts, or has sent a transaction in any way.
    pub has_used_wallet: bool,
}

impl Search {
    pub fn new(mut settings: Settings, artifacts: Arc<Artifacts>, origin: State) -> Self {
        let ledger = Ledger { unplayed: mem::take(&mut settings.corpus), ..Ledger::default() };
        let mut proofs = Proofs::default();
        proofs.shard = settings.shard;
        Self {
            settings,
            catalog: Arc::new(Catalog::new(artifacts, origin.codes())),
            origin,
            ledger: Mutex::new(ledger),
            atlas: Mutex::default(),
            book: Mutex::default(),
            waypoints: Mutex::default(),
            proofs: Arc::new(Mutex::new(proofs)),
        }
    }

    /// Explores on one stage until the budget is spent, or the strategy is done. Workers count from 0.
    pub fn work(&self, stage: &mut Stage, worker: usize, workers: usize) -> Result<()> {
        let outcome =
            Explorer::start(self, stage, worker, workers).and_then(|mut explorer| match self.settings.strategy {
                Strategy::Guided => explorer.run_guided(),
                Strategy::Paper => explorer.run_paper(),
                Strategy::Random => explorer.run_random(),
            });
        match outcome {
            Err(Halt::Broken(error)) => Err(error),
            Err(Halt::Spent) | Ok(()) => Ok(()),
        }
    }

    pub fn progress(&self) -> (Stats, Coverage) {
        let ledger = self.ledger.lock();
        (ledger.stats, ledger.coverage.clone())
    }

    pub fn results(&self) -> Results {
        let (misses, uncalled) = explain::explain(self);
        let relations = self.book.lock().relations();
        let ledger = self.ledger.lock();
        Results {
            stats: ledger.stats,
            coverage: ledger.coverage.clone(),
            relations,
            misses,
            uncalled,
            corpus: [&ledger.corpus[..], &ledger.unplayed].concat(),
            empty_addresses: ledger.empty_addresses.clone(),
            first_error: ledger.first_error.clone(),
            has_used_wallet: ledger.has_used_wallet,
        }
    }
}
