//! Serves the page from a command until it has settled.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};
use sungari_model::{Effect, MARKUP};

use super::loads::script_failure;
use super::{ACTION_CAP, Host, SERVER_CAP, Tab};
use crate::connection::{Message, STOP_CHECK};
use crate::exception::page_error;
use crate::gesture::Gesture;
use crate::protocol::{BOOT_PROMPT, Broken, Need, Report, ReportKind, Request, Settled};

const MOST_ERRORS: usize = 100;
/// A page that sets out for a new document more often in one action will do so for ever.
const MOST_DEPARTURES: usize = 20;

pub struct Exchange<'a> {
    tab: &'a mut Tab,
    host: &'a mut dyn Host,
    /// The command that replaces the document, until the new one has booted. The old one is not heard meanwhile.
    navigation: Option<u64>,
    storage: Option<&'a Value>,
    /// Whether a load has arrived since the page last asked.
    has_arrived: bool,
    /// Requests that wait for the loads.
    held: Vec<u64>,
    /// The commands that render a frame or end a gesture, and the request that waits for each.
    awaited: BTreeMap<u64, u64>,
    /// The document that spoke last. An answer must not reach its successor.
    context: Value,
    departures: usize,
    result: Settled,
    /// The browser's id of each error in the result.
    exceptions: Vec<Value>,
    settled: bool,
    started: Instant,
    deadline: Instant,
}

impl<'a> Exchange<'a> {
    pub fn new(tab: &'a mut Tab, host: &'a mut dyn Host) -> Self {
        Self {
            tab,
            host,
            navigation: None,
            storage: None,
            has_arrived: false,
            held: Vec::new(),
            awaited: BTreeMap::new(),
            context: Value::Null,
            departures: 0,
            result: Settled::default(),
            exceptions: Vec::new(),
            settled: false,
            started: Instant::now(),
            deadline: Instant::now(),
        }
    }

    pub fn expecting(self, navigation: u64, storage: Option<&'a Value>) -> Self {
        Self { navigation: Some(navigation), storage, ..self }
    }

    pub fn until_settled(mut self, cap: Duration) -> Result<Settled> {
        self.deadline = Instant::now() + cap;
        while !self.settled {
            self.tab.loads.give_up_overdue();
            if !self.tab.loads.is_empty() && self.started.elapsed() < SERVER_CAP {
                self.deadline = self.deadline.max(Instant::now() + ACTION_CAP);
            }
            if self.is_over() {
                self.result.failed_loads.extend(self.tab.loads.missed().map(|url| format!("{url} did not arrive")));
                return Ok(Settled { effect: Effect::TimedOut, ..self.result });
            }
            if let Some(message) = self.tab.connection.receive(STOP_CHECK)? {
                self.handle(message)?;
            }
            self.release_held()?;
        }
        Ok(self.result)
    }

    /// Serves the page until the browser answers `command`.
    pub fn until_answered(mut self, command: u64, cap: Duration) -> Result<Value> {
        self.deadline = Instant::now() + cap;
        loop {
            ensure!(!self.is_over(), "it did not end in time");
            match self.tab.connection.receive(STOP_CHECK)? {
                Some(message) if message.id == Some(command) => return Ok(message.result),
                Some(message) => self.handle(message)?,
                None => {}
            }
        }
    }

    fn is_over(&self) -> bool {
        Instant::now() > self.deadline || self.departures > MOST_DEPARTURES || (self.tab.settings.should_stop)()
    }

    fn handle(&mut self, Message { id, method, params, result, .. }: Message) -> Result<()> {
        let text = |pointer: &str| params.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match method.as_str() {
            "" if id == self.navigation => {
                if let Some(cause) = result["errorText"].as_str() {
                    bail!("the browser says {cause}");
                }
            }
            "" => {
                if let Some(request) = id.and_then(|command| self.awaited.remove(&command)) {
                    self.deliver(vec![(request, Value::Null)])?;
                }
            }
            "Runtime.bindingCalled" if self.navigation.is_none() => {
                // The page can call the binding too, with anything.
                if let Ok(report) = serde_json::from_str(text("/payload")) {
                    self.context = params["executionContextId"].clone();
                    self.hear(report)?;
                }
            }
            "Page.javascriptDialogOpening" => {
                let answer = if text("/message") == BOOT_PROMPT { self.boot()?.to_string() } else { String::new() };
                self.tab
                    .connection
                    .send("Page.handleJavaScriptDialog", json!({ "accept": true, "promptText": answer }))?;
            }
            "Runtime.exceptionThrown" if self.navigation.is_none() && self.result.errors.len() < MOST_ERRORS => {
                self.result.errors.push(page_error(&params["exceptionDetails"]));
                self.exceptions.push(params["exceptionDetails"]["exceptionId"].clone());
            }
            // The page has caught a rejection after all, as when it awaits one promise after another.
            "Runtime.exceptionRevoked" => {
                if let Some(position) = self.exceptions.iter().position(|id| *id == params["exceptionId"]) {
                    self.exceptions.remove(position);
                    self.result.errors.remove(position);
                }
            }
            "Network.requestWillBeSent" => {
                self.tab.loads.begin(&params, params["frameId"] == self.tab.top_frame, self.tab.grace());
            }
            // This comes from the browser's own process, so also while the page is stuck.
            "Network.responseReceivedExtraInfo" => self.tab.loads.answered(text("/requestId")),
            "Page.domContentEventFired" => self.tab.loads.parsed(),
            "Page.frameNavigated" if params["frame"]["id"] == self.tab.top_frame => {
                let is_astray = self.navigation.is_none() && !text("/frame/unreachableUrl").is_empty();
                ensure!(!is_astray, "the page went where the browser could not follow");
                // Not at the boot, which may come after the first requests.
                self.tab.loads.new_document();
            }
            "Network.loadingFinished" | "Network.loadingFailed"
                if self.tab.loads.end(text("/requestId"), method == "Network.loadingFinished") =>
            {
                self.has_arrived = true;
                if text("/type") == "Document" && params["canceled"] == true {
                    self.call("stay()")?;
                }
            }
            "Network.responseReceived" => {
                // A response from a cache or a service worker has no extra info.
                self.tab.loads.answered(text("/requestId"));
                let status = params["response"]["status"].as_u64().unwrap_or_default();
                match text("/type") {
                    "Document" if self.navigation.is_some() => self.result.status = Some(status),
                    "Script" if self.result.failed_loads.len() < MOST_ERRORS => {
                        let failure = script_failure(text("/response/url"), status, text("/response/mimeType"));
                        self.result.failed_loads.extend(failure);
                    }
                    _ => {}
                }
            }
            "Inspector.targetCrashed" | "Target.detachedFromTarget" => bail!("the page crashed"),
            _ => {}
        }
        Ok(())
    }

    fn boot(&mut self) -> Result<Value> {
        let is_fresh = self.navigation.take().is_some();
        if is_fresh {
            // Going back must not lead to a blank page, nor to a future that a restore has discarded.
            self.tab.connection.send("Page.resetNavigationHistory", json!({}))?;
        }
        self.tab.is_used = true;
        self.allow_for_a_load();
        self.held.clear();
        self.awaited.clear();
        self.has_arrived = false;
        self.host.new_document();
        // Seeding by the time makes a restored page draw the same numbers as a replayed one, with no state to save.
        let mut hasher = DefaultHasher::new();
        (self.tab.settings.seed, self.tab.now).hash(&mut hasher);
        Ok(json!({
            "now": self.tab.now,
            "seed": hasher.finish() as u32,
            "realClock": self.tab.settings.real_clock,
            "isFresh": is_fresh,
            "grace": self.tab.grace().as_millis(),
            "suspects": self.tab.settings.patience.lock().suspects(),
            "markupTag": MARKUP.trim_matches(['<', '>']),
            "wallet": self.host.wallet_news(),
            "storage": self.storage.take(),
        }))
    }

    fn allow_for_a_load(&mut self) {
        self.deadline = self.deadline.max(Instant::now() + self.tab.load_cap());
    }

    fn hear(&mut self, Report { kind, now, requests, work, cause, mut settled }: Report) -> Result<()> {
        self.tab.now = now.unwrap_or(self.tab.now);
        self.result.transcript.append(&mut settled.transcript);
        self.result.dialogs.append(&mut settled.dialogs);
        match kind {
            ReportKind::Requests => self.answer(requests)?,
            ReportKind::Broken => bail!(Broken(cause)),
            ReportKind::Outlasted => self.tab.settings.patience.lock().outlasted(&work),
            ReportKind::Punctual => self.tab.settings.patience.lock().punctual(&work),
            ReportKind::Late => self.tab.settings.patience.lock().late(&work),
            ReportKind::Leaving => {
                self.departures += 1;
                self.allow_for_a_load();
            }
            ReportKind::Settled => {
                self.tab.loads.settled(&settled.page);
                self.result.page = settled.page;
                self.result.is_waiting = settled.is_waiting;
                self.result.had_news |= settled.had_news;
                if settled.effect != Effect::Done {
                    self.result.effect = settled.effect;
                }
                self.settled = self.tab.loads.is_empty() && !self.has_arrived;
                if !self.settled {
                    self.call("resume()")?;
                }
            }
        }
        Ok(())
    }

    fn answer(&mut self, requests: Vec<Request>) -> Result<()> {
        let mut responses = Vec::new();
        for Request { id, need, request } in requests {
            match need {
                Need::Rpc(route) => responses.push((id, self.host.request(route, &request, self.tab.now))),
                Need::Arrivals => self.held.push(id),
                Need::Frame => {
                    // A browser that renders unasked refuses this, and the page waits for its next frame.
                    let frame = json!({ "noDisplayUpdates": request["draw"] != true });
                    self.send_for(id, vec![("HeadlessExperimental.beginFrame", frame)])?;
                }
                // The browser holds a mouse move until its next frame or the next event, so all go out at once.
                Need::Gesture => {
                    if let Ok(gesture) = serde_json::from_value::<Gesture>(request) {
                        self.send_for(id, gesture.commands())?;
                    }
                }
            }
        }
        if responses.is_empty() { Ok(()) } else { self.deliver(responses) }
    }

    /// The request is answered when the last of the commands is.
    fn send_for(&mut self, request: u64, commands: Vec<(&str, Value)>) -> Result<()> {
        let mut last = None;
        for (method, params) in commands {
            last = Some(self.tab.connection.send(method, params)?);
        }
        self.awaited.extend(last.map(|command| (command, request)));
        Ok(())
    }

    fn release_held(&mut self) -> Result<()> {
        if self.held.is_empty() || !self.tab.loads.is_empty() {
            return Ok(());
        }
        let has_arrived = mem::take(&mut self.has_arrived);
        let responses = mem::take(&mut self.held).into_iter().map(|id| (id, has_arrived.into())).collect();
        self.deliver(responses)
    }

    fn deliver(&mut self, responses: Vec<(u64, Value)>) -> Result<()> {
        let news = self.host.wallet_news();
        self.call(&format!("deliver({},{news})", serde_json::to_string(&responses)?))
    }

    fn call(&mut self, call: &str) -> Result<()> {
        let evaluation = json!({ "expression": format!("void __sungari.{call}"), "contextId": self.context });
        self.tab.connection.send("Runtime.evaluate", evaluation).map(drop)
    }
}
