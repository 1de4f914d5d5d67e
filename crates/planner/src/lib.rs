//! Plans calls on chain snapshots. It knows what the page can send only as [`Template`]s, and nothing of the page itself.

mod catalog;
mod goal;
mod grants;
mod handle;
mod invariant;
mod lab;
mod layout;
mod memory;
mod mutate;
mod node;
mod planner;
mod shrink;
mod solve;
mod target;
mod template;

pub use catalog::{Catalog, Function};
pub use goal::Goal;
pub use grants::is_approval;
pub use invariant::Invariant;
pub use lab::{Lab, World};
pub use layout::{Datum, Layout, Leaf, LeafKind};
pub use node::{GAP, Move, Node};
pub use planner::{Plan, Planner, Proofs, Root};
pub use target::Target;
pub use template::{Domain, Encoding, Formula, Knob, Template};
