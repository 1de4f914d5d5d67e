//! Finds the `JUMPI`s that decide the source's own conditions, and which of their sides means true.

use std::collections::BTreeMap;
use std::ops::Range;

use super::listing::{Item, Listing};
use super::outline::Kind;
use super::program::Instruction;
use super::tokens::{Span, Tokens, contains};
use crate::opcode::{JUMPI, POP, stays_in_place};

/// One compiled copy of a condition.
pub struct Condition {
    pub file: u32,
    pub span: Span,
    /// The statement that it decides. None for the operators `&&`, `||` and `?:`.
    pub statement: Option<Item>,
    pub decision: Decision,
}

#[derive(Clone, Copy)]
pub struct Decision {
    /// The program counter of the `JUMPI`.
    pub counter: u32,
    pub jumps_if_true: Option<bool>,
    /// If the `JUMPI` is in a helper that other statements call too: the block that calls it, and the one after.
    pub call: Option<(u32, u32)>,
}

pub fn find(listing: &Listing) -> Vec<Condition> {
    let instructions = &listing.program.instructions;
    let jumps = || (0..instructions.len()).filter(|index| instructions[*index].opcode == JUMPI);
    let mut conditions = Vec::new();
    let mut decided: BTreeMap<Item, Vec<(Sign, Condition)>> = BTreeMap::new();
    let by_jump = jumps().filter_map(|index| by_jump(listing, index));
    let by_call = (0..instructions.len()).filter_map(|index| Some((Sign::Helper, check_in_helper(listing, index)?)));
    for (sign, condition) in by_jump.chain(by_call) {
        match condition.statement {
            Some(statement) => decided.entry(statement).or_default().push((sign, condition)),
            None => conditions.push(condition),
        }
    }
    for copies in decided.into_values() {
        let best = copies.iter().map(|(sign, _)| *sign).min();
        conditions.extend(copies.into_iter().filter(|(sign, _)| Some(*sign) == best).map(|(_, copy)| copy));
    }
    conditions
}

/// What ties a `JUMPI` to a statement, the surest first. The legacy pipeline needs only `Own`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// It has the origin of a loop's condition. A `do` then has another, which skips the first test.
    LoopCondition,
    /// It, or its target, has the origin of the statement.
    Own,
    /// It is in a function that `require` or `assert` calls.
    Helper,
    /// It ends the code of a `require` or `assert`, but has the origin of such a function.
    InlinedHelper,
}

fn by_jump(listing: &Listing, index: usize) -> Option<(Sign, Condition)> {
    let program = &listing.program;
    let by_operator = by_operator(listing, index);
    let (target, not_taken) = program.sides(index)?;
    let landing = program.blocks[target].instructions.start;
    let is_check = program.jumps_to_pass(index).is_some();
    // With nothing to go by but its target, a `JUMPI` must at least not be from the compiler's own files or checks.
    let is_in_source =
        program.instructions[index].origin.as_ref().is_some_and(|(file, _)| listing.files.contains_key(file));
    let Some(item) = listing.context(index).or(listing.statements[landing].filter(|_| is_in_source && !is_check))
    else {
        // The arguments of a modifier are in no statement.
        return by_operator.map(|condition| (Sign::Own, condition));
    };
    let statement = listing.statement(item);
    let origin = |index: usize| program.instructions[index].origin.as_ref().filter(|(file, _)| *file == item.0);
    let is_own = |index| origin(index).is_some_and(|(_, span)| span.start == statement.span.start);
    let is_loop_condition = origin(index).is_some_and(|(_, span)| *span == statement.condition)
        && !is_check
        && by_operator.as_ref().is_none_or(|condition| condition.decision.jumps_if_true.is_none());
    let sign = match statement.kind {
        Kind::Loop if is_loop_condition => Sign::LoopCondition,
        _ if by_operator.is_some() => return by_operator.map(|condition| (Sign::Own, condition)),
        _ if statement.condition.is_empty() => return None,
        _ if is_own(index) => Sign::Own,
        Kind::If if is_own(landing) => Sign::Own,
        Kind::Check if listing.statements[index].is_none() && ends_check(listing, index, item) => Sign::InlinedHelper,
        _ => return None,
    };
    let jumps_if_true = if statement.kind == Kind::Check {
        Some(program.jumps_to_pass(index)?)
    } else {
        let outline = &listing.files[&item.0].outline;
        let arm = |arm: usize| statement.arms.get(arm).map(|arm| outline.span_of(arm)).filter(|span| !span.is_empty());
        let function = &outline.functions[outline.function_around(&statement.span)?];
        let if_false = arm(1).unwrap_or(statement.span.end..function.span.end);
        // The end of a `do` may have nothing after it to go by, but it goes round again on one side.
        let goes_back =
            |block| program.instructions_of(block).iter().any(|push| push.target.is_some_and(|to| to < block));
        let by_direction = (landing < index || goes_back(not_taken)).then_some(landing < index);
        leaning(listing, index, item.0, &[arm(0).unwrap_or_default(), if_false])
            .or(by_direction.filter(|_| statement.kind == Kind::Loop))
    };
    let decision = Decision { counter: program.instructions[index].counter, jumps_if_true, call: None };
    Some((sign, Condition { file: item.0, span: statement.condition.clone(), statement: Some(item), decision }))
}

fn by_operator(listing: &Listing, index: usize) -> Option<Condition> {
    let program = &listing.program;
    let jump = &program.instructions[index];
    let (file, _) = listing.functions[index]?;
    let (text, (_, origin)) = (listing.files[&file].source.text()?, jump.origin.as_ref()?);
    // Through the IR, the `JUMPI` may have the origin of a part of its condition, and only its target the operator's.
    let by_target = || {
        let (target_file, span) = program.instructions_of(program.sides(index)?.0)[0].origin.clone()?;
        operator(text, span).filter(|(condition, _)| target_file == file && contains(condition, origin))
    };
    let (span, arms) = operator(text, origin.clone()).or_else(by_target)?;
    let decision = Decision { counter: jump.counter, jumps_if_true: leaning(listing, index, file, &arms), call: None };
    Some(Condition { file, span, statement: None, decision })
}

/// Tells the `JUMPI` of a `require` from the compiler's checks within its condition, which more of that follows.
fn ends_check(listing: &Listing, index: usize, statement: Item) -> bool {
    let program = &listing.program;
    let Some(((taken, not_taken), jumps_to_pass)) = program.sides(index).zip(program.jumps_to_pass(index)) else {
        return false;
    };
    // The opcodes below `POP` compute something, while the others may only tidy the stack.
    let mut after = program.blocks[if jumps_to_pass { taken } else { not_taken }].instructions.clone();
    !after.any(|index| listing.statements[index] == Some(statement) && program.instructions[index].opcode < POP)
}

/// The condition of a `require` or `assert`, if the instruction at `index` calls the helper that tests it.
fn check_in_helper(listing: &Listing, index: usize) -> Option<Condition> {
    let program = &listing.program;
    let call = Some(&program.instructions[index]).filter(|instruction| instruction.is_call)?;
    let item = listing.statements[index]?;
    let statement = listing.statement(item);
    if statement.kind != Kind::Check || call.origin.as_ref()?.1.start != statement.span.start {
        return None;
    }
    let jump = program.blocks[program.instructions[index.checked_sub(1)?].target?].instructions.end - 1;
    let decision = Decision {
        counter: program.instructions[jump].counter,
        jumps_if_true: Some(program.jumps_to_pass(jump)?),
        call: Some((program.blocks[call.block].counter, program.blocks.get(call.block + 1)?.counter)),
    };
    Some(Condition { file: item.0, span: statement.condition.clone(), statement: Some(item), decision })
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
    let weight = |index: usize, arm: &Span| match (&program.instructions[index], listing.statements[index]) {
        (Instruction { origin: Some((number, span)), opcode, .. }, statement)
            if *number == file && contains(arm, span) =>
        {
            // A literal, which is in no statement, may have strayed from anywhere.
            statement.map_or(1, |_| if stays_in_place(*opcode) { 3 } else { 2 })
        }
        _ => 0,
    };
    // A block that starts with the true arm may run on into what follows it, so that arm has the say.
    let vote = |indices: Range<usize>| {
        let heaviest = |arm| indices.clone().map(|index| weight(index, arm)).max().unwrap_or(0);
        if heaviest(if_true) > 1 { heaviest(if_true) } else { heaviest(if_true) - heaviest(if_false) }
    };
    let first_vote = |block: usize| {
        let blocks = std::iter::successors(Some(block), |block| program.fall_through(*block)).take(MOST_BLOCKS);
        let blocks = blocks.map(|block| program.blocks[block].instructions.clone());
        blocks.take_while(|indices| !indices.contains(&index)).map(vote).find(|vote| *vote != 0).unwrap_or(0)
    };
    let (taken, not_taken) = program.sides(index)?;
    // An arm that is only a jump, such as `break`, is folded into the `JUMPI` and leaves just the push of its target.
    let balance: i32 = 4 * vote(index - 1..index) + first_vote(taken) - first_vote(not_taken);
    (balance != 0).then_some(balance > 0)
}
