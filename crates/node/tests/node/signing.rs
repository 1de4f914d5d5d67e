//! The expected signatures were made with ethers 6.

use alloy_primitives::{Signature, keccak256};
use alloy_signer_local::MnemonicBuilder;
use sungari_node::Route::{Setup, Wallet};

use crate::*;

const HELLO: &str = "0xf16ea9a3478698f695fd1401bfe27e9e4a7e8e3da94aa72b021125e31fa899cc573c48ea3fe1d4ab61a9db10c19032026e3ed2dbccba5a178235ac27f94504311c";
const TYPED: &str = "0x551e544c6d346c6c15e22b82fea756dbdf86eae2de3d13af4b084b1b8ac0009d65699a696af067012f7d6294b0aaed3046fb01bb92fb75b1a7aed8e0bd5c25731c";
const TYPED_LIST: &str = "0x31e4ca5bfc95e29639e8d5b5c0e756fbd1fa47fb420245994d4709c117d8035400a139ab9ceb5384958c5171fc0a9d5a5c525521d2cb4927717614f19001bd101c";

#[test]
fn the_accounts_and_their_keys_are_the_mnemonics() {
    let mut node = empty_node();
    assert_eq!(node.accounts().len(), 10);
    for (index, account) in (0..).zip(node.accounts().to_vec()) {
        let phrase = MnemonicBuilder::english().phrase("test test test test test test test test test test test junk");
        assert_eq!(phrase.index(index).unwrap().build().unwrap().address(), account);
        let signature = node.result(Setup, "personal_sign", json!(["hello", account]));
        assert_eq!(node.result(Setup, "personal_ecRecover", json!(["hello", signature])), json!(account));
    }
}

#[test]
fn a_message_is_text_or_hex_in_either_place() {
    let mut node = connected_node();
    for params in [
        json!(["hello", FIRST]),
        json!([FIRST, "hello"]),
        json!(["0x68656c6c6f", FIRST, ""]),
        json!(["68656c6c6f", FIRST]),
    ] {
        assert_eq!(node.result(Wallet, "personal_sign", params), HELLO);
    }
    assert_eq!(node.result(Setup, "eth_sign", json!([FIRST, "0x68656c6c6f"])), HELLO);
    assert_eq!(node.error(Wallet, "personal_sign", json!(["hello", SECOND]))["code"], 4100);
}

#[test]
fn the_wallet_signs_a_bare_hash() {
    let hash = keccak256("hello");
    let signature = connected_node().result(Wallet, "eth_sign", json!([FIRST, hash]));
    let signature: Signature = signature.as_str().unwrap().parse().unwrap();
    assert_eq!(json!(signature.recover_address_from_prehash(&hash).unwrap()), FIRST);
}

#[test]
fn typed_data_is_signed_for_the_active_chain_only() {
    let mut node = connected_node();
    let data = json!({
        "domain": { "name": "Cell", "chainId": 31337 },
        "types": {
            "EIP712Domain": [{ "name": "name", "type": "string" }, { "name": "chainId", "type": "uint256" }],
            "Store": [{ "name": "words", "type": "uint256[]" }, { "name": "note", "type": "string" }],
        },
        "primaryType": "Store",
        "message": { "words": [1, "2"], "note": "hi" },
    });
    assert_eq!(node.result(Wallet, "eth_signTypedData_v4", json!([FIRST, data.to_string()])), TYPED);
    assert_eq!(node.result(Setup, "eth_signTypedData", json!([FIRST, data])), TYPED);
    assert_eq!(node.error(Wallet, "eth_signTypedData_v4", json!([FIRST, "{"]))["code"], -32602);
    node.switch_chain(1);
    assert_eq!(node.error(Wallet, "eth_signTypedData_v4", json!([FIRST, data]))["code"], -32602);

    let list =
        json!([{ "type": "string", "name": "note", "value": "hi" }, { "type": "uint8", "name": "count", "value": 2 }]);
    assert_eq!(node.result(Wallet, "eth_signTypedData", json!([list, FIRST])), TYPED_LIST);
}

#[test]
fn a_type_that_repeats_a_member_is_refused() {
    let next = json!({ "name": "next", "type": "Link" });
    let data = json!({ "types": { "Link": [next, next] }, "primaryType": "Link", "domain": {}, "message": {} });
    assert_eq!(connected_node().error(Wallet, "eth_signTypedData_v4", json!([FIRST, data]))["code"], -32602);
}

#[test]
fn only_a_granted_account_encrypts() {
    let mut node = connected_node();
    assert_eq!(node.error(Wallet, "eth_getEncryptionPublicKey", json!([SECOND]))["code"], 4100);
    assert_eq!(node.error(Wallet, "eth_decrypt", json!(["0x7b7d", SECOND]))["code"], 4100);
}
