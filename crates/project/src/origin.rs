//! The chain before the first step of the set-up: empty, from a state file, or forked.

use std::env;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use sungari_artifacts::read_file;
use sungari_node::{Fork, Node, Settings};

use crate::cache::cache_folder;
use crate::config::LARGEST_ID;
use crate::{Chain, Config};

const USUAL_ID: u64 = 31337;
const MOST_STATE_MEGABYTES: u64 = 1024;

/// `today` is the genesis time of a chain that has no past.
pub fn node(config: &Config, genesis_time: Option<u64>, today: u64) -> Result<Node> {
    let Config { chain, root, .. } = config;
    let fork = chain.fork_url.as_ref().map(|url| connect(url, chain, root)).transpose()?;
    let chain_id = chain.id.or(fork.as_ref().map(Fork::chain_id)).unwrap_or(USUAL_ID);
    // A fork goes on at its block's time, at which its price feeds are fresh.
    let genesis_time = genesis_time.unwrap_or(if fork.is_some() { 0 } else { today });
    let settings = Settings {
        chain: sungari_chain::Settings { chain_id, hardfork: chain.hardfork, genesis_time },
        network_id: chain.network_id.unwrap_or(chain_id),
    };
    let mut node = match (fork, &chain.state) {
        (Some(fork), _) => Node::from_fork(settings, fork)?,
        (None, Some(state)) => from_state(settings, &root.join(state))
            .with_context(|| format!("`chain.state` names {}", state.display()))?,
        (None, None) => Node::new(settings),
    };
    node.impersonate(&chain.impersonate).context("`chain.impersonate` is too long")?;
    for balance in &chain.balances {
        let accounts = if balance.accounts.is_empty() { node.accounts().to_vec() } else { balance.accounts.clone() };
        for account in accounts {
            node.set_token_balance(balance.token, account, balance.amount)
                .with_context(|| format!("`chain.balances` cannot give the token {}", balance.token))?;
        }
    }
    Ok(node)
}

fn from_state(settings: Settings, file: &Path) -> Result<Node> {
    let dump = read_file(file, MOST_STATE_MEGABYTES).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => anyhow!("{error}; serve it with anvil, and set `fork_url` in its place"),
        _ => anyhow!(error).context("it cannot be read; check the path"),
    })?;
    let node = Node::from_dump(settings, &dump)?;
    let number = node.chain().head().header.number;
    ensure!(number <= LARGEST_ID, "it is broken, since no chain gets to block {number}; dump the state again");
    Ok(node)
}

fn connect(url: &str, chain: &Chain, root: &Path) -> Result<Fork> {
    let cache = chain.fork_cache.as_ref().map_or_else(|| cache_folder().join("forks"), |folder| root.join(folder));
    Fork::connect(expand(url)?.parse()?, chain.fork_block, &cache)
}

/// Replaces each `$NAME` and `${NAME}` with that variable.
fn expand(text: &str) -> Result<String> {
    let mut parts = text.split('$');
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        let bare = || part.split_at(part.find(|letter| !is_in_name(letter)).unwrap_or(part.len()));
        let (name, rest) = part.strip_prefix('{').and_then(|braced| braced.split_once('}')).unwrap_or_else(bare);
        let value = env::var(name).ok().filter(|value| !value.is_empty());
        expanded +=
            &value.with_context(|| format!("`fork_url` names the variable {name}, which is not set; export it"))?;
        expanded += rest;
    }
    Ok(expanded)
}
