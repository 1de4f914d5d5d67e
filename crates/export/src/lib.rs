//! Scenarios as tests that run without Sungari.
//!
//! A scenario is played once more, and its [`Recording`] gives the real labels, calls and times. The project's set-up
//! becomes a list of steps that take each contract's code from the artifacts when the test runs.

mod catalog;
mod files;
pub mod foundry;
pub mod playwright;
mod recording;
mod secrets;
mod set_up;
mod suite;
mod text;
mod toolchain;

use std::path::Path;

use sungari_artifacts::Artifacts;
use sungari_model::{Finding, Trace};
use sungari_node::Node;
use sungari_project::Config;

pub use crate::files::Export;
pub use crate::recording::Recording;
pub use crate::suite::select;

/// The project that the tests are for.
pub struct Context<'a> {
    pub config: &'a Config,
    pub artifacts: &'a Artifacts,
    /// As a scenario finds it at its start.
    pub node: &'a Node,
    /// The copy of the project on which its commands have run, if it has any.
    pub copy: Option<&'a Path>,
    /// The folder for the tests, as an absolute path without links.
    pub out: &'a Path,
}

/// What becomes one file of tests.
pub enum Subject<'a> {
    /// With the recording of its steps.
    Finding(&'a Finding, &'a Recording),
    /// Each scenario, and the same on another seed and a little later. What differs between the two is not asserted.
    Suite(&'a [(Recording, Recording)]),
}

impl Subject<'_> {
    /// For files. It holds nothing that a page or a contract has chosen.
    fn name(&self) -> String {
        match self {
            Self::Finding(finding, _) => format!("{}-{}", finding.kind.name(), finding.id),
            Self::Suite(_) => "regression".to_owned(),
        }
    }

    fn recordings(&self) -> Vec<&Recording> {
        match self {
            Self::Finding(_, recording) => vec![recording],
            Self::Suite(tests) => tests.iter().map(|(recording, _)| recording).collect(),
        }
    }

    fn traces(&self) -> Vec<&Trace> {
        match self {
            Self::Finding(finding, recording) => recording.traces().chain(finding.trace.as_deref()).collect(),
            Self::Suite(tests) => tests.iter().flat_map(|(recording, _)| recording.traces()).collect(),
        }
    }

    /// The comment at the top of the file, which both languages write alike.
    fn preface(&self) -> String {
        let lines = match self {
            Self::Finding(Finding { kind, id, title, expected, happened, .. }, _) => vec![
                format!("{} [{id}]: {title}", kind.name()),
                format!("Expected: {expected}"),
                format!("Happened: {happened}"),
                "This test fails until that is fixed.".to_owned(),
            ],
            Self::Suite(_) => vec!["These tests fail when a transaction or its outcome changes.".to_owned()],
        };
        lines.iter().map(|line| text::comment(line) + "\n").collect()
    }
}

impl Context<'_> {
    /// Such as `Pool.swap(amountIn: 2000000) from 0xf39F…2266`.
    fn describe(&self, trace: &Trace) -> String {
        let codes = self.node.chain().codes();
        self.artifacts.describe_call(trace, &|id| codes.get(id).map(|code| code.bytes.clone()))
    }

    /// The function's name, or else its selector.
    fn function_name(&self, trace: &Trace) -> String {
        let selector = trace.call.selector();
        let mut functions = self.artifacts.contracts().iter().flat_map(|contract| contract.abi.functions());
        match functions.find(|function| Some(function.selector()) == selector) {
            _ if trace.call.to.is_none() => "constructor".to_owned(),
            Some(function) => function.name.clone(),
            None => selector.map_or("0x".to_owned(), |selector| selector.to_string()),
        }
    }

    /// The functions that a scenario sends, as the title of its test.
    fn title(&self, recording: &Recording) -> String {
        const MOST: usize = 5;
        let mut names = Vec::new();
        for name in recording.steps.iter().flat_map(|step| step.mined()).map(|it| self.function_name(&it.trace)) {
            if !names.contains(&name) && names.len() < MOST {
                names.push(name);
            }
        }
        if names.is_empty() { "no transaction".to_owned() } else { names.join(", ") }
    }
}
