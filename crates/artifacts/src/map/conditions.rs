//! Finds the `JUMPI`s that decide the source's own conditions, and which of their sides means true.

use std::collections::BTreeMap;

use super::listing::{Item, Listing};
use super::outline::Kind;
use super::tokens::{Span, Tokens, contains};
use crate::opcode::{JUMPI, POP, stays_in_place};

/// One compiled copy of a condition.
pub struct Condition {
    pub counter: u32,
    pub file: u32,
    pub span: Span,
    /// The statement that it decides. None for the operators `&&`, `||` and `?:`.
    pub statement: Option<Item>,
    pub jumps_if_true: Option<bool>,
}

pub fn find(listing: &Listing) -> Vec<Condition> {
    let instructions = &listing.program.instructions;
    let jumps = || (0..instructions.len()).filter(|index| instructions[*index].opcode == JUMPI);
    let mut conditions: Vec<Condition> = jumps().filter_map(|index| by_origin(listing, index)).collect();

    // Through the IR, `require` is a helper function, whose origin is the whole contract even once it is inlined.
    let mut inlined: BTreeMap<Item, Vec<usize>> = BTreeMap::new();
    for index in jumps().filter(|index| listing.statements[*index].is_none()) {
        if let Some(statement) = inlined_check(listing, index) {
            inlined.entry(statement).or_default().push(index);
        }
    }
    conditions
        .iter()
        .filter_map(|condition| condition.statement)
        .for_each(|statement| drop(inlined.remove(&statement)));
    for (statement, indices) in inlined {
        conditions.extend(indices.into_iter().filter_map(|index| check(listing, index, statement)));
    }
    conditions
}

fn by_origin(listing: &Listing, index: usize) -> Option<Condition> {
    let jump = &listing.program.instructions[index];
    let (file, origin) = jump.origin.clone()?;
    let source = &listing.files.get(&file)?.source;
    listing.functions[index]?;
    let condition =
        |span, statement, jumps_if_true| Condition { counter: jump.counter, file, span, statement, jumps_if_true };
    let by_operator = || {
        let (span, arms) = operator(source.text()?, origin.clone())?;
        Some(condition(span, None, leaning(listing, index, file, &arms)))
    };
    let Some(item) = listing.statements[index] else {
        // The arguments of a modifier are in no statement.
        return by_operator().filter(|condition| condition.jumps_if_true.is_some());
    };
    let statement = listing.statement(item);
    let arm = |arm: usize| statement.arms.get(arm).map_or(0..0, |arm| listing.files[&file].outline.span_of(arm));
    let by_statement = |fallback| {
        let jumps_if_true = leaning(listing, index, file, &[arm(0), arm(1)]).or(fallback);
        Some(condition(statement.condition.clone(), Some(item), jumps_if_true))
    };
    if origin.start == statement.span.start && !statement.condition.is_empty() {
        return match statement.kind {
            Kind::Check => check(listing, index, item),
            // Code that directly follows a `JUMPI` is never merged away, so a missing arm lies behind the jump.
            Kind::If => by_statement(arm(1).is_empty().then_some(true)),
            _ => by_statement(None),
        };
    }
    // Through the IR, the `JUMPI` of a loop has the origin of its condition, as may an operator or a check in that.
    let is_loop = statement.kind == Kind::Loop
        && origin == statement.condition
        && listing.program.jumps_to_pass(index).is_none()
        && leaning(listing, index, file, &[arm(0), 0..0]).is_some();
    let by_operator = by_operator();
    if is_loop && by_operator.as_ref().is_none_or(|condition| condition.jumps_if_true.is_none()) {
        by_statement(None)
    } else {
        by_operator
    }
}

fn check(listing: &Listing, index: usize, statement: Item) -> Option<Condition> {
    Some(Condition {
        counter: listing.program.instructions[index].counter,
        file: statement.0,
        span: listing.statement(statement).condition.clone(),
        statement: Some(statement),
        jumps_if_true: Some(listing.program.jumps_to_pass(index)?),
    })
}

/// The `require` or `assert` whose code ends with this `JUMPI`. The compiler's checks within a condition are
/// followed by more of that condition.
fn inlined_check(listing: &Listing, index: usize) -> Option<Item> {
    let program = &listing.program;
    let statement = listing.context(index).filter(|item| listing.statement(*item).kind == Kind::Check)?;
    let (taken, not_taken) = program.sides(index)?;
    let passed = if program.jumps_to_pass(index)? { taken } else { not_taken };
    // The opcodes below `POP` compute something, while the others may only tidy the stack.
    let goes_on = program.blocks[passed]
        .instructions
        .clone()
        .any(|index| listing.statements[index] == Some(statement) && program.instructions[index].opcode < POP);
    (!goes_on).then_some(statement)
}

/// If the outermost operator of an expression branches: its condition, and what runs if that is true and if not.
fn operator(text: &str, expression: Span) -> Option<(Span, [Span; 2])> {
    let tokens = Tokens::new(text, expression)?;
    let end = tokens.count();
    let all = |text: &'static str| tokens.outermost(0..end).filter(|at| tokens.text(*at) == text).collect::<Vec<_>>();
    // An assignment or a statement may hold such an operator, and bring checks of its own.
    let is_assignment =
        |at: &usize| tokens.text(at + 1) != "=" && !matches!(tokens.text(at - 1), "=" | "!" | "<" | ">");
    if tokens.text(0) == "return" || all("=").iter().filter(|at| **at > 0).any(is_assignment) {
        return None;
    }
    if let Some(&question) = all("?").first() {
        let mut depth = 0;
        let colon = tokens.outermost(question..end).find(|at| {
            depth += i32::from(tokens.text(*at) == "?") - i32::from(tokens.text(*at) == ":");
            depth == 0
        })?;
        Some((tokens.span(0..question), [tokens.span(question + 1..colon), tokens.span(colon + 1..end)]))
    } else if let Some(or) = all("||").pop() {
        Some((tokens.span(0..or), [0..0, tokens.span(or + 1..end)]))
    } else {
        all("&&").pop().map(|and| (tokens.span(0..and), [tokens.span(and + 1..end), 0..0]))
    }
}

/// Whether a `JUMPI` is taken when its condition is true, judged by which arm the code on each side came from.
/// Which way round a compiler lays out a branch depends on its pipeline, its version and its optimiser.
fn leaning(listing: &Listing, index: usize, file: u32, [if_true, if_false]: &[Span; 2]) -> Option<bool> {
    const MOST_BLOCKS: usize = 8;
    let program = &listing.program;
    let vote = |index: usize| {
        let instruction = &program.instructions[index];
        let Some((_, span)) = instruction.origin.as_ref().filter(|(number, _)| *number == file) else { return 0 };
        let weight = if stays_in_place(instruction.opcode) { 16 } else { 1 };
        weight * (i32::from(contains(if_true, span)) - i32::from(contains(if_false, span)))
    };
    let votes = |block: usize| {
        let blocks = std::iter::successors(Some(block), |block| program.fall_through(*block)).take(MOST_BLOCKS);
        let mut votes = blocks.map(|block| program.blocks[block].instructions.clone().map(vote).sum::<i32>());
        votes.find(|votes| *votes != 0).unwrap_or(0)
    };
    let (taken, not_taken) = program.sides(index)?;
    // An arm that is only a jump, such as `break`, is folded into the `JUMPI` and leaves just the push of its target.
    let balance = vote(index - 1) + votes(taken) - votes(not_taken);
    (balance != 0).then_some(balance > 0)
}
