//! The methods of development nodes that deploy tools use. The `anvil_`, `hardhat_` and `evm_` spellings are alike.

use std::hash::{BuildHasher, RandomState};

use alloy_primitives::{Address, B256, U64, U128, keccak256};
use imbl::{OrdMap, OrdSet};
use serde_json::{Value, json};
use sungari_chain::{BLOCK_GAS_LIMIT, Chain};

use crate::{
    error::{Error, Result},
    keys::ACCOUNTS,
    params::{Params, field},
    reading::CLIENT_VERSION,
    transaction::suggested_gas_price,
    watches::Watches,
};

/// When many blocks are mined at an interval, only this many, the newest, get timestamps of their own.
const MOST_TIMED_BLOCKS: u64 = 1024;

#[derive(Clone)]
pub struct Cheats {
    snapshots: OrdMap<u64, Chain>,
    last_snapshot: u64,
    impersonated: OrdSet<Address>,
    impersonates_all: bool,
    /// Differs from run to run, which tells Hardhat Ignition to drop the deployment that it saved. No page sees it.
    instance_id: B256,
}

impl Cheats {
    pub fn new() -> Self {
        Self {
            snapshots: OrdMap::new(),
            last_snapshot: 0,
            impersonated: OrdSet::new(),
            impersonates_all: false,
            instance_id: keccak256(RandomState::new().hash_one(()).to_be_bytes()),
        }
    }

    /// Whether the account's transactions get a stand-in signature. One whose key is at hand needs none.
    pub fn impersonates(&self, account: Address) -> bool {
        (self.impersonates_all || self.impersonated.contains(&account)) && !ACCOUNTS.contains(&account)
    }

    /// Returns None for a method that is no cheat.
    pub fn answer(
        &mut self,
        chain: &mut Chain,
        watches: &mut Watches,
        method: &str,
        params: Params,
    ) -> Result<Option<Value>> {
        if method == "web3_clientVersion" {
            // hardhat-network-helpers refuses a node whose version does not begin with a name that it knows.
            return Ok(Some(json!(format!("anvil-compatible {CLIENT_VERSION}"))));
        }
        let Some((family @ ("anvil" | "hardhat" | "evm"), name)) = method.split_once('_') else { return Ok(None) };
        Ok(Some(match name {
            "getAutomine" => json!(true),
            "metadata" => self.metadata(chain),
            "nodeInfo" => node_info(chain),
            "snapshot" => {
                self.last_snapshot += 1;
                self.snapshots.insert(self.last_snapshot, chain.clone());
                json!(U64::from(self.last_snapshot))
            }
            "revert" => {
                let id: u64 = params.required(0)?;
                let (earlier, Some(snapshot), _) = self.snapshots.split_lookup(&id) else {
                    return Ok(Some(json!(false)));
                };
                (self.snapshots, *chain) = (earlier, snapshot);
                watches.rewind(chain);
                json!(true)
            }
            "increaseTime" => {
                let seconds = params.required(0)?;
                chain.set_time(chain.time().saturating_add(seconds));
                json!(seconds)
            }
            "mine" if family == "evm" => {
                let options = params.raw(0);
                let time = if options.is_object() { field(options, "timestamp")? } else { params.optional(0)? };
                set_time(chain, time.unwrap_or(chain.time()))?;
                chain.mine(field::<Option<u64>>(options, "blocks")?.unwrap_or(1));
                json!("0x0")
            }
            _ => return Ok(self.change(chain, name, params)?.then_some(Value::Null)),
        }))
    }

    /// Does the cheats that have no result. Returns whether `name` is one.
    fn change(&mut self, chain: &mut Chain, name: &str, params: Params) -> Result<bool> {
        match name {
            "mine" => mine(chain, params.optional(0)?.unwrap_or(1), params.optional(1)?.unwrap_or(0)),
            "setNextBlockTimestamp" => set_time(chain, params.required(0)?)?,
            "setBalance" | "setAccountBalance" => chain.set_balance(params.required(0)?, params.required(1)?),
            "setNonce" | "setAccountNonce" => chain.set_nonce(params.required(0)?, params.required(1)?),
            "setCode" | "setAccountCode" => chain.set_code(params.required(0)?, params.required(1)?),
            "setStorageAt" | "setAccountStorageAt" => {
                chain.set_storage(params.required(0)?, params.required(1)?, params.required(2)?);
            }
            "impersonateAccount" => _ = self.impersonated.insert(params.required(0)?),
            "stopImpersonatingAccount" => _ = self.impersonated.remove(&params.required::<Address>(0)?),
            "autoImpersonateAccount" => self.impersonates_all = params.required(0)?,
            "setAutomine" => {
                if !params.required::<bool>(0)? {
                    return Err(Error::invalid("this node mines each transaction at once; leave automine on"));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn metadata(&self, chain: &Chain) -> Value {
        json!({
            "clientVersion": CLIENT_VERSION,
            "chainId": chain.settings().chain_id,
            "instanceId": self.instance_id,
            "latestBlockNumber": chain.block_number(),
            "latestBlockHash": chain.head().hash(),
            "snapshots": self.snapshots.iter().map(|(id, snapshot)| {
                (format!("{id:#x}"), json!([snapshot.block_number(), snapshot.head().hash()]))
            }).collect::<Value>(),
        })
    }
}

fn node_info(chain: &Chain) -> Value {
    json!({
        "currentBlockNumber": U64::from(chain.block_number()),
        "currentBlockTimestamp": chain.head().header.timestamp,
        "currentBlockHash": chain.head().hash(),
        "hardFork": format!("{:?}", chain.settings().hardfork),
        "transactionOrder": "fifo",
        "environment": {
            "baseFee": U64::from(chain.next_base_fee()),
            "chainId": chain.settings().chain_id,
            "gasLimit": U64::from(BLOCK_GAS_LIMIT),
            "gasPrice": U128::from(suggested_gas_price(chain)),
        },
        "forkConfig": { "forkUrl": null, "forkBlockNumber": null, "forkRetryBackoff": null },
    })
}

fn set_time(chain: &mut Chain, seconds: u64) -> Result<()> {
    if seconds < chain.time() {
        return Err(Error::invalid(format!("timestamp {seconds} is lower than the chain's time, {}", chain.time())));
    }
    chain.set_time(seconds);
    Ok(())
}

fn mine(chain: &mut Chain, blocks: u64, interval: u64) {
    let start = chain.time();
    let untimed = if interval == 0 { blocks } else { blocks.saturating_sub(MOST_TIMED_BLOCKS) };
    chain.mine(untimed);
    for index in untimed..blocks {
        chain.set_time(start.saturating_add(index.saturating_mul(interval)));
        chain.mine(1);
    }
}
