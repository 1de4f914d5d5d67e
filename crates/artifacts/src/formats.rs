//! The JSON that the tools write. Whatever is not named here, ASTs above all, is skipped without being built.

use std::collections::BTreeMap;
use std::fmt;

use alloy_json_abi::{AbiItem, JsonAbi};
use alloy_primitives::B256;
use anyhow::Result;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::bytecode::Bytecode;
use crate::storage::Layout;

/// A file of any of the formats. The fields that it has tell which.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Document<'a> {
    #[serde(rename = "_format")]
    pub format: String,
    /// Text that names a build-info, or in a Foundry artifact the number of its source file.
    pub id: serde_json::Value,

    // Build-info. Hardhat 3 puts the input and the output in two files.
    pub input: Option<Input>,
    #[serde(borrow)]
    pub output: Option<Output<'a>>,
    /// All that Foundry's build-info holds by default.
    #[serde(rename = "source_id_to_path")]
    pub source_paths: BTreeMap<u32, String>,

    // The standard JSON output of solc.
    #[serde(borrow)]
    pub contracts: Option<Contracts<'a>>,
    pub sources: BTreeMap<String, OutputSource>,

    // The artifact of one contract.
    #[serde(borrow)]
    pub abi: Option<Vec<&'a RawValue>>,
    pub contract_name: Option<String>,
    pub source_name: Option<String>,
    pub bytecode: Option<Code>,
    pub deployed_bytecode: Option<Code>,
    #[serde(borrow)]
    pub metadata: Option<&'a RawValue>,
    #[serde(borrow)]
    pub storage_layout: Option<&'a RawValue>,

    // What Truffle adds to that.
    pub source_map: Option<String>,
    pub deployed_source_map: Option<String>,
    pub source: Option<String>,
    pub source_path: Option<String>,
    pub ast: Option<AstRoot>,
    pub networks: BTreeMap<String, Deployment>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Deployment {
    pub address: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    pub sources: BTreeMap<String, SourceDetails>,
}

#[derive(Default, Deserialize)]
pub struct SourceDetails {
    pub content: Option<String>,
    pub keccak256: Option<B256>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Output<'a> {
    #[serde(borrow)]
    pub contracts: Contracts<'a>,
    pub sources: BTreeMap<String, OutputSource>,
}

/// By path, then by name.
pub type Contracts<'a> = BTreeMap<String, BTreeMap<String, OutputContract<'a>>>;

#[derive(Deserialize)]
pub struct OutputSource {
    pub id: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct OutputContract<'a> {
    #[serde(borrow)]
    pub abi: Option<Vec<&'a RawValue>>,
    pub evm: Evm,
    #[serde(borrow, rename = "storageLayout")]
    pub storage_layout: Option<&'a RawValue>,
    #[serde(borrow)]
    pub metadata: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evm {
    pub bytecode: Option<CodeObject>,
    pub deployed_bytecode: Option<CodeObject>,
}

pub enum Code {
    Hex(String),
    Object(CodeObject),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CodeObject {
    object: String,
    source_map: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AstRoot {
    pub absolute_path: Option<String>,
    src: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub settings: MetadataSettings,
    /// The contract's file and all that it imports.
    pub sources: BTreeMap<String, SourceDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MetadataSettings {
    /// One path, with the contract's name.
    pub compilation_target: BTreeMap<String, String>,
}

impl Code {
    pub fn with_source_map(self, source_map: Option<String>) -> CodeObject {
        match self {
            Self::Hex(object) => CodeObject { object, source_map },
            Self::Object(object) => object,
        }
    }
}

/// Written out because an untagged enum would build all of the object first.
impl<'de> Deserialize<'de> for Code {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CodeVisitor)
    }
}

struct CodeVisitor;

impl<'de> Visitor<'de> for CodeVisitor {
    type Value = Code;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("bytecode")
    }

    fn visit_str<E>(self, hex: &str) -> Result<Code, E> {
        Ok(Code::Hex(hex.to_owned()))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Code, A::Error> {
        CodeObject::deserialize(MapAccessDeserializer::new(fields)).map(Code::Object)
    }
}

impl CodeObject {
    pub fn parse(code: Option<Self>) -> Result<Bytecode> {
        let code = code.unwrap_or_default();
        Bytecode::parse(&code.object, code.source_map.unwrap_or_default())
    }
}

impl AstRoot {
    pub fn file_number(&self) -> Option<u32> {
        self.src.rsplit(':').next()?.parse().ok()
    }
}

impl Metadata {
    /// Foundry writes an object, and the others a string that holds one.
    pub fn parse(raw: Option<&RawValue>) -> Self {
        let json = raw.map_or("", RawValue::get);
        let inner = serde_json::from_str::<String>(json);
        serde_json::from_str(inner.as_deref().unwrap_or(json)).unwrap_or_default()
    }
}

/// Leaves out the entries that are not standard ABI, such as a library function that takes a storage pointer.
pub fn parse_abi(entries: &[&RawValue]) -> JsonAbi {
    entries.iter().filter_map(|entry| serde_json::from_str::<AbiItem>(entry.get()).ok()).collect()
}

/// Empty where there is none, or one of another compiler.
pub fn parse_layout(raw: Option<&RawValue>) -> Layout {
    raw.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}
