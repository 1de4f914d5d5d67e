use std::collections::BTreeSet;

use sungari_chain::State;
use sungari_model::Coverage;
use sungari_report::RunCode;

/// The code that coverage is measured against: the contracts that the set-up deployed, and all that the page ran.
pub fn of_run(origin: &State, coverage: &Coverage) -> Vec<RunCode> {
    let deployed = origin.contracts().into_iter().filter_map(|address| origin.code(address)).map(|code| code.id);
    let ids: BTreeSet<_> = deployed.chain(coverage.blocks.keys().map(|block| block.code)).collect();
    let codes = ids.into_iter().filter_map(|id| origin.codes().get(id));
    codes.map(|code| RunCode { id: code.id, bytes: code.bytes.clone(), is_creation: code.is_creation }).collect()
}
