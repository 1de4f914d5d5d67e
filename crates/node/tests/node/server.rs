use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::Arc,
};

use parking_lot::Mutex;
use sungari_node::Server;
use tokio_tungstenite::tungstenite::{self, Message, client::IntoClientRequest};

use crate::*;

fn start() -> (Server, String) {
    let server = Server::start(Arc::new(Mutex::new(node())), 0).unwrap();
    let address = server.url().replace("http://", "");
    (server, address)
}

/// Returns the status and the body.
fn post(address: &str, headers: &str, body: &str) -> (String, String) {
    let mut stream = TcpStream::connect(address).unwrap();
    let length = body.len();
    let request =
        format!("POST / HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}");
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    (head.split(' ').nth(1).unwrap().into(), body.into())
}

fn ask(address: &str, body: &str) -> Value {
    serde_json::from_str(&post(address, &format!("Host: {address}"), body).1).unwrap()
}

#[test]
fn it_answers_large_and_broken_bodies() {
    let (_server, address) = start();
    let large = request("eth_blockNumber", json!([])).to_string() + &" ".repeat(5 << 20);
    assert_eq!(ask(&address, &large)["result"], "0x1");
    assert_eq!(ask(&address, "{")["error"]["code"], -32700);
}

#[test]
fn it_refuses_browsers() {
    let (_server, address) = start();
    for (headers, status) in [
        ("Host: localhost:8545", "200"),
        ("Host: localhost:8545\r\nOrigin: http://localhost:3000", "403"),
        ("Host: localhost:8545\r\nOrigin: http://localhost:8545", "200"),
        ("Host: localhost:8545\r\nOrigin: null", "403"),
        ("Host: localhost.example:8545", "403"),
        ("Host: site.example:8545\r\nOrigin: http://site.example:8545", "403"),
    ] {
        assert_eq!(post(&address, headers, "").0, status, "{headers}");
    }
    let mut handshake = format!("ws://{address}").into_client_request().unwrap();
    handshake.headers_mut().insert("Origin", "https://site.example".parse().unwrap());
    assert!(
        matches!(tungstenite::connect(handshake), Err(tungstenite::Error::Http(refusal)) if refusal.status() == 403)
    );
}

#[test]
fn a_socket_hears_of_a_block_mined_over_http() {
    let (_server, address) = start();
    let (mut socket, _) = tungstenite::connect(format!("ws://{address}")).unwrap();
    socket.send(Message::text(request("eth_subscribe", json!(["newHeads"])).to_string())).unwrap();
    let mut receive = || serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()).unwrap();
    let id = receive()["result"].clone();
    ask(&address, &request("evm_mine", json!([])).to_string());
    let notification = receive();
    assert_eq!(notification["params"]["subscription"], id);
    assert_eq!(notification["params"]["result"]["number"], "0x2");
}

#[test]
fn it_holds_its_port_and_its_node_until_dropped() {
    let node = Arc::new(Mutex::new(node()));
    let server = Server::start(node.clone(), 0).unwrap();
    let port = server.url().rsplit_once(':').unwrap().1.parse().unwrap();
    assert!(Server::start(node.clone(), port).is_err_and(|error| error.to_string().contains("another port")));
    let _open_socket = tungstenite::connect(server.url().replace("http", "ws")).unwrap();
    drop(server);
    assert_eq!(Arc::strong_count(&node), 1);
}
