use alloy_consensus::transaction::Recovered;
use alloy_consensus::{TxEip1559, TxEnvelope};
use alloy_primitives::{Address, U256};
use sungari_chain::{Chain, Hardfork, Sent, Setting, Settings, Simulator, impersonate};
use sungari_model::{Call, Input, Taint, Trace};

use crate::assembler::assemble;
use crate::token::calldata;

pub const ALICE: Address = Address::repeat_byte(0xa1);
pub const BOB: Address = Address::repeat_byte(0xb0);
/// The contract that tests call, and one that it can call as `0xbb`.
pub const MAIN: Address = Address::with_last_byte(0xaa);
pub const OTHER: Address = Address::with_last_byte(0xbb);
pub const SETTINGS: Settings = Settings { chain_id: 31337, hardfork: Hardfork::Prague, genesis_time: 1000 };
pub const SETTING: Setting = Setting { time: 2000, block_number: 7, signer: None };
pub const FORTUNE: U256 = U256::from_limbs([0, 1, 0, 0]);

pub fn chain_with(main: &str, other: &str) -> Chain {
    let mut chain = Chain::new(SETTINGS);
    chain.set_balance(ALICE, FORTUNE);
    chain.set_balance(BOB, FORTUNE);
    chain.set_code(MAIN, assemble(main));
    chain.set_code(OTHER, assemble(other));
    chain
}

pub fn call(words: &[u64]) -> Call {
    let words: Vec<_> = words.iter().map(|&word| U256::from(word)).collect();
    Call { from: ALICE, to: Some(MAIN), value: U256::ZERO, data: calldata("run()", &words) }
}

pub fn simulate(chain: &Chain, call: &Call) -> Trace {
    Simulator::new(chain.state()).run(chain.state(), call, SETTING).trace
}

pub fn unsigned(chain: &Chain, call: &Call) -> TxEip1559 {
    TxEip1559 {
        chain_id: SETTINGS.chain_id,
        nonce: chain.state().nonce(call.from),
        gas_limit: 15_000_000,
        max_fee_per_gas: 2_000_000_000,
        max_priority_fee_per_gas: 5,
        to: call.to.into(),
        value: call.value,
        input: call.data.clone(),
        ..TxEip1559::default()
    }
}

pub fn by_alice(transaction: TxEip1559) -> Recovered<TxEnvelope> {
    impersonate(transaction.into(), ALICE)
}

pub fn send(chain: &mut Chain, call: &Call) -> Sent {
    chain.send(impersonate(unsigned(chain, call).into(), call.from)).unwrap()
}

pub fn inputs(taint: Taint) -> Vec<Input> {
    taint.inputs().collect()
}
