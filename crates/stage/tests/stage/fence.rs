use std::io::ErrorKind;
use std::net::TcpListener;

use crate::site::Site;

#[test]
fn another_loopback_server_hears_nothing() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let host = server.local_addr().unwrap();
    let mut site = Site::script(&format!(
        r#"const url = "http://{host}/";
        on("Reach", async () => {{
            for (const tag of ["img", "script", "iframe"]) add(tag).src = url + tag;
            navigator.sendBeacon(url, "data");
            open(url);
            const socket = new WebSocket("ws://{host}/");
            socket.onopen = () => socket.send("hello");
            await fetch(url).catch(() => say("Refused"));
            const xhr = new XMLHttpRequest();
            xhr.open("POST", url);
            xhr.onload = () => say(`Chain ${{JSON.parse(xhr.response).result}}`);
            xhr.send('{{"jsonrpc":"2.0","id":1,"method":"eth_chainId"}}');
        }});"#
    ));
    site.click("Reach");
    site.expect("Refused");
    site.expect("Chain 0x7a69");
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(site.stage.blocked_hosts().contains(&host.to_string()));
}
