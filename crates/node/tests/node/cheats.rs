use sungari_node::Route::{Page, Setup, Wallet};

use crate::*;

fn newest_time(node: &mut Node) -> Value {
    node.result(Setup, "eth_getBlockByNumber", json!(["latest"]))["timestamp"].clone()
}

#[test]
fn the_page_gets_no_cheats() {
    let mut node = connected_node();
    let socket = node.open_socket(Page);
    node.result(Setup, "anvil_impersonateAccount", json!([STRANGER]));
    for method in ["evm_mine", "evm_snapshot", "anvil_setBalance", "hardhat_impersonateAccount", "hardhat_metadata"] {
        assert_eq!(node.error(Page, method, json!([]))["code"], -32601);
        assert_eq!(node.error(Wallet, method, json!([]))["code"], -32601);
        assert_eq!(node.socket_request(socket, &request(method, json!([])))["error"]["code"], -32601);
    }
    let error = node.error(Page, "eth_sendTransaction", json!([{ "from": STRANGER, "to": FIRST }]));
    assert_eq!(error["message"], "unknown account");
}

#[test]
fn a_revert_uses_up_its_snapshot_and_later_ones() {
    let mut node = node();
    let first = node.result(Setup, "evm_snapshot", json!([]));
    node.result(Setup, "eth_sendTransaction", store(1));
    node.result(Setup, "evm_increaseTime", json!([100]));
    let second = node.result(Setup, "evm_snapshot", json!([]));
    assert_eq!(node.result(Setup, "evm_revert", json!([first])), true);
    assert_eq!(node.result(Setup, "eth_call", json!([{ "to": CELL }])), word(0));
    assert_eq!(node.chain().time(), GENESIS_TIME);
    assert_eq!(node.result(Setup, "evm_revert", json!([first])), false);
    assert_eq!(node.result(Setup, "evm_revert", json!([second])), false);
}

#[test]
fn time_moves_only_forward() {
    let mut node = node();
    node.result(Setup, "evm_increaseTime", json!([60]));
    node.result(Setup, "evm_mine", json!([]));
    assert_eq!(newest_time(&mut node), format!("{:#x}", GENESIS_TIME + 60));
    node.result(Setup, "evm_setNextBlockTimestamp", json!([GENESIS_TIME + 100]));
    node.result(Setup, "hardhat_mine", json!(["0x3", "0xa"]));
    assert_eq!(newest_time(&mut node), format!("{:#x}", GENESIS_TIME + 120));
    assert_eq!(node.result(Setup, "eth_blockNumber", json!([])), "0x5");
    assert_eq!(node.error(Setup, "evm_setNextBlockTimestamp", json!([GENESIS_TIME]))["code"], -32602);
}

#[test]
fn accounts_can_be_rewritten_and_impersonated() {
    let mut node = node();
    let send = json!([{ "from": STRANGER, "to": CELL, "data": word(2) }]);
    node.result(Setup, "anvil_setBalance", json!([STRANGER, "0xde0b6b3a7640000"]));
    node.result(Setup, "hardhat_setNonce", json!([STRANGER, "0x7"]));
    node.result(Setup, "hardhat_setCode", json!([STRANGER, "0x6001"]));
    node.result(Setup, "anvil_setStorageAt", json!([STRANGER, "0x1", word(4)]));
    assert_eq!(node.result(Setup, "eth_getCode", json!([STRANGER, "latest"])), "0x6001");
    assert_eq!(node.result(Setup, "eth_getStorageAt", json!([STRANGER, 1, "0x1"])), word(4));

    node.result(Setup, "hardhat_impersonateAccount", json!([STRANGER]));
    let hash = node.result(Setup, "eth_sendTransaction", send.clone());
    assert_fields(
        &node.result(Setup, "eth_getTransactionByHash", json!([hash])),
        json!({ "from": STRANGER, "nonce": "0x7" }),
    );
    node.result(Setup, "hardhat_stopImpersonatingAccount", json!([STRANGER]));
    assert_eq!(node.error(Setup, "eth_sendTransaction", send)["message"], "unknown account");
}

#[test]
fn deploy_tools_recognise_a_development_node() {
    let mut node = node();
    assert_eq!(node.result(Setup, "hardhat_getAutomine", json!([])), true);
    let metadata = node.result(Setup, "hardhat_metadata", json!([]));
    assert_fields(&metadata, json!({ "chainId": 31337, "latestBlockNumber": 1 }));
    assert_ne!(metadata["instanceId"], empty_node().result(Setup, "anvil_metadata", json!([]))["instanceId"]);
    assert_eq!(node.result(Setup, "anvil_nodeInfo", json!([]))["environment"]["chainId"], 31337);
}
