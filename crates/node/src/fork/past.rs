//! The questions about the time before the fork, which only the upstream can answer.

use alloy_primitives::{B256, U64};
use serde_json::{Value, json};
use sungari_chain::Chain;

use super::{Fork, client::Failure};
use crate::{
    error::{Error, Result},
    logs::LogFilter,
    params::{BlockId, Params, field},
    pool::Pool,
};

/// Methods that name a block, and the position of that parameter.
const BY_BLOCK: [(&str, usize); 9] = [
    ("eth_call", 1),
    ("eth_getBalance", 1),
    ("eth_getCode", 1),
    ("eth_getTransactionCount", 1),
    ("eth_getStorageAt", 2),
    ("eth_getBlockByNumber", 0),
    ("eth_getBlockReceipts", 0),
    ("eth_getBlockTransactionCountByNumber", 0),
    ("eth_getTransactionByBlockNumberAndIndex", 0),
];

/// Methods that take a hash, and the field of their answer that holds a block number.
const BY_HASH: [(&str, &str); 3] = [
    ("eth_getBlockByHash", "number"),
    ("eth_getTransactionByHash", "blockNumber"),
    ("eth_getTransactionReceipt", "blockNumber"),
];

impl Fork {
    /// Returns None for a question that the chain can answer.
    pub(crate) fn answer(&self, chain: &Chain, pool: &Pool, method: &str, params: Params) -> Result<Option<Value>> {
        if let Some(&(method, position)) = BY_BLOCK.iter().find(|(name, _)| *name == method) {
            let is_past = matches!(params.optional(position)?, Some(BlockId::Number(it)) if it < self.header.number);
            return is_past.then(|| self.forward(method, params.to_json())).transpose();
        }
        if let Some(&(method, place)) = BY_HASH.iter().find(|(name, _)| *name == method) {
            let hash: B256 = params.required(0)?;
            if chain.transaction(hash).is_some() || chain.block_by_hash(hash).is_some() || pool.holds(hash) {
                return Ok(None);
            }
            let found = self.forward(method, params.to_json())?;
            // What the upstream has mined since is not on this chain.
            let is_past = field::<u64>(&found, place).is_ok_and(|number| number <= self.header.number);
            return Ok(is_past.then_some(found));
        }
        if method == "eth_getLogs" { self.logs(chain, params) } else { Ok(None) }
    }

    fn logs(&self, chain: &Chain, params: Params) -> Result<Option<Value>> {
        let filter: LogFilter = params.optional(0)?.unwrap_or_default();
        let (first, last) = filter.range(chain)?.into_inner();
        let last = last.min(self.header.number);
        if first > last {
            return Ok(None);
        }
        let (address, topics) = (&params.raw(0)["address"], &params.raw(0)["topics"]);
        let past =
            json!({ "address": address, "topics": topics, "fromBlock": U64::from(first), "toBlock": U64::from(last) });
        let past = self.forward("eth_getLogs", json!([past]))?;
        Ok(Some(past.as_array().into_iter().flatten().cloned().chain(filter.all(chain)?).collect()))
    }

    /// A refusal, as of a range that is too wide, is the page's to handle. Any other failure is not its fault.
    fn forward(&self, method: &'static str, params: Value) -> Result<Value> {
        self.read(method, params).map_err(|failure| match failure {
            Failure::Refused(_, Some(data)) => Error::Reverted(data),
            Failure::Refused(message, None) => Error::Other(message),
            _ => Error::Other(self.failure.get_or_init(|| failure.explain(method)).clone()),
        })
    }
}
