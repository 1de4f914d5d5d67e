//! Connections from the browser, and the URL that each of their requests is for.

use std::sync::{Arc, LazyLock};

use anyhow::Context;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::pki_types::PrivatePkcs8KeyDer;
use url::Url;

use crate::cryptography;
use crate::message::{Response, empty, text};
use crate::proxy::Proxy;

/// The first byte of a TLS handshake record.
const TLS_HANDSHAKE: u8 = 0x16;

/// One certificate does for every host, as the browser is told to ignore certificate errors.
static TLS: LazyLock<Option<TlsAcceptor>> = LazyLock::new(|| self_signed().ok());

/// Serves proxy-form requests only. No web page can make a browser send those to a port of its choice, so a site that
/// is open in the user's own browser cannot use the fence.
pub async fn serve_browser(proxy: Arc<Proxy>, stream: TcpStream) {
    serve(stream, move |request| {
        let proxy = proxy.clone();
        async move {
            if request.method() == Method::CONNECT {
                tokio::spawn(serve_tunnel(proxy, request));
                return Ok(empty(StatusCode::OK));
            }
            match Url::parse(&request.uri().to_string()) {
                Ok(url) if matches!(url.scheme(), "http" | "https") => proxy.answer(url, request).await,
                _ => Ok(text(StatusCode::BAD_REQUEST, "This is the proxy of Sungari's browser, not a web server.")),
            }
        }
    })
    .await;
}

/// Every tunnel ends here, even one to an allowed host: it may carry JSON-RPC.
async fn serve_tunnel(proxy: Arc<Proxy>, connect: Request<Incoming>) -> anyhow::Result<()> {
    let authority = connect.uri().authority().context("a tunnel needs a host")?.clone();
    let mut stream = BufReader::new(TokioIo::new(hyper::upgrade::on(connect).await?));
    let is_tls = stream.fill_buf().await?.first() == Some(&TLS_HANDSHAKE);
    let origin = format!("{}://{authority}", if is_tls { "https" } else { "http" });
    let answer = move |request: Request<Incoming>| {
        let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
        let url = Url::parse(&format!("{origin}/{}", path.strip_prefix('/').unwrap_or(path)));
        let proxy = proxy.clone();
        async move { proxy.answer(url?, request).await }
    };
    if is_tls {
        serve(TLS.as_ref().context("no certificate")?.accept(stream).await?, answer).await;
    } else {
        serve(stream, answer).await;
    }
    Ok(())
}

/// An error from `answer` closes the connection with no response, which the page sees as a network error.
async fn serve<Answer>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    answer: impl Fn(Request<Incoming>) -> Answer,
) where
    Answer: Future<Output = anyhow::Result<Response>>,
{
    let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)).with_upgrades().await;
}

fn self_signed() -> anyhow::Result<TlsAcceptor> {
    // Every new connection pays for a signature, and P-256 has the cheapest that Chromium accepts.
    let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
    let certificate = rcgen::CertificateParams::new(["sungari.invalid".to_owned()])?.self_signed(&key)?;
    let config = ServerConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.into()], PrivatePkcs8KeyDer::from(key.serialize_der()).into())?;
    Ok(Arc::new(config).into())
}
