//! What the wallet remembers: its account, its chain, what the site may use, and the fates of coming transactions.

use std::collections::{BTreeSet, VecDeque};

use alloy_primitives::{Address, U64};
use imbl::OrdMap;
use serde::Serialize;
use serde_json::{Value, json};
use sungari_model::Fate;

use crate::{
    batches::Batch,
    encryption,
    error::{Error, Result},
    keys::ACCOUNTS,
    networks,
    params::{Params, expect_object, field},
};

/// Mainnet and Sepolia, which MetaMask knows without being told.
const BUILT_IN_CHAINS: [u64; 2] = [1, 11_155_111];

const ASSET_TYPES: [&str; 4] = ["ERC20", "ERC721", "ERC1046", "ERC1155"];

#[derive(Clone)]
pub struct Wallet {
    pub accounts: [Address; ACCOUNTS.len()],
    account: usize,
    /// Every account that was selected while the site was connected. Empty when it is not.
    granted: BTreeSet<Address>,
    chain_id: u64,
    known_chains: BTreeSet<u64>,
    pub refuses_switches: bool,
    pub fates: VecDeque<Fate>,
    pub events: Vec<WalletEvent>,
    pub batches: OrdMap<String, Batch>,
}

/// What the injected provider must know in order to answer synchronously.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WalletState {
    /// The selected account, or nothing until the site is connected.
    pub accounts: Vec<Address>,
    #[serde(serialize_with = "serialize_quantity")]
    pub chain_id: u64,
    pub network_version: String,
    #[serde(skip)]
    pub connected: bool,
    /// The index of the selected account.
    #[serde(skip)]
    pub account: usize,
}

fn serialize_quantity<S: serde::Serializer>(number: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    U64::from(*number).serialize(serializer)
}

/// An event of EIP-1193 for the injected provider to emit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct WalletEvent {
    pub name: &'static str,
    pub data: Value,
}

impl Wallet {
    pub fn new(chain_id: u64) -> Self {
        Self {
            accounts: ACCOUNTS,
            account: 0,
            granted: BTreeSet::new(),
            chain_id,
            known_chains: BUILT_IN_CHAINS.into_iter().chain([chain_id]).collect(),
            refuses_switches: false,
            fates: VecDeque::new(),
            events: Vec::new(),
            batches: OrdMap::new(),
        }
    }

    pub fn state(&self, network_id: u64) -> WalletState {
        WalletState {
            accounts: self.exposed(),
            chain_id: self.chain_id,
            network_version: network_id.to_string(),
            connected: self.is_connected(),
            account: self.account,
        }
    }

    pub fn chain_id(&self) -> u64 {
        self.chain_id
    }

    pub fn selected(&self) -> Address {
        self.accounts[self.account]
    }

    pub fn impersonates(&self, account: Address) -> bool {
        self.accounts.contains(&account) && !ACCOUNTS.contains(&account)
    }

    pub fn authorize(&self, account: Address) -> Result<()> {
        if self.granted.contains(&account) { Ok(()) } else { Err(Error::Unauthorized) }
    }

    pub fn batch(&self, params: Params) -> Result<&Batch> {
        params.raw(0).as_str().and_then(|id| self.batches.get(id)).ok_or(Error::UnknownBatch)
    }

    /// The fate of the next transaction. One that the user is not asked about leaves a rejection for one that they are.
    pub fn take_fate(&mut self, asks_user: bool) -> Fate {
        if !asks_user && self.fates.front() == Some(&Fate::Rejected) {
            return Fate::Mined;
        }
        self.fates.pop_front().unwrap_or(Fate::Mined)
    }

    pub fn connect(&mut self) {
        if !self.is_connected() {
            self.emit("connect", json!({ "chainId": U64::from(self.chain_id) }));
            self.grant_selected();
        }
    }

    pub fn switch_account(&mut self, index: usize) {
        if index != self.account && index < ACCOUNTS.len() {
            self.account = index;
            if self.is_connected() {
                self.grant_selected();
            }
        }
    }

    pub fn switch_chain(&mut self, id: u64) {
        if id != self.chain_id {
            self.chain_id = id;
            self.known_chains.insert(id);
            self.emit("chainChanged", json!(U64::from(id)));
        }
    }

    /// Answers the methods that need no chain, and returns None for all others.
    pub fn answer(&mut self, method: &str, params: Params) -> Result<Option<Value>> {
        Ok(Some(match method {
            "eth_accounts" => json!(self.exposed()),
            "eth_coinbase" => json!(self.exposed().first()),
            "eth_requestAccounts" => {
                self.connect();
                json!(self.exposed())
            }
            "wallet_getPermissions" => self.permissions(),
            "wallet_requestPermissions" => {
                expect_permissions(params)?;
                self.connect();
                self.permissions()
            }
            "wallet_revokePermissions" => {
                expect_permissions(params)?;
                if self.is_connected() {
                    self.granted.clear();
                    self.emit("accountsChanged", json!([]));
                }
                Value::Null
            }
            // wagmi reports a rejection if adding a chain does not also switch to it.
            "wallet_switchEthereumChain" | "wallet_addEthereumChain" => {
                let may_be_new = method == "wallet_addEthereumChain";
                let read = if may_be_new { networks::chain_to_add } else { networks::chain_to_switch_to };
                let id = read(params.raw(0))?;
                if self.refuses_switches && id != self.chain_id {
                    return Err(Error::SwitchRefused);
                }
                if !may_be_new && !self.known_chains.contains(&id) {
                    return Err(Error::UnknownChain(id));
                }
                self.switch_chain(id);
                Value::Null
            }
            "wallet_getCapabilities" => {
                self.authorize(params.optional(0)?.unwrap_or(self.selected()))?;
                let asked: Vec<u64> = params.optional(1)?.unwrap_or_default();
                let chains = self.known_chains.iter().filter(|id| asked.is_empty() || asked.contains(id));
                chains.map(|id| (format!("{id:#x}"), json!({ "atomic": { "status": "supported" } }))).collect()
            }
            "wallet_showCallsStatus" => self.batch(params).map(|_| Value::Null)?,
            "wallet_watchAsset" => {
                if !ASSET_TYPES.iter().any(|kind| params.raw(0)["type"] == *kind) {
                    return Err(Error::invalid(format!("type: expected one of {}", ASSET_TYPES.join(", "))));
                }
                field::<Address>(&params.raw(0)["options"], "address")?;
                json!(true)
            }
            "eth_getEncryptionPublicKey" => json!(encryption::public_key(self.granted_account(params, 0)?)?),
            "eth_decrypt" => json!(encryption::decrypt(self.granted_account(params, 1)?, &params.required(0)?)?),
            _ => return Ok(None),
        }))
    }

    pub fn emit(&mut self, name: &'static str, data: Value) {
        self.events.push(WalletEvent { name, data });
    }

    pub fn is_connected(&self) -> bool {
        !self.granted.is_empty()
    }

    fn granted_account(&self, params: Params, index: usize) -> Result<Address> {
        let account = params.required(index)?;
        self.authorize(account).map(|()| account)
    }

    fn exposed(&self) -> Vec<Address> {
        if self.is_connected() { vec![self.selected()] } else { Vec::new() }
    }

    fn grant_selected(&mut self) {
        self.granted.insert(self.selected());
        self.emit("accountsChanged", json!(self.exposed()));
    }

    fn permissions(&self) -> Value {
        if !self.is_connected() {
            return json!([]);
        }
        json!([{
            "parentCapability": "eth_accounts",
            "caveats": [{ "type": "restrictReturnedAccounts", "value": self.exposed() }],
        }])
    }
}

fn expect_permissions(params: Params) -> Result<()> {
    match expect_object(params.raw(0)) {
        Ok(permissions) if !permissions.is_empty() => Ok(()),
        _ => Err(Error::invalid(r#"expected permissions, such as { "eth_accounts": {} }"#)),
    }
}
