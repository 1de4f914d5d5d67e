//! Coverage by source file, over all the contracts that a file was compiled into.

use std::collections::BTreeMap;
use std::iter::Sum;

use serde::Serialize;
use sungari_model::{CodeId, Edge};

#[derive(Default)]
pub struct Tally {
    /// By path.
    pub files: BTreeMap<String, FileTally>,
    pub unmapped: Vec<UnmappedCode>,
}

#[derive(Default)]
pub struct FileTally {
    pub is_dependency: bool,
    /// How often each ran, by its line and its offset.
    pub statements: BTreeMap<(usize, usize), u64>,
    /// By the offsets of the condition.
    pub branches: BTreeMap<(usize, usize), Branch>,
    /// By offset.
    pub functions: BTreeMap<usize, Function>,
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

pub struct Function {
    pub name: String,
    pub line: usize,
    pub hits: u64,
}

/// Code that has no artifact, no source map or no source.
pub struct UnmappedCode {
    pub code: CodeId,
    pub contract: Option<String>,
    pub edges: Count,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Totals {
    pub lines: Count,
    pub branches: Count,
    pub functions: Count,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Count {
    pub covered: usize,
    pub total: usize,
}

impl Tally {
    /// Of the project's own files, or of its dependencies.
    pub fn totals(&self, of_dependencies: bool) -> Totals {
        let files = self.files.values().filter(|file| file.is_dependency == of_dependencies);
        let totals: Vec<Totals> = files.map(FileTally::totals).collect();
        let sum = |count: fn(&Totals) -> Count| totals.iter().map(count).sum();
        Totals { lines: sum(|file| file.lines), branches: sum(|file| file.branches), functions: sum(|f| f.functions) }
    }

    pub fn bytecode_edges(&self) -> Count {
        self.unmapped.iter().map(|code| code.edges).sum()
    }

    /// The branches of the project's own files. Only where it has none does other code stand in.
    pub fn headline_branches(&self) -> Count {
        if self.files.values().any(|file| !file.is_dependency) {
            self.totals(false).branches
        } else {
            [self.totals(true).branches, self.bytecode_edges()].into_iter().sum()
        }
    }
}

impl FileTally {
    /// How often each line ran. A line stands for the first statement on it, or else for the first condition.
    pub fn lines(&self) -> BTreeMap<usize, u64> {
        let statements = self.statements.iter().map(|((line, _), hits)| (*line, *hits));
        let conditions =
            self.branches.values().map(|branch| (branch.line, branch.sides[0].hits + branch.sides[1].hits));
        let mut lines = BTreeMap::new();
        for (line, hits) in statements.chain(conditions) {
            lines.entry(line).or_insert(hits);
        }
        lines
    }

    pub fn totals(&self) -> Totals {
        Totals {
            lines: Count::of(self.lines().values().map(|hits| *hits > 0)),
            branches: Count::of(self.branches.values().flat_map(|branch| &branch.sides).map(|side| side.hits > 0)),
            functions: Count::of(self.functions.values().map(|function| function.hits > 0)),
        }
    }
}

impl Count {
    /// Takes for each item whether it is covered.
    pub fn of(items: impl Iterator<Item = bool>) -> Self {
        items.map(|is_covered| Self { covered: is_covered.into(), total: 1 }).sum()
    }
}

impl Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self { covered: a.covered + b.covered, total: a.total + b.total })
    }
}
