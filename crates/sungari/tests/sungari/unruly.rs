//! Whole runs on pages and contracts that misbehave. The stage's tests have each kind of page by itself.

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
fn a_run_gets_past_contracts_that_take_all_they_can() {
    let sandbox = Sandbox::copy_of("fixtures/unruly");
    let run = sandbox.run("run --max-actions 12").finished();
    for line in ["while (gasleft()", "this.recurse()", "new bytes", "// Honest"] {
        assert!(run.ran(line), "{line}");
    }
    assert!(run.output("report.html").len() < 1 << 20);
}
