//! The real libraries, run by Node.js, notice each fate as they do on a real node.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use sungari_model::{Ending, Fate};

use crate::*;

const TRIALS: [(Fate, Ending); 6] = [
    (Fate::Rejected, Ending::Mined),
    (Fate::EstimateFails, Ending::Mined),
    (Fate::Reverted, Ending::Mined),
    (Fate::Pending, Ending::Mined),
    (Fate::Pending, Ending::SpedUp),
    (Fate::Pending, Ending::Cancelled),
];

/// Ends a run in which a library would wait forever.
const MOST_REQUESTS: usize = 5000;

#[test]
fn ethers_5() {
    let expected = ["ACTION_REJECTED", "UNPREDICTABLE_GAS_LIMIT", "CALL_EXCEPTION", "success", "repriced", "cancelled"];
    assert_outcomes("ethers5", &expected);
}

#[test]
fn ethers_6() {
    let expected = ["ACTION_REJECTED", "CALL_EXCEPTION", "CALL_EXCEPTION", "success", "repriced", "cancelled"];
    assert_outcomes("ethers6", &expected);
}

#[test]
fn viem() {
    let expected =
        ["UserRejectedRequestError", "ExecutionRevertedError", "reverted", "success", "repriced", "cancelled"];
    assert_outcomes("viem", &expected);
}

/// It does not look for replacements.
#[test]
fn web3() {
    let expected = ["Error", "TransactionRevertInstructionError", "TransactionRevertedWithoutReasonError", "success"];
    assert_outcomes("web3", &expected);
}

/// Runs as many of the trials as there are outcomes.
fn assert_outcomes(library: &str, expected: &[&str]) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node/libraries.mjs");
    let mut command = Command::new("node");
    command.args([script, library, FIRST, CELL, word(1).as_str().unwrap()]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("this test needs Node.js");
    let (mut input, output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));

    let (mut node, mut outcomes) = (connected_node(), Vec::new());
    for line in output.lines().take(MOST_REQUESTS) {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let trial = TRIALS[..expected.len()].get(outcomes.len());
        let mut response = json!({});
        match (request["method"].as_str().unwrap(), trial) {
            ("test_begin", None) => break,
            ("test_begin", Some(&(fate, _))) => {
                node.forget_decisions();
                node.decide(fate);
            }
            ("test_resolve", Some(&(_, ending))) => node.resolve(ending),
            ("test_mine", _) => node.chain_mut().mine(1),
            ("test_end", _) => outcomes.push(request["params"][0].clone()),
            _ => response = node.request(Route::Wallet, &request),
        }
        writeln!(input, "{response}").unwrap();
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(outcomes, expected, "if there are none, run `npm ci`");
}
