//! The methods that run the EVM, and the record of what they ran.

use std::{borrow::Cow, sync::Arc};

use alloy_primitives::{Address, U64, U256};
use serde_json::{Value, json};
use sungari_chain::{At, Chain, Query, Refusal};
use sungari_model::{Call, Circumstance, Execution, Fate, Outcome, Purpose, Trace};

use crate::{
    Route, attribution,
    cheats::Cheats,
    error::{Error, Result, forced_revert, output},
    params::{BlockId, Param, Params, expect_object, field},
    pool::Pool,
    reading::block_number,
    transaction::TransactionRequest,
    wallet::Wallet,
    watches::Watches,
};

/// The parts of the node that one request may use.
pub struct Executor<'a> {
    pub route: Route,
    pub chain: &'a mut Chain,
    /// Whether the chain is another than the DApp's.
    pub is_foreign: bool,
    pub pool: &'a mut Pool,
    pub watches: &'a mut Watches,
    pub wallet: &'a mut Wallet,
    pub cheats: &'a Cheats,
    pub executions: &'a mut Vec<Execution>,
}

impl Executor<'_> {
    /// Returns None for a method that runs nothing.
    pub fn answer(&mut self, method: &str, params: Params) -> Result<Option<Value>> {
        Ok(Some(match method {
            "eth_call" => self.call(params)?,
            "eth_estimateGas" => self.estimate(params)?,
            "eth_sendTransaction" => json!(self.send(params)?),
            "eth_sendRawTransaction" => json!(self.send_raw(params)?),
            "eth_signTransaction" if self.route != Route::Wallet => json!(self.sign_only(params)?),
            "wallet_sendCalls" if self.route == Route::Wallet => self.send_calls(params)?,
            _ => return Ok(None),
        }))
    }

    fn call(&mut self, params: Params) -> Result<Value> {
        let query = self.query(params)?;
        let at = match params.optional(1)?.unwrap_or_default() {
            BlockId::Pending => At::Next,
            block => At::Block(block_number(self.chain, block)?),
        };
        if !query.call.value.is_zero() {
            self.welcome(query.call.from);
        }
        let chain = overridden(self.chain, at, params.raw(2))?;
        let run = chain.call(&query, at);
        let bundled = run.as_deref().ok().and_then(attribution::bundled_reads);
        let parts =
            bundled.map(|reads| reads.into_iter().flat_map(|read| chain.call(&read.into(), at)).collect::<Vec<_>>());
        if let Some(trace) = run.as_ref().ok().filter(|trace| self.fails_estimates() && has_effect(trace)) {
            return Err(self.force_revert(Purpose::Call, trace));
        }
        match parts {
            Some(parts) => parts.into_iter().for_each(|part| self.record(Purpose::Call, part, Circumstance::Plain)),
            None => self.record_attempt(Purpose::Call, query.call, run.as_ref()),
        }
        Ok(json!(output(&run?.outcome)?))
    }

    fn estimate(&mut self, params: Params) -> Result<Value> {
        let query = self.query(params)?;
        let at = match params.optional(1)?.unwrap_or_default() {
            BlockId::Latest | BlockId::Pending => At::Next,
            block => At::Block(block_number(self.chain, block)?),
        };
        self.welcome(query.call.from);
        let estimate = overridden(self.chain, at, params.raw(2))?.estimate(&query, at);
        if let Some(estimate) = estimate.as_ref().ok().filter(|_| self.fails_estimates()) {
            return Err(self.force_revert(Purpose::Estimate, &estimate.trace));
        }
        self.record_attempt(Purpose::Estimate, query.call, estimate.as_ref().map(|estimate| &estimate.trace));
        let estimate = estimate?;
        if estimate.trace.outcome == Outcome::OutOfGas {
            return Err(Error::Other(format!("gas required exceeds allowance ({})", estimate.trace.gas_used)));
        }
        output(&estimate.trace.outcome)?;
        Ok(json!(estimate.gas.map(U64::from)))
    }

    fn query(&self, params: Params) -> Result<Query> {
        let has_account = self.route == Route::Wallet && self.wallet.is_connected();
        let default_sender = if has_account { self.wallet.selected() } else { Address::ZERO };
        let mut query = TransactionRequest::parse(params.raw(0), default_sender)?.query;
        query.gas_limit = query.gas_limit.filter(|gas| *gas > 0);
        Ok(query)
    }

    fn fails_estimates(&self) -> bool {
        self.route != Route::Setup && self.wallet.fates.front() == Some(&Fate::EstimateFails)
    }

    fn force_revert(&mut self, purpose: Purpose, trace: &Trace) -> Error {
        self.record(purpose, trace.clone().reverted(forced_revert()).into(), Circumstance::Forced);
        Error::Reverted(forced_revert())
    }

    pub fn record_unsent(&mut self, call: Call) {
        let preview = self.chain.call(&call.clone().into(), At::Next);
        self.record_attempt(Purpose::Unsent, call, preview.as_ref());
    }

    /// A call that could not start still shows what the page made of its fields, so it gets a trace with no frames.
    fn record_attempt(&mut self, purpose: Purpose, call: Call, run: Result<&Arc<Trace>, &Refusal>) {
        let trace = run.cloned().unwrap_or_else(|refusal| {
            Arc::new(Trace {
                call,
                step: self.chain.state().step(),
                time: self.chain.time(),
                block_number: self.chain.block_number() + 1,
                outcome: Outcome::Failure(refusal.to_string()),
                ..Trace::default()
            })
        });
        self.record(purpose, trace, Circumstance::Plain);
    }

    pub fn record(&mut self, purpose: Purpose, trace: Arc<Trace>, circumstance: Circumstance) {
        if self.route != Route::Setup {
            let is_foreign = self.is_foreign || (purpose == Purpose::Call && attribution::is_look_up(&trace));
            let circumstance = if is_foreign { Circumstance::OtherChain } else { circumstance };
            let trace = attribution::without_standard_code(trace);
            self.executions.push(Execution { purpose, trace, circumstance });
        }
    }
}

/// Whether a call would write storage or move value, and so is the trial of a transaction and no mere read.
fn has_effect(trace: &Trace) -> bool {
    let moves_value = trace.frames.iter().any(|frame| frame.succeeded && !frame.value.is_zero());
    trace.succeeded() && (moves_value || !trace.writes.is_empty())
}

/// Applies the state overrides of a call to a snapshot of the chain.
fn overridden<'a>(chain: &'a Chain, at: At, overrides: &Value) -> Result<Cow<'a, Chain>> {
    let mut chain = Cow::Borrowed(chain);
    if overrides.is_null() {
        return Ok(chain);
    }
    for (address, account) in expect_object(overrides)? {
        if matches!(at, At::Block(number) if number < chain.block_number()) || !account["state"].is_null() {
            return Err(Error::invalid("overrides work on the newest block only, and take stateDiff instead of state"));
        }
        let (chain, address) = (chain.to_mut(), Address::parse(&json!(address))?);
        if let Some(balance) = field(account, "balance")? {
            chain.set_balance(address, balance);
        }
        if let Some(nonce) = field(account, "nonce")? {
            chain.set_nonce(address, nonce);
        }
        if let Some(code) = field(account, "code")? {
            chain.set_code(address, code);
        }
        for (slot, value) in account["stateDiff"].as_object().into_iter().flatten() {
            chain.set_storage(address, U256::parse(&json!(slot))?, U256::parse(value)?);
        }
    }
    Ok(chain)
}
