//! Loading and matching, through the public API. The report crate's tests run the contracts and check the mapping.

mod formats;
mod matching;
mod outline;
mod properties;
mod solc;

use alloy_primitives::hex;
use serde_json::Value;

use crate::solc::Build;

fn build_info(build: Build, sources: &[(&str, &str)]) -> Value {
    serde_json::from_slice(&std::fs::read(build.compile(sources)).unwrap()).unwrap()
}

/// The deployed code of a contract in `src/NAME.sol`, as the compiler gives it.
fn runtime_hex<'a>(info: &'a Value, file: &str, contract: &str) -> &'a str {
    info["output"]["contracts"][format!("src/{file}.sol")][contract]["evm"]["deployedBytecode"]["object"]
        .as_str()
        .unwrap()
}

fn runtime(info: &Value, file: &str, contract: &str) -> Vec<u8> {
    hex::decode(runtime_hex(info, file, contract)).unwrap()
}
