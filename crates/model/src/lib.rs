//! Sungari's words as plain data. This crate does no I/O.

mod action;
mod blocked;
mod claim;
mod coverage;
mod episode;
mod finding;
mod kind;
mod observation;
mod page;
mod relation;
mod shard;
mod silence;
mod taint;
mod trace;

pub use action::{Action, Ending, Fate, Scenario};
pub use blocked::Blocked;
pub use claim::Claim;
pub use coverage::{Coverage, Edge, Miss, Stats};
pub use episode::{Episode, Trail};
pub use finding::{Area, Case, Finding, Probe, Screenshot, Still};
pub use kind::{Kind, Severity};
pub use observation::{
    Circumstance, Dialog, DialogKind, Effect, Execution, Observation, PageError, Purpose, TextChange,
};
pub use page::{Control, ControlKind, Hints, MARKUP, Page, Target};
pub use relation::{Relation, Transform};
pub use shard::Shard;
pub use silence::{Silence, Silenced};
pub use taint::{Input, Taint};
pub use trace::{
    Branch, Call, CodeId, Comparison, DefUse, Frame, Location, Operator, Outcome, Preimage, StorageAccess, Trace,
};
