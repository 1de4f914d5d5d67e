use alloy_primitives::Log;
use revm::handler::FrameResult;
use revm::interpreter::{FrameInput, Interpreter, InterpreterAction};
use revm::state::EvmState;
use sungari_model::Trace;

use crate::machine::{Context, Instructions};
use crate::state::{Changes, Slot};

#[derive(Default)]
pub(crate) struct Tracer {}

impl Tracer {
    pub fn enter(&mut self, _: &FrameInput, _: &Context) {}
    pub fn start_code(&mut self, _: &Interpreter, _: &Context) {}
    pub fn leave(&mut self, _: &FrameResult) {}
    pub fn run(
        &mut self,
        interpreter: &mut Interpreter,
        table: &Instructions,
        context: &mut Context,
    ) -> InterpreterAction {
        interpreter.run_plain(table.instruction_table(), table.gas_table(), context)
    }
    pub fn finish(&mut self, trace: &mut Trace, logs: &[Log], accounts: EvmState) -> Changes {
        trace.logs = logs.to_vec();
        let mut slots = Vec::new();
        for (address, account) in &accounts {
            for (key, slot) in account.changed_storage_slots() {
                slots.push((*address, *key, Slot { value: slot.present_value, ..Slot::default() }));
            }
        }
        Changes { accounts, slots, balance_taints: Vec::new() }
    }
}
