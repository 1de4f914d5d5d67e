//! What the world does to a transaction after the page has its hash.

use std::mem;

use alloy_consensus::{Transaction, TxEip1559, TxEip2930, TxEip7702, TxLegacy, TypedTransaction};
use sungari_chain::impersonate;
use sungari_model::Ending;

use crate::{
    execution::Executor,
    pool::{Entry, raised},
    sending::sign,
    transaction::TRANSFER_GAS,
};

impl Executor<'_> {
    /// The executor's chain must be that of the transaction which the ending concerns.
    pub fn resolve(&mut self, ending: Ending) {
        match (ending, self.pool.oldest().cloned()) {
            (Ending::Reorganised, _) => self.reorganise(),
            (_, None) => {}
            (Ending::Mined, Some(entry)) => self.release(&entry),
            // Those behind it go too, since no node would ever mine them.
            (Ending::Dropped, Some(entry)) => self.pool.evict(self.chain, |sender| sender == entry.sender()),
            (Ending::SpedUp, Some(entry)) => self.replace(entry.transaction.inner().clone().into(), entry),
            (Ending::Cancelled, Some(entry)) => {
                self.replace(self_transfer(&entry), Entry { is_from_page: false, ..entry });
            }
        }
    }

    fn release(&mut self, entry: &Entry) {
        self.pool.release_oldest();
        self.mine_ready(entry.sender());
    }

    /// Mines `transaction`, at higher fees, in place of the entry's. If the sender cannot afford them, the original is
    /// mined.
    fn replace(&mut self, mut transaction: TypedTransaction, entry: Entry) {
        raise_fees(&mut transaction);
        // The page may have signed the original with a key of its own.
        let signed =
            sign(transaction.clone(), entry.sender()).unwrap_or_else(|_| impersonate(transaction, entry.sender()));
        let replacement = Entry { transaction: signed, ..entry };
        if self.pool.admit(self.chain, replacement.clone()).is_ok() {
            self.watches.announce(self.chain, replacement.hash());
        }
        self.release(&replacement);
    }

    fn reorganise(&mut self) {
        let Some(fork_point) = self.pool.fork_points.pop_back() else { return };
        let abandoned = mem::replace(self.chain, fork_point);
        let fork = self.chain.block_number();
        self.watches.reorganise(&abandoned, fork + 1);
        self.chain.set_time(abandoned.time());
        // Libraries ignore a head that is no higher than one that they have seen.
        self.chain.mine(abandoned.block_number().saturating_sub(fork) + 1);
        let state = self.chain.state();
        self.pool.evict(self.chain, |sender| state.nonce(sender) != abandoned.state().nonce(sender));
    }
}

/// An empty transfer to oneself, with the entry's nonce and fees.
fn self_transfer(entry: &Entry) -> TypedTransaction {
    TypedTransaction::Eip1559(TxEip1559 {
        chain_id: entry.chain_id,
        nonce: entry.transaction.nonce(),
        gas_limit: TRANSFER_GAS,
        max_fee_per_gas: entry.transaction.max_fee_per_gas(),
        max_priority_fee_per_gas: entry.transaction.priority_fee_or_price(),
        to: entry.sender().into(),
        ..TxEip1559::default()
    })
}

fn raise_fees(transaction: &mut TypedTransaction) {
    match transaction {
        TypedTransaction::Legacy(TxLegacy { gas_price, .. })
        | TypedTransaction::Eip2930(TxEip2930 { gas_price, .. }) => *gas_price = raised(*gas_price),
        TypedTransaction::Eip1559(TxEip1559 { max_fee_per_gas: cap, max_priority_fee_per_gas: tip, .. })
        | TypedTransaction::Eip7702(TxEip7702 { max_fee_per_gas: cap, max_priority_fee_per_gas: tip, .. }) => {
            (*cap, *tip) = (raised(*cap), raised(*tip));
        }
        // The pool admits none.
        TypedTransaction::Eip4844(_) => {}
    }
}
