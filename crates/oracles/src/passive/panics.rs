//! `contract-panic`.

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use alloy_primitives::{Selector, fixed_bytes};
use sungari_model::{Execution, Kind, Outcome, Purpose, Trace};
use sungari_stage::Stage;

use crate::calls::{self, TRANSFER, TRANSFER_FROM};
use crate::judge::Judge;
use crate::symptom::Symptom;
use crate::text;

const PANIC: Selector = fixed_bytes!("4e487b71");
const ARITHMETIC: u8 = 0x11;
/// With `burn(uint256)` and `burnFrom(address,uint256)`.
const DEBITS: [Selector; 4] = [TRANSFER, TRANSFER_FROM, fixed_bytes!("42966c68"), fixed_bytes!("79cc6790")];
/// A whole number of this many digits is above 2^128 once it has 18 decimals.
const HUGE_DIGITS: usize = 21;

pub fn look(judge: &Judge, stage: &Stage, execution: &Execution) -> Option<Symptom> {
    let trace = &execution.trace;
    let may_be_overflow = match &trace.outcome {
        Outcome::Revert(data) if data.len() == 36 && data.starts_with(&PANIC.0) => data[35] == ARITHMETIC,
        Outcome::Invalid => true,
        _ => return None,
    };
    let (name, stack) = (judge.name(trace), judge.stack(trace));
    let failed = trace.frames.iter().rfind(|frame| !frame.succeeded)?;
    // The lines' text and not their numbers, which change with every edit above them.
    let places: Vec<_> = stack.iter().take(2).map(|frame| format!("{}: {}", frame.function, frame.text)).collect();
    let cause = if places.is_empty() {
        format!("code {:x} at {}", failed.code?.0, failed.last_counter)
    } else {
        places.join(" < ").replace('|', "¦")
    };
    let place = stack.first().map(|frame| format!(", at {}:{}", frame.path, frame.line)).unwrap_or_default();
    let mut symptom = Symptom::new(
        Kind::ContractPanic,
        format!("{name} panics"),
        "The call succeeds, or is refused with a reason.",
        format!("It {}{place}.", judge.outcome(trace)),
    )
    .caused_by(cause)
    .about(trace);
    symptom.is_hint = execution.purpose == Purpose::Unsent;
    let is_debit = DEBITS.iter().any(|selector| failed.input.starts_with(&selector.0));
    let is_excused = may_be_overflow && (is_debit || has_huge_argument(judge, trace) || has_typed_huge(stage));
    Some(if is_excused { symptom.into_note() } else { symptom })
}

fn has_huge_argument(judge: &Judge, trace: &Trace) -> bool {
    let data = &trace.call.data;
    match judge.function(data).and_then(|function| function.abi_decode_input(&data[4..]).ok()) {
        Some(arguments) => arguments.iter().any(is_huge),
        // Addresses have about 160 bits.
        None => calls::words(data).any(|word| matches!(word.bit_len(), 129..140 | 161..)),
    }
}

fn is_huge(value: &DynSolValue) -> bool {
    match value {
        DynSolValue::Uint(number, _) => number.bit_len() > 128,
        DynSolValue::Int(number, _) => number.unsigned_abs().bit_len() > 128,
        _ => value.as_fixed_seq().or(value.as_array()).is_some_and(|values| values.iter().any(is_huge)),
    }
}

/// The amount may have been stored by an earlier transaction.
fn has_typed_huge(stage: &Stage) -> bool {
    let is_huge = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count() >= HUGE_DIGITS;
    text::typed(&stage.scenario().actions).any(is_huge)
}
