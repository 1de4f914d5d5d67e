//! How often the blocks and edges of one piece of code ran.

use sungari_model::{CodeId, Coverage, Edge, Location};

use super::conditions::Decision;

/// A `JUMPI`, and whether it is taken.
pub type Side = (u32, bool);

#[derive(Clone, Copy)]
pub struct Hits<'a> {
    pub coverage: &'a Coverage,
    pub code: CodeId,
}

impl Hits<'_> {
    pub fn block(self, counter: u32) -> u64 {
        self.coverage.blocks.get(&Location { code: self.code, counter }).copied().unwrap_or(0)
    }

    pub fn busiest<'a>(self, blocks: impl IntoIterator<Item = &'a u32>) -> u64 {
        blocks.into_iter().map(|counter| self.block(*counter)).max().unwrap_or(0)
    }

    pub fn side(self, side: Side) -> u64 {
        self.coverage.edges.get(&self.edge(side)).copied().unwrap_or(0)
    }

    /// The edge that means `truth`, and how often the condition came out so.
    pub fn outcome(self, decision: &Decision, truth: bool) -> (Edge, u64) {
        let side = (decision.counter, decision.jumps_if_true.unwrap_or(true) == truth);
        let own_share = match decision.call {
            None => u64::MAX,
            Some((_, back)) if truth => self.block(back),
            Some((call, back)) => self.block(call).saturating_sub(self.block(back)),
        };
        (self.edge(side), self.side(side).min(own_share))
    }

    fn edge(self, (counter, taken): Side) -> Edge {
        Edge { at: Location { code: self.code, counter }, taken }
    }
}
