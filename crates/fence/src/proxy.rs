//! Decides what becomes of each request.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, bail};
use hyper::body::Incoming;
use hyper::header::ACCESS_CONTROL_REQUEST_METHOD;
use hyper::{Method, Request, StatusCode};
use parking_lot::Mutex;
use tokio::sync::watch;
use url::{Position, Url};

use crate::files::{self, Folder};
use crate::hosts::{HostPattern, host_and_port};
use crate::message::{Response, empty, json, text, with_cors};
use crate::rpc::{self, Content, Rpc};
use crate::upstream::{self, Upstream};
use crate::{Settings, is_loopback, socket};

/// A page can make up addresses without end.
const MOST_BLOCKED: usize = 200;

pub struct Proxy {
    pub rpc: Arc<dyn Rpc>,
    pub upstream: Upstream,
    /// Changes whenever the RPC sockets may have notifications to send.
    pub news: watch::Sender<()>,
    /// Whether the app's server has refused a connection.
    pub has_outage: AtomicBool,
    app: Url,
    folder: Option<Folder>,
    allow: Vec<HostPattern>,
    serve: BTreeMap<String, PathBuf>,
    blocked_hosts: Mutex<BTreeSet<String>>,
    /// Their URLs, without a query.
    blocked_scripts: Mutex<BTreeSet<String>>,
}

impl Proxy {
    pub fn new(settings: Settings, rpc: Arc<dyn Rpc>) -> anyhow::Result<Self> {
        let mut serve = BTreeMap::new();
        for (key, file) in settings.serve {
            let url = Url::parse(&key).with_context(|| format!("cannot serve `{key}`: it is not a whole URL"))?;
            serve.insert(url[..Position::AfterQuery].to_owned(), file);
        }
        Ok(Self {
            rpc,
            upstream: Upstream::default(),
            news: watch::Sender::new(()),
            has_outage: AtomicBool::new(false),
            folder: settings.dir.map(|dir| Folder::new(&dir, &settings.url)).transpose()?,
            app: settings.url,
            allow: settings.allow.iter().map(|pattern| pattern.parse()).collect::<Result<_, _>>()?,
            serve,
            blocked_hosts: Mutex::default(),
            blocked_scripts: Mutex::default(),
        })
    }

    /// An error means that the page gets no response at all.
    pub async fn answer(self: Arc<Self>, url: Url, request: Request<Incoming>) -> anyhow::Result<Response> {
        if socket::is_handshake(&request) {
            return socket::accept(self, url, request).await;
        }
        let (head, body) = request.into_parts();
        let body = match rpc::read(&head.method, body).await? {
            Content::Rpc(call) => {
                let response = json(&self.rpc.request(&call));
                self.flush_notifications();
                return Ok(with_cors(&head, response));
            }
            Content::Other(body) => body,
        };
        let is_preflight = head.method == Method::OPTIONS && head.headers.contains_key(ACCESS_CONTROL_REQUEST_METHOD);
        let file = self.serve.get(&url[..Position::AfterQuery]).or_else(|| self.serve.get(&url[..Position::AfterPath]));
        if file.is_none() && self.forwards(&url) {
            match self.upstream.send(&url, &head, body).await {
                Ok(response) => return Ok(response),
                // What follows a preflight may be JSON-RPC, which does not need the real host to be up.
                Err(_) if is_preflight => {}
                Err(error) => {
                    self.has_outage.fetch_or(self.is_app(&url) && upstream::is_down(&error), Ordering::Relaxed);
                    let reason = format!("Sungari could not reach {}: {error:#}", host_and_port(&url));
                    return Ok(text(StatusCode::BAD_GATEWAY, &reason));
                }
            }
        }
        if is_preflight {
            return Ok(with_cors(&head, empty(StatusCode::NO_CONTENT)));
        }
        match (file, &self.folder) {
            (Some(file), _) => Ok(with_cors(&head, files::respond(&head, file))),
            (None, Some(folder)) if self.is_app(&url) => Ok(folder.respond(&head, &url)),
            _ => {
                self.record_blocked(&url);
                bail!("{url} is blocked")
            }
        }
    }

    pub fn is_app(&self, url: &Url) -> bool {
        url.origin() == self.app.origin()
    }

    pub fn forwards(&self, url: &Url) -> bool {
        // A dev server may call itself by another name of this machine.
        let is_alias =
            is_loopback(url) && is_loopback(&self.app) && url.port().is_some() && url.port() == self.app.port();
        let is_allowed = || self.allow.iter().any(|pattern| pattern.matches(url));
        match self.folder {
            Some(_) => !self.is_app(url) && is_allowed(),
            None => self.is_app(url) || is_alias || is_allowed(),
        }
    }

    pub fn flush_notifications(&self) {
        self.news.send_replace(());
    }

    pub fn record_blocked(&self, url: &Url) {
        let mut hosts = self.blocked_hosts.lock();
        if hosts.len() < MOST_BLOCKED {
            hosts.insert(host_and_port(url).to_owned());
        }
        let mut scripts = self.blocked_scripts.lock();
        if scripts.len() < MOST_BLOCKED && [".js", ".mjs"].iter().any(|end| url.path().ends_with(end)) {
            scripts.insert(format!("{}{}", url.origin().ascii_serialization(), url.path()));
        }
    }

    pub fn blocked_hosts(&self) -> Vec<String> {
        self.blocked_hosts.lock().iter().cloned().collect()
    }

    pub fn blocked_scripts(&self) -> Vec<String> {
        self.blocked_scripts.lock().iter().cloned().collect()
    }
}
