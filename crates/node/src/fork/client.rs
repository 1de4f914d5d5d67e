//! Asks the upstream, one request at a time, so that a pause for its rate limit holds for all workers.

use std::{
    sync::mpsc,
    thread,
    time::{Duration, SystemTime},
};

use alloy_primitives::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{Response, StatusCode, body, header};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::{
    client::legacy::{self, connect::HttpConnector},
    rt::TokioExecutor,
};
use serde_json::{Value, json};
use tokio_rustls::rustls::crypto::ring;

use super::Endpoint;
use crate::params::field;

const TIMEOUT: Duration = Duration::from_secs(30);
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const RETRIES_WHEN_LIMITED: u32 = 7;
const RETRIES_WHEN_DOWN: u32 = 3;
const LONGEST_MESSAGE: usize = 300;

/// Providers that answer 200 to a request over the limit agree on no code for it.
const SIGNS_OF_A_LIMIT: [&str; 5] = ["rate limit", "rate exceeded", "too many requests", "request limit", "per second"];

type Job = (Value, mpsc::Sender<Result<Value, Failure>>);

/// It has a thread of its own, since its callers may be inside another runtime, which must not be blocked on.
pub struct Client(mpsc::Sender<Job>);

/// No text in it holds the URL's key.
pub enum Failure {
    /// An error of JSON-RPC, with the data of a revert.
    Refused(String, Option<Bytes>),
    /// With how long it asked to be left alone.
    Limited(Option<Duration>),
    Down(String),
    /// A second try would end the same way.
    Broken(String),
}

struct Connection {
    endpoint: Endpoint,
    http: legacy::Client<HttpsConnector<HttpConnector>, Full<body::Bytes>>,
}

impl Client {
    pub fn start(endpoint: Endpoint) -> anyhow::Result<Self> {
        #[expect(deprecated, reason = "the provider with post-quantum key exchange is a large C build")]
        let tls = HttpsConnectorBuilder::new().with_provider_and_webpki_roots(ring::default_provider())?;
        let http = legacy::Client::builder(TokioExecutor::new()).build(tls.https_or_http().enable_http1().build());
        let connection = Connection { endpoint, http };
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (sender, jobs) = mpsc::channel::<Job>();
        thread::Builder::new().name("fork".into()).spawn(move || {
            for (request, reply) in jobs {
                let _ = reply.send(runtime.block_on(connection.persist(&request)));
            }
        })?;
        Ok(Self(sender))
    }

    /// The method is one that this crate spells out, never a page's own text.
    pub fn ask(&self, method: &'static str, params: Value) -> Result<Value, Failure> {
        let (reply, answer) = mpsc::channel();
        let _ = self.0.send((json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }), reply));
        answer.recv().unwrap_or_else(|_| Err(Failure::Broken("its connection has ended".into())))
    }
}

impl Connection {
    async fn persist(&self, request: &Value) -> Result<Value, Failure> {
        let mut retries = 0;
        loop {
            let answer = match tokio::time::timeout(TIMEOUT, self.post(request)).await {
                Ok(Ok(response)) => self.interpret(&response),
                Ok(Err(error)) => Err(Failure::Down(self.quote(&format!("{error:#}")))),
                Err(_) => Err(Failure::Broken(format!("it gave no answer in {} s", TIMEOUT.as_secs()))),
            };
            let Some(pause) = answer.as_ref().err().and_then(|failure| failure.pause(retries)) else { return answer };
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    async fn post(&self, request: &Value) -> anyhow::Result<Response<body::Bytes>> {
        let request = self.endpoint.post().body(Full::from(request.to_string()))?;
        let (head, body) = self.http.request(request).await?.into_parts();
        Ok(Response::from_parts(head, body.collect().await?.to_bytes()))
    }

    fn interpret(&self, response: &Response<body::Bytes>) -> Result<Value, Failure> {
        let (status, mut answer) = (response.status(), serde_json::from_slice(response.body()).unwrap_or(Value::Null));
        let message = answer["error"]["message"].as_str().map(|message| self.quote(message));
        let revert = field::<Bytes>(&answer["error"], "data").ok().filter(|_| answer["error"]["code"] == 3);
        let speaks_of_limit = |text: &String| SIGNS_OF_A_LIMIT.iter().any(|sign| text.to_lowercase().contains(sign));
        let is_limited = answer["error"]["code"] == 429 || message.as_ref().is_some_and(speaks_of_limit);
        if status == StatusCode::TOO_MANY_REQUESTS || (is_limited && revert.is_none()) {
            return Err(Failure::Limited(retry_after(response)));
        }
        match (message, answer.get_mut("result")) {
            _ if status.is_server_error() => Err(Failure::Down(format!("it answered HTTP {status}"))),
            (Some(message), _) => Err(Failure::Refused(message, revert)),
            (None, Some(result)) => Ok(result.take()),
            (None, None) => Err(Failure::Broken(format!("it answered HTTP {status}, and no JSON-RPC"))),
        }
    }

    fn quote(&self, text: &str) -> String {
        self.endpoint.redact(text).chars().filter(|letter| !letter.is_control()).take(LONGEST_MESSAGE).collect()
    }
}

impl Failure {
    pub fn explain(&self, method: &str) -> String {
        let (cause, cure) = match self {
            Self::Refused(message, _) => (message.as_str(), "check its key; an old `fork_block` needs an archive node"),
            Self::Limited(_) => ("its rate limit does not let up", "run again later, or use another provider"),
            Self::Down(cause) | Self::Broken(cause) => (cause.as_str(), "check the URL and its key"),
        };
        format!("the node at `fork_url` failed on {method} ({cause}); {cure}")
    }

    /// How long to wait for the next try, if there is to be one.
    fn pause(&self, retries: u32) -> Option<Duration> {
        let backoff = FIRST_PAUSE * 2_u32.pow(retries);
        let pause = match self {
            Self::Limited(asked) if retries < RETRIES_WHEN_LIMITED => asked.unwrap_or_default().max(backoff),
            Self::Down(_) if retries < RETRIES_WHEN_DOWN => backoff,
            _ => return None,
        };
        (pause <= LONGEST_PAUSE).then_some(pause)
    }
}

/// The header holds seconds or a date.
fn retry_after(response: &Response<body::Bytes>) -> Option<Duration> {
    let text = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?;
    let until_date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
    text.parse().ok().map(Duration::from_secs).or_else(until_date)
}
