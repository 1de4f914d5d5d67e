//! Token approvals. A page that spends tokens offers them when they are due, so plans take them as given, and the
//! browser makes them on the way.

use alloy_primitives::{Address, B256, Selector, U256, fixed_bytes};
use sungari_chain::{Setting, Simulator, State};
use sungari_model::{Call, Frame, Trace};

const APPROVE: Selector = fixed_bytes!("095ea7b3");
const SET_APPROVAL_FOR_ALL: Selector = fixed_bytes!("a22cb465");
const INCREASE_ALLOWANCE: Selector = fixed_bytes!("39509351");
const GET_APPROVED: Selector = fixed_bytes!("081812fc");
/// `transferFrom`, `burnFrom`, the `safeTransferFrom`s of ERC-721 and ERC-1155, `safeBatchTransferFrom`, `allowance`
/// and `isApprovedForAll`. Each takes the owner first.
const SPENDING: [Selector; 8] = [
    fixed_bytes!("23b872dd"),
    fixed_bytes!("79cc6790"),
    fixed_bytes!("42842e0e"),
    fixed_bytes!("b88d4fde"),
    fixed_bytes!("f242432a"),
    fixed_bytes!("2eb2c2d6"),
    fixed_bytes!("dd62ed3e"),
    fixed_bytes!("e985e9c5"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant {
    pub token: Address,
    pub spender: Address,
}

pub fn is_approval(selector: Option<Selector>) -> bool {
    matches!(selector, Some(APPROVE | SET_APPROVAL_FOR_ALL | INCREASE_ALLOWANCE))
}

impl Grant {
    /// The approvals that a call relies on, by its sender or by another person.
    pub fn used_by<'a>(trace: &'a Trace, state: &'a State) -> impl Iterator<Item = Self> {
        let is_person = |owner: Address| !owner.is_zero() && state.code(owner).is_none();
        let spends = move |frame: &&Frame| match frame.input.get(..4).map(Selector::from_slice) {
            Some(GET_APPROVED) => true,
            Some(selector) if SPENDING.contains(&selector) => {
                frame.input.get(16..36).map(Address::from_slice).is_some_and(is_person)
            }
            _ => false,
        };
        let frames = trace.frames.iter().skip(1).filter(|frame| frame.caller != trace.call.from).filter(spends);
        frames.map(|frame| Self { token: frame.address, spender: frame.caller })
    }

    /// The approval of a single ERC-721 token that a failed call has asked about. No grant can give those beforehand.
    pub fn of_item(trace: &Trace) -> Option<Call> {
        if trace.succeeded() {
            return None;
        }
        let is_question = |frame: &&Frame| frame.input.len() == 36 && frame.input.starts_with(&GET_APPROVED[..]);
        let asked = trace.frames.iter().skip(1).rfind(is_question)?;
        let data = [&APPROVE[..], &asked.caller.into_word()[..], &asked.input[4..]].concat().into();
        Some(Call { from: trace.call.from, to: Some(asked.address), value: U256::ZERO, data })
    }

    pub fn apply(self, simulator: &mut Simulator, state: State, owner: Address) -> State {
        let setting = Setting { time: state.time(), block_number: state.block_number(), signer: None };
        for (selector, amount) in [(APPROVE, U256::MAX), (SET_APPROVAL_FOR_ALL, U256::ONE)] {
            let data = [&selector[..], &self.spender.into_word()[..], &B256::from(amount)[..]].concat().into();
            let call = Call { from: owner, to: Some(self.token), value: U256::ZERO, data };
            let simulation = simulator.run(&state, &call, setting);
            if simulation.trace.succeeded() {
                return simulation.commit(&state).1;
            }
        }
        state
    }
}
