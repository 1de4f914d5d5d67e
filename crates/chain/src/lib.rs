//! Sungari's embedded chain and its tracer. No other crate knows revm.
//!
//! [`Chain`] is what a JSON-RPC node needs, and [`Simulator`] is the planner's way to try calls on a [`State`]. Both
//! trace what they run.

mod account;
mod block;
mod chain;
mod code;
mod fork;
mod machine;
mod query;
mod refusal;
mod settings;
mod simulator;
mod standard;
mod state;
mod tracer;

pub use block::{BLOCK_GAS_LIMIT, Block, MinedTransaction, impersonate};
pub use chain::{Chain, Sent};
pub use code::{Code, Codes};
pub use fork::Upstream;
pub use query::{At, Estimate, Query};
pub use refusal::Refusal;
pub use settings::{Hardfork, Settings, UnknownHardfork};
pub use simulator::{Setting, Simulation, Simulator};
pub use standard::{CREATE2_DEPLOYER, MULTICALL, is_standard};
pub use state::State;
