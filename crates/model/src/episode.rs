use crate::Action;

/// The actions that lead from a loaded page to one transaction, without the detours on which they were found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Episode {
    pub account: usize,
    /// When it began, in seconds.
    pub time: u64,
    pub block_number: u64,
    pub actions: Vec<Action>,
}

/// A short way from a fresh start to a state: into the app, and then one episode for each transaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trail {
    pub entry: Vec<Action>,
    /// What the page needs again after each load, such as a click on its connect button.
    pub reentry: Vec<Action>,
    pub episodes: Vec<Episode>,
}
