//! The steps of `[[setup]]` and of `search.first`.

use std::fmt;

use alloy_primitives::U256;
use anyhow::{Error, Result, bail, ensure};
use serde::Deserialize;

use super::values::{self, Literal};

#[derive(Clone, Debug)]
pub struct Step {
    /// None for a step that was recognised.
    pub line: Option<usize>,
    pub kind: StepKind,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Command(String),
    Transaction(Transaction),
}

#[derive(Clone, Debug)]
pub struct Transaction {
    pub contract: String,
    pub target: Target,
    pub at: Option<String>,
    pub args: Vec<Literal>,
    pub value: U256,
    pub from: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Target {
    Constructor,
    /// A name, or a whole signature.
    Function(String),
}

/// What a person must do before the app can be used, such as logging in.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "FirstTable")]
pub enum FirstStep {
    Click { control: String },
    Fill { field: String, text: String },
    Open { url: String },
    Press { key: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[setup]] table")]
pub struct StepTable {
    command: Option<String>,
    deploy: Option<String>,
    call: Option<String>,
    at: Option<String>,
    args: Option<Literal>,
    #[serde(default, deserialize_with = "values::wei")]
    value: Option<U256>,
    from: Option<Literal>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a step such as { click = \"Log in\" }")]
struct FirstTable {
    click: Option<String>,
    fill: Option<String>,
    text: Option<Literal>,
    open: Option<String>,
    press: Option<String>,
}

impl TryFrom<StepTable> for StepKind {
    type Error = Error;

    fn try_from(table: StepTable) -> Result<Self> {
        let StepTable { command, deploy, call, at, args, value, from } = table;
        let (contract, target) = match (command, deploy, call) {
            (Some(command), None, None) => {
                ensure!(
                    at.is_none() && args.is_none() && value.is_none() && from.is_none(),
                    "`at`, `args`, `value` and `from` are for `deploy` and `call`; a `command` takes no other key"
                );
                return Ok(Self::Command(command));
            }
            (None, Some(contract), None) => (contract.trim().to_owned(), Target::Constructor),
            (None, None, Some(call)) => match call.trim().rsplit_once('.') {
                Some((contract, function)) => (contract.to_owned(), Target::Function(function.replace(' ', ""))),
                None => bail!("`call` needs a contract and a function, such as \"Game.start\""),
            },
            _ => bail!("a set-up step has exactly one of `command`, `deploy` and `call`; start each with [[setup]]"),
        };
        Ok(Self::Transaction(Transaction {
            contract: contract.replace('\\', "/"),
            target,
            at,
            args: args.map(Literal::into_list).unwrap_or_default(),
            value: value.unwrap_or_default(),
            from: from.map(Literal::into_text).transpose()?,
        }))
    }
}

impl TryFrom<FirstTable> for FirstStep {
    type Error = Error;

    fn try_from(table: FirstTable) -> Result<Self> {
        Ok(match (table.click, table.fill, table.text, table.open, table.press) {
            (Some(control), None, None, None, None) => Self::Click { control },
            (None, Some(field), Some(text), None, None) => Self::Fill { field, text: text.into_text()? },
            (None, None, None, Some(url), None) => Self::Open { url },
            (None, None, None, None, Some(key)) => Self::Press { key },
            _ => bail!("a step of `first` has exactly one of `click`, `open`, `press`, or `fill` with `text`"),
        })
    }
}

impl fmt::Display for Step {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            StepKind::Command(command) => write!(formatter, "`{}`", command.trim()),
            StepKind::Transaction(Transaction { contract, target, .. }) => match target {
                Target::Constructor => write!(formatter, "deploy {contract}"),
                Target::Function(function) => write!(formatter, "call {contract}.{function}"),
            },
        }
    }
}
