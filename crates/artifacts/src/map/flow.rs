//! Decides which statements ran, by following a function's control flow in the source.
//!
//! A proof counts on its own. A hint counts only if the flow can have got to its statement. A statement that the
//! optimiser left with no code counts if the flow must have got to it.

use std::collections::BTreeMap;

use super::evidence::{FunctionEvidence, Hint, StatementEvidence};
use super::hits::Hits;
use super::listing::Item;
use super::outline::{Function, Kind, Outline};

pub struct Flow<'a> {
    pub hits: Hits<'a>,
    pub file: u32,
    pub outline: &'a Outline,
    pub evidence: &'a BTreeMap<Item, StatementEvidence>,
    /// How often each statement ran. One of which nothing can be known is absent.
    pub counts: BTreeMap<usize, u64>,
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
    /// Fills in the counts of the function's statements, and returns its own.
    pub fn function(&mut self, function: &Function, evidence: &FunctionEvidence) -> u64 {
        let dispatched = evidence.dispatch.map_or(0, |side| self.hits.side(side));
        let reach = match (evidence.is_only_dispatched, function.has_modifiers) {
            (true, false) => Reach::exactly(dispatched),
            (true, true) => Reach::at_most(dispatched),
            (false, _) => Reach::at_most(u64::MAX),
        };
        self.forward(&function.body, reach);
        let has_run = self.backward(&function.body);
        let entered = match function.statements.clone().find_map(|index| self.counts.get(&index)) {
            Some(count) => (*count).max(has_run.into()),
            None => self.hits.busiest(&evidence.blocks),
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
        let hinted = self.hinted(&evidence.hints).min(reach.at_most);
        let as_twin = reach.surely.map(|times| times.min(self.hinted(&evidence.twins)));
        let count = if evidence.is_anchored {
            Some(hinted.max(self.hits.busiest(&evidence.proofs)).max(as_twin.unwrap_or(0)))
        } else if !evidence.hints.is_empty() && reach.surely != Some(0) {
            Some(hinted.max(as_twin.unwrap_or(0)))
        } else if !evidence.twins.is_empty() {
            as_twin
        } else {
            reach.surely
        };
        self.counts.extend(count.map(|count| (index, count)));
        let at_most = count.filter(|_| evidence.is_anchored).unwrap_or(reach.at_most);

        let times = |truth: bool| {
            evidence.decisions.iter().map(|decision| self.hits.outcome(decision, truth).1).reduce(u64::saturating_add)
        };
        let (if_true, if_false) = match times(true).zip(times(false)) {
            None => (Reach::at_most(at_most), Reach::at_most(at_most)),
            Some((if_true, if_false)) if at_most > 0 && if_true + if_false > 0 => {
                (Reach::exactly(if_true), Reach::exactly(if_false))
            }
            // A copy in which the condition was folded away may still have run.
            Some(_) => (Reach { at_most, surely: Some(0) }, Reach { at_most, surely: Some(0) }),
        };
        match statement.kind {
            Kind::Exit => Reach::exactly(0),
            Kind::Check => if_true,
            Kind::If => self.forward(&statement.arms[0], if_true).plus(self.forward(&statement.arms[1], if_false)),
            Kind::Loop | Kind::Try => {
                // The body of a `do` runs before its condition.
                let is_tested_first = statement.arms[0]
                    .iter()
                    .all(|first| self.outline.statements[*first].span.start > statement.condition.start);
                let inside = if is_tested_first { if_true } else { reach };
                statement.arms.iter().for_each(|arm| _ = self.forward(arm, inside));
                Reach { at_most: reach.at_most.max(at_most), surely: if_false.surely }
            }
            Kind::Plain | Kind::Placeholder => {
                Reach { at_most, surely: count.map(|count| if self.always_failed(evidence) { 0 } else { count }) }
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
            if let Some(count) = self.counts.get_mut(index) {
                *count = (*count).max(has_run.into());
                has_run = *count > 0;
            }
        }
        has_run
    }

    fn hinted(&self, hints: &[Hint]) -> u64 {
        hints.iter().map(|(start, way)| self.hits.block(*start).min(self.hits.block(*way))).max().unwrap_or(0)
    }

    fn always_failed(&self, evidence: &StatementEvidence) -> bool {
        evidence.calls.iter().any(|(call, back)| self.hits.block(*call) > 0 && self.hits.block(*back) == 0)
            || evidence
                .checks
                .iter()
                .any(|&(at, taken)| self.hits.side((at, !taken)) > 0 && self.hits.side((at, taken)) == 0)
    }
}
