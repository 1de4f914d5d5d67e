//! WebSockets: JSON-RPC messages are answered here, and the others pass only if the host is forwarded.

use std::sync::Arc;

use anyhow::Context;
use futures_util::{SinkExt, StreamExt};
use hyper::body::Incoming;
use hyper::header;
use hyper::upgrade::Upgraded;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role};
use url::Url;

use crate::message::{Response, empty, with_header};
use crate::proxy::Proxy;
use crate::rpc;

type Socket = WebSocketStream<TokioIo<Upgraded>>;

struct Session {
    proxy: Arc<Proxy>,
    url: Url,
    page: Socket,
    server: Option<Socket>,
    /// Opened by the first JSON-RPC message.
    rpc_socket: Option<u64>,
}

pub fn is_handshake(request: &Request<Incoming>) -> bool {
    request.headers().get(header::UPGRADE).is_some_and(|value| value.as_bytes().eq_ignore_ascii_case(b"websocket"))
}

/// Accepts every handshake, even one that the real server refuses: only the messages show whether it is for JSON-RPC.
pub async fn accept(proxy: Arc<Proxy>, url: Url, mut request: Request<Incoming>) -> anyhow::Result<Response> {
    let page = hyper::upgrade::on(&mut request);
    let (head, _) = request.into_parts();
    let key = head.headers.get(header::SEC_WEBSOCKET_KEY).context("a handshake needs a key")?;
    let opened = if proxy.forwards(&url) { proxy.upstream.open_socket(&url, &head).await.ok() } else { None };
    let (server_headers, server) = opened.unzip();

    let mut response = empty(StatusCode::SWITCHING_PROTOCOLS);
    if let Some(headers) = server_headers {
        *response.headers_mut() = headers;
    } else {
        response = with_header(response, header::CONNECTION, "Upgrade");
        response = with_header(response, header::UPGRADE, "websocket");
        response = with_header(response, header::SEC_WEBSOCKET_ACCEPT, &derive_accept_key(key.as_bytes()));
        // Chromium fails a handshake that picks none of the protocols that it offered.
        let offered = head.headers.get(header::SEC_WEBSOCKET_PROTOCOL).and_then(|value| value.to_str().ok());
        if let Some(protocol) = offered.and_then(|list| list.split(',').next()) {
            response = with_header(response, header::SEC_WEBSOCKET_PROTOCOL, protocol.trim());
        }
    }
    tokio::spawn(async move {
        let page = wrap(page.await?, Role::Server).await;
        let server = match server {
            Some(server) => Some(wrap(server, Role::Client).await),
            None => None,
        };
        Session { proxy, url, page, server, rpc_socket: None }.run().await
    });
    Ok(response)
}

impl Session {
    async fn run(mut self) -> anyhow::Result<()> {
        let mut news = self.proxy.news.subscribe();
        loop {
            tokio::select! {
                message = self.page.next() => match message {
                    Some(message) => self.hear_page(message?).await?,
                    None => return Ok(()),
                },
                message = next_message(&mut self.server) => self.hear_server(message).await?,
                _ = news.changed() => self.notify().await?,
            }
        }
    }

    async fn hear_page(&mut self, message: Message) -> anyhow::Result<()> {
        let is_data = message.is_text() || message.is_binary();
        if is_data && let Some(request) = rpc::parse(&message.clone().into_data()) {
            return self.answer(&request).await;
        }
        match &mut self.server {
            Some(server) if is_data => server.send(message).await?,
            // The page is owed its own closing handshake, whatever state the server is in.
            Some(server) if message.is_close() => drop(server.send(message).await),
            None if is_data => {
                if !self.proxy.is_app(&self.url) && !self.proxy.forwards(&self.url) {
                    self.proxy.record_blocked(&self.url);
                }
                let reason = "Sungari answers only Ethereum JSON-RPC here".into();
                self.page.close(Some(CloseFrame { code: CloseCode::Policy, reason })).await?;
            }
            _ => {}
        }
        Ok(())
    }

    async fn hear_server(&mut self, message: Option<Message>) -> anyhow::Result<()> {
        match message {
            Some(message @ (Message::Text(_) | Message::Binary(_))) => self.page.send(message).await?,
            Some(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => {}
            // A real node hangs up on a socket that seems idle to it, but the page is still using this one.
            _ if self.rpc_socket.is_some() => self.server = None,
            Some(Message::Close(frame)) => {
                if let Some(mut server) = self.server.take() {
                    let _ = server.flush().await;
                }
                self.page.close(frame).await?;
            }
            None => anyhow::bail!("the server went away"),
        }
        Ok(())
    }

    async fn answer(&mut self, request: &Value) -> anyhow::Result<()> {
        // Earlier news goes first, so that a page which has its answer has heard all of that.
        self.notify().await?;
        let rpc = &self.proxy.rpc;
        let socket = *self.rpc_socket.get_or_insert_with(|| rpc.open_socket());
        self.page.send(Message::text(rpc.socket_request(socket, request).to_string())).await?;
        self.proxy.flush_notifications();
        Ok(())
    }

    async fn notify(&mut self) -> anyhow::Result<()> {
        let Some(socket) = self.rpc_socket else { return Ok(()) };
        for notification in self.proxy.rpc.take_notifications(socket) {
            self.page.feed(Message::text(notification.to_string())).await?;
        }
        Ok(self.page.flush().await?)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if let Some(socket) = self.rpc_socket {
            self.proxy.rpc.close_socket(socket);
        }
    }
}

async fn wrap(connection: Upgraded, role: Role) -> Socket {
    WebSocketStream::from_raw_socket(TokioIo::new(connection), role, None).await
}

/// `None` when the connection has ended. Without a connection, it waits for ever.
async fn next_message(socket: &mut Option<Socket>) -> Option<Message> {
    match socket {
        Some(socket) => socket.next().await?.ok(),
        None => std::future::pending().await,
    }
}
