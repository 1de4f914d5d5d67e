//! Makes a branch go the other way, by turning the knobs that taint its comparison.

use std::sync::Arc;

use alloy_primitives::{Address, U256};
use sungari_model::{Comparison, Taint, Trace};

use self::numbers::Reading;
use crate::goal::Goal;
use crate::handle::Handle;
use crate::{Datum, Domain, Formula, Lab, Move, Node};

mod commitments;
mod numbers;
mod texts;

/// How far back a solution may rewrite, in moves.
const REACH: usize = 32;

/// Moves from a base, of which the first is turned so that the last meets the goal.
struct Problem<'a> {
    base: &'a Arc<Node>,
    moves: Vec<Move>,
    handle: Handle,
    goal: Goal,
    /// The last move's trace before any turning.
    trace: &'a Trace,
    /// Whether other knobs may be turned to get back to the branch.
    may_mend: bool,
    solution: Option<Vec<Move>>,
}

impl Lab<'_> {
    /// Runs a move, turning its knobs to get past the checks that stop it.
    pub(crate) fn run_or_repair(&mut self, parent: &Arc<Node>, next: &mut Move) -> Option<Arc<Node>> {
        next.aim(parent);
        let mut reversed = Vec::new();
        for _ in 0..5 {
            let run = self.run(parent, next, true);
            if run.after.is_some() {
                return run.after;
            }
            // The check that failed is the last one that an input decided, or lies just before it.
            let decided =
                run.trace.branches.iter().rev().filter(|branch| branch.comparison.taint().inputs().next().is_some());
            let mut goals =
                decided.filter(|branch| !reversed.contains(&Goal::repeating(branch))).take(2).map(Goal::reversing);
            let goal = goals.find(|&goal| self.steer(parent, next, &run.trace, goal, None))?;
            reversed.push(goal);
        }
        None
    }

    /// Turns one of the move's own handles, other than `held`, so that it meets the goal.
    pub(crate) fn steer(
        &mut self,
        parent: &Arc<Node>,
        next: &mut Move,
        trace: &Trace,
        goal: Goal,
        held: Option<Handle>,
    ) -> bool {
        let Some(branch) = goal.nearest(trace) else { return false };
        if self.change_signer(parent, next, trace, &branch.comparison, goal) {
            return true;
        }
        if held.is_none() && self.open_commitment(parent, next, &branch.comparison, goal) {
            return true;
        }
        for handle in self.own_handles(next, branch.comparison.taint()) {
            if Some(handle) == held {
                continue;
            }
            let moves = vec![next.clone()];
            let problem =
                Problem { base: parent, moves, handle, goal, trace, may_mend: held.is_none(), solution: None };
            if let Some(mut moves) = self.solve(problem, &branch.comparison) {
                *next = moves.remove(0);
                return true;
            }
        }
        false
    }

    /// Meets the goal by the move's own handles, or else by rewriting an earlier move whose input it read.
    pub(crate) fn pursue(&mut self, parent: &Arc<Node>, next: &Move, goal: Goal) {
        let trace = self.trace(parent, next);
        let Some(branch) = goal.nearest(&trace) else { return };
        if self.steer(parent, &mut next.clone(), &trace, goal, None) {
            return;
        }
        let mut earlier = Vec::new();
        for (step, input) in trace.earlier_inputs(branch.comparison.taint()) {
            let found = parent.lineage().take(REACH).enumerate().find(|(_, node)| node.step == step);
            if let Some((back, made)) = found.and_then(|(back, node)| Some((back, node.made_by.as_ref()?))) {
                let handles = Handle::behind(made, input).into_iter().filter(|handle| *handle != Handle::Sender);
                earlier.extend(handles.map(|handle| (back, handle)));
            }
        }
        self.random.shuffle(&mut earlier);
        for (back, handle) in earlier.into_iter().take(3) {
            let (base, mut moves) = parent.rewind(back + 1);
            moves.push(next.clone());
            let problem = Problem { base: &base, moves, handle, goal, trace: &trace, may_mend: false, solution: None };
            if self.solve(problem, &branch.comparison).is_some() {
                return;
            }
        }
    }

    /// Where the recovered signer is compared with an account, lets that account sign.
    fn change_signer(
        &mut self,
        parent: &Arc<Node>,
        next: &mut Move,
        trace: &Trace,
        comparison: &Comparison,
        goal: Goal,
    ) -> bool {
        const RECOVER: Address = Address::with_last_byte(1);
        if !trace.frames.iter().any(|frame| frame.address == RECOVER) {
            return false;
        }
        // It may also be looked up in a mapping of those who may sign.
        let named = |account: &Address| [comparison.left, comparison.right].contains(&Datum::from(*account).word());
        let mut others: Vec<_> = self
            .world
            .accounts
            .iter()
            .copied()
            .filter(|&account| account != next.signer.unwrap_or(next.sender))
            .collect();
        others.sort_by_key(|account| !named(account));
        let signed = |signer| Move { signer: Some(signer).filter(|&signer| signer != next.sender), ..next.clone() };
        let meets =
            |guess: &Move| goal.nearest(&self.trace(parent, guess)).is_some_and(|branch| branch.taken == goal.taken);
        let found = others.into_iter().map(signed).find(meets);
        found.map(|found| *next = found).is_some()
    }

    /// In the order to try them: what a person types, then time, then what the page supplies, then the account.
    fn own_handles(&mut self, made: &Move, taint: Taint) -> Vec<Handle> {
        let mut handles = Vec::new();
        for handle in taint.inputs().flat_map(|input| Handle::behind(made, input)) {
            if !handles.contains(&handle) {
                handles.push(handle);
            }
        }
        self.random.shuffle(&mut handles);
        let wants_supplied_first = self.random.bool();
        handles.sort_by_key(|handle| match handle {
            Handle::Knob(knob) if !made.template.knobs[*knob].is_supplied => 1,
            Handle::Knob(_) if wants_supplied_first => 0,
            Handle::Delay | Handle::Blocks => 2,
            Handle::Knob(_) => 3,
            Handle::Sender => 4,
        });
        handles.truncate(6);
        handles
    }

    fn solve(&mut self, mut problem: Problem, comparison: &Comparison) -> Option<Vec<Move>> {
        let operands = [comparison.left, comparison.right];
        let current = problem.handle.get(&problem.moves[0]);
        let guesses: Vec<Datum> = match problem.handle.domain(&problem.moves[0]) {
            Domain::Number { least, most, .. } => {
                self.solve_number(&mut problem, comparison, least, most);
                return problem.solution;
            }
            Domain::Choice(count) => (0..count).map(|index| Datum::Word(U256::from(index))).collect(),
            Domain::Address => {
                let named =
                    operands.into_iter().filter(|word| problem.handle != Handle::Sender && word.bit_len() <= 160);
                named.map(Datum::Word).chain(self.world.accounts.iter().map(|&account| account.into())).collect()
            }
            Domain::Text { longest } => {
                let texts = self.texts_for(&problem, operands, current.bytes());
                texts
                    .into_iter()
                    .filter(|text| text.len() <= longest && str::from_utf8(text).is_ok())
                    .map(Datum::Bytes)
                    .collect()
            }
            Domain::Opaque if matches!(current, Datum::Word(_)) => operands.map(Datum::Word).into(),
            Domain::Opaque => {
                self.texts_for(&problem, operands, current.bytes()).into_iter().map(Datum::Bytes).collect()
            }
        };
        guesses
            .into_iter()
            .filter(|guess| *guess != current)
            .find(|guess| self.read(&mut problem, guess.clone()).is_some_and(|reading| reading.is_met));
        problem.solution
    }

    /// Runs the problem with its handle at `value`. None if the branch is not reached.
    fn read(&mut self, problem: &mut Problem, value: Datum) -> Option<Reading> {
        if self.is_out_of_patience() {
            return None;
        }
        let mut moves = problem.moves.clone();
        problem.handle.set(&mut moves[0], value);
        let (last, earlier) = moves.split_last_mut()?;
        // A commitment that has been rewritten must be opened anew.
        let commits = earlier
            .first()
            .is_some_and(|made| made.template.formulas.iter().any(|formula| matches!(formula, Formula::Hash(_))));
        let parent = self.run_all(problem.base, earlier, commits)?;
        let mut trace = self.trace(&parent, last);
        if problem.may_mend && problem.goal.nearest(&trace).is_none() {
            // Once is enough to get past a relation between fields, and each time costs a search of its own.
            problem.may_mend = false;
            let path: Vec<_> = problem.trace.branches.iter().map(Goal::repeating).collect();
            let missed = Goal::first_missed(&path, &trace)?;
            self.steer(&parent, last, &trace, missed, Some(problem.handle)).then_some(())?;
            problem.may_mend = true;
            trace = self.trace(&parent, last);
        }
        let branch = problem.goal.nearest(&trace)?;
        let reading = Reading::of(&branch.comparison, branch.taken == problem.goal.taken);
        if reading.is_met {
            problem.solution = Some(moves);
        }
        Some(reading)
    }
}
