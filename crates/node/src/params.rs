//! Reads parameters, as leniently as old libraries need: they send numbers for quantities, odd hex and `null`.

use alloy_primitives::{Address, B256, Bytes, U256, hex};
use serde_json::Value;

use crate::error::{Error, Result};

/// The positional parameters of a request.
#[derive(Clone, Copy)]
pub struct Params<'a>(&'a [Value]);

impl<'a> Params<'a> {
    /// A lone object counts as the first parameter, which is how `wallet_watchAsset` sends its own.
    pub fn of(request: &'a Value) -> Self {
        Self(match &request["params"] {
            Value::Array(values) => values,
            Value::Null => &[],
            value => std::slice::from_ref(value),
        })
    }

    pub fn raw(self, index: usize) -> &'a Value {
        self.0.get(index).unwrap_or(&Value::Null)
    }

    pub fn to_json(self) -> Value {
        self.0.into()
    }

    pub fn optional<T: Param>(self, index: usize) -> Result<Option<T>> {
        Option::parse(self.raw(index)).map_err(|error| error.within(format_args!("invalid argument {index}")))
    }

    pub fn required<T: Param>(self, index: usize) -> Result<T> {
        self.optional(index)?.ok_or_else(|| Error::invalid(format!("missing value for required argument {index}")))
    }
}

pub trait Param: Sized {
    fn parse(value: &Value) -> Result<Self>;
}

/// Reads one field of an object. Ask for an `Option` where it may be absent.
pub fn field<T: Param>(object: &Value, name: &str) -> Result<T> {
    T::parse(&object[name]).map_err(|error| error.within(name))
}

pub fn expect_object(value: &Value) -> Result<&serde_json::Map<String, Value>> {
    value.as_object().ok_or_else(|| Error::invalid("expected an object"))
}

impl<T: Param> Param for Option<T> {
    fn parse(value: &Value) -> Result<Self> {
        if value.is_null() { Ok(None) } else { T::parse(value).map(Some) }
    }
}

/// A lone value counts as a list of one.
impl<T: Param> Param for Vec<T> {
    fn parse(value: &Value) -> Result<Self> {
        match value {
            Value::Array(values) => values.iter().map(T::parse).collect(),
            Value::Null => Ok(Self::new()),
            value => Ok(vec![T::parse(value)?]),
        }
    }
}

impl Param for Value {
    fn parse(value: &Value) -> Result<Self> {
        Ok(value.clone())
    }
}

impl Param for bool {
    fn parse(value: &Value) -> Result<Self> {
        value.as_bool().ok_or_else(|| Error::invalid("expected true or false"))
    }
}

impl Param for U256 {
    fn parse(value: &Value) -> Result<Self> {
        quantity(value, 10)
    }
}

impl Param for u64 {
    fn parse(value: &Value) -> Result<Self> {
        narrow(U256::parse(value)?)
    }
}

/// Reads a JSON number, hex text, or text without `0x` in `bare_radix`.
pub fn quantity(value: &Value, bare_radix: u64) -> Result<U256> {
    let quantity = match value {
        Value::Number(number) => number.as_u64().map(U256::from).or_else(|| {
            // JSON numbers beyond 64 bits arrive as floats, whose shortest digits are the ones that were sent.
            U256::from_str_radix(&number.as_f64()?.to_string(), 10).ok()
        }),
        Value::String(text) => match hex_digits(text) {
            Some(digits) => U256::from_str_radix(digits, 16).ok(),
            None => U256::from_str_radix(text, bare_radix).ok(),
        },
        _ => None,
    };
    quantity.ok_or_else(|| Error::invalid("expected a whole number that is not negative, such as \"0x1f\""))
}

pub fn narrow<T: TryFrom<U256>>(quantity: U256) -> Result<T> {
    T::try_from(quantity).map_err(|_| Error::invalid(format!("hex number > {} bits", size_of::<T>() * 8)))
}

impl Param for Bytes {
    fn parse(value: &Value) -> Result<Self> {
        let bytes = value.as_str().and_then(|text| {
            let digits = hex_digits(text).unwrap_or(text);
            if digits.len().is_multiple_of(2) { hex::decode(digits) } else { hex::decode(format!("0{digits}")) }.ok()
        });
        bytes.map(Self::from).ok_or_else(|| Error::invalid("expected hex data"))
    }
}

impl Param for Address {
    fn parse(value: &Value) -> Result<Self> {
        let address = value.as_str().and_then(|text| text.parse().ok());
        address.ok_or_else(|| Error::invalid("expected an address of 20 bytes in hex"))
    }
}

impl Param for B256 {
    fn parse(value: &Value) -> Result<Self> {
        let hash = value.as_str().and_then(|text| text.parse().ok());
        hash.ok_or_else(|| Error::invalid("expected 32 bytes in hex"))
    }
}

/// Whether text is all hex digits, with or without `0x`.
pub fn is_hex(text: &str) -> bool {
    text.strip_prefix("0x").unwrap_or(text).bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn hex_digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"))
}

/// A block parameter, with the object forms of EIP-1898.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockId {
    /// Also `safe` and `finalized`, which a development node does not hold back.
    #[default]
    Latest,
    Pending,
    Number(u64),
    Hash(B256),
}

impl Param for BlockId {
    fn parse(value: &Value) -> Result<Self> {
        if value.is_object() {
            return match field(value, "blockHash")? {
                Some(hash) => Ok(Self::Hash(hash)),
                None => field(value, "blockNumber"),
            };
        }
        match value.as_str() {
            Some("latest" | "safe" | "finalized") => Ok(Self::Latest),
            Some("pending") => Ok(Self::Pending),
            Some("earliest") => Ok(Self::Number(0)),
            Some(text) if text.len() == 66 => B256::parse(value).map(Self::Hash),
            _ => u64::parse(value).map(Self::Number),
        }
    }
}
