//! The branches that were missed, and why, in words.

use std::collections::BTreeMap;

use serde::Serialize;
use sungari_model::{Edge, Miss};

use crate::tally::Tally;
use crate::text::one_line;

/// One side of a condition that never ran.
#[derive(Serialize)]
pub struct MissedBranch {
    pub file: String,
    pub line: usize,
    pub condition: String,
    pub side: &'static str,
    pub reason: &'static str,
    pub explanation: String,
    pub dependency: bool,
    /// The lower, the more the reason tells a reader.
    #[serde(skip)]
    pub rank: u8,
}

/// In the order of files and lines.
pub fn missed_branches(tally: &Tally, misses: &BTreeMap<Edge, Miss>) -> Vec<MissedBranch> {
    let mut missed = Vec::new();
    for (path, file) in &tally.files {
        for branch in file.branches.values() {
            let names = if branch.is_truth_known { ["true", "false"] } else { ["taken", "not-taken"] };
            for (side, name) in branch.sides.iter().zip(names).filter(|(side, _)| side.hits == 0) {
                let reasons = side.edges.iter().filter_map(|edge| misses.get(edge)).map(describe);
                let (rank, reason, explanation) = reasons.min().unwrap_or_else(|| describe(&Miss::Behind));
                missed.push(MissedBranch {
                    file: path.clone(),
                    line: branch.line,
                    condition: one_line(&branch.condition),
                    side: name,
                    reason,
                    explanation,
                    dependency: file.is_dependency,
                    rank,
                });
            }
        }
    }
    missed
}

/// A rank, a stable name and a sentence. What was learnt at a branch outranks never having got there.
fn describe(miss: &Miss) -> (u8, &'static str, String) {
    match miss {
        Miss::Unproved => {
            (0, "unproved", "A plan reaches it, but the run ended before the browser played that plan.".into())
        }
        Miss::Clamped { field, limit } => (1, "clamped", format!("The page limits the field '{field}' to {limit}.")),
        Miss::PageSupplied { argument } => (2, "page-supplied", format!("The page itself supplies {argument}.")),
        Miss::PageRefused => (3, "page-refused", "The page would not send the call that reaches it.".into()),
        Miss::Role => (4, "role", "It needs a sender that is none of the wallet's accounts.".into()),
        Miss::NoInput => (5, "no-input", "No input of any call reaches the condition.".into()),
        Miss::Unsolved => (6, "unsolved", "The search found no way to it.".into()),
        Miss::NoControl => (7, "no-control", "No control calls a function that leads to it.".into()),
        Miss::Behind => (8, "behind", "The condition never ran, as it lies behind another missed branch.".into()),
    }
}
