//! Reading calls and what they did.

use alloy_primitives::{Address, B256, Bytes, Selector, U256, b256, fixed_bytes};
use sungari_chain::{Setting, Simulator};
use sungari_model::{Call, Execution, Outcome, Purpose, Trace};
use sungari_stage::Stage;

pub const APPROVE: Selector = fixed_bytes!("095ea7b3");
pub const TRANSFER: Selector = fixed_bytes!("a9059cbb");
pub const TRANSFER_FROM: Selector = fixed_bytes!("23b872dd");
const DECIMALS: Selector = fixed_bytes!("313ce567");
const TRANSFER_EVENT: B256 = b256!("ddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef");

/// The 32-byte words after the selector.
pub fn words(data: &[u8]) -> impl Iterator<Item = U256> {
    data.get(4..).unwrap_or_default().chunks_exact(32).map(U256::from_be_slice)
}

pub fn is_same_function(one: &Call, other: &Call) -> bool {
    one.to == other.to && (one.to.is_none() || one.selector() == other.selector())
}

pub fn is_mined(execution: &Execution) -> bool {
    execution.purpose == Purpose::Transaction && execution.trace.succeeded()
}

/// Whether the page has asked the wallet or the node to send it.
pub fn is_sent(execution: &Execution) -> bool {
    matches!(execution.purpose, Purpose::Transaction | Purpose::Unsent)
}

/// The sender and the amount of each ERC-20 transfer.
pub fn token_transfers(trace: &Trace) -> impl Iterator<Item = (Address, U256)> {
    trace.logs.iter().filter_map(|log| match log.topics() {
        [TRANSFER_EVENT, from, _] => Some((Address::from_word(*from), U256::try_from_be_slice(&log.data.data)?)),
        _ => None,
    })
}

/// The amount, if this is the calldata of an ERC-20 `approve`, `transfer` or `transferFrom`.
pub fn token_amount(data: &[u8]) -> Option<U256> {
    match Selector::from_slice(data.get(..4)?) {
        APPROVE | TRANSFER => words(data).nth(1),
        TRANSFER_FROM => words(data).nth(2),
        _ => None,
    }
}

pub fn decimals(stage: &Stage, token: Address) -> Option<usize> {
    match simulate(stage, &view(token, DECIMALS)).outcome {
        Outcome::Success(data) if data.len() == 32 => U256::from_be_slice(&data).try_into().ok(),
        _ => None,
    }
}

pub fn view(contract: Address, selector: Selector) -> Call {
    Call { to: Some(contract), data: Bytes::from(selector), ..Call::default() }
}

/// What a call would do in the next block.
pub fn simulate(stage: &Stage, call: &Call) -> Trace {
    let state = stage.state();
    let setting = Setting { time: stage.time(), block_number: state.block_number() + 1, signer: None };
    Simulator::new(&state).run(&state, call, setting).trace
}
