//! Points every network of Foundry, Hardhat and Truffle at the embedded chain, in the scratch copy.
//!
//! These tools take their nodes and keys from their configuration files, which no variable overrules.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use sungari_artifacts::Tool;
use toml::Table;

use crate::recognise::installed_major;
use crate::scratch::Scratch;

/// In a wrapper, it stands for the file that is wrapped.
const PLACEHOLDER: &str = "OWN_CONFIG";

pub fn apply(scratch: &Scratch, rpc_url: &str) -> Result<()> {
    let copy = scratch.dir();
    for file in scratch.originals.keys().map(|path| copy.join(path)) {
        let Some(tool) = Tool::of_config(&file) else { continue };
        let name = &*file.file_name().unwrap_or_default().to_string_lossy();
        let outcome = match tool {
            Tool::Foundry => rewrite_foundry(&file, rpc_url),
            Tool::Hardhat => wrap(&file, name, hardhat_wrapper(&file)),
            Tool::Truffle => wrap(&file, name, include_str!("truffle.cjs")),
        };
        outcome.with_context(|| format!("cannot point {name} at the embedded chain"))?;
    }
    Ok(())
}

/// Writes the script that every Node.js process must load first, and gives its path.
pub fn node_hook(scratch: &Path) -> Result<PathBuf> {
    let hook = scratch.join("ports.cjs");
    fs::write(&hook, include_str!("ports.cjs")).context("cannot write to the scratch folder")?;
    Ok(hook)
}

fn hardhat_wrapper(config: &Path) -> &'static str {
    let major = config.parent().and_then(|folder| installed_major(folder, "hardhat"));
    if major >= Some(3) { include_str!("hardhat3.mjs") } else { include_str!("hardhat2.cjs") }
}

fn wrap(config: &Path, name: &str, wrapper: &str) -> Result<()> {
    let own = format!("own.{name}");
    fs::rename(config, config.with_file_name(&own))?;
    Ok(fs::write(config, wrapper.replace(PLACEHOLDER, &own))?)
}

fn rewrite_foundry(config: &Path, rpc_url: &str) -> Result<()> {
    // Forge has its own words for a file that does not parse.
    let Some(mut table) = fs::read_to_string(config).ok().and_then(|text| text.parse().ok()) else { return Ok(()) };
    replace_endpoints(&mut table, rpc_url);
    // It may be a link to a file outside the copy.
    fs::remove_file(config)?;
    Ok(fs::write(config, table.to_string())?)
}

/// Both tables may be at the top, or in a profile.
fn replace_endpoints(table: &mut Table, rpc_url: &str) {
    // Its keys would come from `.env`.
    table.remove("etherscan");
    for (key, inner) in table.iter_mut().filter_map(|(key, value)| Some((key, value.as_table_mut()?))) {
        if key == "rpc_endpoints" {
            inner.iter_mut().for_each(|(_, endpoint)| *endpoint = rpc_url.into());
        } else {
            replace_endpoints(inner, rpc_url);
        }
    }
}
