//! Compiler output: which contracts there are, which of them a piece of code is, and what its offsets mean in source.

mod bytecode;
mod contract;
mod describe;
mod formats;
mod load;
mod map;
mod opcode;
mod source;
mod storage;

use std::path::{Path, PathBuf};

use alloy_primitives::Bytes;
use anyhow::{Result, bail};
use sungari_model::CodeId;

pub use contract::Contract;
pub use map::{CodeMap, Measure, Place, SourceBranch, StackFrame, jump_counters};
pub use source::Source;

/// Gives the bytes of the code that a trace names.
pub type CodeLookup<'a> = &'a dyn Fn(CodeId) -> Option<Bytes>;

/// The contracts of a project, sorted by path and name.
#[derive(Debug, Default)]
pub struct Artifacts {
    contracts: Vec<Contract>,
}

impl Artifacts {
    /// Reads files and folders of compiler output. Source paths, and `paths` if relative, start at `root`.
    pub fn load(paths: &[PathBuf], root: &Path) -> Result<Self> {
        Ok(Self { contracts: load::contracts(paths, root)? })
    }

    pub fn contracts(&self) -> &[Contract] {
        &self.contracts
    }

    /// Finds a contract by `Game` or `src/Game.sol:Game`.
    pub fn contract(&self, name: &str) -> Result<&Contract> {
        let mut found: Vec<&Contract> =
            self.contracts.iter().filter(|contract| contract.name == name || contract.full_name() == name).collect();
        // Hardhat keeps the build-info of earlier builds, but only the newest build has a file for each contract.
        if found.iter().any(|contract| contract.has_own_file) {
            found.retain(|contract| contract.has_own_file);
        }
        match found[..] {
            [contract] => Ok(contract),
            [] if self.contracts.is_empty() => {
                bail!("there is no contract {name:?}, since no artifacts were found; compile, and set `artifacts`")
            }
            [] => {
                let deployable = self.contracts.iter().filter(|contract| !contract.creation.is_empty());
                bail!("the artifacts have no contract {name:?}; they have {}", list(deployable.map(|c| c.name.clone())))
            }
            [first, ..] if found.iter().all(|contract| contract.path == first.path) => {
                bail!("the artifacts hold {} different builds of {name:?}; delete them and compile again", found.len())
            }
            _ => bail!("{name:?} is ambiguous; write one of {}", list(found.iter().map(|c| c.full_name()))),
        }
    }

    /// The contract that compiles to this code, whatever its immutables, libraries and constructor arguments.
    pub fn identify(&self, code: &[u8], is_creation: bool) -> Option<&Contract> {
        let ranked = self.contracts.iter().rev().filter_map(|contract| {
            let bytecode = contract.bytecode(is_creation);
            let likeness = bytecode.likeness(if is_creation { code.get(..bytecode.bytes.len())? } else { code })?;
            Some(((likeness, bytecode.bytes.len(), contract.has_source_map()), contract))
        });
        ranked.max_by_key(|(rank, _)| *rank).map(|(_, contract)| contract)
    }
}

fn list(names: impl Iterator<Item = String>) -> String {
    const MOST: usize = 30;
    let mut names: Vec<String> = names.collect();
    names.sort();
    names.dedup();
    match names.len() {
        0 => "none that can be deployed".to_owned(),
        1..=MOST => names.join(", "),
        count => format!("{} and {} more", names[..MOST].join(", "), count - MOST),
    }
}
