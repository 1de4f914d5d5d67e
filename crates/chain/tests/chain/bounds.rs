//! Contracts that run wild.

use std::collections::HashSet;

use sungari_chain::Simulator;
use sungari_model::{Input, Outcome};

use crate::support::*;

#[test]
fn a_long_loop_loses_no_new_edge_or_block() {
    let body = "(pop (sload 0)) (sstore 1 1) (mstore 0 gas) (pop (keccak256 0 33)) (log0 0 0)";
    let main = format!("again: {body} (jumpi @again (gt gas 9000)) (jumpi @end caller) stop end:");
    let trace = simulate(&chain_with(&main, ""), &call(&[]));
    assert!(trace.succeeded() && trace.gas_used > 9_900_000);
    assert_eq!(trace.branches.iter().map(|branch| branch.edge()).collect::<HashSet<_>>().len(), 3);
    assert_eq!(trace.blocks.iter().collect::<HashSet<_>>().len(), 3);
    assert!([trace.branches.len(), trace.blocks.len(), trace.reads.len(), trace.logs.len()].iter().all(|&n| n < 2100));
    assert!(trace.writes.len() <= 8192 && trace.preimages.len() <= 64);
}

#[test]
fn recursion_with_huge_calldata_keeps_little() {
    let trace = simulate(&chain_with("again: (pop (call gas address 0 0 20000 0 0)) (jump @again)", ""), &call(&[]));
    assert_eq!(trace.outcome, Outcome::OutOfGas);
    assert!(trace.frames.iter().any(|frame| frame.depth > 100));
    assert!(trace.frames.iter().all(|frame| frame.input.len() <= 4096));

    let trace = simulate(&chain_with("again: (pop (call 0 caller 0 0 0 0 0)) (jump @again)", ""), &call(&[]));
    assert_eq!(trace.frames.len(), 2048);
}

#[test]
fn a_megabyte_of_striped_memory_keeps_its_taint() {
    let stripes: String = (1..20).map(|power| format!("(mcopy {0} 0 {0})", 1 << power)).collect();
    let main = "(call gas 0xbb 0 0 0 0 0) (returndatacopy 0 1048574 1) (jumpi @end (mload 0)) end:";
    let trace = simulate(&chain_with(main, &format!("(mstore8 0 origin) {stripes} (return 0 1048576)")), &call(&[]));
    assert_eq!(inputs(trace.branches[0].comparison.taint()), [Input::Sender]);
}

#[test]
fn only_gas_that_bought_work_is_working_gas() {
    let gas = |main, other| {
        let chain = chain_with(main, other);
        let simulation = Simulator::new(chain.state()).run(chain.state(), &call(&[]), SETTING);
        assert!(simulation.trace.gas_used > 9_000_000);
        simulation.working_gas
    };
    assert_eq!(gas("again: (jump @again)", ""), 10_000_000);
    assert!(gas("invalid", "") < 30_000);
    assert!(gas("(call gas 0xbb 0 0 0 0 0)", "invalid") < 30_000);
}
