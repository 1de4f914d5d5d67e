use alloy_primitives::Address;
use sungari_model::{Call, Outcome, Trace};

use crate::State;
use crate::machine::{Fees, Machine, Moment, blank_trace, free_transaction};
use crate::state::Changes;

const GAS_LIMIT: u64 = 10_000_000;

/// Tries calls on states, with no blocks or receipts. It reuses its EVM and buffers, and cannot leave its thread.
pub struct Simulator {
    machine: Machine,
}

/// The world around a simulated call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub time: u64,
    pub block_number: u64,
    /// If set, `ecrecover` returns this address whatever it is given.
    pub signer: Option<Address>,
}

pub struct Simulation {
    pub trace: Trace,
    /// The gas that bought work, and so took time. A halt, such as an old `assert`, uses up the rest for nothing.
    pub working_gas: u64,
    changes: Changes,
    moment: Moment,
}

impl Simulator {
    /// A simulator for every state of the chain that `state` belongs to.
    pub fn new(state: &State) -> Self {
        Self { machine: Machine::new(state, Fees::Waived) }
    }

    /// Runs a call with no signature, no nonce check, no fee and a gas limit of 10 million. A value that the sender
    /// cannot afford is an [`Outcome::Failure`].
    pub fn run(&mut self, state: &State, call: &Call, setting: Setting) -> Simulation {
        let moment = Moment { time: setting.time, block_number: setting.block_number, ..state.moment() };
        self.machine.set_signer(setting.signer);
        match self.machine.trace(state, moment, free_transaction(call, GAS_LIMIT)) {
            Ok(run) => Simulation { trace: run.trace, working_gas: run.working_gas, changes: run.changes, moment },
            Err(refusal) => {
                let outcome = Outcome::Failure(refusal.to_string());
                let trace = Trace { outcome, ..blank_trace(state, moment, call.clone()) };
                Simulation { trace, working_gas: 0, changes: Changes::default(), moment }
            }
        }
    }
}

impl Simulation {
    /// The state after the call, given the one that it ran on: one step later, at the call's time and block number.
    pub fn commit(self, state: &State) -> (Trace, State) {
        let mut state = state.clone();
        state.apply(self.changes);
        state.set_moment(self.moment);
        (self.trace, state)
    }
}
