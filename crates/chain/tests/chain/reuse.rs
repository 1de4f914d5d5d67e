//! What is remembered to save time gives the same results as working it out.

use alloy_primitives::{Address, B256, Bytes, U256, keccak256};
use fastrand::Rng;
use sungari_chain::Simulator;
use sungari_model::Outcome;

use crate::support::*;

#[test]
fn remembered_slot_hashes_are_right() {
    let chain = chain_with("(calldatacopy 0 4 64) (mstore 0 (keccak256 0 (calldataload 68))) (return 0 32)", "");
    let (mut simulator, mut random) = (Simulator::new(chain.state()), Rng::with_seed(1));
    // Far more preimages than there is room for, and each of them more than once.
    for _ in 0..10_000 {
        let words = [random.u64(..60), random.u64(..60), 32 * random.u64(1..=2)];
        let bytes = words.map(|word| B256::from(U256::from(word))).concat();
        let trace = simulator.run(chain.state(), &call(&words), SETTING).trace;
        assert_eq!(trace.outcome, Outcome::Success(keccak256(&bytes[..words[2] as usize]).into()));
    }
}

#[test]
fn code_of_one_size_shares_an_id_only_if_it_differs_in_immutables() {
    let mut chain = chain_with("", "");
    let code = |immutable, last| Bytes::from([&[0x7f][..], &[immutable; 32], &[last]].concat());
    let addresses = [4, 3, 2, 1].map(Address::repeat_byte);
    for (address, code) in addresses.into_iter().zip([code(1, 0), code(2, 0), code(2, 0x50), code(3, 0)]) {
        chain.set_code(address, code.clone());
        assert_eq!(chain.state().code(address).unwrap().bytes, code);
    }
    let id = chain.state().code(addresses[0]).unwrap().id;
    assert_eq!(chain.state().instances(id).collect::<Vec<_>>(), [addresses[3], addresses[1], addresses[0]]);

    chain.set_code(addresses[1], Bytes::new());
    assert_eq!(chain.state().contracts(), [addresses[3], addresses[2], addresses[0]]);
}
