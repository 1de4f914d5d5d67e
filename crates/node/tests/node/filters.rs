use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

fn topics(logs: Value) -> Vec<Value> {
    logs.as_array().unwrap().iter().map(|log| log["topics"][0].clone()).collect()
}

#[test]
fn logs_are_found_by_range_address_and_topic() {
    let mut node = node();
    for number in 1..=3 {
        node.result(Page, "eth_sendTransaction", store(number));
    }
    let hash = node.result(Page, "eth_getBlockByNumber", json!([3]))["hash"].clone();
    for (filter, expected) in [
        (json!({}), vec![3]),
        (json!({ "fromBlock": 0, "toBlock": "0xffffffff", "address": CELL, "topics": [] }), vec![1, 2, 3]),
        (json!({ "fromBlock": "earliest", "toBlock": "0x3", "topics": [null, null] }), vec![1, 2]),
        (json!({ "fromBlock": "0x0", "topics": [[word(1), word(3)]], "address": [STRANGER, CELL] }), vec![1, 3]),
        (json!({ "fromBlock": "0x0", "topics": [null, word(1)] }), vec![]),
        (json!({ "fromBlock": "0x0", "address": STRANGER }), vec![]),
        (json!({ "fromBlock": "0x99" }), vec![]),
        (json!({ "blockHash": hash }), vec![2]),
    ] {
        let expected: Vec<_> = expected.into_iter().map(word).collect();
        assert_eq!(topics(node.result(Page, "eth_getLogs", json!([filter]))), expected, "{filter}");
    }
    assert_eq!(node.error(Page, "eth_getLogs", json!([{ "blockHash": word(1) }]))["code"], -32001);
}

#[test]
fn filters_report_each_change_once() {
    let mut node = node();
    node.result(Page, "eth_sendTransaction", store(1));
    let logs = json!([node.result(Page, "eth_newFilter", json!([{ "fromBlock": "0x0" }]))]);
    let blocks = json!([node.result(Page, "eth_newBlockFilter", json!([]))]);
    let pending = json!([node.result(Page, "eth_newPendingTransactionFilter", json!([]))]);
    let hash = node.result(Page, "eth_sendTransaction", store(2));
    let block = node.result(Page, "eth_getBlockByNumber", json!(["latest"]));

    assert_eq!(topics(node.result(Page, "eth_getFilterChanges", logs.clone())), [word(2)]);
    assert_eq!(topics(node.result(Page, "eth_getFilterLogs", logs.clone())), [word(1), word(2)]);
    assert_eq!(node.result(Page, "eth_getFilterChanges", blocks.clone()), json!([block["hash"]]));
    assert_eq!(node.result(Page, "eth_getFilterChanges", pending.clone()), json!([hash]));
    for filter in [logs, blocks, pending] {
        assert_eq!(node.result(Page, "eth_getFilterChanges", filter.clone()), json!([]));
        assert_eq!(node.result(Page, "eth_uninstallFilter", filter.clone()), true);
        assert_eq!(node.error(Page, "eth_getFilterChanges", filter)["message"], "filter not found");
    }
}

#[test]
fn the_wallets_subscriptions_hear_every_block_and_end_with_the_page() {
    let mut node = node();
    let id = node.result(Wallet, "eth_subscribe", json!(["newHeads"]));
    node.chain_mut().mine(2);
    let events = json!(node.take_events());
    assert_eq!(events.as_array().unwrap().len(), 2);
    assert_fields(&events[1], json!({ "name": "message" }));
    assert_eq!(events[1]["data"]["type"], "eth_subscription");
    assert_eq!(events[1]["data"]["data"]["subscription"], id);
    assert_eq!(events[1]["data"]["data"]["result"]["number"], "0x3");

    node.connect();
    node.forget_page();
    node.chain_mut().mine(1);
    assert_eq!(node.take_events(), []);
}

#[test]
fn a_sockets_subscriptions_are_its_own() {
    let mut node = node();
    let (listening, other) = (node.open_socket(Page), node.open_socket(Page));
    let subscribe = request("eth_subscribe", json!(["logs", { "address": CELL }]));
    let id = node.socket_request(listening, &subscribe)["result"].clone();
    let unsubscribe = request("eth_unsubscribe", json!([id]));
    assert_eq!(node.socket_request(other, &unsubscribe)["result"], false);

    node.result(Setup, "eth_sendTransaction", store(8));
    assert!(node.take_notifications(other).is_empty() && node.take_events().is_empty());
    let [notification] = &node.take_notifications(listening)[..] else { panic!("expected one notification") };
    assert_eq!(notification["method"], "eth_subscription");
    assert_eq!(notification["params"]["subscription"], id);
    assert_eq!(notification["params"]["result"]["topics"], json!([word(8)]));

    assert_eq!(node.socket_request(listening, &unsubscribe)["result"], true);
    node.result(Setup, "eth_sendTransaction", store(9));
    assert!(node.take_notifications(listening).is_empty());
    assert_eq!(node.request(Page, &subscribe)["error"]["code"], -32601);
}
