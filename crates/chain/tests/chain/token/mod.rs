//! A small token as three code generators compile it. The benchmark uses it too.

use alloy_primitives::{Bytes, U256, hex, keccak256};

pub const BUILDS: [(&str, &str); 3] = [
    ("solc 0.4", include_str!("old.hex")),
    ("solc 0.8", include_str!("optimized.hex")),
    ("solc 0.8 via IR", include_str!("via-ir.hex")),
];

pub fn creation_code(build: &str, supply: u64) -> Bytes {
    [hex::decode(build.trim()).unwrap(), U256::from(supply).to_be_bytes_vec()].concat().into()
}

pub fn calldata(signature: &str, words: &[U256]) -> Bytes {
    keccak256(signature)[..4].iter().copied().chain(words.iter().flat_map(U256::to_be_bytes::<32>)).collect()
}
