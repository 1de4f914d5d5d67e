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

pub struct Loads {
    patience: Arc<Mutex<Patience>>,
    /// Where the page's links lead.
    routes: BTreeSet<String>,
    is_parsing: bool,
    /// The address and the deadline of each request.
    awaited: BTreeMap<String, (String, Instant)>,
    given_up: BTreeMap<String, String>,
}

impl Loads {
    pub fn new(patience: Arc<Mutex<Patience>>) -> Self {
        Self {
            patience,
            routes: BTreeSet::new(),
            is_parsing: false,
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

    pub fn learn_routes(&mut self, page: &Page) {
        let links = page.controls.iter().filter(|control| control.kind == ControlKind::Link);
        self.routes = links.map(|link| without_query(&link.value).to_owned()).collect();
    }

    /// Takes the parameters of `Network.requestWillBeSent`.
    pub fn begin(&mut self, event: &Value, is_top: bool, grace: Duration) {
        let text = |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let url = without_query(text("/request/url"));
        let cap = match text("/type") {
            // A worker's script has no loader, and its end is reported to the worker.
            _ if text("/loaderId").is_empty() => return,
            "Document" if is_top => SERVER_CAP,
            "Script" | "Stylesheet" if self.is_parsing => SERVER_CAP,
            "Document" | "Script" | "Stylesheet" => PART_CAP,
            // A router fetches the view that a link leads to.
            _ if self.routes.contains(url) => SERVER_CAP,
            _ => return,
        };
        let cap = if self.patience.lock().is_endless(url) { grace } else { cap };
        self.awaited.insert(text("/requestId").to_owned(), (url.to_owned(), Instant::now() + cap));
    }

    /// The server has sent the headers, so it is not compiling any more.
    pub fn answered(&mut self, request: &str) {
        self.awaited.get_mut(request).into_iter().for_each(shorten);
    }

    /// Whether the request was one of these.
    pub fn end(&mut self, request: &str, is_whole: bool) -> bool {
        let awaited = self.awaited.remove(request).map(|(url, _)| url);
        let is_late = awaited.is_none();
        let Some(url) = awaited.or_else(|| self.given_up.remove(request)) else { return false };
        if is_whole {
            let mut patience = self.patience.lock();
            if is_late { patience.late(&url) } else { patience.forget(&url) }
        }
        true
    }

    pub fn give_up_overdue(&mut self) {
        let now = Instant::now();
        for (request, (url, _)) in self.awaited.extract_if(.., |_, (_, deadline)| *deadline < now) {
            self.patience.lock().outlasted_for_good(&url);
            self.given_up.insert(request, url);
        }
    }
}

fn shorten((_, deadline): &mut (String, Instant)) {
    *deadline = (Instant::now() + PART_CAP).min(*deadline);
}

fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}
