//! What a mined transaction shows by itself: `gas-too-low`, `doomed-transaction`, `unlimited-approval` and
//! `no-slippage-bound`.

use alloy_primitives::U256;
use sungari_model::{
    Circumstance, Claim, Comparison, Execution, Input, Kind, Operator, Outcome, Purpose, Taint, Trace,
};
use sungari_stage::Stage;

use crate::calls::{self, APPROVE};
use crate::judge::Judge;
use crate::symptom::Symptom;
use crate::text;

pub fn look(judge: &Judge, stage: &Stage, execution: &Execution) -> Option<Symptom> {
    if execution.purpose != Purpose::Transaction {
        return None;
    }
    let trace = &execution.trace;
    let name = judge.name(trace);
    let symptom = if execution.circumstance == Circumstance::Starved {
        let title = format!("{name} runs out of the gas that the page sets");
        let happened = format!("It failed after {} gas, and succeeds with more.", trace.gas_used);
        Symptom::new(Kind::GasTooLow, title, "The transaction has the gas that it needs.", happened).caused_by(name)
    } else if matches!(trace.outcome, Outcome::Revert(_)) {
        Symptom::new(
            Kind::DoomedTransaction,
            format!("The page sends {name} when it is certain to revert"),
            "The page finds out before the user pays for the gas.",
            format!("The transaction was sent, and {}.", judge.outcome(trace)),
        )
    } else if is_unlimited_approval(stage, trace) {
        Symptom::new(
            Kind::UnlimitedApproval,
            "The page asks for an unlimited allowance",
            "The allowance is what is about to be spent.",
            format!("{name} lets the spender take all of the user's tokens, for ever."),
        )
        .claiming(Claim::Bounded { word: 1 })
    } else {
        let index = zero_bound(trace)?;
        Symptom::new(
            Kind::NoSlippageBound,
            format!("{name} is sent with no least amount out"),
            "The call reverts if the price moves against the user.",
            format!("Word {} of its arguments is the least that it may pay out, and the page sent 0.", index + 1),
        )
        .claiming(Claim::Bounded { word: index.into() })
    };
    Some(symptom.about(trace))
}

fn is_unlimited_approval(stage: &Stage, trace: &Trace) -> bool {
    // Some tokens keep allowances in 96 bits, and their pages ask for the most that fits.
    let is_unlimited =
        |amount: U256| amount.bit_len() > 200 || (amount.bit_len() >= 96 && amount.count_ones() == amount.bit_len());
    let is_long_number = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() > 25;
    trace.succeeded()
        && trace.call.selector() == Some(APPROVE)
        && calls::token_amount(&trace.call.data).is_some_and(is_unlimited)
        && !text::typed(&stage.scenario().actions).any(is_long_number)
}

/// The position of a word that is 0, and that a computed amount had to reach before it was paid out.
fn zero_bound(trace: &Trace) -> Option<u8> {
    let is_paid = |amount: U256| {
        calls::token_transfers(trace).any(|(from, paid)| paid == amount && from != trace.call.from)
            || trace.frames.iter().any(|frame| frame.value == amount && frame.address == trace.call.from)
    };
    trace.branches.iter().filter(|_| trace.succeeded()).find_map(|branch| {
        let Comparison { operator, left, right, left_taint, right_taint } = branch.comparison;
        let input @ Input::Word(index) = right_taint.inputs().next()? else { return None };
        let is_argument = right_taint == Taint::of(input) && calls::words(&trace.call.data).nth(index.into())? == right;
        let is_computed = !left.is_zero() && !left_taint.is_empty() && !left_taint.contains(input);
        (operator == Operator::Less && right.is_zero() && is_argument && is_computed && is_paid(left)).then_some(index)
    })
}
