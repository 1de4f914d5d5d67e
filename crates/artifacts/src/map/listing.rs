//! A program whose instructions are tied to the statements that they came from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::outline::{Outline, Statement};
use super::program::{Instruction, Program};
use crate::opcode::{DUP1, EQ, ISZERO, JUMPI, SUB, SWAP16, XOR};
use crate::{Contract, Source};

/// A function or a statement: the number of its file, and its index in that file's outline.
pub type Item = (u32, usize);

pub struct Listing {
    pub program: Program,
    /// The sources that are at hand, and that some instruction came from.
    pub files: BTreeMap<u32, File>,
    /// For each instruction, the innermost statement around its origin.
    pub statements: Vec<Option<Item>>,
    /// For each instruction, the function around its origin.
    pub functions: Vec<Option<Item>>,
}

pub struct File {
    pub source: Arc<Source>,
    pub outline: Arc<Outline>,
}

impl Listing {
    pub fn new(contract: &Contract, is_creation: bool) -> Self {
        let bytecode = contract.bytecode(is_creation);
        let program = Program::new(&bytecode.bytes, Some(&bytecode.source_map));
        let mut files = BTreeMap::new();
        let mut locate = |instruction: &Instruction| {
            let (number, span) = instruction.origin.as_ref()?;
            let source = contract.sources.get(number)?;
            let outline = source.outline()?;
            files.entry(*number).or_insert_with(|| File { source: source.clone(), outline: outline.clone() });
            let speaks = instruction.opcode == JUMPI || speaks_for_statement(source.excerpt(span));
            let statement = outline.statement_around(span).filter(|_| speaks);
            Some((statement.map(|index| (*number, index)), outline.function_around(span).map(|index| (*number, index))))
        };
        let (statements, functions) =
            program.instructions.iter().map(|instruction| locate(instruction).unwrap_or_default()).unzip();
        Self { program, files, statements, functions }
    }

    pub fn statement(&self, (file, index): Item) -> &Statement {
        &self.files[&file].outline.statements[index]
    }

    /// The statement that was under way at an instruction: its own, or else the last one before it in its block.
    pub fn context(&self, index: usize) -> Option<Item> {
        let block = &self.program.blocks[self.program.instructions[index].block];
        self.statements[block.instructions.start..=index].iter().rev().find_map(|statement| *statement)
    }

    /// Marks the blocks that may run on behalf of other statements than the source map says.
    pub fn shared_blocks(&self) -> Vec<bool> {
        self.program.reached_from((0..self.program.blocks.len()).filter(|block| self.is_merged(*block)))
    }

    /// The optimiser keeps one of several identical blocks, with the origins of that one. What gives it away is that
    /// its address is then pushed by other statements than its own.
    pub fn is_merged(&self, block: usize) -> bool {
        let block = &self.program.blocks[block];
        let is_call = |index: &usize| self.program.instructions.get(index + 1).is_some_and(|next| next.is_call);
        let jumps: Vec<usize> = block.references.iter().copied().filter(|index| !is_call(index)).collect();
        let own = self.statements[block.instructions.start];
        jumps.len() + usize::from(block.is_fallen_into) > 1
            && jumps.iter().any(|index| own.is_none() || self.context(*index) != own)
    }

    /// For each selector, the dispatcher's `JUMPI`, and whether that is taken on a match.
    pub fn dispatches(&self) -> BTreeMap<u32, (u32, bool)> {
        let dispatch = |block: usize| {
            let last = self.program.blocks[block].instructions.end - 1;
            let [test @ .., _, jump] = self.program.instructions_of(block) else { return None };
            if jump.opcode != JUMPI || self.functions[last].is_some() {
                return None;
            }
            let selector = test.iter().rposition(|instruction| instruction.constant.is_some())?;
            let opcodes = test[selector + 1..].iter().map(|instruction| instruction.opcode);
            let taken = match opcodes.filter(|opcode| !(DUP1..=SWAP16).contains(opcode)).collect::<Vec<_>>()[..] {
                [EQ] => true,
                [EQ, ISZERO] | [SUB] | [XOR] => false,
                _ => return None,
            };
            Some((test[selector].constant?, (jump.counter, taken)))
        };
        // In reverse, so that the first test of a selector wins.
        (0..self.program.blocks.len()).rev().filter_map(dispatch).collect()
    }
}

/// What a block does on its own, such as dropping its variables, is no part of the statement around it. And through
/// the IR, any use of a number may get the origin of some literal that has the same value.
fn speaks_for_statement(origin: &str) -> bool {
    let is_number = origin.starts_with(|first: char| first.is_ascii_digit())
        && origin.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    !(is_number || origin.starts_with('{') || matches!(origin, "true" | "false"))
}
