//! Coverage as `report.json` holds it.

use std::collections::BTreeSet;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct SavedCoverage {
    #[serde(flatten)]
    pub own: Totals,
    pub dependencies: Totals,
    /// By path.
    pub files: Vec<SavedFile>,
    pub bytecode: Vec<SavedCode>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedFile {
    pub path: String,
    pub dependency: bool,
    #[serde(flatten)]
    pub totals: Totals,
    pub source: String,
    pub line_hits: Vec<(usize, u64)>,
    pub branch_hits: Vec<BranchHits>,
    pub function_hits: Vec<FunctionHits>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct BranchHits {
    pub line: usize,
    pub condition: String,
    /// The true side and the false side or, where the code does not show which is which, the taken one first.
    pub hits: [u64; 2],
    pub is_truth_known: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FunctionHits {
    pub name: String,
    pub line: usize,
    pub hits: u64,
}

/// Code that has no artifact, no source map or no source.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedCode {
    pub code: String,
    pub contract: Option<String>,
    pub edges: Count,
    /// The program counters of its `JUMPI`s, and of those that went each way.
    pub jumps: BTreeSet<u32>,
    pub taken: BTreeSet<u32>,
    pub not_taken: BTreeSet<u32>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Totals {
    pub lines: Count,
    pub branches: Count,
    pub functions: Count,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub covered: usize,
    pub total: usize,
}

impl SavedCoverage {
    pub fn new(files: Vec<SavedFile>, bytecode: Vec<SavedCode>) -> Self {
        let totals = |of_dependencies: bool| {
            let files = || files.iter().filter(|file| file.dependency == of_dependencies);
            let sum = |count: fn(&Totals) -> Count| files().map(|file| count(&file.totals)).sum();
            Totals { lines: sum(|it| it.lines), branches: sum(|it| it.branches), functions: sum(|it| it.functions) }
        };
        Self { own: totals(false), dependencies: totals(true), files, bytecode }
    }

    pub fn bytecode_edges(&self) -> Count {
        self.bytecode.iter().map(|code| code.edges).sum()
    }

    /// The branches of the project's own files. Only where it has none does other code stand in.
    pub fn headline_branches(&self) -> Count {
        if self.files.iter().any(|file| !file.dependency) {
            self.own.branches
        } else {
            [self.dependencies.branches, self.bytecode_edges()].into_iter().sum()
        }
    }
}

impl SavedFile {
    /// With the totals that its hits give.
    pub fn counted(self) -> Self {
        let totals = Totals {
            lines: Count::of(self.line_hits.iter().map(|(_, hits)| *hits)),
            branches: Count::of(self.branch_hits.iter().flat_map(|branch| branch.hits)),
            functions: Count::of(self.function_hits.iter().map(|function| function.hits)),
        };
        Self { totals, ..self }
    }
}

impl SavedCode {
    pub fn count(&self) -> Count {
        Count { covered: self.taken.len() + self.not_taken.len(), total: 2 * self.jumps.len() }
    }
}

impl Count {
    /// Takes for each item how often it ran.
    fn of(hits: impl Iterator<Item = u64>) -> Self {
        hits.map(|hits| Self { covered: (hits > 0).into(), total: 1 }).sum()
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            covered: a.covered.saturating_add(b.covered),
            total: a.total.saturating_add(b.total),
        })
    }
}
