//! Serves a node to set-up tools.

use std::{
    net::{Ipv4Addr, SocketAddr, TcpListener},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use anyhow::Context;
use axum::{
    Json, Router,
    body::Bytes,
    extract::{
        DefaultBodyLimit, Request, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{StatusCode, header, uri::Authority},
    middleware,
    response::Response,
    routing::post,
    serve::ListenerExt,
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{
    sync::{oneshot, watch},
    time::{sleep, timeout},
};

use crate::{Node, Route, error::Error, node::response};

/// Deploy tools send whole batches of creation code at once.
const BODY_LIMIT: usize = 64 << 20;

/// A page that shares the node with its back end mines blocks that this server does not hear of.
const IDLE_CHECK: Duration = Duration::from_millis(10);

/// How long a transaction waits for those with lower nonces.
const NONCE_PATIENCE: Duration = Duration::from_secs(5);

/// HTTP and WebSocket on one loopback port, with the rights of [`Route::Setup`]. It stops when dropped.
pub struct Server {
    address: SocketAddr,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

#[derive(Clone)]
struct Shared {
    node: Arc<Mutex<Node>>,
    /// Wakes the open sockets, since any request may have mined a block.
    answered: watch::Sender<()>,
}

impl Server {
    /// Port 0 picks a free one.
    pub fn start(node: Arc<Mutex<Node>>, port: u16) -> anyhow::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("cannot listen on port {port}; stop what uses it, or choose another port"))?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _context = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| drop(stream.set_nodelay(true)))
        };
        let router = Router::new()
            .fallback(post(answer).get(upgrade))
            .layer(DefaultBodyLimit::max(BODY_LIMIT))
            .layer(middleware::map_request(refuse_browsers))
            .with_state(Shared { node, answered: watch::Sender::new(()) });
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("node server".into()).spawn(move || {
            runtime.spawn(axum::serve(listener, router).into_future());
            let _ = runtime.block_on(stopped);
        })?;
        Ok(Self { address, running: Some((stop, thread)) })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

/// Keeps out sites that are open in the user's own browser. Their requests carry an `Origin`, and one that has pointed
/// its own name at loopback also gives itself away by its `Host`. Some WebSocket libraries name the node itself as the
/// origin, which no page can have.
async fn refuse_browsers(request: Request) -> Result<Request, (StatusCode, &'static str)> {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let origin = request.headers().get(header::ORIGIN);
    let is_tool = host.is_some_and(|host| {
        ["127.0.0.1", "localhost", "[::1]"].iter().any(|local| host.host().eq_ignore_ascii_case(local))
            && origin.is_none_or(|origin| *origin == format!("http://{host}"))
    });
    if is_tool {
        Ok(request)
    } else {
        Err((
            StatusCode::FORBIDDEN,
            "This node serves local tools only: send no Origin, and use 127.0.0.1 as the host.\n",
        ))
    }
}

async fn answer(State(shared): State<Shared>, body: Bytes) -> Json<Value> {
    // Forge sends several transactions at once, and they arrive in any order.
    let deadline = Instant::now() + NONCE_PATIENCE;
    loop {
        let answer = shared.answer(&body, |node, request| node.request(Route::Setup, request));
        let is_early = answer["error"]["message"].as_str().is_some_and(|it| it.starts_with("nonce too high"));
        if !is_early || Instant::now() > deadline {
            return Json(answer);
        }
        sleep(IDLE_CHECK).await;
    }
}

async fn upgrade(State(shared): State<Shared>, upgrade: WebSocketUpgrade) -> Response {
    upgrade.max_message_size(BODY_LIMIT).max_frame_size(BODY_LIMIT).on_upgrade(|stream| converse(shared, stream))
}

async fn converse(shared: Shared, mut stream: WebSocket) {
    let socket = shared.node.lock().open_socket(Route::Setup);
    let mut answered = shared.answered.subscribe();
    'open: loop {
        let outgoing = tokio::select! {
            message = stream.recv() => match message {
                Some(Ok(Message::Ping(_) | Message::Pong(_) | Message::Close(_))) => continue,
                Some(Ok(message)) => {
                    vec![shared.answer(&message.into_data(), |node, request| node.socket_request(socket, request))]
                }
                _ => break,
            },
            _ = timeout(IDLE_CHECK, answered.changed()) => shared.node.lock().take_notifications(socket),
        };
        for value in outgoing {
            if stream.send(Message::text(value.to_string())).await.is_err() {
                break 'open;
            }
        }
    }
    shared.node.lock().close_socket(socket);
}

impl Shared {
    fn answer(&self, body: &[u8], ask: impl FnOnce(&mut Node, &Value) -> Value) -> Value {
        let answer = match serde_json::from_slice(body) {
            Ok(request) => ask(&mut self.node.lock(), &request),
            Err(_) => response(&Value::Null, Err(Error::Parse)),
        };
        self.answered.send_replace(());
        answer
    }
}
