//! Sungari's JSON-RPC node and wallet, and a loopback server for set-up tools. This crate knows nothing of browsers.

mod cheats;
mod ending;
mod error;
mod execution;
mod keys;
mod logs;
mod node;
mod objects;
mod params;
mod pool;
mod reading;
mod sending;
mod server;
mod signing;
mod transaction;
mod wallet;
mod watches;

pub use node::{Activity, Node, Route, Settings, SocketId};
pub use server::Server;
pub use wallet::{WalletEvent, WalletState};
