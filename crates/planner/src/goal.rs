use sungari_model::{Branch, Edge, Location, Trace};

/// One side of a branch, under one chain of internal calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub at: Location,
    pub context: u32,
    pub taken: bool,
}

impl Goal {
    pub fn repeating(branch: &Branch) -> Self {
        Self { at: branch.at, context: branch.context, taken: branch.taken }
    }

    pub fn reversing(branch: &Branch) -> Self {
        Self { taken: !branch.taken, ..Self::repeating(branch) }
    }

    pub fn edge(self) -> Edge {
        Edge { at: self.at, taken: self.taken }
    }

    /// The first step of `path` at which `trace` went only the other way.
    pub fn first_missed(path: &[Self], trace: &Trace) -> Option<Self> {
        path.iter().copied().find(|goal| goal.nearest(trace).is_some_and(|branch| branch.taken != goal.taken))
    }

    /// The visit of the branch that met the goal, or came closest.
    pub fn nearest(self, trace: &Trace) -> Option<&Branch> {
        let visits = trace.branches.iter().filter(|branch| branch.at == self.at && branch.context == self.context);
        visits
            .min_by_key(|branch| (branch.taken != self.taken, branch.comparison.left.abs_diff(branch.comparison.right)))
    }
}
