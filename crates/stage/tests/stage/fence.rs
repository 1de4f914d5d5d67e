use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};

use crate::server::{page, redirect, script, served};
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

#[test]
fn no_side_door_leads_to_another_server() {
    let (server, stun) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    server.set_nonblocking(true).unwrap();
    stun.set_nonblocking(true).unwrap();
    let (host, stun_host) = (server.local_addr().unwrap(), stun.local_addr().unwrap());
    let (url, port) = (format!("http://{host}/"), host.port());
    let html = format!(
        r#"<link rel="preconnect" href="{url}"><link rel="prefetch" href="{url}"><iframe name="inner"></iframe>
        <form action="{url}" method="post" target="inner"></form><form action="{url}" target="_blank"></form>
        <a href="{url}" target="_blank" ping="{url}"></a><script>
        const ended = new Set();
        on("Reach", () => {{
            for (const form of document.forms) form.submit();
            document.links[0].click();
            add("iframe").src = "redirect";
            const names = ["localhost", "app.localhost", "127.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"];
            const urls = ["redirect", "https://{host}/", ...names.map((name) => `http://${{name}}:{port}/`)];
            Promise.any(urls.map((url) => fetch(url, {{ mode: "no-cors" }}))).catch(() => ended.add("fetch"));
            new Worker("worker.js").onmessage = () => ended.add("worker");
            navigator.serviceWorker.register("worker.js");
            new BroadcastChannel("service").onmessage = () => ended.add("service worker");
            new WebTransport("https://{stun_host}/").closed.catch(() => ended.add("transport"));
            const turn = {{ urls: ["turn:{host}?transport=tcp", "turn:{stun_host}"], username: "a", credential: "b" }};
            window.peer = new RTCPeerConnection({{ iceServers: [{{ urls: "stun:{stun_host}" }}, turn] }});
            peer.createDataChannel("data");
            peer.setLocalDescription();
        }});</script>"#
    );
    let worker = format!(
        r#"new WebSocket("ws://{host}/");
        fetch("{url}", {{ mode: "no-cors" }}).catch(() => (self.registration ? new BroadcastChannel("service") : self).postMessage(0));"#
    );
    let plan = served(move |path| match path {
        "/redirect" => redirect(&url),
        "/worker.js" => script(&worker),
        _ => page(&html),
    });
    let mut site = plan.open();
    site.stage.set_trusted(true);
    site.click("Reach");
    site.until("ended.size === 4 && peer.iceGatheringState !== 'new'");
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(stun.recv(&mut [0; 64]).unwrap_err().kind(), ErrorKind::WouldBlock);
}
