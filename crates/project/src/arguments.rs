//! Turns the `args` of a step into ABI values.

use alloy_dyn_abi::{DynSolType, DynSolValue, Specifier};
use alloy_json_abi::Param;
use alloy_primitives::Address;
use anyhow::{Context, Result, bail, ensure};

use crate::config::{Literal, spell_units};

/// Finds the address that a piece of text names.
pub type Lookup<'a> = &'a dyn Fn(&str) -> Result<Address>;

pub fn encode(parameters: &[Param], args: &[Literal], lookup: Lookup) -> Result<Vec<u8>> {
    let describe = |parameter: &Param| format!("{} {}", parameter.selector_type(), parameter.name).trim().to_owned();
    ensure!(
        parameters.len() == args.len(),
        "it takes ({}), but `args` has {}",
        parameters.iter().map(describe).collect::<Vec<_>>().join(", "),
        args.len()
    );
    let values = parameters.iter().zip(args).enumerate().map(|(index, (parameter, literal))| {
        coerce(&parameter.resolve()?, literal, lookup)
            .with_context(|| format!("argument {} ({})", index + 1, describe(parameter)))
    });
    Ok(DynSolValue::Tuple(values.collect::<Result<_>>()?).abi_encode_params())
}

fn coerce(kind: &DynSolType, literal: &Literal, lookup: Lookup) -> Result<DynSolValue> {
    use DynSolType::{Array, CustomStruct, FixedArray, Tuple};

    let each = |kinds: Vec<&DynSolType>, items: &[Literal]| -> Result<Vec<DynSolValue>> {
        ensure!(kinds.len() == items.len(), "expected {} values, not {}", kinds.len(), items.len());
        kinds.into_iter().zip(items).map(|(kind, item)| coerce(kind, item, lookup)).collect()
    };
    Ok(match (kind, literal) {
        (Array(item), Literal::List(items)) => DynSolValue::Array(each(vec![item; items.len()], items)?),
        (FixedArray(item, length), Literal::List(items)) => {
            ensure!(*length == items.len(), "expected {length} values, not {}", items.len());
            DynSolValue::FixedArray(each(vec![item; *length], items)?)
        }
        (Tuple(tuple) | CustomStruct { tuple, .. }, Literal::List(items)) => {
            DynSolValue::Tuple(each(tuple.iter().collect(), items)?)
        }
        (CustomStruct { prop_names, tuple, .. }, Literal::Table(fields)) => {
            let items: Option<Vec<_>> = prop_names.iter().map(|name| fields.get(name).cloned()).collect();
            let items = items.filter(|items| items.len() == fields.len());
            let items = items.with_context(|| format!("its fields are {}", prop_names.join(", ")))?;
            DynSolValue::Tuple(each(tuple.iter().collect(), &items)?)
        }
        (Array(_) | FixedArray(..) | Tuple(_) | CustomStruct { .. }, _) => bail!("expected a list in [brackets]"),
        (_, single) => coerce_text(kind, &single.clone().into_text()?, lookup)?,
    })
}

fn coerce_text(kind: &DynSolType, text: &str, lookup: Lookup) -> Result<DynSolValue> {
    let (spelling, cure) = match kind {
        DynSolType::String => return Ok(DynSolValue::String(text.to_owned())),
        DynSolType::Address => return lookup(text).map(DynSolValue::Address),
        DynSolType::Bool => (Some(text.trim().to_lowercase()), "true or false"),
        DynSolType::Uint(_) | DynSolType::Int(_) => {
            (Some(spell_units(text)), "a whole number that fits, or an amount such as \"1.5 ether\"")
        }
        // Without the prefix, a decimal number would pass for hex.
        _ => {
            (Some(text.trim().to_lowercase()).filter(|text| text.starts_with("0x")), "\"0x\" and two hex digits a byte")
        }
    };
    let value = spelling.and_then(|text| kind.coerce_str(&text).ok());
    value.with_context(|| format!("{text:?} is no {kind}; write {cure}"))
}
