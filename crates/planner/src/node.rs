use std::sync::Arc;
use std::{fmt, iter};

use alloy_primitives::{Address, I256};
use sungari_chain::State;
use sungari_model::{Branch, Call};

use crate::handle::Handle;
use crate::{Datum, Formula, LeafKind, Template};

/// About how many seconds pass in the browser between two transactions.
pub const GAP: u64 = 4;

/// A state of the chain, with the moves that led to it.
pub struct Node {
    pub parent: Option<Arc<Node>>,
    /// None at the start, and after a transaction that no template describes.
    pub made_by: Option<Move>,
    /// The step in the taint labels of that move.
    pub step: u32,
    pub state: State,
    pub time: u64,
    pub block_number: u64,
    /// The [`Root`](crate::Root) that this is, or the nearest one that it comes from.
    pub root: usize,
    /// How many moves lie between that root and here.
    pub unproved: u32,
}

/// One call, in the terms that a person controls.
#[derive(Clone, Debug)]
pub struct Move {
    pub template: Arc<Template>,
    pub values: Vec<Datum>,
    pub sender: Address,
    /// Who signed what the call carries, if not the sender.
    pub signer: Option<Address>,
    pub to: Option<Address>,
    /// Seconds to let pass first.
    pub delay: u64,
    /// Blocks to mine first.
    pub blocks: u64,
}

impl Node {
    /// This node and its ancestors, newest first.
    pub fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        iter::successors(Some(self), |node| node.parent.as_ref())
    }

    /// The node `count` moves back, and the moves from there to here.
    pub fn rewind(self: &Arc<Self>, count: usize) -> (Arc<Self>, Vec<Move>) {
        let nodes: Vec<_> = self.lineage().take(count.saturating_add(1)).collect();
        let (base, later) = nodes.split_last().expect("a lineage holds its own node");
        (Arc::clone(base), later.iter().rev().filter_map(|node| node.made_by.clone()).collect())
    }

    pub fn time_of(&self, next: &Move) -> u64 {
        self.time.saturating_add(GAP).saturating_add(self.state.allowed_jump(self.time, next.delay))
    }
}

impl Drop for Node {
    // A long lineage would otherwise be dropped by recursion.
    fn drop(&mut self) {
        let mut parent = self.parent.take();
        while let Some(mut node) = parent.and_then(Arc::into_inner) {
            parent = node.parent.take();
        }
    }
}

impl Move {
    /// Without some of the moves before it, a factory's product has another address, and is most likely the newest.
    pub(crate) fn aim(&mut self, parent: &Arc<Node>) {
        let is_missing = self.to.is_some_and(|to| parent.state.code(to).is_none());
        let Some(family) = self.template.family.filter(|_| is_missing) else { return };
        let made_at = |node: &Arc<Node>| {
            let is_new = |&address: &Address| node.parent.as_ref().is_none_or(|it| it.state.code(address).is_none());
            node.state.instances(family).find(is_new)
        };
        self.to = parent.lineage().find_map(made_at).or(self.to);
    }

    /// Whether the plan chose an amount above 2^128, which nobody holds.
    pub(crate) fn is_huge(&self) -> bool {
        let Template { layout, formulas, knobs, .. } = &*self.template;
        let is_chosen = |knob: usize| !knobs[knob].is_supplied || !knobs[knob].seen.contains(&self.values[knob]);
        layout.leaves.iter().zip(formulas).any(|(leaf, formula)| {
            let size = match (leaf.kind, formula) {
                (_, Formula::Hash(_)) => return false,
                (LeafKind::Unsigned { .. }, _) => formula.evaluate(self, 0).word(),
                (LeafKind::Signed { .. }, _) => I256::from_raw(formula.evaluate(self, 0).word()).unsigned_abs(),
                _ => return false,
            };
            size.bit_len() > 128 && formula.knobs().into_iter().any(is_chosen)
        })
    }

    /// Whether the last check that an input decided saw only values that the page supplies, and a new one among them.
    pub(crate) fn fails_on_hope(&self, branches: &[Branch]) -> bool {
        let knobs = &self.template.knobs;
        let is_hope = |knob: usize| knobs[knob].is_supplied && !knobs[knob].seen.contains(&self.values[knob]);
        if !(0..knobs.len()).any(is_hope) {
            return false;
        }
        let last = branches.iter().map(|it| it.comparison.taint()).rfind(|taint| taint.inputs().next().is_some());
        let handles: Vec<_> = last.unwrap_or_default().inputs().flat_map(|it| Handle::behind(self, it)).collect();
        handles.iter().all(|handle| matches!(*handle, Handle::Knob(knob) if knobs[knob].is_supplied))
            && handles.iter().any(|handle| matches!(*handle, Handle::Knob(knob) if is_hope(knob)))
    }

    pub fn leaf(&self, index: usize, time: u64) -> Datum {
        self.template.formulas[index].evaluate(self, time)
    }

    pub fn call(&self, time: u64) -> Call {
        let data = self.template.layout.encode(|index| self.leaf(index, time));
        Call { from: self.sender, to: self.to, value: self.leaf(0, time).word(), data }
    }
}

/// Such as `60 s later 0xf39F…2266 bid(7, "Heron")`, with the values of the knobs.
impl fmt::Display for Move {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |datum: &Datum| match datum {
            Datum::Word(word) if word.bit_len() > 128 => format!("{word:#x}")[..6].to_owned() + "…",
            Datum::Word(word) => word.to_string(),
            Datum::Bytes(bytes) => format!("{:?}", String::from_utf8_lossy(&bytes[..bytes.len().min(24)])),
        };
        if self.delay > 0 {
            write!(formatter, "{} s later ", self.delay)?;
        }
        let values: Vec<_> = self.values.iter().map(show).collect();
        write!(formatter, "{:#} {}({})", self.sender, self.template.function.name, values.join(", "))
    }
}
