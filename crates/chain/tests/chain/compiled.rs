//! What real compilers emit.

use alloy_primitives::{Address, Bytes, U256};
use sungari_chain::Chain;
use sungari_model::{Call, Input, Operator, Taint};

use crate::support::*;
use crate::token::{BUILDS, calldata, creation_code};

fn deployed(build: &str) -> Chain {
    let mut chain = chain_with("", "");
    assert!(chain.deploy_at(MAIN, ALICE, U256::ZERO, creation_code(build, 100)).unwrap().succeeded());
    chain.forget_taint();
    chain
}

fn transfer(from: Address, to: Address, amount: u64) -> Call {
    let data = calldata("transfer(address,uint256)", &[to.into_word().into(), U256::from(amount)]);
    Call { from, data, ..call(&[]) }
}

#[test]
fn a_failed_check_names_its_inputs_and_the_earlier_ones() {
    for (name, build) in BUILDS {
        let mut chain = deployed(build);
        let first = send(&mut chain, &transfer(ALICE, BOB, 30)).trace;
        assert!(first.succeeded() && first.logs.len() == 1 && first.preimages.is_empty(), "{name}");

        let trace = simulate(&chain, &transfer(BOB, ALICE, 31));
        let check = trace.branches.last().unwrap().comparison;
        assert_eq!((check.operator, check.left.to(), check.right.to()), (Operator::Less, 30, 31), "{name}");
        assert_eq!(check.right_taint, Taint::of(Input::Word(1)), "{name}");
        assert_eq!(inputs(check.left_taint), [Input::Sender], "{name}");
        let earlier: Vec<_> = trace.earlier_inputs(check.left_taint).collect();
        assert_eq!(earlier, [(first.step, Input::Word(0)), (first.step, Input::Word(1))], "{name}");
        assert_eq!(trace.def_use[0].store, first.writes[1].at, "{name}");
    }
}

#[test]
fn the_dispatcher_is_clean() {
    for (name, build) in BUILDS {
        let call = transfer(ALICE, BOB, 1);
        let selector = U256::from_be_slice(&call.data[..4]);
        let trace = simulate(&deployed(build), &call);
        let comparisons = trace.branches.iter().map(|branch| branch.comparison);
        let tests: Vec<_> = comparisons.filter(|test| test.left == selector || test.right == selector).collect();
        assert!(!tests.is_empty() && tests.iter().all(|test| test.taint().is_empty()), "{name}");
    }
}

#[test]
fn a_string_that_is_compared_by_hash_has_a_preimage() {
    for (name, build) in BUILDS {
        let data = calldata("greet(string)", &[U256::from(32), U256::ONE, U256::from(b'x') << 248]);
        let trace = simulate(&deployed(build), &Call { data, ..call(&[]) });
        let check = trace.branches.last().unwrap().comparison;
        let mut texts = [check.left, check.right].map(|hash| {
            trace.preimages.iter().find(|preimage| U256::from_be_bytes(*preimage.hash) == hash).unwrap().bytes.clone()
        });
        texts.sort();
        assert_eq!(texts, ["open sesame", "x"].map(Bytes::from), "{name}");
        assert!(check.taint().contains(Input::Word(2)), "{name}");
    }
}

#[test]
fn constructor_arguments_do_not_change_a_code_id() {
    let mut chain = chain_with("", "");
    for (_, build) in BUILDS {
        for supply in [1, 2] {
            assert!(
                send(&mut chain, &Call { to: None, data: creation_code(build, supply), ..call(&[]) }).trace.succeeded()
            );
        }
    }
    let codes = chain.codes().all();
    assert_eq!((codes.len(), codes.iter().filter(|code| code.is_creation).count()), (6, 3));
}
