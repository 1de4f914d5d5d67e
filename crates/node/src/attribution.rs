//! Which part of what the page ran is the DApp's.

use std::sync::{Arc, LazyLock};

use alloy_primitives::{Selector, keccak256};
use sungari_chain::{MULTICALL, is_standard};
use sungari_model::{Call, Trace};

/// A trace keeps only this much of a frame's input.
const LONGEST_INPUT: usize = 4096;

/// How libraries ask mainnet for names and for prices: the registry and universal resolvers of ENS, then Chainlink's
/// feeds and Uniswap's pools.
static LOOK_UPS: LazyLock<Vec<Selector>> = LazyLock::new(|| {
    let signatures = "resolver(bytes32) findResolver(bytes) requireResolver(bytes) resolve(bytes,bytes) \
        resolve(bytes,bytes,string[]) resolveWithGateways(bytes,bytes,string[]) reverse(bytes) reverse(bytes,string[]) \
        reverse(bytes,uint256) reverseWithGateways(bytes,uint256,string[]) \
        latestRoundData() latestAnswer() getReserves() slot0() getAmountsOut(uint256,address[])";
    signatures.split_whitespace().map(|signature| Selector::from_slice(&keccak256(signature)[..4])).collect()
});

/// Whether a read asks for a name or a price where there is no contract, and so was meant for another chain.
pub fn is_look_up(trace: &Trace) -> bool {
    let finds_nothing = trace.frames.first().is_some_and(|frame| frame.code.is_none());
    finds_nothing && trace.call.selector().is_some_and(|selector| LOOK_UPS.contains(&selector))
}

/// The reads that a library has bundled into one call of Multicall3. None for any other call, or if they would not do
/// the same one by one.
pub fn bundled_reads(trace: &Trace) -> Option<Vec<Call>> {
    if trace.call.to != Some(MULTICALL) || !trace.writes.is_empty() || !trace.call.value.is_zero() {
        return None;
    }
    let reads = trace.frames.iter().filter(|frame| frame.depth == 1).map(|frame| {
        let read = Call { from: MULTICALL, to: Some(frame.address), data: frame.input.clone(), ..Call::default() };
        (frame.input.len() < LONGEST_INPUT).then_some(read)
    });
    reads.collect::<Option<Vec<_>>>().filter(|reads| !reads.is_empty())
}

/// Takes out the blocks and branches of the standard contracts, which nobody wants covered.
pub fn without_standard_code(mut trace: Arc<Trace>) -> Arc<Trace> {
    let standard = trace.frames.iter().filter(|frame| is_standard(frame.address));
    let codes: Vec<_> = standard.filter_map(|frame| frame.code).collect();
    if !codes.is_empty() {
        let trace = Arc::make_mut(&mut trace);
        trace.blocks.retain(|block| !codes.contains(&block.code));
        trace.branches.retain(|branch| !codes.contains(&branch.at.code));
    }
    trace
}
