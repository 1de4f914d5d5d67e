//! A server of the app's own, for what a folder cannot do.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::Arc;
use std::thread;

use crate::site::{PRELUDE, Plan};

pub fn page(html: &str) -> Option<String> {
    Some(format!("200 OK\r\nContent-Type: text/html\r\n\r\n{PRELUDE}{html}"))
}

pub fn script(source: &str) -> Option<String> {
    Some(format!("200 OK\r\nContent-Type: text/javascript\r\n\r\n{source}"))
}

pub fn redirect(url: &str) -> Option<String> {
    Some(format!("302 Found\r\nLocation: {url}\r\n\r\n"))
}

/// `answer` is given a path without its query. With None, the request is never answered.
pub fn served(answer: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Plan {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut plan = Plan::fixture("ethers");
    plan.settings.network.url = format!("http://{}/", listener.local_addr().unwrap()).parse().unwrap();
    plan.settings.network.dir = None;
    let answer = Arc::new(answer);
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: String = lines.take_while(|line| !line.is_empty()).collect();
                match answer(head.split([' ', '?']).nth(1).unwrap_or_default()) {
                    Some(response) => write!(stream, "HTTP/1.0 {response}"),
                    None => stream.read_to_end(&mut Vec::new()).map(drop),
                }
            });
        }
    });
    plan
}
