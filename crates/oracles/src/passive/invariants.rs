//! `invariant-broken`: the user's own claims about the contracts and the page.

use std::sync::Arc;

use alloy_json_abi::{Function, StateMutability};
use alloy_primitives::Selector;
use sungari_model::{Claim, Kind, Outcome};
use sungari_stage::Stage;

use crate::calls;
use crate::judge::{Judge, PageInvariant};
use crate::symptom::Symptom;
use crate::text;

pub fn of_contracts(judge: &Judge, stage: &Stage) -> Vec<Symptom> {
    if !judge.functions().any(is_invariant) {
        return Vec::new();
    }
    let (state, mut symptoms) = (stage.state(), Vec::new());
    for address in state.contracts() {
        // A function that nothing has shows whether the contract is a proxy, and for what.
        let probe = calls::simulate(stage, &calls::view(address, Selector::repeat_byte(0xff)));
        let own = probe.frames.iter().filter(|frame| frame.address == address);
        let contracts = own.filter_map(|frame| judge.contract(frame.code?));
        let functions = contracts.flat_map(|contract| contract.abi.functions().map(move |it| (contract, it)));
        for (contract, function) in functions.filter(|(_, function)| is_invariant(function)) {
            let trace = calls::simulate(stage, &calls::view(address, function.selector()));
            let returns_truth = function.outputs.first().is_some_and(|output| output.ty == "bool");
            let happened = match &trace.outcome {
                Outcome::Success(data) if returns_truth && data.get(31) == Some(&0) => "returned false".to_owned(),
                // A loop over all that the run has stored may outgrow the gas, which says nothing about the claim.
                Outcome::Success(_) | Outcome::OutOfGas => continue,
                _ => judge.outcome(&trace),
            };
            symptoms.push(broken(&format!("{}.{}", contract.name, function.name), &happened).about(&Arc::new(trace)));
        }
    }
    symptoms
}

/// These are hints, since the page may not have read the chain again yet.
pub fn of_page(judge: &Judge, stage: &mut Stage) -> Vec<Symptom> {
    let mut check = |PageInvariant { name, expression }: &PageInvariant| match stage.evaluate(expression) {
        Ok(true) => None,
        Ok(false) => Some(broken(name, "was false")),
        Err(error) => {
            let symptom = broken(name, &format!("threw {}", text::quote(&error))).into_note();
            Some(Symptom { title: format!("The invariant {name} cannot be evaluated"), ..symptom })
        }
    };
    let invariants = judge.settings.page_invariants.iter();
    invariants.filter_map(|it| Some(check(it)?.claiming(Claim::Holds(it.expression.clone())).into_hint())).collect()
}

fn is_invariant(function: &Function) -> bool {
    (function.name.starts_with("invariant_") || function.name.starts_with("echidna_"))
        && function.inputs.is_empty()
        && matches!(function.state_mutability, StateMutability::View | StateMutability::Pure)
}

fn broken(name: &str, happened: &str) -> Symptom {
    let title = format!("The invariant {name} is broken");
    Symptom::new(Kind::InvariantBroken, title, "It holds after every transaction.", format!("It {happened}."))
        .caused_by(name)
}
