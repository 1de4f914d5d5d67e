use std::io::{Read, Write};
use std::sync::Arc;

use sungari_fence::{HostPattern, Settings};
use tokio_rustls::rustls;
use tokio_tungstenite::tungstenite;

use crate::support::*;

#[test]
fn forwards_the_origin_and_no_other_port() {
    let (app, requests) = web_server();
    let (other, other_authority) = listen();
    let fence = start(Settings { allow: vec!["localhost".into()], ..settings(&format!("http://{app}/")) });
    for body in ["plain", r#"{"jsonrpc":"2.0","method":"orders_list"}"#] {
        assert_eq!(post(&fence, &format!("http://{app}/api?a=1"), body).unwrap().body, "real");
        let request = requests.recv().unwrap();
        assert!(request.head.starts_with("POST /api?a=1 HTTP/1.1"));
        assert_eq!((request.header("host"), request.body.as_str()), (Some(app.as_str()), body));
    }
    assert!(get(&fence, &format!("http://{other_authority}/")).is_none());
    assert!(exchange(&mut tunnel(&fence, &other_authority), "GET /", &[&format!("Host: {app}")], "").is_none());
    assert!(post(&fence, "http://tracker.invalid/", "{}").is_none());
    assert_untouched(&other);
    assert_eq!(fence.blocked_hosts(), [other_authority.as_str(), "tracker.invalid"]);
}

#[test]
fn forwards_an_allowed_host() {
    let (api, _requests) = web_server();
    let fence = start(Settings { allow: vec![api.clone()], ..settings("http://app.invalid/") });
    assert_eq!(get(&fence, &format!("http://{api}/")).unwrap().body, "real");
}

#[test]
fn bodies_stream_both_ways() {
    let (listener, app) = listen();
    let fence = start(settings(&format!("http://{app}/")));
    let mut page = connect(&fence);
    write!(page, "POST http://{app}/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nup\r\n").unwrap();
    let (mut server, _) = listener.accept().unwrap();
    let mut chunk = [0; 7];
    Message::read(&mut server).unwrap();
    server.read_exact(&mut chunk).unwrap();
    assert_eq!(&chunk, b"2\r\nup\r\n");
    server.write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n").unwrap();
    Message::read(&mut page).unwrap();
    page.read_exact(&mut chunk).unwrap();
    assert_eq!(&chunk, b"2\r\nok\r\n");
}

#[test]
fn a_server_that_fails_is_a_502_with_the_reason() {
    let (listener, app) = listen();
    std::thread::spawn(move || drop(listener.accept()));
    let fence = start(settings(&format!("http://{app}/")));
    let response = get(&fence, &format!("http://{app}/")).unwrap();
    assert_eq!(response.status(), 502);
    assert!(response.body.contains(&app) && response.body.contains("connection"), "{}", response.body);
}

#[test]
fn checks_certificates_upstream() {
    let (listener, api) = listen();
    std::thread::spawn(move || {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = made.signing_key.serialize_der().try_into().unwrap();
        let config = rustls::ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        let _ = rustls::ServerConnection::new(Arc::new(config)).unwrap().complete_io(&mut listener.accept().unwrap().0);
    });
    let fence = start(Settings { allow: vec![api.clone()], ..settings("http://app.invalid/") });
    let response = exchange(&mut tls_tunnel(&fence, &api), "GET /", &[], "").unwrap();
    assert_eq!(response.status(), 502);
    assert!(response.body.contains("certificate"), "{}", response.body);
}

#[test]
fn a_forwarded_socket_passes_all_but_rpc() {
    let (listener, app) = listen();
    let server = std::thread::spawn(move || {
        let mut socket = tungstenite::accept(listener.accept().unwrap().0).unwrap();
        let first = socket.read().unwrap();
        socket.send("update".into()).unwrap();
        (first, socket.read().unwrap())
    });
    let fence = start(settings(&format!("http://{app}/")));
    let mut socket = web_socket(tunnel(&fence, &app));
    assert!(ask(&mut socket, CHAIN_ID).to_text().unwrap().contains("echo"));
    assert_eq!(ask(&mut socket, "hello"), "update".into());
    socket.close(None).unwrap();
    assert_eq!(server.join().unwrap(), ("hello".into(), tungstenite::Message::Close(None)));
}

#[test]
fn blocked_hosts_are_bounded() {
    let fence = start(settings("http://app.invalid/"));
    for index in 0..250 {
        assert!(get(&fence, &format!("http://host{index}.invalid/")).is_none());
    }
    assert_eq!(fence.blocked_hosts().len(), 200);
}

#[test]
fn host_patterns() {
    for (pattern, url, expected) in [
        ("CDN.invalid", "https://cdn.invalid/a", true),
        ("https://cdn.invalid/", "http://cdn.invalid/", true),
        ("cdn.invalid", "https://cdn.invalid:8443/", false),
        ("cdn.invalid", "https://a.cdn.invalid/", false),
        ("*.cdn.invalid", "https://a.b.cdn.invalid/", true),
        ("*.cdn.invalid", "https://cdn.invalid/", false),
        ("*.cdn.invalid", "https://mycdn.invalid/", false),
        ("localhost", "http://localhost:8080/", false),
        ("localhost:8080", "http://127.0.0.1:8080/", true),
        ("[::1]:*", "http://localhost:8080/", true),
    ] {
        let parsed: HostPattern = pattern.parse().unwrap();
        assert_eq!(parsed.matches(&url.parse().unwrap()), expected, "{pattern} {url}");
    }
    for pattern in ["", "*", "a.invalid/path", "a.invalid:port", "a.invalid, b.invalid"] {
        assert!(pattern.parse::<HostPattern>().is_err(), "{pattern}");
    }
}
