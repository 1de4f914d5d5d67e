use sungari_model::{
    Circumstance::{Forced, OtherChain, Plain, Starved},
    Ending, Fate,
    Purpose::{Call, Transaction, Unsent},
};
use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

#[test]
fn only_a_failure_that_more_gas_cures_is_starved() {
    let forwarder = format!("0x365f5f375f5f365f5f73{}5af16026575f5ffd5b00", &CELL[2..]);
    let wants_free_gas = "0x3a600557005b5f5ffd";
    for (code, params, circumstance) in [
        ("0x", with(store(1), json!({ "gas": 30_000 })), Starved),
        ("0x", with(store(1), json!({ "gas": 90_000 })), Plain),
        ("0x", with(store(0), json!({ "gas": 30_000 })), Plain),
        (&forwarder, with(store(1), json!({ "gas": 40_000, "to": STRANGER })), Starved),
        (wants_free_gas, with(store(1), json!({ "gas": 40_000, "to": STRANGER })), Plain),
    ] {
        let mut node = connected_node();
        node.result(Setup, "anvil_setCode", json!([STRANGER, code]));
        node.result(Wallet, "eth_sendTransaction", params.clone());
        assert_eq!(node.record(), [(Transaction, circumstance)], "{params}");
    }
}

#[test]
fn a_limit_that_was_enough_before_the_wait_is_not_starved() {
    let mut node = connected_node();
    node.result(Setup, "eth_sendTransaction", store(1));
    node.decide(Fate::Pending);
    let hash = node.result(Wallet, "eth_sendTransaction", with(store(2), json!({ "gas": 30_000 })));
    node.result(Setup, "anvil_setStorageAt", json!([CELL, "0x0", word(0)]));
    node.resolve(Ending::Mined);
    assert_eq!(node.result(Wallet, "eth_getTransactionReceipt", json!([hash]))["status"], "0x0");
    assert_eq!(node.record(), [(Unsent, Forced), (Transaction, Plain)]);
}

#[test]
fn what_runs_on_another_chain_says_so_even_after_a_switch_back() {
    let mut node = connected_node();
    node.switch_chain(1);
    node.result(Wallet, "eth_call", store(1));
    node.result(Page, "eth_call", store(1));
    node.decide(Fate::Pending);
    let hash = node.result(Wallet, "eth_sendTransaction", store(1));
    assert_eq!(node.result(Page, "eth_getTransactionByHash", json!([hash])), Value::Null);
    node.switch_chain(31337);
    node.resolve(Ending::Mined);
    assert_eq!(node.record(), [(Call, OtherChain), (Call, Plain), (Unsent, OtherChain), (Transaction, OtherChain)]);
    assert_eq!(node.chain().block_number(), 1);
}

#[test]
fn only_a_signature_that_names_another_chain_is_foreign() {
    let mut node = connected_node();
    let mut sign = |chain_id, domain: Value, signed: &[&str]| {
        let members: Vec<_> = signed.iter().map(|name| json!({ "name": name, "type": "uint256" })).collect();
        let types = json!({ "EIP712Domain": members, "Note": [{ "name": "text", "type": "string" }] });
        let data = json!({ "domain": domain, "types": types, "primaryType": "Note", "message": { "text": "hi" } });
        node.switch_chain(chain_id);
        node.result(Wallet, "personal_sign", json!(["hello", FIRST]));
        node.result(Wallet, "eth_signTypedData_v4", json!([FIRST, data]));
        node.take_activity().foreign_signatures
    };
    assert_eq!(sign(31337, json!({ "chainId": 31337 }), &["chainId"]), 0);
    assert_eq!(sign(1, json!({ "chainId": 1 }), &["chainId"]), 1);
    assert_eq!(sign(1, json!({ "chainId": 1 }), &[]), 0);
    assert_eq!(sign(1, json!({ "name": "Anywhere" }), &[]), 0);
}
