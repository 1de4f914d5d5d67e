//! Points every network of Foundry, Hardhat and Truffle at the embedded chain, in the scratch copy.
//!
//! These tools take their nodes and keys from their configuration files, which no variable overrules.

mod cheat_codes;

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
        let name = &*file.file_name().unwrap_or_default().to_string_lossy();
        let outcome = match Tool::of_config(&file) {
            Some(Tool::Foundry) => rewrite(&file, |text| foundry_config(text, rpc_url)),
            Some(Tool::Hardhat) => wrap(&file, name, hardhat_wrapper(&file)),
            Some(Tool::Truffle) => wrap(&file, name, include_str!("truffle.cjs")),
            None if name.ends_with(".sol") => rewrite(&file, cheat_codes::redirect),
            None => continue,
        };
        outcome.with_context(|| format!("cannot point {name} at the embedded chain"))?;
    }
    Ok(())
}

/// Writes the script that every Node.js process must load first, and gives its path.
pub fn node_hook(scratch: &Path) -> Result<PathBuf> {
    let hook = scratch.join("hook.cjs");
    fs::write(&hook, concat!(include_str!("ports.cjs"), include_str!("exit_status.cjs")))
        .context("cannot write to the scratch folder")?;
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

fn rewrite(file: &Path, change: impl Fn(&str) -> Option<String>) -> Result<()> {
    let Some(text) = fs::read_to_string(file).ok().and_then(|text| change(&text)) else { return Ok(()) };
    // It may be a link to a file outside the copy.
    fs::remove_file(file)?;
    Ok(fs::write(file, text)?)
}

/// None if it does not parse, for which forge has its own words.
fn foundry_config(text: &str, rpc_url: &str) -> Option<String> {
    let mut table: Table = text.parse().ok()?;
    table.entry("rpc_endpoints").or_insert(Table::new().into());
    replace_endpoints(&mut table, rpc_url);
    Some(table.to_string())
}

/// Both tables may be at the top, or in a profile.
fn replace_endpoints(table: &mut Table, rpc_url: &str) {
    // Its keys would come from `.env`.
    table.remove("etherscan");
    for (key, inner) in table.iter_mut().filter_map(|(key, value)| Some((key, value.as_table_mut()?))) {
        if key == "rpc_endpoints" {
            inner.iter_mut().for_each(|(_, endpoint)| *endpoint = rpc_url.into());
            inner.insert(cheat_codes::ENDPOINT.into(), rpc_url.into());
        } else {
            replace_endpoints(inner, rpc_url);
        }
    }
}
