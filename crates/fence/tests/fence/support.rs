//! Raw clients, and servers that record what reaches them.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use sungari_fence::{Fence, Rpc, Settings};
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{self, DigitallySignedStruct, SignatureScheme};
use tokio_tungstenite::tungstenite::{self, WebSocket};

pub const CHAIN_ID: &str = r#"{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}"#;

/// Answers each request with itself.
#[derive(Default)]
pub struct Echo {
    pub notifications: Mutex<Vec<Value>>,
    pub open_sockets: Mutex<u64>,
}

impl Rpc for Echo {
    fn request(&self, request: &Value) -> Value {
        json!({ "echo": request })
    }
    fn open_socket(&self) -> u64 {
        *self.open_sockets.lock() += 1;
        7
    }
    fn socket_request(&self, socket: u64, request: &Value) -> Value {
        json!({ "socket": socket, "echo": request })
    }
    fn take_notifications(&self, _: u64) -> Vec<Value> {
        std::mem::take(&mut self.notifications.lock())
    }
    fn close_socket(&self, _: u64) {
        *self.open_sockets.lock() -= 1;
    }
}

pub fn settings(url: &str) -> Settings {
    Settings { url: url.parse().unwrap(), dir: None, allow: Vec::new(), serve: Default::default() }
}

pub fn start(settings: Settings) -> Fence {
    Fence::start(settings, Arc::new(Echo::default())).unwrap()
}

/// A request or a response.
#[derive(Debug)]
pub struct Message {
    pub head: String,
    pub body: String,
}

impl Message {
    /// `None` if the connection closes first.
    pub fn read(stream: &mut impl Read) -> Option<Self> {
        let mut reader = BufReader::with_capacity(1, stream);
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            reader.read_line(&mut head).ok().filter(|length| *length > 0)?;
        }
        let mut message = Self { head, body: String::new() };
        let length = message.header("content-length").map_or(0, |length| length.parse().unwrap());
        reader.take(length).read_to_string(&mut message.body).unwrap();
        Some(message)
    }

    pub fn status(&self) -> u16 {
        self.head[9..12].parse().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}

pub fn connect(fence: &Fence) -> TcpStream {
    let stream = TcpStream::connect(fence.address()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream
}

pub fn exchange(stream: &mut (impl Read + Write), line: &str, headers: &[&str], body: &str) -> Option<Message> {
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let request = format!("{line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    Message::read(stream)
}

pub fn get(fence: &Fence, url: &str) -> Option<Message> {
    exchange(&mut connect(fence), &format!("GET {url}"), &[], "")
}

pub fn post(fence: &Fence, url: &str, body: &str) -> Option<Message> {
    exchange(&mut connect(fence), &format!("POST {url}"), &["Origin: http://app.invalid"], body)
}

pub fn tunnel(fence: &Fence, authority: &str) -> TcpStream {
    let mut stream = connect(fence);
    assert_eq!(exchange(&mut stream, &format!("CONNECT {authority}"), &[], "").unwrap().status(), 200);
    stream
}

pub fn tls_tunnel(fence: &Fence, authority: &str) -> impl Read + Write + use<> {
    let config = rustls::ClientConfig::builder_with_provider(cryptography())
        .with_safe_default_protocol_versions()
        .unwrap()
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(AnyCertificate));
    let name = ServerName::try_from("any.invalid").unwrap();
    let connection = rustls::ClientConnection::new(Arc::new(config.with_no_client_auth()), name).unwrap();
    rustls::StreamOwned::new(connection, tunnel(fence, authority))
}

pub fn web_socket<Stream: Read + Write>(stream: Stream) -> WebSocket<Stream> {
    tungstenite::client("ws://any.invalid/socket", stream).map_err(|error| error.to_string()).unwrap().0
}

pub fn ask(socket: &mut WebSocket<impl Read + Write>, text: &str) -> tungstenite::Message {
    socket.send(text.into()).unwrap();
    socket.read().unwrap()
}

/// A listener of the test's own, and its `host:port`.
pub fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let authority = listener.local_addr().unwrap().to_string();
    (listener, authority)
}

pub fn assert_untouched(listener: &TcpListener) {
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err(), "the server got a connection");
}

/// Answers `real` to every request, and hands the requests over.
pub fn web_server() -> (String, Receiver<Message>) {
    let (listener, authority) = listen();
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let _ = sender.send(Message::read(&mut stream).unwrap());
            stream.write_all(b"HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 4\r\n\r\nreal").unwrap();
        }
    });
    (authority, requests)
}

/// What `--ignore-certificate-errors` does.
#[derive(Debug)]
struct AnyCertificate;

type Signed = Result<HandshakeSignatureValid, rustls::Error>;

impl ServerCertVerifier for AnyCertificate {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }
    fn verify_tls12_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }
    fn verify_tls13_signature(&self, _: &[u8], _: &CertificateDer, _: &DigitallySignedStruct) -> Signed {
        Ok(HandshakeSignatureValid::assertion())
    }
    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        vec![SignatureScheme::ECDSA_NISTP256_SHA256]
    }
}

#[expect(deprecated, reason = "it is the only provider that is built")]
pub fn cryptography() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
