//! From the blocks and edges that ran to the lines, branches and functions of the source.

mod accesses;
mod conditions;
mod evidence;
mod flow;
mod hits;
mod listing;
mod outline;
mod program;
mod stack;
mod tokens;
mod walk;

use std::collections::BTreeMap;

use sungari_model::{CodeId, Coverage, Edge};

use self::conditions::Condition;
use self::evidence::{FunctionEvidence, StatementEvidence};
use self::flow::Flow;
use self::hits::Hits;
use self::listing::{File, Item, Listing};
pub(crate) use self::outline::Outline;
use self::program::Program;
pub use self::stack::StackFrame;
pub(crate) use self::tokens::Span;
use crate::opcode::JUMPI;
use crate::{Contract, Source};

/// What the creation code or the deployed code of one contract means in source.
pub struct CodeMap {
    files: BTreeMap<u32, File>,
    conditions: Vec<Condition>,
    functions: BTreeMap<Item, FunctionEvidence>,
    statements: BTreeMap<Item, StatementEvidence>,
}

/// How much of one piece of code ran. Under the optimiser a count is an estimate, but for whether it is zero.
#[derive(Default)]
pub struct Measure<'a> {
    /// Every function and modifier that was compiled in, each with a name such as `Game.play`.
    pub functions: Vec<(Place<'a>, String, u64)>,
    pub statements: Vec<(Place<'a>, u64)>,
    /// One condition may be compiled to several of these.
    pub branches: Vec<SourceBranch<'a>>,
}

/// A part of a source file.
pub struct Place<'a> {
    pub source: &'a Source,
    /// Where it starts, counted from 1.
    pub line: usize,
    /// In bytes.
    pub span: Span,
}

/// A `JUMPI` that decides a condition of the source.
pub struct SourceBranch<'a> {
    pub condition: Place<'a>,
    /// The true side and the false side, each with how often it ran.
    pub sides: [(Edge, u64); 2],
    /// False if the code does not show which side is which. The taken one then comes first.
    pub is_truth_known: bool,
}

impl CodeMap {
    /// None without a source map, or without any of the sources.
    pub fn new(contract: &Contract, is_creation: bool) -> Option<Self> {
        let listing = Some(Listing::new(contract, is_creation)).filter(|listing| !listing.files.is_empty())?;
        let conditions = conditions::find(&listing);
        let statements = evidence::of_statements(&listing, &conditions);
        let functions = evidence::of_functions(&listing, contract);
        Some(Self { files: listing.files, conditions, functions, statements })
    }

    /// What `coverage` ran of this code, which it knows as `code`.
    pub fn measure(&self, code: CodeId, coverage: &Coverage) -> Measure<'_> {
        let mut measure = Measure::default();
        let hits = Hits { coverage, code };
        let mut counts = BTreeMap::new();
        for (&(file, index), evidence) in &self.functions {
            let outline = &self.files[&file].outline;
            let function = &outline.functions[index];
            let mut flow = Flow { hits, file, outline, evidence: &self.statements, counts: BTreeMap::new() };
            let name = function.full_name();
            measure.functions.push((self.place(file, &function.span), name, flow.function(function, evidence)));
            for (index, count) in flow.counts {
                measure.statements.push((self.place(file, &outline.statements[index].span), count));
                counts.insert((file, index), count);
            }
        }
        for condition in &self.conditions {
            // The `JUMPI` of a statement that never ran can only have run for another statement that shares it.
            let statement = self.files[&condition.file].outline.statement_around(&condition.span);
            let has_run = statement.and_then(|index| counts.get(&(condition.file, index))) != Some(&0);
            let outcomes = [true, false].map(|truth| hits.outcome(&condition.decision, truth));
            measure.branches.push(SourceBranch {
                condition: self.place(condition.file, &condition.span),
                sides: outcomes.map(|(edge, count)| (edge, if has_run { count } else { 0 })),
                is_truth_known: condition.decision.jumps_if_true.is_some(),
            });
        }
        measure
    }

    fn place(&self, file: u32, span: &Span) -> Place<'_> {
        let File { source, outline } = &self.files[&file];
        Place { source, line: outline.line(span.start), span: span.clone() }
    }
}

/// The program counters of the `JUMPI`s in code that has no source map. Data after the code is left out.
pub fn jump_counters(code: &[u8]) -> Vec<u32> {
    let program = Program::new(code, None);
    let reached = program.reached_from((0..program.blocks.len()).take(1));
    let jumps = program.instructions.iter().filter(|jump| jump.opcode == JUMPI && reached[jump.block]);
    jumps.map(|jump| jump.counter).collect()
}
