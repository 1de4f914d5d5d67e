//! The same seeded requests to our node and to anvil. `docs/wallet.md` lists where they differ on purpose.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Running, Sandbox, anvil, ask};

const ACCOUNTS: [&str; 2] =
    ["0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266", "0x70997970c51812dc3a010c7d01b50e0d17dc79c8"];
const CELL: &str = "0x5fbdb2315678afecb367f032d93f642f64180aa3";
/// Makes a contract that reverts on a zero, and stores, logs and returns any other word.
const CREATION: &str = "0x601d8060095f395ff35f35806009575f5ffd5b805f55805f5260205fa160205ff30000000000";

/// These follow from the clock, from the state's root, or from the size of a block's header.
const OWN_FIELDS: [&str; 10] = [
    "blockHash",
    "blockTimestamp",
    "blobGasPrice",
    "hash",
    "mixHash",
    "parentHash",
    "size",
    "stateRoot",
    "timestamp",
    "totalDifficulty",
];

#[test]
fn seeded_sequences_get_the_answers_of_anvil() {
    let sandbox = Sandbox::empty();
    sandbox.write("project/sungari.toml", "setup = []");
    for seed in 0..3 {
        let (_ours, ours) = Running::serve(&mut sandbox.command("node --port 0"));
        let (_theirs, theirs) = Running::serve(anvil().args(["--hardfork", "prague", "--base-fee", "875000000"]));
        let (mut random, mut hashes) = (Rng::with_seed(seed), Vec::new());
        for step in 0..150 {
            let (method, params) = match step {
                0 => ("eth_sendTransaction", json!([paid(json!({ "from": ACCOUNTS[0], "data": CREATION }))])),
                _ => any_request(&mut random, &hashes),
            };
            let [own, other] = [&ours, &theirs].map(|url| comparable(ask(url, method, params.clone())));
            assert_eq!(own, other, "seed {seed}, step {step}: {method} {params}");
            if let Some(hash) = own.get("result").filter(|_| method == "eth_sendTransaction") {
                // Anvil gives the hash before it has mined.
                while ask(&theirs, "eth_getTransactionReceipt", json!([hash]))["result"].is_null() {}
                hashes.push(hash.clone());
            }
        }
    }
}

fn any_request(random: &mut Rng, hashes: &[Value]) -> (&'static str, Value) {
    let [account, other] = [(); 2].map(|()| ACCOUNTS[random.usize(..2)]);
    let (hash, number) = (&hashes[random.usize(..hashes.len())], format!("{:#x}", random.usize(..=hashes.len())));
    let block = if random.bool() { "latest" } else { &number };
    let word = format!("{:#066x}", random.u8(..4));
    let call = json!({ "from": account, "to": CELL, "data": word });
    match random.u8(..17) {
        0..=2 => ("eth_sendTransaction", json!([paid(call)])),
        3 => ("eth_sendTransaction", json!([paid(json!({ "from": account, "to": other, "value": "0x123" }))])),
        4 => ("eth_call", json!([call, block])),
        5 => ("eth_getBalance", json!([account, block])),
        6 => ("eth_getTransactionCount", json!([account, block])),
        7 => ("eth_getStorageAt", json!([CELL, "0x0", block])),
        8 => ("eth_getCode", json!([CELL, block])),
        9 => ("eth_getTransactionReceipt", json!([hash])),
        10 => ("eth_getTransactionByHash", json!([hash])),
        11 => ("eth_getLogs", json!([{ "fromBlock": number, "topics": [random.bool().then_some(word)] }])),
        12 if block != "0x0" => ("eth_getBlockByNumber", json!([block, random.bool()])),
        13 => ("eth_getBlockTransactionCountByNumber", json!([block])),
        14 => ("personal_sign", json!([word, account])),
        15 => ("eth_estimateGas", json!([{ "from": account, "to": other, "value": "0x1" }])),
        _ => (
            ["eth_blockNumber", "eth_chainId", "net_version", "eth_accounts", "eth_none"][random.usize(..5)],
            json!([]),
        ),
    }
}

/// Each node would choose a limit and fees of its own.
fn paid(mut call: Value) -> Value {
    (call["gas"], call["maxFeePerGas"], call["maxPriorityFeePerGas"]) =
        ("0x30000".into(), "0x77359400".into(), "0x1".into());
    call
}

/// Without our own fields, the wording of errors, and the difference between null and nothing.
fn comparable(answer: Value) -> Value {
    match answer {
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::Object(mut fields) => {
            fields.retain(|name, value| !OWN_FIELDS.contains(&name.as_str()) && name != "message" && !value.is_null());
            fields.into_iter().map(|(name, value)| (name, comparable(value))).collect()
        }
        Value::String(text) => text.to_lowercase().into(),
        other => other,
    }
}
