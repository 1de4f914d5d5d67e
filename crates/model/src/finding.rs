use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Action, Claim, Kind, PageError, Scenario, Severity, Trace};

/// A bug that has shown again from a fresh start.
#[derive(Clone, Debug)]
pub struct Finding {
    /// Made from the kind and the cause, so that it is the same in every run.
    pub id: String,
    /// The ids that it may have had in other runs, where its cause has several signs.
    pub other_ids: BTreeSet<String>,
    pub kind: Kind,
    pub severity: Severity,
    /// What tells this bug from others of its kind. Empty where a page has at most one.
    pub cause: String,
    pub title: String,
    pub expected: String,
    pub happened: String,
    /// The actions by which a person can see it.
    pub steps: Vec<Action>,
    /// The other functions that it was met with.
    pub also_in: Vec<String>,
    pub case: Case,
    /// The call that it is about.
    pub trace: Option<Arc<Trace>>,
    pub error: Option<PageError>,
    pub claim: Option<Claim>,
    /// What was compared, such as the page after a rejection and after the twin that succeeded.
    pub screenshots: Vec<Screenshot>,
    /// Empty if the run ended before it was filmed.
    pub film: Vec<Still>,
}

impl Finding {
    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.other_ids)
    }
}

/// An experiment that can be run again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// From a fresh start to the state in which the experiment begins.
    pub scenario: Scenario,
    /// From a fresh start to a connected page, for a clean profile.
    pub entry: Vec<Action>,
    /// From a loaded page to a transaction, the click that sends it last. Empty for [`Probe::Watch`].
    pub steps: Vec<Action>,
    pub probe: Probe,
}

/// What an experiment changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Probe {
    /// Nothing: the scenario itself shows the bug.
    Watch,
    Rejected,
    EstimateFails,
    Reverted,
    Dropped,
    SpedUp,
    Cancelled,
    Reorganised,
    DoubleClick,
    OtherChain,
    OtherAccount,
    /// The page long after the transaction, against a reload.
    AfterTransaction,
    /// The page long after an account switch, against a reload.
    AfterSwitch,
    /// Numbers as people type them.
    Typing,
    /// The amounts that the page fills in itself.
    Maximum,
}

#[derive(Clone, Debug)]
pub struct Screenshot {
    /// A word or two that can be part of a file name, such as `before` or `success-twin`.
    pub name: String,
    pub png: Vec<u8>,
}

/// The window just before one of a finding's steps, or after the last.
#[derive(Clone, Debug)]
pub struct Still {
    /// A position in [`Finding::steps`], or None for the end.
    pub step: Option<usize>,
    pub jpeg: Vec<u8>,
    /// Where the step's control is.
    pub mark: Option<Area>,
    /// The transactions that the step asked for, and whether the chain mined each.
    pub calls: Vec<(Arc<Trace>, bool)>,
}

/// A part of the window, in fractions of its width and height.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}
