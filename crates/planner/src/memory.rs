//! What the search has seen, and so what is worth keeping.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

use alloy_primitives::U256;
use alloy_primitives::map::{HashMap, HashSet};
use sungari_model::{Branch, DefUse, Edge, Location, Operator, Trace};

use crate::goal::Goal;
use crate::grants::{Grant, is_approval};
use crate::{Invariant, Move, Node, Target};

/// Plans longer than this would cost the browser too much.
pub const LONGEST_PLAN: u32 = 48;
const MOST_STATES: usize = 20_000;
const MOST_SITES: usize = 50_000;
const MOST_GRANTS: usize = 16;
/// How many values of one store count as new. Small ones are mostly flags, counters and phases.
const SMALL_VALUES: usize = 24;
const LARGE_VALUES: usize = 2;

#[derive(Default)]
pub struct Memory {
    pub states: Vec<Arc<Node>>,
    /// The states that have not had every template tried on them.
    pub fresh: VecDeque<Arc<Node>>,
    pub sites: Vec<Site>,
    /// Successful moves that first took an edge.
    pub discoveries: Vec<Arc<Witness>>,
    /// The best known way to each target that the browser lacks, in the order found.
    pub candidates: Vec<Candidate>,
    /// The rank of the best candidate so far for each panic and invariant.
    pub faults: HashMap<Target, u8>,
    pub grants: Vec<Grant>,
    /// The tainted sites that had an open side when last looked at, by the work that they have had and by number.
    unsolved: BinaryHeap<Reverse<(u32, usize)>>,
    site_numbers: HashMap<(Location, u32, usize), usize>,
    def_use: HashSet<DefUse>,
    stored: HashMap<Location, Vec<U256>>,
}

/// A branch, as reached by one template through one chain of internal calls.
pub struct Site {
    pub at: Location,
    context: u32,
    is_minor: bool,
    /// By `taken`.
    seen: [bool; 2],
    /// By `taken`: the rank of the best candidate so far. Zero if none is needed.
    pub rank: [u8; 2],
    /// The moves that came closest to the unseen side, and that met it last.
    pub closest: Option<Arc<Witness>>,
    latest: Option<Arc<Witness>>,
    is_tainted: bool,
    tries: u32,
    distance: U256,
    differing_bits: usize,
    visits: u32,
}

pub struct Witness {
    pub parent: Arc<Node>,
    pub made: Move,
    pub path: Vec<Goal>,
    /// The last edge on the path that was new.
    pub novelty: Option<Edge>,
}

pub struct Candidate {
    pub target: Target,
    pub witness: Arc<Witness>,
    pub rank: u8,
}

/// Also the rank of a fault, unless it is far-fetched.
pub const SUCCEEDS: u8 = 1;
pub const REVERTS: u8 = 2;
/// It takes a huge amount, or fails on a value that the page supplies and has never sent.
pub const FAR_FETCHED: u8 = 3;
pub const UNRANKED: u8 = u8::MAX;

impl Memory {
    /// Returns whether the state after this call is worth keeping.
    pub fn note(&mut self, parent: &Arc<Node>, made: &Move, trace: &Trace) -> bool {
        let template = &made.template;
        let (succeeded, is_free) = (trace.succeeded(), template.recipe.is_none());
        let is_minor = is_free && template.function.is_boilerplate();
        let is_check = template.function.is_invariant();
        let rank = match succeeded {
            true => SUCCEEDS,
            false if made.fails_on_hope(&trace.branches) => FAR_FETCHED,
            false => REVERTS,
        };
        let (mut novelty, mut came_closer) = (None, false);
        // Sites that want this move as a witness, with whether it is their closest.
        let (mut watchers, mut wanted) = (Vec::new(), Vec::new());
        for (index, branch) in trace.branches.iter().enumerate() {
            let Some(number) = self.site_number(branch, Arc::as_ptr(template).addr(), is_minor) else { continue };
            let (site, side) = (&mut self.sites[number], usize::from(branch.taken));
            if !site.seen[side] {
                site.seen[side] = true;
                novelty = Some(branch.edge());
            }
            if rank < site.rank[side] && (succeeded || !is_free) && !is_check {
                site.rank[side] = rank;
                wanted.push(branch.edge());
            }
            if site.seen[1 - side] {
                continue;
            }
            if !site.is_tainted && !branch.comparison.taint().is_empty() {
                site.is_tainted = true;
                self.unsolved.push(Reverse((site.work(), number)));
            }
            site.visits = site.visits.wrapping_add(1);
            // An echo still makes a good latest witness: its `b` may hold already, with only `a` left to solve.
            let is_echo = trace.branches[..index].last().is_some_and(|previous| echoes(branch, previous));
            let is_closest = if is_echo { site.closest.is_none() } else { site.approach(branch) };
            came_closer |= is_closest;
            if is_closest || site.visits.is_power_of_two() || site.visits % 64 == 0 {
                watchers.push((number, is_closest));
            }
        }
        if novelty.is_some() || !watchers.is_empty() || !wanted.is_empty() {
            let path = trace.branches.iter().map(Goal::repeating).collect();
            let witness = Arc::new(Witness { parent: parent.clone(), made: made.clone(), path, novelty });
            for (number, is_closest) in watchers {
                let site = &mut self.sites[number];
                *(if is_closest { &mut site.closest } else { &mut site.latest }) = Some(witness.clone());
            }
            self.candidates.extend(wanted.into_iter().map(|edge| Candidate {
                target: Target::Edge(edge),
                witness: witness.clone(),
                rank,
            }));
            if novelty.is_some() && succeeded && !is_free && !is_approval(template.function.selector) {
                self.discoveries.push(witness);
            }
        }
        if is_check {
            self.note_check(parent, made, trace, novelty.is_some() || came_closer);
            return false;
        }
        if !succeeded {
            self.note_grants(parent, trace);
        }
        if !is_free && let Some(branch) = trace.panic() {
            self.note_fault(Target::Panic(Goal::repeating(branch)), parent, made, &trace.branches);
        }
        // Only what the page can do is built upon, and an approval would replace the one that plans take as given.
        if !succeeded || is_free || is_approval(template.function.selector) {
            return false;
        }
        let stored_something_new = self.note_storage(trace);
        (novelty.is_some() || came_closer || stored_something_new) && changes_state(trace)
    }

    pub fn keep(&mut self, node: Arc<Node>) {
        if node.unproved < LONGEST_PLAN && self.states.len() < MOST_STATES {
            self.fresh.push_back(node.clone());
            self.states.push(node);
        }
    }

    /// The open branch that has had the least work, and a move that gets to it.
    pub fn next_open_branch(&mut self) -> Option<(Arc<Witness>, Goal)> {
        loop {
            let Reverse((_, number)) = self.unsolved.pop()?;
            let site = &mut self.sites[number];
            let Some(goal) = site.open_side() else { continue };
            site.tries += 1;
            self.unsolved.push(Reverse((site.work(), number)));
            let latest = site.latest.as_ref().filter(|_| site.tries.is_multiple_of(2));
            return Some((latest.or(site.closest.as_ref())?.clone(), goal));
        }
    }

    fn site_number(&mut self, branch: &Branch, template: usize, is_minor: bool) -> Option<usize> {
        let key = (branch.at, branch.context, template);
        if let Some(&number) = self.site_numbers.get(&key) {
            return Some(number);
        }
        (self.sites.len() < MOST_SITES).then(|| {
            self.site_numbers.insert(key, self.sites.len());
            self.sites.push(Site::new(branch, is_minor));
            self.sites.len() - 1
        })
    }

    /// What an invariant shows is due to the state that it ran on, and to the move that led there.
    fn note_check(&mut self, node: &Arc<Node>, check: &Move, trace: &Trace, is_promising: bool) {
        let way = node.parent.as_ref().zip(node.made_by.as_ref());
        let Some((parent, made)) = way.filter(|_| node.unproved > 0) else { return };
        if Invariant::is_broken_in(&check.template, trace) {
            self.note_fault(Target::Invariant(Invariant::of(&check.template)), parent, made, &[]);
        } else if is_promising && !self.states.last().is_some_and(|last| Arc::ptr_eq(last, node)) {
            self.keep(node.clone());
        }
    }

    fn note_fault(&mut self, target: Target, parent: &Arc<Node>, made: &Move, branches: &[Branch]) {
        let best = self.faults.entry(target).or_insert(UNRANKED);
        if *best == SUCCEEDS {
            return;
        }
        let mut earlier = parent.lineage().take(LONGEST_PLAN as usize).filter_map(|node| node.made_by.as_ref());
        let rank = if made.is_huge() || earlier.any(Move::is_huge) || made.fails_on_hope(branches) {
            FAR_FETCHED
        } else {
            SUCCEEDS
        };
        if rank < *best {
            *best = rank;
            let path = branches.iter().map(Goal::repeating).collect();
            let witness = Arc::new(Witness { parent: parent.clone(), made: made.clone(), path, novelty: None });
            self.candidates.push(Candidate { target, witness, rank });
        }
    }

    fn note_grants(&mut self, parent: &Node, trace: &Trace) {
        for grant in Grant::used_by(trace, &parent.state) {
            if self.grants.len() < MOST_GRANTS
                && !self.grants.contains(&grant)
                && parent.state.code(grant.token).is_some()
            {
                self.grants.push(grant);
            }
        }
    }

    fn note_storage(&mut self, trace: &Trace) -> bool {
        let mut is_new = false;
        for pair in &trace.def_use {
            is_new |= self.def_use.insert(*pair);
        }
        for write in &trace.writes {
            let values = self.stored.entry(write.at).or_default();
            let room = if write.value.bit_len() <= 8 { SMALL_VALUES } else { LARGE_VALUES };
            if values.len() < room && !values.contains(&write.value) {
                values.push(write.value);
                is_new = true;
            }
        }
        is_new
    }
}

impl Site {
    fn new(branch: &Branch, is_minor: bool) -> Self {
        Self {
            at: branch.at,
            context: branch.context,
            is_minor,
            seen: [false; 2],
            rank: [UNRANKED; 2],
            closest: None,
            latest: None,
            is_tainted: false,
            tries: 0,
            distance: U256::MAX,
            differing_bits: usize::MAX,
            visits: 0,
        }
    }

    /// The side that no trial has taken yet.
    pub fn open_side(&self) -> Option<Goal> {
        (self.seen[0] != self.seen[1]).then(|| Goal { at: self.at, context: self.context, taken: self.seen[0] })
    }

    /// Functions without a recipe get a quarter of the tries.
    fn work(&self) -> u32 {
        (self.tries + 1).saturating_mul(if self.is_minor { 4 } else { 1 })
    }

    /// Returns whether the operands are notably closer than ever before.
    fn approach(&mut self, branch: &Branch) -> bool {
        let comparison = &branch.comparison;
        let distance = comparison.left.abs_diff(comparison.right);
        let mut is_closer = self.closest.is_none();
        if distance < self.distance {
            // Sixteenths, or creeping towards a far bound would fill the memory.
            self.distance = distance - (distance >> 4);
            is_closer = true;
        }
        // Flags come closer bit by bit.
        if comparison.operator == Operator::Equal && (comparison.left | comparison.right).bit_len() <= 32 {
            let differing_bits = (comparison.left ^ comparison.right).count_ones();
            is_closer |= differing_bits < self.differing_bits;
            self.differing_bits = self.differing_bits.min(differing_bits);
        }
        is_closer
    }
}

fn changes_state(trace: &Trace) -> bool {
    !trace.writes.is_empty() || trace.frames.iter().any(|frame| frame.is_creation || !frame.value.is_zero())
}

/// Where `a && b` is cut short, the branch for the whole tests `a` again. How close that came says nothing about `b`.
fn echoes(branch: &Branch, previous: &Branch) -> bool {
    let operands = |Branch { comparison, .. }: &Branch| (comparison.left, comparison.right, comparison.taint());
    operands(branch) == operands(previous)
}
