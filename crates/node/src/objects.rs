//! Blocks, transactions, receipts and logs in their JSON-RPC forms.

use alloy_consensus::{BlockBody, Transaction as _, TxEnvelope, transaction::Recovered};
use alloy_eips::eip4895::Withdrawals;
use alloy_primitives::U256;
use alloy_rpc_types_eth::{self as rpc, BlockTransactions};
use sungari_chain::{Block, MinedTransaction};

pub fn block(block: &Block, in_full: bool) -> rpc::Block {
    let mined = block.transactions.iter();
    let transactions = if in_full {
        BlockTransactions::Full(mined.map(|mined| transaction(block, mined)).collect())
    } else {
        BlockTransactions::Hashes(mined.map(|mined| mined.hash()).collect())
    };
    rpc::Block::new(header(block), transactions).with_withdrawals(withdrawals(block))
}

pub fn header(block: &Block) -> rpc::Header {
    let transactions = block.transactions.iter().map(|mined| mined.transaction.inner()).collect();
    let body = BlockBody { transactions, ommers: Vec::new(), withdrawals: withdrawals(block) };
    let size = alloy_consensus::Block::rlp_length_for(block.header.inner(), &body);
    rpc::Header::from_consensus(block.header.clone(), Some(U256::ZERO), Some(U256::from(size)))
}

pub fn transaction(block: &Block, mined: &MinedTransaction) -> rpc::Transaction {
    rpc::Transaction {
        inner: mined.transaction.clone(),
        block_hash: Some(block.hash()),
        block_number: Some(mined.block_number),
        block_timestamp: Some(block.header.timestamp),
        transaction_index: Some(mined.index),
        effective_gas_price: Some(mined.effective_gas_price),
    }
}

/// As in geth, its price is its fee cap.
pub fn pending_transaction(transaction: &Recovered<TxEnvelope>) -> rpc::Transaction {
    rpc::Transaction {
        inner: transaction.clone(),
        block_hash: None,
        block_number: None,
        block_timestamp: None,
        transaction_index: None,
        effective_gas_price: Some(transaction.max_fee_per_gas()),
    }
}

pub fn receipt(block: &Block, mined: &MinedTransaction) -> rpc::TransactionReceipt {
    let mut indices = 0..;
    rpc::TransactionReceipt {
        inner: mined.receipt.clone().map_logs(|_| log(block, mined, indices.next().unwrap_or_default())),
        transaction_hash: mined.hash(),
        transaction_index: Some(mined.index),
        block_hash: Some(block.hash()),
        block_number: Some(mined.block_number),
        gas_used: mined.gas_used,
        effective_gas_price: mined.effective_gas_price,
        blob_gas_used: None,
        blob_gas_price: None,
        from: mined.transaction.signer(),
        to: mined.transaction.to(),
        contract_address: mined.contract_address,
    }
}

/// The log at `index` among those of the transaction.
pub fn log(block: &Block, mined: &MinedTransaction, index: usize) -> rpc::Log {
    rpc::Log {
        inner: mined.receipt.logs()[index].clone(),
        block_hash: Some(block.hash()),
        block_number: Some(mined.block_number),
        block_timestamp: Some(block.header.timestamp),
        transaction_hash: Some(mined.hash()),
        transaction_index: Some(mined.index),
        log_index: Some(mined.first_log_index + index as u64),
        removed: false,
    }
}

fn withdrawals(block: &Block) -> Option<Withdrawals> {
    block.header.withdrawals_root.map(|_| Withdrawals::default())
}
