//! The method of Gao et al., "Guided, automated testing of blockchain-based decentralized applications" (ICSE 2019).
//!
//! The survey finds the elements that take input (IRE) and that send transactions (WRE). A recipe is an event sequence
//! with its function relation (FR), and its sources are the parameter relations (PR).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, U256};
use sungari_model::{Edge, Taint, Trace};

use crate::explorer::{Explorer, Flow, accept};
use crate::page::{Effort, Form, Submission};

/// Variants of each field behind a tainted branch, besides those that inference ran.
const RANDOM_VARIANTS: usize = 3;

/// The storage that a sequence has been seen to read and to write.
#[derive(Default)]
struct Footprint {
    reads: BTreeSet<(Address, U256)>,
    writes: BTreeSet<(Address, U256)>,
}

/// The def-use graph, by recipe.
#[derive(Default)]
struct Graph(BTreeMap<usize, Footprint>);

impl Graph {
    fn add(&mut self, sequence: usize, trace: &Trace) {
        let footprint = self.0.entry(sequence).or_default();
        footprint.reads.extend(trace.reads.iter().map(|read| (read.address, read.slot)));
        footprint.writes.extend(trace.writes.iter().map(|write| (write.address, write.slot)));
    }

    /// Whether `reader` reads what `writer` writes.
    fn dominates(&self, reader: usize, writer: usize) -> bool {
        !self.0[&reader].reads.is_disjoint(&self.0[&writer].writes)
    }

    /// Writes may be irreversible, so readers go before writers. What nothing dominates harms nothing, and goes first.
    fn order(&self) -> Vec<usize> {
        let mut sequences: Vec<_> = self.0.keys().copied().collect();
        sequences.sort_by_cached_key(|&sequence| {
            let others = || self.0.keys().filter(move |&&other| other != sequence);
            let dominated = others().filter(|&&other| self.dominates(sequence, other)).count() as isize;
            let dominating = others().filter(|&&other| self.dominates(other, sequence)).count() as isize;
            (dominating > 0, Reverse(dominated - dominating))
        });
        sequences
    }
}

impl Explorer<'_> {
    pub fn run_paper(&mut self) -> Flow {
        if self.worker == 0 {
            self.begin()?;
            self.search.atlas.lock().is_surveyed = true;
        } else {
            self.await_survey()?;
        }
        let mut graph = Graph::default();
        loop {
            // The stopping rule counts from each start, or a new start would end after one round.
            let mut pairs = BTreeSet::new();
            loop {
                let before = (pairs.len(), self.search.book.lock().iter().count());
                self.run_round(&mut graph, &mut pairs)?;
                self.sweep(false, |_| false)?;
                if (pairs.len(), self.search.book.lock().iter().count()) == before {
                    break;
                }
            }
            if !self.search.settings.uses_whole_budget {
                return Ok(());
            }
            self.go_to(0)?;
        }
    }

    fn run_round(&mut self, graph: &mut Graph, pairs: &mut BTreeSet<sungari_model::DefUse>) -> Flow {
        for recipe in self.search.book.lock().iter() {
            graph.add(recipe.number, &recipe.trace);
        }
        for sequence in graph.order() {
            let form = self.search.book.lock()[sequence].form.clone();
            let mut stack = Vec::new();
            self.run_sequence(sequence, &form, graph, pairs, &mut stack)?;
            if graph.dominates(sequence, sequence) {
                self.run_sequence(sequence, &form, graph, pairs, &mut stack)?;
            }
            let mut popped = BTreeSet::new();
            while let Some((edge, fields)) = stack.pop() {
                for variant in self.variants(sequence, &form, &fields, &mut popped) {
                    if !self.search.ledger.lock().coverage.has(edge) {
                        self.run_sequence(sequence, &variant, graph, pairs, &mut stack)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Pushes the other side of each tainted branch, with the fields behind its taint.
    fn run_sequence(
        &mut self,
        sequence: usize,
        form: &Form,
        graph: &mut Graph,
        pairs: &mut BTreeSet<sungari_model::DefUse>,
        stack: &mut Vec<(Edge, Vec<String>)>,
    ) -> Flow {
        let Submission::Clicked { observation, .. } = self.submit(form, Effort::Approving, &mut accept)? else {
            return Ok(());
        };
        for attempt in self.attempts(&observation) {
            graph.add(sequence, &attempt.trace);
            pairs.extend(&attempt.trace.def_use);
            for branch in &attempt.trace.branches {
                let (edge, fields) =
                    (branch.edge().opposite(), self.fields_behind(sequence, branch.comparison.taint()));
                if !fields.is_empty()
                    && !self.search.ledger.lock().coverage.has(edge)
                    && !stack.iter().any(|(known, _)| *known == edge)
                {
                    stack.push((edge, fields));
                }
            }
        }
        // A transaction may have brought a new element.
        self.survey()
    }

    fn fields_behind(&self, sequence: usize, taint: Taint) -> Vec<String> {
        let book = self.search.book.lock();
        let (recipe, slots) = (&book[sequence], book[sequence].slots());
        let leaves = taint
            .inputs()
            .flat_map(|input| recipe.layout.leaves_behind(input, |leaf| recipe.samples[0].data[leaf].clone()));
        leaves.flat_map(|leaf| recipe.sources[leaf].fields()).map(|field| slots[field].key.clone()).collect()
    }

    /// The sequences that differ from the representative in one of these fields. Each field is varied once a round.
    fn variants(
        &mut self,
        sequence: usize,
        form: &Form,
        fields: &[String],
        popped: &mut BTreeSet<String>,
    ) -> Vec<Form> {
        let mut variants = Vec::new();
        let slots = self.search.book.lock()[sequence].slots();
        for slot in slots.iter().filter(|slot| fields.contains(&slot.key) && popped.insert(slot.key.clone())) {
            let book = self.search.book.lock();
            let mut texts: Vec<_> =
                book[sequence].samples.iter().take(8).map(|sample| slot.text_in(sample).to_owned()).collect();
            drop(book);
            // A count that is too large for any holding, as the inference may have sent none.
            texts.extend(
                slot.field
                    .number(&slot.default)
                    .map(|value| slot.field.text(value * alloy_primitives::I256::unchecked_from(100_000)))
                    .filter(|_| !slot.field.is_discrete()),
            );
            texts.extend(
                (0..RANDOM_VARIANTS).map(|_| self.with_context(|context, random| context.any(&slot.field, random))),
            );
            let mut seen = BTreeSet::from([slot.default.clone()]);
            variants.extend(
                texts.into_iter().filter(|text| seen.insert(text.clone())).map(|text| form.with(&slot.key, &text)),
            );
        }
        variants
    }
}
