//! JSON-RPC exchanges with the node, through its public API.

mod batches;
mod cheats;
mod circumstances;
mod conformance;
mod fates;
mod filters;
mod junk;
mod libraries;
mod reading;
mod sending;
mod server;
mod signing;
mod wallet;

use alloy_primitives::{B256, U256, hex};
use serde_json::{Value, json};
use sungari_model::{Circumstance, Purpose};
use sungari_node::{Node, Route, Settings};

const GENESIS_TIME: u64 = 1_700_000_000;
const FIRST: &str = "0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266";
const SECOND: &str = "0x70997970c51812dc3a010c7d01b50e0d17dc79c8";
const STRANGER: &str = "0x00000000000000000000000000000000000000aa";
/// Where the first account's first creation lands.
const CELL: &str = "0x5fbdb2315678afecb367f032d93f642f64180aa3";

/// A contract that holds one word. Empty calldata reads it, a zero reverts, and any other word is stored and logged.
fn cell_creation_code() -> String {
    let constructor = "609280600b6000396000f3";
    let read = "36600f5760005460005260206000f3";
    let check = "5b600035806023576064602e60003960646000fd";
    let store = "5b8060005560006000a100";
    format!("0x{constructor}{read}{check}{store}{}", &revert_data()[2..])
}

/// `Error("no zero")`.
fn revert_data() -> String {
    format!("0x08c379a0{:064x}{:064x}{:0<64}", 32, 7, hex::encode("no zero"))
}

fn word(number: u64) -> Value {
    json!(B256::from(U256::from(number)))
}

fn quantity(value: &Value) -> u128 {
    u128::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap()
}

fn empty_node() -> Node {
    let chain = sungari_chain::Settings { chain_id: 31337, hardfork: Default::default(), genesis_time: GENESIS_TIME };
    Node::new(Settings { chain, network_id: 5777 })
}

/// A node with the cell deployed in block 1.
fn node() -> Node {
    let mut node = empty_node();
    node.result(Route::Setup, "eth_sendTransaction", json!([{ "from": FIRST, "data": cell_creation_code() }]));
    node
}

fn connected_node() -> Node {
    let mut node = node();
    node.connect();
    node.take_events();
    node
}

fn request(method: &str, params: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
}

fn store(number: u64) -> Value {
    json!([{ "from": FIRST, "to": CELL, "data": word(number) }])
}

trait Exchange {
    fn result(&mut self, route: Route, method: &str, params: Value) -> Value;
    fn error(&mut self, route: Route, method: &str, params: Value) -> Value;
    fn purposes(&mut self) -> Vec<Purpose>;
    fn record(&mut self) -> Vec<(Purpose, Circumstance)>;
}

impl Exchange for Node {
    #[track_caller]
    fn result(&mut self, route: Route, method: &str, params: Value) -> Value {
        let response = self.request(route, &request(method, params));
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    #[track_caller]
    fn error(&mut self, route: Route, method: &str, params: Value) -> Value {
        let response = self.request(route, &request(method, params));
        response.get("error").unwrap_or_else(|| panic!("{method} succeeded: {response}")).clone()
    }

    fn purposes(&mut self) -> Vec<Purpose> {
        self.take_activity().executions.iter().map(|execution| execution.purpose).collect()
    }

    fn record(&mut self) -> Vec<(Purpose, Circumstance)> {
        self.take_activity().executions.iter().map(|execution| (execution.purpose, execution.circumstance)).collect()
    }
}

/// The parameters of a send, with more fields.
fn with(mut params: Value, fields: Value) -> Value {
    params[0].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    params
}

/// Asserts that `actual` has each field of `expected`.
#[track_caller]
fn assert_fields(actual: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(name), Some(value), "{name} in {actual}");
    }
}
