use sungari_node::Route::{Setup, Wallet};

use crate::*;

const METHODS: &str = "eth_call eth_estimateGas eth_sendTransaction eth_sendRawTransaction eth_getStorageAt eth_getLogs \
    eth_feeHistory eth_getBlockByNumber eth_getTransactionByBlockNumberAndIndex eth_getFilterChanges eth_subscribe \
    personal_sign personal_ecRecover eth_signTypedData wallet_addEthereumChain wallet_watchAsset evm_revert \
    evm_increaseTime evm_setNextBlockTimestamp anvil_setBalance anvil_setNonce anvil_setCode";

#[test]
fn any_parameters_get_an_answer_and_so_does_the_next_send() {
    let mut values = vec![Value::Null, json!(0), json!(-1), json!(u64::MAX), json!(1e300), json!(U256::MAX)];
    values.extend([json!(u128::MAX.to_string()), json!(format!("{:#x}", u128::MAX)), json!("0xé"), json!("0xef0100")]);
    values.extend([json!(FIRST), json!([[], {}]), json!({})]);
    let mut firsts = values.clone();
    for name in "value gas gasPrice maxFeePerGas maxPriorityFeePerGas nonce type chainId fromBlock topics".split(' ') {
        firsts.extend(values.iter().map(|value| json!({ "to": CELL, name: value })));
    }
    let pairs = values.iter().flat_map(|first| values.iter().map(move |second| json!([first, second])));
    let all_params: Vec<_> = pairs.chain(firsts.iter().map(|first| json!([first]))).collect();

    let start = connected_node();
    for method in METHODS.split(' ') {
        let route = if method.starts_with("evm_") || method.starts_with("anvil_") { Setup } else { Wallet };
        for params in &all_params {
            let mut node = start.clone();
            for request in [request(method, params.clone()), request("eth_sendTransaction", store(1))] {
                let response = node.request(route, &request);
                assert_ne!(response.get("result").is_some(), response["error"]["code"].is_i64(), "{request}");
                assert_ne!(response["error"]["code"], -32601, "{request}");
            }
        }
    }
}
