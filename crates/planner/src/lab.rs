use std::sync::Arc;

use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, B256, Bytes, keccak256};
use fastrand::Rng;
use sungari_chain::{Setting, Simulation, Simulator, State};
use sungari_model::{Call, Trace};

use crate::goal::Goal;
use crate::grants::Grant;
use crate::memory::Memory;
use crate::{Move, Node, Plan, Target, Template};

/// A call that works off more gas than this counts as one more call for each `GAS_A_CALL`.
const ORDINARY_GAS: u64 = 1_000_000;
const GAS_A_CALL: u64 = 5000;
/// The effort after which the search drops a walk or a branch, so that a slow contract cannot hold it up.
const PATIENCE: u64 = 5000;

/// What all trials have in common.
#[derive(Clone, Default)]
pub struct World {
    pub accounts: Vec<Address>,
    pub(crate) grants: Vec<Grant>,
    /// Those that the browser has not broken yet.
    pub(crate) invariants: Vec<Arc<Template>>,
    /// Strings from the sources, the page and the user, by their hashes.
    pub(crate) words: Arc<HashMap<B256, Bytes>>,
}

/// Runs moves. With a memory, every run also feeds the search.
pub struct Lab<'a> {
    pub(crate) simulator: &'a mut Simulator,
    pub(crate) world: &'a World,
    pub(crate) memory: Option<&'a mut Memory>,
    pub(crate) random: &'a mut Rng,
    /// Without those that could not start, as for a value that the sender lacks.
    pub(crate) calls: u64,
    /// The calls, weighed by their gas.
    pub(crate) effort: u64,
    patient_until: u64,
}

pub(crate) struct Run {
    pub trace: Trace,
    /// The state after a call that succeeded, if it was asked for or is worth keeping.
    pub after: Option<Arc<Node>>,
}

impl World {
    pub(crate) fn learn_word(&mut self, word: &[u8]) {
        let hash = keccak256(word);
        if !self.words.contains_key(&hash) {
            Arc::make_mut(&mut self.words).insert(hash, Bytes::copy_from_slice(word));
        }
    }
}

impl<'a> Lab<'a> {
    pub fn new(simulator: &'a mut Simulator, world: &'a World, random: &'a mut Rng) -> Self {
        Self { simulator, world, memory: None, random, calls: 0, effort: 0, patient_until: PATIENCE }
    }

    /// A node for a state of the browser's chain, with every approval given.
    pub fn enter(&mut self, state: &State, time: u64) -> Node {
        let mut granted = state.clone();
        for grant in &self.world.grants {
            for &owner in &self.world.accounts {
                granted = grant.apply(self.simulator, granted, owner);
            }
        }
        let (step, block_number) = (state.step().saturating_sub(1), state.block_number());
        Node { parent: None, made_by: None, step, state: granted, time, block_number, root: 0, unproved: 0 }
    }

    /// Runs a call just as the page made it.
    pub fn preview(&mut self, state: &State, call: &Call, time: u64) -> (Trace, State) {
        let setting = Setting { time, block_number: state.block_number() + 1, signer: None };
        self.simulate(state, call, setting).commit(state)
    }

    pub fn trace(&mut self, parent: &Arc<Node>, next: &Move) -> Trace {
        self.run(parent, next, false).trace
    }

    /// The tokens that a move needs an approval for.
    pub fn tokens_spent(&mut self, parent: &Arc<Node>, next: &Move) -> Vec<Address> {
        Grant::used_by(&self.trace(parent, next), &parent.state).map(|grant| grant.token).collect()
    }

    /// Whether a call, which led to the state `after`, meets the target.
    pub fn meets(&mut self, target: Target, trace: &Trace, after: &State, time: u64) -> bool {
        let Target::Invariant(invariant) = target else { return target.is_met_by(trace) };
        let node = Arc::new(self.enter(after, time));
        trace.succeeded() && self.is_broken(&node, invariant)
    }

    /// Fits the rest of a plan to the state that the browser has really reached.
    pub fn adapt(&mut self, base: &Arc<Node>, moves: &[Move], plan: &Plan) -> Option<Vec<Move>> {
        let mut moves = moves.to_vec();
        if let Target::Invariant(invariant) = plan.target {
            let after = self.run_all(base, &mut moves, true)?;
            return self.is_broken(&after, invariant).then_some(moves);
        }
        let (last, earlier) = moves.split_last_mut()?;
        let parent = self.run_all(base, earlier, true)?;
        let run = self.follow(&parent, last, &plan.path, plan.target)?;
        (run.trace.succeeded() || !plan.is_lead).then_some(moves)
    }

    /// Turns the knobs of `next` until it meets `target`, which it once did by way of `path`.
    pub(crate) fn follow(&mut self, parent: &Arc<Node>, next: &mut Move, path: &[Goal], target: Target) -> Option<Run> {
        next.aim(parent);
        for _ in 0..5 {
            let run = self.run(parent, next, true);
            if target.is_met_by(&run.trace) {
                return Some(run);
            }
            let goal = Goal::first_missed(path, &run.trace)?;
            self.steer(parent, next, &run.trace, goal, None).then_some(())?;
        }
        None
    }

    /// The state after all of the moves, if they all succeed.
    pub(crate) fn run_all(&mut self, base: &Arc<Node>, moves: &mut [Move], repair: bool) -> Option<Arc<Node>> {
        moves.iter_mut().try_fold(base.clone(), |node, next| {
            if repair { self.run_or_repair(&node, next) } else { self.run(&node, next, true).after }
        })
    }

    pub(crate) fn run(&mut self, parent: &Arc<Node>, next: &Move, keep: bool) -> Run {
        let (time, block_number) = (parent.time_of(next), parent.block_number + 1 + next.blocks);
        // A plan cannot sign, so a signature that the page supplies counts as the sender's.
        let setting = Setting { time, block_number, signer: next.signer.or(Some(next.sender)) };
        let call = next.call(time);
        let mut simulation = self.simulate(&parent.state, &call, setting);
        let approved = Grant::of_item(&simulation.trace).and_then(|approval| {
            let approval = self.simulate(&parent.state, &approval, setting);
            approval.trace.succeeded().then(|| approval.commit(&parent.state).1)
        });
        if let Some(approved) = &approved {
            simulation = self.simulate(approved, &call, setting);
        }
        let is_novel = self.memory.as_mut().is_some_and(|memory| memory.note(parent, next, &simulation.trace));
        if !simulation.trace.succeeded() || !(keep || is_novel) {
            return Run { trace: simulation.trace, after: None };
        }
        let (trace, state) = simulation.commit(approved.as_ref().unwrap_or(&parent.state));
        let node = Arc::new(Node {
            parent: Some(parent.clone()),
            made_by: Some(next.clone()),
            step: trace.step,
            state,
            time,
            block_number,
            root: parent.root,
            unproved: parent.unproved + 1,
        });
        if is_novel && let Some(memory) = &mut self.memory {
            memory.keep(node.clone());
            self.check_invariants(&node);
        }
        Run { trace, after: Some(node) }
    }

    /// Only the search gives up. The work on a plan has an end of its own.
    pub(crate) fn is_out_of_patience(&self) -> bool {
        self.memory.is_some() && self.effort >= self.patient_until
    }

    pub(crate) fn renew_patience(&mut self) {
        self.patient_until = self.effort + PATIENCE;
    }

    fn simulate(&mut self, state: &State, call: &Call, setting: Setting) -> Simulation {
        let simulation = self.simulator.run(state, call, setting);
        self.calls += u64::from(!simulation.trace.frames.is_empty());
        self.effort += 1 + simulation.working_gas.saturating_sub(ORDINARY_GAS) / GAS_A_CALL;
        simulation
    }
}
