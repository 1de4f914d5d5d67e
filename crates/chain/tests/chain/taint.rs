//! Exact labels through each carrier. A program shows a word's taint by branching on it.

use alloy_primitives::U256;
use sungari_chain::{Chain, Simulator};
use sungari_model::Input::{self, *};
use sungari_model::{Call, DefUse, Location, Taint, Trace};

use crate::assembler::{assemble, write_to_memory};
use crate::support::*;

fn probe(expression: &str) -> String {
    format!("(jumpi @probe (add 0 {expression})) probe:")
}

fn probed(trace: &Trace) -> Taint {
    assert!(trace.succeeded(), "{:?}", trace.outcome);
    trace.branches.last().unwrap().comparison.taint()
}

/// Runs `before`, with `other` at `0xbb`, and then checks the taint of each expression.
#[track_caller]
fn check(before: &str, other: &str, cases: &[(&str, &[Input])]) {
    for (expression, expected) in cases {
        let chain = chain_with(&format!("{before} {}", probe(expression)), other);
        assert_eq!(inputs(probed(&simulate(&chain, &call(&[0; 40])))), *expected, "{expression}");
    }
}

fn earlier(chain: &Chain, words: &[u64]) -> Vec<(u32, Input)> {
    let trace = simulate(chain, &call(words));
    trace.earlier_inputs(probed(&trace)).collect()
}

#[test]
fn sources() {
    let cases: &[(_, &[_])] = &[
        ("caller", &[Sender]),
        ("origin", &[Sender]),
        ("callvalue", &[Value]),
        ("timestamp", &[Time]),
        ("number", &[BlockNumber]),
        ("(calldataload 36)", &[Word(1)]),
        ("(calldataload 37)", &[Word(1), Word(2)]),
        ("(calldataload 1200)", &[Word(Input::LAST_WORD)]),
        ("(calldataload 5000)", &[]),
        ("(calldataload (not 0))", &[]),
        ("(add calldatasize (add address chainid))", &[]),
    ];
    check("", "", cases);
}

#[test]
fn the_selector_is_clean() {
    let cases: &[(_, &[_])] = &[
        ("(shr 224 (calldataload 0))", &[]),
        ("(and 0xffffffff (div (calldataload 0) (exp 2 224)))", &[]),
        ("(and (shl 224 0xffffffff) (calldataload 0))", &[]),
        ("(shr 223 (calldataload 0))", &[Word(0)]),
        ("(shr 224 (calldataload 4))", &[Word(0)]),
        ("(calldataload 0)", &[Word(0)]),
    ];
    check("", "", cases);

    // As `abi.encodeWithSelector` does it.
    let encode = "(mstore 4 caller) (mstore 0 (or (shl 224 7) (and (shr 32 (not 0)) (mload 0))))";
    let echo = "(mstore 0 (shr 224 (calldataload 0))) (mstore 32 (calldataload 4)) (return 0 64)";
    check(&format!("{encode} (call gas 0xbb 0 0 36 64 64)"), echo, &[("(mload 64)", &[]), ("(mload 96)", &[Sender])]);
}

#[test]
fn the_stack() {
    let cases: &[(_, &[_])] = &[
        ("dup1", &[Value]),
        ("dup2", &[]),
        ("dup3", &[Time]),
        ("dup4", &[Sender]),
        ("(addmod 1 number dup4)", &[Sender, BlockNumber]),
    ];
    check("caller callvalue 5 timestamp swap2 number pop", "", cases);
}

#[test]
fn memory_is_exact_to_the_byte() {
    let before = "(mstore 100 caller) (mstore8 116 timestamp) (mstore 68 callvalue) (mstore 52 0)";
    let cases: &[(_, &[_])] = &[
        ("(mload 52)", &[]),
        ("(mload 53)", &[Value]),
        ("(mload 84)", &[Sender, Value]),
        ("(mload 100)", &[Sender, Time]),
        ("(mload 117)", &[Sender]),
        ("(mload 131)", &[Sender]),
        ("(mload 132)", &[]),
        ("(mload (add 500 number))", &[BlockNumber]),
    ];
    check(before, "", cases);
}

#[test]
fn copies() {
    let before = "(calldatacopy 0 4 96) (mcopy 32 0 96) (codecopy 0 0 32) (calldatacopy 200 callvalue 4)";
    let cases: &[(_, &[_])] =
        &[("(mload 0)", &[]), ("(mload 32)", &[Word(0)]), ("(mload 96)", &[Word(2)]), ("(mload 200)", &[Value])];
    check(before, "", cases);
}

#[test]
fn hashes_and_precompiles() {
    let before = "(mstore 0 caller) (mstore 32 timestamp) (mstore 64 number)
        (staticcall gas 2 0 64 128 32) (staticcall gas 4 0 64 160 64)";
    let cases: &[(_, &[_])] = &[
        ("(keccak256 0 32)", &[Sender]),
        ("(keccak256 32 33)", &[Time, BlockNumber]),
        ("(keccak256 5 0)", &[]),
        ("(mload 128)", &[Sender, Time]),
        ("(mload 160)", &[Sender]),
        ("(mload 192)", &[Time]),
    ];
    check(before, "", cases);
}

#[test]
fn storage_within_a_call() {
    let before = "(sstore 1 caller) (sstore 2 caller) (sstore 2 9) (sstore number 9) (tstore 1 timestamp)";
    let cases: &[(_, &[_])] = &[
        ("(sload 1)", &[Sender]),
        ("(sload 2)", &[]),
        ("(sload 7)", &[BlockNumber]),
        ("(sload timestamp)", &[Time]),
        ("(tload 1)", &[Time]),
        ("(tload 2)", &[]),
    ];
    check(before, "", cases);
}

#[test]
fn nested_calls() {
    let echo =
        "(mstore 0 (calldataload 32)) (mstore 32 caller) (mstore 64 callvalue) (mstore 96 origin) (return 0 128)";
    let arguments = "(mstore 0 number) (mstore 32 timestamp) (mstore 228 number)";
    let shared: &[(_, &[_])] = &[("(mload 100)", &[Time]), ("(mload 196)", &[Sender]), ("(mload 228)", &[BlockNumber])];

    let ordinary = format!("{arguments} (call gas 0xbb (calldataload 4) 0 64 100 160)");
    check(&ordinary, echo, shared);
    check(&ordinary, echo, &[("(mload 132)", &[]), ("(mload 164)", &[Word(0)]), ("dup1", &[])]);

    let delegated = format!("{arguments} (delegatecall gas 0xbb 0 64 100 160)");
    check(&delegated, echo, shared);
    check(&delegated, echo, &[("(mload 132)", &[Sender]), ("(mload 164)", &[Value])]);
}

#[test]
fn a_revert_returns_data_and_undoes_stores() {
    let before = "(sstore 0 number) (delegatecall gas 0xbb 0 0 0 0) (returndatacopy 0 16 48)";
    let other = "(sstore 0 caller) (tstore 0 caller) (mstore 32 timestamp) (revert 0 64)";
    let cases: &[(_, &[_])] =
        &[("(keccak256 0 16)", &[]), ("(mload 16)", &[Time]), ("(sload 0)", &[BlockNumber]), ("(tload 0)", &[])];
    check(before, other, cases);
}

#[test]
fn a_constructor_gets_arguments_and_value() {
    let constructor = assemble("(codecopy 0 100 32) (sstore 0 (mload 0)) (sstore 1 callvalue) (sstore 2 caller)");
    let main = format!("{} (mstore 100 timestamp) (create (calldataload 4) 0 132)", write_to_memory(&constructor));
    let trace = simulate(&chain_with(&main, ""), &call(&[0]));
    let taints: Vec<_> = trace.writes.iter().map(|write| inputs(write.taint)).collect();
    assert_eq!(taints, [vec![Time], vec![Word(0)], vec![]]);
    assert!(trace.frames[1].is_creation && trace.frames[1].address == MAIN.create(0));
}

#[test]
fn labels_last_in_storage() {
    let write = "(sstore (calldataload 36) (add timestamp (calldataload 68))) (sstore 9 (sload 1)) stop";
    let mut chain = chain_with(&format!("(jumpi @read (calldataload 4)) {write} read: {}", probe("(sload 9)")), "");
    send(&mut chain, &call(&[0, 2, 5, 5]));
    assert_eq!(earlier(&chain, &[1]), []);
    send(&mut chain, &call(&[0, 1, 5, 5]));
    send(&mut chain, &call(&[0, 3, 5, 5]));
    assert_eq!(earlier(&chain, &[1]), [(1, Time), (1, Word(1)), (1, Word(2))]);
    assert_eq!(inputs(probed(&simulate(&chain, &call(&[1])))), []);

    chain.forget_taint();
    let trace = simulate(&chain, &call(&[1]));
    assert_eq!((probed(&trace), trace.def_use.len()), (Taint::NONE, 1));
}

#[test]
fn the_ring_overwrites_its_oldest_label() {
    let mut state = chain_with(&format!("{} (sstore 0 caller)", probe("(sload 0)")), "").state().clone();
    let mut simulator = Simulator::new(&state);
    for step in 0..200u32 {
        let trace;
        (trace, state) = simulator.run(&state, &call(&[]), SETTING).commit(&state);
        assert!(trace.earlier_inputs(probed(&trace)).eq(step.checked_sub(1).map(|step| (step, Sender))));
        assert!(trace.ring.len() <= Taint::RING_SIZE);
    }
}

#[test]
fn balances_carry_the_values_that_moved() {
    check("", "", &[("selfbalance", &[Value]), ("(balance 0xbb)", &[]), ("(balance timestamp)", &[Time])]);

    let pay = "(call gas 0xbb (calldataload 4) 0 0 0 0)";
    let mut chain = chain_with(&format!("(jumpi @read (iszero (calldataload 4))) {pay} read:"), "");
    send(&mut chain, &call(&[0]));
    send(&mut chain, &Call { value: U256::from(10), ..call(&[0]) });
    send(&mut chain, &call(&[3]));
    chain.set_code(MAIN, assemble(&probe("selfbalance")));
    assert_eq!(earlier(&chain, &[]), [(1, Value), (2, Word(0))]);
    chain.set_code(MAIN, assemble(&probe("(balance 0xbb)")));
    assert_eq!(earlier(&chain, &[]), [(2, Word(0))]);
}

#[test]
fn def_use_pairs_span_transactions() {
    let mut chain = chain_with("(sload 0) (sstore 0 0) (sload 0) (sload 1)", "");
    assert_eq!(send(&mut chain, &call(&[])).trace.def_use, []);

    let trace = send(&mut chain, &call(&[])).trace;
    let at = |counter| Location { code: chain.state().code(MAIN).unwrap().id, counter };
    assert_eq!(trace.def_use, [DefUse { store: at(4), load: at(1) }]);
    assert_eq!((trace.reads.len(), trace.writes.len(), trace.step), (3, 1, 1));
}
