use std::sync::Arc;

use alloy_consensus::proofs::{calculate_receipt_root, calculate_transaction_root};
use alloy_consensus::transaction::Recovered;
use alloy_consensus::{
    EMPTY_ROOT_HASH, Header, Receipt, ReceiptEnvelope, Sealed, Transaction, TxEnvelope, TypedTransaction,
};
use alloy_eips::eip1559::BaseFeeParams;
use alloy_eips::eip7685::EMPTY_REQUESTS_HASH;
use alloy_primitives::{Address, B256, Bloom, Bytes, Signature, U256};
use revm::context::TxEnv;
use sungari_model::Trace;

use crate::machine::{Fees, Machine, Moment};
use crate::{Hardfork, Refusal, State};

pub const BLOCK_GAS_LIMIT: u64 = 30_000_000;

#[derive(Clone, Debug)]
pub struct Block {
    /// Real in every field but the state root, which is always that of an empty state.
    pub header: Sealed<Header>,
    pub transactions: Vec<Arc<MinedTransaction>>,
}

impl Block {
    pub fn hash(&self) -> B256 {
        self.header.hash()
    }

    /// The base fee of the block that follows this one.
    pub fn next_base_fee(&self) -> u64 {
        self.header.next_block_base_fee(BaseFeeParams::ethereum()).unwrap_or_default()
    }
}

/// A transaction with its receipt and its place in the chain.
#[derive(Clone, Debug)]
pub struct MinedTransaction {
    pub transaction: Recovered<TxEnvelope>,
    /// The status, the cumulative gas, the logs and their bloom.
    pub receipt: ReceiptEnvelope,
    pub block_number: u64,
    /// The position in the block.
    pub index: u64,
    /// The position of its first log among all the logs of the block.
    pub first_log_index: u64,
    pub gas_used: u64,
    pub effective_gas_price: u128,
    /// Set for every creation, even a failed one, as geth does.
    pub contract_address: Option<Address>,
}

impl MinedTransaction {
    pub fn hash(&self) -> B256 {
        *self.transaction.tx_hash()
    }
}

/// Makes a transaction from `sender` without its key. Libraries insist on a signature, so it gets a stand-in, which
/// holds the sender so that the same transaction from two senders has two hashes.
pub fn impersonate(transaction: TypedTransaction, sender: Address) -> Recovered<TxEnvelope> {
    let r = U256::from_be_slice(sender.as_slice()) | U256::ONE << 254;
    Recovered::new_unchecked(transaction.into_envelope(Signature::new(r, U256::ONE << 253, false)), sender)
}

/// A block that is still taking transactions.
pub(crate) struct BlockBuilder {
    parent_hash: B256,
    moment: Moment,
    state: State,
    transactions: Vec<Arc<MinedTransaction>>,
}

impl BlockBuilder {
    pub fn new(parent_hash: B256, moment: Moment, state: State) -> Self {
        Self { parent_hash, moment, state, transactions: Vec::new() }
    }

    /// Runs a transaction after those already added. A refusal leaves the block as it was. With `revert`, the
    /// transaction ends in a revert with that data, whatever its code does.
    pub fn add(
        &mut self,
        transaction: Recovered<TxEnvelope>,
        revert: Option<Bytes>,
    ) -> Result<(Arc<MinedTransaction>, Trace), Refusal> {
        if transaction.is_eip4844() {
            return Err(Refusal::UnsupportedType);
        }
        if transaction.gas_limit() > BLOCK_GAS_LIMIT - self.gas_used() {
            return Err(Refusal::GasLimitTooHigh);
        }
        let mut run =
            Machine::new(&self.state, Fees::Charged).trace(&self.state, self.moment, environment(&transaction))?;
        let effective_gas_price = transaction.effective_gas_price(Some(self.moment.base_fee));
        if let Some(data) = revert {
            run.trace = run.trace.reverted(data);
            run.logs.clear();
            run.changes = Default::default();
            self.charge(transaction.signer(), run.trace.gas_used, effective_gas_price);
        }
        self.state.apply(run.changes);

        let receipt = Receipt {
            status: run.trace.succeeded().into(),
            cumulative_gas_used: self.gas_used() + run.trace.gas_used,
            logs: run.logs,
        };
        let previous = self.transactions.last();
        let mined = Arc::new(MinedTransaction {
            receipt: ReceiptEnvelope::from_typed(transaction.tx_type(), receipt.with_bloom()),
            block_number: self.moment.block_number,
            index: self.transactions.len() as u64,
            first_log_index: previous.map_or(0, |mined| mined.first_log_index + mined.receipt.logs().len() as u64),
            gas_used: run.trace.gas_used,
            effective_gas_price,
            contract_address: transaction.is_create().then(|| transaction.signer().create(transaction.nonce())),
            transaction,
        });
        self.transactions.push(mined.clone());
        Ok((mined, run.trace))
    }

    /// Returns the block and the state after it.
    pub fn seal(mut self) -> (Block, State) {
        let since = |hardfork| self.state.settings().hardfork >= hardfork;
        let envelopes: Vec<_> = self.transactions.iter().map(|mined| mined.transaction.inner().clone()).collect();
        let receipts: Vec<_> = self.transactions.iter().map(|mined| mined.receipt.clone()).collect();
        let header = Sealed::new(Header {
            parent_hash: self.parent_hash,
            transactions_root: calculate_transaction_root(&envelopes),
            receipts_root: calculate_receipt_root(&receipts),
            logs_bloom: receipts.iter().fold(Bloom::ZERO, |bloom, receipt| bloom | *receipt.logs_bloom()),
            number: self.moment.block_number,
            gas_limit: BLOCK_GAS_LIMIT,
            gas_used: self.gas_used(),
            timestamp: self.moment.time,
            mix_hash: self.moment.randomness(),
            base_fee_per_gas: Some(self.moment.base_fee),
            withdrawals_root: since(Hardfork::Shanghai).then_some(EMPTY_ROOT_HASH),
            blob_gas_used: since(Hardfork::Cancun).then_some(0),
            excess_blob_gas: since(Hardfork::Cancun).then_some(0),
            parent_beacon_block_root: since(Hardfork::Cancun).then_some(B256::ZERO),
            requests_hash: since(Hardfork::Prague).then_some(EMPTY_REQUESTS_HASH),
            ..Header::default()
        });
        self.state.set_moment(self.moment);
        self.state.set_block_hash(header.number, header.hash());
        (Block { header, transactions: self.transactions }, self.state)
    }

    /// Does all that a reverted transaction does: it uses up a nonce, and pays the fee, of which the tip goes to the
    /// block's beneficiary.
    fn charge(&mut self, sender: Address, gas: u64, price: u128) {
        let cost = |price: u128| U256::from(gas) * U256::from(price);
        let tip = cost(price - u128::from(self.moment.base_fee));
        self.state.set_nonce(sender, self.state.nonce(sender) + 1);
        self.state.set_balance(sender, self.state.balance(sender) - cost(price));
        self.state.set_balance(Address::ZERO, self.state.balance(Address::ZERO).saturating_add(tip));
    }

    fn gas_used(&self) -> u64 {
        self.transactions.last().map_or(0, |mined| mined.receipt.cumulative_gas_used())
    }
}

fn environment(transaction: &Recovered<TxEnvelope>) -> TxEnv {
    let mut environment = TxEnv {
        tx_type: transaction.tx_type().into(),
        caller: transaction.signer(),
        gas_limit: transaction.gas_limit(),
        gas_price: transaction.max_fee_per_gas(),
        gas_priority_fee: transaction.max_priority_fee_per_gas(),
        kind: transaction.kind(),
        value: transaction.value(),
        data: transaction.input().clone(),
        nonce: transaction.nonce(),
        chain_id: transaction.chain_id(),
        access_list: transaction.access_list().cloned().unwrap_or_default(),
        ..TxEnv::default()
    };
    environment.set_signed_authorization(transaction.authorization_list().unwrap_or_default().to_vec());
    environment
}
