//! The hashes of typed data. A page is tried against MetaMask, so values are read as its eth-sig-util 8 reads them.

use std::collections::{BTreeMap, BTreeSet};

use alloy_dyn_abi::DynSolType;
use alloy_primitives::{B256, Bytes, U256, keccak256};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    error::{Error, Result},
    params::{Param, expect_object, field, is_hex},
};

const DOMAIN: &str = "EIP712Domain";
const DOMAIN_MEMBERS: [(&str, &str); 5] = [
    ("name", "string"),
    ("version", "string"),
    ("chainId", "uint256"),
    ("verifyingContract", "address"),
    ("salt", "bytes32"),
];

/// A message of EIP-712.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TypedData {
    types: BTreeMap<String, Vec<Member>>,
    primary_type: String,
    domain: Value,
    #[serde(default)]
    message: Value,
    /// MetaMask's version 3 knows no arrays, and passes over a member that has no value.
    #[serde(skip)]
    is_version_3: bool,
}

#[derive(Deserialize)]
struct Member {
    name: String,
    #[serde(rename = "type")]
    kind: String,
}

impl TypedData {
    /// Takes an object, or its JSON text.
    pub fn parse(data: &Value, is_version_3: bool) -> Result<Self> {
        let parsed = data.as_str().map_or_else(|| Self::deserialize(data), serde_json::from_str);
        let mut data = parsed.map_err(|error| Error::invalid(error).within("expected EIP-712 typed data"))?;
        // The EIP requires this type. Where it is left out, anvil and the client libraries supply it.
        let given = DOMAIN_MEMBERS.iter().filter(|(name, _)| !data.domain[name].is_null());
        let members = given.map(|&(name, kind)| Member { name: name.into(), kind: kind.into() }).collect();
        data.types.entry(DOMAIN.into()).or_insert(members);
        // In a recursive type, a repeated member would double the work at each level.
        for (name, members) in &data.types {
            if members.iter().map(|member| &member.name).collect::<BTreeSet<_>>().len() < members.len() {
                return Err(Error::invalid(format!("{name}: two members have one name")));
            }
        }
        Ok(Self { is_version_3, ..data })
    }

    /// The domain's chain must be the active one, whether or not it is signed.
    pub fn check_chain(&self, active: u64) -> Result<()> {
        if !is_truthy(&self.domain["chainId"]) {
            return Ok(());
        }
        let given: U256 = field(&self.domain, "chainId")?;
        if given == U256::from(active) { Ok(()) } else { Err(Error::WrongChain { given, active }) }
    }

    /// Whether the signature holds on one chain only.
    pub fn names_chain(&self) -> bool {
        is_truthy(&self.domain["chainId"]) && self.types[DOMAIN].iter().any(|member| member.name == "chainId")
    }

    pub fn hash(&self) -> Result<B256> {
        let mut signed = vec![0x19, 0x01];
        signed.extend(self.hash_struct(DOMAIN, &self.domain).map_err(|error| error.within("domain"))?);
        if self.primary_type != DOMAIN {
            let message = self.hash_struct(&self.primary_type, &self.message);
            signed.extend(message.map_err(|error| error.within("message"))?);
        }
        Ok(keccak256(signed))
    }

    fn hash_struct(&self, kind: &str, value: &Value) -> Result<B256> {
        let members = self.types.get(kind).ok_or_else(|| unknown_type(kind))?;
        let values = expect_object(value)?;
        let mut words = vec![self.hash_type(kind)];
        for Member { name, kind } in members {
            let word = match values.get(name) {
                Some(value) => self.encode(kind, value),
                None if self.is_version_3 => continue,
                None if self.types.contains_key(kind) => Ok(B256::ZERO),
                None => Err(Error::invalid("missing value")),
            };
            words.push(word.map_err(|error| error.within(name))?);
        }
        Ok(keccak256(words.concat()))
    }

    fn hash_type(&self, root: &str) -> B256 {
        let (mut others, mut unvisited) = (BTreeSet::new(), vec![root]);
        while let Some(name) = unvisited.pop() {
            let used = self.types[name].iter().filter_map(|member| member.kind.split('[').next());
            unvisited.extend(used.filter(|it| *it != root && self.types.contains_key(*it) && others.insert(*it)));
        }
        let declare = |name: &str| {
            let members: Vec<_> = self.types[name].iter().map(|it| format!("{} {}", it.kind, it.name)).collect();
            format!("{name}({})", members.join(","))
        };
        keccak256([root].into_iter().chain(others).map(declare).collect::<String>())
    }

    fn encode(&self, kind: &str, value: &Value) -> Result<B256> {
        if self.types.contains_key(kind) {
            return if value.is_null() && !self.is_version_3 { Ok(B256::ZERO) } else { self.hash_struct(kind, value) };
        }
        match element_type(kind) {
            Some(_) if self.is_version_3 => Err(Error::invalid("arrays need eth_signTypedData_v4")),
            Some(element) => {
                let words = items(value)?.iter().map(|item| self.encode(element, item));
                Ok(keccak256(words.collect::<Result<Vec<_>>>()?.concat()))
            }
            None if matches!(kind, "string" | "bytes") => contents(kind, value).map(keccak256),
            None => word(kind, value),
        }
    }
}

/// The draft of EIP-712 that MetaMask calls version 1: a list of `{ type, name, value }`.
pub fn hash_list(entries: &[Value]) -> Result<B256> {
    if entries.is_empty() {
        return Err(Error::invalid("expected a list that is not empty"));
    }
    let (mut schema, mut values) = (String::new(), Vec::new());
    for entry in entries {
        let Member { name, kind } = Member::deserialize(entry).map_err(Error::invalid)?;
        values.extend(pack(&kind, &entry["value"]).map_err(|error| error.within(&name))?);
        schema.extend([&kind, " ", &name]);
    }
    Ok(keccak256([keccak256(schema), keccak256(values)].concat()))
}

/// Version 1 pads only within an array, and there neither text nor bytes.
fn pack(kind: &str, value: &Value) -> Result<Vec<u8>> {
    if let Some(element) = element_type(kind) {
        let is_padded = element != "string" && !element.starts_with("bytes");
        let pack = |item| if is_padded { word(element, item).map(|word| word.to_vec()) } else { pack(element, item) };
        return Ok(items(value)?.iter().map(pack).collect::<Result<Vec<_>>>()?.concat());
    }
    let range = match DynSolType::parse(kind) {
        Ok(DynSolType::String | DynSolType::Bytes) => return contents(kind, value),
        Ok(DynSolType::FixedBytes(size)) => 0..size,
        Ok(DynSolType::Int(bits) | DynSolType::Uint(bits)) => 32 - bits / 8..32,
        Ok(DynSolType::Address) => 12..32,
        _ => 31..32,
    };
    Ok(word(kind, value)?[range].to_vec())
}

/// The encoding of an atomic value.
fn word(kind: &str, value: &Value) -> Result<B256> {
    let word = match DynSolType::parse(kind) {
        Ok(DynSolType::Bool) => Some(B256::with_last_byte(is_truthy(value).into())),
        Ok(DynSolType::Address) => {
            prefixed_hex(value).filter(|it| it.len() <= 20).map(|it| B256::left_padding_from(&it))
        }
        Ok(DynSolType::FixedBytes(_)) => {
            binary(value).filter(|it| it.len() <= 32).map(|it| B256::right_padding_from(&it))
        }
        Ok(DynSolType::Int(_) | DynSolType::Uint(_)) if *value == "0x" => None,
        Ok(integer @ (DynSolType::Int(_) | DynSolType::Uint(_))) => {
            // A JSON number stands for the exact value of its float, as in JavaScript's `BigInt`.
            let digits = value.as_f64().filter(|it| it.fract() == 0.0).map(|it| Value::from(format!("{it:.0}")));
            integer.coerce_json(digits.as_ref().unwrap_or(value)).ok().and_then(|it| it.as_word())
        }
        _ => return Err(unknown_type(kind)),
    };
    word.ok_or_else(|| misfit(kind))
}

/// The bytes of a `string` or of `bytes`.
fn contents(kind: &str, value: &Value) -> Result<Vec<u8>> {
    match value {
        Value::Null if kind == "string" => Ok(Vec::new()),
        Value::String(text) if kind == "string" => Ok(text.clone().into()),
        _ => binary(value).or_else(|| value.as_str().map(Vec::from)).ok_or_else(|| misfit(kind)),
    }
}

/// Hex, or a number in as few bytes as hold it.
fn binary(value: &Value) -> Option<Vec<u8>> {
    value.as_u64().map_or_else(|| prefixed_hex(value), |number| prefixed_hex(&format!("{number:#x}").into()))
}

fn prefixed_hex(value: &Value) -> Option<Vec<u8>> {
    value.as_str().filter(|text| text.starts_with("0x") && is_hex(text))?;
    Bytes::parse(value).ok().map(Vec::from)
}

/// By JavaScript's rule, under which the text `false` is true.
fn is_truthy(value: &Value) -> bool {
    !(value.is_null() || *value == false || *value == 0 || *value == "")
}

fn element_type(kind: &str) -> Option<&str> {
    Some(kind.strip_suffix(']')?.rsplit_once('[')?.0)
}

fn items(value: &Value) -> Result<&Vec<Value>> {
    value.as_array().ok_or_else(|| Error::invalid("expected a list"))
}

fn misfit(kind: &str) -> Error {
    Error::invalid(format!("expected a value of type {kind}"))
}

fn unknown_type(kind: &str) -> Error {
    Error::invalid(format!("there is no type {kind}"))
}
