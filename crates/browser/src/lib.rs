//! Chromium, with an injected clock and wallet. It sees the wallet's requests only as opaque JSON.

mod connection;
mod exception;
mod gesture;
mod locate;
mod patience;
mod process;
mod protocol;
mod tab;

pub use locate::{locate, locate_headed};
pub use patience::Patience;
pub use protocol::{Answer, Broken, Command, Route, Settled};
pub use tab::{Format, Host, Profile, Settings, Tab};
