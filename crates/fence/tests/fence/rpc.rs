use std::sync::Arc;

use serde_json::json;
use sungari_fence::{Fence, Settings};

use crate::support::*;

#[test]
fn rpc_is_answered_here_whatever_the_host() {
    let [(app, app_host), (allowed, allowed_host), (other, other_host)] = [listen(), listen(), listen()];
    let fence = start(Settings { allow: vec![allowed_host.clone()], ..settings(&format!("http://{app_host}/")) });
    let batch = format!(r#" [{{"method":"other"}}, {CHAIN_ID}]"#);
    for host in [&app_host, &allowed_host, &other_host, "node.invalid:443"] {
        for body in [CHAIN_ID, &batch] {
            let response = post(&fence, &format!("http://{host}/rpc"), body).unwrap();
            assert!(response.body.starts_with(r#"{"echo""#));
            assert_eq!(response.header("access-control-allow-origin"), Some("http://app.invalid"));
            assert_eq!(exchange(&mut tls_tunnel(&fence, host), "POST /", &[], body).unwrap().body, response.body);
        }
    }
    [app, allowed, other].iter().for_each(assert_untouched);
    assert!(fence.blocked_hosts().is_empty());
}

#[test]
fn answers_preflights() {
    let fence = start(settings("http://app.invalid/"));
    let headers = ["Origin: null", "Access-Control-Request-Method: POST", "Access-Control-Request-Headers: x-key"];
    let response = exchange(&mut connect(&fence), "OPTIONS http://node.invalid/", &headers, "").unwrap();
    assert_eq!((response.status(), response.header("access-control-allow-headers")), (204, Some("x-key")));
}

#[test]
fn a_socket_gets_answers_and_notifications() {
    let rpc = Arc::new(Echo::default());
    let fence = Fence::start(settings("http://app.invalid/"), rpc.clone()).unwrap();
    let mut socket = web_socket(tls_tunnel(&fence, "node.invalid:443"));
    assert!(ask(&mut socket, CHAIN_ID).to_text().unwrap().contains(r#""socket":7"#));
    rpc.notifications.lock().push(json!("block"));
    fence.flush_notifications();
    assert_eq!(socket.read().unwrap(), r#""block""#.into());
    assert_eq!(*rpc.open_sockets.lock(), 1);
    drop(fence);
    assert_eq!(*rpc.open_sockets.lock(), 0);
}

#[test]
fn a_socket_is_blocked_at_its_first_other_message() {
    let (other, authority) = listen();
    let fence = start(settings("http://app.invalid/"));
    let mut socket = web_socket(tunnel(&fence, &authority));
    assert!(ask(&mut socket, CHAIN_ID).is_text());
    assert!(fence.blocked_hosts().is_empty());
    assert!(ask(&mut socket, "hello").is_close());
    assert_eq!(fence.blocked_hosts(), [authority]);
    assert_untouched(&other);
}

#[test]
fn a_socket_that_the_real_server_refuses_still_serves_rpc() {
    let (app, _requests) = web_server();
    let fence = start(settings(&format!("http://{app}/")));
    assert!(ask(&mut web_socket(tunnel(&fence, &app)), CHAIN_ID).to_text().unwrap().contains("echo"));
}
