use alloy_primitives::{Address, U256};
use revm::bytecode::opcode::*;
use revm::interpreter::instructions::{bitwise, control, stack};
use revm::interpreter::interpreter::EthInterpreter;
use revm::interpreter::interpreter_types::{Jumps, LoopControl};
use revm::interpreter::{InstructionContext, InstructionResult, Interpreter, InterpreterAction};
use sungari_model::{Branch, DefUse, Edge, Input, Location, Operator, StorageAccess, Taint};

use super::cells::{Cells, Place};
use super::condition::{self, Comparisons};
use super::hashes::SlotHashes;
use super::record::Record;
use super::scope::{Arguments, Scope};
use super::shadow::{Operand, Shadow};
use super::spans::Spans;
use super::state;
use crate::Code;
use crate::machine::{Context, Instructions};
use crate::state::Slot;

/// An error is anything that stops the frame, even for a while: a halt, a return or a call.
type Flow = Result<(), InstructionResult>;
type Operation<'a> = InstructionContext<'a, Context, EthInterpreter>;

/// Has revm execute the instructions of one frame, and keeps the shadows in step.
///
/// Operands are numbered from the top of the stack, and are read before their instruction runs. Shadows on the stack
/// may change then too, but memory and storage only once it has succeeded, which also proves its offsets sane.
pub(super) struct Stepper<'a> {
    pub interpreter: &'a mut Interpreter,
    pub instructions: &'a Instructions,
    pub context: &'a mut Context,
    pub code: &'a Code,
    pub scope: &'a mut Scope,
    pub outgoing: &'a mut Arguments,
    pub cells: &'a mut Cells,
    pub comparisons: &'a mut Comparisons,
    pub slot_hashes: &'a mut SlotHashes,
    pub record: &'a mut Record,
}

impl Stepper<'_> {
    pub fn run(mut self) -> InterpreterAction {
        let (counter, reason) = loop {
            let counter = self.interpreter.bytecode.pc();
            if let Err(reason) = self.step(counter) {
                break (counter, reason);
            }
        };
        if let Some(frame) = self.record.frame(self.scope.frame) {
            frame.last_counter = counter as u32;
        }
        if self.interpreter.bytecode.action().is_none() {
            self.interpreter.halt(reason);
        }
        self.interpreter.take_next_action()
    }

    #[inline(always)]
    fn step(&mut self, counter: usize) -> Flow {
        let opcode = self.interpreter.bytecode.opcode();
        match opcode {
            PUSH1 => {
                self.put(0, self.constant(counter));
                self.execute_inline(PUSH1, stack::push::<1, _, _>)
            }
            PUSH2 => {
                self.put(0, self.constant(counter));
                self.execute_inline(PUSH2, stack::push::<2, _, _>)
            }
            PUSH0 | PUSH3..=PUSH32 => self.replace(0, self.constant(counter)),
            DUP1..=DUP16 => {
                let operand = usize::from(opcode - DUP1);
                self.put(0, self.shadow(operand));
                self.execute_inline(DUP1, |Operation { interpreter, .. }| {
                    interpreter.stack.dup(operand + 1).then_some(()).ok_or(InstructionResult::StackOverflow)
                })
            }
            SWAP1..=SWAP16 => {
                let operand = usize::from(opcode - SWAP1) + 1;
                self.scope.stack.swap(self.position(0), self.position(operand));
                self.execute_inline(SWAP1, |Operation { interpreter, .. }| {
                    interpreter.stack.swap(operand).then_some(()).ok_or(InstructionResult::StackUnderflow)
                })
            }
            POP => self.execute_inline(POP, stack::pop),
            JUMP => self.execute_inline(JUMP, control::jump),
            JUMPDEST => {
                self.record.add_block(self.location(counter));
                self.execute_inline(JUMPDEST, |_| Ok(()))
            }
            JUMPI => self.branch(counter),

            ADD | MUL | MOD | EXP | SHL => self.replace(2, Shadow::of(self.taint(0) | self.taint(1))),
            LT => self.combine(|comparisons, a, b| comparisons.less(Operator::Less, a, b)),
            GT => self.combine(|comparisons, a, b| comparisons.less(Operator::Less, b, a)),
            SLT => self.combine(|comparisons, a, b| comparisons.less(Operator::SignedLess, a, b)),
            SGT => self.combine(|comparisons, a, b| comparisons.less(Operator::SignedLess, b, a)),
            EQ => self.combine(Comparisons::equal),
            SUB | XOR => self.combine(Comparisons::differ),
            ISZERO => {
                let shadow = self.comparisons.negate(operand(self.interpreter, self.scope, 0));
                self.put(1, shadow);
                self.execute_inline(ISZERO, bitwise::iszero)
            }
            AND => self.combine(|_, a, b| {
                let shadow = Shadow { condition: condition::and(a, b), ..a.bytewise(b) };
                if a.is_cut_to_head_by(b) || b.is_cut_to_head_by(a) { Shadow::default() } else { shadow }
            }),
            OR => self.combine(|_, a, b| Shadow { condition: condition::or(a, b), ..a.bytewise(b) }),
            DIV => self.combine(|_, word, divisor| unless_clean(word.is_cut_to_head_by(divisor), word, divisor)),
            SHR => self.combine(|_, bits, word| unless_clean(word.is_shifted_to_head_by(bits), word, bits)),

            MLOAD => self.replace(1, self.scope.memory.word(self.offset(0), self.taint(0))),
            MSTORE => {
                let (offset, word) = (self.offset(0), self.shadow(1));
                self.execute().map(|()| self.scope.memory.set_word(offset, word))
            }
            _ => self.rare_step(opcode, counter),
        }
    }

    /// Kept apart so that the loop stays small.
    #[inline(never)]
    fn rare_step(&mut self, opcode: u8, counter: usize) -> Flow {
        let Scope { arguments, returned, is_creation, .. } = &*self.scope;
        match opcode {
            ORIGIN => self.push(Taint::of(Input::Sender)),
            CALLER => self.push(arguments.caller),
            CALLVALUE => self.push(arguments.value),
            TIMESTAMP => self.push(Taint::of(Input::Time)),
            // `DIFFICULTY` is `PREVRANDAO`, which this chain computes from the number.
            NUMBER | DIFFICULTY => self.push(Taint::of(Input::BlockNumber)),
            SELFBALANCE => self.push(self.balance_taint(self.address())),
            BALANCE => self.replace(1, Shadow::of(self.balance_taint(self.account(0)) | self.taint(0))),
            SELFDESTRUCT => {
                self.cells.taint_balance(state(self.context), self.account(0), self.balance_taint(self.address()));
                self.execute()
            }

            CALLDATALOAD if !is_creation => self.replace(1, arguments.data.bytes.word(self.offset(0), self.taint(0))),
            CALLDATASIZE if !is_creation => self.push(arguments.data.size),
            CODESIZE if *is_creation => self.push(arguments.data.size),
            RETURNDATASIZE => self.push(returned.size),
            CALLDATACOPY | CODECOPY | EXTCODECOPY | RETURNDATACOPY | MCOPY => self.copy(opcode),
            MSTORE8 => {
                let (offset, taint) = (self.offset(0), self.taint(1));
                self.execute().map(|()| self.scope.memory.set(offset, 1, taint))
            }
            KECCAK256 => self.hash(),

            SLOAD => self.load(counter),
            SSTORE => self.store(counter),
            TLOAD => {
                let stored = self.cells.taint(Place::Transient(self.address(), self.value(0)));
                self.replace(1, Shadow::of(stored.unwrap_or_default() | self.taint(0)))
            }
            TSTORE => {
                let place = Place::Transient(self.address(), self.value(0));
                let slot = Slot { taint: self.taint(0) | self.taint(1), ..Slot::default() };
                self.execute().map(|()| self.cells.write(place, slot))
            }

            CALL | CALLCODE => self.call(7, Taint::NONE, self.taint(2)),
            DELEGATECALL => self.call(6, arguments.caller, arguments.value),
            STATICCALL => self.call(6, Taint::NONE, Taint::NONE),
            CREATE | CREATE2 => self.create(opcode == CREATE2),
            RETURN | REVERT => {
                let (offset, size, size_taint) = (self.offset(0), self.offset(1), self.taint(1));
                self.scope.output.bytes.copy(0, &self.scope.memory, offset, size, Taint::NONE);
                self.scope.output.size = size_taint;
                self.execute()
            }
            _ => match OpCode::info_by_op(opcode).filter(|info| info.outputs() == 1) {
                Some(info) => {
                    let inputs = info.inputs().into();
                    self.replace(inputs, Shadow::of((0..inputs).fold(Taint::NONE, |all, n| all | self.taint(n))))
                }
                None => self.execute(),
            },
        }
    }

    #[inline(always)]
    fn constant(&self, counter: usize) -> Shadow {
        let return_push = if self.code.pushes_return_address(counter) { counter as u32 + 1 } else { 0 };
        Shadow { return_push, ..Shadow::default() }
    }

    #[inline]
    fn branch(&mut self, counter: usize) -> Flow {
        let (value, shadow) = (self.value(1), self.shadow(1));
        let below = self.position(1);
        let flow = self.execute_inline(JUMPI, control::jumpi);
        // Early compilers throw by jumping to an invalid target.
        if matches!(flow, Ok(()) | Err(InstructionResult::InvalidJump)) {
            let (at, taken) = (self.location(counter), !value.is_zero());
            self.record.add_branch(Edge { at, taken }, || {
                let comparison = self.comparisons.behind(Operand { value: &value, shadow: &shadow });
                Branch { at, taken, context: self.scope.stack.context(below), comparison }
            });
            if !taken && self.interpreter.bytecode.opcode() != JUMPDEST {
                self.record.add_block(self.location(counter + 1));
            }
        }
        flow
    }

    fn copy(&mut self, opcode: u8) -> Flow {
        // `EXTCODECOPY` has an account before the operands that all of them share.
        let first = usize::from(opcode == EXTCODECOPY);
        let [to, from, size] = [0, 1, 2].map(|n| self.offset(first + n));
        let extra = self.taint(first + 1) | if first == 1 { self.taint(0) } else { Taint::NONE };
        self.execute()?;
        let Scope { memory, arguments, returned, is_creation, .. } = &mut *self.scope;
        match (opcode, is_creation) {
            (CALLDATACOPY, false) | (CODECOPY, true) => memory.copy(to, &arguments.data.bytes, from, size, extra),
            (RETURNDATACOPY, _) => memory.copy(to, &returned.bytes, from, size, extra),
            (MCOPY, _) => {
                let mut source = Spans::default();
                source.copy(0, memory, from, size, Taint::NONE);
                memory.copy(to, &source, 0, size, extra);
            }
            _ => memory.set(to, size, extra),
        }
        Ok(())
    }

    fn hash(&mut self) -> Flow {
        let (offset, size) = (self.offset(0), self.offset(1));
        self.put(2, Shadow::of(self.scope.memory.taint(offset, size) | self.taint(0) | self.taint(1)));
        // Solidity finds the slots of mappings and arrays by hashing one or two words at the start of memory.
        let is_slot = offset == 0 && (size == 32 || size == 64);
        if is_slot && size <= self.interpreter.memory.len() && self.interpreter.stack.len() >= 2 {
            let hash = self.slot_hashes.hash(&self.interpreter.memory.slice_len(0, size));
            return self.execute_inline(KECCAK256, |Operation { interpreter, host }| {
                let is_paid = interpreter.gas.record_regular_cost(host.cfg.gas_params.keccak256_cost(size));
                is_paid.then_some(()).ok_or(InstructionResult::OutOfGas)?;
                interpreter.stack.pop()?;
                interpreter.stack.set(0, hash)
            });
        }
        self.execute()?;
        if size == 0 {
            self.record.add_preimage(self.value(0).into(), &[]);
        } else if !is_slot {
            self.record.add_preimage(self.value(0).into(), &self.interpreter.memory.slice_len(offset, size));
        }
        Ok(())
    }

    fn load(&mut self, counter: usize) -> Flow {
        let (at, address, slot) = (self.location(counter), self.address(), self.value(0));
        let (stored, store) = match self.cells.taint(Place::Storage(address, slot)) {
            Some(taint) => (taint, None),
            None => state(self.context).slot(address, slot).map(|slot| (slot.taint, slot.store)).unwrap_or_default(),
        };
        let taint = stored | self.taint(0);
        self.replace(1, Shadow::of(taint))?;
        self.record.add_read(StorageAccess { at, address, slot, value: self.value(0), taint });
        if let Some(store) = store {
            self.record.add_def_use(DefUse { store, load: at });
        }
        Ok(())
    }

    fn store(&mut self, counter: usize) -> Flow {
        let (at, address, slot, value) = (self.location(counter), self.address(), self.value(0), self.value(1));
        let taint = self.taint(0) | self.taint(1);
        self.execute()?;
        self.cells.write(Place::Storage(address, slot), Slot { value, taint, store: Some(at) });
        self.record.add_write(StorageAccess { at, address, slot, value, taint });
        Ok(())
    }

    /// The last four of a call's `inputs` say where its calldata is, and where its output goes.
    fn call(&mut self, inputs: usize, caller: Taint, value: Taint) -> Flow {
        self.hand_over(inputs - 4, caller, value, self.taint(1));
        self.replace(inputs, Shadow::default())
    }

    fn create(&mut self, is_salted: bool) -> Flow {
        self.hand_over(1, Taint::NONE, self.taint(0), Taint::NONE);
        if is_salted {
            let code = &self.outgoing.data;
            self.replace(4, Shadow::of(code.bytes.taint(0, usize::MAX) | code.size | self.taint(3)))
        } else {
            self.replace(3, Shadow::default())
        }
    }

    /// Operand `data` is the offset of the new frame's data, and the next is its size.
    fn hand_over(&mut self, data: usize, caller: Taint, value: Taint, callee: Taint) {
        let (offset, size, size_taint) = (self.offset(data), self.offset(data + 1), self.taint(data + 1));
        let outgoing = &mut *self.outgoing;
        outgoing.data.clear();
        outgoing.data.bytes.copy(0, &self.scope.memory, offset, size, Taint::NONE);
        outgoing.data.size = size_taint;
        (outgoing.caller, outgoing.value, outgoing.callee) = (caller, value, callee);
    }

    /// The top-level value counts even when it is zero, which leaves no mark on the balances.
    fn balance_taint(&self, address: Address) -> Taint {
        let transaction = &self.context.tx;
        let is_party = transaction.caller == address || transaction.kind.to() == Some(&address);
        let value = if is_party { Taint::of(Input::Value) } else { Taint::NONE };
        self.cells.balance_taint(state(self.context), address) | value
    }

    #[inline(always)]
    fn execute(&mut self) -> Flow {
        self.interpreter.step(self.instructions.instruction_table(), self.instructions.gas_table(), self.context)
    }

    /// Does what `execute` does, but spares the commonest instructions a second dispatch.
    #[inline(always)]
    fn execute_inline(&mut self, opcode: u8, instruction: impl FnOnce(Operation) -> Flow) -> Flow {
        self.interpreter.bytecode.relative_jump(1);
        if self.interpreter.gas.record_cost_unsafe(self.instructions.gas_table()[usize::from(opcode)].into()) {
            return Err(InstructionResult::OutOfGas);
        }
        instruction(InstructionContext { interpreter: self.interpreter, host: self.context })
    }

    /// Executes an instruction that pops `inputs` words and pushes one with this shadow.
    #[inline(always)]
    fn replace(&mut self, inputs: usize, shadow: Shadow) -> Flow {
        self.put(inputs, shadow);
        self.execute()
    }

    #[inline(always)]
    fn put(&mut self, inputs: usize, shadow: Shadow) {
        self.scope.stack[self.interpreter.stack.len().wrapping_sub(inputs)] = shadow;
    }

    fn push(&mut self, taint: Taint) -> Flow {
        self.replace(0, Shadow::of(taint))
    }

    /// Executes an instruction that makes one word of two.
    #[inline(always)]
    fn combine(&mut self, rule: impl FnOnce(&mut Comparisons, Operand, Operand) -> Shadow) -> Flow {
        let (interpreter, scope) = (&*self.interpreter, &*self.scope);
        let shadow = rule(self.comparisons, operand(interpreter, scope, 0), operand(interpreter, scope, 1));
        self.replace(2, shadow)
    }

    #[inline(always)]
    fn position(&self, operand: usize) -> usize {
        self.interpreter.stack.len().wrapping_sub(operand + 1)
    }

    #[inline(always)]
    fn shadow(&self, operand: usize) -> Shadow {
        self.scope.stack[self.position(operand)]
    }

    #[inline(always)]
    fn taint(&self, operand: usize) -> Taint {
        self.shadow(operand).taint
    }

    #[inline(always)]
    fn value(&self, number: usize) -> U256 {
        *operand(self.interpreter, self.scope, number).value
    }

    #[inline(always)]
    fn offset(&self, operand: usize) -> usize {
        self.value(operand).saturating_to()
    }

    fn account(&self, operand: usize) -> Address {
        Address::from_word(self.value(operand).into())
    }

    fn address(&self) -> Address {
        self.interpreter.input.target_address
    }

    #[inline(always)]
    fn location(&self, counter: usize) -> Location {
        Location { code: self.code.id, counter: counter as u32 }
    }
}

/// A missing operand reads as zero, for its instruction is about to fail.
#[inline(always)]
fn operand<'a>(interpreter: &'a Interpreter, scope: &'a Scope, number: usize) -> Operand<'a> {
    let position = interpreter.stack.len().wrapping_sub(number + 1);
    Operand { value: interpreter.stack.data().get(position).unwrap_or(&U256::ZERO), shadow: &scope.stack[position] }
}

#[inline(always)]
fn unless_clean(is_clean: bool, first: Operand, second: Operand) -> Shadow {
    Shadow::of(if is_clean { Taint::NONE } else { first.shadow.taint | second.shadow.taint })
}
