//! Requests that go on to a real server.

use std::sync::OnceLock;
use std::time::Duration;

use http_body_util::BodyExt;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::request::Parts;
use hyper::upgrade::Upgraded;
use hyper::{Request, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use url::Url;

use crate::hosts::host_and_port;
use crate::message::{Body, Response};
use crate::{cryptography, is_loopback};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A pool of connections with real certificate checks, made on first use.
#[derive(Default)]
pub struct Upstream(OnceLock<Client<HttpsConnector<HttpConnector>, Body>>);

impl Upstream {
    pub async fn send(&self, url: &Url, head: &Parts, body: Body) -> anyhow::Result<Response> {
        let mut response = self.client().request(onward(url, head, body)?).await?;
        remove_hop_headers(response.headers_mut());
        if is_loopback(url) && is_unstored_script(response.headers()) {
            response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-cache"));
        }
        Ok(response.map(BodyExt::boxed_unsync))
    }

    /// Passes a WebSocket handshake on. Gives the server's headers and the connection, if it agrees.
    pub async fn open_socket(&self, url: &Url, head: &Parts) -> anyhow::Result<(HeaderMap, Upgraded)> {
        let mut request = onward(url, head, Body::default())?;
        let headers = request.headers_mut();
        headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
        headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
        // Compressed messages could not be read on their way through.
        headers.remove(header::SEC_WEBSOCKET_EXTENSIONS);
        let response = self.client().request(request).await?;
        Ok((response.headers().clone(), hyper::upgrade::on(response).await?))
    }

    fn client(&self) -> &Client<HttpsConnector<HttpConnector>, Body> {
        self.0.get_or_init(|| {
            let mut tcp = HttpConnector::new();
            tcp.enforce_http(false);
            tcp.set_nodelay(true);
            tcp.set_connect_timeout(Some(CONNECT_TIMEOUT));
            let tls = HttpsConnectorBuilder::new()
                .with_provider_and_webpki_roots(cryptography())
                .expect("ring supports the default TLS versions")
                .https_or_http()
                .enable_http1();
            Client::builder(TokioExecutor::new()).build(tls.wrap_connector(tcp))
        })
    }
}

/// Whether a request failed for want of a connection.
pub fn is_down(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(hyper_util::client::legacy::Error::is_connect)
}

fn onward(url: &Url, head: &Parts, body: Body) -> anyhow::Result<Request<Body>> {
    // The host is the one that was checked; the path stays as the browser spelled it.
    let uri = Uri::builder()
        .scheme(url.scheme())
        .authority(host_and_port(url))
        .path_and_query(head.uri.path_and_query().map_or("/", |path| path.as_str()))
        .build()?;
    let mut request = Request::builder().method(&head.method).uri(uri).body(body)?;
    *request.headers_mut() = head.headers.clone();
    request.headers_mut().remove(header::HOST);
    remove_hop_headers(request.headers_mut());
    // A development server would spend longer on compressing its bundles than the page on running them.
    if is_loopback(url) {
        request.headers_mut().remove(header::ACCEPT_ENCODING);
    }
    Ok(request)
}

/// Next's development server forbids keeping its bundles, though it can say whether they have changed. Chromium keeps
/// the compiled code only of scripts that it may store.
fn is_unstored_script(headers: &HeaderMap) -> bool {
    let has = |name, word| headers.get(name).and_then(|value| value.to_str().ok()).is_some_and(|it| it.contains(word));
    has(header::CONTENT_TYPE, "javascript")
        && has(header::CACHE_CONTROL, "no-store")
        && headers.contains_key(header::ETAG)
}

fn remove_hop_headers(headers: &mut HeaderMap) {
    for name in ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"] {
        headers.remove(name);
    }
}
