//! A run that never ran a contract has tested nothing, and must not look clean.

use anyhow::{Result, bail};
use sungari_campaign::Outcome;
use sungari_chain::State;

use crate::limit::Limit;

const MOST_LISTED: usize = 5;
/// The actions after which a page that takes an injected wallet has shown that.
const FAIR_TRY: u64 = 10;

/// Each with a part of its hosts' names. Several use WalletConnect too, so that comes last.
const HOSTED_LOGINS: [(&str, &str); 10] = [
    ("Privy", "privy.io"),
    ("Dynamic", "dynamicauth.com"),
    ("Web3Auth", "web3auth.io"),
    ("Magic", "magic.link"),
    ("Particle", "particle.network"),
    ("Turnkey", "turnkey.com"),
    ("thirdweb's in-app wallet", "embedded-wallet.thirdweb.com"),
    ("Coinbase's smart wallet", "keys.coinbase.com"),
    ("WalletConnect", "walletconnect."),
    ("WalletConnect", "web3modal."),
];

/// Fails with the likeliest cause.
pub fn check(outcome: &Outcome, origin: &State, limit: &Limit) -> Result<()> {
    let Outcome { results, blocked, failed_loads, .. } = outcome;
    let hosted = HOSTED_LOGINS.iter().find(|(_, part)| blocked.hosts.iter().any(|host| host.contains(part)));
    if let Some((name, _)) = hosted.filter(|_| !results.has_used_wallet && results.stats.actions >= FAIR_TRY) {
        bail!(
            "the page never asked the browser's wallet, and offers {name}, which needs a person and a hosted service. \
             Let it also offer an injected wallet (EIP-1193 or EIP-6963), at least in a build for testing."
        );
    }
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
    let cause = if deployed.is_empty() && blocked.scripts.is_empty() {
        "The set-up deployed no contract. Add a [[setup]] step that does.".to_owned()
    } else if !results.empty_addresses.is_empty() {
        format!(
            "It called {}, where there is no code, and the set-up deployed {}. Deploy at the page's address \
             with `at`, or check chain.id.",
            list(&results.empty_addresses),
            if deployed.is_empty() { "no contract" } else { &deployed }
        )
    } else if !blocked.hosts.is_empty() {
        let cure = sungari_project::indent(&blocked.cure(MOST_LISTED).join("\n"));
        format!("It may need one of the hosts that were blocked. Add to sungari.toml:\n\n{cure}")
    } else if let Some(error) = &results.first_error {
        format!("It threw {error:?}. If it expects the wallet to bring web3.js, name that in wallet.inject.")
    } else {
        "Check that chain.id is the chain that it expects, or allow a longer run. --verbose shows what is tried."
            .to_owned()
    };
    let failed = if failed_loads.is_empty() { String::new() } else { format!("{}. ", list(failed_loads)) };
    let plural = if actions == 1 { "" } else { "s" };
    bail!("the page never reached a contract in {actions} action{plural}. {failed}{cause}")
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().take(MOST_LISTED).map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
