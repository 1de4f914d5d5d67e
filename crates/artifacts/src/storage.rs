//! Storage by the names of its variables, where the compiler has given a layout.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, I256, U256, keccak256};
use serde::Deserialize;
use sungari_model::{StorageAccess, Trace};

use crate::{Artifacts, CodeLookup};

const MOST_ACCESSES: usize = 6;
const MOST_KEYS: usize = 32;
/// Each level of mappings multiplies the keys to try.
const DEEPEST_MAPPING: usize = 2;
/// These end the search of a broken layout, in which a type contains itself.
const LONGEST_PATH: usize = 500;
const MOST_VISITS: usize = 200_000;

#[derive(Debug, Default, Deserialize)]
pub struct Layout {
    storage: Vec<Variable>,
    types: Option<BTreeMap<String, Type>>,
}

#[derive(Debug, Deserialize)]
struct Variable {
    label: String,
    slot: U256,
    offset: u8,
    #[serde(rename = "type")]
    type_name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Type {
    encoding: String,
    label: String,
    number_of_bytes: U256,
    #[serde(default)]
    members: Vec<Variable>,
    base: Option<String>,
    key: Option<String>,
    value: Option<String>,
}

/// Looks for the variables in one slot. A slot's hash does not give its keys away, so it tries the words of the call.
struct Search<'a> {
    layout: &'a Layout,
    keys: &'a BTreeSet<U256>,
    access: &'a StorageAccess,
    found: Vec<String>,
    visits: usize,
}

impl Artifacts {
    /// Such as `Vault.shares[0xf39F…2266] = 5`: the last that a call wrote or, if it failed, the last that it read.
    pub fn describe_storage(&self, trace: &Trace, code: CodeLookup) -> Vec<String> {
        let words = trace.frames.iter().flat_map(|frame| {
            let arguments = frame.input.get(4..).unwrap_or_default().chunks_exact(32).map(U256::from_be_slice);
            [frame.caller, frame.address].map(|address| address.into_word().into()).into_iter().chain(arguments)
        });
        let keys = (0..4).map(U256::from).chain(words).take(MOST_KEYS).collect();
        let (accesses, mut slots) = (if trace.succeeded() { &trace.writes } else { &trace.reads }, BTreeSet::new());
        let latest = accesses.iter().rev().filter(|access| slots.insert((access.address, access.slot)));
        let describe = |access: &StorageAccess| {
            let contract = self.identify(&code(access.at.code)?, false)?;
            let mut search = Search { layout: &contract.layout, keys: &keys, access, found: Vec::new(), visits: 0 };
            search.members(&contract.layout.storage, U256::ZERO, &contract.name, 0);
            Some(search.found)
        };
        let lines: Vec<_> = latest.take(MOST_ACCESSES).filter_map(describe).collect();
        lines.into_iter().rev().flatten().collect()
    }
}

impl<'a> Search<'a> {
    fn members(&mut self, variables: &[Variable], start: U256, path: &str, depth: usize) {
        for Variable { label, slot, offset, type_name } in variables {
            self.visit(type_name, start.wrapping_add(*slot), *offset, &format!("{path}.{label}"), depth);
        }
    }

    fn visit(&mut self, type_name: &str, start: U256, offset: u8, path: &str, depth: usize) {
        self.visits += 1;
        let is_within_bounds = self.visits <= MOST_VISITS && path.len() <= LONGEST_PATH;
        let Some(own) = self.type_of(type_name).filter(|_| is_within_bounds) else { return };
        let StorageAccess { slot, value, .. } = *self.access;
        let hash =
            |words: &[U256]| keccak256(words.iter().flat_map(U256::to_be_bytes::<32>).collect::<Vec<_>>()).into();
        match (own.encoding.as_str(), &own.base, own.key.as_ref().zip(own.value.as_ref())) {
            (_, _, Some((key_type, value_type))) if depth < DEEPEST_MAPPING => {
                for &key in self.keys {
                    let path = format!("{path}[{}]", self.type_of(key_type).map(|it| it.show(key)).unwrap_or_default());
                    self.visit(value_type, hash(&[key, start]), 0, &path, depth + 1);
                }
            }
            ("dynamic_array", ..) if slot == start => self.found.push(format!("{path}.length = {value}")),
            ("dynamic_array", Some(base), _) => self.item(base, hash(&[start]), U256::from(u32::MAX), path, depth),
            ("inplace", Some(base), _) => self.item(base, start, own.words(), path, depth),
            ("inplace", ..) if !own.members.is_empty() => self.members(&own.members, start, path, depth),
            ("inplace", ..) if slot == start => {
                self.found.push(format!("{path} = {}", own.show(value >> (8 * usize::from(offset)))))
            }
            _ => {}
        }
    }

    /// Of an array that takes up `length` slots from `start`. Where a slot holds several items, it names the first.
    fn item(&mut self, base: &str, start: U256, length: U256, path: &str, depth: usize) {
        let distance = self.access.slot.wrapping_sub(start);
        let Some(own) = self.type_of(base).filter(|_| distance < length) else { return };
        let (row, per_slot) = (distance / own.words(), U256::from(32).checked_div(own.number_of_bytes));
        let index = row * per_slot.unwrap_or_default().max(U256::ONE);
        self.visit(base, start.wrapping_add(row * own.words()), 0, &format!("{path}[{index}]"), depth);
    }

    fn type_of(&self, name: &str) -> Option<&'a Type> {
        self.layout.types.as_ref()?.get(name)
    }
}

impl Type {
    fn words(&self) -> U256 {
        self.number_of_bytes.div_ceil(U256::from(32)).max(U256::ONE)
    }

    /// The value is in the word's last bytes.
    fn show(&self, word: U256) -> String {
        let spare = 256 - 8 * self.number_of_bytes.saturating_to::<usize>().clamp(1, 32);
        let (high, label) = (word << spare, self.label.as_str());
        match high >> spare {
            value if label == "bool" => (!value.is_zero()).to_string(),
            value if label.starts_with("address") || label.starts_with("contract ") => {
                format!("{:#}", Address::from_word(value.into()))
            }
            _ if label.starts_with("int") => I256::from_raw(high).asr(spare).to_string(),
            value if label.starts_with("bytes") => format!("{value:#x}"),
            value => value.to_string(),
        }
    }
}
