use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::map::{HashMap, HashSet};
use alloy_primitives::{Address, Bytes, U256};
use fastrand::Rng;
use parking_lot::Mutex;
use sungari_chain::{Simulator, State};
use sungari_model::{Call, CodeId, Coverage, Edge};

use crate::grants::is_approval;
use crate::memory::{Candidate, Memory, REVERTS, SUCCEEDS, UNRANKED};
use crate::node::GAP;
use crate::solve::Goal;
use crate::{Catalog, Function, Lab, Layout, Move, Node, Template, World};

/// What a restore costs the browser, in moves.
const RESTORE_COST: usize = 3;
/// How many moves' worth less urgent a plan gets by ending in a revert, by lacking a recipe, and by each failed proof.
const REVERT_PENALTY: usize = 60;
const LEAD_PENALTY: usize = 6;
const FAILURE_PENALTY: usize = 50;
const MOST_FAILURES: usize = 4;
const MOST_WORDS: usize = 20_000;

/// Fuzzes the chain with the calls that the page can make, and hands out plans for the edges that the browser lacks.
pub struct Planner {
    catalog: Arc<Catalog>,
    world: World,
    random: Rng,
    templates: Vec<Arc<Template>>,
    /// The functions without a recipe, of each contract.
    free: BTreeMap<Address, Vec<Arc<Template>>>,
    roots: Vec<Root>,
    root_nodes: Vec<Arc<Node>>,
    memory: Memory,
    proofs: Arc<Mutex<Proofs>>,
    calls: u64,
}

/// How plans have fared in the browser. The planners of all workers share it.
#[derive(Default)]
pub struct Proofs {
    failures: HashMap<Subject, usize>,
    claimed: HashSet<Subject>,
}

impl Proofs {
    pub fn has_failed_at(&self, edge: Edge) -> bool {
        self.failures.contains_key(&Subject::Edge(edge))
    }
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

#[derive(Clone)]
pub struct Plan {
    pub root: usize,
    pub moves: Vec<Move>,
    pub target: Edge,
    /// Whether the last move succeeds.
    pub succeeds: bool,
    /// Whether the last move has no recipe, so that the plan only leads to where its control might be.
    pub is_lead: bool,
    pub(crate) path: Vec<Goal>,
    subject: Subject,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Edge(Edge),
    Function(String, String),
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
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// How many calls have been simulated.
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

    /// Runs about this many calls.
    pub fn search(&mut self, simulator: &mut Simulator, calls: u64) {
        let end = self.calls + calls;
        while self.calls < end && !self.roots.is_empty() {
            self.import_roots(simulator);
            let before = self.calls;
            self.expand(simulator);
            self.solve(simulator);
            self.walk(simulator);
            // With no template at all, a round still has to count.
            self.calls = self.calls.max(before + 100);
            if self.memory.grants.iter().any(|grant| !self.world.grants.contains(grant)) {
                self.world.grants = self.memory.grants.clone();
                self.root_nodes.clear();
                self.start_over();
            }
        }
    }

    /// The cheapest plan for something that `coverage` lacks. It stays claimed until `report`.
    pub fn next_plan(&mut self, simulator: &mut Simulator, coverage: &Coverage, here: usize) -> Option<Plan> {
        self.import_roots(simulator);
        self.memory.candidates.retain(|candidate| !coverage.has(candidate.edge));
        loop {
            let mut proofs = self.proofs.lock();
            let open = self.memory.candidates.iter().enumerate();
            let (_, index) = open.filter_map(|(index, candidate)| Some((urgency(&proofs, candidate)?, index))).min()?;
            let candidate = self.memory.candidates.remove(index);
            proofs.claimed.insert(subject(&candidate));
            drop(proofs);
            match self.refine(simulator, &candidate, here) {
                Some(plan) => return Some(plan),
                None => self.proofs.lock().claimed.remove(&subject(&candidate)),
            };
        }
    }

    /// Says how a plan went in the browser. After a failure, the search looks for another way.
    pub fn report(&mut self, plan: &Plan, proved: bool) {
        let mut proofs = self.proofs.lock();
        proofs.claimed.remove(&plan.subject);
        if proved {
            return;
        }
        *proofs.failures.entry(plan.subject.clone()).or_default() += 1;
        self.memory.candidates.retain(|candidate| subject(candidate) != plan.subject);
        for site in self.memory.sites.iter_mut().filter(|site| site.at == plan.target.at) {
            site.rank[usize::from(plan.target.taken)] = UNRANKED;
        }
    }

    /// The edges for which a plan waits.
    pub fn planned_edges(&self) -> impl Iterator<Item = Edge> {
        let candidates = self.memory.candidates.iter();
        candidates.filter(|candidate| candidate.witness.made.template.recipe.is_some()).map(|candidate| candidate.edge)
    }

    /// The functions of a contract that change its state, through any proxy.
    pub fn functions(catalog: &Catalog, lab: &mut Lab, state: &State, address: Address) -> Vec<Arc<Function>> {
        let probe =
            Call { from: Address::repeat_byte(1), to: Some(address), value: U256::ZERO, data: Bytes::from([0xff; 4]) };
        let mut functions = catalog.interface(&lab.preview(state, &probe, state.time()).0);
        functions.retain(|function| !function.is_view);
        functions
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
        result
    }

    fn import_roots(&mut self, simulator: &mut Simulator) {
        for number in self.root_nodes.len()..self.roots.len() {
            let Root { parent, mut made_by, state, time, is_notable } = self.roots[number].clone();
            let mut node = self.with_lab(simulator, false, |lab| lab.enter(&state, time));
            node.parent = parent.map(|parent| self.root_nodes[parent].clone());
            if let Some((made, parent)) = made_by.as_mut().zip(node.parent.as_ref()) {
                // Shorter pauses are the time that the browser took to look around.
                made.delay =
                    Some(time.saturating_sub(parent.time + GAP)).filter(|&delay| delay >= 600).unwrap_or_default();
            }
            (node.made_by, node.root) = (made_by, number);
            let node = Arc::new(node);
            if is_notable {
                self.memory.keep(node.clone());
            }
            self.root_nodes.push(node);
        }
    }

    /// Tries every function, as every account, on one state that is new.
    fn expand(&mut self, simulator: &mut Simulator) {
        let fresh = &mut self.memory.fresh;
        // Both ends in turn: the old states give short plans, and the new ones follow a trail.
        let node = if self.random.bool() { fresh.pop_front() } else { fresh.pop_back() };
        let Some(node) = node.or_else(|| self.any_state().filter(|_| self.random.u8(..8) == 0)) else { return };
        let mut templates = self.templates.clone();
        templates.extend(self.free_templates(simulator, &node.state));
        self.with_lab(simulator, true, |lab| {
            for template in &templates {
                for &sender in &lab.world.accounts {
                    let mut next = if lab.random.u8(..4) == 0 {
                        lab.any_move(&node, template, sender)
                    } else {
                        template.plain(sender)
                    };
                    next.to = lab.any_target(&node, template);
                    if !lab.trace(&node, &next).succeeded() && lab.random.u8(..3) == 0 {
                        lab.run_or_repair(&node, &mut next);
                    }
                }
            }
        });
    }

    /// Works on the open branches that have had the least work.
    fn solve(&mut self, simulator: &mut Simulator) {
        let end = self.calls + 300;
        while self.calls < end {
            let open = self.memory.sites.iter_mut().filter(|site| site.is_tainted && site.open_side().is_some());
            let Some(site) = open.min_by_key(|site| (site.tries + 1) * if site.is_free { 4 } else { 1 }) else {
                return;
            };
            site.tries += 1;
            let witness = site.latest.clone().filter(|_| site.tries % 2 == 0).or_else(|| site.closest.clone());
            let Some((witness, goal)) = witness.zip(site.open_side()) else { return };
            self.with_lab(simulator, true, |lab| lab.pursue(&witness.parent, &witness.made, goal));
        }
    }

    fn walk(&mut self, simulator: &mut Simulator) {
        let mut templates = self.templates.clone();
        templates.retain(|template| !is_approval(template.function.selector));
        let end = self.calls + 300;
        while self.calls < end && !templates.is_empty() {
            let Some(node) = self.any_state() else { return };
            self.calls += 1;
            self.with_lab(simulator, true, |lab| lab.walk(node, &templates));
        }
    }

    /// Often a state from which a branch came closest to turning, and otherwise the shallower of two.
    fn any_state(&mut self) -> Option<Arc<Node>> {
        let Memory { sites, states, .. } = &self.memory;
        let site = self.random.choice(sites).filter(|site| site.open_side().is_some());
        if let Some(witness) = site.and_then(|site| site.closest.as_ref()) {
            return Some(witness.parent.clone());
        }
        [self.random.choice(states)?, self.random.choice(states)?].into_iter().min_by_key(|node| node.unproved).cloned()
    }

    fn free_templates(&mut self, simulator: &mut Simulator, state: &State) -> Vec<Arc<Template>> {
        let mut templates = Vec::new();
        // One contract that the run made stands for all with its code.
        let mut families: Vec<CodeId> = Vec::new();
        for address in state.contracts() {
            let family =
                state.code(address).map(|code| code.id).filter(|_| self.roots[0].state.code(address).is_none());
            if family.is_some_and(|family| families.contains(&family)) {
                continue;
            }
            families.extend(family);
            if !self.free.contains_key(&address) {
                let catalog = self.catalog.clone();
                let functions = self.with_lab(simulator, false, |lab| Self::functions(&catalog, lab, state, address));
                let free = functions
                    .into_iter()
                    .filter_map(|function| self.free_template(function, address, family))
                    .collect();
                self.free.insert(address, free);
            }
            templates.extend_from_slice(&self.free[&address]);
        }
        templates
    }

    fn free_template(
        &self,
        function: Arc<Function>,
        address: Address,
        family: Option<CodeId>,
    ) -> Option<Arc<Template>> {
        let is_called = |known: &Arc<Template>| {
            known.function.selector == function.selector
                && (known.to == Some(address) || (family.is_some() && known.family == family))
        };
        if self.templates.iter().any(is_called) {
            return None;
        }
        let arguments = Layout::example(function.inputs.as_deref()?, *self.world.accounts.last()?)?;
        let value = if function.is_payable { U256::from(10).pow(U256::from(18)) } else { U256::ZERO };
        let data = [&function.selector?[..], &arguments].concat().into();
        let template = Template::free(function, &Call { from: Address::ZERO, to: Some(address), value, data });
        Some(Arc::new(Template { family, ..template }))
    }

    /// Shrinks a candidate from its own root and from where the browser is, and takes what costs the browser least.
    fn refine(&mut self, simulator: &mut Simulator, candidate: &Candidate, here: usize) -> Option<Plan> {
        let witness = &candidate.witness;
        let (base, mut moves) = witness.parent.rewind(witness.parent.unproved as usize);
        moves.push(witness.made.clone());
        let (_, mut whole) = witness.parent.rewind(32);
        whole.push(witness.made.clone());
        let subject = subject(candidate);
        let is_lead = matches!(subject, Subject::Function(..));
        let has_failed = self.proofs.lock().failures.contains_key(&subject);
        let succeeds = candidate.rank == SUCCEEDS;
        let mut plan = Plan {
            root: base.root,
            moves,
            target: candidate.edge,
            succeeds,
            is_lead,
            path: witness.path.clone(),
            subject,
        };
        // The page may show a control only in a richer state than the contract asks for.
        if is_lead && has_failed {
            return Some(plan);
        }
        let mut ways = vec![(base, plan.moves.clone())];
        if !has_failed {
            ways.push((self.root_nodes[here].clone(), whole.clone()));
            ways.extend(
                self.root_nodes
                    .iter()
                    .rev()
                    .filter(|node| node.root != here)
                    .take(2)
                    .map(|node| (node.clone(), whole.clone())),
            );
            ways.push((self.root_nodes[0].clone(), whole));
        }
        self.with_lab(simulator, false, |lab| {
            let shortened =
                ways.into_iter().filter_map(|(base, moves)| Some((lab.shorten(&base, &moves, &plan)?, base)));
            let cost =
                |(moves, base): &(Vec<Move>, Arc<Node>)| moves.len() + if base.root == here { 0 } else { RESTORE_COST };
            let (mut moves, base) = shortened.min_by_key(cost)?;
            lab.simplify(&base, &mut moves, &plan);
            (plan.root, plan.moves) = (base.root, moves);
            Some(plan)
        })
    }
}

fn subject(candidate: &Candidate) -> Subject {
    let template = &candidate.witness.made.template;
    match template.recipe {
        Some(_) => Subject::Edge(candidate.edge),
        None => Subject::Function(template.function.contract.clone(), template.function.name.clone()),
    }
}

/// Lower is sooner. None for a candidate that is taken or given up.
fn urgency(proofs: &Proofs, candidate: &Candidate) -> Option<usize> {
    let subject = subject(candidate);
    let failures = proofs.failures.get(&subject).copied().unwrap_or_default();
    let penalty = match subject {
        Subject::Function(..) => LEAD_PENALTY,
        Subject::Edge(_) if candidate.rank == REVERTS => REVERT_PENALTY,
        Subject::Edge(_) => 0,
    };
    let is_open = failures < MOST_FAILURES / usize::from(candidate.rank) && !proofs.claimed.contains(&subject);
    is_open.then(|| (candidate.witness.parent.unproved as usize).min(20) + penalty + failures * FAILURE_PENALTY)
}
