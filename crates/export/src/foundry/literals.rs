//! Addresses and calldata as Solidity, with names and types where the ABI gives them.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use alloy_json_abi::{Function, Param};
use alloy_primitives::utils::format_ether;
use alloy_primitives::{Address, U256, hex};
use sungari_artifacts::Contract;

use crate::Context;
use crate::text::{is_identifier, solidity_string};

/// Names that older compilers, or other languages, allow for a function.
const RESERVED: &str = "after alias apply auto byte calldata case constructor copyof default define emit fallback final \
    immutable implements in inline let macro match mutable null of override partial promise receive reference relocatable \
    sealed sizeof static supports switch try type typedef typeof unchecked var virtual";

pub struct Literals<'a> {
    context: &'a Context<'a>,
    constants: BTreeMap<Address, String>,
    /// The declarations in each interface, by their names.
    interfaces: BTreeMap<String, BTreeMap<String, String>>,
    /// The fields of each struct.
    structs: Vec<String>,
    statements: Vec<String>,
}

impl<'a> Literals<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            constants: BTreeMap::new(),
            interfaces: BTreeMap::new(),
            structs: Vec::new(),
            statements: Vec::new(),
        }
    }

    pub fn address(&mut self, address: Address) -> String {
        let account = self.context.node.accounts().iter().position(|account| *account == address);
        let contract = self.contract_at(address).map(|contract| shouted(&contract.name)).filter(|it| is_identifier(it));
        let Some(name) = account.map(|index| format!("ACCOUNT_{index}")).or(contract) else {
            return if address.is_zero() { "address(0)".to_owned() } else { address.to_string() };
        };
        let is_taken = |name: &String| self.constants.iter().any(|(other, taken)| taken == name && *other != address);
        let mut names = (1..).map(|count| if count == 1 { name.clone() } else { format!("{name}_{count}") });
        let name = names.find(|name| !is_taken(name)).unwrap_or_default();
        self.constants.entry(address).or_insert(name).clone()
    }

    pub fn calldata(&mut self, to: Address, data: &[u8]) -> String {
        self.typed_call(to, data).unwrap_or_else(|| bytes(data))
    }

    pub fn constructor_arguments(&mut self, contract: &Contract, data: &[u8]) -> String {
        let typed = contract.abi.constructor().and_then(|constructor| {
            let values = constructor.abi_decode_input(data).ok()?;
            constructor.abi_encode_input(&values).ok().filter(|encoded| encoded == data)?;
            Some(format!("abi.encode({})", self.list(&constructor.inputs, &values, true)?))
        });
        typed.unwrap_or_else(|| bytes(data))
    }

    /// What must come before the expressions so far.
    pub fn take_statements(&mut self) -> Vec<String> {
        mem::take(&mut self.statements)
    }

    pub fn constants(&self) -> String {
        let lines = self.constants.iter().map(|(address, name)| format!("    address constant {name} = {address};\n"));
        lines.collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn interfaces(&self) -> String {
        let structs =
            (1..).zip(&self.structs).map(|(number, fields)| format!("\nstruct Tuple{number} {{\n{fields}}}\n"));
        let interfaces = self.interfaces.iter().map(|(name, functions)| {
            format!("\ninterface {name} {{\n{}}}\n", functions.values().cloned().collect::<String>())
        });
        structs.chain(interfaces).collect()
    }

    fn contract_at(&self, address: Address) -> Option<&'a Contract> {
        self.context.artifacts.identify(&self.context.node.chain().state().code(address)?.bytes, false)
    }

    /// None unless it gives exactly these bytes.
    fn typed_call(&mut self, to: Address, data: &[u8]) -> Option<String> {
        let (selector, arguments) = data.split_first_chunk::<4>()?;
        let is_called = |function: &&Function| function.selector() == selector;
        // Behind a proxy, the function is another contract's.
        let mut contracts = self.contract_at(to).into_iter().chain(self.context.artifacts.contracts());
        let (contract, function) = contracts.find_map(|it| Some((it, it.abi.functions().find(is_called)?)))?;
        let values = function.abi_decode_input(arguments).ok()?;
        let name = &function.name;
        let is_writable =
            is_identifier(name) && is_identifier(&contract.name) && !RESERVED.split(' ').any(|it| it == name);
        if !is_writable || function.abi_encode_input(&values).ok()? != data {
            return None;
        }

        let arguments = self.list(&function.inputs, &values, false)?;
        let mut parameters = Vec::new();
        for parameter in &function.inputs {
            let kind = self.type_name(&parameter.ty, &parameter.components);
            let is_reference = kind.ends_with(']') || kind.starts_with("Tuple") || kind == "string" || kind == "bytes";
            parameters.push(if is_reference { kind + " calldata" } else { kind });
        }
        let declaration = format!("    function {name}({}) external;\n", parameters.join(", "));
        // `abi.encodeCall` cannot choose between overloads, so each gets an interface of its own.
        let mut names = (0..).map(|count| format!("{}Calls{}", contract.name, "_".repeat(count)));
        let interface = names.find(|interface| {
            *self.interfaces.entry(interface.clone()).or_default().entry(name.clone()).or_insert(declaration.clone())
                == declaration
        })?;
        Some(format!("abi.encodeCall({interface}.{name}, ({arguments}))"))
    }

    fn list(&mut self, parameters: &[Param], values: &[DynSolValue], is_cast: bool) -> Option<String> {
        let items = parameters.iter().zip(values).map(|(it, value)| self.value(&it.ty, &it.components, value, is_cast));
        Some(items.collect::<Option<Vec<_>>>()?.join(", "))
    }

    /// `is_cast` is for where nothing else tells the compiler the type.
    fn value(&mut self, kind: &str, components: &[Param], value: &DynSolValue, is_cast: bool) -> Option<String> {
        let plain = match value {
            DynSolValue::Bool(truth) => return Some(truth.to_string()),
            DynSolValue::Address(address) => return Some(self.address(*address)),
            DynSolValue::Uint(number, bits) if number.bit_len() <= *bits => number.to_string(),
            DynSolValue::Int(number, bits) if number.bits() as usize <= *bits => number.to_string(),
            DynSolValue::FixedBytes(word, size) => bytes(&word[..*size]),
            DynSolValue::Bytes(data) => bytes(data),
            DynSolValue::String(text) => solidity_string(text),
            DynSolValue::Tuple(tuple) | DynSolValue::CustomStruct { tuple, .. } => {
                return Some(format!("{}({})", self.type_name(kind, components), self.list(components, tuple, false)?));
            }
            DynSolValue::Array(items) | DynSolValue::FixedArray(items) => {
                let (inner, kind) = (kind.rsplit_once('[')?.0, self.type_name(kind, components));
                let name = format!("list{}", self.statements.len());
                let size = if kind.ends_with("[]") { format!(" = new {kind}({})", items.len()) } else { String::new() };
                self.statements.push(format!("{kind} memory {name}{size};"));
                for (index, item) in items.iter().enumerate() {
                    let item = self.value(inner, components, item, false)?;
                    self.statements.push(format!("{name}[{index}] = {item};"));
                }
                return Some(name);
            }
            _ => return None,
        };
        Some(if is_cast { format!("{kind}({plain})") } else { plain })
    }

    fn type_name(&mut self, kind: &str, components: &[Param]) -> String {
        let Some(dimensions) = kind.strip_prefix("tuple") else { return kind.to_owned() };
        let field =
            |(index, it): (usize, &Param)| format!("    {} field{index};\n", self.type_name(&it.ty, &it.components));
        let fields: String = components.iter().enumerate().map(field).collect();
        let index = self.structs.iter().position(|known| *known == fields).unwrap_or_else(|| {
            self.structs.push(fields);
            self.structs.len() - 1
        });
        format!("Tuple{}{dimensions}", index + 1)
    }
}

pub fn ether(wei: U256) -> String {
    if wei < U256::from(1_000_000_000_000_u64) || wei.bit_len() > 128 {
        return wei.to_string();
    }
    format!("{} ether", format_ether(wei).trim_end_matches('0').trim_end_matches('.'))
}

fn bytes(data: &[u8]) -> String {
    format!("hex\"{}\"", hex::encode(data))
}

/// `TipJar` gives `TIP_JAR`.
fn shouted(name: &str) -> String {
    let pairs = name.chars().zip([' '].into_iter().chain(name.chars()));
    let parts = pairs.map(|(letter, before)| match before.is_ascii_lowercase() && letter.is_ascii_uppercase() {
        true => format!("_{letter}"),
        false => letter.to_ascii_uppercase().to_string(),
    });
    parts.collect()
}
