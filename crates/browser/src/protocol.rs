//! What Sungari and its page scripts say to each other.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sungari_model::{Action, Dialog, Effect, Page, PageError, TextChange};

pub const BINDING: &str = "__sungariBinding";
pub const BOOT_PROMPT: &str = "__sungariBoot";

/// The page scripts share one scope, and need no bundler.
pub const SCRIPT: &str = concat!(
    "(() => {\n\"use strict\";\n",
    // A page may take any of these names for something of its own.
    "const { Array, ArrayBuffer, Boolean, Error, Map, Math, Number, Object, Proxy, Reflect, Set, String, Uint8Array,
        WeakMap, WeakRef, AnimationEvent, Event, InputEvent, KeyboardEvent, MouseEvent, Node, PointerEvent,
        TextDecoder, TransitionEvent, URL, getComputedStyle, parseFloat, reportError } = window;\n",
    include_str!("../page/builtins.js"),
    include_str!("../page/bridge.js"),
    include_str!("../page/clock.js"),
    include_str!("../page/chance.js"),
    include_str!("../page/patience.js"),
    include_str!("../page/work.js"),
    include_str!("../page/network.js"),
    include_str!("../page/wallet.js"),
    include_str!("../page/sight.js"),
    include_str!("../page/animations.js"),
    include_str!("../page/naming.js"),
    include_str!("../page/controls.js"),
    include_str!("../page/devices.js"),
    include_str!("../page/input.js"),
    include_str!("../page/memory.js"),
    include_str!("../page/departure.js"),
    include_str!("../page/transcript.js"),
    include_str!("../page/settle.js"),
    include_str!("../page/main.js"),
    "})();\n//# sourceURL=sungari://page.js",
);

/// What to do in the page before letting it settle.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Command<'a> {
    /// A click, double click, fill, choose, check or press.
    pub action: Option<&'a Action>,
    /// Milliseconds to skip first.
    pub jump: u64,
    /// Milliseconds to run the timers for, at least.
    pub wait: u64,
    pub answers: &'a [Answer],
}

#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    pub accept: bool,
    pub text: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settled {
    pub effect: Effect,
    pub page: Page,
    pub transcript: Vec<TextChange>,
    pub dialogs: Vec<Dialog>,
    pub errors: Vec<PageError>,
    /// Whether text came that differs from the earlier text in more than its numbers.
    pub had_news: bool,
    /// Whether a timer that the page has just set is due within a polling period.
    pub is_waiting: bool,
    /// The HTTP status of the document, if Sungari asked for a new one.
    pub status: Option<u64>,
    /// The scripts that were not found, and what was still on its way if the page timed out.
    #[serde(skip)]
    pub failed_loads: Vec<String>,
}

/// The error for a page in which our scripts cannot go on, with what they threw.
#[derive(Debug)]
pub struct Broken(pub String);

impl fmt::Display for Broken {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

#[derive(Debug, Deserialize)]
pub struct Report {
    pub kind: ReportKind,
    /// A report of a wait has none, since it may come between two commands.
    pub now: Option<u64>,
    #[serde(default)]
    pub requests: Vec<Request>,
    /// What a report of a wait is about.
    #[serde(default)]
    pub work: String,
    /// What a broken page has thrown at our scripts.
    #[serde(default)]
    pub cause: String,
    #[serde(flatten)]
    pub settled: Settled,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ReportKind {
    Requests,
    /// The document is about to be replaced.
    Leaving,
    Settled,
    /// Our scripts cannot go on in this document.
    Broken,
    /// Work has outlasted the page's patience, for the first time in this document.
    Outlasted,
    /// Work that once outlasted it has ended in time.
    Punctual,
    /// Work has ended after it was given up. It is named only if it should get full patience again.
    Late,
}

#[derive(Debug, Deserialize)]
pub struct Request {
    pub id: u64,
    pub need: Need,
    pub request: Value,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    /// An answer once no script or style is loading, which says whether any has arrived since the last such answer.
    Arrivals,
    /// The browser's rendering steps, which it may run only when told.
    Frame,
    /// Real input, answered once the page has had its events.
    Gesture,
    #[serde(untagged)]
    Rpc(Route),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    Wallet,
    Network,
}
