//! A transaction's way from the request, through the wallet and the pool, to its block.

use alloy_consensus::{
    SignableTransaction, Transaction, TxEnvelope, TypedTransaction,
    transaction::{Recovered, SignerRecoverable},
};
use alloy_eips::{Decodable2718, Encodable2718};
use alloy_primitives::{Address, B256, Bytes};
use sungari_chain::{At, Chain, Query, impersonate};
use sungari_model::{Call, Circumstance, Fate, Purpose};

use crate::{
    Route,
    error::{Error, Result},
    execution::Executor,
    funds,
    keys::{self, ACCOUNTS},
    params::Params,
    pool::Entry,
    transaction::TransactionRequest,
};

impl Executor<'_> {
    pub fn send(&mut self, params: Params) -> Result<B256> {
        let request = self.read_request(params)?;
        let fate = self.take_fate(self.route == Route::Wallet);
        if fate == Fate::Rejected {
            self.record_unsent(request.query.call);
            return Err(Error::Rejected);
        }
        self.submit(self.complete(&request)?, fate, request.query.gas_limit.is_some())
    }

    pub fn send_raw(&mut self, params: Params) -> Result<B256> {
        let transaction = decode(params)?;
        self.welcome(transaction.signer());
        let fate = self.take_fate(false);
        self.submit(transaction, fate, true)
    }

    pub fn sign_only(&self, params: Params) -> Result<Bytes> {
        Ok(self.complete(&self.read_request(params)?)?.encoded_2718().into())
    }

    /// Mines what the sender has waiting, up to the next transaction that its fate holds.
    pub fn mine_ready(&mut self, sender: Address) {
        while let Some(entry) = self.pool.take_ready(self.chain, sender) {
            if self.mine(&entry).is_err() {
                self.pool.evict(self.chain, |other| other == sender);
            }
        }
    }

    /// Funds a page's burner wallet. A set-up tool with an unknown key gets nothing: that key may be a real one.
    pub fn welcome(&mut self, sender: Address) {
        if self.route != Route::Setup {
            funds::welcome(self.chain, sender);
        }
    }

    fn read_request(&self, params: Params) -> Result<TransactionRequest> {
        let default_sender = if self.route == Route::Wallet { self.wallet.selected() } else { ACCOUNTS[0] };
        let request = TransactionRequest::parse(params.raw(0), default_sender)?;
        request.check_chain(self.chain)?;
        if self.route != Route::Wallet {
            return Ok(request);
        }
        self.wallet.authorize(request.query.call.from)?;
        request.check_for_wallet()?;
        Ok(request.without_nonce())
    }

    fn take_fate(&mut self, asks_user: bool) -> Fate {
        if self.route == Route::Setup { Fate::Mined } else { self.wallet.take_fate(asks_user) }
    }

    /// Fills the gaps of a request, for its place behind the sender's waiting transactions, and signs it.
    fn complete(&self, request: &TransactionRequest) -> Result<Recovered<TxEnvelope>> {
        let sender = request.query.call.from;
        let outlook = self.pool.outlook(self.chain, sender, request.nonce.unwrap_or(u64::MAX))?;
        self.sign_for(request.complete(&outlook)?, sender)
    }

    pub fn sign_for(&self, transaction: TypedTransaction, sender: Address) -> Result<Recovered<TxEnvelope>> {
        if self.wallet.impersonates(sender) || (self.route == Route::Setup && self.cheats.impersonates(sender)) {
            return Ok(impersonate(transaction, sender));
        }
        sign(transaction, sender)
    }

    pub fn submit(&mut self, transaction: Recovered<TxEnvelope>, fate: Fate, page_chose_gas: bool) -> Result<B256> {
        let (chain_id, is_from_page) = (self.chain.settings().chain_id, self.route != Route::Setup);
        let entry = Entry { transaction, chain_id, fate, is_from_page, page_chose_gas };
        let must_queue = fate == Fate::Pending || self.pool.queue(self.chain, entry.sender()).next().is_some();
        let accepted = if must_queue { self.enqueue(&entry) } else { self.mine(&entry) };
        accepted.inspect_err(|_| self.record_unsent(call(&entry.transaction)))?;
        self.watches.announce(self.chain, entry.hash());
        Ok(entry.hash())
    }

    fn enqueue(&mut self, entry: &Entry) -> Result<()> {
        let preview = self.pool.admit(self.chain, entry.clone())?;
        self.record(Purpose::Unsent, preview.trace, Circumstance::Forced);
        // It may have replaced the transaction that held the others up.
        self.mine_ready(entry.sender());
        Ok(())
    }

    fn mine(&mut self, entry: &Entry) -> Result<()> {
        let before = entry.is_from_page.then(|| self.chain.clone());
        let trace = entry.mine(self.chain)?.trace;
        let Some(before) = before else { return Ok(()) };
        let circumstance = if entry.must_revert() {
            Circumstance::Forced
        } else if entry.page_chose_gas && !trace.succeeded() && lacks_only_gas(&before, &entry.transaction) {
            Circumstance::Starved
        } else {
            Circumstance::Plain
        };
        self.record(Purpose::Transaction, trace, circumstance);
        self.pool.fork_points.push_back(before);
        Ok(())
    }
}

pub fn sign(transaction: TypedTransaction, sender: Address) -> Result<Recovered<TxEnvelope>> {
    let signature = keys::sign(sender, transaction.signature_hash())?;
    Ok(Recovered::new_unchecked(transaction.into_envelope(signature), sender))
}

/// A call pays no fee, which a contract can see. So it is tried with both limits, and only the gas differs.
fn lacks_only_gas(chain: &Chain, transaction: &Recovered<TxEnvelope>) -> bool {
    let succeeds_with = |gas_limit| {
        let query = Query {
            call: call(transaction),
            gas_limit,
            access_list: transaction.access_list().cloned().unwrap_or_default(),
            authorizations: transaction.authorization_list().unwrap_or_default().to_vec(),
        };
        chain.call(&query, At::Next).is_ok_and(|trace| trace.succeeded())
    };
    succeeds_with(None) && !succeeds_with(Some(transaction.gas_limit()))
}

pub fn decode(params: Params) -> Result<Recovered<TxEnvelope>> {
    let envelope = TxEnvelope::decode_2718_exact(&params.required::<Bytes>(0)?)
        .map_err(|error| Error::invalid(error).within("failed to decode signed transaction"))?;
    envelope.try_into_recovered().map_err(|_| Error::Other("invalid sender".into()))
}

pub fn call(transaction: &Recovered<TxEnvelope>) -> Call {
    let data = transaction.input().clone();
    Call { from: transaction.signer(), to: transaction.to(), value: transaction.value(), data }
}
