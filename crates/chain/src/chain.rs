use std::ops::RangeInclusive;
use std::sync::Arc;

use alloy_consensus::transaction::Recovered;
use alloy_consensus::{Header, Sealed, TxEnvelope};
use alloy_eips::eip1559::INITIAL_BASE_FEE;
use alloy_primitives::{Address, B256, Bytes, U256};
use imbl::{HashMap, OrdMap};
use sungari_model::{Call, Trace};

use crate::block::BlockBuilder;
use crate::machine::{Fees, Machine, Moment, free_transaction};
use crate::{At, Block, Codes, Estimate, MinedTransaction, Query, Refusal, Settings, State, Upstream};

/// Of a long run of empty blocks, only this many are kept at each end. It is as far back as `BLOCKHASH` sees, and
/// enough for the base fee to reach its floor.
const KEPT_EMPTY_BLOCKS: u64 = 256;

/// Mining stops here, which leaves the transactions after it more numbers than they can use.
const HIGHEST_MINED_NUMBER: u64 = 1 << 62;

/// A chain of blocks. A clone is a snapshot of its state, blocks, receipts and time, and takes constant time.
#[derive(Clone)]
pub struct Chain {
    state: State,
    head: Arc<Block>,
    time: u64,
    blocks: OrdMap<u64, Arc<Block>>,
    /// The state after each block but the head.
    past_states: OrdMap<u64, State>,
    block_numbers: HashMap<B256, u64>,
    transactions: HashMap<B256, Arc<MinedTransaction>>,
}

/// A transaction that was mined, whether it succeeded or not.
#[derive(Clone, Debug)]
pub struct Sent {
    pub mined: Arc<MinedTransaction>,
    pub trace: Arc<Trace>,
}

impl Chain {
    /// A chain of one block, with no accounts.
    pub fn new(settings: Settings) -> Self {
        let moment = Moment { time: settings.genesis_time, block_number: 0, base_fee: INITIAL_BASE_FEE };
        let (genesis, _) = BlockBuilder::new(B256::ZERO, moment, State::new(settings, moment)).seal();
        Self::resume(settings, Vec::new(), genesis)
    }

    /// A chain that goes on from blocks that were mined elsewhere. It has no accounts, and no state before `head`.
    pub fn resume(settings: Settings, earlier: Vec<Block>, head: Block) -> Self {
        let Header { timestamp: time, number: block_number, base_fee_per_gas, .. } = *head.header;
        let head = Arc::new(head);
        let mut chain = Self {
            state: State::new(settings, Moment { time, block_number, base_fee: base_fee_per_gas.unwrap_or_default() }),
            time: time.max(settings.genesis_time),
            blocks: OrdMap::new(),
            past_states: OrdMap::new(),
            block_numbers: HashMap::new(),
            transactions: HashMap::new(),
            head: head.clone(),
        };
        for block in earlier.into_iter().map(Arc::new).chain([head]) {
            chain.state.set_block_hash(block.header.number, block.hash());
            chain.index(block);
        }
        chain
    }

    /// A chain that goes on from a block of `upstream`, and reads there whatever it has not written itself.
    pub fn fork(settings: Settings, header: Sealed<Header>, upstream: Arc<dyn Upstream>) -> Self {
        let mut chain = Self::resume(settings, Vec::new(), Block { header, transactions: Vec::new() });
        chain.state.set_upstream(upstream);
        chain
    }

    pub fn settings(&self) -> Settings {
        self.state.settings()
    }

    /// The state after the newest block, with what was set since.
    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn codes(&self) -> Codes {
        self.state.codes()
    }

    /// The timestamp that the next block gets. Only [`Self::set_time`] moves it, so blocks may share one.
    pub fn time(&self) -> u64 {
        self.time
    }

    /// Time never goes back: an earlier one is ignored.
    pub fn set_time(&mut self, seconds: u64) {
        self.time = self.time.max(seconds);
    }

    /// The time beyond which a search should not jump. The chain itself goes wherever it is told.
    pub fn set_horizon(&mut self, time: u64) {
        self.state.set_horizon(time);
    }

    /// The number of the oldest block, which is 0 unless the chain began elsewhere.
    pub fn first_block_number(&self) -> u64 {
        self.blocks.get_min().map_or(0, |(number, _)| *number)
    }

    /// The newest block.
    pub fn head(&self) -> &Arc<Block> {
        &self.head
    }

    pub fn block_number(&self) -> u64 {
        self.head.header.number
    }

    pub fn next_base_fee(&self) -> u64 {
        self.head.next_base_fee()
    }

    /// A block in the middle of a long run of empty ones is made up on demand. It cannot be found by its hash, and
    /// does not name its true parent.
    pub fn block(&self, number: u64) -> Option<Arc<Block>> {
        (self.first_block_number()..=self.block_number()).contains(&number).then(|| self.kept_or_made_up(number))
    }

    pub fn block_by_hash(&self, hash: B256) -> Option<Arc<Block>> {
        self.block(*self.block_numbers.get(&hash)?)
    }

    /// The blocks in a range, oldest first, without the middle of long runs of empty ones. This is the way to logs.
    pub fn blocks(&self, numbers: RangeInclusive<u64>) -> impl Iterator<Item = &Arc<Block>> {
        let kept = (!numbers.is_empty()).then(|| self.blocks.range(numbers));
        kept.into_iter().flatten().map(|(_, block)| block)
    }

    pub fn transaction(&self, hash: B256) -> Option<&Arc<MinedTransaction>> {
        self.transactions.get(&hash)
    }

    /// The state after a block.
    pub fn state_at(&self, number: u64) -> Option<State> {
        if number >= self.block_number() {
            return (number == self.block_number()).then(|| self.state.clone());
        }
        let (&kept, state) = self.past_states.get_prev(&number)?;
        let mut state = state.clone();
        if kept != number {
            state.set_moment(Moment { block_number: number, ..state.moment() });
        }
        Some(state)
    }

    /// Mines a transaction at once, in a block of its own. See [`impersonate`](crate::impersonate) for a sender whose
    /// key is not at hand.
    pub fn send(&mut self, transaction: Recovered<TxEnvelope>) -> Result<Sent, Refusal> {
        self.include(transaction, None)
    }

    /// Mines a transaction as if it had reverted with `data` at its very end. Only its nonce and its fee are spent.
    pub fn send_reverting(&mut self, transaction: Recovered<TxEnvelope>, data: Bytes) -> Result<Sent, Refusal> {
        self.include(transaction, Some(data))
    }

    fn include(&mut self, transaction: Recovered<TxEnvelope>, revert: Option<Bytes>) -> Result<Sent, Refusal> {
        if self.transactions.contains_key(transaction.tx_hash()) {
            return Err(Refusal::AlreadyKnown);
        }
        let mut builder = self.next_block();
        let (mined, trace) = builder.add(transaction, revert)?;
        self.append(builder);
        Ok(Sent { mined, trace: Arc::new(trace) })
    }

    /// Adds empty blocks. A million cost no more than a thousand.
    pub fn mine(&mut self, blocks: u64) {
        let start = self.block_number();
        let end = start.saturating_add(blocks).min(HIGHEST_MINED_NUMBER);
        while self.block_number() < end {
            let number = self.block_number();
            let builder = if number - start == KEPT_EMPTY_BLOCKS && end - number > KEPT_EMPTY_BLOCKS {
                let parent = self.kept_or_made_up(end - KEPT_EMPTY_BLOCKS);
                BlockBuilder::new(parent.hash(), self.moment_after(&parent), self.state.clone())
            } else {
                self.next_block()
            };
            self.append(builder);
        }
    }

    /// Runs a call and keeps nothing of it.
    pub fn call(&self, query: &Query, at: At) -> Result<Arc<Trace>, Refusal> {
        let (state, moment) = self.scene(at)?;
        query.call(&state, moment)
    }

    /// Finds the least gas with which a transaction succeeds. One that is about to be sent wants [`At::Next`].
    pub fn estimate(&self, query: &Query, at: At) -> Result<Estimate, Refusal> {
        let (state, moment) = self.scene(at)?;
        query.estimate(&state, moment)
    }

    /// Runs creation code as if `from` had created `address`, in place of any contract that was there. It mines no
    /// block and leaves the nonce of `from` alone. If the constructor fails, nothing changes.
    pub fn deploy_at(
        &mut self,
        address: Address,
        from: Address,
        value: U256,
        creation_code: Bytes,
    ) -> Result<Arc<Trace>, Refusal> {
        let mut state = self.state.clone();
        state.clear_contract(address);
        let nonce = state.nonce(from);
        let call = Call { from, to: None, value, data: creation_code };
        let transaction = free_transaction(&call, self.settings().hardfork.gas_cap());
        let mut machine = Machine::new(&state, Fees::Waived).creating_at(address);
        let run = machine.trace(&state, self.moment_after(&self.head), transaction)?;
        if run.trace.succeeded() {
            state.apply(run.changes);
            state.set_nonce(from, nonce);
            self.state = state;
        }
        Ok(Arc::new(run.trace))
    }

    pub fn set_balance(&mut self, address: Address, balance: U256) {
        self.state.set_balance(address, balance);
    }

    pub fn set_nonce(&mut self, address: Address, nonce: u64) {
        self.state.set_nonce(address, nonce);
    }

    pub fn set_code(&mut self, address: Address, code: Bytes) {
        self.state.set_code(address, code);
    }

    pub fn set_storage(&mut self, address: Address, slot: U256, value: U256) {
        self.state.set_storage(address, slot, value);
    }

    /// Forgets which inputs reached storage and balances, as after a set-up whose inputs nobody can change. Each slot
    /// still knows the store that defined it.
    pub fn forget_taint(&mut self) {
        self.state.forget_taint();
    }

    fn scene(&self, at: At) -> Result<(State, Moment), Refusal> {
        match at {
            At::Block(number) => {
                let state = self.state_at(number).ok_or(Refusal::UnknownBlock)?;
                let moment = state.moment();
                Ok((state, moment))
            }
            At::Next => Ok((self.state.clone(), self.moment_after(&self.head))),
        }
    }

    fn moment_after(&self, parent: &Block) -> Moment {
        Moment { time: self.time, block_number: parent.header.number + 1, base_fee: parent.next_base_fee() }
    }

    fn next_block(&self) -> BlockBuilder {
        BlockBuilder::new(self.head.hash(), self.moment_after(&self.head), self.state.clone())
    }

    fn append(&mut self, builder: BlockBuilder) {
        let (block, state) = builder.seal();
        self.past_states.insert(self.block_number(), std::mem::replace(&mut self.state, state));
        self.head = Arc::new(block);
        self.index(self.head.clone());
    }

    fn index(&mut self, block: Arc<Block>) {
        self.block_numbers.insert(block.hash(), block.header.number);
        self.transactions.extend(block.transactions.iter().map(|mined| (mined.hash(), mined.clone())));
        self.blocks.insert(block.header.number, block);
    }

    fn kept_or_made_up(&self, number: u64) -> Arc<Block> {
        let (&kept, block) = self.blocks.get_prev(&number).expect("the first block is always kept");
        if kept == number {
            return block.clone();
        }
        let mix_hash = Moment { block_number: number, ..self.state.moment() }.randomness();
        let header = Sealed::new(Header { number, mix_hash, ..block.header.inner().clone() });
        Arc::new(Block { header, transactions: Vec::new() })
    }
}
