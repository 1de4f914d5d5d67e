//! Values as people write them.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use alloy_dyn_abi::DynSolType;
use alloy_primitives::{Address, U256};
use anyhow::{Context, Result, bail, ensure};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer};
use sungari_chain::Hardfork;
use sungari_fence::HostPattern;
use url::Url;

use crate::environment;

/// Wallets and libraries hold a chain id or a block number in a JavaScript number.
pub const LARGEST_ID: u64 = (1 << 53) - 1;

/// The end of the year 9999. A larger time was meant in milliseconds.
const LATEST_TIME: u64 = 253_402_300_799;

/// A TOML value whose meaning depends on where it is used. Numbers and booleans are kept as their text.
#[derive(Clone, Debug)]
pub enum Literal {
    Text(String),
    List(Vec<Literal>),
    Table(BTreeMap<String, Literal>),
}

impl Literal {
    pub fn into_text(self) -> Result<String> {
        match self {
            Self::Text(text) => Ok(text),
            Self::List(_) | Self::Table(_) => bail!("expected a number, or text in quotes"),
        }
    }

    /// A single value stands for a list of one.
    pub fn into_list(self) -> Vec<Self> {
        match self {
            Self::List(items) => items,
            single => vec![single],
        }
    }
}

/// A whole number, which may be in hex or have an exponent or a unit.
fn amount(text: &str) -> Result<U256> {
    let amount = DynSolType::Uint(256).coerce_str(&spell_units(text)).ok().and_then(|value| value.as_uint());
    let cure = "write a whole number of wei, or give a unit, as in \"1.5 ether\" or \"20 gwei\"";
    Ok(amount.with_context(|| format!("{text:?} is not an amount; {cure}"))?.0)
}

/// Spells a number as alloy reads it.
pub fn spell_units(text: &str) -> String {
    let text = text.to_lowercase().replace('_', "").split_whitespace().collect::<Vec<_>>().join(" ");
    if text.ends_with("eth") { text + "er" } else { text }
}

/// Any case is taken: a wrong checksum costs nothing on a chain of our own.
pub fn parse_address(text: &str) -> Result<Address> {
    let address = text.trim().to_lowercase().parse().ok();
    address.with_context(|| format!("{text:?} is not an address; write \"0x\" and 40 hex digits"))
}

pub fn path(text: &str) -> Result<PathBuf> {
    ensure!(!text.trim().is_empty(), "a path cannot be empty; the project's own folder is \".\"");
    ensure!(
        !text.contains(char::is_control),
        "in double quotes, the backslash in {text:?} starts an escape; write the path with forward slashes"
    );
    let path = text.trim().replace('\\', "/");
    let has_drive = matches!(path.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/', ..]);
    ensure!(!has_drive, "{path} is on a Windows drive; write the path from the folder of sungari.toml");
    Ok(path.into())
}

pub fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    list(deserializer, |text| Ok(text.to_owned()))
}

pub fn paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<PathBuf>, D::Error> {
    list(deserializer, path)
}

pub fn hosts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    list(deserializer, |text| text.parse::<HostPattern>().map(|_| text.to_owned()))
}

pub fn variables<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    list(deserializer, |text| environment::check_pattern(text.trim()).map(|()| text.trim().to_owned()))
}

pub fn served_files<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BTreeMap<String, PathBuf>, D::Error> {
    let entries = BTreeMap::<String, String>::deserialize(deserializer)?.into_iter().map(|(url, file)| {
        let is_web = Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"));
        ensure!(is_web, "{url:?} is not a whole URL; write it like \"https://cdn.example.com/jquery.js\"");
        Ok((url, path(&file)?))
    });
    entries.collect::<Result<_>>().map_err(de::Error::custom)
}

pub fn wei<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<U256>, D::Error> {
    single(deserializer, amount).map(Some)
}

pub fn hardfork<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Hardfork, D::Error> {
    single(deserializer, |text| Ok(text.trim().parse()?))
}

pub fn id<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    single(deserializer, |text| number(text, 1..=LARGEST_ID, "an id")).map(Some)
}

pub fn block_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    single(deserializer, |text| number(&text.replace(',', ""), 0..=LARGEST_ID, "a block number")).map(Some)
}

pub fn units<'de, D: Deserializer<'de>>(deserializer: D) -> Result<U256, D::Error> {
    single(deserializer, amount)
}

pub fn address<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Address, D::Error> {
    single(deserializer, parse_address)
}

pub fn addresses<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Address>, D::Error> {
    list(deserializer, parse_address)
}

pub fn optional_path<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<PathBuf>, D::Error> {
    single(deserializer, path).map(Some)
}

/// A bare number counts seconds.
pub fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Duration>, D::Error> {
    single(deserializer, |text| {
        let parsed = text.trim().parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text.trim()));
        parsed
            .ok()
            .map(Some)
            .with_context(|| format!("{text:?} is not a length of time; write it like \"30m\" or \"2h\""))
    })
}

pub fn time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    single(deserializer, |text| number(text, 0..=LATEST_TIME, "a time in seconds since 1970")).map(Some)
}

pub fn account_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    single(deserializer, |text| Ok(number(text, 1..=10, "a number of test accounts")? as usize))
}

fn number(text: &str, range: RangeInclusive<u64>, meaning: &str) -> Result<u64> {
    let number = amount(text).ok().and_then(|number| u64::try_from(number).ok());
    number.filter(|number| range.contains(number)).with_context(|| {
        format!("{text:?} is not {meaning}; write a whole number from {} to {}", range.start(), range.end())
    })
}

fn single<'de, D: Deserializer<'de>, T>(deserializer: D, parse: impl Fn(&str) -> Result<T>) -> Result<T, D::Error> {
    Literal::deserialize(deserializer)?.into_text().and_then(|text| parse(&text)).map_err(de::Error::custom)
}

fn list<'de, D: Deserializer<'de>, T>(deserializer: D, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>, D::Error> {
    let items = Literal::deserialize(deserializer)?.into_list().into_iter();
    items.map(|item| parse(&item.into_text()?)).collect::<Result<_>>().map_err(de::Error::custom)
}

/// Written out because `toml::Value` cannot hold an integer as large as ten ether.
impl<'de> Deserialize<'de> for Literal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LiteralVisitor)
    }
}

struct LiteralVisitor;

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Literal, E> {
            Ok(Literal::Text(value.to_string()))
        }
    )*};
}

impl<'de> de::Visitor<'de> for LiteralVisitor {
    type Value = Literal;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool);
    visit_as_text!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Literal, E> {
        let text = value.to_string();
        if text.replace(['-', '.'], "").trim_matches('0').len() > f64::DIGITS as usize {
            return Err(E::custom("this number has more digits than a TOML float keeps; put it in quotes"));
        }
        Ok(Literal::Text(text))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Literal, A::Error> {
        Deserialize::deserialize(SeqAccessDeserializer::new(items)).map(Literal::List)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, entries: A) -> Result<Literal, A::Error> {
        Deserialize::deserialize(MapAccessDeserializer::new(entries)).map(Literal::Table)
    }
}
