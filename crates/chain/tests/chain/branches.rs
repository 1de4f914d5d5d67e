use alloy_primitives::U256;
use sungari_model::Operator::{self, *};
use sungari_model::{Input, Outcome, Taint};

use crate::assembler::assemble;
use crate::support::*;

/// Branches on a condition in which `A` is 10 and `B` is 20, both from calldata.
#[track_caller]
fn check(condition: &str, operator: Operator, left: u64, right: u64) {
    let source = condition.replace('A', "(calldataload 4)").replace('B', "(calldataload 36)");
    let trace = simulate(&chain_with(&format!("{source} @end jumpi end:"), ""), &call(&[10, 20]));
    let found = trace.branches[0].comparison;
    assert_eq!((found.operator, found.left.to(), found.right.to()), (operator, left, right), "{condition}");
}

#[test]
fn comparisons_are_recorded_with_greater_mirrored() {
    check("(lt A 3)", Less, 10, 3);
    check("(gt A 3)", Less, 3, 10);
    check("(slt A 3)", SignedLess, 10, 3);
    check("(sgt A 3)", SignedLess, 3, 10);
    check("(eq 4 3)", Equal, 4, 3);
    check("(sub A B)", Equal, 10, 20);
    check("(iszero (xor A B))", Equal, 10, 20);
}

#[test]
fn a_plain_value_is_compared_with_zero() {
    check("A", Equal, 10, 0);
    check("(iszero (iszero A))", Equal, 10, 0);
    check("(and (sub B A) 6)", Equal, 2, 0);
    check("(add (lt A B) 1)", Equal, 2, 0);
}

#[test]
fn a_comparison_is_followed_through_moves_and_clean_ups() {
    check("(lt A B) (eq 1 2) swap1 dup1 iszero iszero", Less, 10, 20);
    check("(and 0xff (lt A B))", Less, 10, 20);
    check("(eq (lt A B) 1)", Less, 10, 20);
    check("(sub (lt A B) 1)", Less, 10, 20);
    check("(eq (sub B A) 1)", Equal, 10, 1);
}

#[test]
fn joined_conditions_keep_the_one_that_decided() {
    check("(and (lt A 11) (lt B 5))", Less, 20, 5);
    check("(and (lt B 5) (lt A 11))", Less, 20, 5);
    check("(or (lt A 11) (lt B 5))", Less, 10, 11);
    check("(or (lt B 5) (lt A 11))", Less, 10, 11);
    check("(or (sub A 10) (sub B 7))", Equal, 20, 7);
    check("(or (lt 9 5) (lt B 5))", Less, 20, 5);
    check("(and (lt 1 5) (lt A 11))", Less, 10, 11);
}

#[test]
fn each_operand_has_its_own_taint() {
    let trace = simulate(&chain_with("(jumpi @end (gt timestamp callvalue)) end:", ""), &call(&[]));
    let comparison = trace.branches[0].comparison;
    assert_eq!((comparison.left_taint, comparison.right_taint), (Taint::of(Input::Value), Taint::of(Input::Time)));
}

#[test]
fn the_context_tells_callers_apart_whatever_the_data() {
    let main = "(calldataload 4)
        @first (jump @check) first:
        @second (jump @check) second: stop
        check: (jumpi @passed 1) passed: jump";
    let chain = chain_with(main, "");
    let contexts = |word| simulate(&chain, &call(&[word])).branches.iter().map(|branch| branch.context).collect();
    let usual: Vec<_> = contexts(0);
    assert_ne!(usual[0], usual[1]);
    assert!((1..32).all(|word| contexts(word) == usual));
}

#[test]
fn each_block_is_recorded_once_a_visit() {
    // The jumps are at 4, 9 and 16.
    let trace = simulate(&chain_with("(jumpi @end 0) (jumpi @end 0) next: (jumpi @end 1) stop end:", ""), &call(&[]));
    assert_eq!(trace.blocks.iter().map(|block| block.counter).collect::<Vec<_>>(), [0, 5, 10, 18]);
    let edges: Vec<_> = trace.branches.iter().map(|branch| (branch.at.counter, branch.taken)).collect();
    assert_eq!(edges, [(4, false), (9, false), (16, true)]);
}

#[test]
fn a_throw_by_invalid_jump_is_a_branch() {
    let trace = simulate(&chain_with("(jumpi 2 1)", ""), &call(&[]));
    assert!(matches!(trace.outcome, Outcome::Failure(_)) && trace.branches[0].taken);
}

#[test]
fn frames_come_in_the_order_of_entry() {
    let main = "(mstore8 0 7) (delegatecall gas 0xbb 0 1 0 0) (call gas caller 0 0 0 0 0)";
    let chain = chain_with(main, "(revert 0 0)");
    let trace = simulate(&chain, &call(&[]));
    let id = |address| chain.state().code(address).map(|code| code.id);
    let frames: Vec<_> =
        trace.frames.iter().map(|frame| (frame.depth, frame.code, frame.address, frame.succeeded)).collect();
    assert_eq!(frames, [(0, id(MAIN), MAIN, true), (1, id(OTHER), MAIN, false), (1, None, ALICE, true)]);
    let delegated = &trace.frames[1];
    assert_eq!((&delegated.input[..], delegated.caller, delegated.last_counter), (&[7][..], ALICE, 2));
}

#[test]
fn immutables_do_not_change_a_code_id() {
    let ids = |main: &str, other: &str| {
        let chain = chain_with(main, other);
        assert_eq!(chain.state().code(OTHER).unwrap().bytes, assemble(other));
        chain.codes().all().len()
    };
    assert_eq!(ids(&U256::MAX.to_string(), &(U256::MAX - U256::ONE).to_string()), 1);
    assert_eq!(ids("1", "2"), 2);
}
