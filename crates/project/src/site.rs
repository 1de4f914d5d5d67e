//! Reads the app's own files, as the browser got them.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;
use sungari_fence::{Fence, Rpc, Settings, is_loopback};
use url::{Position, Url};

const TIMEOUT: Duration = Duration::from_secs(2);
const MOST_BYTES: usize = 128 << 20;

/// None for any other origin, for a server that is not on this machine, and for any answer but a 200.
///
/// It asks through a fence, so that a path means the same file as it did to the browser.
pub fn read(settings: &Settings, url: &str) -> Option<Vec<u8>> {
    let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    if url.origin() != settings.url.origin() || !(settings.dir.is_some() || is_loopback(&url)) {
        return None;
    }
    let fence = Fence::start(settings.clone(), Arc::new(NoChain)).ok()?;
    let mut stream = TcpStream::connect(fence.address()).ok()?;
    // The answer to HTTP/1.0 has no chunks, and ends with the connection.
    stream.write_all(format!("GET {} HTTP/1.0\r\n\r\n", &url[..Position::AfterQuery]).as_bytes()).ok()?;
    let mut response = read_to_end(stream)?;
    let body = response.windows(4).position(|window| window == b"\r\n\r\n")? + 4;
    (response.split(|byte| *byte == b' ').nth(1)? == b"200").then(|| response.split_off(body))
}

/// A page can name an endless stream as its source map.
fn read_to_end(mut stream: TcpStream) -> Option<Vec<u8>> {
    let deadline = Instant::now() + TIMEOUT;
    let (mut response, mut buffer) = (Vec::new(), vec![0; 1 << 16]);
    while response.len() < MOST_BYTES {
        stream.set_read_timeout(Some(deadline.checked_duration_since(Instant::now())?)).ok()?;
        match stream.read(&mut buffer).ok()? {
            0 => return Some(response),
            length => response.extend(&buffer[..length]),
        }
    }
    None
}

/// A `GET` is never JSON-RPC.
struct NoChain;

impl Rpc for NoChain {
    fn request(&self, _: &Value) -> Value {
        Value::Null
    }

    fn open_socket(&self) -> u64 {
        0
    }

    fn socket_request(&self, _: u64, _: &Value) -> Value {
        Value::Null
    }

    fn take_notifications(&self, _: u64) -> Vec<Value> {
        Vec::new()
    }

    fn close_socket(&self, _: u64) {}
}
