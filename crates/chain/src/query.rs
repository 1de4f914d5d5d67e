use std::sync::Arc;

use alloy_consensus::TxType;
use alloy_eips::eip2930::AccessList;
use alloy_eips::eip7702::SignedAuthorization;
use revm::context::TxEnv;
use sungari_model::{Call, Trace};

use crate::machine::{Fees, Machine, Moment, free_transaction};
use crate::{Refusal, State};

/// A call to try out. It has no nonce and pays no fee, but its sender must be able to afford its value.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub call: Call,
    /// At most [`Hardfork::gas_cap`](crate::Hardfork::gas_cap) is given, which is also the default.
    pub gas_limit: Option<u64>,
    pub access_list: AccessList,
    pub authorizations: Vec<SignedAuthorization>,
}

/// Where a query runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    /// On the state after this block, with that block's time and number.
    Block(u64),
    /// On the newest state, with the time and number that the next block gets.
    Next,
}

#[derive(Clone, Debug)]
pub struct Estimate {
    /// None if the call fails even with all the gas allowed; the trace's outcome says how.
    pub gas: Option<u64>,
    /// The run with all the gas allowed.
    pub trace: Arc<Trace>,
}

impl From<Call> for Query {
    fn from(call: Call) -> Self {
        Self { call, ..Self::default() }
    }
}

impl Query {
    pub(crate) fn call(&self, state: &State, moment: Moment) -> Result<Arc<Trace>, Refusal> {
        Ok(Arc::new(Machine::new(state, Fees::Waived).trace(state, moment, self.transaction(state))?.trace))
    }

    pub(crate) fn estimate(&self, state: &State, moment: Moment) -> Result<Estimate, Refusal> {
        let mut machine = Machine::new(state, Fees::Waived);
        let transaction = self.transaction(state);
        let run = machine.trace(state, moment, transaction.clone())?;
        let gas = run.trace.succeeded().then(|| {
            least(run.gas_spent, transaction.gas_limit, |gas_limit| {
                machine.succeeds(state, moment, TxEnv { gas_limit, ..transaction.clone() })
            })
        });
        Ok(Estimate { gas, trace: Arc::new(run.trace) })
    }

    fn transaction(&self, state: &State) -> TxEnv {
        let settings = state.settings();
        let gas_limit = self.gas_limit.unwrap_or(u64::MAX).min(settings.hardfork.gas_cap());
        let kind = if self.authorizations.is_empty() { TxType::Eip2930 } else { TxType::Eip7702 };
        let mut transaction = TxEnv {
            tx_type: kind.into(),
            chain_id: Some(settings.chain_id),
            access_list: self.access_list.clone(),
            ..free_transaction(&self.call, gas_limit)
        };
        transaction.set_signed_authorization(self.authorizations.clone());
        transaction
    }
}

/// The least number in `low..=high` that suffices, given that `high` does.
///
/// Most calls need just what they spend, and the rest a little more: a store wants a stipend left over, and each
/// nested call holds back a 64th. So the search climbs from `low` in growing strides before it bisects.
fn least(mut low: u64, mut high: u64, mut suffices: impl FnMut(u64) -> bool) -> u64 {
    let mut stride = 0;
    while low < high {
        let guess = low + stride.min((high - low) / 2);
        if suffices(guess) {
            high = guess;
        } else {
            low = guess + 1;
            stride = (stride * 2).max(4096);
        }
    }
    high
}
