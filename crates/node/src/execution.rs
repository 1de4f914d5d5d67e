//! The methods that run the EVM: calls, estimates and sends.

use std::{borrow::Cow, sync::Arc};

use alloy_consensus::{
    SignableTransaction, Transaction, TxEnvelope,
    transaction::{Recovered, SignerRecoverable},
};
use alloy_eips::{Decodable2718, Encodable2718};
use alloy_primitives::{Address, Bytes, U64, U256};
use serde_json::{Value, json};
use sungari_chain::{At, Chain, Query, Refusal, impersonate};
use sungari_model::{Call, Execution, Fate, Outcome, Purpose, Trace};

use crate::{
    Route,
    cheats::Cheats,
    error::{Error, Result, output},
    keys::{self, ACCOUNTS},
    params::{BlockId, Param, Params, expect_object, field},
    reading::block_number,
    transaction::TransactionRequest,
    wallet::Wallet,
};

/// The parts of the node that one request may use.
pub struct Executor<'a> {
    pub route: Route,
    pub chain: &'a mut Chain,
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
            "eth_sendTransaction" => {
                let request = self.approve(params)?;
                let transaction = self.sign(&request)?;
                self.send(transaction)?
            }
            "eth_signTransaction" if self.route != Route::Wallet => {
                let request = self.approve(params)?;
                json!(Bytes::from(self.sign(&request)?.encoded_2718()))
            }
            "eth_sendRawTransaction" => {
                let envelope = TxEnvelope::decode_2718_exact(&params.required::<Bytes>(0)?)
                    .map_err(|error| Error::invalid(error).within("failed to decode signed transaction"))?;
                self.send(envelope.try_into_recovered().map_err(|_| Error::Other("invalid sender".into()))?)?
            }
            _ => return Ok(None),
        }))
    }

    fn call(&mut self, params: Params) -> Result<Value> {
        let query = self.query(params)?;
        let at = match params.optional(1)?.unwrap_or_default() {
            BlockId::Pending => At::Next,
            block => At::Block(block_number(self.chain, block)?),
        };
        let run = overridden(self.chain, at, params.raw(2))?.call(&query, at);
        self.record_attempt(Purpose::Call, query.call, run.as_ref());
        Ok(json!(output(&run?.outcome)?))
    }

    fn estimate(&mut self, params: Params) -> Result<Value> {
        let query = self.query(params)?;
        let at = match params.optional(1)?.unwrap_or_default() {
            BlockId::Latest | BlockId::Pending => At::Next,
            block => At::Block(block_number(self.chain, block)?),
        };
        let estimate = overridden(self.chain, at, params.raw(2))?.estimate(&query, at);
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

    /// Reads a request to send, and on the wallet's route puts it to the user.
    fn approve(&mut self, params: Params) -> Result<TransactionRequest> {
        let default_sender = if self.route == Route::Wallet { self.wallet.selected() } else { ACCOUNTS[0] };
        let request = TransactionRequest::parse(params.raw(0), default_sender)?;
        request.check_chain(self.chain)?;
        if self.route != Route::Wallet {
            return Ok(request);
        }
        let call = &request.query.call;
        self.wallet.authorize(call.from)?;
        if call.to.is_none() && call.data.is_empty() {
            return Err(Error::invalid("Invalid \"to\" address."));
        }
        match self.wallet.fates.pop_front().unwrap_or(Fate::Mined) {
            Fate::Mined | Fate::EstimateFails | Fate::Reverted | Fate::Pending => Ok(request.without_nonce()),
            Fate::Rejected => {
                self.record_unsent(request.query.call);
                Err(Error::Rejected)
            }
        }
    }

    fn sign(&self, request: &TransactionRequest) -> Result<Recovered<TxEnvelope>> {
        let sender = request.query.call.from;
        let transaction = request.complete(self.chain)?;
        if self.route == Route::Setup && self.cheats.impersonates(sender) {
            return Ok(impersonate(transaction, sender));
        }
        let signature = keys::sign(sender, transaction.signature_hash())?;
        Ok(Recovered::new_unchecked(transaction.into_envelope(signature), sender))
    }

    fn send(&mut self, transaction: Recovered<TxEnvelope>) -> Result<Value> {
        let (from, data) = (transaction.signer(), transaction.input().clone());
        let call = Call { from, to: transaction.to(), value: transaction.value(), data };
        let sent = self.chain.send(transaction).inspect_err(|_| self.record_unsent(call))?;
        self.record(Purpose::Transaction, sent.trace);
        Ok(json!(sent.mined.hash()))
    }

    fn record_unsent(&mut self, call: Call) {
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
        self.record(purpose, trace);
    }

    fn record(&mut self, purpose: Purpose, trace: Arc<Trace>) {
        if self.route != Route::Setup {
            self.executions.push(Execution { purpose, trace, circumstance: Default::default() });
        }
    }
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
