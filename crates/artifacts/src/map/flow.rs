//! Decides which statements ran, by following a function's control flow in the source.
//!
//! A proof counts on its own. A hint counts only if the flow can have got to its statement. A statement that the
//! optimiser left with no code counts if the flow must have got to it.

use std::collections::BTreeMap;

use sungari_model::{CodeId, Coverage, Edge, Location};

use super::evidence::{FunctionEvidence, Side, StatementEvidence};
use super::listing::Item;
use super::outline::{Function, Kind, Outline};

pub struct Flow<'a> {
    pub coverage: &'a Coverage,
    pub code: CodeId,
    pub file: u32,
    pub outline: &'a Outline,
    pub evidence: &'a BTreeMap<Item, StatementEvidence>,
    /// How often each statement ran. One of which nothing can be known is absent.
    pub hits: BTreeMap<usize, u64>,
}

/// How often the flow got to a place.
#[derive(Clone, Copy)]
struct Reach {
    at_most: u64,
    /// None where no branch in the bytecode tells.
    surely: Option<u64>,
}

impl Reach {
    fn exactly(times: u64) -> Self {
        Self { at_most: times, surely: Some(times) }
    }

    fn at_most(times: u64) -> Self {
        Self { at_most: times, surely: None }
    }

    fn plus(self, other: Self) -> Self {
        let surely = self.surely.zip(other.surely).map(|(one, other)| one + other);
        Self { at_most: self.at_most.saturating_add(other.at_most), surely }
    }
}

impl Flow<'_> {
    /// Fills in the hits of the function's statements, and returns its own.
    pub fn function(&mut self, function: &Function, evidence: &FunctionEvidence) -> u64 {
        let dispatched = evidence.dispatch.map_or(0, |side| self.edge(side));
        let reach = match (evidence.is_only_dispatched, function.has_modifiers) {
            (true, false) => Reach::exactly(dispatched),
            (true, true) => Reach::at_most(dispatched),
            (false, _) => Reach::at_most(u64::MAX),
        };
        self.forward(&function.body, reach);
        let has_run = self.backward(&function.body);
        let entered = match function.statements.clone().find_map(|index| self.hits.get(&index)) {
            Some(hits) => (*hits).max(has_run.into()),
            None => self.most(&evidence.blocks),
        };
        if evidence.is_only_dispatched { dispatched } else { dispatched.max(entered) }
    }

    fn forward(&mut self, statements: &[usize], reach: Reach) -> Reach {
        statements.iter().fold(reach, |reach, index| self.statement(*index, reach))
    }

    /// Returns how often the flow went on to the next statement.
    fn statement(&mut self, index: usize, reach: Reach) -> Reach {
        let statement = &self.outline.statements[index];
        if statement.kind == Kind::Placeholder {
            return Reach::at_most(reach.at_most);
        }
        let nothing = StatementEvidence::default();
        let evidence = self.evidence.get(&(self.file, index)).unwrap_or(&nothing);
        let hinted = self.most(&evidence.hints).min(reach.at_most);
        let (hits, at_most) = if evidence.is_anchored {
            let hits = hinted.max(self.most(&evidence.proofs));
            (Some(hits), hits)
        } else if evidence.hints.is_empty() || reach.surely == Some(0) {
            (reach.surely, reach.at_most)
        } else {
            (Some(hinted), reach.at_most)
        };
        self.hits.extend(hits.map(|hits| (index, hits)));

        let side = |truth: bool| {
            let edges = evidence.truths.iter().map(|(counter, taken)| self.edge((*counter, *taken == truth)));
            match edges.reduce(u64::saturating_add) {
                // The edges may have run for another statement that shares them.
                Some(_) if at_most == 0 => Reach::exactly(0),
                Some(times) => Reach::exactly(times),
                None => Reach::at_most(at_most),
            }
        };
        let (if_true, if_false) = (side(true), side(false));
        match statement.kind {
            Kind::Exit => Reach::exactly(0),
            Kind::Check => if_true,
            Kind::If => self.forward(&statement.arms[0], if_true).plus(self.forward(&statement.arms[1], if_false)),
            Kind::Loop | Kind::Try => {
                // The body of a `do` runs before its condition.
                let is_tested_first = statement.arms[0]
                    .iter()
                    .all(|first| self.outline.statements[*first].span.start > statement.condition.start);
                let inside = if is_tested_first { if_true } else { Reach::at_most(reach.at_most) };
                statement.arms.iter().for_each(|arm| _ = self.forward(arm, inside));
                Reach { at_most: reach.at_most.max(at_most), surely: if_false.surely }
            }
            Kind::Plain | Kind::Placeholder => {
                Reach { at_most, surely: hits.map(|hits| if self.always_failed(evidence) { 0 } else { hits }) }
            }
        }
    }

    /// Counts the statements that lead to one that ran. Returns whether any did.
    fn backward(&mut self, statements: &[usize]) -> bool {
        let mut has_run = false;
        for index in statements.iter().rev() {
            for arm in &self.outline.statements[*index].arms {
                has_run |= self.backward(arm);
            }
            if let Some(hits) = self.hits.get_mut(index) {
                *hits = (*hits).max(has_run.into());
                has_run = *hits > 0;
            }
        }
        has_run
    }

    fn always_failed(&self, evidence: &StatementEvidence) -> bool {
        evidence.calls.iter().any(|(call, back)| self.block(*call) > 0 && self.block(*back) == 0)
            || evidence.checks.iter().any(|&(at, taken)| self.edge((at, !taken)) > 0 && self.edge((at, taken)) == 0)
    }

    fn most<'a>(&self, blocks: impl IntoIterator<Item = &'a u32>) -> u64 {
        blocks.into_iter().map(|counter| self.block(*counter)).max().unwrap_or(0)
    }

    fn block(&self, counter: u32) -> u64 {
        self.coverage.blocks.get(&Location { code: self.code, counter }).copied().unwrap_or(0)
    }

    fn edge(&self, (counter, taken): Side) -> u64 {
        self.coverage.edges.get(&Edge { at: Location { code: self.code, counter }, taken }).copied().unwrap_or(0)
    }
}
