use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use alloy_primitives::map::FbBuildHasher;
use alloy_primitives::{Address, B256, Bytes, U256, keccak256};
use imbl::shared_ptr::DefaultSharedPtr;
use revm::DatabaseRef;
use revm::bytecode::Bytecode;
use revm::primitives::KECCAK_EMPTY;
use revm::state::{AccountInfo, EvmState};
use sungari_model::{CodeId, Input, Location, Taint};

use crate::machine::Moment;
use crate::{Code, Codes, Settings};

/// For keys of `SIZE` bytes.
type Map<K, V, const SIZE: usize> = imbl::GenericHashMap<K, V, FbBuildHasher<SIZE>, DefaultSharedPtr>;

/// The accounts at one moment, and where each stored value came from. A clone takes constant time.
#[derive(Clone)]
pub struct State(Arc<World>);

#[derive(Clone)]
struct World {
    settings: Settings,
    moment: Moment,
    step: u32,
    /// Behind pointers, since changing one entry copies its neighbours.
    accounts: Map<Address, Arc<Account>, 20>,
    /// The accounts with code, which seldom change.
    contracts: Arc<BTreeMap<Address, CodeId>>,
    block_hashes: imbl::OrdMap<u64, B256>,
    ring: Arc<Vec<(u32, Input)>>,
    next_label: usize,
    codes: Codes,
}

#[derive(Clone, Default)]
struct Account {
    balance: U256,
    balance_taint: Taint,
    nonce: u64,
    code: Option<Arc<Code>>,
    storage: Map<U256, Slot, 32>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Slot {
    pub value: U256,
    pub taint: Taint,
    /// None if no code wrote the value.
    pub store: Option<Location>,
}

/// What one transaction did.
#[derive(Default)]
pub(crate) struct Changes {
    pub accounts: EvmState,
    /// Their taint may hold the transaction's own inputs.
    pub slots: Vec<(Address, U256, Slot)>,
    pub balance_taints: Vec<(Address, Taint)>,
}

impl State {
    /// How many transactions led here.
    pub fn step(&self) -> u32 {
        self.0.step
    }

    /// The timestamp of the newest block.
    pub fn time(&self) -> u64 {
        self.0.moment.time
    }

    pub fn block_number(&self) -> u64 {
        self.0.moment.block_number
    }

    pub fn balance(&self, address: Address) -> U256 {
        self.account(address).map_or(U256::ZERO, |account| account.balance)
    }

    pub fn nonce(&self, address: Address) -> u64 {
        self.account(address).map_or(0, |account| account.nonce)
    }

    pub fn storage(&self, address: Address, slot: U256) -> U256 {
        self.slot(address, slot).map_or(U256::ZERO, |slot| slot.value)
    }

    /// The account's own bytes, with its own immutables.
    pub fn code(&self, address: Address) -> Option<Arc<Code>> {
        self.account(address)?.code.clone()
    }

    /// The accounts with code, sorted.
    pub fn contracts(&self) -> Vec<Address> {
        self.0.contracts.keys().copied().collect()
    }

    /// The accounts with this code, sorted.
    pub fn instances(&self, code: CodeId) -> impl Iterator<Item = Address> {
        self.0.contracts.iter().filter(move |(_, own)| **own == code).map(|(address, _)| *address)
    }

    pub fn codes(&self) -> Codes {
        self.0.codes.clone()
    }

    pub(crate) fn new(settings: Settings, moment: Moment) -> Self {
        Self(Arc::new(World {
            settings,
            moment,
            step: 0,
            accounts: Map::default(),
            contracts: Arc::default(),
            block_hashes: imbl::OrdMap::new(),
            ring: Arc::default(),
            next_label: 0,
            codes: Codes::default(),
        }))
    }

    pub(crate) fn settings(&self) -> Settings {
        self.0.settings
    }

    pub(crate) fn moment(&self) -> Moment {
        self.0.moment
    }

    pub(crate) fn ring(&self) -> Arc<Vec<(u32, Input)>> {
        self.0.ring.clone()
    }

    pub(crate) fn slot(&self, address: Address, slot: U256) -> Option<&Slot> {
        self.account(address)?.storage.get(&slot)
    }

    pub(crate) fn balance_taint(&self, address: Address) -> Taint {
        self.account(address).map_or(Taint::NONE, |account| account.balance_taint)
    }

    pub(crate) fn set_moment(&mut self, moment: Moment) {
        self.world().moment = moment;
    }

    pub(crate) fn set_block_hash(&mut self, number: u64, hash: B256) {
        self.world().block_hashes.insert(number, hash);
    }

    pub(crate) fn set_balance(&mut self, address: Address, balance: U256) {
        let account = self.world().account(address);
        account.balance = balance;
        account.balance_taint = Taint::NONE;
    }

    pub(crate) fn set_nonce(&mut self, address: Address, nonce: u64) {
        self.world().account(address).nonce = nonce;
    }

    pub(crate) fn set_code(&mut self, address: Address, bytes: Bytes) {
        // Bytes that only begin like a delegation are ordinary code, which fails at its first instruction.
        let bytecode = Bytecode::new_raw_checked(bytes.clone()).unwrap_or_else(|_| Bytecode::new_legacy(bytes));
        self.world().set_code(address, bytecode);
    }

    pub(crate) fn set_storage(&mut self, address: Address, slot: U256, value: U256) {
        self.world().account(address).storage.insert(slot, Slot { value, ..Slot::default() });
    }

    /// Leaves nothing of an account but its balance.
    pub(crate) fn clear_contract(&mut self, address: Address) {
        self.world().set_code(address, Bytecode::default());
        let account = self.world().account(address);
        *account = Account { balance: account.balance, ..Account::default() };
    }

    pub(crate) fn forget_taint(&mut self) {
        let world = self.world();
        world.ring = Arc::default();
        world.next_label = 0;
        for (_, account) in world.accounts.iter_mut() {
            let account = Arc::make_mut(account);
            account.balance_taint = Taint::NONE;
            account.storage.iter_mut().for_each(|(_, slot)| slot.taint = Taint::NONE);
        }
    }

    /// Takes one step. Each input of the transaction that reached storage or a balance becomes a label in the ring.
    pub(crate) fn apply(&mut self, changes: Changes) {
        let world = self.world();
        let taints = changes.slots.iter().map(|(_, _, slot)| slot.taint);
        let stored =
            taints.chain(changes.balance_taints.iter().map(|(_, taint)| *taint)).fold(Taint::NONE, |a, b| a | b);
        let labels: Vec<_> = stored.inputs().map(|input| (input, world.label(input))).collect();
        let relabel = |taint: Taint| {
            let own = labels.iter().filter(|(input, _)| taint.contains(*input));
            own.fold(taint.only_labels(), |taint, (_, label)| taint | *label)
        };

        for (address, key, slot) in changes.slots {
            world.account(address).storage.insert(key, Slot { taint: relabel(slot.taint), ..slot });
        }
        for (address, taint) in changes.balance_taints {
            world.account(address).balance_taint = relabel(taint);
        }
        for (address, changed) in changes.accounts {
            if changed.is_selfdestructed() {
                world.set_code(address, Bytecode::default());
                world.accounts.remove(&address);
            } else if changed.is_touched() {
                world.update(address, changed.info);
            }
        }
        world.step += 1;
    }

    fn account(&self, address: Address) -> Option<&Account> {
        self.0.accounts.get(&address).map(Arc::as_ref)
    }

    fn world(&mut self) -> &mut World {
        Arc::make_mut(&mut self.0)
    }
}

impl World {
    fn account(&mut self, address: Address) -> &mut Account {
        Arc::make_mut(self.accounts.entry(address).or_default())
    }

    fn set_code(&mut self, address: Address, bytecode: Bytecode) {
        let code = (!bytecode.is_empty()).then(|| self.codes.add(bytecode, false));
        let contracts = Arc::make_mut(&mut self.contracts);
        match &code {
            Some(code) => contracts.insert(address, code.id),
            None => contracts.remove(&address),
        };
        self.account(address).code = code;
    }

    fn update(&mut self, address: Address, info: AccountInfo) {
        let old = self.accounts.get(&address);
        let (balance, nonce, code_hash) =
            old.map_or((U256::ZERO, 0, KECCAK_EMPTY), |old| (old.balance, old.nonce, old.code_hash()));
        if (balance, nonce) != (info.balance, info.nonce) {
            let account = self.account(address);
            account.balance = info.balance;
            account.nonce = info.nonce;
        }
        if code_hash != info.code_hash {
            self.set_code(address, info.code.unwrap_or_default());
        }
    }

    /// Gives an input of the current step the next position in the ring, in place of the oldest.
    fn label(&mut self, input: Input) -> Taint {
        let label = self.next_label;
        self.next_label = (label + 1) % Taint::RING_SIZE;
        let ring = Arc::make_mut(&mut self.ring);
        match ring.get_mut(label) {
            Some(entry) => *entry = (self.step, input),
            None => ring.push((self.step, input)),
        }
        Taint::of_label(label)
    }
}

impl Account {
    fn code_hash(&self) -> B256 {
        self.code.as_ref().map_or(KECCAK_EMPTY, |code| code.hash())
    }
}

/// A state as revm reads it.
pub(crate) struct Reader(pub State);

impl DatabaseRef for Reader {
    type Error = Infallible;

    fn basic_ref(&self, address: Address) -> Result<Option<AccountInfo>, Infallible> {
        Ok(self.0.account(address).map(|account| {
            let bytecode = account.code.as_ref().map(|code| code.bytecode.clone()).unwrap_or_default();
            AccountInfo::new(account.balance, account.nonce, account.code_hash(), bytecode)
        }))
    }

    fn code_by_hash_ref(&self, _: B256) -> Result<Bytecode, Infallible> {
        unreachable!("every account comes with its code")
    }

    fn storage_ref(&self, address: Address, slot: U256) -> Result<U256, Infallible> {
        Ok(self.0.storage(address, slot))
    }

    /// A simulation moves past blocks that nobody mined, whose hashes are made from their numbers.
    fn block_hash_ref(&self, number: u64) -> Result<B256, Infallible> {
        Ok(self.0.0.block_hashes.get(&number).copied().unwrap_or_else(|| keccak256(number.to_le_bytes())))
    }
}
