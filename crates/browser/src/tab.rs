use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde_json::{Value, json};
use sungari_model::{Area, Target};
use url::Url;

use self::exchange::Exchange;
use self::loads::Loads;
use crate::Patience;
use crate::connection::Connection;
use crate::exception::page_error;
use crate::process::Process;
use crate::protocol::{BINDING, Command, Route, SCRIPT, Settled};

mod exchange;
mod loads;

/// A browser that dies as it starts mostly starts the next time.
const LAUNCH_RETRIES: usize = 2;
const LAUNCH_CAP: Duration = Duration::from_secs(30);
const LOAD_CAP: Duration = Duration::from_secs(30);
/// A development server compiles a route when it is first asked for.
const SERVER_CAP: Duration = Duration::from_secs(120);
const ACTION_CAP: Duration = Duration::from_secs(5);
/// Another page of the app may take this many times as long as the slowest restore, within the two caps.
const LOAD_FACTOR: u32 = 20;

/// A browser of its own with one tab. After an error or a timeout it is of no more use.
pub struct Tab {
    connection: Connection,
    settings: Settings,
    /// The virtual time, in milliseconds since the Unix epoch.
    now: u64,
    /// Whether a document of the app has been loaded, and may have left something behind.
    is_used: bool,
    /// Whether input is real, where real events can do it, and endless work is waited for longer.
    pub is_careful: bool,
    top_frame: Value,
    loads: Loads,
    slowest_restore: Duration,
    _process: Process,
}

#[derive(Clone)]
pub struct Settings {
    pub program: PathBuf,
    pub proxy: SocketAddr,
    /// Scripts that the wallet brings to each document.
    pub inject: Vec<String>,
    pub seed: u64,
    /// Lets real time pass along with the virtual time.
    pub real_clock: bool,
    /// Opens a window, which a headless shell cannot.
    pub headed: bool,
    pub patience: Arc<Mutex<Patience>>,
    /// Whether to give up waiting for the browser.
    pub should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// The wallet and the node behind a tab.
pub trait Host {
    /// Answers JSON-RPC that the page sent at virtual time `now`.
    fn request(&mut self, route: Route, request: &Value, now: u64) -> Value;
    /// The wallet's state, and its events since the last call.
    fn wallet_news(&mut self) -> Value;
    fn new_document(&mut self);
}

#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Jpeg,
}

/// What the browser remembers of the app across a reload.
#[derive(Clone, Debug)]
pub struct Profile {
    storage: Value,
    cookies: Value,
}

impl Default for Profile {
    fn default() -> Self {
        Self { storage: json!("[[],[]]"), cookies: json!([]) }
    }
}

impl Tab {
    pub fn launch(settings: &Settings) -> Result<Self> {
        (0..LAUNCH_RETRIES).fold(Self::launch_once(settings), |launched, _| match launched {
            Err(_) if !(settings.should_stop)() => Self::launch_once(settings),
            launched => launched,
        })
    }

    fn launch_once(settings: &Settings) -> Result<Self> {
        let (process, mut connection) = Process::launch(settings)?;
        let top_frame = prepare(&mut connection, settings).map_err(|error| {
            anyhow!(
                "the browser {} did not start ({error}). Check that it runs, or name another in SUNGARI_BROWSER.\n{}",
                settings.program.display(),
                process.last_words()
            )
        })?;
        Ok(Self {
            connection,
            settings: settings.clone(),
            now: 0,
            is_used: false,
            is_careful: false,
            top_frame,
            loads: Loads::new(settings.patience.clone()),
            slowest_restore: Duration::ZERO,
            _process: process,
        })
    }

    pub fn now(&self) -> u64 {
        self.now
    }

    /// Loads `url` as a new document, even if only its fragment is new.
    pub fn open(&mut self, url: &Url, host: &mut dyn Host) -> Result<Settled> {
        self.load(url, None, self.load_cap(), host)
    }

    /// Like `open`, with the clock and all that the browser remembers set back first.
    pub fn restore(&mut self, url: &Url, now: u64, profile: &Profile, host: &mut dyn Host) -> Result<Settled> {
        self.now = now;
        if self.is_used {
            let origin = url.origin().ascii_serialization();
            let types = "indexeddb,cache_storage,service_workers";
            let clear = json!({ "origin": origin, "storageTypes": types });
            // An allowed host may have set some too.
            self.connection.send("Network.clearBrowserCookies", json!({}))?;
            self.connection.call("Storage.clearDataForOrigin", clear, ACTION_CAP)?;
        }
        if profile.cookies != json!([]) {
            self.connection.call("Network.setCookies", json!({ "cookies": profile.cookies }), ACTION_CAP)?;
        }
        let started = Instant::now();
        let settled = self.load(url, Some(&profile.storage), LOAD_CAP, host);
        self.slowest_restore = self.slowest_restore.max(started.elapsed());
        settled
    }

    pub fn run(&mut self, command: &Command, host: &mut dyn Host) -> Result<Settled> {
        let mut message = serde_json::to_value(command)?;
        message["now"] = self.now.into();
        message["isTrusted"] = self.is_careful.into();
        message["grace"] = json!(self.grace().as_millis());
        message["wallet"] = host.wallet_news();
        self.connection.send("Runtime.evaluate", json!({ "expression": format!("void __sungari.run({message})") }))?;
        let paced = if self.settings.real_clock {
            Duration::from_millis(command.wait) + ACTION_CAP * 2
        } else {
            Duration::ZERO
        };
        Exchange::new(self, host).until_settled(ACTION_CAP + paced)
    }

    /// Whether an expression, which may use `await`, is truthy, or else what it threw. No virtual time passes.
    pub fn evaluate(&mut self, expression: &str, host: &mut dyn Host) -> Result<Result<bool, String>> {
        let expression = expression.trim_end().trim_end_matches(';');
        let source = format!("__sungari.evaluate(async () => (\n{expression}\n))");
        let evaluation = json!({ "expression": source, "awaitPromise": true, "returnByValue": true });
        let command = self.connection.send("Runtime.evaluate", evaluation)?;
        let now = self.now;
        let answer = Exchange::new(self, host).until_answered(command, ACTION_CAP);
        self.now = now;
        let mut answer = answer?;
        Ok(match answer.get("exceptionDetails") {
            Some(details) => Err(page_error(details).message),
            None => serde_json::from_value(answer["result"]["value"].take()).context("it replaced the document")?,
        })
    }

    /// What the window shows.
    pub fn screenshot(&mut self, format: Format) -> Result<Vec<u8>> {
        let picture = match format {
            Format::Png => json!({ "format": "png" }),
            Format::Jpeg => json!({ "format": "jpeg", "quality": 60 }),
        };
        let on_demand = json!({ "screenshot": picture });
        // Only a browser that renders on demand takes the first command, and it would never answer the second.
        let data = match self.connection.call("HeadlessExperimental.beginFrame", on_demand, ACTION_CAP) {
            Ok(mut frame) => frame["screenshotData"].take(),
            Err(_) => self.connection.call("Page.captureScreenshot", picture, ACTION_CAP)?["data"].take(),
        };
        Ok(BASE64_STANDARD.decode(data.as_str().context("the browser drew nothing")?)?)
    }

    /// Scrolls a control into the window, and says where it is.
    pub fn show(&mut self, target: &Target) -> Result<Option<Area>> {
        Ok(serde_json::from_value(self.ask(&format!("show({})", json!(target)))?).unwrap_or_default())
    }

    pub fn profile(&mut self) -> Result<Profile> {
        let storage = self.ask("storage()")?;
        ensure!(storage.is_string(), "the page's storage cannot be read");
        let mut cookies = self.connection.call("Storage.getCookies", json!({}), ACTION_CAP)?["cookies"].take();
        // A session cookie is read with an end of -1, but is to be set with none.
        for cookie in cookies.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
            if cookie.get("session") == Some(&Value::Bool(true)) {
                cookie.remove("expires");
            }
        }
        Ok(Profile { storage, cookies })
    }

    /// Calls a function of the page scripts that answers at once.
    fn ask(&mut self, call: &str) -> Result<Value> {
        let evaluation = json!({ "expression": format!("__sungari.{call}"), "returnByValue": true });
        Ok(self.connection.call("Runtime.evaluate", evaluation, ACTION_CAP)?["result"]["value"].take())
    }

    fn grace(&self) -> Duration {
        Patience::grace(self.is_careful)
    }

    fn load_cap(&self) -> Duration {
        if self.settings.real_clock {
            LOAD_CAP
        } else {
            (self.slowest_restore * LOAD_FACTOR).clamp(ACTION_CAP, LOAD_CAP)
        }
    }

    fn load(&mut self, url: &Url, storage: Option<&Value>, cap: Duration, host: &mut dyn Host) -> Result<Settled> {
        if self.is_used && url.fragment().is_some() {
            // Going there directly might keep the document.
            self.connection.call("Page.navigate", json!({ "url": "about:blank" }), ACTION_CAP)?;
        }
        let navigation = self.connection.send("Page.navigate", json!({ "url": url }))?;
        Exchange::new(self, host).expecting(navigation, storage).until_settled(cap)
    }
}

/// Gives the id of the top frame.
fn prepare(connection: &mut Connection, settings: &Settings) -> Result<Value> {
    let target = connection.call("Target.createTarget", json!({ "url": "about:blank" }), LAUNCH_CAP)?;
    connection.send("Browser.setDownloadBehavior", json!({ "behavior": "deny" }))?;
    let attach = json!({ "targetId": target["targetId"], "flatten": true });
    let session = connection.call("Target.attachToTarget", attach, LAUNCH_CAP)?;
    connection.attach(session["sessionId"].as_str().context("it gave no session")?.to_owned());
    connection.send("Inspector.enable", json!({}))?;
    connection.send("Page.enable", json!({}))?;
    // `cancel` is deprecated, but browsers as late as Chromium 156 know nothing else.
    connection.send("Page.setInterceptFileChooserDialog", json!({ "enabled": true, "cancel": true }))?;
    connection.send("Runtime.enable", json!({}))?;
    // With the runtime watched, each `new Error` would collect a deep stack a second time.
    connection.send("Runtime.setMaxCallStackSizeToCapture", json!({ "size": 0 }))?;
    connection.send("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }))?;
    connection.send("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }))?;
    let bring_web3 = (!settings.inject.is_empty()).then_some("window.__sungari?.bringWeb3()");
    for source in [SCRIPT].into_iter().chain(settings.inject.iter().map(String::as_str)).chain(bring_web3) {
        connection.send("Page.addScriptToEvaluateOnNewDocument", json!({ "source": source }))?;
    }
    connection.call("Runtime.addBinding", json!({ "name": BINDING }), LAUNCH_CAP)?;
    Ok(target["targetId"].clone())
}
