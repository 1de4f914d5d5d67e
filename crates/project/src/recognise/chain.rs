//! The chain that the page expects.

use std::collections::BTreeSet;

use ignore::{DirEntry, WalkBuilder};
use sungari_artifacts::Tool;

use super::Choice;
use super::folder::{Folder, read};
use super::page::Page;
use super::toolchain::Toolchain;
use crate::scratch;
use crate::script::Script;

const USUAL: u64 = 31337;
const GANACHE: u64 = 1337;
const GANACHE_NETWORK: u64 = 5777;

const SOURCES: [&str; 7] = ["js", "mjs", "jsx", "ts", "tsx", "vue", "svelte"];
const CHAIN_MODULES: [&str; 3] = ["viem/chains", "wagmi/chains", "@reown/appkit/networks"];

/// A larger file is a bundle, which names every chain that its libraries know.
const LARGEST_SOURCE: u64 = 100_000;

/// By the names that viem gives them.
const CHAINS: [(&str, u64); 15] = [
    ("anvil", USUAL),
    ("foundry", USUAL),
    ("hardhat", USUAL),
    ("localhost", GANACHE),
    ("mainnet", 1),
    ("sepolia", 11_155_111),
    ("arbitrum", 42161),
    ("arbitrumSepolia", 421_614),
    ("base", 8453),
    ("baseSepolia", 84532),
    ("bsc", 56),
    ("gnosis", 100),
    ("optimism", 10),
    ("optimismSepolia", 11_155_420),
    ("polygon", 137),
];

/// There is at least one.
pub(super) fn candidates(toolchain: &Toolchain, page: Option<&Page>) -> Vec<Choice> {
    let script = Script::new(&toolchain.config);
    let configured = match toolchain.tool {
        Tool::Foundry => toolchain.foundry_setting("chain_id").and_then(|id| id.try_into().ok()),
        Tool::Hardhat => {
            let mut networks = script.values("hardhat").chain(script.values("localhost"));
            networks.find_map(|network| network.get("chainId").number())
        }
        Tool::Truffle => {
            let network_id = script.get("development").get("network_id").number().unwrap_or(GANACHE_NETWORK);
            let toml = format!("[chain]\nid = {GANACHE}\nnetwork_id = {network_id}");
            return vec![Choice { reason: "As on Ganache, Truffle's own node.".into(), toml }];
        }
    };
    let choice = |id: u64, reason: String| Choice { reason, toml: format!("[chain]\nid = {id}") };
    if let Some(id) = configured {
        return vec![choice(id, format!("From the configuration of {}.", toolchain.name()))];
    }
    let named = page.map(|page| named_by(page.folder)).unwrap_or_default();
    // A page that knows a local chain is tested on that.
    let ids = [USUAL, GANACHE].into_iter().find(|id| named.contains(id)).map_or(named, |id| [id].into());
    if ids.is_empty() {
        return vec![choice(USUAL, "As on anvil and Hardhat's node.".into())];
    }
    ids.into_iter().map(|id| choice(id, "The front end names this chain.".into())).collect()
}

fn named_by(folder: &Folder) -> BTreeSet<u64> {
    let id = |name: &str| CHAINS.iter().find(|chain| chain.0 == name).map(|chain| chain.1);
    // Scaffold-ETH 2 knows many chains, and starts on its first target.
    let scaffold = folder.text("scaffold.config.ts");
    if let Some(target) = Script::new(&scaffold).values("targetNetworks").find_map(|list| list.words().find_map(id)) {
        return [target].into();
    }
    let mut ids = BTreeSet::new();
    let mut walk = WalkBuilder::new(&folder.path);
    walk.standard_filters(false).hidden(true).filter_entry(scratch::is_copied);
    for file in walk.build().flatten().filter(is_source) {
        let text = read(file.path());
        let script = Script::new(&text);
        ids.extend(script.imports(&CHAIN_MODULES).into_iter().filter_map(id));
        ids.extend(script.words().any(|word| word.parse() == Ok(USUAL)).then_some(USUAL));
    }
    ids
}

fn is_source(file: &DirEntry) -> bool {
    file.path().extension().is_some_and(|extension| SOURCES.iter().any(|source| extension == *source))
        && file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() <= LARGEST_SOURCE)
}
