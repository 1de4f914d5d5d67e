use sungari_chain::MULTICALL;

use crate::*;

/// Sends a batch that stores each number, and gives its status and then the stored word.
fn send_batch(node: &mut Node, numbers: &[u64]) -> (Value, Value) {
    let calls: Vec<_> = numbers.iter().map(|&number| json!({ "to": CELL, "data": word(number) })).collect();
    let batch = json!([{ "version": "2.0.0", "chainId": "0x7a69", "atomicRequired": true, "calls": calls }]);
    let id = node.result(Route::Wallet, "wallet_sendCalls", batch)["id"].clone();
    let status = node.result(Route::Wallet, "wallet_getCallsStatus", json!([id]))["status"].clone();
    (status, node.result(Route::Wallet, "eth_getStorageAt", json!([CELL, "0x0"])))
}

#[test]
fn a_batch_is_all_or_nothing() {
    let mut node = connected_node();
    assert_eq!(send_batch(&mut node, &[1, 2]), (json!(200), word(2)));
    assert_eq!(send_batch(&mut node, &[3, 0]), (json!(500), word(2)));
    assert_eq!(node.error(Route::Wallet, "wallet_getCallsStatus", json!(["0x00"]))["code"], 5730);
}

#[test]
fn a_batch_keeps_its_status_when_the_wallet_leaves_its_chain() {
    let mut node = connected_node();
    let batch = json!([{ "version": "2.0.0", "id": "0x01", "chainId": "0x7a69", "calls": store(1) }]);
    node.result(Route::Wallet, "wallet_sendCalls", batch);
    node.switch_chain(1);
    let status = node.result(Route::Wallet, "wallet_getCallsStatus", json!(["0x01"]));
    assert_fields(&status, json!({ "status": 200, "chainId": "0x7a69" }));
}

#[test]
fn reads_through_multicall_count_as_the_contracts_own() {
    let mut node = connected_node();
    node.result(Route::Wallet, "eth_sendTransaction", store(9));
    node.take_activity();
    // `aggregate` with one call, which has no data.
    let words =
        [32, 1, 32].map(|it| format!("{it:064x}")).concat() + &format!("{:0>64}{:064x}{:064x}", &CELL[2..], 64, 0);
    let output =
        node.result(Route::Page, "eth_call", json!([{ "to": MULTICALL, "data": format!("0x252dba42{words}") }]));
    assert!(output.as_str().unwrap().ends_with(&word(9).as_str().unwrap()[2..]));
    let called: Vec<_> = node.take_activity().executions.iter().map(|execution| execution.trace.call.to).collect();
    assert_eq!(called, [CELL.parse().ok()]);
}

#[test]
fn a_block_filter_hears_of_the_deployment_just_before_it() {
    let mut node = node();
    let filter = node.result(Route::Setup, "eth_newBlockFilter", json!([]));
    assert_eq!(node.result(Route::Setup, "eth_getFilterChanges", json!([filter])), json!([node.chain().head().hash()]));
}
