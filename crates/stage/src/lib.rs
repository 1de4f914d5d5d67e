//! One page, wallet and chain as one thing: perform an action and observe what follows, take a checkpoint, restore it.

mod backstage;
mod stage;

pub use backstage::Screen;
pub use stage::{BackEnd, Checkpoint, Settings, Stage};
