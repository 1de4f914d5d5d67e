use alloy_eips::eip7702::Authorization;
use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

fn transfer(fields: Value) -> Value {
    with(json!([{ "from": FIRST, "to": STRANGER }]), fields)
}

#[test]
fn a_transaction_that_reverts_is_mined() {
    let mut node = node();
    let hash = node.result(Page, "eth_sendTransaction", store(0));
    assert_fields(
        &node.result(Page, "eth_getTransactionReceipt", json!([hash])),
        json!({ "status": "0x0", "logs": [] }),
    );
    assert_eq!(node.purposes(), [Purpose::Transaction]);
}

#[test]
fn the_fee_fields_choose_the_type() {
    let mut node = node();
    for (fields, kind) in [
        (json!({}), "0x2"),
        (json!({ "maxPriorityFeePerGas": "0x1" }), "0x2"),
        (json!({ "gasPrice": 20_000_000_000_u64 }), "0x0"),
        (json!({ "type": "0x0" }), "0x0"),
        (
            json!({ "gasPrice": 20_000_000_000_u64, "accessList": [{ "address": CELL, "storageKeys": [word(0)] }] }),
            "0x1",
        ),
    ] {
        let hash = node.result(Page, "eth_sendTransaction", transfer(fields));
        assert_fields(
            &node.result(Page, "eth_getTransactionReceipt", json!([hash])),
            json!({ "type": kind, "status": "0x1" }),
        );
    }
}

#[test]
fn refusals_are_in_geths_words_and_recorded_as_unsent() {
    for (fields, words) in [
        (json!({ "value": 1e23 }), "insufficient funds for gas * price + value"),
        (json!({ "nonce": 0 }), "nonce too low"),
        (json!({ "nonce": 9 }), "nonce too high"),
        (json!({ "gas": 100 }), "intrinsic gas too low"),
        (json!({ "gas": 1e12 }), "exceeds block gas limit"),
        (json!({ "gasPrice": 1 }), "max fee per gas less than block base fee"),
        (json!({ "maxFeePerGas": 1e10, "maxPriorityFeePerGas": 1e11 }), "max priority fee per gas higher than max fee"),
    ] {
        let mut node = node();
        let error = node.error(Page, "eth_sendTransaction", transfer(fields));
        assert!(error["code"] == -32000 && error["message"].as_str().unwrap().starts_with(words), "{words}: {error}");
        assert_eq!(node.purposes(), [Purpose::Unsent]);
        assert_eq!(node.result(Page, "eth_blockNumber", json!([])), "0x1");
    }
}

#[test]
fn a_raw_transaction_is_mined_once() {
    let mut node = node();
    let raw = node.result(Setup, "eth_signTransaction", store(4));
    let hash = node.result(Page, "eth_sendRawTransaction", json!([raw]));
    assert_fields(
        &node.result(Page, "eth_getTransactionReceipt", json!([hash])),
        json!({ "from": FIRST, "status": "0x1" }),
    );
    assert_eq!(node.result(Page, "eth_getRawTransactionByHash", json!([hash])), raw);
    assert_eq!(node.error(Page, "eth_sendRawTransaction", json!([raw]))["code"], -32000);
    assert_eq!(node.purposes(), [Purpose::Transaction, Purpose::Unsent]);
    assert_eq!(node.error(Page, "eth_sendRawTransaction", json!(["0x02c0"]))["code"], -32602);
}

#[test]
fn old_spellings_of_quantities_are_read() {
    for (value, wei) in [(json!(255), "0xff"), (json!("0x00ff"), "0xff"), (json!("ff"), "0xff"), (json!("0x"), "0x0")] {
        let mut node = node();
        node.result(Page, "eth_sendTransaction", transfer(json!({ "value": value, "data": "", "gas": null })));
        assert_eq!(node.result(Page, "eth_getBalance", json!([STRANGER])), wei);
    }
}

#[test]
fn an_estimate_is_enough() {
    let mut node = node();
    assert_eq!(node.result(Page, "eth_estimateGas", transfer(json!({}))), "0x5208");
    let mut params = store(3);
    params[0]["gas"] = node.result(Page, "eth_estimateGas", store(3));
    node.result(Page, "eth_sendTransaction", params);
    assert_eq!(node.result(Page, "eth_call", json!([{ "to": CELL }])), word(3));
}

#[test]
fn a_clone_is_a_snapshot() {
    let mut node = node();
    let mut snapshot = node.clone();
    let hash = node.result(Page, "eth_sendTransaction", store(3));
    assert_eq!(snapshot.result(Page, "eth_getTransactionByHash", json!([hash])), Value::Null);
    assert_eq!(snapshot.result(Page, "eth_sendTransaction", store(3)), hash);
}

#[test]
fn an_authorization_delegates_its_signers_account() {
    let mut node = connected_node();
    let authorization = Authorization { chain_id: U256::ZERO, address: CELL.parse().unwrap(), nonce: 1 };
    let signature = node.result(Wallet, "eth_sign", json!([FIRST, authorization.signature_hash()]));
    let signed = authorization.into_signed(signature.as_str().unwrap().parse().unwrap());
    let params = json!([{ "from": SECOND, "to": FIRST, "data": word(6), "authorizationList": [signed] }]);
    node.result(Page, "eth_sendTransaction", params);
    assert_eq!(node.result(Page, "eth_getCode", json!([FIRST])), CELL.replace("0x", "0xef0100"));
    assert_eq!(node.result(Page, "eth_call", json!([{ "to": FIRST }])), word(6));
}
