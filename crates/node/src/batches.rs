//! The batches of EIP-5792. Each call is a transaction of its own, and a trial run makes them all or nothing.

use alloy_consensus::Transaction;
use alloy_primitives::{U64, keccak256};
use serde_json::{Value, json};
use sungari_chain::{Block, Chain, MinedTransaction, State};
use sungari_model::{Call, Circumstance, Fate, Purpose};

use crate::{
    error::{Error, Result},
    execution::Executor,
    networks, objects,
    params::{Params, expect_object, field},
    pool::Entry,
    sending::call,
    transaction::TransactionRequest,
};

const VERSION: &str = "2.0.0";
const MOST_CALLS: usize = 32;

const PENDING: u16 = 100;
const CONFIRMED: u16 = 200;
const NEVER_INCLUDED: u16 = 400;
const REVERTED: u16 = 500;
const PARTLY_REVERTED: u16 = 600;

#[derive(Clone)]
pub struct Batch {
    /// The transactions that were sent for it.
    entries: Vec<Entry>,
    /// The first block that can hold one.
    first_block: u64,
}

impl Executor<'_> {
    pub fn send_calls(&mut self, params: Params) -> Result<Value> {
        let requests = self.read_calls(params.raw(0))?;
        let next_id = || keccak256(format!("batch {}", self.wallet.batches.len())).to_string();
        let id = params.raw(0)["id"].as_str().map_or_else(next_id, str::to_owned);
        if self.wallet.batches.contains_key(&id) {
            return Err(Error::DuplicateBatch);
        }
        let fate = self.wallet.take_fate(true);
        if fate == Fate::Rejected {
            requests.into_iter().for_each(|request| self.record_unsent(request.query.call));
            return Err(Error::Rejected);
        }
        let batch = Batch { entries: self.rehearse(&requests, fate)?, first_block: self.chain.block_number() + 1 };
        for entry in &batch.entries {
            self.submit(entry.transaction.clone(), entry.fate, false)?;
        }
        self.wallet.batches.insert(id.clone(), batch);
        Ok(json!({ "id": id }))
    }

    /// The calls of a batch, each with the state that those before it leave.
    pub fn preview_calls(&self, params: Params) -> Result<Vec<(Call, State)>> {
        let requests = self.read_calls(params.raw(0))?;
        let from = requests[0].query.call.from;
        let mut trial = self.pool.outlook(self.chain, from, u64::MAX)?;
        let preview = |request: TransactionRequest| {
            let before = trial.state().clone();
            // One that the chain refuses leaves it as it is.
            let _ = request.complete(&trial).and_then(|whole| Ok(trial.send(self.sign_for(whole, from)?)?));
            (request.query.call, before)
        };
        Ok(requests.into_iter().map(preview).collect())
    }

    pub fn calls_status(&self, params: Params) -> Result<Value> {
        let batch = self.wallet.batch(params)?;
        let mined: Vec<_> = batch.entries.iter().filter_map(|entry| batch.find(self.chain, entry)).collect();
        let successes = mined.iter().filter(|(_, mined)| mined.receipt.is_success()).count();
        let is_waiting = |entry: &Entry| {
            self.pool.queue(self.chain, entry.sender()).any(|it| it.transaction.nonce() == entry.transaction.nonce())
        };
        let status = match successes {
            _ if batch.entries.iter().any(is_waiting) => PENDING,
            _ if mined.is_empty() => NEVER_INCLUDED,
            _ if successes == batch.entries.len() => CONFIRMED,
            0 => REVERTED,
            _ => PARTLY_REVERTED,
        };
        Ok(json!({
            "version": VERSION,
            "id": params.raw(0),
            "chainId": U64::from(self.chain.settings().chain_id),
            "status": status,
            "atomic": status != PARTLY_REVERTED,
            "receipts": mined.iter().map(|(block, mined)| objects::receipt(block, mined)).collect::<Vec<_>>(),
        }))
    }

    fn read_calls(&self, batch: &Value) -> Result<Vec<TransactionRequest>> {
        expect_object(batch)?;
        let from = field::<Option<_>>(batch, "from")?.unwrap_or(self.wallet.selected());
        self.wallet.authorize(from)?;
        if batch["version"] != VERSION {
            return Err(Error::invalid(format!("version: expected {VERSION}")));
        }
        if networks::chain_id(batch)? != self.chain.settings().chain_id {
            return Err(Error::BatchForOtherChain);
        }
        let calls = batch["calls"].as_array().filter(|calls| !calls.is_empty());
        let calls = calls.ok_or_else(|| Error::invalid("calls: expected a list that is not empty"))?;
        if calls.len() > MOST_CALLS {
            return Err(Error::BatchTooLarge);
        }
        let mut wanted = calls.iter().chain([batch]).filter_map(|part| part["capabilities"].as_object()).flatten();
        if let Some((name, _)) = wanted.find(|(_, capability)| capability["optional"] != true) {
            return Err(Error::UnsupportedCapability(name.clone()));
        }
        let fields = |call: &Value| json!({ "to": call["to"], "value": call["value"], "data": call["data"] });
        calls.iter().map(|call| TransactionRequest::parse(&fields(call), from)).collect()
    }

    /// The transactions to send: one for each call or, if any of them fails, only the first, which is made to revert.
    fn rehearse(&mut self, requests: &[TransactionRequest], fate: Fate) -> Result<Vec<Entry>> {
        let mut trial = self.pool.outlook(self.chain, requests[0].query.call.from, u64::MAX)?;
        let (chain_id, mut entries) = (trial.settings().chain_id, Vec::<Entry>::new());
        for request in requests {
            let transaction = self.sign_for(request.complete(&trial)?, request.query.call.from)?;
            let fate = if entries.is_empty() { fate } else { Fate::Mined };
            let entry = Entry { transaction, chain_id, fate, is_from_page: true, page_chose_gas: false };
            let trace = entry.mine(&mut trial).inspect_err(|_| self.record_unsent(call(&entry.transaction)))?.trace;
            if !trace.succeeded() {
                let Some(first) = entries.first() else { return Ok(vec![entry]) };
                self.record(Purpose::Estimate, trace, Circumstance::Plain);
                return Ok(vec![Entry { fate: Fate::Reverted, ..first.clone() }]);
            }
            entries.push(entry);
        }
        Ok(entries)
    }
}

impl Batch {
    pub fn chain_id(&self) -> u64 {
        self.entries[0].chain_id
    }

    /// By nonce and call, since one that was sped up has another hash.
    fn find<'a>(&self, chain: &'a Chain, entry: &Entry) -> Option<(&'a Block, &'a MinedTransaction)> {
        let wanted = (entry.transaction.nonce(), call(&entry.transaction));
        chain.blocks(self.first_block..=u64::MAX).find_map(|block| {
            let mined = block.transactions.iter().find(|it| (it.transaction.nonce(), call(&it.transaction)) == wanted);
            Some((&**block, &**mined?))
        })
    }
}
