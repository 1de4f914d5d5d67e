use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_json_abi::JsonAbi;
use alloy_primitives::{Address, Bytes};
use anyhow::{Result, ensure};

use crate::bytecode::Bytecode;
use crate::source::Sources;
use crate::storage::Layout;

/// One compiled contract, library or interface.
#[derive(Debug)]
pub struct Contract {
    pub name: String,
    /// The path of its source file. Empty if the artifact does not say.
    pub path: String,
    pub abi: JsonAbi,
    /// Where Truffle has deployed it, by network id.
    pub addresses: BTreeMap<u64, Address>,
    pub(crate) creation: Bytecode,
    pub(crate) runtime: Bytecode,
    pub(crate) layout: Layout,
    pub(crate) sources: Arc<Sources>,
    /// Whether an artifact file holds this contract alone.
    pub(crate) has_own_file: bool,
}

impl Contract {
    /// Such as `src/Game.sol:Game`.
    pub fn full_name(&self) -> String {
        if self.path.is_empty() { self.name.clone() } else { format!("{}:{}", self.path, self.name) }
    }

    /// The code that deploys a contract that links no library, without constructor arguments.
    pub fn creation_code(&self) -> Result<Bytes> {
        ensure!(self.creation.links.is_empty(), "{} must be linked with a library first", self.name);
        self.unlinked_code().cloned()
    }

    pub(crate) fn unlinked_code(&self) -> Result<&Bytes> {
        ensure!(
            !self.creation.is_empty(),
            "{} has no creation code, so it is abstract or an interface; deploy a contract that implements it",
            self.name
        );
        Ok(&self.creation.bytes)
    }

    /// The files that were compiled with it.
    pub fn sources(&self) -> impl Iterator<Item = &Arc<crate::Source>> {
        self.sources.values()
    }

    pub(crate) fn bytecode(&self, is_creation: bool) -> &Bytecode {
        if is_creation { &self.creation } else { &self.runtime }
    }

    pub(crate) fn has_source_map(&self) -> bool {
        !self.runtime.source_map.is_empty() && !self.sources.is_empty()
    }
}
