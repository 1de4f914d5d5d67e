//! `report.sarif`: SARIF 2.1.0, with all that GitHub's code scanning asks for.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sungari_model::Kind;

use crate::account::Account;
use crate::document::Document;
use crate::location::{CONFIGURATION, Location};
use crate::text::{inert, one_line};

const PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn render(document: &Document) -> String {
    let rules: Vec<Value> = Kind::ALL.iter().copied().map(rule).collect();
    let results: Vec<Value> = document.findings.iter().map(|account| result(account, document)).collect();
    let driver = json!({ "name": "Sungari", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": rules });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results }],
    });
    format!("{log:#}\n")
}

fn rule(kind: Kind) -> Value {
    let (meaning, fix) = (meaning(kind), kind.usual_fix());
    json!({
        "id": kind.name(),
        "name": format!("{kind:?}"),
        "shortDescription": { "text": meaning },
        "fullDescription": { "text": format!("{meaning}. Sungari met this in a browser, and made it happen again from a fresh start.") },
        "help": { "text": fix, "markdown": format!("**The usual fix:** {fix}") },
        "defaultConfiguration": { "level": kind.severity() },
        "properties": { "precision": "high", "problem.severity": match json!(kind.severity()).as_str() {
            Some("note") => json!("recommendation"),
            level => json!(level),
        } },
    })
}

fn result(account: &Account, document: &Document) -> Value {
    // A finding of the first release has no location.
    let frame = account.stack.iter().find(|frame| !frame.is_dependency);
    let (path, line) = match (&account.location, frame) {
        (Some(Location { path, line }), _) => (path.as_str(), *line),
        (None, Some(frame)) => (frame.path.as_str(), frame.line),
        (None, None) => (CONFIGURATION, 1),
    };
    let suppression = account.silenced.iter().map(|it| json!({ "kind": "external", "justification": it.reason }));
    let mut result = json!({
        "ruleId": account.kind.name(),
        "ruleIndex": Kind::ALL.iter().position(|kind| *kind == account.kind),
        "level": account.severity,
        "message": { "text": message(account) },
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": utf8_percent_encode(path, PATH).to_string(), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": line.max(1) },
        } }],
        // GitHub reads only the first. Its own hash of the line would make one alert of findings that share a line.
        "partialFingerprints": { "primaryLocationLineHash": format!("{}:1", account.id), "sungariId/v1": account.id },
        "suppressions": suppression.collect::<Vec<_>>(),
    });
    if document.baseline.is_some() {
        result["baselineState"] = json!(if account.known { "unchanged" } else { "new" });
    }
    result
}

fn message(account: &Account) -> String {
    let mut lines = vec![format!("{}.", account.title.trim_end_matches('.'))];
    lines.extend([
        format!("Expected: {}", account.expected),
        format!("Happened: {}", account.happened),
        "Steps:".into(),
    ]);
    lines.extend(account.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")));
    lines.push(format!("Replay: {}", account.replay));
    let text = lines.iter().map(|line| inert(&one_line(line))).collect::<Vec<_>>().join("\n");
    // In a message, brackets make a link and braces a placeholder.
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

fn meaning(kind: Kind) -> &'static str {
    match kind {
        Kind::ContractPanic => "A call of the page makes a contract panic",
        Kind::InvariantBroken => "An invariant stops holding",
        Kind::AbiMismatch => "The page calls a function or a contract that is not there",
        Kind::AmountMismatch => "The amount that is sent is not the one that was typed",
        Kind::FalseSuccess => "The page reports success for a transaction that failed",
        Kind::WrongChain => "The page acts while the wallet is on another chain",
        Kind::WrongAccount => "The page goes on with the earlier account after a switch",
        Kind::MarkupInjection => "Text from the chain becomes markup",
        Kind::PageError => "The page throws an error that nothing catches",
        Kind::GasTooLow => "The page sets too low a gas limit",
        Kind::MaxFails => "The amount that the page fills in fails",
        Kind::PhantomState => "The page shows the effect of a transaction that is not on the chain",
        Kind::StaleUi => "The page shows old data until it is reloaded",
        Kind::StuckUi => "A control stays busy until the page is reloaded",
        Kind::SilentFailure => "A transaction fails and the page says nothing",
        Kind::DoubleSubmit => "A double click pays twice",
        Kind::BrokenValue => "The page shows a value such as NaN or undefined",
        Kind::UnlimitedApproval => "The page asks for an unlimited allowance",
        Kind::PageOnlyGuard => "The page refuses a value that the contract accepts",
        Kind::FalseFailure => "The page reports a failure for a transaction that was sped up",
        Kind::NoSlippageBound => "The page sets no bound on slippage",
        Kind::IgnoredInput => "A field changes nothing in the transaction",
        Kind::DoomedTransaction => "The page sends a transaction that must revert",
    }
}
