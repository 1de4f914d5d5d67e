use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, Log, Selector, U256};

use crate::{Edge, Input, Taint};

/// What the tracer saw of one top-level call.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub call: Call,
    /// How many transactions the chain had applied before this call. It is the step in the labels that this call stores.
    pub step: u32,
    /// The `block.timestamp` that the call saw.
    pub time: u64,
    pub block_number: u64,
    pub outcome: Outcome,
    pub gas_used: u64,
    /// Every frame in the order of entry, so the first is the call itself.
    pub frames: Vec<Frame>,
    /// The start of each basic block that ran: offset 0, a `JUMPDEST`, or what follows a `JUMPI`. It may repeat.
    pub blocks: Vec<Location>,
    /// The `JUMPI`s in the order run. In a long trace, edges that it already holds are left out.
    pub branches: Vec<Branch>,
    pub reads: Vec<StorageAccess>,
    /// The stores that were not reverted.
    pub writes: Vec<StorageAccess>,
    pub def_use: Vec<DefUse>,
    pub preimages: Vec<Preimage>,
    pub logs: Vec<Log>,
    /// The step and input behind each position in the ring of [`Taint`].
    pub ring: Arc<Vec<(u32, Input)>>,
}

impl Trace {
    pub fn succeeded(&self) -> bool {
        self.outcome.is_success()
    }

    /// The branch that led into a `Panic(uint256)` or an `INVALID`, if the call ended in one.
    pub fn panic(&self) -> Option<&Branch> {
        const PANIC: [u8; 4] = [0x4e, 0x48, 0x7b, 0x71];
        let mut origin = self.frames.first()?;
        match &self.outcome {
            Outcome::Invalid => {}
            Outcome::Revert(data) if data.len() == 36 && data.starts_with(&PANIC) => {
                // A caller whose last call failed is taken to have passed the panic on.
                let last_call = |depth| self.frames.iter().rev().find(|frame| frame.depth <= depth + 1);
                while let Some(callee) = last_call(origin.depth)
                    .filter(|callee| callee.depth > origin.depth && !callee.succeeded && callee.code.is_some())
                {
                    origin = callee;
                }
            }
            _ => return None,
        }
        self.branches.iter().rfind(|branch| Some(branch.at.code) == origin.code)
    }

    /// This call as if it had reverted with `data` at its very end.
    pub fn reverted(mut self, data: Bytes) -> Self {
        if let Some(frame) = self.frames.first_mut() {
            frame.succeeded = false;
        }
        Self { outcome: Outcome::Revert(data), writes: Vec::new(), logs: Vec::new(), ..self }
    }

    /// The inputs of earlier transactions in `taint`, each with its step.
    pub fn earlier_inputs(&self, taint: Taint) -> impl Iterator<Item = (u32, Input)> {
        taint.labels().filter_map(|label| self.ring.get(label).copied())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Call {
    pub from: Address,
    /// None for a creation.
    pub to: Option<Address>,
    pub value: U256,
    pub data: Bytes,
}

impl Call {
    pub fn selector(&self) -> Option<Selector> {
        self.data.get(..4).map(Selector::from_slice)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Success(Bytes),
    Revert(Bytes),
    OutOfGas,
    /// The `INVALID` opcode, which is how old compilers fail an `assert`.
    Invalid,
    /// Any other halt, or the reason why the call could not start.
    Failure(String),
}

impl Outcome {
    pub fn is_success(&self) -> bool {
        matches!(self, Self::Success(_))
    }
}

impl Default for Outcome {
    fn default() -> Self {
        Self::Success(Bytes::new())
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    pub depth: u16,
    /// None where no code ran: a plain account or a precompile.
    pub code: Option<CodeId>,
    /// The owner of the storage, which under `DELEGATECALL` is not the owner of the code.
    pub address: Address,
    pub caller: Address,
    pub is_creation: bool,
    /// The calldata, cut short if it is huge. Empty for a creation.
    pub input: Bytes,
    pub value: U256,
    pub succeeded: bool,
    /// The offset of the last instruction that ran.
    pub last_counter: u32,
}

/// Names a piece of code. Instances that differ only in their immutables or constructor arguments share one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CodeId(pub u64);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    pub code: CodeId,
    /// The program counter.
    pub counter: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub at: Location,
    pub taken: bool,
    /// A hash of the internal calls that led here, which tells apart the callers of a shared check.
    pub context: u32,
    pub comparison: Comparison,
}

impl Branch {
    pub fn edge(&self) -> Edge {
        Edge { at: self.at, taken: self.taken }
    }
}

/// The test that decided a branch. A condition that no comparison made is an `Equal` test against zero.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub operator: Operator,
    pub left: U256,
    pub right: U256,
    pub left_taint: Taint,
    pub right_taint: Taint,
}

impl Comparison {
    pub fn taint(&self) -> Taint {
        self.left_taint | self.right_taint
    }
}

/// `GT` and `SGT` are recorded as their mirror images. A `SUB` or `XOR` that decides a branch is an `Equal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Less,
    SignedLess,
}

#[derive(Clone, Copy, Debug)]
pub struct StorageAccess {
    pub at: Location,
    pub address: Address,
    pub slot: U256,
    pub value: U256,
    pub taint: Taint,
}

/// A store, and a load in a later call that read what it wrote. Not keyed by slot, so their number is bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefUse {
    pub store: Location,
    pub load: Location,
}

/// A `KECCAK256` and what went into it.
#[derive(Clone, Debug)]
pub struct Preimage {
    pub hash: B256,
    pub bytes: Bytes,
}
