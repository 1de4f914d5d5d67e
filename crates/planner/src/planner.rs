use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::{Address, Bytes, U256};
use fastrand::Rng;
use parking_lot::Mutex;
use sungari_chain::{Simulator, State};
use sungari_model::Call;

pub use self::plans::{Plan, Proofs};
use self::search::Contract;
use crate::memory::Memory;
use crate::{Catalog, Function, GAP, Invariant, Lab, Move, Node, Template, World};

mod plans;
mod search;

const MOST_WORDS: usize = 20_000;

/// Fuzzes the chain with the calls that the page can make, and hands out plans for the [`Target`](crate::Target)s that
/// the browser has not met.
pub struct Planner {
    catalog: Arc<Catalog>,
    world: World,
    random: Rng,
    templates: Vec<Arc<Template>>,
    /// The functions without a recipe, of each contract.
    free: BTreeMap<Contract, Vec<Arc<Template>>>,
    roots: Vec<Root>,
    root_nodes: Vec<Arc<Node>>,
    memory: Memory,
    proofs: Arc<Mutex<Proofs>>,
    calls: u64,
    /// What counts against a budget: calls, weighed by their gas, and rounds that had nothing to call.
    effort: u64,
}

/// A state that the browser has reached, and can go back to. Roots are numbered in the order added.
#[derive(Clone)]
pub struct Root {
    pub parent: Option<usize>,
    pub made_by: Option<Move>,
    pub state: State,
    pub time: u64,
    /// Whether to search from here, and not only to know the way.
    pub is_notable: bool,
}

impl Planner {
    pub fn new(catalog: Arc<Catalog>, proofs: Arc<Mutex<Proofs>>, accounts: Vec<Address>, seed: u64) -> Self {
        Self {
            catalog,
            world: World { accounts, ..World::default() },
            random: Rng::with_seed(seed),
            templates: Vec::new(),
            free: BTreeMap::new(),
            roots: Vec::new(),
            root_nodes: Vec::new(),
            memory: Memory::default(),
            proofs,
            calls: 0,
            effort: 0,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// How many calls the EVM has run.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    pub fn add_root(&mut self, root: Root) {
        self.roots.push(root);
    }

    /// Offers a string as the preimage of a hash.
    pub fn learn_word(&mut self, word: &str) {
        if self.world.words.len() < MOST_WORDS {
            self.world.learn_word(word.as_bytes());
        }
    }

    /// What was found stays: the browser corrects any plan that an outdated template made.
    pub fn set_templates(&mut self, templates: Vec<Arc<Template>>) {
        let is_known = |template: &Arc<Template>| self.templates.iter().any(|known| Arc::ptr_eq(known, template));
        if templates.len() != self.templates.len() || !templates.iter().all(is_known) {
            self.templates = templates;
            self.free.clear();
            self.start_over();
        }
    }

    /// The functions of a contract that change its state, through any proxy.
    pub fn functions(catalog: &Catalog, lab: &mut Lab, state: &State, address: Address) -> Vec<Arc<Function>> {
        let mut functions = Self::interface(catalog, lab, state, address);
        functions.retain(|function| !function.is_view);
        functions
    }

    fn interface(catalog: &Catalog, lab: &mut Lab, state: &State, address: Address) -> Vec<Arc<Function>> {
        let probe =
            Call { from: Address::repeat_byte(1), to: Some(address), value: U256::ZERO, data: Bytes::from([0xff; 4]) };
        catalog.interface(&lab.preview(state, &probe, state.time()).0)
    }

    fn start_over(&mut self) {
        self.memory = Memory::default();
        self.memory.grants = self.world.grants.clone();
        for (root, node) in self.roots.iter().zip(&self.root_nodes) {
            if root.is_notable {
                self.memory.keep(node.clone());
            }
        }
    }

    fn with_lab<T>(&mut self, simulator: &mut Simulator, remembers: bool, work: impl FnOnce(&mut Lab) -> T) -> T {
        let mut lab = Lab::new(simulator, &self.world, &mut self.random);
        lab.memory = remembers.then_some(&mut self.memory);
        let result = work(&mut lab);
        self.calls += lab.calls;
        self.effort += lab.effort;
        result
    }

    fn import_roots(&mut self, simulator: &mut Simulator) {
        for number in self.root_nodes.len()..self.roots.len() {
            let Root { parent, mut made_by, state, time, is_notable } = self.roots[number].clone();
            let mut node = self.with_lab(simulator, false, |lab| lab.enter(&state, time));
            node.parent = parent.map(|parent| self.root_nodes[parent].clone());
            if let Some((made, parent)) = made_by.as_mut().zip(node.parent.as_ref()) {
                // Shorter pauses are the time that the browser took to look around.
                made.delay = Some(time.saturating_sub(parent.time.saturating_add(GAP)))
                    .filter(|&delay| delay >= 600)
                    .unwrap_or_default();
            }
            (node.made_by, node.root) = (made_by, number);
            let node = Arc::new(node);
            if is_notable {
                self.memory.keep(node.clone());
            }
            // Listing the functions also finds the invariants.
            self.free_templates(simulator, &node.state);
            let broken = self.with_lab(simulator, false, |lab| lab.check_invariants(&node));
            self.proofs.lock().broken.extend(broken);
            self.root_nodes.push(node);
        }
        self.world.invariants.retain(|template| !self.proofs.lock().broken.contains(&Invariant::of(template)));
    }
}
