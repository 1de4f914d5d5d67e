//! The shape of `report.json`. Other tools read it, so a change that could break them needs a new version.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use sungari_model::{Relation, Transform};

use crate::Report;
use crate::account::Account;
use crate::reason::MissedBranch;
use crate::tally::{Count, Totals};

const VERSION: u64 = 1;

#[derive(Serialize)]
struct SavedReport<'a> {
    version: u64,
    seed: u64,
    strategy: &'a str,
    stats: SavedStats,
    findings: &'a [Account],
    relations: Vec<SavedRelation<'a>>,
    coverage: SavedCoverage<'a>,
    missed_branches: &'a [MissedBranch],
    uncalled_functions: &'a [String],
    blocked_hosts: &'a BTreeSet<String>,
}

#[derive(Serialize)]
struct SavedStats {
    actions: u64,
    transactions: u64,
    def_use_pairs: usize,
    seconds: f64,
}

#[derive(Serialize)]
struct SavedRelation<'a> {
    field: &'a str,
    contract: &'a str,
    function: &'a str,
    argument: &'a str,
    transform: SavedTransform<'a>,
    floor: Option<&'a str>,
    ceiling: Option<&'a str>,
    sentence: String,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum SavedTransform<'a> {
    Same,
    Scaled { power: u8 },
    Linear { factor: &'a str, offset: &'a str },
    Hashed,
    Timestamp,
    Choice,
    Unknown,
}

#[derive(Serialize)]
struct SavedCoverage<'a> {
    #[serde(flatten)]
    own: Totals,
    dependencies: Totals,
    files: Vec<SavedFile<'a>>,
    bytecode: Vec<SavedCode<'a>>,
}

#[derive(Serialize)]
struct SavedFile<'a> {
    path: &'a str,
    dependency: bool,
    #[serde(flatten)]
    totals: Totals,
}

#[derive(Serialize)]
struct SavedCode<'a> {
    code: String,
    contract: Option<&'a str>,
    edges: Count,
}

pub fn render(Report { run, tally, missed, accounts }: &Report) -> Result<String> {
    let files = tally.files.iter();
    let files = files.map(|(path, file)| SavedFile { path, dependency: file.is_dependency, totals: file.totals() });
    let bytecode = tally.unmapped.iter().map(|code| SavedCode {
        code: format!("{:016x}", code.code.0),
        contract: code.contract.as_deref(),
        edges: code.edges,
    });
    let report = SavedReport {
        version: VERSION,
        seed: run.seed,
        strategy: &run.strategy,
        stats: SavedStats {
            actions: run.stats.actions,
            transactions: run.stats.transactions,
            def_use_pairs: run.coverage.def_use.len(),
            seconds: (run.seconds * 1000.0).round() / 1000.0,
        },
        findings: accounts,
        relations: run.relations.iter().map(relation).collect(),
        coverage: SavedCoverage {
            own: tally.totals(false),
            dependencies: tally.totals(true),
            files: files.collect(),
            bytecode: bytecode.collect(),
        },
        missed_branches: missed,
        uncalled_functions: &run.uncalled,
        blocked_hosts: &run.blocked.hosts,
    };
    Ok(serde_json::to_string_pretty(&report)? + "\n")
}

fn relation(relation: &Relation) -> SavedRelation<'_> {
    SavedRelation {
        field: &relation.field,
        contract: &relation.contract,
        function: &relation.function,
        argument: &relation.argument,
        transform: match &relation.transform {
            Transform::Same => SavedTransform::Same,
            Transform::Scaled(power) => SavedTransform::Scaled { power: *power },
            Transform::Linear { factor, offset } => SavedTransform::Linear { factor, offset },
            Transform::Hashed => SavedTransform::Hashed,
            Transform::Timestamp => SavedTransform::Timestamp,
            Transform::Choice => SavedTransform::Choice,
            Transform::Unknown => SavedTransform::Unknown,
        },
        floor: relation.floor.as_deref(),
        ceiling: relation.ceiling.as_deref(),
        sentence: relation.to_string(),
    }
}
