use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use alloy_primitives::{Address, B256, Bytes, U256, keccak256};
use revm::DatabaseRef;
use revm::bytecode::Bytecode;
use revm::primitives::KECCAK_EMPTY;
use revm::state::{AccountInfo, EvmState};
use sungari_model::{CodeId, Input, Location, Taint};

use crate::account::{Account, Map, bytecode};
use crate::fork::Fork;
use crate::machine::Moment;
use crate::{Code, Codes, Settings, Upstream, is_standard};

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
    /// What [`State::contracts`] lists, which seldom changes.
    contracts: Arc<BTreeMap<Address, CodeId>>,
    block_hashes: imbl::OrdMap<u64, B256>,
    ring: Arc<Vec<(u32, Input)>>,
    next_label: usize,
    codes: Codes,
    fork: Option<Arc<Fork>>,
    horizon: u64,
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
    /// The contracts that a factory made.
    pub products: Vec<Address>,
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

    /// As much of a jump from the time `now` as [`Chain::set_horizon`](crate::Chain::set_horizon) allows.
    pub fn allowed_jump(&self, now: u64, seconds: u64) -> u64 {
        seconds.min(self.0.horizon.saturating_sub(now))
    }

    pub fn balance(&self, address: Address) -> U256 {
        self.0.read(address, |account| account.balance).unwrap_or_default()
    }

    pub fn nonce(&self, address: Address) -> u64 {
        self.0.read(address, |account| account.nonce).unwrap_or_default()
    }

    pub fn storage(&self, address: Address, slot: U256) -> U256 {
        let value = self.0.read(address, |account| match account.storage.get(&slot) {
            Some(slot) => Some(slot.value),
            None => Some(self.0.fork.as_ref().filter(|_| account.has_upstream_storage)?.storage(address, slot)),
        });
        value.flatten().unwrap_or_default()
    }

    /// The account's own bytes, with its own immutables.
    pub fn code(&self, address: Address) -> Option<Arc<Code>> {
        self.0.read(address, |account| account.code.clone())?
    }

    /// The accounts that got their code on this chain, sorted. That leaves out the contracts of a fork's upstream.
    /// The standard ones are left out too.
    pub fn contracts(&self) -> Vec<Address> {
        self.0.contracts.keys().copied().collect()
    }

    /// Whether a contract of the DApp made this one, and so may make more like it.
    pub fn is_product(&self, address: Address) -> bool {
        self.account(address).is_some_and(|account| account.is_product)
    }

    /// Those of [`Self::contracts`] with this code.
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
            fork: None,
            horizon: u64::MAX,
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

    pub(crate) fn set_upstream(&mut self, upstream: Arc<dyn Upstream>) {
        self.world().fork = Some(Arc::new(Fork::new(upstream, self.block_number(), self.codes())));
    }

    pub(crate) fn set_horizon(&mut self, time: u64) {
        self.world().horizon = time;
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
        self.world().set_code(address, bytecode(bytes));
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
        for address in changes.products {
            world.account(address).is_product = true;
        }
        for (address, changed) in changes.accounts {
            if changed.is_selfdestructed() {
                world.set_code(address, Bytecode::default());
                // An empty account, since a missing one would come back from a fork's upstream.
                world.accounts.insert(address, Arc::default());
            } else if changed.is_touched() {
                world.update(address, changed.info);
            }
        }
        world.step += 1;
    }

    /// None for an account that this chain has not written.
    fn account(&self, address: Address) -> Option<&Account> {
        self.0.accounts.get(&address).map(Arc::as_ref)
    }

    fn world(&mut self) -> &mut World {
        Arc::make_mut(&mut self.0)
    }
}

impl World {
    #[inline]
    fn read<T>(&self, address: Address, look: impl FnOnce(&Account) -> T) -> Option<T> {
        match self.accounts.get(&address) {
            Some(account) => Some(look(account)),
            None => Some(look(&self.fork.as_ref()?.account(address))),
        }
    }

    fn account(&mut self, address: Address) -> &mut Account {
        let inherited = || self.fork.as_ref().map(|fork| fork.account(address)).unwrap_or_default();
        Arc::make_mut(self.accounts.entry(address).or_insert_with(inherited))
    }

    fn set_code(&mut self, address: Address, bytecode: Bytecode) {
        let code = (!bytecode.is_empty()).then(|| self.codes.add(bytecode, false));
        let contracts = Arc::make_mut(&mut self.contracts);
        match &code {
            Some(code) if !is_standard(address) => contracts.insert(address, code.id),
            _ => contracts.remove(&address),
        };
        self.account(address).code = code;
    }

    fn update(&mut self, address: Address, info: AccountInfo) {
        let old = self.read(address, |old| (old.balance, old.nonce, old.code_hash()));
        let (balance, nonce, code_hash) = old.unwrap_or((U256::ZERO, 0, KECCAK_EMPTY));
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

/// A state as revm reads it.
pub(crate) struct Reader(pub State);

impl DatabaseRef for Reader {
    type Error = Infallible;

    fn basic_ref(&self, address: Address) -> Result<Option<AccountInfo>, Infallible> {
        Ok(self.0.0.read(address, |account| {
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
        let World { block_hashes, fork, .. } = &*self.0.0;
        Ok(match fork {
            Some(fork) if number < fork.block_number => fork.upstream.block_hash(number),
            _ => block_hashes.get(&number).copied().unwrap_or_else(|| keccak256(number.to_le_bytes())),
        })
    }
}
