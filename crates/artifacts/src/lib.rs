//! Compiler output: which contracts there are, which of them a piece of code is, and what its offsets mean in source.

mod bytecode;
mod contract;
mod describe;
mod file;
mod formats;
mod link;
mod load;
mod map;
mod opcode;
mod source;
mod storage;
mod tool;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use alloy_primitives::Bytes;
use anyhow::{Result, bail};
use sungari_model::CodeId;

pub use contract::Contract;
pub use file::read_file;
pub use map::{CodeMap, Measure, Place, SourceBranch, StackFrame, jump_counters};
pub use source::Source;
pub use tool::Tool;

/// Gives the bytes of the code that a trace names.
pub type CodeLookup<'a> = &'a dyn Fn(CodeId) -> Option<Bytes>;

/// The contracts of a project, sorted by path and name.
#[derive(Debug, Default)]
pub struct Artifacts {
    contracts: Vec<Contract>,
    damaged_files: Vec<String>,
}

impl Artifacts {
    /// Reads files and folders of compiler output. Source paths, and `paths` if relative, start at `root`.
    pub fn load(paths: &[PathBuf], root: &Path) -> Result<Self> {
        load::artifacts(paths, root)
    }

    pub fn contracts(&self) -> &[Contract] {
        &self.contracts
    }

    /// The files of its folders that were left out, though they may once have been compiler output.
    pub fn damaged_files(&self) -> &[String] {
        &self.damaged_files
    }

    /// The project's own sources of `contracts` that no build has in their present form.
    pub fn changed_sources(&self, contracts: &[&Contract]) -> Vec<String> {
        let own = distinct_sources(contracts.iter().copied()).filter(|source| !source.is_dependency());
        let mut changed: BTreeSet<&str> = own.filter(|it| it.has_changed()).map(|it| it.path.as_str()).collect();
        // Hardhat compiles only what has changed, so the build of one contract may hold an old text of another.
        for source in distinct_sources(self.contracts.iter()) {
            if changed.contains(source.path.as_str()) && !source.has_changed() {
                changed.remove(source.path.as_str());
            }
        }
        changed.into_iter().map(str::to_owned).collect()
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

/// The contracts of one compilation share their list of sources, and those of several may share a source.
fn distinct_sources<'a>(contracts: impl Iterator<Item = &'a Contract>) -> impl Iterator<Item = &'a Arc<Source>> {
    let (mut lists, mut sources) = (BTreeSet::new(), BTreeSet::new());
    let contracts = contracts.filter(move |contract| lists.insert(Arc::as_ptr(&contract.sources)));
    contracts.flat_map(Contract::sources).filter(move |source| sources.insert(Arc::as_ptr(source)))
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
