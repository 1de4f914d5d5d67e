//! What a forked chain finds where it has written nothing itself.

use std::hash::Hash;
use std::sync::Arc;

use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, B256, Bytes, U256};
use parking_lot::RwLock;

use crate::Codes;
use crate::account::{Account, bytecode};

/// Another chain at one block. The EVM cannot wait for a second try, so one that fails to read must answer with
/// zeros, and tell its owner that the chain is no longer to be trusted.
pub trait Upstream: Send + Sync {
    fn balance(&self, address: Address) -> U256;
    fn nonce(&self, address: Address) -> u64;
    fn code(&self, address: Address) -> Bytes;
    fn storage(&self, address: Address, slot: U256) -> U256;
    fn block_hash(&self, number: u64) -> B256;
}

/// All snapshots share it. Reading changes no state, so a snapshot never depends on what the others have read.
pub(crate) struct Fork {
    pub upstream: Arc<dyn Upstream>,
    pub block_number: u64,
    codes: Codes,
    accounts: RwLock<HashMap<Address, Arc<Account>>>,
    slots: RwLock<HashMap<(Address, U256), U256>>,
}

impl Fork {
    pub fn new(upstream: Arc<dyn Upstream>, block_number: u64, codes: Codes) -> Self {
        Self { upstream, block_number, codes, accounts: RwLock::default(), slots: RwLock::default() }
    }

    #[cold]
    pub fn account(&self, address: Address) -> Arc<Account> {
        remembered(&self.accounts, address, || {
            let bytes = self.upstream.code(address);
            let code = (!bytes.is_empty()).then(|| self.codes.add(bytecode(bytes), false));
            let (balance, nonce) = (self.upstream.balance(address), self.upstream.nonce(address));
            Arc::new(Account { balance, nonce, has_upstream_storage: code.is_some(), code, ..Account::default() })
        })
    }

    #[cold]
    pub fn storage(&self, address: Address, slot: U256) -> U256 {
        remembered(&self.slots, (address, slot), || self.upstream.storage(address, slot))
    }
}

/// No lock is held during `fetch`, so that other threads go on with what is known.
fn remembered<K: Eq + Hash, V: Clone>(known: &RwLock<HashMap<K, V>>, key: K, fetch: impl FnOnce() -> V) -> V {
    if let Some(value) = known.read().get(&key) {
        return value.clone();
    }
    let value = fetch();
    known.write().entry(key).or_insert(value).clone()
}
