//! Tells Ethereum JSON-RPC from all other traffic.

use anyhow::ensure;
use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::Method;
use hyper::body::{Frame, Incoming};
use serde_json::Value;

use crate::message::{self, Body};

/// Answers the JSON-RPC that the page sends. It is called on the fence's thread, one request at a time.
pub trait Rpc: Send + Sync + 'static {
    /// A request or a batch, to its whole response.
    fn request(&self, request: &Value) -> Value;
    /// Starts a WebSocket session, whose subscriptions are its own.
    fn open_socket(&self) -> u64;
    fn socket_request(&self, socket: u64, request: &Value) -> Value;
    fn take_notifications(&self, socket: u64) -> Vec<Value>;
    fn close_socket(&self, socket: u64);
}

/// The method prefixes of nodes, wallets, development chains, rollups, bundlers and RPC providers.
const NAMESPACES: &str = "admin alchemy anvil arb bor debug engine erigon eth evm flashbots ganache hardhat linea \
    metamask mev miner net optimism ots parity personal pimlico pm qn rpc tenderly trace txpool wallet web3 zks";

/// JSON that is longer than this is refused: it cannot be forwarded unread.
const LONGEST_JSON: usize = 64 << 20;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub enum Content {
    Rpc(Value),
    Other(Body),
}

/// Reads only as much of a body as it takes to tell what it is, so that uploads still stream.
pub async fn read(method: &Method, mut body: Incoming) -> anyhow::Result<Content> {
    if method != Method::POST {
        return Ok(Content::Other(body.boxed_unsync()));
    }
    let mut seen = Vec::new();
    let mut first = None;
    while let Some(frame) = body.frame().await {
        let data = frame?.into_data().unwrap_or_default();
        seen.extend_from_slice(&data);
        first = first.or_else(|| first_token(&data));
        if !matches!(first, None | Some(b'{' | b'[')) {
            let whole = stream::iter([Ok(Frame::data(seen.into()))]).chain(BodyStream::new(body));
            return Ok(Content::Other(StreamBody::new(whole).boxed_unsync()));
        }
        ensure!(seen.len() <= LONGEST_JSON, "the body is too long to check");
    }
    Ok(parse(&seen).map_or_else(|| Content::Other(message::body(seen)), Content::Rpc))
}

/// The request or batch in `bytes`, if any of it is for Ethereum.
pub fn parse(bytes: &[u8]) -> Option<Value> {
    let value: Value = serde_json::from_slice(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)).ok()?;
    let requests = value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice);
    requests.iter().any(is_for_ethereum).then_some(value)
}

fn is_for_ethereum(request: &Value) -> bool {
    let parts = request["method"].as_str().and_then(|method| method.split_once('_'));
    parts.is_some_and(|(namespace, _)| NAMESPACES.split(' ').any(|known| known == namespace))
}

fn first_token(bytes: &[u8]) -> Option<u8> {
    bytes.iter().copied().find(|byte| !byte.is_ascii_whitespace() && !BYTE_ORDER_MARK.contains(byte))
}
