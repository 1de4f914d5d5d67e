//! The methods that only look at the chain.

use std::sync::Arc;

use alloy_eips::Encodable2718;
use alloy_primitives::{B256, Bytes, U64, U128, keccak256};
use serde_json::{Value, json};
use sungari_chain::{Block, Chain, State};

use crate::{
    error::{Error, Result},
    keys::ACCOUNTS,
    objects,
    params::{BlockId, Params},
    transaction::{SUGGESTED_TIP, suggested_gas_price},
};

pub const CLIENT_VERSION: &str = concat!("sungari/v", env!("CARGO_PKG_VERSION"));

/// geth's limits on `eth_feeHistory`.
const MOST_HISTORY_BLOCKS: u64 = 1024;
const MOST_PERCENTILES: usize = 100;

/// Returns None for a method that is not one of these.
pub fn answer(chain: &Chain, method: &str, params: Params) -> Result<Option<Value>> {
    let block = || params.required(0).map(|id| find_block(chain, id));
    let state = |index| state_at(chain, params.optional(index)?.unwrap_or_default());
    let transaction = || -> Result<_> {
        let mined = chain.transaction(params.required(0)?);
        Ok(mined.and_then(|mined| Some((chain.block(mined.block_number)?, mined))))
    };
    Ok(Some(match method {
        "web3_clientVersion" => json!(CLIENT_VERSION),
        "web3_sha3" => json!(keccak256(params.required::<Bytes>(0)?)),
        "net_listening" => json!(true),
        "net_peerCount" | "eth_hashrate" => json!("0x0"),
        "eth_syncing" | "eth_mining" => json!(false),
        "eth_coinbase" => json!(ACCOUNTS[0]),
        "eth_chainId" => json!(U64::from(chain.settings().chain_id)),
        "eth_blockNumber" => json!(U64::from(chain.block_number())),

        "eth_gasPrice" => json!(U128::from(suggested_gas_price(chain))),
        "eth_maxPriorityFeePerGas" => json!(U128::from(SUGGESTED_TIP)),
        "eth_feeHistory" => fee_history(chain, params)?,

        "eth_getBalance" => json!(state(1)?.balance(params.required(0)?)),
        "eth_getTransactionCount" => json!(U64::from(state(1)?.nonce(params.required(0)?))),
        "eth_getCode" => json!(state(1)?.code(params.required(0)?).map(|code| code.bytes.clone()).unwrap_or_default()),
        "eth_getStorageAt" => json!(B256::from(state(2)?.storage(params.required(0)?, params.required(1)?))),

        "eth_getBlockByNumber" | "eth_getBlockByHash" => {
            let in_full = params.optional(1)?.unwrap_or(false);
            json!(block()?.map(|block| objects::block(&block, in_full)))
        }
        "eth_getBlockTransactionCountByNumber" | "eth_getBlockTransactionCountByHash" => {
            json!(block()?.map(|block| U64::from(block.transactions.len())))
        }
        "eth_getUncleCountByBlockNumber" | "eth_getUncleCountByBlockHash" => json!(block()?.map(|_| U64::ZERO)),
        "eth_getUncleByBlockNumberAndIndex" | "eth_getUncleByBlockHashAndIndex" => Value::Null,
        "eth_getBlockReceipts" => json!(block()?.map(|block| {
            block.transactions.iter().map(|mined| objects::receipt(&block, mined)).collect::<Vec<_>>()
        })),

        "eth_getTransactionByBlockNumberAndIndex" | "eth_getTransactionByBlockHashAndIndex" => {
            let index: u64 = params.required(1)?;
            json!(block()?.and_then(|block| {
                let mined = block.transactions.iter().find(|mined| mined.index == index)?;
                Some(objects::transaction(&block, mined))
            }))
        }
        "eth_getTransactionByHash" => json!(transaction()?.map(|(block, mined)| objects::transaction(&block, mined))),
        "eth_getTransactionReceipt" => json!(transaction()?.map(|(block, mined)| objects::receipt(&block, mined))),
        "eth_getRawTransactionByHash" => {
            json!(transaction()?.map(|(_, mined)| Bytes::from(mined.transaction.encoded_2718())))
        }
        _ => return Ok(None),
    }))
}

/// The number of a block that must exist.
pub fn block_number(chain: &Chain, id: BlockId) -> Result<u64> {
    find_block(chain, id).map(|block| block.header.number).ok_or(Error::UnknownBlock)
}

/// What waits in the pool is not about to be mined, so the pending block is the newest.
fn find_block(chain: &Chain, id: BlockId) -> Option<Arc<Block>> {
    match id {
        BlockId::Latest | BlockId::Pending => Some(chain.head().clone()),
        BlockId::Number(number) => chain.block(number),
        BlockId::Hash(hash) => chain.block_by_hash(hash),
    }
}

fn state_at(chain: &Chain, id: BlockId) -> Result<State> {
    chain.state_at(block_number(chain, id)?).ok_or(Error::UnknownBlock)
}

fn fee_history(chain: &Chain, params: Params) -> Result<Value> {
    let end = block_number(chain, params.optional(1)?.unwrap_or_default())? + 1;
    let oldest =
        end.saturating_sub(params.required::<u64>(0)?.min(MOST_HISTORY_BLOCKS)).max(chain.first_block_number());
    let blocks: Vec<_> = (oldest..end).filter_map(|number| chain.block(number)).collect();
    let base_fee = |block: &Block| block.header.base_fee_per_gas.unwrap_or_default();
    let base_fees = blocks.iter().map(|block| base_fee(block)).chain(blocks.last().map(|block| block.next_base_fee()));
    let ratios = blocks.iter().map(|block| block.header.gas_used as f64 / block.header.gas_limit as f64);
    let mut history = json!({
        "oldestBlock": U64::from(oldest),
        "baseFeePerGas": base_fees.map(U64::from).collect::<Vec<_>>(),
        "gasUsedRatio": ratios.collect::<Vec<_>>(),
    });
    if let Some(percentiles) = params.raw(2).as_array() {
        if percentiles.len() > MOST_PERCENTILES {
            return Err(Error::invalid(format!("expected at most {MOST_PERCENTILES} percentiles")));
        }
        let is_percentile = |value: &Value| value.as_f64().is_some_and(|it| (0.0..=100.0).contains(&it));
        if !percentiles.iter().all(is_percentile) || !percentiles.is_sorted_by_key(Value::as_f64) {
            return Err(Error::invalid("expected percentiles from 0 to 100, in rising order"));
        }
        // A block that was mined here holds one transaction at most, so all its percentiles are alike.
        let rewards = blocks.iter().map(|block| {
            let tip = block
                .transactions
                .first()
                .map(|mined| mined.effective_gas_price.saturating_sub(base_fee(block).into()));
            json!(vec![U128::from(tip.unwrap_or_default()); percentiles.len()])
        });
        history["reward"] = rewards.collect();
    }
    Ok(history)
}
