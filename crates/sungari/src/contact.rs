//! A run that never ran a contract has tested nothing, and must not look clean.

use anyhow::{Result, bail};
use sungari_campaign::Outcome;
use sungari_chain::State;

use crate::limit::Limit;

const MOST_LISTED: usize = 5;

/// Fails with the likeliest cause.
pub fn check(outcome: &Outcome, origin: &State, limit: &Limit) -> Result<()> {
    let Outcome { results, blocked_hosts, .. } = outcome;
    if !results.coverage.blocks.is_empty() {
        return Ok(());
    }
    let actions = results.stats.actions;
    if let Some(cause) = limit.blame("before the page had reached a contract")
        && (actions == 0 || limit.is_signalled())
    {
        bail!(cause);
    }
    let deployed = list(origin.contracts());
    let cause = if deployed.is_empty() {
        "The set-up deployed no contract. Add a [[setup]] step that does.".to_owned()
    } else if !results.empty_addresses.is_empty() {
        format!(
            "It called {}, where there is no code, and the set-up deployed {deployed}. Deploy at the page's address \
             with `at`, or check chain.id.",
            list(&results.empty_addresses)
        )
    } else if !blocked_hosts.is_empty() {
        let hosts = list(blocked_hosts);
        format!("It may need one of the blocked hosts: {hosts}. Name it in network.allow or network.serve.")
    } else if let Some(error) = &results.first_error {
        format!("It threw {error:?}. If it expects the wallet to bring web3.js, name that in wallet.inject.")
    } else {
        "Check that chain.id is the chain that it expects, or allow a longer run. --verbose shows what is tried."
            .to_owned()
    };
    bail!("the page never reached a contract in {actions} action{}. {cause}", if actions == 1 { "" } else { "s" })
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().take(MOST_LISTED).map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
