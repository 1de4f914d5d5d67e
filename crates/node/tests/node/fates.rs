use sungari_model::{
    Circumstance::{Forced, Plain},
    Ending, Fate, Outcome,
    Purpose::{Call, Estimate, Transaction, Unsent},
};
use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

fn send(node: &mut Node, fate: Fate, params: Value) -> Value {
    node.decide(fate);
    node.result(Wallet, "eth_sendTransaction", params)
}

fn transaction(node: &mut Node, hash: &Value) -> Value {
    node.result(Page, "eth_getTransactionByHash", json!([hash]))
}

fn receipt(node: &mut Node, hash: &Value) -> Value {
    node.result(Page, "eth_getTransactionReceipt", json!([hash]))
}

fn head(node: &mut Node) -> Value {
    node.result(Page, "eth_getBlockByNumber", json!(["latest", true]))
}

/// The first account's latest and pending nonces.
fn nonces(node: &mut Node) -> [u128; 2] {
    ["latest", "pending"].map(|block| quantity(&node.result(Page, "eth_getTransactionCount", json!([FIRST, block]))))
}

fn cell(node: &mut Node) -> Value {
    node.result(Page, "eth_getStorageAt", json!([CELL, "0x0"]))
}

#[test]
fn a_failing_estimate_fails_trials_but_not_reads_and_then_the_send() {
    let mut node = connected_node();
    node.decide(Fate::EstimateFails);
    let payment = json!([{ "from": FIRST, "to": STRANGER, "value": 1 }]);
    for (route, method, params) in
        [(Wallet, "eth_estimateGas", store(1)), (Page, "eth_call", store(1)), (Wallet, "eth_call", payment)]
    {
        let error = node.error(route, method, params);
        assert_fields(&error, json!({ "code": 3, "message": "execution reverted: The state has changed" }));
        let trace = node.clone().take_activity().executions.pop().unwrap().trace;
        assert_eq!(trace.outcome, Outcome::Revert(error["data"].as_str().unwrap().parse().unwrap()));
    }
    assert_eq!(node.result(Wallet, "eth_call", json!([{ "to": CELL }])), word(0));
    node.result(Setup, "eth_estimateGas", store(1));
    let hash = node.result(Wallet, "eth_sendTransaction", store(1));
    assert_eq!(receipt(&mut node, &hash)["status"], "0x0");
    node.result(Wallet, "eth_estimateGas", store(1));
    assert_eq!(
        node.record(),
        [(Estimate, Forced), (Call, Forced), (Call, Forced), (Call, Plain), (Transaction, Forced), (Estimate, Plain)]
    );
}

#[test]
fn a_forced_revert_looks_normal_and_costs_only_its_nonce_and_fee() {
    for params in [with(store(1), json!({ "value": 5 })), json!([{ "to": STRANGER, "value": 5 }])] {
        let mut node = connected_node();
        let balance = |node: &mut Node| quantity(&node.result(Page, "eth_getBalance", json!([FIRST])));
        let before = balance(&mut node);
        let hash = send(&mut node.clone(), Fate::Mined, params.clone());
        assert_eq!(send(&mut node, Fate::Reverted, params), hash);

        let receipt = receipt(&mut node, &hash);
        assert_fields(&receipt, json!({ "status": "0x0", "logs": [] }));
        let fee = quantity(&receipt["gasUsed"]) * quantity(&receipt["effectiveGasPrice"]);
        assert_eq!((balance(&mut node), nonces(&mut node), cell(&mut node)), (before - fee, [2, 2], word(0)));
        assert_eq!(node.record(), [(Transaction, Forced)]);
    }
}

#[test]
fn a_pending_transaction_waits_and_holds_up_only_its_sender() {
    let mut node = connected_node();
    let filter = node.result(Page, "eth_newPendingTransactionFilter", json!([]));
    let first = send(&mut node, Fate::Pending, store(1));
    let second = send(&mut node, Fate::Mined, store(2));
    node.chain_mut().mine(2);
    let other = node.result(Page, "eth_sendTransaction", with(store(3), json!({ "from": SECOND })));
    for (hash, nonce) in [(&first, "0x1"), (&second, "0x2")] {
        let expected = json!({ "nonce": nonce, "blockHash": null, "blockNumber": null, "transactionIndex": null });
        assert_fields(&transaction(&mut node, hash), expected);
        assert_eq!(receipt(&mut node, hash), Value::Null);
    }
    assert_eq!((node.has_pending(), nonces(&mut node), cell(&mut node)), (true, [1, 3], word(3)));
    assert_eq!(node.record(), [(Unsent, Forced), (Unsent, Forced), (Transaction, Plain)]);

    node.resolve(Ending::Mined);
    assert_fields(&receipt(&mut node, &first), json!({ "status": "0x1", "blockNumber": "0x5" }));
    assert_eq!((node.has_pending(), nonces(&mut node), cell(&mut node)), (false, [3, 3], word(2)));
    assert_eq!(node.record(), [(Transaction, Plain); 2]);
    assert_eq!(node.result(Page, "eth_getFilterChanges", json!([filter])), json!([first, second, other]));
}

#[test]
fn a_dropped_transaction_is_forgotten_with_those_behind_it() {
    let mut node = connected_node();
    let hashes = [send(&mut node, Fate::Pending, store(1)), send(&mut node, Fate::Mined, store(2))];
    node.resolve(Ending::Dropped);
    assert_eq!(hashes.map(|hash| transaction(&mut node, &hash)), [Value::Null, Value::Null]);
    assert_eq!((node.has_pending(), nonces(&mut node), node.chain().block_number()), (false, [1, 1], 1));
}

#[test]
fn a_replacement_takes_the_nonce_at_a_higher_fee() {
    for fees in [json!({}), json!({ "gasPrice": 20_000_000_000_u64 })] {
        for (ending, expected, stored, record) in [
            (Ending::SpedUp, json!({ "to": CELL, "input": word(1), "value": "0x5" }), 1, vec![(Transaction, Plain)]),
            (Ending::Cancelled, json!({ "to": FIRST, "input": "0x", "value": "0x0" }), 0, vec![]),
        ] {
            let mut node = connected_node();
            let hash = send(&mut node, Fate::Pending, with(with(store(1), fees.clone()), json!({ "value": 5 })));
            let original = transaction(&mut node, &hash);
            node.take_activity();
            node.resolve(ending);

            let replacement = head(&mut node)["transactions"][0].clone();
            assert_fields(&replacement, expected);
            assert_fields(&replacement, json!({ "from": FIRST, "nonce": "0x1" }));
            let cap =
                |transaction: &Value| quantity(transaction.get("maxFeePerGas").unwrap_or(&transaction["gasPrice"]));
            assert!(cap(&replacement) > cap(&original));
            assert_eq!(receipt(&mut node, &replacement["hash"])["status"], "0x1");
            assert_eq!(transaction(&mut node, &hash), Value::Null);
            assert_eq!((nonces(&mut node), cell(&mut node), node.record()), ([2, 2], word(stored), record));
        }
    }
}

#[test]
fn the_pages_own_sends_have_fates_but_leave_a_rejection_to_the_wallet() {
    let mut node = connected_node();
    node.decide(Fate::Reverted);
    node.decide(Fate::Rejected);
    node.result(Setup, "eth_sendTransaction", store(1));
    let raw = node.result(Page, "eth_signTransaction", store(2));
    node.result(Page, "eth_sendRawTransaction", json!([raw]));
    assert_eq!(cell(&mut node), word(1));
    node.result(Page, "eth_sendTransaction", store(3));
    assert_eq!(node.error(Wallet, "eth_sendTransaction", store(4))["code"], 4001);
    assert_eq!(cell(&mut node), word(3));
}

#[test]
fn the_page_replaces_its_pending_transaction_for_a_tenth_more() {
    let mut node = node();
    let priced = |number, gwei: u64| with(store(number), json!({ "nonce": 1, "gasPrice": gwei * 1_000_000_000 }));
    node.decide(Fate::Pending);
    node.result(Page, "eth_sendTransaction", priced(1, 20));
    for (params, words) in [
        (priced(1, 20), "already known"),
        (priced(2, 21), "replacement transaction underpriced"),
        (with(store(2), json!({ "nonce": 3 })), "nonce too high: next nonce 2, tx nonce 3"),
    ] {
        assert_eq!(node.error(Page, "eth_sendTransaction", params)["message"], words);
    }
    node.result(Page, "eth_sendTransaction", priced(2, 22));
    assert_eq!((node.has_pending(), cell(&mut node)), (false, word(2)));
}

#[test]
fn the_pool_has_a_limit() {
    let mut node = connected_node();
    node.decide(Fate::Pending);
    let payment = json!([{ "to": STRANGER }]);
    for _ in 0..64 {
        node.result(Wallet, "eth_sendTransaction", payment.clone());
    }
    assert_eq!(node.error(Wallet, "eth_sendTransaction", payment)["message"], "txpool is full");
}

#[test]
fn a_reorganisation_replaces_the_block_with_a_longer_branch() {
    let mut node = connected_node();
    send(&mut node, Fate::Mined, store(1));
    let fork = head(&mut node);
    let logs = json!([node.result(Page, "eth_newFilter", json!([{ "address": CELL }]))]);
    node.result(Wallet, "eth_subscribe", json!(["logs", {}]));
    node.result(Wallet, "eth_subscribe", json!(["newHeads"]));
    let hash = send(&mut node, Fate::Mined, store(2));
    node.chain_mut().mine(1);
    let abandoned = head(&mut node);
    let mut log = node.result(Page, "eth_getFilterChanges", logs.clone())[0].clone();
    send(&mut node, Fate::Pending, store(3));
    node.take_events();
    node.chain_mut().set_time(GENESIS_TIME + 60);
    node.resolve(Ending::Reorganised);

    assert_eq!([receipt(&mut node, &hash), transaction(&mut node, &hash)], [Value::Null, Value::Null]);
    assert_eq!(node.result(Page, "eth_getBlockByHash", json!([abandoned["hash"]])), Value::Null);
    assert_eq!(node.result(Page, "eth_getLogs", json!([{ "fromBlock": 3 }])), json!([]));
    assert_eq!((node.has_pending(), nonces(&mut node), cell(&mut node)), (false, [2, 2], word(1)));

    log["removed"] = json!(true);
    assert_eq!(node.result(Page, "eth_getFilterChanges", logs.clone()), json!([log]));
    assert_eq!(node.result(Page, "eth_getFilterChanges", logs), json!([]));
    let news: Vec<_> = node.take_events().iter().map(|event| event.data["data"]["result"].clone()).collect();
    let [removed, first, _, last] = &news[..] else { panic!("expected a log and three heads: {news:?}") };
    assert_eq!(removed, &log);
    assert_fields(first, json!({ "number": "0x3", "parentHash": fork["hash"] }));
    assert_eq!((quantity(&last["number"]), quantity(&first["timestamp"])), (5, u128::from(GENESIS_TIME + 60)));
}

#[test]
fn with_nothing_to_resolve_nothing_happens() {
    let mut node = connected_node();
    let before = head(&mut node);
    for ending in [Ending::Mined, Ending::Dropped, Ending::SpedUp, Ending::Cancelled, Ending::Reorganised] {
        node.resolve(ending);
    }
    assert_eq!((head(&mut node), node.record()), (before, vec![]));
}
