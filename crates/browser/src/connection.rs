//! The DevTools protocol over a pipe. One tab needs a dozen of its methods, and an async client would cost a thread
//! switch for each message.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde::Deserialize;
use serde_json::{Value, json};

/// The longest wait between two questions whether to stop.
pub const STOP_CHECK: Duration = Duration::from_millis(50);

pub struct Connection {
    reader: BufReader<PipeReader>,
    writer: PipeWriter,
    last_id: u64,
    session: Option<String>,
    /// Events that came while `call` waited for its answer.
    backlog: VecDeque<Message>,
    should_stop: Arc<dyn Fn() -> bool + Send + Sync>,
}

/// An event, or the answer to a command.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: Option<u64>,
    pub method: String,
    pub params: Value,
    pub result: Value,
    pub error: Option<Value>,
}

impl Connection {
    pub fn new(reader: PipeReader, writer: PipeWriter, should_stop: Arc<dyn Fn() -> bool + Send + Sync>) -> Self {
        let reader = BufReader::with_capacity(1 << 16, reader);
        Self { reader, writer, last_id: 0, session: None, backlog: VecDeque::new(), should_stop }
    }

    /// Directs all later commands to one tab.
    pub fn attach(&mut self, session: String) {
        self.session = Some(session);
    }

    /// Sends a command without waiting for its answer.
    pub fn send(&mut self, method: &str, params: Value) -> Result<u64> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        if let Some(session) = &self.session {
            command["sessionId"] = session.as_str().into();
        }
        let mut bytes = serde_json::to_vec(&command)?;
        bytes.push(0);
        self.writer.write_all(&bytes).context("the browser has closed")?;
        Ok(self.last_id)
    }

    pub fn call(&mut self, method: &str, params: Value, patience: Duration) -> Result<Value> {
        let id = self.send(method, params)?;
        let started = Instant::now();
        loop {
            ensure!(started.elapsed() < patience, "the browser did not answer {method}");
            let is_stopped = started.elapsed() >= STOP_CHECK && (self.should_stop)();
            ensure!(!is_stopped, "the run was stopped before the browser answered {method}");
            let Some(message) = self.read(STOP_CHECK)? else { continue };
            match message {
                Message { id: None, .. } => self.backlog.push_back(message),
                _ if message.id != Some(id) => {}
                Message { error: Some(error), .. } => bail!("the browser refused {method}: {error}"),
                Message { result, .. } => return Ok(result),
            }
        }
    }

    /// The next message, or None if none comes in time.
    pub fn receive(&mut self, patience: Duration) -> Result<Option<Message>> {
        match self.backlog.pop_front() {
            Some(message) => Ok(Some(message)),
            None => self.read(patience),
        }
    }

    fn read(&mut self, patience: Duration) -> Result<Option<Message>> {
        if self.reader.buffer().is_empty() {
            let mut pipes = [PollFd::new(self.reader.get_ref(), PollFlags::IN)];
            let timeout = Timespec::try_from(patience)?;
            if rustix::io::retry_on_intr(|| poll(&mut pipes, Some(&timeout)))? == 0 {
                return Ok(None);
            }
        }
        let mut bytes = Vec::new();
        self.reader.read_until(0, &mut bytes)?;
        ensure!(bytes.pop() == Some(0), "the browser has closed");
        // A page can put half a surrogate pair into an event, which no Rust string holds. Such an event is dropped.
        Ok(Some(serde_json::from_slice(&bytes).unwrap_or_default()))
    }
}
