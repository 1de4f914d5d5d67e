//! Stands in for the browser: takes plans, and plays them on the chain.

use std::sync::{Arc, OnceLock};

use alloy_primitives::{I256, keccak256};
use fastrand::Rng;
use sungari_artifacts::Artifacts;
use sungari_chain::{Setting, State};
use sungari_model::{Coverage, Trace};
use sungari_planner::{GAP, Lab, Move, Plan, Planner, Target, Template};

use crate::rig::{CONTRACT, Rig};
use crate::solc::Build;

const SOURCES: &[(&str, &str)] = &[("Puzzles.sol", include_str!("../contracts/Puzzles.sol"))];
const ROUND: u64 = 1000;
const ROUNDS: usize = 20;

pub struct Puzzle {
    pub rig: Rig,
    pub planner: Planner,
    pub coverage: Coverage,
}

/// Runs the check on the contract with each build and a few seeds.
pub fn each_way(name: &str, check: impl Fn(Puzzle)) {
    each_way_with(name, |_, _| {}, check);
}

/// The same, with changes to the templates.
pub fn each_way_with(name: &str, adjust: impl Fn(&mut Rig, &mut Vec<Template>), check: impl Fn(Puzzle)) {
    for (seed, build) in (0..6).zip([Build::Plain, Build::Optimised, Build::ViaIr].into_iter().cycle()) {
        println!("{name}, {build:?}, seed {seed}");
        check(Puzzle::new(name, build, seed, &adjust));
    }
}

impl Puzzle {
    pub fn new(name: &str, build: Build, seed: u64, adjust: impl FnOnce(&mut Rig, &mut Vec<Template>)) -> Self {
        let mut rig = Rig::new(artifacts(build), name);
        let mut templates = rig.templates(&rig.origin.clone(), CONTRACT);
        adjust(&mut rig, &mut templates);
        Self { planner: rig.planner(templates, seed), rig, coverage: Coverage::default() }
    }

    /// The first plan whose last move emits `Reached`.
    pub fn solve(&mut self) -> Plan {
        let solution = (0..ROUNDS).find_map(|_| self.round().into_iter().find(|(_, trace)| is_solution(trace)));
        solution.expect("no plan within the budget").0
    }

    /// Searches a little, and plays every plan that there is then. Each comes with the trace of its last move.
    pub fn round(&mut self) -> Vec<(Plan, Trace)> {
        self.planner.search(&mut self.rig.simulator, ROUND);
        let mut played = Vec::new();
        while let Some(plan) = self.planner.next_plan(&mut self.rig.simulator, &self.coverage, 0) {
            let (trace, _) = self.play(&plan.moves);
            assert!(trace.succeeded() || !plan.succeeds, "a plan reverts against its word");
            self.coverage.add(&trace);
            let is_invariant = matches!(plan.target, Target::Invariant(_));
            assert!(is_invariant || plan.target.is_covered(&self.coverage), "a plan misses its target");
            self.planner.report(&plan, true, None);
            played.push((plan, trace));
        }
        played
    }

    pub fn play(&mut self, moves: &[Move]) -> (Trace, State) {
        let Rig { origin, simulator, .. } = &mut self.rig;
        let mut random = Rng::with_seed(0);
        let mut state =
            Lab::new(simulator, self.planner.world(), &mut random).enter(origin, origin.time()).state.clone();
        let mut trace = Trace::default();
        for next in moves {
            assert!(trace.succeeded(), "only the last move may revert");
            let (time, block_number) = (state.time() + GAP + next.delay, state.block_number() + 1 + next.blocks);
            let setting = Setting { time, block_number, signer: next.signer.or(Some(next.sender)) };
            (trace, state) = simulator.run(&state, &next.call(time), setting).commit(&state);
        }
        (trace, state)
    }
}

fn artifacts(build: Build) -> Arc<Artifacts> {
    static BUILT: [OnceLock<Arc<Artifacts>>; Build::ALL.len()] = [const { OnceLock::new() }; _];
    BUILT[build as usize].get_or_init(|| build.artifacts(SOURCES).into()).clone()
}

pub fn is_solution(trace: &Trace) -> bool {
    trace.logs.iter().any(|log| log.topics() == [keccak256("Reached()")])
}

pub fn names(plan: &Plan) -> Vec<&str> {
    plan.moves.iter().map(|made| made.template.function.name.as_str()).collect()
}

/// The knobs of a move.
pub fn numbers(made: &Move) -> Vec<I256> {
    made.values.iter().map(|value| I256::from_raw(value.word())).collect()
}

pub fn number(value: i128) -> I256 {
    I256::unchecked_from(value)
}
