//! What the accounts start with.

use alloy_primitives::{Address, Bytes, U256, uint};
use anyhow::{Context, ensure};
use sungari_chain::{At, Chain};
use sungari_model::{Call, Outcome, StorageAccess};

pub const STARTING_BALANCE: U256 = uint!(10_000_000000000000000000_U256);

const BALANCE_OF: [u8; 4] = [0x70, 0xa0, 0x82, 0x31];

/// Funds an account that has never been used, such as the burner wallet that a page has just made.
pub fn welcome(chain: &mut Chain, account: Address) {
    let state = chain.state();
    let is_unused = state.balance(account).is_zero() && state.nonce(account) == 0 && state.code(account).is_none();
    if is_unused && !account.is_zero() {
        chain.set_balance(account, STARTING_BALANCE);
    }
}

/// Writes the amount into each slot that `balanceOf` reads, until one makes it give that amount. This finds the slot
/// through proxies, and in any language's layout.
pub fn set_token_balance(chain: &mut Chain, token: Address, account: Address, amount: U256) -> anyhow::Result<()> {
    ensure!(chain.state().code(token).is_some(), "there is no contract there; check the address");
    let (balance, reads) = balance_of(chain, token, account).context("it has no `balanceOf`; check the address")?;
    if balance == amount {
        return Ok(());
    }
    let mut trials = reads.iter().rev().map(|read| {
        let mut trial = chain.clone();
        trial.set_storage(read.address, read.slot, amount);
        trial
    });
    let found = trials.find(|trial| balance_of(trial, token, account).is_some_and(|(balance, _)| balance == amount));
    *chain = found.context(
        "it does not store a balance as it is, or not one this large; impersonate a holder, and transfer in a set-up step",
    )?;
    Ok(())
}

fn balance_of(chain: &Chain, token: Address, account: Address) -> Option<(U256, Vec<StorageAccess>)> {
    let data = Bytes::from([&BALANCE_OF[..], &account.into_word()[..]].concat());
    let trace = chain.call(&Call { from: account, to: Some(token), data, ..Call::default() }.into(), At::Next).ok()?;
    let Outcome::Success(output) = &trace.outcome else { return None };
    Some((U256::from_be_slice(output.get(..32)?), trace.reads.clone()))
}
