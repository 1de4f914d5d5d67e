//! Runs a transaction's instructions and records what they do.
//!
//! Each word on the stack has a shadow that says which inputs it came from, and so has each byte of memory, calldata
//! and return data, and each slot and balance. Only data flow counts: a value is not tainted by the branches that led
//! to it.

mod cells;
mod condition;
mod hashes;
mod record;
mod scope;
mod shadow;
mod spans;
mod step;

use std::sync::Arc;

use alloy_primitives::{Address, Bytes, Log, U256};
use revm::bytecode::Bytecode;
use revm::bytecode::opcode::JUMPDEST;
use revm::handler::FrameResult;
use revm::interpreter::{CallInput, CallInputs, FrameInput, Interpreter, InterpreterAction};
use revm::state::EvmState;
use sungari_model::{Frame, Location, Taint, Trace};

use self::cells::Cells;
use self::condition::Comparisons;
use self::hashes::SlotHashes;
use self::record::Record;
use self::scope::{Arguments, Scope};
use self::step::Stepper;
use crate::machine::{Context, Instructions};
use crate::state::Changes;
use crate::{Code, State};

const LONGEST_INPUT: usize = 4096;

#[derive(Default)]
pub(crate) struct Tracer {
    /// Those past `depth` are kept for their buffers.
    scopes: Vec<Scope>,
    depth: usize,
    /// What the running frame hands to the one that it is starting.
    outgoing: Arguments,
    cells: Cells,
    comparisons: Comparisons,
    slot_hashes: SlotHashes,
    record: Record,
    /// What the frames that halted had left. It counts as used, though it bought no work.
    pub forfeited_gas: u64,
}

impl Tracer {
    /// A frame begins. It may turn out to have no code.
    pub fn enter(&mut self, input: &FrameInput, context: &Context) {
        let (mut frame, moved) = describe(input, context);
        frame.depth = self.depth as u16;
        if self.depth == 0 {
            self.forfeited_gas = 0;
            self.outgoing.set_top_level(context.tx.kind.is_call().then(|| context.tx.data.len()));
        }
        if self.depth == self.scopes.len() {
            self.scopes.push(Scope::new());
        }
        let scope = &mut self.scopes[self.depth];
        scope.reset(&mut self.outgoing, frame.is_creation);
        scope.cell_checkpoint = self.cells.checkpoint();
        scope.write_checkpoint = self.record.write_checkpoint();
        // Otherwise every transaction would spend a label on a value of zero.
        scope.moved = if moved.is_some_and(|value| self.depth > 0 || !value.is_zero()) {
            scope.arguments.value
        } else {
            Taint::NONE
        };
        self.cells.taint_balance(state(context), frame.caller, scope.moved);
        if let FrameInput::Call(call) = input {
            scope.callee = call.bytecode_address;
            self.cells.taint_balance(state(context), call.target_address, scope.moved);
        }
        scope.frame = self.record.add_frame(frame);
        self.depth += 1;
    }

    /// The frame that has just begun has code.
    pub fn start_code(&mut self, interpreter: &Interpreter, context: &Context) {
        let code = running_code(state(context), &interpreter.bytecode, interpreter.input.bytecode_address);
        let scope = &mut self.scopes[self.depth - 1];
        let address = interpreter.input.target_address;
        if scope.is_creation {
            self.cells.taint_balance(state(context), address, scope.moved);
        }
        if let Some(frame) = self.record.frame(scope.frame) {
            frame.code = Some(code.id);
            frame.address = address;
        }
        if code.bytes.first().is_some_and(|&opcode| opcode != JUMPDEST) {
            self.record.add_block(Location { code: code.id, counter: 0 });
        }
        scope.code = Some(code);
    }

    /// Runs the innermost frame until it ends or starts another.
    pub fn run(
        &mut self,
        interpreter: &mut Interpreter,
        instructions: &Instructions,
        context: &mut Context,
    ) -> InterpreterAction {
        let scope = &mut self.scopes[self.depth - 1];
        let code = scope.code.take().expect("only a frame with code runs");
        let Self { outgoing, cells, comparisons, slot_hashes, record, .. } = self;
        let stepper = Stepper {
            interpreter,
            instructions,
            context,
            code: &code,
            scope,
            outgoing,
            cells,
            comparisons,
            slot_hashes,
            record,
        };
        let action = stepper.run();
        scope.code = Some(code);
        action
    }

    /// The innermost frame has ended.
    pub fn leave(&mut self, result: &FrameResult) {
        self.depth -= 1;
        let (outer, inner) = self.scopes.split_at_mut(self.depth);
        let scope = &mut inner[0];
        let succeeded = result.instruction_result().is_ok();
        if let Some(frame) = self.record.frame(scope.frame) {
            frame.succeeded = succeeded;
        }
        if !result.instruction_result().is_ok_or_revert() {
            self.forfeited_gas += result.gas().remaining();
        }
        if !succeeded {
            self.cells.revert(scope.cell_checkpoint);
            self.record.revert_writes(scope.write_checkpoint);
        }
        if let Some(parent) = outer.last_mut() {
            parent.receive(scope, result);
        }
    }

    /// Completes the trace, and gets ready for the next transaction.
    pub fn finish(&mut self, trace: &mut Trace, logs: &[Log], accounts: EvmState) -> Changes {
        self.record.move_into(trace, logs);
        self.comparisons.clear();
        self.cells.take_changes(accounts)
    }
}

/// `owner` is None for creation code. Neither that, nor what the running transaction has deployed, nor the target of a
/// delegation is the owner's code in the state.
fn running_code(state: &State, bytecode: &Bytecode, owner: Option<Address>) -> Arc<Code> {
    let known = owner.and_then(|owner| state.code(owner)).filter(|code| code.hash() == bytecode.hash_slow());
    known.unwrap_or_else(|| state.codes().add(bytecode.clone(), owner.is_none()))
}

/// The state before the transaction.
fn state(context: &Context) -> &State {
    &context.journaled_state.database.0.0
}

/// Returns what is known of a frame before it starts, and the value that it moves, unless it is of a kind that cannot.
fn describe(input: &FrameInput, context: &Context) -> (Frame, Option<U256>) {
    let frame = |address, caller, value, input, is_creation| Frame {
        depth: 0,
        code: None,
        address,
        caller,
        is_creation,
        input,
        value,
        succeeded: false,
        last_counter: 0,
    };
    match input {
        FrameInput::Call(call) => {
            let input = calldata(call, context);
            (frame(call.target_address, call.caller, call.value.get(), input, false), call.value.transfer())
        }
        FrameInput::Create(creation) => {
            (frame(Address::ZERO, creation.caller(), creation.value(), Bytes::new(), true), Some(creation.value()))
        }
        FrameInput::Empty => unreachable!("revm starts only calls and creations"),
    }
}

fn calldata(call: &CallInputs, context: &Context) -> Bytes {
    let kept = ..call.input.len().min(LONGEST_INPUT);
    match &call.input {
        CallInput::Bytes(bytes) => bytes.slice(kept),
        shared => Bytes::copy_from_slice(&shared.as_bytes(context)[kept]),
    }
}
