//! Bytecode as instructions and basic blocks, with what its source map says of each.

use std::ops::Range;

use super::tokens::Span;
use crate::bytecode::operations;
use crate::opcode::{INVALID, JUMP, JUMPDEST, JUMPI, PUSH0, PUSH4, RETURN, REVERT, SELFDESTRUCT, STOP};

pub struct Program {
    pub instructions: Vec<Instruction>,
    pub blocks: Vec<Block>,
}

pub struct Instruction {
    pub counter: u32,
    pub opcode: u8,
    /// What it pushes, if that is four bytes at most.
    pub constant: Option<u32>,
    /// The block whose address it pushes.
    pub target: Option<usize>,
    pub block: usize,
    /// The number of a source file, and a part of that file.
    pub origin: Option<(u32, Span)>,
    /// Whether it jumps into a function.
    pub is_call: bool,
}

/// Starts at offset 0, at a `JUMPDEST` or after a `JUMPI`, as the blocks of a trace do.
#[derive(Default)]
pub struct Block {
    pub counter: u32,
    pub instructions: Range<usize>,
    /// The instructions that push its address.
    pub references: Vec<usize>,
    /// Whether the block before it runs on into it.
    pub is_fallen_into: bool,
    /// Whether every way on from it reverts.
    pub is_doomed: bool,
}

impl Program {
    /// With a source map, the data that follows the mapped instructions is left out.
    pub fn new(code: &[u8], source_map: Option<&str>) -> Self {
        let mut program = Self { instructions: Vec::new(), blocks: Vec::new() };
        let mut entries = source_map.map(entries);
        let mut previous = None;
        for operation in operations(code) {
            let Some((origin, is_call)) = entries.as_mut().map_or(Some((None, false)), Iterator::next) else { break };
            let (counter, opcode, index) = (operation.counter as u32, operation.opcode, program.instructions.len());
            if opcode == JUMPDEST || matches!(previous, None | Some(JUMPI)) {
                let is_fallen_into = previous.is_some_and(|opcode| !ends_block(opcode));
                program.blocks.push(Block { counter, instructions: index..index, is_fallen_into, ..Block::default() });
            } else if previous.is_some_and(ends_block) {
                continue;
            }
            let block = program.blocks.len() - 1;
            program.blocks[block].instructions.end += 1;
            let value = || operation.data.iter().fold(0, |value, byte| value << 8 | u32::from(*byte));
            let constant = (PUSH0..=PUSH4).contains(&opcode).then(value);
            program.instructions.push(Instruction { counter, opcode, constant, target: None, block, origin, is_call });
            previous = Some(opcode);
        }
        program.link();
        program.mark_doomed();
        program
    }

    pub fn instructions_of(&self, block: usize) -> &[Instruction] {
        &self.instructions[self.blocks[block].instructions.clone()]
    }

    /// The index of the instruction at a program counter.
    pub fn index_of(&self, counter: u32) -> Option<usize> {
        self.instructions.binary_search_by_key(&counter, |instruction| instruction.counter).ok()
    }

    /// The blocks that lead to this one. A call counts as leading to the place that it returns to.
    pub fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        let references = self.blocks[block].references.iter().map(|index| self.instructions[*index].block);
        references.chain(self.blocks[block].is_fallen_into.then(|| block - 1))
    }

    pub fn fall_through(&self, block: usize) -> Option<usize> {
        self.blocks.get(block + 1).filter(|next| next.is_fallen_into).map(|_| block + 1)
    }

    /// Where the `JUMPI` at `index` leads when it is taken, and when it is not.
    pub fn sides(&self, index: usize) -> Option<(usize, usize)> {
        let jump = Some(&self.instructions[index]).filter(|instruction| instruction.opcode == JUMPI)?;
        Some((self.instructions[index.checked_sub(1)?].target?, self.fall_through(jump.block)?))
    }

    /// For a `JUMPI` that reverts on just one side, whether it is taken on the other.
    pub fn jumps_to_pass(&self, index: usize) -> Option<bool> {
        let (taken, not_taken) = self.sides(index)?;
        (self.blocks[taken].is_doomed != self.blocks[not_taken].is_doomed).then(|| self.blocks[not_taken].is_doomed)
    }

    /// Marks `starts` and all that they lead to.
    pub fn reached_from(&self, starts: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut marks = vec![false; self.blocks.len()];
        let mut pending: Vec<usize> = starts.collect();
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut marks[block], true) {
                let targets = self.instructions_of(block).iter().filter_map(|instruction| instruction.target);
                pending.extend(targets.chain(self.fall_through(block)));
            }
        }
        marks
    }

    fn link(&mut self) {
        // A compiler pushes all addresses with one width, which tells them from most constants.
        let first_jump =
            self.instructions.windows(2).find(|pair| pair[1].opcode == JUMPI && pair[0].constant.is_some());
        let width = first_jump.map(|pair| pair[0].opcode);
        for index in 0..self.instructions.len() {
            let Instruction { opcode, constant: Some(counter), .. } = self.instructions[index] else { continue };
            let is_jumped_to = self.instructions.get(index + 1).is_some_and(|next| matches!(next.opcode, JUMP | JUMPI));
            if (is_jumped_to || Some(opcode) == width)
                && let Ok(block) = self.blocks.binary_search_by_key(&counter, |block| block.counter)
                && self.instructions_of(block)[0].opcode == JUMPDEST
            {
                self.instructions[index].target = Some(block);
                self.blocks[block].references.push(index);
            }
        }
    }

    /// Works back from the blocks that stop or return. What that does not reach is doomed.
    fn mark_doomed(&mut self) {
        let mut before = vec![Vec::new(); self.blocks.len()];
        // For each block, how many of its successors must yet turn out able to succeed.
        let mut wanted = Vec::new();
        for block in 0..self.blocks.len() {
            let instructions = self.instructions_of(block);
            let direct = instructions.iter().nth_back(1).and_then(|instruction| instruction.target);
            let (count, next) = match instructions[instructions.len() - 1].opcode {
                REVERT | INVALID => (1, [None, None]),
                STOP | RETURN | SELFDESTRUCT => (0, [None, None]),
                JUMPI => (direct.iter().count(), [direct, self.fall_through(block)]),
                // A call needs both its function and the place that it returns to, which is pushed first.
                JUMP => {
                    let next = [direct, instructions.iter().find_map(|instruction| instruction.target)];
                    (next.iter().flatten().count(), next)
                }
                _ => (1, [self.fall_through(block), None]),
            };
            next.into_iter().flatten().for_each(|next| before[next].push(block));
            wanted.push(count);
        }
        let mut pending: Vec<usize> = (0..wanted.len()).filter(|block| wanted[*block] == 0).collect();
        while let Some(block) = pending.pop() {
            for &earlier in &before[block] {
                pending.extend((wanted[earlier] == 1).then_some(earlier));
                wanted[earlier] = wanted[earlier].saturating_sub(1);
            }
        }
        self.blocks.iter_mut().zip(wanted).for_each(|(block, wanted)| block.is_doomed = wanted > 0);
    }
}

fn ends_block(opcode: u8) -> bool {
    matches!(opcode, STOP | JUMP | RETURN | REVERT | INVALID | SELFDESTRUCT)
}

/// Expands `start:length:file:jump;...`, in which an empty field repeats the one before, and -1 means none.
fn entries(source_map: &str) -> impl Iterator<Item = (Option<(u32, Span)>, bool)> {
    source_map.split(';').scan([""; 4], |fields, entry| {
        for (field, text) in fields.iter_mut().zip(entry.split(':')).filter(|(_, text)| !text.is_empty()) {
            *field = text;
        }
        let number = |index: usize| fields[index].parse::<u32>().ok();
        let origin = || Some((number(2)?, number(0)? as usize..number(0)? as usize + number(1)? as usize));
        Some((origin(), fields[3] == "i"))
    })
}
