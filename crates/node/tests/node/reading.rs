use alloy_rpc_types_eth::{Block, FeeHistory, TransactionReceipt};
use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

#[test]
fn a_batch_is_answered_in_order_with_its_ids() {
    let batch = json!([
        { "id": 7, "method": "eth_chainId" },
        { "id": "b", "method": "net_version", "params": null },
        { "id": 9, "method": "eth_nonsense" },
        3,
    ]);
    let answers = node().request(Page, &batch);
    assert_eq!(answers[0], json!({ "jsonrpc": "2.0", "id": 7, "result": "0x7a69" }));
    assert_eq!(answers[1], json!({ "jsonrpc": "2.0", "id": "b", "result": "5777" }));
    assert_eq!(answers[2]["error"]["code"], -32601);
    assert_eq!(answers[3]["error"]["code"], -32600);
    assert_eq!(node().request(Page, &json!([]))["error"]["code"], -32600);
}

#[test]
fn objects_are_complete_and_agree_with_each_other() {
    let mut node = node();
    let hash = node.result(Page, "eth_sendTransaction", store(5));
    let block = node.result(Page, "eth_getBlockByNumber", json!(["latest", true]));
    let receipt = node.result(Page, "eth_getTransactionReceipt", json!([hash]));
    let transaction = node.result(Page, "eth_getTransactionByHash", json!([hash]));

    let typed: Block = serde_json::from_value(block.clone()).unwrap();
    assert_eq!(typed.header.inner.hash_slow(), typed.header.hash);
    let signed = &typed.transactions.as_transactions().unwrap()[0].inner;
    let signer = signed.signature().recover_address_from_prehash(&signed.signature_hash()).unwrap();
    assert_eq!(json!(signer), FIRST);
    assert!(serde_json::from_value::<TransactionReceipt>(receipt.clone()).unwrap().status());

    let place = json!({ "blockHash": block["hash"], "blockNumber": "0x2", "transactionIndex": "0x0" });
    for object in [&transaction, &receipt, &receipt["logs"][0]] {
        assert_fields(object, place.clone());
    }
    assert_fields(&receipt["logs"][0], json!({ "address": CELL, "topics": [word(5)], "logIndex": "0x0" }));
    assert_eq!(transaction["gasPrice"], receipt["effectiveGasPrice"]);
    assert_eq!(block["transactions"], json!([transaction]));
    assert_eq!(node.result(Page, "eth_getBlockByHash", json!([block["hash"], false]))["transactions"], json!([hash]));
    assert_eq!(node.result(Page, "eth_getBlockReceipts", json!(["0x2"])), json!([receipt]));
    assert_eq!(node.result(Page, "eth_getTransactionByBlockNumberAndIndex", json!([2, 0])), transaction);
    assert_eq!(node.result(Page, "eth_getBlockTransactionCountByHash", json!([block["hash"]])), "0x1");
}

#[test]
fn a_creation_has_a_null_recipient_and_a_contract_address() {
    let mut node = node();
    let receipt = &node.result(Page, "eth_getBlockReceipts", json!([1]))[0];
    assert_fields(receipt, json!({ "to": null, "contractAddress": CELL }));
    let transaction = node.result(Page, "eth_getTransactionByHash", json!([receipt["transactionHash"]]));
    assert_fields(&transaction, json!({ "to": null }));
}

#[test]
fn what_does_not_exist_is_null() {
    let mut node = node();
    for (method, params) in [
        ("eth_getBlockByNumber", json!(["0x99", false])),
        ("eth_getBlockByHash", json!([word(1), false])),
        ("eth_getTransactionByHash", json!([word(1)])),
        ("eth_getTransactionReceipt", json!([word(1)])),
        ("eth_getTransactionByBlockNumberAndIndex", json!([1, 1])),
    ] {
        assert_eq!(node.result(Page, method, params), Value::Null, "{method}");
    }
}

#[test]
fn past_state_is_kept_under_every_form_of_block_parameter() {
    let mut node = node();
    node.result(Page, "eth_sendTransaction", store(5));
    node.result(Page, "eth_sendTransaction", store(6));
    let hash = node.result(Page, "eth_getBlockByNumber", json!([2]))["hash"].clone();
    for block in [json!("0x2"), json!(2), json!({ "blockNumber": "0x2" }), json!({ "blockHash": hash }), hash] {
        assert_eq!(node.result(Page, "eth_call", json!([{ "to": CELL }, block])), word(5));
        assert_eq!(node.result(Page, "eth_getStorageAt", json!([CELL, "0x0", block])), word(5));
        assert_eq!(node.result(Page, "eth_getTransactionCount", json!([FIRST, block])), "0x2");
    }
    assert_eq!(node.result(Page, "eth_call", json!([{ "to": CELL }, "pending"])), word(6));
    assert_eq!(node.result(Page, "eth_getCode", json!([CELL, "earliest"])), "0x");
    assert_eq!(node.result(Page, "eth_getBalance", json!([FIRST, "earliest"])), "0x21e19e0c9bab2400000");
    assert_eq!(node.error(Page, "eth_getBalance", json!([FIRST, "0x99"]))["code"], -32001);
}

#[test]
fn a_revert_has_one_shape_on_every_route() {
    for route in [Wallet, Page, Setup] {
        for method in ["eth_call", "eth_estimateGas"] {
            let expected = json!({ "code": 3, "message": "execution reverted: no zero", "data": revert_data() });
            assert_eq!(node().error(route, method, store(0)), expected);
        }
    }
}

#[test]
fn a_call_without_a_recipient_runs_creation_code() {
    let mut node = node();
    let returned = node.result(Page, "eth_call", json!([{ "input": cell_creation_code() }]));
    assert_eq!(returned, node.result(Page, "eth_getCode", json!([CELL])));

    let panic = "0x634e487b7160005260116020526024601cfd";
    let error = node.error(Page, "eth_call", json!([{ "data": panic }]));
    assert_eq!(error["message"], "execution reverted: arithmetic underflow or overflow");
}

#[test]
fn overrides_last_for_one_call() {
    let mut node = node();
    let code = node.result(Page, "eth_getCode", json!([CELL]));
    let overrides = json!({ STRANGER: { "code": code, "stateDiff": { word(0).as_str().unwrap(): word(9) } } });
    assert_eq!(node.result(Page, "eth_call", json!([{ "to": STRANGER }, "latest", overrides])), word(9));
    assert_eq!(node.result(Page, "eth_call", json!([{ "to": STRANGER }, "latest"])), "0x");
}

#[test]
fn fee_history_ends_at_genesis() {
    let history = node().result(Page, "eth_feeHistory", json!(["0xa", "latest", [25, 75]]));
    let history: FeeHistory = serde_json::from_value(history).unwrap();
    assert_eq!((history.oldest_block, history.base_fee_per_gas.len(), history.gas_used_ratio.len()), (0, 3, 2));
    assert_eq!(history.reward.unwrap().iter().map(Vec::len).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn bad_parameters_are_named() {
    let mut node = node();
    let error = node.error(Page, "eth_call", json!([{ "to": "0x12" }]));
    assert_eq!(error["code"], -32602);
    assert_eq!(error["message"], "invalid argument 0: to: expected an address of 20 bytes in hex");
    assert_eq!(node.error(Page, "eth_getBalance", json!([]))["message"], "missing value for required argument 0");
    for value in [json!(-1), json!(1.5), json!("0xzz"), json!([])] {
        assert_eq!(node.error(Page, "eth_call", json!([{ "to": CELL, "value": value }]))["code"], -32602);
    }
}

#[test]
fn only_the_pages_requests_count_as_activity() {
    let mut node = node();
    node.result(Setup, "eth_call", json!([{ "to": CELL }]));
    node.result(Page, "eth_call", json!([{ "to": STRANGER }]));
    node.result(Wallet, "eth_blockNumber", json!([]));
    node.error(Wallet, "eth_estimateGas", store(0));
    assert_eq!(node.clone().take_activity().methods, ["eth_call", "eth_blockNumber", "eth_estimateGas"]);
    assert_eq!(node.purposes(), [Purpose::Call, Purpose::Estimate]);
    assert_eq!(node.purposes(), []);
}
