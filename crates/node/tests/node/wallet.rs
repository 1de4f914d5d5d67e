use sungari_model::Fate;
use sungari_node::Route::{Page, Wallet};

use crate::*;

fn events(node: &mut Node) -> Value {
    json!(node.take_events())
}

fn chain_to_add(id: &str) -> Value {
    json!([{ "chainId": id, "chainName": "Other", "rpcUrls": ["https://node.example"] }])
}

#[test]
fn the_site_sees_no_account_until_it_asks() {
    let mut node = node();
    assert_eq!(json!(node.wallet()), json!({ "accounts": [], "chainId": "0x7a69", "networkVersion": "5777" }));
    assert_eq!(node.result(Wallet, "eth_accounts", json!([])), json!([]));
    assert_eq!(node.result(Wallet, "eth_coinbase", json!([])), Value::Null);
    assert_eq!(node.result(Wallet, "wallet_getPermissions", json!([])), json!([]));
    assert_eq!(node.error(Wallet, "eth_sendTransaction", store(1))["code"], 4100);
    assert_eq!(node.error(Wallet, "personal_sign", json!(["hello", FIRST]))["code"], 4100);

    assert_eq!(node.result(Wallet, "eth_requestAccounts", json!([])), json!([FIRST]));
    let expected = json!([
        { "name": "connect", "data": { "chainId": "0x7a69" } },
        { "name": "accountsChanged", "data": [FIRST] },
    ]);
    assert_eq!(events(&mut node), expected);
    let permissions = node.result(Wallet, "wallet_requestPermissions", json!([{ "eth_accounts": {} }]));
    assert_eq!(permissions[0]["caveats"][0]["value"], json!([FIRST]));

    node.result(Wallet, "wallet_revokePermissions", json!([{ "eth_accounts": {} }]));
    assert_eq!(events(&mut node), json!([{ "name": "accountsChanged", "data": [] }]));
    assert!(!node.wallet().connected);
}

#[test]
fn earlier_accounts_stay_granted() {
    let mut node = connected_node();
    let from_second = json!([{ "from": SECOND, "to": STRANGER }]);
    assert_eq!(node.error(Wallet, "eth_sendTransaction", from_second.clone())["code"], 4100);
    node.switch_account(1);
    assert_eq!(events(&mut node), json!([{ "name": "accountsChanged", "data": [SECOND] }]));
    assert_eq!(node.result(Wallet, "eth_accounts", json!([])), json!([SECOND]));
    node.result(Wallet, "eth_sendTransaction", from_second);
    node.result(Wallet, "eth_sendTransaction", store(1));
}

#[test]
fn a_missing_sender_is_the_selected_account() {
    let mut node = connected_node();
    node.switch_account(1);
    let params = json!([{ "from": null, "to": CELL, "data": word(2), "value": 3 }]);
    let proposed = node.proposed_calls(&request("eth_sendTransaction", params.clone())).remove(0).0;
    assert!(node.proposed_calls(&request("eth_call", params.clone())).is_empty());
    node.result(Wallet, "eth_sendTransaction", params);
    assert_eq!(json!(proposed.from), SECOND);
    assert_eq!(node.take_activity().executions[0].trace.call, proposed);
}

#[test]
fn the_wallet_pads_its_estimate_and_mines_what_will_revert() {
    let mut node = connected_node();
    let estimate = quantity(&node.result(Page, "eth_estimateGas", store(1)));
    node.take_activity();
    let hash = node.result(Wallet, "eth_sendTransaction", store(1));
    assert_eq!(quantity(&node.result(Wallet, "eth_getTransactionByHash", json!([hash]))["gas"]), estimate * 3 / 2);

    let hash = node.result(Wallet, "eth_sendTransaction", store(0));
    assert_eq!(node.result(Wallet, "eth_getTransactionReceipt", json!([hash]))["status"], "0x0");
    assert_eq!(node.purposes(), [Purpose::Transaction, Purpose::Transaction]);
}

#[test]
fn fates_apply_in_order_and_a_rejection_leaves_a_preview() {
    let mut node = connected_node();
    node.decide(Fate::Mined);
    node.decide(Fate::Rejected);
    node.decide(Fate::Rejected);
    node.result(Wallet, "eth_sendTransaction", store(1));
    let expected = json!({ "code": 4001, "message": "MetaMask Tx Signature: User denied transaction signature." });
    assert_eq!(node.error(Wallet, "eth_sendTransaction", store(2)), expected);
    let unsent = node.take_activity().executions.pop().unwrap();
    assert_eq!((unsent.purpose, unsent.trace.block_number, unsent.trace.writes.len()), (Purpose::Unsent, 3, 1));
    assert_eq!(node.result(Wallet, "eth_call", json!([{ "to": CELL }])), word(1));

    node.forget_decisions();
    node.result(Wallet, "eth_sendTransaction", store(3));
}

#[test]
fn another_chain_is_empty_and_only_the_wallet_goes_there() {
    let mut node = connected_node();
    assert_eq!(node.error(Wallet, "wallet_switchEthereumChain", json!([{ "chainId": "0x89" }]))["code"], 4902);
    assert_eq!(node.result(Wallet, "wallet_addEthereumChain", chain_to_add("0x89")), Value::Null);
    assert_eq!(events(&mut node), json!([{ "name": "chainChanged", "data": "0x89" }]));
    assert_eq!(node.wallet().network_version, "137");
    assert_eq!(node.result(Wallet, "eth_chainId", json!([])), "0x89");
    assert_eq!(node.result(Wallet, "eth_getCode", json!([CELL])), "0x");
    assert_eq!(node.result(Page, "eth_chainId", json!([])), "0x7a69");

    let mut for_home = store(1);
    for_home[0]["chainId"] = json!("0x7a69");
    assert_eq!(node.error(Wallet, "eth_sendTransaction", for_home)["code"], -32602);
    node.result(Wallet, "eth_sendTransaction", store(1));

    node.result(Wallet, "wallet_switchEthereumChain", json!([{ "chainId": "0x7a69" }]));
    assert_eq!(node.result(Wallet, "eth_call", json!([{ "to": CELL }])), word(0));
}

#[test]
fn a_user_who_stays_rejects_switches_to_other_chains_only() {
    let mut node = connected_node();
    node.switch_chain(1);
    node.refuse_switches(true);
    let home = json!([{ "chainId": "0x7a69" }]);
    assert_eq!(node.error(Wallet, "wallet_switchEthereumChain", home.clone())["code"], 4001);
    assert_eq!(node.error(Wallet, "wallet_addEthereumChain", chain_to_add("0x7a69"))["code"], 4001);
    assert_eq!(node.result(Wallet, "wallet_switchEthereumChain", json!([{ "chainId": "0x1" }])), Value::Null);
    assert_eq!(node.result(Wallet, "wallet_addEthereumChain", chain_to_add("0x1")), Value::Null);
    assert_eq!(node.wallet().chain_id, 1);
    node.refuse_switches(false);
    node.result(Wallet, "wallet_switchEthereumChain", home);
    assert_eq!(node.wallet().chain_id, 31337);
}

#[test]
fn awkward_balances_differ_and_have_eighteen_decimals() {
    let mut node = node();
    let balances = |node: &mut Node| -> Vec<u128> {
        let accounts = node.accounts().to_vec().into_iter();
        accounts.map(|account| quantity(&node.result(Page, "eth_getBalance", json!([account])))).collect()
    };
    let (ether, before) = (10_u128.pow(18), balances(&mut node));
    node.give_awkward_balances();
    let after = balances(&mut node);
    for (before, after) in before.iter().zip(&after) {
        assert!(after - before < ether);
        assert_eq!((after % ether).to_string().trim_end_matches('0').len(), 18);
    }
    assert!(after.is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn an_asset_needs_an_address() {
    let mut node = node();
    assert_eq!(
        node.result(Wallet, "wallet_watchAsset", json!({ "type": "ERC20", "options": { "address": CELL } })),
        true
    );
    assert_eq!(node.error(Wallet, "wallet_watchAsset", json!({ "type": "ERC20" }))["code"], -32602);
}

#[test]
fn a_chain_id_must_be_plain_hex() {
    let mut node = connected_node();
    for id in [json!(31337), json!("31337"), json!("0x07a69"), json!("0x0")] {
        assert_eq!(node.error(Wallet, "wallet_switchEthereumChain", json!([{ "chainId": id }]))["code"], -32602);
    }
    node.result(Wallet, "wallet_switchEthereumChain", json!([{ "chainId": "0x7A69" }]));
}
