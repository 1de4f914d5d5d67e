//! Which blocks and edges of a program tell of each statement and function.

use std::collections::{BTreeMap, BTreeSet};

use super::conditions::{Condition, Decision};
use super::hits::Side;
use super::listing::{Item, Listing};
use super::outline::{Function, Visibility};
use crate::Contract;
use crate::opcode::{JUMP, JUMPDEST, JUMPI, stays_in_place};

/// Two blocks that must both have run: one that a statement may start in, and the way there. They may be the same.
pub type Hint = (u32, u32);

/// Blocks are named by their program counters.
#[derive(Default)]
pub struct StatementEvidence {
    /// Where the statement's code starts, in blocks that run for it alone.
    pub proofs: Vec<u32>,
    /// Where it starts in blocks that are shared, or with instructions that may have been moved there.
    pub hints: Vec<Hint>,
    /// Whether it has code that stays in place, so that it cannot have run unless a proof or a hint did.
    pub is_anchored: bool,
    /// The shared blocks where other statements with the same text start. It may have been merged into those.
    pub twins: Vec<Hint>,
    /// Its calls: the block that makes one, and the block that it returns to.
    pub calls: Vec<(u32, u32)>,
    /// The passing sides of the compiler's checks in it.
    pub checks: Vec<Side>,
    /// The copies of its condition whose sides can be told apart.
    pub decisions: Vec<Decision>,
}

#[derive(Default)]
pub struct FunctionEvidence {
    /// The dispatcher's way to it.
    pub dispatch: Option<Side>,
    /// Whether that is the only way to it.
    pub is_only_dispatched: bool,
    pub blocks: BTreeSet<u32>,
}

pub fn of_statements(listing: &Listing, conditions: &[Condition]) -> BTreeMap<Item, StatementEvidence> {
    let program = &listing.program;
    let mut code: BTreeMap<Item, Vec<usize>> = BTreeMap::new();
    for (index, statement) in listing.statements.iter().enumerate() {
        if let Some(statement) = statement.filter(|_| program.instructions[index].opcode != JUMPDEST) {
            code.entry(statement).or_default().push(index);
        }
    }
    let shared = listing.shared_blocks();
    let mut all: BTreeMap<_, _> =
        code.into_iter().map(|(item, indices)| (item, of_statement(listing, item, &indices, &shared))).collect();
    for condition in conditions.iter().filter(|condition| condition.decision.jumps_if_true.is_some()) {
        if let Some(statement) = condition.statement {
            all.entry(statement).or_default().decisions.push(condition.decision);
        }
    }
    add_twins(listing, &mut all);
    all
}

fn add_twins(listing: &Listing, all: &mut BTreeMap<Item, StatementEvidence>) {
    let mut by_text: BTreeMap<&str, Vec<Item>> = BTreeMap::new();
    for (number, file) in &listing.files {
        for (index, statement) in file.outline.statements.iter().enumerate() {
            by_text.entry(file.source.excerpt(&statement.span)).or_default().push((*number, index));
        }
    }
    for items in by_text.values().filter(|items| items.len() > 1) {
        let anchored = items.iter().filter_map(|item| all.get(item)).filter(|evidence| evidence.is_anchored);
        let starts: Vec<Hint> = anchored.flat_map(|evidence| &evidence.hints).copied().collect();
        for item in items {
            all.entry(*item).or_default().twins = starts.clone();
        }
    }
}

fn of_statement(listing: &Listing, item: Item, indices: &[usize], shared: &[bool]) -> StatementEvidence {
    let program = &listing.program;
    let counter = |block: usize| program.blocks[block].counter;
    let instructions = || indices.iter().map(|index| &program.instructions[*index]);
    // The jumps that join the arms of an `if` or a loop say nothing of whether it started.
    let has_arms = !listing.statement(item).arms.is_empty();
    let anchors = instructions()
        .filter(|instruction| stays_in_place(instruction.opcode))
        .filter(|instruction| !has_arms || instruction.opcode != JUMP || instruction.is_call);
    let mut blocks: BTreeSet<usize> = anchors.map(|instruction| instruction.block).collect();
    let mut evidence = StatementEvidence { is_anchored: !blocks.is_empty(), ..StatementEvidence::default() };
    let touched: BTreeSet<usize> = instructions().map(|instruction| instruction.block).collect();
    if !evidence.is_anchored {
        blocks.clone_from(&touched);
    }

    // Later blocks add nothing, and it is mostly they that are shared, like the `LOG` at the end of an `emit`.
    let is_start = |block: &usize| {
        Some(block) == blocks.first() || program.predecessors(*block).all(|before| !blocks.contains(&before))
    };
    for block in blocks.iter().copied().filter(is_start) {
        if evidence.is_anchored && !shared[block] {
            evidence.proofs.push(counter(block));
            continue;
        }
        // All that an `emit` has to itself may be the push of its topic, on the way to a shared block.
        let mut ways: Vec<usize> = program.predecessors(block).filter(|way| touched.contains(way)).collect();
        if ways.is_empty() || !evidence.is_anchored || has_arms {
            ways = vec![block];
        }
        evidence.hints.extend(ways.into_iter().map(|way| (counter(block), counter(way))));
    }

    for (&index, instruction) in indices.iter().zip(instructions()) {
        evidence.checks.extend(program.jumps_to_pass(index).map(|taken| (instruction.counter, taken)));
        if program.instructions.get(index + 1).is_some_and(|next| next.opcode != JUMPI) {
            evidence.calls.extend(instruction.target.map(|target| (counter(instruction.block), counter(target))));
        }
    }
    evidence
}

/// The functions that were compiled into the program.
pub fn of_functions(listing: &Listing, contract: &Contract) -> BTreeMap<Item, FunctionEvidence> {
    let program = &listing.program;
    let mut all: BTreeMap<Item, FunctionEvidence> = BTreeMap::new();
    for (function, instruction) in listing.functions.iter().zip(&program.instructions) {
        if let Some(function) = function {
            all.entry(*function).or_default().blocks.insert(program.blocks[instruction.block].counter);
        }
    }
    let dispatches = listing.dispatches();
    let is_mentioned = |name: &String| listing.files.values().any(|file| file.outline.mentions.contains(name));
    for (number, file) in &listing.files {
        for (index, function) in file.outline.functions.iter().enumerate() {
            let dispatch = selector(function, contract).and_then(|selector| dispatches.get(&selector).copied());
            // A function that is the same as another may be left with no code of its own.
            let is_own = function.contract.as_ref() == Some(&contract.name) && file.source.path == contract.path;
            if dispatch.is_some() && (is_own || all.contains_key(&(*number, index))) {
                let evidence = all.entry((*number, index)).or_default();
                evidence.dispatch = dispatch;
                evidence.is_only_dispatched =
                    function.visibility == Visibility::External || !is_mentioned(&function.name);
            }
        }
    }
    all
}

/// None if the function has none, or if its name and its number of parameters do not tell which.
fn selector(function: &Function, contract: &Contract) -> Option<u32> {
    let overloads = contract.abi.function(&function.name).filter(|_| function.visibility != Visibility::Internal)?;
    let mut overloads = overloads.iter().filter(|overload| overload.inputs.len() == function.parameters);
    let selector = overloads.next()?.selector();
    overloads.next().is_none().then(|| selector.into())
}
