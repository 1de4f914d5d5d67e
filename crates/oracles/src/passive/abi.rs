//! `abi-mismatch`.

use std::sync::LazyLock;

use alloy_primitives::{Address, Selector, hex, keccak256};
use sungari_model::{Execution, Frame, Kind, Outcome, Purpose, Trace};
use sungari_stage::Stage;

use crate::judge::Judge;
use crate::symptom::{OR, Symptom};
use crate::text;

/// Reads that libraries and pages try on any address, to learn what it is.
static PROBES: LazyLock<Vec<Selector>> = LazyLock::new(|| {
    let signatures = "supportsInterface(bytes4) name() symbol() decimals() totalSupply() balanceOf(address) \
        allowance(address,address) DOMAIN_SEPARATOR() PERMIT_TYPEHASH() nonces(address) version() eip712Domain() \
        isValidSignature(bytes32,bytes) owner() ownerOf(uint256) tokenURI(uint256) uri(uint256) contractURI() \
        implementation() getOwners() getThreshold() resolver(bytes32) addr(bytes32) name(bytes32)";
    signatures.split_whitespace().map(|signature| Selector::from_slice(&keccak256(signature)[..4])).collect()
});

pub fn look(judge: &Judge, stage: &Stage, execution: &Execution) -> Option<Symptom> {
    let trace = &execution.trace;
    let (to, selector) = (trace.call.to?, trace.call.selector()?);
    let is_read = execution.purpose == Purpose::Call;
    if is_read && (PROBES.contains(&selector) || to.is_zero()) {
        return None;
    }
    let symptom = match trace.frames.first()?.code {
        Some(_) => missing_function(judge, trace, selector),
        None => missing_code(judge, trace, to),
    }?;
    let digits = hex::encode(to);
    let is_typed = text::typed(&stage.scenario().actions).any(|text| text.to_lowercase().contains(&digits));
    let is_hint = execution.purpose == Purpose::Unsent;
    (!is_typed).then(|| Symptom { is_hint, ..symptom.about(trace) })
}

fn missing_function(judge: &Judge, trace: &Trace, selector: Selector) -> Option<Symptom> {
    if !matches!(&trace.outcome, Outcome::Revert(data) if data.is_empty()) {
        return None;
    }
    // A proxy hands the same calldata on.
    let is_recipient = |frame: &&Frame| Some(frame.address) == trace.call.to;
    let frame = trace.frames.iter().filter(is_recipient).rfind(|frame| frame.input.starts_with(&selector.0))?;
    let contract = judge.contract(frame.code?)?;
    if contract.abi.fallback.is_some() || contract.abi.functions().any(|function| function.selector() == selector) {
        return None;
    }
    let name = &contract.name;
    let symptom = Symptom::new(
        Kind::AbiMismatch,
        format!("The page calls a function that {name} does not have"),
        format!("The page calls only the functions of the deployed {name}."),
        format!("It called the selector {selector}, which {name} lacks."),
    );
    Some(symptom.caused_by(format!("{name} {selector}")))
}

fn missing_code(judge: &Judge, trace: &Trace, to: Address) -> Option<Symptom> {
    // Other calldata may be a memo, or meant for a contract that only the real chain has.
    let function = judge.function(&trace.call.data)?;
    let has_destroyed_itself = judge.settings.origin.code(to).is_some();
    if has_destroyed_itself || judge.settings.accounts.contains(&to) {
        return None;
    }
    let symptom = Symptom::new(
        Kind::AbiMismatch,
        "The page calls an address that has no code",
        "The page calls the contracts that were deployed.",
        format!("It called {} at {to}, where there is no contract.", function.signature()),
    );
    Some(symptom.caused_by(format!("{to}{OR}{}", function.selector())))
}
