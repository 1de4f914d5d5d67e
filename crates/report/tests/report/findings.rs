use std::fs;
use std::sync::Arc;

use serde_json::json;
use sungari_artifacts::Artifacts;
use sungari_model::{Action, Case, Fate, Finding, Kind, Probe, Scenario, Screenshot, Silence, Silenced};
use sungari_report::{Report, Run, SavedFinding, describe_finding, read_finding};

use crate::session::{Outputs, STRANGER, Session, summary, write};
use crate::solc::Build;
use crate::stacks::VAULT;

pub fn finding(id: &str, kind: Kind) -> Finding {
    let steps = vec![Action::Decide { fate: Fate::Rejected }, Action::Reload];
    let scenario = Scenario { seed: 3, genesis_time: 9, actions: vec![Action::Mine { blocks: 2 }] };
    Finding {
        id: id.into(),
        kind,
        severity: kind.severity(),
        cause: "a \"cause\"".into(),
        title: "It breaks".into(),
        expected: "A result.".into(),
        happened: "None.".into(),
        steps: steps.clone(),
        other_ids: Default::default(),
        also_in: Vec::new(),
        case: Case { scenario, entry: vec![Action::Connect], steps, probe: Probe::Rejected },
        trace: None,
        error: None,
        claim: None,
        screenshots: vec![Screenshot { name: "after".into(), png: vec![0x89, 0xff] }],
        film: Vec::new(),
    }
}

fn report(findings: Vec<Finding>, silences: Vec<Silence>) -> Report {
    Report::new(Run { findings, silences, ..Run::default() }, &Artifacts::default())
}

#[test]
fn a_finding_is_told_with_its_call_and_its_stack() {
    let artifacts = Build::Optimised.artifacts(VAULT);
    let mut session = Session::deploy(&artifacts, "Vault");
    let trace = Some(Arc::new(session.call(STRANGER, "pay", &[0])));
    let panic = Finding { trace, also_in: vec!["Vault.again()".into()], ..finding("p1", Kind::ContractPanic) };
    let text = describe_finding(&panic, &artifacts, &session.run().codes, None);
    let expected = format!(
        "error contract-panic [p1]: It breaks
  Steps     1. reject the next transaction
            2. reload the page
  Expected  A result.
  Happened  None.
  Call      Vault.pay(people: 0) from {STRANGER:#}
            panicked: division or modulo by zero (0x12)
  Storage   Vault.till = 0xFABd…8b8e
            Till.total = 12
  Where     src/Vault.sol:10 in Till.share  `return total / people; // @share`
            src/Vault.sol:61 in Vault.pay  `stock = till.share(people); // @pay`
  Also in   Vault.again()
  Fix       {}
",
        Kind::ContractPanic.usual_fix()
    );
    assert_eq!(text, expected);

    let report = Report::new(
        Run { findings: vec![panic], out: "-out".into(), project: Some("it's $HOME".into()), ..session.run() },
        &artifacts,
    );
    let replay = r"  Replay    sungari replay ./-out/findings/p1.json --project 'it'\''s $HOME'";
    let summary = summary(&report);
    assert!(summary.starts_with(&format!("{text}{replay}\n\nFindings: 1 error\n")), "{summary}");

    let Outputs { json, folder, .. } = Outputs::of(&report);
    let saved = &json["findings"][0];
    assert_eq!((&saved["kind"], &saved["severity"]), (&json!("contract-panic"), &json!("error")));
    assert_eq!((&saved["stack"][0]["line"], &saved["silenced"]), (&json!(10), &json!(null)));
    assert!(folder.path().join(saved["scenario"].as_str().unwrap()).is_file());
    assert_eq!(fs::read(folder.path().join(saved["screenshots"][0].as_str().unwrap())).unwrap(), [0x89, 0xff]);
}

#[test]
fn only_errors_and_warnings_that_are_not_silenced_fail_a_run() {
    let findings =
        || vec![finding("n", Kind::IgnoredInput), finding("w", Kind::StaleUi), finding("e", Kind::PageError)];
    let by_id = Silence { of: Silenced::Id("e".into()), reason: "Known".into() };
    let by_kind = Silence { of: Silenced::Kind(Kind::StaleUi), reason: "Cached".into() };
    assert!(report(findings(), vec![by_id.clone()]).has_failures());
    assert!(report(findings(), vec![by_kind.clone()]).has_failures());

    let silenced = report(findings(), vec![by_id, by_kind]);
    assert!(!silenced.has_failures());
    let expected = "note ignored-input [n]: It breaks
silenced page-error [e]: It breaks (Known)
silenced stale-ui [w]: It breaks (Cached)

Findings: 1 note, 2 silenced
";
    assert!(summary(&silenced).starts_with(expected));
    let json = Outputs::of(&silenced).json;
    let ids: Vec<_> = json["findings"].as_array().unwrap().iter().map(|finding| &finding["id"]).collect();
    assert_eq!(ids, ["e", "w", "n"]);
    assert_eq!(json["findings"][0]["silenced"], json!({ "reason": "Known" }));
}

#[test]
fn text_from_a_page_cannot_act_on_the_terminal() {
    let text = || "\u{1b}[2J\nerror forged\u{202e}".to_owned();
    let hostile = Finding { title: text(), happened: text(), also_in: vec![text()], ..finding("e", Kind::PageError) };
    let summary = summary(&report(vec![hostile], Vec::new()));
    assert!(!summary.contains(['\u{1b}', '\u{202e}']) && !summary.contains("\nerror forged"), "{summary}");
}

#[test]
fn a_finding_and_a_scenario_are_read_back() {
    let written = finding("e", Kind::PageError);
    let run = Run { findings: vec![written.clone()], corpus: vec![written.case.scenario.clone()], ..Run::default() };
    let folder = Outputs::of(&Report::new(run, &Artifacts::default())).folder;
    let path = folder.path().join("findings/e.json");
    let replay = read_finding(&path).unwrap();
    let Finding { id, kind, cause, title, case, .. } = written;
    assert_eq!((replay.finding, &replay.case), (Some(SavedFinding { id, kind, cause, title }), &case));

    let scenario = fs::read_dir(folder.path().join("corpus")).unwrap().next().unwrap().unwrap().path();
    let replay = read_finding(&scenario).unwrap();
    assert_eq!((replay.finding, replay.case.probe, replay.case.scenario), (None, Probe::Watch, case.scenario));

    let text = fs::read_to_string(&path).unwrap();
    assert!(text.contains("\n    {\"do\":\"reload\"}\n"));
    for (old, new, cure) in [
        ("\"version\": 1", "\"version\": 2", "update Sungari"),
        ("page-error", "page-terror", "not a valid finding"),
        ("\"probe\"", "\"prob\"", "missing field `probe`"),
        ("]\n}", "", "not a valid scenario"),
    ] {
        fs::write(&path, text.replace(old, new)).unwrap();
        let message = format!("{:#}", read_finding(&path).unwrap_err());
        assert!(message.contains("e.json") && message.contains(cure), "{message}");
    }
}

#[test]
fn only_sungaris_own_stale_files_are_removed() {
    let findings = vec![finding("old", Kind::PageError), finding("still", Kind::StaleUi)];
    let out = Outputs::of(&report(findings, Vec::new())).folder;
    let folder = out.path().join("findings");
    fs::copy(folder.join("old.json"), folder.join("kept.json")).unwrap();
    fs::write(folder.join("notes.json"), "mine").unwrap();
    fs::write(folder.join("old-mine.png"), "mine").unwrap();
    fs::write(out.path().join("old.png"), "mine").unwrap();
    let text = fs::read_to_string(out.path().join("report.json")).unwrap();
    fs::write(out.path().join("report.json"), text.replace(".png\"\n", ".png\", \"findings/../old.png\"\n")).unwrap();

    write(&report(vec![finding("still", Kind::StaleUi)], Vec::new()), out.path());
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert_eq!(names, ["kept.json", "notes.json", "old-mine.png", "still-1-after.png", "still.json"]);
    assert!(out.path().join("old.png").exists());
}
