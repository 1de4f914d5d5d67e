//! Def-use pairs, gathered by the functions that hold the store and the load.

use std::collections::{BTreeMap, BTreeSet};

use sungari_artifacts::Artifacts;
use sungari_model::{CodeId, Coverage, DefUse, Location};

use crate::RunCode;
use crate::document::Flow;

pub fn flows(coverage: &Coverage, codes: &[RunCode], artifacts: &Artifacts) -> Vec<Flow> {
    let mut counters: BTreeMap<CodeId, BTreeSet<u32>> = BTreeMap::new();
    for at in coverage.def_use.iter().flat_map(|pair| [pair.store, pair.load]) {
        counters.entry(at.code).or_default().insert(at.counter);
    }
    let names = codes.iter().filter_map(|code| {
        let counters = counters.get(&code.id)?.iter().copied();
        let contract = artifacts.identify(&code.bytes, code.is_creation)?;
        Some((code.id, (&contract.name, contract.functions_at(code.is_creation, counters))))
    });
    let names: BTreeMap<_, _> = names.collect();
    let name = |at: Location| match names.get(&at.code) {
        Some((contract, functions)) => functions.get(&at.counter).unwrap_or(contract).clone(),
        None => format!("code {:08x}", at.code.0 >> 32),
    };
    let id = |at: Location| format!("{:016x}:{}", at.code.0, at.counter);
    let pairs = coverage.def_use.iter();
    gather(pairs.map(|&DefUse { store, load }| (name(store), name(load), format!("{}>{}", id(store), id(load)))))
}

/// Takes the writer, the reader and the id of each pair.
pub fn gather(pairs: impl Iterator<Item = (String, String, String)>) -> Vec<Flow> {
    let mut flows: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    for (writer, reader, id) in pairs {
        flows.entry((writer, reader)).or_default().insert(id);
    }
    flows.into_iter().map(|((writer, reader), ids)| Flow { writer, reader, pairs: ids.len(), ids }).collect()
}
