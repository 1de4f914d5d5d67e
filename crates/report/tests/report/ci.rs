//! What CI reads: JUnit, SARIF, LCOV, and the baseline.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use sungari_artifacts::Artifacts;
use sungari_model::{Finding, Kind, Silence, Silenced};
use sungari_report::{Baseline, Gates, Report, Repository, Run, Update};
use tempfile::TempDir;

use crate::findings::finding;
use crate::outputs::{self, TILL};
use crate::session::{Outputs, STRANGER, Session, summary};
use crate::solc::Build;
use crate::stacks::VAULT;

const HOSTILE: &str = "]]></failure>&\"\0\u{1b}[2J\u{ffff}\u{202e}\n::error::a ##[error]b [link](x) {0}";

fn report(findings: &[(&str, Kind)]) -> Report {
    let findings = findings.iter().map(|(id, kind)| finding(id, *kind)).collect();
    Report::new(Run { findings, ..Run::default() }, &Artifacts::default())
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().expect("`make test` installs it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn validate(out: &Path) -> String {
    stdout(Command::new("node").arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report/validate.mjs")).arg(out))
}

#[test]
fn junit_and_sarif_fit_their_schemas_and_say_what_fails() {
    let repository = TempDir::new().unwrap();
    let project = repository.path().join("my app");
    fs::create_dir(repository.path().join(".git")).unwrap();
    fs::create_dir_all(project.join("src")).unwrap();
    for (name, text) in [("src/Vault.sol", ""), ("sungari.toml", ""), ("known.txt", "stale-ui cc\nstuck-ui ff")] {
        fs::write(project.join(name), text).unwrap();
    }
    let artifacts = Build::Plain.artifacts(VAULT);
    let mut session = Session::deploy(&artifacts, "Vault");
    let trace = Some(Arc::new(session.call(STRANGER, "pay", &[0])));
    let hostile = || HOSTILE.to_owned();
    let run = Run {
        app: hostile(),
        findings: vec![
            Finding { trace, title: hostile(), happened: hostile(), ..finding("aa", Kind::ContractPanic) },
            finding("bb", Kind::PageError),
            finding("cc", Kind::StaleUi),
            finding("dd", Kind::IgnoredInput),
        ],
        silences: vec![Silence { of: Silenced::Id("bb".into()), reason: hostile() }],
        uncalled: vec!["::error::a".into()],
        repository: Repository::around(&project, None),
        ..session.run()
    };
    let mut report = Report::new(run, &artifacts);
    report.apply(&Gates { baseline: Baseline::read(&project.join("known.txt")).ok(), fail_under: Some(100.0) });
    let Outputs { folder, .. } = Outputs::of(&report);
    assert_eq!(validate(folder.path()), "SARIF: valid\nJUnit: valid\n");

    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    let (junit, sarif) = (read("junit.xml"), read("report.sarif"));
    assert!(junit.contains(r#"tests="6" failures="2" errors="0" time="0.000" skipped="2""#), "{junit}");
    let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
    let results = run["results"].as_array().unwrap();
    let column = |pointer| Value::from_iter(results.iter().map(|result| result.pointer(pointer).cloned()));
    assert_eq!(column("/level"), json!(["error", "error", "warning", "note"]));
    assert_eq!(column("/baselineState"), json!(["new", "new", "unchanged", "new"]));
    assert_eq!(column("/suppressions/0/kind"), json!([null, "external", null, null]));
    assert_eq!(column("/partialFingerprints/primaryLocationLineHash"), json!(["aa:1", "bb:1", "cc:1", "dd:1"]));
    assert_eq!(column("/locations/0/physicalLocation/region/startLine"), json!([10, 1, 1, 1]));
    let paths = column("/locations/0/physicalLocation/artifactLocation/uri");
    assert_eq!([&paths[0], &paths[1]], ["my%20app/src/Vault.sol", "my%20app/sungari.toml"]);
    let rule = &run["tool"]["driver"]["rules"][results[2]["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&rule["id"], &rule["help"]["text"]], ["stale-ui", Kind::StaleUi.usual_fix()]);
    assert!(results[0]["message"]["text"].as_str().unwrap().contains(r"\[link\](x) {{0}}"));

    let summary = summary(&report);
    assert!(!summary.contains("##[") && summary.lines().all(|line| !line.trim_start().starts_with("::")), "{summary}");

    // The validators do refuse what is wrong.
    fs::write(folder.path().join("junit.xml"), junit.replace("classname", "class")).unwrap();
    fs::write(folder.path().join("report.sarif"), sarif.replace("unchanged", "known")).unwrap();
    assert!(!validate(folder.path()).contains(": valid"));
}

#[test]
fn genhtml_reads_the_coverage() {
    let Outputs { folder, .. } = Outputs::of(&outputs::report("Till.sol", "Amount"));
    fs::write(folder.path().join("Till.sol"), TILL).unwrap();
    let said =
        stdout(Command::new("genhtml").args(["--branch-coverage", "lcov.info", "-o", "html"]).current_dir(&folder));
    for figure in ["2 of 4 lines", "2 of 3 functions", "1 of 4 branches"] {
        assert!(said.contains(figure), "{said}");
    }
}

#[test]
fn coverage_fails_only_below_the_gate() {
    let mut report = outputs::report("Till.sol", "Amount");
    report.apply(&Gates { fail_under: Some(25.0), ..Gates::default() });
    assert!(!report.has_failures());
    report.apply(&Gates { fail_under: Some(25.1), ..Gates::default() });
    assert!(report.has_failures());
    assert!(summary(&report).ends_with("\nBranch coverage is 25% (1 of 4), below the 25.1% of --fail-under\n"));
}

#[test]
fn a_baseline_is_sorted_and_keeps_what_people_wrote() {
    let first = Outputs::of(&report(&[("bb", Kind::StaleUi), ("cc", Kind::PageError), ("dd", Kind::IgnoredInput)]));
    let path = first.folder.path().join("known.txt");
    assert_eq!(Baseline::update(&path, first.folder.path(), false).unwrap(), Update { added: 2, gone: 0, total: 2 });
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.ends_with("\n\npage-error cc It breaks\nstale-ui bb It breaks\n"), "{text}");
    let edited = text.replace("stale-ui bb It breaks", "# Ours\n  stale-ui\tBB later").replace('\n', "\r\n");
    fs::write(&path, format!("\u{feff}{edited}")).unwrap();

    let mut second = report(&[("aa", Kind::StaleUi), ("bb", Kind::StaleUi)]);
    let gates = || Gates { baseline: Some(Baseline::read(&path).unwrap()), fail_under: None };
    second.apply(&gates());
    let expected = "known stale-ui [bb]: It breaks\nnot seen page-error [cc]: It breaks\n\n\
        Findings: 1 warning, 1 known; 1 of the baseline no longer showed\n";
    assert!(second.has_failures() && summary(&second).contains(expected), "{}", summary(&second));

    let out = Outputs::of(&second).folder;
    assert_eq!(Baseline::update(&path, out.path(), false).unwrap(), Update { added: 1, gone: 1, total: 3 });
    assert_eq!(Baseline::update(&path, out.path(), true).unwrap(), Update { added: 0, gone: 1, total: 2 });
    let text = fs::read_to_string(&path).unwrap();
    assert!(text.ends_with("\r\n\r\nstale-ui aa It breaks\r\n# Ours\r\n  stale-ui\tBB later\r\n"), "{text}");
    second.apply(&gates());
    assert!(!second.has_failures());

    fs::write(&path, "# Notes\nBuy milk\n").unwrap();
    let error = Baseline::update(&path, out.path(), true).unwrap_err().to_string();
    assert!(error.contains("known.txt:2: write a finding's kind"), "{error}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "# Notes\nBuy milk\n");
}

#[test]
fn a_baseline_loses_no_comment_to_a_repeated_finding_or_to_pruning() {
    let out = Outputs::of(&report(&[("aa", Kind::StaleUi)])).folder;
    let path = out.path().join("known.txt");
    let twice = "# Ours\nstale-ui aa\n# Theirs\nstale-ui aa later\n";
    fs::write(&path, twice).unwrap();
    assert_eq!(Baseline::update(&path, out.path(), true).unwrap(), Update { added: 0, gone: 0, total: 1 });
    assert_eq!(fs::read_to_string(&path).unwrap(), twice);

    fs::write(&path, "# Known bugs\n").unwrap();
    Baseline::update(&path, out.path(), true).unwrap();
    Baseline::update(&path, Outputs::of(&report(&[])).folder.path(), true).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "# Known bugs\n\n");
}

#[test]
fn many_findings_give_a_short_summary() {
    let ids: Vec<_> = (0..200).map(|number| format!("{number:08x}")).collect();
    let summary = summary(&report(&ids.iter().map(|id| (id.as_str(), Kind::PageError)).collect::<Vec<_>>()));
    assert_eq!(summary.matches("  Replay ").count(), 3);
    assert!(summary.contains("and 187 more in report.html\n\nFindings: 200 errors\n"), "{summary}");
}

#[test]
fn def_use_pairs_go_by_their_functions() {
    // The label makes the code longer than 256 bytes, below which addresses look like any other constant.
    let source = "contract Jar { uint256 public level; string public label;
        function fill(uint256 amount) external { level = amount; }
        function twice() external view returns (uint256) { return level * 2; } }";
    for build in Build::ALL {
        let artifacts = build.artifacts(&[("Jar.sol", source)]);
        let mut session = Session::deploy(&artifacts, "Jar");
        for (function, arguments) in [("fill", &[3][..]), ("twice", &[]), ("level", &[])] {
            session.call(STRANGER, function, arguments);
        }
        let json = session.outputs().json;
        let flows = json["def_use"].as_array().unwrap().iter();
        let flows: Vec<_> = flows.map(|flow| [&flow["writer"], &flow["reader"]]).collect();
        assert_eq!(flows, [["Jar.fill", "Jar.level"], ["Jar.fill", "Jar.twice"]], "{build:?}");
    }
}
