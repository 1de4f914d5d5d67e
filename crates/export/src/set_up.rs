//! What the project's set-up did to the chain, as steps that a test can do again with newly compiled contracts.
//!
//! The transactions are read from the blocks. They are also mined on an empty chain, and wherever that differs from the
//! real one in something that is used, a step makes up the difference. That covers cheats, state files and forks, so a
//! test needs no deploy command, no key and no upstream.

use std::collections::{BTreeMap, BTreeSet};

use alloy_consensus::Transaction;
use alloy_primitives::{Address, B256, Bytes, U256};
use anyhow::{Context as _, Result};
use serde::Serialize;
use sungari_artifacts::Contract;
use sungari_chain::{At, CREATE2_DEPLOYER, Chain, MinedTransaction, State};
use sungari_model::{Call, Trace};

use crate::Context;
use crate::catalog::{Artifact, Catalog};

/// The end of a contract's code holds the hash of its sources.
const ENDING: usize = 43;
const PUSH20: u8 = 0x73;
const PUSH32_OF_ADDRESS: [u8; 13] = [0x7f, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

pub struct SetUp<'a> {
    pub first_block: u64,
    pub first_time: u64,
    pub steps: Vec<Step<'a>>,
    pub remarks: BTreeSet<String>,
}

#[derive(Serialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Step<'a> {
    /// Moves the clock, and mines up to this block.
    Advance { time: u64, block: u64 },
    Send {
        #[serde(skip_serializing_if = "Option::is_none")]
        to: Option<Address>,
        nonce: u64,
        #[serde(flatten)]
        message: Message<'a>,
    },
    /// Runs a constructor at this address.
    Place {
        at: Address,
        #[serde(flatten)]
        message: Message<'a>,
    },
    Set {
        at: Address,
        #[serde(skip_serializing_if = "Option::is_none")]
        balance: Option<U256>,
        #[serde(skip_serializing_if = "Option::is_none")]
        nonce: Option<u64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        code: Option<Bytes>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        storage: BTreeMap<B256, B256>,
    },
    /// Fails if a contract whose code is recorded has changed since.
    Compare {
        what: String,
        #[serde(flatten)]
        source: Source<'a>,
        ending: Bytes,
    },
}

#[derive(Serialize)]
pub struct Message<'a> {
    pub what: String,
    pub from: Address,
    pub value: U256,
    /// With a source, only the constructor's arguments.
    pub data: Bytes,
    #[serde(flatten)]
    pub source: Option<Source<'a>>,
}

#[derive(Serialize)]
pub struct Source<'a> {
    #[serde(skip)]
    pub contract: &'a Contract,
    pub artifact: Artifact,
}

impl<'a> SetUp<'a> {
    /// `traces` and `accounts` are what the tests use.
    pub fn read(context: &'a Context, traces: &[&Trace], accounts: &[Address]) -> Result<Self> {
        let real = context.node.chain();
        let blocks = real.blocks(real.first_block_number()..=real.block_number());
        let mut blocks = blocks.filter(|block| real.state_at(block.header.number).is_some());
        let first = blocks.next().context("the chain has no block")?;
        let mut transactions = Vec::new();
        for block in blocks {
            for mined in &block.transactions {
                let transaction = &mined.transaction;
                let (to, value, data) = (transaction.to(), transaction.value(), transaction.input().clone());
                let call = Call { from: transaction.signer(), to, value, data };
                transactions.push((
                    mined,
                    block.header.timestamp,
                    real.call(&call.into(), At::Block(mined.block_number - 1))?,
                ));
            }
        }

        let known = real.state().contracts().into_iter().chain(accounts.iter().copied());
        let mut used: BTreeMap<_, BTreeSet<_>> = known.map(|address| (address, BTreeSet::new())).collect();
        for trace in traces.iter().copied().chain(transactions.iter().map(|(_, _, trace)| &**trace)) {
            for address in
                trace.frames.iter().map(|frame| frame.address).chain([trace.call.from]).chain(delegates(real, trace))
            {
                used.entry(address).or_default();
            }
            for access in trace.reads.iter().chain(&trace.writes) {
                used.entry(access.address).or_default().insert(access.slot);
            }
        }
        let (first_block, first_time) = (first.header.number, first.header.timestamp);
        let mut rebuilder = Rebuilder {
            context,
            catalog: Catalog::read(context.config),
            model: Chain::resume(real.settings(), Vec::new(), (**first).clone()),
            used,
            set_up: Self { first_block, first_time, steps: Vec::new(), remarks: BTreeSet::new() },
        };
        for (mined, time, trace) in transactions {
            rebuilder.catch_up(mined.block_number - 1, time);
            rebuilder.send(mined, &trace)?;
        }
        rebuilder.catch_up(real.block_number(), real.time());
        context.node.check_upstream()?;
        Ok(rebuilder.set_up)
    }
}

/// The owners of the code that a trace ran under `DELEGATECALL`, where the set-up did not deploy them. A frame does not
/// say whose code it ran, so they are sought among the addresses that were read, or that the code names.
fn delegates(chain: &Chain, trace: &Trace) -> Vec<Address> {
    let (state, codes) = (chain.state(), chain.codes());
    let id_at = |address| state.code(address).map(|code| code.id);
    let borrowed = trace.frames.iter().filter(|frame| !frame.is_creation && frame.code != id_at(frame.address));
    let missing: BTreeSet<_> =
        borrowed.filter_map(|it| it.code).filter(|id| state.instances(*id).count() == 0).collect();
    if missing.is_empty() {
        return Vec::new();
    }
    let mut named: BTreeSet<_> = trace.reads.iter().map(|read| Address::from_word(read.value.into())).collect();
    for code in trace.frames.iter().filter_map(|frame| codes.get(frame.code?)) {
        let literals = code.bytes.windows(21).filter_map(|bytes| bytes.strip_prefix(&[PUSH20]));
        let immutables = code.bytes.windows(33).filter_map(|bytes| bytes.strip_prefix(&PUSH32_OF_ADDRESS));
        named.extend(literals.chain(immutables).map(Address::from_slice));
    }
    named.into_iter().filter(|address| id_at(*address).is_some_and(|id| missing.contains(&id))).collect()
}

struct Rebuilder<'a> {
    context: &'a Context<'a>,
    catalog: Catalog<'a>,
    /// The chain that the steps so far give.
    model: Chain,
    used: BTreeMap<Address, BTreeSet<U256>>,
    set_up: SetUp<'a>,
}

impl<'a> Rebuilder<'a> {
    /// Brings the model to the real state after a block, and its clock to `time`.
    fn catch_up(&mut self, block: u64, time: u64) {
        let Some(real) = self.context.node.chain().state_at(block) else { return };
        let own = real.contracts();
        self.patch(&real, |address| own.binary_search(address).is_err());
        for &address in &own {
            if self.model.state().code(address).is_none() && !real.is_product(address) {
                self.place(&real, address);
            }
        }
        self.patch(&real, |_| true);
        if block > self.model.block_number() || time > self.model.time() {
            self.model.set_time(time);
            self.model.mine(block - self.model.block_number());
            self.set_up.steps.push(Step::Advance { time, block });
        }
    }

    fn send(&mut self, mined: &MinedTransaction, trace: &Trace) -> Result<()> {
        let what = self.context.describe(trace);
        let sent = self.model.send(mined.transaction.clone());
        if !sent.with_context(|| format!("cannot record the set-up's {what}"))?.trace.succeeded() {
            return Ok(());
        }
        let Call { from, to, value, ref data } = trace.call;
        let create2 = data.split_first_chunk::<32>().filter(|_| to == Some(CREATE2_DEPLOYER));
        let created = create2.map(|(salt, code)| (CREATE2_DEPLOYER.create2_from_code(salt, code), code));
        let created = created.or(mined.contract_address.map(|address| (address, &data[..])));
        let step = match created.and_then(|(at, code)| Some((at, self.creation(code, from, value)?))) {
            // Other code would get another address from the deployer.
            Some((at, message)) if to.is_some() => {
                Step::Place { at, message: Message { from: CREATE2_DEPLOYER, ..message } }
            }
            found => {
                if found.is_none() {
                    created.inspect(|(address, _)| self.freeze(*address));
                }
                let plain = || Message { what, from, value, data: data.clone(), source: None };
                Step::Send { to, nonce: mined.transaction.nonce(), message: found.map_or_else(plain, |(_, it)| it) }
            }
        };
        self.set_up.steps.push(step);
        Ok(())
    }

    /// For a contract that no transaction has made.
    fn place(&mut self, real: &State, at: Address) -> Option<()> {
        let artifacts = self.context.artifacts;
        let start = artifacts.identify(&real.code(at)?.bytes, false)?.creation_code().ok()?;
        let code = real.codes().all().into_iter().find(|code| code.is_creation && code.bytes.starts_with(&start))?;
        let message = self.creation(&code.bytes, self.context.node.accounts()[0], real.balance(at))?;
        let trace = self.model.deploy_at(at, message.from, message.value, code.bytes.clone()).ok()?;
        trace.succeeded().then(|| self.set_up.steps.push(Step::Place { at, message }))
    }

    /// None unless a test can take the code from the artifacts.
    fn creation(&self, code: &[u8], from: Address, value: U256) -> Option<Message<'a>> {
        let contract = self.context.artifacts.identify(code, true)?;
        let data = Bytes::copy_from_slice(code.get(contract.creation_code().ok()?.len()..)?);
        let source = Some(Source { contract, artifact: self.catalog.find(contract)? });
        Some(Message { what: format!("the creation of {}", contract.name), from, value, data, source })
    }

    fn patch(&mut self, real: &State, is_due: impl Fn(&Address) -> bool) {
        let mut frozen = Vec::new();
        for (&at, slots) in self.used.iter().filter(|(address, _)| is_due(address)) {
            let model = self.model.state().clone();
            let code_in = |state: &State| state.code(at).map(|code| code.bytes.clone());
            let code = code_in(real).filter(|code| Some(code) != code_in(&model).as_ref());
            let balance = Some(real.balance(at)).filter(|balance| *balance != model.balance(at));
            let nonce = Some(real.nonce(at)).filter(|nonce| *nonce != model.nonce(at));
            let mut storage = BTreeMap::new();
            for &slot in slots.iter().filter(|&&slot| real.storage(at, slot) != model.storage(at, slot)) {
                self.model.set_storage(at, slot, real.storage(at, slot));
                storage.insert(slot.into(), real.storage(at, slot).into());
            }
            if code.is_none() && balance.is_none() && nonce.is_none() && storage.is_empty() {
                continue;
            }
            self.model.set_balance(at, real.balance(at));
            self.model.set_nonce(at, real.nonce(at));
            if let Some(code) = &code {
                self.model.set_code(at, code.clone());
                frozen.push(at);
            }
            self.set_up.steps.push(Step::Set { at, balance, nonce, code, storage });
        }
        frozen.into_iter().for_each(|address| self.freeze(address));
    }

    /// The test has this contract's code as it is now. If it is one of the project's, a fix to it must not go unseen.
    fn freeze(&mut self, address: Address) {
        let Some(code) = self.model.state().code(address) else { return };
        let Some(contract) = self.context.artifacts.identify(&code.bytes, false) else { return };
        let name = &contract.name;
        self.set_up
            .remarks
            .insert(format!("The tests hold {name} as it is compiled now. Export them again when it changes."));
        let ending = code.bytes.slice(code.bytes.len().saturating_sub(ENDING)..);
        let is_there = |creation: Bytes| creation.windows(ending.len()).any(|bytes| bytes == &ending[..]);
        if let Some(artifact) =
            self.catalog.find(contract).filter(|_| contract.creation_code().ok().is_none_or(is_there))
        {
            self.set_up.steps.push(Step::Compare { what: name.clone(), source: Source { contract, artifact }, ending });
        }
    }
}
