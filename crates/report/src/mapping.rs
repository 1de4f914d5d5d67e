//! Pairs each piece of code with its sources, and adds up what ran of it.

use std::collections::{BTreeMap, BTreeSet};

use sungari_artifacts::{Artifacts, CodeMap, Measure, Place, jump_counters};
use sungari_model::{CodeId, Coverage, Edge, Location};

use crate::RunCode;
use crate::coverage::{FunctionHits, SavedCode};
use crate::tally::{Branch, FileTally, Tally};

pub struct Mapping {
    codes: BTreeMap<CodeId, MappedCode>,
}

struct MappedCode {
    is_creation: bool,
    meaning: Meaning,
}

enum Meaning {
    Source(CodeMap),
    Bytecode { contract: Option<String>, jumps: Vec<u32> },
}

/// Counts branches for live progress, as the report's headline will.
pub struct BranchCounter(Mapping);

impl BranchCounter {
    pub fn new(codes: &[RunCode], artifacts: &Artifacts) -> Self {
        Self(Mapping::new(codes, artifacts))
    }

    /// The sides of branches that are covered, and that there are. It takes time in proportion to the sources.
    pub fn count(&self, coverage: &Coverage) -> (usize, usize) {
        let branches = self.0.tally(coverage).saved().headline_branches();
        (branches.covered, branches.total)
    }
}

impl Mapping {
    pub fn new(codes: &[RunCode], artifacts: &Artifacts) -> Self {
        let map = |code: &RunCode| {
            let contract = artifacts.identify(&code.bytes, code.is_creation);
            let meaning = match contract.and_then(|contract| CodeMap::new(contract, code.is_creation)) {
                Some(map) => Meaning::Source(map),
                None => Meaning::Bytecode {
                    contract: contract.map(|contract| contract.name.clone()),
                    jumps: jump_counters(&code.bytes),
                },
            };
            (code.id, MappedCode { is_creation: code.is_creation, meaning })
        };
        Self { codes: codes.iter().map(map).collect() }
    }

    pub fn tally(&self, coverage: &Coverage) -> Tally<'_> {
        let mut jumps_run: BTreeMap<CodeId, BTreeSet<u32>> = BTreeMap::new();
        for edge in coverage.edges.keys() {
            jumps_run.entry(edge.at.code).or_default().insert(edge.at.counter);
        }
        let mut tally = Tally::default();
        for (&code, MappedCode { is_creation, meaning }) in &self.codes {
            // A constructor that only the set-up ran was never within the page's reach.
            if *is_creation && !coverage.blocks.contains_key(&Location { code, counter: 0 }) {
                continue;
            }
            match meaning {
                Meaning::Source(map) => add(&mut tally, map.measure(code, coverage)),
                Meaning::Bytecode { contract, jumps } => {
                    // Reading the code misses what only a computed jump leads to.
                    let mut all = jumps_run.remove(&code).unwrap_or_default();
                    all.extend(jumps);
                    let went = |taken| {
                        let has = |&counter: &u32| coverage.has(Edge { at: Location { code, counter }, taken });
                        all.iter().copied().filter(has).collect()
                    };
                    let (code, contract) = (format!("{:016x}", code.0), contract.clone());
                    let (taken, not_taken) = (went(true), went(false));
                    let saved = SavedCode { code, contract, jumps: all, taken, not_taken, ..SavedCode::default() };
                    tally.unmapped.push(SavedCode { edges: saved.count(), ..saved });
                }
            }
        }
        tally
    }
}

fn add<'a>(tally: &mut Tally<'a>, measure: Measure<'a>) {
    for (place, name, hits) in measure.functions {
        let new = || FunctionHits { name, line: place.line, hits: 0 };
        file(tally, &place).functions.entry(place.span.start).or_insert_with(new).hits += hits;
    }
    for (place, hits) in measure.statements {
        *file(tally, &place).statements.entry((place.line, place.span.start)).or_default() += hits;
    }
    for copy in measure.branches {
        let Place { source, line, span } = &copy.condition;
        let new = || Branch { line: *line, condition: source.excerpt(span).to_owned(), ..Branch::default() };
        let branch = file(tally, &copy.condition).branches.entry((span.start, span.end)).or_insert_with(new);
        // A copy whose sides cannot be told apart says nothing about which side of the other copies ran.
        if copy.is_truth_known && !branch.is_truth_known {
            *branch = Branch { is_truth_known: true, ..new() };
        }
        if copy.is_truth_known == branch.is_truth_known {
            for (side, (edge, hits)) in branch.sides.iter_mut().zip(copy.sides) {
                side.edges.push(edge);
                side.hits += hits;
            }
        }
    }
}

fn file<'a, 'b>(tally: &'b mut Tally<'a>, place: &Place<'a>) -> &'b mut FileTally<'a> {
    let source = place.source.text().unwrap_or_default();
    let new = || FileTally { is_dependency: place.source.is_dependency(), source, ..FileTally::default() };
    tally.files.entry(place.source.path.clone()).or_insert_with(new)
}
