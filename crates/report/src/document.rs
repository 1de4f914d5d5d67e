//! The shape of `report.json`, from which all other outputs are made. Other tools read it, so a change that could
//! break them needs a new version. A field that was added later has a default, so that older reports still open.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sungari_model::{Kind, Relation, Transform};

use crate::account::Account;
use crate::coverage::{Count, SavedCoverage};
use crate::reason::MissedBranch;
use crate::timeline::Sample;

pub const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Document {
    pub version: u64,
    #[serde(default)]
    pub app: String,
    /// The project's folder, as the replay commands name it.
    pub project: Option<String>,
    pub seed: u64,
    pub strategy: String,
    pub shard: Option<String>,
    /// Empty unless it is a merge.
    #[serde(default)]
    pub merged: Vec<MergedRun>,
    pub stats: SavedStats,
    pub findings: Vec<Account>,
    pub baseline: Option<Comparison>,
    /// The percentage of branches below which the run fails.
    pub fail_under: Option<f64>,
    pub relations: Vec<SavedRelation>,
    pub coverage: SavedCoverage,
    pub missed_branches: Vec<MissedBranch>,
    pub uncalled_functions: BTreeSet<String>,
    pub blocked_hosts: BTreeSet<String>,
    #[serde(default)]
    pub blocked_scripts: BTreeSet<String>,
    #[serde(default)]
    pub def_use: Vec<Flow>,
    #[serde(default)]
    pub timeline: Vec<Sample>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedStats {
    pub actions: u64,
    pub transactions: u64,
    pub def_use_pairs: usize,
    pub seconds: f64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MergedRun {
    pub shard: Option<String>,
    pub seed: u64,
    /// A hash of its report.
    pub id: String,
}

#[derive(Serialize, Deserialize)]
pub struct Comparison {
    /// The findings of the baseline that did not show.
    pub gone: Vec<KnownFinding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KnownFinding {
    pub id: String,
    pub kind: Kind,
    pub title: String,
}

/// The def-use pairs between two functions.
#[derive(Serialize, Deserialize)]
pub struct Flow {
    pub writer: String,
    pub reader: String,
    pub pairs: usize,
    /// Each pair as `CODE:COUNTER>CODE:COUNTER`, by which a merge counts it once.
    pub ids: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SavedRelation {
    pub field: String,
    pub contract: String,
    pub function: String,
    pub argument: String,
    pub transform: SavedTransform,
    pub floor: Option<String>,
    pub ceiling: Option<String>,
    pub sentence: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum SavedTransform {
    Same,
    Scaled { power: u8 },
    Linear { factor: String, offset: String },
    Hashed,
    Timestamp,
    Choice,
    Unknown,
}

impl Document {
    /// In words, if coverage is below `fail_under`.
    pub fn shortfall(&self) -> Option<String> {
        let Count { covered, total } = self.coverage.headline_branches();
        let percent = covered as f64 * 100.0 / total as f64;
        let least = self.fail_under.filter(|least| total > 0 && percent < *least)?;
        // Rounded down, so that it never looks like enough.
        let percent = (percent * 10.0).floor() / 10.0;
        Some(format!("Branch coverage is {percent}% ({covered} of {total}), below the {least}% of --fail-under"))
    }
}

impl From<Relation> for SavedRelation {
    fn from(relation: Relation) -> Self {
        let sentence = relation.to_string();
        let Relation { field, contract, function, argument, transform, floor, ceiling } = relation;
        let transform = match transform {
            Transform::Same => SavedTransform::Same,
            Transform::Scaled(power) => SavedTransform::Scaled { power },
            Transform::Linear { factor, offset } => SavedTransform::Linear { factor, offset },
            Transform::Hashed => SavedTransform::Hashed,
            Transform::Timestamp => SavedTransform::Timestamp,
            Transform::Choice => SavedTransform::Choice,
            Transform::Unknown => SavedTransform::Unknown,
        };
        Self { field, contract, function, argument, transform, floor, ceiling, sentence }
    }
}

/// To the millisecond.
pub fn rounded(seconds: f64) -> f64 {
    (seconds * 1000.0).round() / 1000.0
}
