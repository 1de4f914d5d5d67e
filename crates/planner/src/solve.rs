//! Makes a branch go the other way, by turning the knobs that taint its comparison.

use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, I256, U256};
use sungari_model::{Branch, Comparison, Input, Location, Taint, Trace};

use self::numbers::Reading;
use crate::{Datum, Domain, Formula, Lab, Move, Node};

mod numbers;

/// Ten years, in seconds.
const LONGEST_DELAY: u64 = 315_360_000;
const MOST_BLOCKS: u64 = 20_000;
/// How far back a solution may rewrite, in moves.
const REACH: usize = 32;

/// One side of a branch, under one chain of internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub at: Location,
    pub context: u32,
    pub taken: bool,
}

/// Something about a move that can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Knob(usize),
    Delay,
    Blocks,
    Sender,
}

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

impl Goal {
    pub fn repeating(branch: &Branch) -> Self {
        Self { at: branch.at, context: branch.context, taken: branch.taken }
    }

    fn reversing(branch: &Branch) -> Self {
        Self { taken: !branch.taken, ..Self::repeating(branch) }
    }

    /// The first step of `path` at which `trace` went only the other way.
    pub fn first_missed(path: &[Self], trace: &Trace) -> Option<Self> {
        path.iter().copied().find(|goal| goal.nearest(trace).is_some_and(|branch| branch.taken != goal.taken))
    }

    /// The visit of the branch that met the goal, or came closest.
    fn nearest(self, trace: &Trace) -> Option<&Branch> {
        let visits = trace.branches.iter().filter(|branch| branch.at == self.at && branch.context == self.context);
        visits
            .min_by_key(|branch| (branch.taken != self.taken, branch.comparison.left.abs_diff(branch.comparison.right)))
    }
}

impl Handle {
    fn behind(made: &Move, input: Input) -> Vec<Self> {
        match input {
            Input::Sender if made.template.sender.is_some() => Vec::new(),
            Input::Sender => vec![Self::Sender],
            Input::Time => vec![Self::Delay],
            Input::BlockNumber => vec![Self::Blocks],
            Input::Value | Input::Word(_) => {
                let leaves = made.template.layout.leaves_behind(input, |index| made.leaf(index, 0));
                leaves.into_iter().flat_map(|leaf| made.template.formulas[leaf].knobs()).map(Self::Knob).collect()
            }
        }
    }

    pub fn domain(self, made: &Move) -> Domain {
        let up_to = |most: u64| Domain::Number { least: I256::ZERO, most: I256::unchecked_from(most), unit: I256::ONE };
        match self {
            Self::Knob(knob) => made.template.knobs[knob].domain,
            Self::Delay => up_to(LONGEST_DELAY),
            Self::Blocks => up_to(MOST_BLOCKS),
            Self::Sender => Domain::Address,
        }
    }

    pub fn get(self, made: &Move) -> Datum {
        match self {
            Self::Knob(knob) => made.values[knob].clone(),
            Self::Delay => Datum::Word(U256::from(made.delay)),
            Self::Blocks => Datum::Word(U256::from(made.blocks)),
            Self::Sender => made.sender.into(),
        }
    }

    pub fn set(self, made: &mut Move, datum: Datum) {
        match self {
            Self::Knob(knob) => made.values[knob] = datum,
            Self::Delay => made.delay = datum.word().saturating_to(),
            Self::Blocks => made.blocks = datum.word().saturating_to(),
            Self::Sender => made.sender = Address::from_word(datum.word().into()),
        }
    }

    /// The words that this handle decides in a call, each with how much one turn adds to it.
    fn outputs(self, made: &Move, trace: &Trace) -> Vec<(U256, I256)> {
        let Self::Knob(knob) = self else {
            let now = if self == Self::Delay { trace.time } else { trace.block_number };
            return vec![(U256::from(now), I256::ONE)];
        };
        let factor = |formula: &Formula| match formula {
            Formula::Knob(own, _) if *own == knob => Some(I256::ONE),
            Formula::Sum { terms, .. } => terms.iter().find(|term| term.0 == knob).map(|term| term.1),
            _ => None,
        };
        let formulas = made.template.formulas.iter().enumerate();
        formulas
            .filter_map(|(leaf, formula)| Some((factor(formula)?, leaf)))
            .map(|(factor, leaf)| (made.leaf(leaf, trace.time).word(), factor))
            .collect()
    }
}

impl Lab<'_> {
    /// Runs a move, turning its knobs to get past the checks that stop it.
    pub(crate) fn run_or_repair(&mut self, parent: &Arc<Node>, next: &mut Move) -> Option<Arc<Node>> {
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

    /// Texts that might match an operand: by hash, by their bytes or by their length.
    fn texts_for(&mut self, problem: &Problem, operands: [U256; 2], current: &[u8]) -> Vec<Bytes> {
        let mut texts = Vec::new();
        for (operand, other) in [(operands[0], operands[1]), (operands[1], operands[0])] {
            let word = B256::from(operand);
            texts.extend(self.world.words.get(&word).cloned());
            let preimages = problem.trace.preimages.iter().filter(|preimage| preimage.hash == word);
            let holders = preimages.map(|preimage| &preimage.bytes[..]).chain([&word[..]]);
            texts.extend(holders.filter_map(longest_text).map(Bytes::copy_from_slice));
            if other == U256::from(current.len()) && operand < U256::from(2048) {
                let length = operand.to::<usize>();
                texts.extend(
                    [length, length + 1, length.saturating_sub(1)].map(|length| Bytes::from(vec![b'w'; length])),
                );
            }
        }
        // A commitment is opened with what was typed to make it.
        let typed =
            problem.base.lineage().take(REACH).filter_map(|node| node.made_by.as_ref()).flat_map(|made| &made.values);
        texts.extend(
            typed.filter(|datum| !datum.bytes().is_empty()).take(4).map(|datum| Bytes::copy_from_slice(datum.bytes())),
        );
        texts.dedup();
        texts
    }

    /// Runs the problem with its handle at `value`. None if the branch is not reached.
    fn read(&mut self, problem: &mut Problem, value: Datum) -> Option<Reading> {
        let mut moves = problem.moves.clone();
        problem.handle.set(&mut moves[0], value);
        let (last, earlier) = moves.split_last_mut()?;
        let parent = self.run_all(problem.base, earlier, false)?;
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

/// The longest run of text in padded or encoded bytes.
fn longest_text(bytes: &[u8]) -> Option<&[u8]> {
    let runs = bytes.split(|byte| byte.is_ascii_control()).filter(|run| str::from_utf8(run).is_ok());
    runs.filter(|run| !run.is_empty()).max_by_key(|run| run.len())
}
