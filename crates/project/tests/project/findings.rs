use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::TcpListener;

use sungari_model::{Kind, Silence, Silenced};
use sungari_project::{Config, Invariant};

use crate::support::*;

#[test]
fn reads_silences_and_invariants() {
    let tables = "
        [[silence]]
        id = 'stale-ui-1a2b'
        reason = 'Cached on purpose'
        [[silence]]
        kind = 'unlimited-approval'
        reason = 'Our router'
        [[invariant]]
        name = 'has a title'
        page = ' document.title; '";
    let config = Config::load(folder(&format!("{APP}{tables}")).path()).unwrap();
    let silences = [
        Silence { of: Silenced::Id("stale-ui-1a2b".into()), reason: "Cached on purpose".into() },
        Silence { of: Silenced::Kind(Kind::UnlimitedApproval), reason: "Our router".into() },
    ];
    assert_eq!(config.silences, silences);
    assert_eq!(config.invariants, [Invariant { name: "has a title".into(), page: "document.title".into() }]);
}

#[test]
fn a_bad_silence_or_invariant_gets_its_line_and_a_cure() {
    for (lines, cure) in [
        ("[[silence]]\nkind = 'Stale_UI'\nreason = 'a'", "the nearest is \"stale-ui\""),
        ("[[silence]]\nid = 'a'\nreason = ' '", "needs a `reason`"),
        ("[[silence]]\nreason = 'a'", "exactly one"),
        ("[[silence]]\nid = 'a'\nkind = 'stale-ui'\nreason = 'a'", "exactly one"),
        ("[silence]\nid = 'a'", "[[silence]]"),
        ("[[invariant]]\npage = 'true'", "needs a `name`"),
        ("[[invariant]]\nname = 'a'", "needs `page`"),
    ] {
        assert_fails(&format!("{APP}{lines}"), &["sungari.toml:4:", cure]);
    }
    let twice = "[[invariant]]\nname = 'a'\npage = '1'\n".repeat(2);
    assert_fails(&format!("{APP}{twice}"), &["sungari.toml:7:", "its own name"]);
}

#[test]
fn the_site_is_the_apps_folder_and_no_other_origin() {
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = other.local_addr().unwrap();
    let root = folder(&format!("{APP}[network]\nallow = '{address}'"));
    write(root.path(), "dist/my app.js", "code");
    let project = set_up(root.path()).unwrap();
    let site = project.site();
    assert_eq!(site("http://localhost:4173/my%20app.js?v=1").unwrap(), b"code");
    for url in ["http://localhost:4173/..%2Fsungari.toml", "http://localhost:4173/a.js", &format!("http://{address}/")]
    {
        assert_eq!(site(url), None, "{url}");
    }
    other.set_nonblocking(true).unwrap();
    assert_eq!(other.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn the_site_is_the_apps_own_server() {
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", server.local_addr().unwrap());
    let project = set_up(folder(&format!("[app]\nurl = '{url}'")).path()).unwrap();
    let serving = std::thread::spawn(move || {
        let (mut stream, _) = server.accept().unwrap();
        let head: Vec<_> =
            BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
        stream
            .write_all(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nco\r\n2\r\nde\r\n0\r\n\r\n")
            .unwrap();
        head
    });
    assert_eq!(project.site()(&format!("{url}src/main.ts?t=1")).unwrap(), b"code");
    assert_eq!(serving.join().unwrap()[0], "GET /src/main.ts?t=1 HTTP/1.1");
}
