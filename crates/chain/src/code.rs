use std::collections::BTreeMap;
use std::ops::Range;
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
    analysis: Arc<Analysis>,
}

/// What the instances of a piece of code have in common.
#[derive(Debug)]
struct Analysis {
    id: CodeId,
    /// Those of the first instance, without constructor arguments.
    bytes: Bytes,
    /// The ranges outside the operands of `PUSH32`, which is where Solidity writes immutables.
    fixed: Vec<Range<usize>>,
    /// For each offset, whether the instruction there pushes what looks like the return address of an internal call.
    return_pushes: Vec<bool>,
}

/// Every piece of code that was deployed or ran. A chain shares it with all its snapshots and states.
#[derive(Clone, Debug, Default)]
pub struct Codes(Arc<RwLock<Registry>>);

#[derive(Debug, Default)]
struct Registry {
    by_id: BTreeMap<CodeId, Arc<Code>>,
    /// The latest of each size, and of whether it is creation code, so that a factory's products are analysed once.
    analyses: BTreeMap<(usize, bool), Arc<Analysis>>,
}

impl Codes {
    /// The first instance that was seen.
    pub fn get(&self, id: CodeId) -> Option<Arc<Code>> {
        self.0.read().by_id.get(&id).cloned()
    }

    /// Sorted by id.
    pub fn all(&self) -> Vec<Arc<Code>> {
        self.0.read().by_id.values().cloned().collect()
    }

    pub(crate) fn add(&self, bytecode: Bytecode, is_creation: bool) -> Arc<Code> {
        let bytes = bytecode.original_bytes();
        let end = is_creation.then(|| declared_size(&bytes).or_else(|| end_of_metadata(&bytes))).flatten();
        let body = bytes.slice(..end.unwrap_or(bytes.len()));
        let key = (body.len(), is_creation);
        let instance =
            |analysis: Arc<Analysis>| Arc::new(Code { id: analysis.id, bytes, is_creation, bytecode, analysis });
        if let Some(analysis) = self.0.read().analyses.get(&key).filter(|analysis| analysis.fits(&body)) {
            return instance(analysis.clone());
        }
        let code = instance(Arc::new(Analysis::new(body, is_creation)));
        let mut registry = self.0.write();
        registry.analyses.insert(key, code.analysis.clone());
        registry.by_id.entry(code.id).or_insert_with(|| code.clone());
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
        self.analysis.return_pushes.get(counter) == Some(&true)
    }
}

impl Analysis {
    fn new(bytes: Bytes, is_creation: bool) -> Self {
        let (mut fixed, mut start) = (Vec::new(), 0);
        let mut masked = bytes.to_vec();
        for instruction in instructions(&bytes).filter(|instruction| instruction.opcode == PUSH32) {
            fixed.push(start..instruction.counter + 1);
            start = instruction.counter + 1 + instruction.immediate.len();
            masked[instruction.counter + 1..start].fill(0);
        }
        fixed.push(start..bytes.len());
        masked.push(is_creation.into());
        let id = CodeId(keccak256(masked)[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte)));
        Self { id, fixed, return_pushes: return_pushes(&bytes), bytes }
    }

    /// `bytes` has the same size.
    fn fits(&self, bytes: &[u8]) -> bool {
        self.fixed.iter().all(|range| self.bytes[range.clone()] == bytes[range.clone()])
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
