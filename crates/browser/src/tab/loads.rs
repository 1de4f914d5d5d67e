//! Scripts, styles, frames and routes on their way. The page cannot see its own `import()`s, but the browser does.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::Value;
use sungari_model::{ControlKind, Page};

use super::SERVER_CAP;
use crate::Patience;

/// For what the page can do without, and for the rest of an answer that has begun.
const PART_CAP: Duration = Duration::from_secs(10);
/// A load that is younger than this may be just on its way.
const SLOW: Duration = Duration::from_secs(1);

pub struct Loads {
    patience: Arc<Mutex<Patience>>,
    /// Where the page's links lead.
    routes: BTreeSet<String>,
    is_parsing: bool,
    /// Whether any page has settled, so that the server has built the app.
    has_settled: bool,
    /// By the id of its request.
    awaited: BTreeMap<String, Load>,
    given_up: BTreeMap<String, Load>,
}

struct Load {
    url: String,
    /// Whether it is a script or a style that the HTML names, and so holds back the `load` event.
    is_in_markup: bool,
    started: Instant,
    deadline: Instant,
}

impl Loads {
    pub fn new(patience: Arc<Mutex<Patience>>) -> Self {
        Self {
            patience,
            routes: BTreeSet::new(),
            is_parsing: false,
            has_settled: false,
            awaited: BTreeMap::new(),
            given_up: BTreeMap::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.awaited.is_empty()
    }

    pub fn new_document(&mut self) {
        self.is_parsing = true;
        self.awaited.clear();
        self.given_up.clear();
    }

    pub fn parsed(&mut self) {
        self.is_parsing = false;
        self.awaited.values_mut().for_each(shorten);
    }

    pub fn settled(&mut self, page: &Page) {
        self.has_settled = true;
        let links = page.controls.iter().filter(|control| control.kind == ControlKind::Link);
        self.routes = links.map(|link| without_query(&link.value).to_owned()).collect();
    }

    /// Takes the parameters of `Network.requestWillBeSent`.
    pub fn begin(&mut self, event: &Value, is_top: bool, grace: Duration) {
        let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let url = without_query(text("/request/url"));
        let is_in_markup =
            self.is_parsing && text("/initiator/type") == "parser" && matches!(text("/type"), "Script" | "Stylesheet");
        let cap = match text("/type") {
            // A worker's script has no loader, and its end is reported to the worker.
            _ if text("/loaderId").is_empty() => return,
            "Document" if is_top => SERVER_CAP,
            _ if is_in_markup && self.has_settled => PART_CAP,
            "Script" | "Stylesheet" if self.is_parsing => SERVER_CAP,
            "Document" | "Script" | "Stylesheet" => PART_CAP,
            // A router fetches the view that a link leads to.
            _ if self.routes.contains(url) => SERVER_CAP,
            _ => return,
        };
        let cap = if self.patience.lock().is_endless(url) { grace } else { cap };
        let started = Instant::now();
        let load = Load { url: url.to_owned(), is_in_markup, started, deadline: started + cap };
        self.awaited.insert(text("/requestId").to_owned(), load);
    }

    /// The server has sent the headers, so it is not compiling any more.
    pub fn answered(&mut self, request: &str) {
        self.awaited.get_mut(request).into_iter().for_each(shorten);
    }

    /// Whether the request was one of these, and is news to the page.
    pub fn end(&mut self, request: &str, is_whole: bool) -> bool {
        let awaited = self.awaited.remove(request);
        let is_late = awaited.is_none();
        let Some(Load { url, is_in_markup, .. }) = awaited.or_else(|| self.given_up.remove(request)) else {
            return false;
        };
        if is_whole {
            let mut patience = self.patience.lock();
            if is_late { patience.late(&url) } else { patience.forget(&url) }
        }
        is_late || !is_in_markup
    }

    pub fn give_up_overdue(&mut self) {
        let now = Instant::now();
        for (request, load) in self.awaited.extract_if(.., |_, load| load.deadline < now) {
            self.patience.lock().outlasted_for_good(&load.url);
            self.given_up.insert(request, load);
        }
    }

    /// The addresses that are slow to come.
    pub fn missed(&self) -> impl Iterator<Item = &str> {
        let loads = self.awaited.values().chain(self.given_up.values());
        loads.filter(|load| load.started.elapsed() > SLOW).map(|load| load.url.as_str())
    }
}

/// What is wrong with the answer to a request for a script.
pub fn script_failure(url: &str, status: u64, media_type: &str) -> Option<String> {
    let url = without_query(url);
    match (status, media_type) {
        (400.., _) => Some(format!("{url} was answered with HTTP {status}")),
        // The server of a single-page app gives its page for any file that it lacks.
        (_, "text/html") => Some(format!("{url} was answered with HTML")),
        _ => None,
    }
}

fn shorten(load: &mut Load) {
    load.deadline = load.deadline.min(Instant::now() + PART_CAP);
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}
