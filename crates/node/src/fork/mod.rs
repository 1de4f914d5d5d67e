//! A real chain at one block, read over JSON-RPC.

mod cache;
mod client;
mod endpoint;
mod past;

use std::{path::Path, sync::OnceLock};

use alloy_consensus::{Header, Sealed};
use alloy_eips::eip1559::INITIAL_BASE_FEE;
use alloy_primitives::{Address, B256, Bytes, U64, U256};
use anyhow::{Context, anyhow, ensure};
use serde_json::{Value, json};
use sungari_chain::{BLOCK_GAS_LIMIT, Upstream};

pub use self::endpoint::Endpoint;
use self::{
    cache::Cache,
    client::{Client, Failure},
};
use crate::{
    error::Result,
    params::{Param, field},
};

pub struct Fork {
    client: Client,
    cache: Cache,
    chain_id: u64,
    header: Sealed<Header>,
    /// Why a read failed. The chain has run on a wrong value since, so nothing more is asked or answered.
    failure: OnceLock<String>,
}

impl Fork {
    /// Without a `block` it takes the newest, which no later run will ask for, and so leaves nothing in `cache_dir`.
    pub fn connect(endpoint: Endpoint, block: Option<u64>, cache_dir: &Path) -> anyhow::Result<Self> {
        let client = Client::start(endpoint)?;
        let ask = |method, params| client.ask(method, params).map_err(|failure| anyhow!(failure.explain(method)));
        let chain_id = u64::parse(&ask("eth_chainId", json!([]))?).context("`fork_url` gave no chain id")?;
        let tag = block.map_or(json!("latest"), |number| json!(U64::from(number)));
        let answer = ask("eth_getBlockByNumber", json!([tag, false]))?;
        ensure!(!answer.is_null(), "the chain at `fork_url` has no such block; lower `fork_block`");
        let header = header(&answer).context("`fork_url` gave a block that cannot be read")?;
        let cache = match block {
            Some(number) => Cache::open(cache_dir, &format!("{chain_id}-{number}-{}.txt", header.hash()))?,
            None => Cache::default(),
        };
        Ok(Self { client, cache, chain_id, header, failure: OnceLock::new() })
    }

    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    pub(crate) fn header(&self) -> &Sealed<Header> {
        &self.header
    }

    pub(crate) fn failure(&self) -> Option<&str> {
        self.failure.get().map(String::as_str)
    }

    fn read<T: Param>(&self, method: &'static str, params: Value) -> Result<T, Failure> {
        let key = Cache::key(method, &params);
        if let Some(known) = self.cache.get(key).and_then(|answer| T::parse(&answer).ok()) {
            return Ok(known);
        }
        if let Some(failure) = self.failure() {
            return Err(Failure::Broken(failure.into()));
        }
        let answer = self.client.ask(method, params)?;
        let value = T::parse(&answer).map_err(|error| Failure::Broken(format!("its answer is wrong: {error}")))?;
        self.cache.insert(key, answer);
        Ok(value)
    }

    /// A read that the EVM is waiting for.
    fn require<T: Param + Default>(&self, method: &'static str, params: Value) -> T {
        self.read(method, params).unwrap_or_else(|failure| {
            self.failure.get_or_init(|| failure.explain(method));
            T::default()
        })
    }

    fn block(&self) -> U64 {
        U64::from(self.header.number)
    }
}

impl Upstream for Fork {
    fn balance(&self, address: Address) -> U256 {
        self.require("eth_getBalance", json!([address, self.block()]))
    }

    fn nonce(&self, address: Address) -> u64 {
        self.require("eth_getTransactionCount", json!([address, self.block()]))
    }

    fn code(&self, address: Address) -> Bytes {
        self.require("eth_getCode", json!([address, self.block()]))
    }

    fn storage(&self, address: Address, slot: U256) -> U256 {
        self.require("eth_getStorageAt", json!([address, B256::from(slot), self.block()]))
    }

    fn block_hash(&self, number: u64) -> B256 {
        self.require::<BlockHash>("eth_getBlockByNumber", json!([U64::from(number), false])).0
    }
}

#[derive(Default)]
struct BlockHash(B256);

impl Param for BlockHash {
    fn parse(block: &Value) -> Result<Self> {
        field(block, "hash").map(Self)
    }
}

/// Takes only the fields that every chain has, since rollups add and drop others.
fn header(block: &Value) -> Result<Sealed<Header>> {
    let header = Header {
        number: field(block, "number")?,
        parent_hash: field(block, "parentHash")?,
        timestamp: field(block, "timestamp")?,
        base_fee_per_gas: field::<Option<u64>>(block, "baseFeePerGas")?.or(Some(INITIAL_BASE_FEE)),
        gas_limit: BLOCK_GAS_LIMIT,
        ..Header::default()
    };
    Ok(Sealed::new_unchecked(header, field(block, "hash")?))
}
