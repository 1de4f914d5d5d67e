use alloy_primitives::map::{HashMap, HashSet};

use crate::{DefUse, Location, Trace};

/// What the page's own calls, estimates and transactions ran. The maps have no order, so sort before showing them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// How often each basic block ran.
    pub blocks: HashMap<Location, u64>,
    pub edges: HashMap<Edge, u64>,
    pub def_use: HashSet<DefUse>,
    /// The edge and the context of each branch that led into a panic.
    pub panics: HashSet<(Edge, u32)>,
}

/// One side of a `JUMPI`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    pub at: Location,
    pub taken: bool,
}

impl Edge {
    pub fn opposite(self) -> Self {
        Self { taken: !self.taken, ..self }
    }
}

impl Coverage {
    /// Returns whether the trace held a new edge or def-use pair.
    pub fn add(&mut self, trace: &Trace) -> bool {
        let before = self.edges.len() + self.def_use.len();
        for block in &trace.blocks {
            *self.blocks.entry(*block).or_default() += 1;
        }
        for branch in &trace.branches {
            *self.edges.entry(branch.edge()).or_default() += 1;
        }
        self.def_use.extend(&trace.def_use);
        self.panics.extend(trace.panic().map(|branch| (branch.edge(), branch.context)));
        self.edges.len() + self.def_use.len() > before
    }

    pub fn has(&self, edge: Edge) -> bool {
        self.edges.contains_key(&edge)
    }
}

/// Why the page never took an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Miss {
    /// No control calls a function that leads to the branch.
    NoControl,
    /// The page limits a field to values that all go the other way.
    Clamped {
        field: String,
        limit: String,
    },
    /// The page supplies the deciding argument itself.
    PageSupplied {
        argument: String,
    },
    /// The contract alone takes the edge, but the page would not send that call.
    PageRefused,
    /// It needs a sender that is none of the wallet's accounts.
    Role,
    /// No input of any call reaches the comparison.
    NoInput,
    /// The branch itself never ran, since it lies behind another missed edge.
    Behind,
    /// A plan takes the edge, but the run ended before the browser played it.
    Unproved,
    Unsolved,
}

/// What happened in the browser. Set-up and the planner's trial runs count for nothing here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub actions: u64,
    pub transactions: u64,
}
