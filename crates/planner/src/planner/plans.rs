//! Turns what the search found into plans, most urgent first.

use std::sync::Arc;

use alloy_primitives::map::{HashMap, HashSet};
use sungari_chain::Simulator;
use sungari_model::{Coverage, Edge, Shard};

use crate::goal::Goal;
use crate::memory::{Candidate, FAR_FETCHED, REVERTS, SUCCEEDS, UNRANKED};
use crate::{Invariant, Move, Node, Planner, Target};

/// What a restore costs the browser, in moves.
const RESTORE_COST: usize = 3;
/// How many moves' worth less urgent a plan gets by ending in a revert, by being far-fetched, by lacking a recipe,
/// and by each failed proof.
const REVERT_PENALTY: usize = 60;
const FAR_FETCHED_PENALTY: usize = 120;
const LEAD_PENALTY: usize = 6;
const FAILURE_PENALTY: usize = 50;
/// The same for each proof in a row that has failed at one of its recipes.
const DOUBT_PENALTY: usize = 12;
/// The same for an edge that an earlier run has covered, or that is another shard's. Such a plan may still show new
/// controls, and gives the oracles a transaction to work on.
const OTHERS_PENALTY: usize = 30;
const MOST_FAILURES: usize = 4;

#[derive(Clone)]
pub struct Plan {
    pub root: usize,
    pub moves: Vec<Move>,
    pub target: Target,
    /// Whether the last move succeeds.
    pub succeeds: bool,
    /// Whether the last move has no recipe, so that the plan only leads to where its control might be.
    pub is_lead: bool,
    /// Whether the page is unlikely to play it, as when it names a row that does not exist.
    pub is_far_fetched: bool,
    pub(crate) path: Vec<Goal>,
    pub(crate) avoids_huge: bool,
    subject: Subject,
}

impl Plan {
    /// Whether it shows a panic or a broken invariant.
    pub fn is_fault(&self) -> bool {
        !matches!(self.target, Target::Edge(_))
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Target(Target),
    Function(String, String),
}

/// How plans have fared in the browser. The planners of all workers share it.
#[derive(Default)]
pub struct Proofs {
    failures: HashMap<Subject, usize>,
    claimed: HashSet<Subject>,
    /// How many proofs in a row have failed at each recipe.
    doubts: HashMap<usize, usize>,
    /// What has failed at each recipe since it last changed.
    blamed: HashMap<usize, Vec<Subject>>,
    /// The invariants that are broken in a state that the browser has reached.
    pub(super) broken: HashSet<Invariant>,
    pub shard: Option<Shard>,
    /// The edges that the scenarios of earlier runs have covered again.
    pub recalled: HashSet<Edge>,
}

impl Proofs {
    pub fn has_failed_at(&self, edge: Edge) -> bool {
        self.failures.contains_key(&Subject::Target(Target::Edge(edge)))
    }

    fn leaves_to_others(&self, subject: &Subject) -> bool {
        let Subject::Target(Target::Edge(edge)) = subject else { return false };
        self.recalled.contains(edge) || self.shard.is_some_and(|shard| !shard.owns(edge))
    }
}

impl Planner {
    /// The cheapest plan for something that `coverage` lacks. It stays claimed until `report`.
    pub fn next_plan(&mut self, simulator: &mut Simulator, coverage: &Coverage, here: usize) -> Option<Plan> {
        self.import_roots(simulator);
        self.memory.candidates.retain(|candidate| !candidate.target.is_covered(coverage));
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
    pub fn report(&mut self, plan: &Plan, proved: bool, culprit: Option<usize>) {
        let mut proofs = self.proofs.lock();
        proofs.claimed.remove(&plan.subject);
        if proved {
            if let Target::Invariant(invariant) = plan.target {
                proofs.broken.insert(invariant);
            }
            return;
        }
        if let Some(recipe) = culprit {
            *proofs.doubts.entry(recipe).or_default() += 1;
            proofs.blamed.entry(recipe).or_default().push(plan.subject.clone());
        }
        *proofs.failures.entry(plan.subject.clone()).or_default() += 1;
        // A lead stands for all of its function's edges, and the plan's own may be one that other functions cover.
        let dropped = self.memory.candidates.extract_if(.., |candidate| subject(candidate) == plan.subject);
        let targets: HashSet<_> = dropped.map(|candidate| candidate.target).chain([plan.target]).collect();
        self.memory.faults.remove(&plan.target);
        for site in &mut self.memory.sites {
            for taken in [false, true] {
                if targets.contains(&Target::Edge(Edge { at: site.at, taken })) {
                    site.rank[usize::from(taken)] = UNRANKED;
                }
            }
        }
    }

    /// Says that a recipe has worked in the browser.
    pub fn trust(&self, recipe: usize) {
        self.proofs.lock().doubts.remove(&recipe);
    }

    /// Says that a recipe has been corrected, so that what has failed at it may work now.
    pub fn forgive(&self, recipe: usize) {
        let mut proofs = self.proofs.lock();
        for subject in proofs.blamed.remove(&recipe).unwrap_or_default() {
            proofs.failures.entry(subject).and_modify(|failures| *failures = 1);
        }
    }

    /// The edges for which a plan waits.
    pub fn planned_edges(&self) -> impl Iterator<Item = Edge> {
        let candidates = self.memory.candidates.iter();
        candidates
            .filter(|candidate| candidate.witness.made.template.recipe.is_some())
            .filter_map(|candidate| candidate.target.edge())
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
        let (succeeds, avoids_huge) = match candidate.target {
            Target::Edge(_) => (candidate.rank == SUCCEEDS, false),
            Target::Panic(_) => (false, candidate.rank != FAR_FETCHED),
            Target::Invariant(_) => (true, candidate.rank != FAR_FETCHED),
        };
        let mut plan = Plan {
            root: base.root,
            moves,
            target: candidate.target,
            succeeds,
            is_lead,
            is_far_fetched: candidate.rank == FAR_FETCHED,
            path: witness.path.clone(),
            avoids_huge,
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
        Some(_) => Subject::Target(candidate.target),
        None => Subject::Function(template.function.contract.clone(), template.function.name.clone()),
    }
}

/// Lower is sooner. None for a candidate that is taken or given up.
fn urgency(proofs: &Proofs, candidate: &Candidate) -> Option<usize> {
    let subject = subject(candidate);
    let failures = proofs.failures.get(&subject).copied().unwrap_or_default();
    let penalty = match subject {
        Subject::Function(..) if candidate.witness.made.template.function.is_boilerplate() => REVERT_PENALTY,
        Subject::Function(..) => LEAD_PENALTY,
        Subject::Target(Target::Invariant(invariant)) if proofs.broken.contains(&invariant) => return None,
        Subject::Target(_) if candidate.rank == FAR_FETCHED => FAR_FETCHED_PENALTY,
        Subject::Target(_) if candidate.rank == REVERTS => REVERT_PENALTY,
        Subject::Target(_) => 0,
    };
    let penalty = penalty + if proofs.leaves_to_others(&subject) { OTHERS_PENALTY } else { 0 };
    let is_open = failures < MOST_FAILURES / usize::from(candidate.rank) && !proofs.claimed.contains(&subject);
    let parent = &candidate.witness.parent;
    let moves = parent
        .lineage()
        .take(parent.unproved as usize)
        .filter_map(|node| node.made_by.as_ref())
        .chain([&candidate.witness.made]);
    let doubts = moves.filter_map(|made| proofs.doubts.get(&made.template.recipe?)).max().copied().unwrap_or_default();
    is_open.then(|| (parent.unproved as usize).min(20) + penalty + failures * FAILURE_PENALTY + doubts * DOUBT_PENALTY)
}
