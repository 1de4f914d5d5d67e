use std::collections::BTreeSet;

use sungari_chain::{Code, State};
use sungari_model::Coverage;
use sungari_report::RunCode;

/// The code that coverage is measured against: the contracts that the set-up deployed, and all that the page ran.
pub fn of_run(origin: &State, coverage: &Coverage) -> Vec<RunCode> {
    let deployed = origin.contracts().into_iter().filter_map(|address| origin.code(address)).map(|code| code.id);
    let ids: BTreeSet<_> = deployed.chain(coverage.blocks.keys().map(|block| block.code)).collect();
    ids.into_iter().filter_map(|id| origin.codes().get(id)).map(|code| convert(&code)).collect()
}

/// With the constructors whose stores the page read. The set-up ran those, so they give names, but no coverage.
pub fn with_constructors(origin: &State, coverage: &Coverage) -> Vec<RunCode> {
    let mut codes = of_run(origin, coverage);
    let mut writers: BTreeSet<_> = coverage.def_use.iter().map(|pair| pair.store.code).collect();
    for code in &codes {
        writers.remove(&code.id);
    }
    let constructors = writers.into_iter().filter_map(|id| origin.codes().get(id)).filter(|code| code.is_creation);
    codes.extend(constructors.map(|code| convert(&code)));
    codes
}

pub fn all(state: &State) -> Vec<RunCode> {
    state.codes().all().iter().map(|code| convert(code)).collect()
}

fn convert(code: &Code) -> RunCode {
    RunCode { id: code.id, bytes: code.bytes.clone(), is_creation: code.is_creation }
}
