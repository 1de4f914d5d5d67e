//! Each kind of finding on `fixtures/twins`: the twin with the bug reports it once, and the fixed twin stays silent.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Run, Sandbox, names_in};

const TWINS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/twins");

/// Enough actions for an error that shows while the page is first explored.
const FEW_ACTIONS: u32 = 80;

const PAGE_INVARIANT: &str = r#"
[[invariant]]
name = "total is the jar's balance"
page = """
Math.abs(document.getElementById("total").textContent - await ethereum.request({
  method: "eth_getBalance", params: ["0x5FbDB2315678afecb367f032d93F642f64180aa3", "latest"],
}) / 1e18) < 1e-6"""
"#;

const GIFT: Twin = Twin { form: "gift", fault: "", deploy: "'Jar'\nargs = [0]", more: "", actions: 320 };
const SALE: Twin = Twin { form: "sale", deploy: "'Market'\nvalue = '10 ether'", actions: 450, ..GIFT };
const REVIEW: Twin = Twin { form: "review", deploy: "'Guestbook'", actions: 250, ..GIFT };
const PANICKING: Twin = Twin { deploy: "'Jar'\nargs = [1]", actions: FEW_ACTIONS, ..GIFT };
const THROWING: Twin = Twin { fault: "page-error", actions: FEW_ACTIONS, ..GIFT };

#[test]
fn the_fixed_gift_form_is_silent() {
    Twin { more: PAGE_INVARIANT, ..GIFT }.assert_silent();
}

#[test]
fn the_fixed_sale_form_is_silent() {
    SALE.assert_silent();
}

#[test]
fn the_fixed_review_form_is_silent() {
    REVIEW.assert_silent();
}

#[test]
fn contract_panic() {
    PANICKING.assert_pair(&GIFT, "contract-panic", "error");
}

#[test]
fn invariant_broken_in_a_contract() {
    let faulty = Twin { deploy: "'Jar'\nargs = [2]", actions: FEW_ACTIONS, ..GIFT };
    let finding = faulty.assert_pair(&GIFT, "invariant-broken", "error");
    assert_has(&finding["title"], "Jar.invariant_totalIsHeld");
}

#[test]
fn invariant_broken_in_the_page() {
    let fixed = Twin { more: PAGE_INVARIANT, actions: FEW_ACTIONS, ..GIFT };
    let finding = Twin { fault: "wrong-total", ..fixed }.assert_pair(&fixed, "invariant-broken", "error");
    assert_has(&finding["title"], "total is the jar's balance");
}

/// A test for each bug that the page names for its kind.
macro_rules! page_bugs {
    ($($test:ident: $fixed:expr, $severity:literal;)*) => {$(
        #[test]
        fn $test() {
            let kind = stringify!($test).replace('_', "-");
            Twin { fault: &kind, ..$fixed }.assert_pair(&$fixed, &kind, $severity);
        }
    )*};
}

page_bugs! {
    abi_mismatch: GIFT.briefly(), "error";
    amount_mismatch: GIFT, "error";
    false_success: GIFT, "error";
    wrong_chain: GIFT, "error";
    wrong_account: GIFT, "error";
    markup_injection: REVIEW.briefly(), "error";
    page_error: GIFT.briefly(), "error";
    gas_too_low: GIFT.briefly(), "error";
    max_fails: SALE, "warning";
    phantom_state: GIFT, "warning";
    stale_ui: GIFT, "warning";
    stuck_ui: GIFT, "warning";
    silent_failure: GIFT, "warning";
    double_submit: GIFT, "warning";
    broken_value: GIFT.briefly(), "warning";
    unlimited_approval: SALE, "note";
    page_only_guard: GIFT, "note";
    false_failure: GIFT, "note";
    no_slippage_bound: SALE, "note";
    ignored_input: REVIEW, "note";
    doomed_transaction: GIFT, "note";
}

#[test]
fn an_id_is_the_same_on_another_seed() {
    let ids = [PANICKING, THROWING].map(|twin| {
        let sandbox = twin.sandbox();
        let [one, other] = [1, 2].map(|seed| {
            let run = sandbox.run(&format!("run --fresh --seed {seed} --max-actions {FEW_ACTIONS}"));
            only_finding(&run)["id"].clone()
        });
        assert_eq!(one, other);
        one
    });
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn a_silenced_finding_stays_visible_and_does_not_fail_the_run() {
    let run_with = |silence: &str| {
        let more = format!("[[silence]]\n{silence}\nreason = 'Mended next week'");
        let (_sandbox, run) = Twin { more: &more, ..THROWING }.run();
        (only_finding(&run), run)
    };
    let (heard, run) = run_with("kind = 'stale-ui'");
    assert_eq!((run.status, &heard["silenced"]), (Some(1), &Value::Null));

    let id = heard["id"].as_str().unwrap();
    for silence in [format!("id = '{id}'"), "kind = 'page-error'".to_owned()] {
        let (finding, run) = run_with(&silence);
        assert_eq!(run.status, Some(0), "{silence}");
        assert_eq!(finding["silenced"]["reason"], "Mended next week");
        assert!(run.stdout.contains(&format!("silenced page-error [{id}]")), "{}", run.stdout);
    }
}

#[test]
fn a_panic_carries_its_call_and_its_solidity_stack() {
    let (_sandbox, run) = PANICKING.run();
    let finding = only_finding(&run);
    assert_explained(&run, &finding);
    assert_has(&finding["steps"], "3.21");
    assert_has(&finding["call"], "Jar.give(");
    assert_points_at(&finding["stack"][0], "contracts/Jar.sol", "assert(");
}

#[test]
fn a_page_error_carries_the_pages_source_line() {
    let (_sandbox, run) = THROWING.run();
    let finding = only_finding(&run);
    assert_explained(&run, &finding);
    assert_points_at(&finding["page_source"], "public/main.js", "error.details.reason");
}

#[derive(Clone, Copy)]
struct Twin<'a> {
    form: &'a str,
    fault: &'a str,
    /// The set-up step, from the contract's name on.
    deploy: &'a str,
    /// The end of `sungari.toml`.
    more: &'a str,
    /// A fixed twin gets no fewer than any of its faulty ones.
    actions: u32,
}

impl Twin<'_> {
    fn briefly(self) -> Self {
        Self { actions: FEW_ACTIONS, ..self }
    }

    /// Gives the finding.
    fn assert_pair(&self, fixed: &Twin, kind: &str, severity: &str) -> Value {
        let (sandbox, run) = self.run();
        let finding = only_finding(&run);
        assert_eq!([&finding["kind"], &finding["severity"]], [kind, severity], "{}", run.stdout);
        assert_eq!(run.status, Some(i32::from(severity != "note")));

        let replay = format!("replay sungari-out/{}", finding["scenario"].as_str().unwrap());
        let shown = sandbox.run(&replay);
        assert_eq!(shown.status, Some(1), "{}{}", shown.stdout, shown.stderr);
        fixed.write(&sandbox);
        let cured = sandbox.run(&replay);
        assert_eq!(cured.status, Some(0), "{}{}", cured.stdout, cured.stderr);
        finding
    }

    fn assert_silent(&self) {
        let (_sandbox, run) = self.run();
        assert_eq!((run.status, run.findings()), (Some(0), Vec::new()), "{}", run.stdout);
        assert!(run.stat("transactions") > 0);
    }

    /// The outputs last as long as the sandbox.
    fn run(&self) -> (Sandbox, Run) {
        let sandbox = self.sandbox();
        let run = sandbox.run(&format!("run --max-actions {}", self.actions)).finished();
        (sandbox, run)
    }

    fn sandbox(&self) -> Sandbox {
        let (sandbox, site) = (Sandbox::empty(), Path::new(TWINS).join("public"));
        fs::copy(Path::new(TWINS).join("build-info.json"), sandbox.path("project/build-info.json"))
            .expect("the fixtures are built by `node scripts/build-fixtures.mjs`");
        for name in names_in(&site) {
            sandbox.write(&format!("project/dist/{name}"), &fs::read_to_string(site.join(&name)).unwrap());
        }
        self.write(&sandbox);
        sandbox
    }

    fn write(&self, sandbox: &Sandbox) {
        let Self { form, fault, deploy, more, .. } = self;
        sandbox.write("project/dist/twin.js", &format!("export const FORM = '{form}', FAULT = '{fault}';"));
        let config = fs::read_to_string(Path::new(TWINS).join("sungari.toml")).unwrap();
        let (start, _) = config.split_once("deploy = ").unwrap();
        sandbox.write("project/sungari.toml", &format!("{start}deploy = {deploy}\n{more}"));
    }
}

#[track_caller]
fn only_finding(run: &Run) -> Value {
    let mut findings = run.findings();
    assert_eq!(findings.len(), 1, "{}", run.stdout);
    findings.remove(0)
}

/// The report and the terminal both tell the whole story, and there are pictures.
fn assert_explained(run: &Run, finding: &Value) {
    assert_has(&finding["steps"], "Donar");
    let steps = finding["steps"].as_array().unwrap();
    for part in steps.iter().chain(["expected", "happened", "fix"].map(|key| &finding[key])) {
        let text = part.as_str().unwrap();
        assert!(!text.is_empty() && run.stdout.contains(text), "{text:?} is not in: {}", run.stdout);
    }
    let screenshots = finding["screenshots"].as_array().unwrap();
    assert!(!screenshots.is_empty());
    for path in screenshots {
        assert!(fs::read(run.out.join(path.as_str().unwrap())).unwrap().starts_with(b"\x89PNG\r\n\x1a\n"), "{path}");
    }
}

/// `place` names the line of the fixture's `file` that holds `code`, and quotes it.
fn assert_points_at(place: &Value, file: &str, code: &str) {
    let source = fs::read_to_string(Path::new(TWINS).join(file)).unwrap();
    assert_eq!(place["line"], source.lines().position(|line| line.contains(code)).unwrap() + 1, "{place}");
    assert_has(&place["path"], file.rsplit('/').next().unwrap());
    assert_has(&place["text"], code);
}

#[track_caller]
fn assert_has(value: &Value, part: &str) {
    assert!(value.to_string().contains(part), "{part:?} is not in {value}");
}

#[test]
fn random_confirms_what_shows_after_a_transaction() {
    let sandbox = Sandbox::ledger(r#"<button onclick="deposit(1).then(() => missing())">Deposit</button>"#);
    let findings = sandbox.run("run --strategy random --max-actions 480").finished().findings();
    assert!(findings.iter().any(|finding| finding["kind"] == "page-error"), "{findings:?}");
}

#[test]
fn wrong_account_from_a_sender_that_is_kept_at_its_first_use() {
    let sandbox = Sandbox::ledger(
        r#"<button onclick="send()">Deposit</button><script>
        let from;
        async function send() {
          from ??= (await ethereum.request({ method: "eth_requestAccounts" }))[0];
          const call = { from, to: "0x5FbDB2315678afecb367f032d93F642f64180aa3", data: "0xb6b55f25" + "1".padStart(64, "0") };
          await ethereum.request({ method: "eth_sendTransaction", params: [call] }).catch(() => {});
        }</script>"#,
    );
    let findings = sandbox.run("run --max-actions 250").finished().findings();
    assert!(findings.iter().any(|finding| finding["kind"] == "wrong-account"), "{findings:?}");
}
