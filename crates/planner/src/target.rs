use sungari_model::{Coverage, Edge, Trace};

use crate::{Goal, Invariant};

/// What a plan is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Edge(Edge),
    /// A panic, by the branch that decides it. Many checks may share that edge, each under its own context.
    Panic(Goal),
    /// A state in which the invariant is broken.
    Invariant(Invariant),
}

impl Target {
    pub fn edge(self) -> Option<Edge> {
        match self {
            Self::Edge(edge) => Some(edge),
            Self::Panic(goal) => Some(goal.edge()),
            Self::Invariant(_) => None,
        }
    }

    /// Whether the page has met it. Coverage knows nothing of invariants.
    pub fn is_covered(self, coverage: &Coverage) -> bool {
        match self {
            Self::Edge(edge) => coverage.has(edge),
            Self::Panic(goal) => coverage.panics.contains(&(goal.edge(), goal.context)),
            Self::Invariant(_) => false,
        }
    }

    /// Whether the call meets it. An invariant takes a look at the state after the call.
    pub(crate) fn is_met_by(self, trace: &Trace) -> bool {
        match self {
            Self::Edge(edge) => trace.branches.iter().any(|branch| branch.edge() == edge),
            Self::Panic(goal) => trace.panic().map(Goal::repeating) == Some(goal),
            Self::Invariant(_) => false,
        }
    }
}
