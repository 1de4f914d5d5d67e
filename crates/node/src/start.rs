//! The chains that a node can start from, and what its accounts are given.

use std::sync::Arc;

use alloy_primitives::{Address, Bytes, U256};
use anyhow::{Result, bail, ensure};
use sungari_chain::Chain;

use crate::{
    Fork, Node, Settings, dump,
    funds::{self, STARTING_BALANCE},
    keys::ACCOUNTS,
};

const ETHER: u64 = 10_u64.pow(18);

/// The wei beyond whole ether of the first account, and the step to the next. No float holds such a balance, and
/// rounding it to two decimals or more gives more than there is.
const AWKWARD_WEI: u64 = 178_967_896_789_678_967;
const AWKWARD_STEP: u64 = 80_000_000_000_000_000;

impl Node {
    pub fn new(settings: Settings) -> Self {
        Self::on(furnished(Chain::new(settings.chain)), settings.network_id, None)
    }

    /// Goes on from the text of an anvil state file, at its time or the genesis time, whichever is later.
    pub fn from_dump(settings: Settings, json: &[u8]) -> Result<Self> {
        Ok(Self::on(furnished(dump::load(settings.chain, json)?), settings.network_id, None))
    }

    /// Goes on from the fork's block, at its time or the genesis time, whichever is later.
    pub fn from_fork(settings: Settings, fork: Fork) -> Result<Self> {
        let fork = Arc::new(fork);
        let mut chain = Chain::fork(settings.chain, fork.header().clone(), fork.clone());
        // Their keys are public, so on real chains they are drained, and delegate to code that keeps them so.
        for account in ACCOUNTS {
            chain.set_code(account, Bytes::new());
            chain.set_balance(account, STARTING_BALANCE);
        }
        let node = Self::on(furnished(chain), settings.network_id, Some(fork));
        node.check_upstream().map(|()| node)
    }

    /// Fails once a read of the fork's upstream has, on this node or any clone. No result counts after that.
    pub fn check_upstream(&self) -> Result<()> {
        match self.fork.as_ref().and_then(|fork| fork.failure()) {
            Some(failure) => bail!("{failure}"),
            None => Ok(()),
        }
    }

    /// Puts accounts whose keys are not at hand in the places of accounts 1, 2 and so on, with ether for their gas.
    pub fn impersonate(&mut self, accounts: &[Address]) -> Result<()> {
        let places = &mut self.wallet.accounts[1..];
        ensure!(accounts.len() <= places.len(), "at most {} accounts can be impersonated", places.len());
        for (place, &account) in places.iter_mut().zip(accounts) {
            *place = account;
            self.chain.set_balance(account, self.chain.state().balance(account).max(STARTING_BALANCE));
        }
        Ok(())
    }

    /// Sets an ERC-20 balance, and leaves the token's total supply as it is.
    pub fn set_token_balance(&mut self, token: Address, account: Address, amount: U256) -> Result<()> {
        let outcome = funds::set_token_balance(&mut self.chain, token, account, amount);
        self.check_upstream().and(outcome)
    }

    /// Adds less than an ether to each of the ten accounts, so that its balance has 18 significant decimals.
    pub fn give_awkward_balances(&mut self) {
        for (index, account) in (0..).zip(self.wallet.accounts) {
            let balance = self.chain.state().balance(account);
            let fraction = (balance % U256::from(ETHER)).to::<u64>();
            let gift = (ETHER + AWKWARD_WEI + index * AWKWARD_STEP - fraction) % ETHER;
            self.chain.set_balance(account, balance.saturating_add(U256::from(gift)));
        }
    }
}

/// Adds what every chain has: ether for the test accounts, and the standard contracts.
pub fn furnished(mut chain: Chain) -> Chain {
    ACCOUNTS.into_iter().for_each(|account| funds::welcome(&mut chain, account));
    chain.install_standard_contracts();
    chain
}
