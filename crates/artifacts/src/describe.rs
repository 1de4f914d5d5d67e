//! Calls and their outcomes in words.

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt};
use alloy_json_abi::Param;
use alloy_primitives::utils::format_ether;
use alloy_primitives::{Address, U256, hex};
use sungari_model::{Outcome, Trace};

use crate::{Artifacts, CodeLookup, Contract};

const ERROR_SELECTOR: [u8; 4] = [0x08, 0xc3, 0x79, 0xa0];
const PANIC_SELECTOR: [u8; 4] = [0x4e, 0x48, 0x7b, 0x71];
const MOST_BYTES: usize = 68;
const MOST_CHARACTERS: usize = 200;
const MOST_ITEMS: usize = 12;

impl Artifacts {
    /// Such as `Pool.swap(amountIn: 2000000) from 0xf39F…2266 with 1.5 ether`. Behind a proxy, it names the
    /// implementation.
    pub fn describe_call(&self, trace: &Trace, code: CodeLookup) -> String {
        let call = &trace.call;
        let contracts = self.recipients(trace, code);
        let name = contracts.last().map(|contract| contract.name.clone());
        let what = match (call.to, call.selector()) {
            (None, _) => format!("the creation of {}", name.as_deref().unwrap_or("a contract")),
            (Some(to), None) if call.data.is_empty() => format!("a transfer to {}", name.unwrap_or_else(|| short(to))),
            (Some(to), selector) => {
                let decode = |contract: &Contract| {
                    let function = contract.abi.functions().find(|function| Some(function.selector()) == selector)?;
                    let values = function.abi_decode_input(&call.data[4..]).ok()?;
                    Some(format!("{}({})", function.name, arguments(&function.inputs, &values)))
                };
                let own = contracts.iter().rev().find_map(|it| Some(format!("{}.{}", it.name, decode(it)?)));
                own.unwrap_or_else(|| {
                    let name = name.unwrap_or_else(|| short(to));
                    match self.contracts.iter().find_map(decode) {
                        Some(function) => format!("{name}.{function}"),
                        None => format!("a call of {name} with the data {}", bytes(&call.data)),
                    }
                })
            }
        };
        let value = if call.value.is_zero() { String::new() } else { format!(" with {}", ether(call.value)) };
        format!("{what} from {}{value}", short(call.from))
    }

    /// What the call did, such as `reverted with TooLow(least: 5)`.
    pub fn describe_outcome(&self, outcome: &Outcome) -> String {
        match outcome {
            Outcome::Success(_) => "succeeded".to_owned(),
            Outcome::Revert(data) if data.is_empty() => "reverted with no reason".to_owned(),
            Outcome::Revert(data) => {
                self.describe_revert(data).unwrap_or_else(|| format!("reverted with the data {}", bytes(data)))
            }
            Outcome::OutOfGas => "ran out of gas".to_owned(),
            Outcome::Invalid => "hit INVALID: a failed assert, a division by zero or an index out of bounds".to_owned(),
            Outcome::Failure(reason) => format!("failed: {reason}"),
        }
    }

    fn describe_revert(&self, data: &[u8]) -> Option<String> {
        let (selector, data) = data.split_first_chunk()?;
        let reason = match *selector {
            PANIC_SELECTOR => return Some(panic(U256::try_from_be_slice(data.get(..32)?)?)),
            ERROR_SELECTOR => {
                let reason = DynSolType::Tuple(vec![DynSolType::String]).abi_decode_params(data).ok()?;
                value(reason.as_tuple()?.first()?, &[])
            }
            _ => {
                let errors = self.contracts.iter().flat_map(|contract| contract.abi.errors());
                errors.filter(|error| error.selector() == selector).find_map(|error| {
                    Some(format!("{}({})", error.name, arguments(&error.inputs, &error.abi_decode_input(data).ok()?)))
                })?
            }
        };
        Some(format!("reverted with {reason}"))
    }

    /// The contract that was called, then those that it delegated the same call to.
    fn recipients(&self, trace: &Trace, code: CodeLookup) -> Vec<&Contract> {
        let Some(first) = trace.frames.first() else { return Vec::new() };
        let same_call = trace.frames.iter().filter(|frame| {
            (frame.address, frame.caller, frame.is_creation, &frame.input)
                == (first.address, first.caller, first.is_creation, &first.input)
        });
        same_call.filter_map(|frame| self.identify(&code(frame.code?)?, frame.is_creation)).collect()
    }
}

fn panic(code: U256) -> String {
    let meaning = match code.saturating_to::<u8>() {
        0x01 => "an assert failed",
        0x11 => "arithmetic overflow or underflow",
        0x12 => "division or modulo by zero",
        0x21 => "a value outside its enum",
        0x22 => "a wrongly encoded byte array in storage",
        0x31 => "pop on an empty array",
        0x32 => "an index out of bounds",
        0x41 => "too much memory",
        0x51 => "a call of an unset function variable",
        _ => "no known cause",
    };
    format!("panicked: {meaning} ({code:#04x})")
}

/// With their names, where `parameters` has any.
fn arguments(parameters: &[Param], values: &[DynSolValue]) -> String {
    list(values.iter().enumerate().map(|(index, item)| match parameters.get(index) {
        Some(Param { name, components, .. }) if name.is_empty() => value(item, components),
        Some(Param { name, components, .. }) => format!("{name}: {}", value(item, components)),
        None => value(item, &[]),
    }))
}

fn value(item: &DynSolValue, components: &[Param]) -> String {
    match item {
        DynSolValue::Bool(truth) => truth.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Address(address) => short(*address),
        DynSolValue::FixedBytes(word, size) => bytes(&word[..*size]),
        DynSolValue::Function(function) => bytes(function.as_slice()),
        DynSolValue::Bytes(data) => bytes(data),
        DynSolValue::String(text) => match text.char_indices().nth(MOST_CHARACTERS) {
            Some((end, _)) => format!("{:?}…", &text[..end]),
            None => format!("{text:?}"),
        },
        DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
            format!("[{}]", list(items.iter().map(|item| value(item, components))))
        }
        DynSolValue::Tuple(tuple) | DynSolValue::CustomStruct { tuple, .. } => {
            format!("({})", arguments(components, tuple))
        }
    }
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = (items.len() > MOST_ITEMS).then(|| format!("and {} more", items.len() - MOST_ITEMS));
    items.take(MOST_ITEMS).chain(rest).collect::<Vec<_>>().join(", ")
}

fn bytes(data: &[u8]) -> String {
    let rest = if data.len() > MOST_BYTES { "…" } else { "" };
    hex::encode_prefixed(&data[..data.len().min(MOST_BYTES)]) + rest
}

fn short(address: Address) -> String {
    format!("{address:#}")
}

fn ether(wei: U256) -> String {
    if wei < U256::from(1_000_000_000) {
        return format!("{wei} wei");
    }
    format!("{} ether", format_ether(wei).trim_end_matches('0').trim_end_matches('.'))
}
