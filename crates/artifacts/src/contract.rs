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

    /// The code that deploys the contract, without constructor arguments.
    pub fn creation_code(&self) -> Result<Bytes> {
        let name = &self.name;
        ensure!(
            !self.creation.is_empty(),
            "{name} has no creation code, so it is abstract or an interface; deploy a contract that implements it"
        );
        ensure!(
            !self.creation.needs_linking(),
            "{name} must be linked with a library first; deploy it with the project's own script, in a set-up `command`"
        );
        Ok(self.creation.bytes.clone())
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
