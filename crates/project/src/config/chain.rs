//! The `[chain]` table.

use std::path::PathBuf;
use std::time::Duration;

use alloy_primitives::{Address, U256};
use anyhow::{Result, ensure};
use serde::Deserialize;
use sungari_chain::Hardfork;

use super::values;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [chain] table")]
pub struct Chain {
    #[serde(deserialize_with = "values::id")]
    pub id: Option<u64>,
    #[serde(deserialize_with = "values::id")]
    pub network_id: Option<u64>,
    #[serde(deserialize_with = "values::hardfork")]
    pub hardfork: Hardfork,
    #[serde(deserialize_with = "values::time")]
    pub genesis_time: Option<u64>,
    #[serde(deserialize_with = "values::optional_path")]
    pub state: Option<PathBuf>,
    /// As written, so it may name variables, or hold a key.
    pub(crate) fork_url: Option<String>,
    #[serde(deserialize_with = "values::block_number")]
    pub fork_block: Option<u64>,
    #[serde(deserialize_with = "values::optional_path")]
    pub fork_cache: Option<PathBuf>,
    #[serde(deserialize_with = "values::addresses")]
    pub impersonate: Vec<Address>,
    pub balances: Vec<Balance>,
    #[serde(deserialize_with = "values::duration")]
    pub max_jump: Option<Duration>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a balance such as { token = \"0x…\", amount = \"1000e6\" }")]
pub struct Balance {
    #[serde(deserialize_with = "values::address")]
    pub token: Address,
    #[serde(deserialize_with = "values::units")]
    pub amount: U256,
    /// Empty for all of the wallet's.
    #[serde(default, deserialize_with = "values::addresses")]
    pub accounts: Vec<Address>,
}

impl Chain {
    /// Whether the chain has contracts before any step of the set-up.
    pub(super) fn is_preloaded(&self) -> bool {
        self.state.is_some() || self.fork_url.is_some()
    }

    pub(super) fn check(&self) -> Result<()> {
        ensure!(self.state.is_none() || self.fork_url.is_none(), "[chain] has both `state` and `fork_url`; keep one");
        ensure!(
            self.fork_url.is_some() || (self.fork_block.is_none() && self.fork_cache.is_none()),
            "`fork_block` and `fork_cache` are for a fork; add `fork_url = \"$RPC_URL\"` to [chain]"
        );
        Ok(())
    }
}
