//! Coverage by source file, over all the contracts that a file was compiled into.

use std::collections::BTreeMap;

use sungari_model::Edge;

use crate::coverage::{BranchHits, FunctionHits, SavedCode, SavedCoverage, SavedFile};
use crate::text::one_line;

#[derive(Default)]
pub struct Tally<'a> {
    /// By path.
    pub files: BTreeMap<String, FileTally<'a>>,
    pub unmapped: Vec<SavedCode>,
}

#[derive(Default)]
pub struct FileTally<'a> {
    pub is_dependency: bool,
    pub source: &'a str,
    /// How often each ran, by its line and its offset.
    pub statements: BTreeMap<(usize, usize), u64>,
    /// By the offsets of the condition.
    pub branches: BTreeMap<(usize, usize), Branch>,
    /// By offset.
    pub functions: BTreeMap<usize, FunctionHits>,
}

#[derive(Default)]
pub struct Branch {
    pub line: usize,
    pub condition: String,
    pub is_truth_known: bool,
    pub sides: [Side; 2],
}

#[derive(Default)]
pub struct Side {
    /// One for each time that the condition was compiled.
    pub edges: Vec<Edge>,
    pub hits: u64,
}

impl Tally<'_> {
    pub fn saved(&self) -> SavedCoverage {
        let files = self.files.iter().map(|(path, file)| SavedFile {
            path: path.clone(),
            dependency: file.is_dependency,
            source: file.source.to_owned(),
            line_hits: file.lines().into_iter().collect(),
            branch_hits: file.branches.values().map(Branch::saved).collect(),
            function_hits: file.functions.values().cloned().collect(),
            ..SavedFile::default()
        });
        SavedCoverage::new(files.map(SavedFile::counted).collect(), self.unmapped.clone())
    }
}

impl FileTally<'_> {
    /// How often each line ran. A line stands for the first statement on it, or else for the first condition.
    fn lines(&self) -> BTreeMap<usize, u64> {
        let statements = self.statements.iter().map(|((line, _), hits)| (*line, *hits));
        let conditions =
            self.branches.values().map(|branch| (branch.line, branch.sides[0].hits + branch.sides[1].hits));
        let mut lines = BTreeMap::new();
        for (line, hits) in statements.chain(conditions) {
            lines.entry(line).or_insert(hits);
        }
        lines
    }
}

impl Branch {
    pub fn saved(&self) -> BranchHits {
        let hits = self.sides.each_ref().map(|side| side.hits);
        BranchHits { line: self.line, condition: one_line(&self.condition), hits, is_truth_known: self.is_truth_known }
    }
}
