//! Sungari's JSON-RPC node and wallet, and a loopback server for set-up tools. This crate knows nothing of browsers.

mod attribution;
mod batches;
mod cheats;
mod dump;
mod encryption;
mod ending;
mod error;
mod execution;
mod fork;
mod funds;
mod journal;
mod keys;
mod logs;
mod networks;
mod node;
mod objects;
mod params;
mod pool;
mod reading;
mod sending;
mod server;
mod signing;
mod start;
mod transaction;
mod typed_data;
mod wallet;
mod watches;

pub use fork::{Endpoint, Fork};
pub use journal::Journal;
pub use node::{Activity, Node, Route, Settings, SocketId};
pub use server::Server;
pub use wallet::{WalletEvent, WalletState};
