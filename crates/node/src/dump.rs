//! The file that `anvil --dump-state` writes.

use std::{collections::BTreeMap, sync::Arc};

use alloy_consensus::{Header, ReceiptEnvelope, Sealed, Transaction, TxEnvelope, transaction::Recovered};
use alloy_primitives::{Address, B256, Bytes, U64, U256};
use anyhow::Context;
use serde::Deserialize;
use sungari_chain::{BLOCK_GAS_LIMIT, Block, Chain, MinedTransaction, Settings};

#[derive(Deserialize)]
struct Dump {
    accounts: BTreeMap<Address, Account>,
    /// The newest. Old versions write neither this nor the history.
    block: Option<Environment>,
    #[serde(default)]
    blocks: Vec<DumpedBlock>,
    #[serde(default)]
    transactions: Vec<Outcome>,
}

#[derive(Deserialize)]
struct Account {
    nonce: U64,
    balance: U256,
    code: Bytes,
    storage: BTreeMap<U256, U256>,
}

#[derive(Deserialize)]
struct Environment {
    number: U64,
    timestamp: U64,
    basefee: U64,
}

#[derive(Deserialize)]
struct DumpedBlock {
    header: Header,
    transactions: Vec<Signed>,
}

#[derive(Deserialize)]
struct Signed {
    transaction: TxEnvelope,
}

#[derive(Deserialize)]
struct Outcome {
    info: Info,
    receipt: ReceiptEnvelope,
    block_hash: B256,
}

#[derive(Deserialize)]
struct Info {
    transaction_index: u64,
    from: Address,
    contract_address: Option<Address>,
    gas_used: u64,
}

/// The chain that the file describes.
pub fn load(settings: Settings, json: &[u8]) -> anyhow::Result<Chain> {
    let dump: Dump = serde_json::from_slice(json)
        .context("it is not a state that Sungari can read; write it with `anvil --dump-state FILE`, of anvil 1.7")?;
    let mut outcomes: BTreeMap<_, _> = dump
        .transactions
        .into_iter()
        .map(|outcome| ((outcome.block_hash, outcome.info.transaction_index), outcome))
        .collect();
    let blocks = dump.blocks.into_iter().map(|dumped| (dumped.header.number, block(dumped, &mut outcomes)));
    let mut blocks: BTreeMap<_, _> = blocks.collect();
    let head = blocks.pop_last().map(|(_, head)| head).or(dump.block.map(empty_block));
    let mut chain = match head {
        Some(head) => Chain::resume(settings, blocks.into_values().collect(), head),
        None => Chain::new(settings),
    };
    for (address, account) in dump.accounts {
        chain.set_balance(address, account.balance);
        chain.set_nonce(address, account.nonce.to());
        chain.set_code(address, account.code);
        account.storage.into_iter().for_each(|(slot, value)| chain.set_storage(address, slot, value));
    }
    Ok(chain)
}

fn block(dumped: DumpedBlock, outcomes: &mut BTreeMap<(B256, u64), Outcome>) -> Block {
    let header = Sealed::new(dumped.header);
    let (mut transactions, mut logs) = (Vec::new(), 0);
    for (index, Signed { transaction }) in (0..).zip(dumped.transactions) {
        let Some(Outcome { info, receipt, .. }) = outcomes.remove(&(header.hash(), index)) else { continue };
        let first_log_index = logs;
        logs += receipt.logs().len() as u64;
        transactions.push(Arc::new(MinedTransaction {
            effective_gas_price: transaction.effective_gas_price(header.base_fee_per_gas),
            transaction: Recovered::new_unchecked(transaction, info.from),
            receipt,
            block_number: header.number,
            index,
            first_log_index,
            gas_used: info.gas_used,
            contract_address: info.contract_address,
        }));
    }
    Block { header, transactions }
}

fn empty_block(environment: Environment) -> Block {
    let header = Header {
        number: environment.number.to(),
        timestamp: environment.timestamp.to(),
        base_fee_per_gas: Some(environment.basefee.to()),
        gas_limit: BLOCK_GAS_LIMIT,
        ..Header::default()
    };
    Block { header: Sealed::new(header), transactions: Vec::new() }
}
