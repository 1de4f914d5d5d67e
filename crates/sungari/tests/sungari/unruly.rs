//! Whole runs on pages and contracts that misbehave. The stage's tests have each kind of page by itself.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use crate::support::{DEPOSIT_BUTTON, Sandbox};

#[test]
fn a_run_gets_past_controls_that_lose_the_page() {
    let sandbox = Sandbox::ledger(&format!(
        r#"<a href="again.html">Again</a><button onclick="location.reload()">Reload</button>
        <button onclick="location = 'https://example.invalid/'">Leave</button>{DEPOSIT_BUTTON}"#
    ));
    sandbox.page("again.html", "<script>location.reload()</script>");
    let run = sandbox.run("run --max-actions 30").finished();
    assert!(run.ran("emit Deposited") && run.findings().is_empty(), "{}", run.stdout);
}

#[test]
fn a_script_that_never_comes_is_named_when_the_time_is_over() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = silent.local_addr().unwrap();
    let sandbox = Sandbox::ledger(&format!("<script src='http://{host}/never.js'></script>{DEPOSIT_BUTTON}"));
    sandbox.configure(&format!("[network]\nallow = ['{host}']"));
    let started = Instant::now();
    sandbox.run("run --time 6s").assert_failed(&["ran out", "never.js did not arrive"]);
    assert!(started.elapsed() < Duration::from_secs(10));
}

#[test]
fn a_missing_script_is_named_when_the_run_gets_nowhere() {
    let run = Sandbox::ledger("<script src='app.js'></script><button>Deposit</button>").run("run --max-actions 3");
    run.assert_failed(&["never reached a contract", "app.js was answered with HTTP 404"]);
}

#[test]
fn a_run_gets_past_contracts_that_take_all_they_can() {
    let sandbox = Sandbox::copy_of("fixtures/unruly");
    let run = sandbox.run("run --max-actions 12").finished();
    for line in ["while (gasleft()", "this.recurse()", "new bytes", "// Honest"] {
        assert!(run.ran(line), "{line}");
    }
    assert!(run.output("report.html").len() < 1 << 20);
}
