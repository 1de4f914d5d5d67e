//! Our wallet and that of exported tests answer the cases of `conformance.json` alike. Its signatures, key and envelopes
//! were made with MetaMask's eth-sig-util 8.2.0.

use std::{fs, process::Command};

use crate::*;

#[test]
fn the_wallet_answers_as_metamask_does() {
    let node = connected_node();
    let cases = fs::read_to_string("tests/node/conformance.json").unwrap();
    for case in serde_json::from_str::<Vec<Value>>(&cases).unwrap() {
        let response = node.clone().request(Route::Wallet, &case);
        let answer = (response.get("result"), &response["error"]["code"]);
        assert_eq!(answer, (case.get("result"), &case["code"]), "{}: {response}", case["about"]);
    }
}

#[test]
fn so_do_the_wallet_of_exported_tests_and_both_providers() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/node/conformance.mjs");
    let output = Command::new("node").arg(script).output().expect("this test needs Node.js");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
