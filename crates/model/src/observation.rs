use std::sync::Arc;

use serde::Deserialize;

use crate::{Page, Trace};

/// What followed an action.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    pub effect: Effect,
    /// Whether the page was loaded anew.
    pub is_load: bool,
    /// The page once it had settled.
    pub page: Arc<Page>,
    pub transcript: Vec<TextChange>,
    pub dialogs: Vec<Dialog>,
    pub errors: Vec<PageError>,
    /// The JSON-RPC methods that the page asked for, in order.
    pub methods: Vec<String>,
    /// The contract code that the page ran, in order.
    pub executions: Vec<Execution>,
    /// How many messages the wallet signed while it was on another chain than the DApp's.
    pub foreign_signatures: usize,
    /// The chains that the page asked the wallet to switch to.
    pub asked_chains: Vec<u64>,
}

/// Whether an action could be done. A page that refuses or hangs is a result, not an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    #[default]
    Done,
    Missing,
    Disabled,
    /// The page did not settle within the cap in real time, so the observation proves nothing.
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct TextChange {
    /// Virtual milliseconds since the action began.
    pub after: u64,
    pub line: String,
    /// False if the line went.
    pub came: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Dialog {
    pub kind: DialogKind,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
}

/// An uncaught exception or an unhandled rejection.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct PageError {
    pub message: String,
    pub stack: String,
}

/// One run of the EVM that the page asked for.
#[derive(Clone, Debug)]
pub struct Execution {
    pub purpose: Purpose,
    pub trace: Arc<Trace>,
    pub circumstance: Circumstance,
}

impl Execution {
    /// Whether it counts for coverage.
    pub fn counts(&self) -> bool {
        self.purpose != Purpose::Unsent && matches!(self.circumstance, Circumstance::Plain | Circumstance::Starved)
    }
}

/// What an oracle must know before it blames the DApp for an outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Circumstance {
    #[default]
    Plain,
    /// A fate decided the outcome. It counts for no coverage.
    Forced,
    /// It ran on another chain than the DApp's.
    OtherChain,
    /// It ran out of the gas that the page had set, and would have succeeded with more.
    Starved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Call,
    Estimate,
    /// A transaction that the chain mined, whether it succeeded or not.
    Transaction,
    /// A transaction that was rejected in the wallet or refused by the node. Its trace is the wallet's preview of it,
    /// and counts for no coverage.
    Unsent,
}
