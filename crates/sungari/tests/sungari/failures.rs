//! A run that cannot be done exits with 2, and names the cause and the cure.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crate::support::{DEPOSIT_BUTTON, Sandbox};

const RUN: &str = "run --strategy paper --max-actions 10";
const NO_CONTACT: &str = "never reached a contract";

#[test]
fn the_named_browser_is_missing() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let run = sandbox.run_command(sandbox.command(RUN).env("SUNGARI_BROWSER", sandbox.path("no-such-browser")));
    run.assert_failed(&["SUNGARI_BROWSER", "no-such-browser", "not a program", "unset it"]);
    assert!(!run.out.exists());
}

// On macOS a browser in /Applications cannot be hidden.
#[cfg(target_os = "linux")]
#[test]
fn no_browser_is_installed() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let mut command = sandbox.command(RUN);
    command.env_clear().envs(["PATH", "HOME", "TMPDIR"].map(|name| (name, sandbox.path("tmp"))));
    sandbox.run_command(&mut command).assert_failed(&["no browser was found", "Install", "SUNGARI_BROWSER"]);
}

#[test]
fn the_browser_does_not_start() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let browser = sandbox.script("browser", "echo 'libnss3.so is missing' >&2; exit 127");
    let run = sandbox.run_command(sandbox.command(&format!("{RUN} --workers 3")).env("SUNGARI_BROWSER", browser));
    run.assert_failed(&["did not start", "libnss3.so is missing", "SUNGARI_BROWSER"]);
}

#[test]
fn a_set_up_command_fails() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.configure("[[setup]]\ncommand = 'echo out of $((6 * 7)) gas; exit 3'");
    sandbox.run(RUN).assert_failed(&["sungari.toml:", "set-up step 2", "out of 42 gas", "$SUNGARI_RPC_URL"]);
    sandbox.configure("[[setup]]\ncommand = 'no-such-deployer'");
    sandbox.run(RUN).assert_failed(&["no-such-deployer", "put the missing program on PATH"]);
}

#[test]
fn the_time_is_shorter_than_the_set_up() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.configure("[[setup]]\ncommand = 'sleep 600'");
    sandbox.run("run --time 200ms").assert_failed(&["ran out during the set-up", "longer --time"]);
}

#[test]
fn the_server_is_down() {
    // The near end of a connection keeps a port to itself, and nothing listens there.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let holder = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let url = format!("http://{}/", holder.local_addr().unwrap());
    let sandbox = Sandbox::ledger("");
    sandbox.configure_app(&format!("url = '{url}'"));
    sandbox.run(RUN).assert_failed(&[&url, "did not load", "app.url"]);
}

#[test]
fn the_page_is_not_found() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/game", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            let _ = stream.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 4\r\nConnection: close\r\n\r\ngone");
        }
    });
    let sandbox = Sandbox::ledger("");
    sandbox.configure_app(&format!("url = '{url}'"));
    sandbox.run(RUN).assert_failed(&[&url, "404", "app.url"]);
}

#[test]
fn a_key_is_mistyped() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.configure("[search]\naviod = ['Log out']");
    sandbox.run(RUN).assert_failed(&["sungari.toml:7", "aviod", "avoid"]);
}

#[test]
fn the_page_has_nothing_to_do_with_a_contract() {
    Sandbox::ledger("<button>Nothing</button>").run(RUN).assert_failed(&[NO_CONTACT, "chain.id", "--verbose"]);
}

#[test]
fn the_page_calls_another_address() {
    let address = "0x1111111111111111111111111111111111111111";
    let sandbox = Sandbox::ledger(&format!(r#"<button onclick="deposit(1, '{address}')">Deposit</button>"#));
    sandbox.run(RUN).assert_failed(&[NO_CONTACT, address, "`at`"]);
}

#[test]
fn the_page_needs_a_blocked_host() {
    let sandbox = Sandbox::ledger(r#"<script src="https://cdn.example.invalid/app.js"></script>"#);
    sandbox.run(RUN).assert_failed(&[NO_CONTACT, r#"allow = ["cdn.example.invalid"]"#, "serve."]);
}

#[test]
fn the_page_throws() {
    let sandbox = Sandbox::ledger("<script>new Web3()</script>");
    sandbox.run(RUN).assert_failed(&[NO_CONTACT, "Web3 is not defined", "wallet.inject"]);
}

#[test]
fn nothing_was_deployed() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    sandbox.write("project/sungari.toml", "[app]\ndir = 'site'");
    sandbox.run(RUN).assert_failed(&[NO_CONTACT, "deployed no contract", "[[setup]]"]);
}

#[test]
fn the_outputs_cannot_be_written() {
    let run = Sandbox::ledger(DEPOSIT_BUTTON).run(&format!("{RUN} --out sungari.toml/out"));
    run.assert_failed(&["cannot write to sungari.toml/out", "--out"]);
    assert!(!run.stderr.contains("Exploring"));
}

#[test]
fn a_flag_is_bad() {
    let sandbox = Sandbox::empty();
    for (flag, cure) in [
        ("--time soon", "60s"),
        ("--time 0", "60s"),
        ("--max-actions 0", "from 1"),
        ("--workers 0", "1..=256"),
        ("--strategy best", "guided"),
        ("--max-action 5", "--max-actions"),
    ] {
        sandbox.run(&format!("demo {flag}")).assert_failed(&[cure]);
    }
}

#[test]
fn a_reader_that_has_left_is_no_failure() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let (_, writer) = io::pipe().unwrap();
    let mut command = sandbox.command(&format!("{RUN} --verbose"));
    let run = sandbox.run_command(command.stdout(writer.try_clone().unwrap()).stderr(writer)).finished();
    assert!(run.ran("emit Deposited"));
}
