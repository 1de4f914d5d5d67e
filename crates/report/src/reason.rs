//! The branches that were missed, and why, in words.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sungari_model::{Edge, Miss};

use crate::coverage::BranchHits;
use crate::tally::Tally;

/// One side of a condition that never ran.
#[derive(Clone, Serialize, Deserialize)]
pub struct MissedBranch {
    pub file: String,
    pub line: usize,
    pub condition: String,
    pub side: String,
    pub reason: Reason,
    pub explanation: String,
    pub dependency: bool,
}

/// The earlier, the more it tells a reader: what was learnt at a branch outranks never having got there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Unproved,
    Clamped,
    PageSupplied,
    PageRefused,
    Role,
    NoInput,
    Unsolved,
    NoControl,
    Behind,
}

/// In the order of files and lines.
pub fn missed_branches(tally: &Tally, misses: &BTreeMap<Edge, Miss>) -> Vec<MissedBranch> {
    let mut missed = Vec::new();
    for (path, file) in &tally.files {
        for branch in file.branches.values() {
            missed.extend(missed_sides(path, file.is_dependency, &branch.saved(), |side| {
                branch.sides[side].edges.iter().filter_map(|edge| misses.get(edge)).map(describe).min()
            }));
        }
    }
    missed
}

/// `why` gives the reason for side 0 or 1, if one is known.
pub fn missed_sides(
    path: &str,
    dependency: bool,
    branch: &BranchHits,
    why: impl Fn(usize) -> Option<(Reason, String)>,
) -> impl Iterator<Item = MissedBranch> {
    (0..2).filter(|side| branch.hits[*side] == 0).map(move |side| {
        let (reason, explanation) = why(side).unwrap_or_else(|| describe(&Miss::Behind));
        let (file, line, condition) = (path.to_owned(), branch.line, branch.condition.clone());
        MissedBranch { file, line, condition, side: side_name(branch, side).into(), reason, explanation, dependency }
    })
}

pub fn side_name(branch: &BranchHits, side: usize) -> &'static str {
    (if branch.is_truth_known { ["true", "false"] } else { ["taken", "not-taken"] })[side]
}

fn describe(miss: &Miss) -> (Reason, String) {
    match miss {
        Miss::Unproved => {
            (Reason::Unproved, "A plan reaches it, but the run ended before the browser played that plan.".into())
        }
        Miss::Clamped { field, limit } => (Reason::Clamped, format!("The page limits the field '{field}' to {limit}.")),
        Miss::PageSupplied { argument } => (Reason::PageSupplied, format!("The page itself supplies {argument}.")),
        Miss::PageRefused => (Reason::PageRefused, "The page would not send the call that reaches it.".into()),
        Miss::Role => (Reason::Role, "It needs a sender that is none of the wallet's accounts.".into()),
        Miss::NoInput => (Reason::NoInput, "No input of any call reaches the condition.".into()),
        Miss::Unsolved => (Reason::Unsolved, "The search found no way to it.".into()),
        Miss::NoControl => (Reason::NoControl, "No control calls a function that leads to it.".into()),
        Miss::Behind => (Reason::Behind, "The condition never ran, as it lies behind another missed branch.".into()),
    }
}
