//! The method of Gao et al., "Guided, automated testing of blockchain-based decentralized applications" (ICSE 2019).
//!
//! The survey finds the elements that take input (IRE) and that send transactions (WRE). A recipe is an event sequence
//! with its function relation (FR), and its sources are the parameter relations (PR).

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, I256, U256};
use sungari_model::{Branch, DefUse, Edge, Trace};

use crate::explorer::{Explorer, Flow, accept};
use crate::page::{Effort, Form, Submission, number};
use crate::recipes::Source;

/// The variants of a field that the inference has run, and the random ones, that a taint gets.
const KNOWN_VARIANTS: usize = 6;
const RANDOM_VARIANTS: usize = 2;

/// What the method keeps between sequences.
#[derive(Default)]
struct Notes {
    graph: Graph,
    /// The def-use pairs since the last fresh start.
    pairs: BTreeSet<DefUse>,
    taints: Vec<Taint>,
}

/// The other side of a tainted branch, with a field behind it and the value that the field was compared with.
struct Taint {
    edge: Edge,
    field: String,
    compared_with: Option<I256>,
}

/// The def-use graph: the storage that each sequence has been seen to read and to write.
#[derive(Default)]
struct Graph {
    reads: BTreeMap<usize, BTreeSet<(Address, U256)>>,
    writes: BTreeMap<usize, BTreeSet<(Address, U256)>>,
}

impl Graph {
    fn add(&mut self, sequence: usize, trace: &Trace) {
        self.reads.entry(sequence).or_default().extend(trace.reads.iter().map(|read| (read.address, read.slot)));
        self.writes.entry(sequence).or_default().extend(trace.writes.iter().map(|write| (write.address, write.slot)));
    }

    fn dominates(&self, reader: usize, writer: usize) -> bool {
        !self.reads[&reader].is_disjoint(&self.writes[&writer])
    }

    /// Writes may be irreversible, so readers go before writers. What nothing dominates harms nothing, and goes first.
    fn order(&self) -> Vec<usize> {
        let mut sequences: Vec<_> = self.reads.keys().copied().collect();
        sequences.sort_by_cached_key(|&sequence| {
            let others = || self.reads.keys().filter(move |&&other| other != sequence);
            let dominated = others().filter(|&&other| self.dominates(sequence, other)).count() as isize;
            let dominating = others().filter(|&&other| self.dominates(other, sequence)).count() as isize;
            (dominating > 0, Reverse(dominated - dominating))
        });
        sequences
    }
}

impl Explorer<'_> {
    pub fn run_paper(&mut self) -> Flow {
        self.begin_or_join()?;
        let mut notes = Notes::default();
        loop {
            let before = (notes.pairs.len(), self.search.book.lock().iter().count());
            self.run_round(&mut notes)?;
            self.sweep(false, |_| false)?;
            self.drop_anchor();
            if self.hand_over(u64::MAX)? {
                self.come_back()?;
            }
            if (notes.pairs.len(), self.search.book.lock().iter().count()) == before {
                if !self.search.settings.uses_whole_budget {
                    return Ok(());
                }
                notes.pairs.clear();
                self.go_to(0)?;
            }
        }
    }

    fn run_round(&mut self, notes: &mut Notes) -> Flow {
        for recipe in self.search.book.lock().iter() {
            notes.graph.add(recipe.number, &recipe.trace);
        }
        for sequence in notes.graph.order() {
            let form = self.search.book.lock()[sequence].form.clone();
            self.run_sequence(sequence, &form, notes)?;
            if notes.graph.dominates(sequence, sequence) {
                self.run_sequence(sequence, &form, notes)?;
            }
            // The variants push taints of their own, but each is popped once a round.
            let mut popped = BTreeSet::new();
            while let Some(taint) = notes.taints.pop() {
                if !popped.insert((taint.edge, taint.field.clone())) {
                    continue;
                }
                let is_first = popped.iter().filter(|(_, field)| *field == taint.field).count() == 1;
                for text in self.variants(sequence, &taint, is_first) {
                    if !self.search.ledger.lock().explored.has(taint.edge) {
                        self.run_sequence(sequence, &form.with(&taint.field, &text), notes)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn run_sequence(&mut self, sequence: usize, form: &Form, notes: &mut Notes) -> Flow {
        if let Submission::Clicked { observation, .. } = self.submit(form, Effort::Approving, &mut accept)? {
            for trace in self.attempts(&observation).into_iter().map(|attempt| &attempt.trace) {
                notes.graph.add(sequence, trace);
                notes.pairs.extend(&trace.def_use);
                let is_open = |branch: &&Branch| !self.search.ledger.lock().explored.has(branch.edge().opposite());
                notes
                    .taints
                    .extend(trace.branches.iter().filter(is_open).flat_map(|branch| self.taints(sequence, branch)));
            }
        }
        // A transaction may have brought a new element.
        self.survey()
    }

    /// Follows a branch's taint back to the arguments, and through the parameter relations to the fields.
    fn taints(&self, sequence: usize, branch: &Branch) -> Vec<Taint> {
        let book = self.search.book.lock();
        let (recipe, slots, comparison) = (&book[sequence], book[sequence].slots(), &branch.comparison);
        let mut taints = Vec::new();
        for (taint, other) in [(comparison.left_taint, comparison.right), (comparison.right_taint, comparison.left)] {
            let behind = |input| recipe.layout.leaves_behind(input, |leaf| recipe.samples[0].data[leaf].clone());
            for source in taint.inputs().flat_map(behind).map(|leaf| &recipe.sources[leaf]) {
                let compared_with = match source {
                    Source::Number { terms, .. } if let [(_, factor)] = terms[..] => {
                        I256::try_from(other).ok().and_then(|other| other.checked_mul(number::ONE)?.checked_div(factor))
                    }
                    _ => None,
                };
                let edge = branch.edge().opposite();
                taints.extend(source.fields().into_iter().map(|field| Taint {
                    edge,
                    field: slots[field].key.clone(),
                    compared_with,
                }));
            }
        }
        taints
    }

    /// The paper leaves the variants' values open. Ours are the value compared with and its neighbours and, once a
    /// round for each field, those of the inference and some random ones.
    fn variants(&mut self, sequence: usize, taint: &Taint, is_first: bool) -> Vec<String> {
        let book = self.search.book.lock();
        let Some(slot) = book[sequence].slots().into_iter().find(|slot| slot.key == taint.field) else {
            return Vec::new();
        };
        let known: Vec<_> =
            book[sequence].samples.iter().take(KNOWN_VARIANTS).map(|sample| slot.text_in(sample).to_owned()).collect();
        drop(book);
        let around = |value: I256| [value, value.saturating_add(number::ONE), value.saturating_sub(number::ONE)];
        let mut texts: Vec<_> = taint
            .compared_with
            .into_iter()
            .flat_map(around)
            .filter(|value| !value.is_negative())
            .map(|value| slot.field.text(value))
            .collect();
        if is_first {
            texts.extend(known);
            texts.extend(
                (0..RANDOM_VARIANTS).map(|_| self.with_context(|context, random| context.any(&slot.field, random))),
            );
        }
        let mut seen = BTreeSet::from([slot.default]);
        texts.retain(|text| seen.insert(text.clone()));
        texts
    }
}
