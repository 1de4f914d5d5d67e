use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::{B256, Bytes, keccak256};
use parking_lot::RwLock;
use revm::bytecode::Bytecode;
use revm::bytecode::opcode::{CODESIZE, DUP1, INVALID, JUMP, JUMPDEST, PUSH1, PUSH3, PUSH32, RETURN};
use sungari_model::CodeId;

/// A piece of code, and what the tracer needs to know of it.
#[derive(Debug)]
pub struct Code {
    pub id: CodeId,
    /// Those of one instance, with its immutables or constructor arguments.
    pub bytes: Bytes,
    pub is_creation: bool,
    pub(crate) bytecode: Bytecode,
    /// For each offset, whether the instruction there pushes what looks like the return address of an internal call.
    return_pushes: Vec<bool>,
}

/// Every piece of code that was deployed or ran. A chain shares it with all its snapshots and states.
#[derive(Clone, Debug, Default)]
pub struct Codes(Arc<RwLock<BTreeMap<CodeId, Arc<Code>>>>);

impl Codes {
    /// The first instance that was seen.
    pub fn get(&self, id: CodeId) -> Option<Arc<Code>> {
        self.0.read().get(&id).cloned()
    }

    /// Sorted by id.
    pub fn all(&self) -> Vec<Arc<Code>> {
        self.0.read().values().cloned().collect()
    }

    pub(crate) fn add(&self, bytecode: Bytecode, is_creation: bool) -> Arc<Code> {
        let bytes = bytecode.original_bytes();
        let (id, return_pushes) = (identify(&bytes, is_creation), return_pushes(&bytes));
        let code = Arc::new(Code { id, bytes, is_creation, bytecode, return_pushes });
        self.0.write().entry(id).or_insert_with(|| code.clone());
        code
    }
}

impl Code {
    /// The hash that `EXTCODEHASH` gives. It is computed once.
    pub(crate) fn hash(&self) -> B256 {
        self.bytecode.hash_slow()
    }

    #[inline]
    pub(crate) fn pushes_return_address(&self, counter: usize) -> bool {
        self.return_pushes.get(counter) == Some(&true)
    }
}

struct Instruction<'a> {
    counter: usize,
    opcode: u8,
    immediate: &'a [u8],
}

impl Instruction<'_> {
    /// What it pushes, if that is short enough to be an offset in the code.
    fn pushed_offset(&self) -> Option<usize> {
        let offset = || self.immediate.iter().fold(0, |offset, &byte| offset << 8 | usize::from(byte));
        (PUSH1..=PUSH3).contains(&self.opcode).then(offset)
    }
}

fn instructions(code: &[u8]) -> impl Iterator<Item = Instruction<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let counter = next;
        let opcode = *code.get(counter)?;
        let size = if (PUSH1..=PUSH32).contains(&opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        next = code.len().min(counter + 1 + size);
        Some(Instruction { counter, opcode, immediate: &code[counter + 1..next] })
    })
}

/// An internal call ends in a `JUMP`, and comes back to the `JUMPDEST` right after it.
fn return_pushes(code: &[u8]) -> Vec<bool> {
    let mut pushes = vec![false; code.len()];
    for instruction in instructions(code) {
        let around = instruction.pushed_offset().and_then(|target| code.get(target.checked_sub(1)?..=target));
        pushes[instruction.counter] = around == Some(&[JUMP, JUMPDEST]);
    }
    pushes
}

fn identify(code: &[u8], is_creation: bool) -> CodeId {
    let end = is_creation.then(|| declared_size(code).or_else(|| end_of_metadata(code))).flatten();
    let code = &code[..end.unwrap_or(code.len())];
    let mut masked = code.to_vec();
    // Solidity writes each immutable into a `PUSH32`.
    for instruction in instructions(code).filter(|instruction| instruction.opcode == PUSH32) {
        masked[instruction.counter + 1..][..instruction.immediate.len()].fill(0);
    }
    masked.push(is_creation.into());
    CodeId(keccak256(masked)[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte)))
}

/// A constructor measures its arguments by pushing the size of the code without them, just before a `CODESIZE`.
fn declared_size(code: &[u8]) -> Option<usize> {
    let mut pushed = None;
    for instruction in instructions(code) {
        match instruction.opcode {
            RETURN | INVALID => break,
            CODESIZE => return pushed.filter(|size| (instruction.counter..=code.len()).contains(size)),
            DUP1 => {}
            _ => pushed = instruction.pushed_offset(),
        }
    }
    None
}

/// Solidity's metadata is a small CBOR map followed by its length in two bytes. Arguments come after the last one.
fn end_of_metadata(code: &[u8]) -> Option<usize> {
    const FIRST_KEYS: [&[u8]; 3] = [b"\x64ipfs", b"\x65bzzr", b"\x64solc"];
    (2..=code.len()).rev().find(|&end| {
        let length = usize::from(u16::from_be_bytes([code[end - 2], code[end - 1]]));
        let metadata = (end - 2).checked_sub(length).map(|start| &code[start..end - 2]);
        matches!(metadata, Some([0xa1..=0xa4, rest @ ..]) if FIRST_KEYS.iter().any(|key| rest.starts_with(key)))
    })
}
