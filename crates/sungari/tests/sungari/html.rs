//! `report.html` in Chromium. The checks are in `html/checks.mjs`, and each also fails on a request or a console error.

use std::process::Command;

use crate::support::{ROOT, Sandbox};

const PAGE: &str = r#"
<label>Amount <input id="amount" type="number" min="1"></label>
<button onclick="amount.value >= 1 && deposit(Math.floor(Math.min(amount.value, 1e9)))">Deposit</button>
<button onclick="deposit(1).then(() => deposit(2))">Twice</button>
<button style="position: fixed; left: 50%; top: 25%; width: 10%; height: 5%" onclick="fail()">Fail</button>
<script>function fail() { throw new Error("<\/script><!-- <b>broken</b>"); }</script>"#;

#[test]
fn a_real_run_is_shown_whole_and_also_as_the_first_release_wrote_it() {
    let sandbox = Sandbox::ledger(PAGE);
    sandbox.run("run --max-actions 80").finished();
    check(&sandbox, "realRun");
}

#[test]
fn a_large_report_is_usable_by_keyboard_and_on_a_narrow_screen() {
    check(&Sandbox::empty(), "largeReport");
}

#[test]
fn hostile_text_stays_text_and_only_pictures_are_embedded() {
    check(&Sandbox::empty(), "hostileReport");
}

#[test]
fn an_empty_report_says_what_it_lacks() {
    check(&Sandbox::empty(), "emptyReport");
}

fn check(sandbox: &Sandbox, name: &str) {
    let mut node = Command::new("node");
    node.arg(format!("{ROOT}/crates/sungari/tests/sungari/html/checks.mjs")).arg(name);
    node.env("SUNGARI", env!("CARGO_BIN_EXE_sungari")).env("SUNGARI_BROWSER", sungari_browser::locate().unwrap());
    let run = sandbox.run_command(node.current_dir(sandbox.path("project")));
    assert_eq!(run.status, Some(0), "{}{}", run.stdout, run.stderr);
}
