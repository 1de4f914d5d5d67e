//! The transactions that wait to be mined, and the points to which a reorganisation can go back.

use alloy_consensus::{Transaction, TxEnvelope, transaction::Recovered};
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, B256, Bytes, U64};
use imbl::Vector;
use serde_json::{Value, json};
use sungari_chain::{Chain, Refusal, Sent};
use sungari_model::Fate;

use crate::{
    error::{Error, Result, forced_revert},
    objects,
    params::{BlockId, Params},
};

/// Each new transaction is tried after all that its sender has waiting, so there must be a limit.
const MOST_WAITING: usize = 64;

/// One pool serves all chains. A sender's nonces in it have no gaps, and the lowest is held by [`Fate::Pending`].
#[derive(Clone, Default)]
pub struct Pool {
    /// Oldest first. A replacement takes the place of what it replaces.
    entries: Vec<Entry>,
    /// The chain as it was before each of the page's mined transactions, oldest first.
    pub fork_points: Vector<Chain>,
}

/// A transaction on its way to a block.
#[derive(Clone)]
pub struct Entry {
    pub transaction: Recovered<TxEnvelope>,
    pub chain_id: u64,
    pub fate: Fate,
    pub is_from_page: bool,
    /// Whether the page is to blame if the gas limit proves too low.
    pub page_chose_gas: bool,
}

impl Pool {
    /// Returns None unless the pool changes the answer that the chain would give.
    pub fn answer(&self, chain: &Chain, method: &str, params: Params) -> Result<Option<Value>> {
        let by_hash = || params.required(0).map(|hash: B256| self.on(chain).find(|entry| entry.hash() == hash));
        Ok(match method {
            "eth_getTransactionCount" if params.optional(1)? == Some(BlockId::Pending) => {
                let last = self.queue(chain, params.required(0)?).last();
                last.map(|entry| json!(U64::from(entry.transaction.nonce() + 1)))
            }
            "eth_getTransactionByHash" => {
                by_hash()?.map(|entry| json!(objects::pending_transaction(&entry.transaction)))
            }
            "eth_getRawTransactionByHash" => {
                by_hash()?.map(|entry| json!(Bytes::from(entry.transaction.encoded_2718())))
            }
            _ => None,
        })
    }

    pub fn holds(&self, hash: B256) -> bool {
        self.entries.iter().any(|entry| entry.hash() == hash)
    }

    pub fn oldest(&self) -> Option<&Entry> {
        self.entries.first()
    }

    /// What a sender has waiting, by nonce.
    pub fn queue(&self, chain: &Chain, sender: Address) -> impl Iterator<Item = &Entry> {
        self.on(chain).filter(move |entry| entry.sender() == sender)
    }

    /// The chain as it would be once the sender's waiting transactions below `nonce` were mined.
    pub fn outlook(&self, chain: &Chain, sender: Address, nonce: u64) -> Result<Chain, Refusal> {
        let mut outlook = chain.clone();
        for entry in self.queue(chain, sender).filter(|entry| entry.transaction.nonce() < nonce) {
            entry.mine(&mut outlook)?;
        }
        Ok(outlook)
    }

    /// Adds a transaction that would be valid in its turn, and returns what it would do then.
    pub fn admit(&mut self, chain: &Chain, mut entry: Entry) -> Result<Sent> {
        let preview = entry.mine(&mut self.outlook(chain, entry.sender(), entry.transaction.nonce())?)?;
        // A limit that suffices now is not at fault if the state changes during the wait.
        entry.page_chose_gas &= !preview.trace.succeeded();
        let is_full = self.entries.len() >= MOST_WAITING;
        match self.entries.iter_mut().find(|waiting| waiting.place() == entry.place()) {
            Some(waiting) if waiting.hash() == entry.hash() => return Err(Refusal::AlreadyKnown.into()),
            Some(waiting) if !entry.outbids(waiting) => return Err(Error::Underpriced),
            Some(waiting) => *waiting = entry,
            None if is_full => return Err(Error::PoolFull),
            None => self.entries.push(entry),
        }
        Ok(preview)
    }

    /// Takes out the sender's next transaction, unless its fate holds it.
    pub fn take_ready(&mut self, chain: &Chain, sender: Address) -> Option<Entry> {
        let next = self.queue(chain, sender).next().filter(|entry| entry.fate != Fate::Pending)?.place();
        self.entries.extract_if(.., |entry| entry.place() == next).next()
    }

    pub fn release_oldest(&mut self) {
        if let Some(entry) = self.entries.first_mut().filter(|entry| entry.fate == Fate::Pending) {
            entry.fate = Fate::Mined;
        }
    }

    /// Forgets all that these senders have waiting.
    pub fn evict(&mut self, chain: &Chain, is_evicted: impl Fn(Address) -> bool) {
        self.entries.retain(|entry| entry.chain_id != chain.settings().chain_id || !is_evicted(entry.sender()));
    }

    fn on(&self, chain: &Chain) -> impl Iterator<Item = &Entry> {
        let chain_id = chain.settings().chain_id;
        self.entries.iter().filter(move |entry| entry.chain_id == chain_id)
    }
}

impl Entry {
    pub fn hash(&self) -> B256 {
        *self.transaction.tx_hash()
    }

    pub fn sender(&self) -> Address {
        self.transaction.signer()
    }

    pub fn must_revert(&self) -> bool {
        matches!(self.fate, Fate::Reverted | Fate::EstimateFails)
    }

    pub fn mine(&self, chain: &mut Chain) -> Result<Sent, Refusal> {
        let transaction = self.transaction.clone();
        if self.must_revert() { chain.send_reverting(transaction, forced_revert()) } else { chain.send(transaction) }
    }

    /// Only one transaction can have it.
    fn place(&self) -> (u64, Address, u64) {
        (self.chain_id, self.sender(), self.transaction.nonce())
    }

    fn outbids(&self, other: &Self) -> bool {
        let (new, old) = (&self.transaction, &other.transaction);
        new.max_fee_per_gas() >= raised(old.max_fee_per_gas())
            && new.priority_fee_or_price() >= raised(old.priority_fee_or_price())
    }
}

/// The least fee that replaces this one in geth: a tenth more, and at least one wei.
pub fn raised(fee: u128) -> u128 {
    fee.saturating_add((fee / 10).max(1))
}
