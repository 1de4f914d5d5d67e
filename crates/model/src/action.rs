use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Target;

/// One thing that a person or the world does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Action {
    Click {
        target: Target,
    },
    /// Clicks, and clicks again while the wallet still shows the first request.
    DoubleClick {
        target: Target,
    },
    /// Replaces the content of a field, or moves a slider.
    Fill {
        target: Target,
        text: String,
    },
    /// Picks the option of a native select that has this value.
    Choose {
        target: Target,
        option: String,
    },
    Check {
        target: Target,
        checked: bool,
    },
    /// Presses a key, named as in `KeyboardEvent.key`, on a control or wherever the focus is.
    Press {
        target: Option<Target>,
        key: String,
    },
    /// Opens a URL, which is relative to the app's own.
    Open {
        url: String,
    },
    Reload,
    /// Reloads with no cookies and no page storage, as in another browser.
    CleanReload,
    /// Prepares the answer to one `confirm` or `prompt` of the next page action. Unprepared ones are accepted.
    Answer {
        accept: bool,
        text: Option<String>,
    },
    /// Prepares what becomes of one transaction of the next page action. Unprepared ones are mined.
    Decide {
        fate: Fate,
    },
    /// Ends the pending transaction or, for a reorganisation, undoes the last mined one.
    Resolve {
        ending: Ending,
    },
    /// Connects the site from the wallet's side.
    Connect,
    SwitchAccount {
        account: usize,
    },
    /// With `stay`, the user refuses when the page asks to switch back.
    SwitchChain {
        id: u64,
        #[serde(default)]
        stay: bool,
    },
    /// Runs the page's timers and mines nothing.
    Wait {
        milliseconds: u64,
    },
    /// Moves the clock on, mines one block and fires each due timer once.
    Jump {
        seconds: u64,
    },
    Mine {
        blocks: u64,
    },
}

/// What becomes of a transaction that the page asks the wallet to send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Mined,
    Rejected,
    /// The page's estimates and trial calls of it revert. If the page sends it all the same, it reverts when mined.
    EstimateFails,
    /// It is made to revert when mined, as if the state had changed since its estimate.
    Reverted,
    /// It waits in the pool until an [`Action::Resolve`].
    Pending,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Mined,
    Dropped,
    /// The same call with a higher fee takes its nonce.
    SpedUp,
    /// An empty transfer to oneself takes its nonce.
    Cancelled,
    /// A longer branch without it replaces its block.
    Reorganised,
}

/// A list of actions from a fresh start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    /// Drives the page's `Math.random` and `crypto`.
    pub seed: u64,
    /// In seconds since the Unix epoch.
    pub genesis_time: u64,
    pub actions: Vec<Action>,
}

impl Action {
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Click { target }
            | Self::DoubleClick { target }
            | Self::Fill { target, .. }
            | Self::Choose { target, .. }
            | Self::Check { target, .. } => Some(target),
            Self::Press { target, .. } => target.as_ref(),
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Self::Click { target }
            | Self::DoubleClick { target }
            | Self::Fill { target, .. }
            | Self::Choose { target, .. }
            | Self::Check { target, .. } => Some(target),
            Self::Press { target, .. } => target.as_mut(),
            _ => None,
        }
    }

    /// Whether this only sets up the next action, and leaves the page alone.
    pub fn is_preparation(&self) -> bool {
        matches!(self, Self::Answer { .. } | Self::Decide { .. })
    }
}

impl fmt::Display for Action {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Click { target } => write!(formatter, "click {target}"),
            Self::Fill { target, text } => write!(formatter, "type {text:?} into {target}"),
            Self::Choose { target, option } => write!(formatter, "choose {option:?} in {target}"),
            Self::Check { target, checked: true } => write!(formatter, "check {target}"),
            Self::Check { target, checked: false } => write!(formatter, "uncheck {target}"),
            Self::Press { target: Some(target), key } => write!(formatter, "press {key} on {target}"),
            Self::Press { target: None, key } => write!(formatter, "press {key}"),
            Self::Open { url } if url.is_empty() => write!(formatter, "open the start page"),
            Self::Open { url } => write!(formatter, "open {url:?}"),
            Self::Reload => write!(formatter, "reload the page"),
            Self::Answer { accept: false, .. } => write!(formatter, "dismiss the next dialog"),
            Self::Answer { text: None, .. } => write!(formatter, "accept the next dialog"),
            Self::Answer { text: Some(text), .. } => write!(formatter, "answer the next dialog with {text:?}"),
            Self::Decide { fate: Fate::Mined } => write!(formatter, "confirm the next transaction"),
            Self::Decide { fate: Fate::Rejected } => write!(formatter, "reject the next transaction"),
            Self::Decide { fate: Fate::EstimateFails } => write!(formatter, "let the next transaction's estimate fail"),
            Self::Decide { fate: Fate::Reverted } => write!(formatter, "let the next transaction revert when mined"),
            Self::Decide { fate: Fate::Pending } => write!(formatter, "leave the next transaction pending"),
            Self::Resolve { ending: Ending::Mined } => write!(formatter, "mine the pending transaction"),
            Self::Resolve { ending: Ending::Dropped } => write!(formatter, "drop the pending transaction"),
            Self::Resolve { ending: Ending::SpedUp } => write!(formatter, "speed the pending transaction up"),
            Self::Resolve { ending: Ending::Cancelled } => write!(formatter, "cancel the pending transaction"),
            Self::Resolve { ending: Ending::Reorganised } => write!(formatter, "reorganise the last transaction away"),
            Self::DoubleClick { target } => write!(formatter, "double-click {target}"),
            Self::CleanReload => write!(formatter, "open the page in a clean profile"),
            Self::Connect => write!(formatter, "connect the site from the wallet"),
            Self::SwitchAccount { account } => write!(formatter, "switch to account {account}"),
            Self::SwitchChain { id, stay: false } => write!(formatter, "switch to chain {id}"),
            Self::SwitchChain { id, stay: true } => {
                write!(formatter, "switch to chain {id}, and refuse to switch back")
            }
            Self::Wait { milliseconds } => write!(formatter, "wait {milliseconds} ms"),
            Self::Jump { seconds } => write!(formatter, "let {seconds} s pass"),
            Self::Mine { blocks: 1 } => write!(formatter, "mine a block"),
            Self::Mine { blocks } => write!(formatter, "mine {blocks} blocks"),
        }
    }
}
