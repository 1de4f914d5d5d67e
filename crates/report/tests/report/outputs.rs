use std::fs;

use serde_json::json;
use sungari_artifacts::CodeMap;
use sungari_model::{Miss, Relation, Stats, Transform};
use sungari_report::{Folder, Report, Run};

use crate::session::{Outputs, STRANGER, Session, summary};
use crate::solc::Build;

pub const TILL: &str = "contract Till {
    uint256 takings;
    modifier modest(uint256 amount) {
        require(amount <= 4);
        _;
    }
    function pay(uint256 amount) external modest(amount) {
        takings += amount;
    }
    function pay(uint256 amount, uint256 tip) external modest(amount) {
        if (tip >
            1) takings += tip;
    }
}";

pub fn report(path: &str, field: &str) -> Report {
    let artifacts = Build::Plain.artifacts(&[(path, TILL)]);
    let mut session = Session::deploy(&artifacts, "Till");
    session.call(STRANGER, "pay", &[1]);
    session.call(STRANGER, "pay", &[2]);
    let run = session.run();

    // The two copies of the modifier have different reasons.
    let map = CodeMap::new(artifacts.contract("Till").unwrap(), false).unwrap();
    let code = run.codes.iter().find(|code| !code.is_creation).unwrap().id;
    let copies = map.measure(code, &run.coverage).branches.into_iter().filter(|branch| branch.condition.line == 4);
    let reasons = [Miss::NoControl, Miss::Clamped { field: field.into(), limit: "4".into() }];
    let relation = Relation {
        field: field.into(),
        contract: "Till".into(),
        function: "pay".into(),
        argument: "amount".into(),
        transform: Transform::Scaled(18),
        floor: None,
        ceiling: Some("4".into()),
    };
    let run = Run {
        seed: 7,
        strategy: "guided".into(),
        stats: Stats { actions: 1, transactions: 2 },
        seconds: 1.23456,
        relations: vec![relation],
        misses: copies.map(|branch| branch.sides[1].0).zip(reasons).collect(),
        uncalled: vec!["Till.pay(uint256,uint256)".into()],
        blocked: sungari_model::Blocked {
            hosts: ('a'..='n').rev().map(|letter| format!("{letter}.test")).collect(),
            scripts: ["https://a.test/lib/jquery.js".to_owned()].into(),
        },
        ..run
    };
    Report::new(run, &artifacts)
}

#[test]
fn writes_report_json() {
    let json = Outputs::of(&report("Till.sol", "Amount")).json;
    assert_eq!((&json["version"], &json["seed"], &json["findings"]), (&json!(1), &json!(7), &json!([])));
    assert_eq!(json["stats"], json!({ "actions": 1, "transactions": 2, "def_use_pairs": 1, "seconds": 1.235 }));
    let relation = json!({
        "field": "Amount", "contract": "Till", "function": "pay", "argument": "amount",
        "transform": { "kind": "scaled", "power": 18 }, "floor": null, "ceiling": "4",
        "sentence": "field 'Amount' → amount of pay(), × 10^18, clamped at 4",
    });
    assert_eq!(json["relations"], json!([relation]));
    let file = json!({
        "path": "Till.sol", "dependency": false, "lines": { "covered": 2, "total": 4 },
        "branches": { "covered": 1, "total": 4 }, "functions": { "covered": 2, "total": 3 },
        "source": TILL, "line_hits": [[4, 2], [8, 2], [11, 0], [12, 0]],
        "branch_hits": [
            { "line": 4, "condition": "amount <= 4", "hits": [2, 0], "is_truth_known": true },
            { "line": 11, "condition": "tip > 1", "hits": [0, 0], "is_truth_known": true },
        ],
        "function_hits": [
            { "name": "Till.modest", "line": 3, "hits": 2 },
            { "name": "Till.pay", "line": 7, "hits": 2 },
            { "name": "Till.pay", "line": 10, "hits": 0 },
        ],
    });
    let flow = &json["def_use"][0];
    assert_eq!([&flow["writer"], &flow["reader"], &flow["pairs"]], [&json!("Till.pay"), &json!("Till.pay"), &json!(1)]);
    assert_eq!(json["timeline"], json!([{ "seconds": 1.235, "branches": 1, "def_use_pairs": 1, "findings": 0 }]));
    assert_eq!(json["coverage"]["files"], json!([file]));
    let missed = json!({
        "file": "Till.sol", "line": 4, "condition": "amount <= 4", "side": "false", "dependency": false,
        "reason": "clamped", "explanation": "The page limits the field 'Amount' to 4.",
    });
    assert_eq!(json["missed_branches"][0], missed);
}

#[test]
fn writes_lcov() {
    let expected = "TN: SF:Till.sol FN:3,Till.modest FNDA:2,Till.modest FN:7,Till.pay FNDA:2,Till.pay \
        FN:10,Till.pay:10 FNDA:0,Till.pay:10 FNF:3 FNH:2 BRDA:4,0,0,2 BRDA:4,0,1,0 BRDA:11,1,0,- BRDA:11,1,1,- \
        BRF:4 BRH:1 DA:4,2 DA:8,2 DA:11,0 DA:12,0 LF:4 LH:2 end_of_record ";
    assert_eq!(Outputs::of(&report("Till.sol", "Amount")).lcov, expected.replace(' ', "\n"));
}

#[test]
fn sums_up_for_a_terminal() {
    let summary = summary(&report("Till.sol", "Amount"));
    let start = "\
No findings
1 action and 2 transactions in 1.2 s (guided, seed 7)

  Lines          ██████████░░░░░░░░░░  50%  2 of 4
  Branches       █████░░░░░░░░░░░░░░░  25%  1 of 4
  Def-use pairs  1

Relations
  field 'Amount' → amount of pay(), × 10^18, clamped at 4

Missed branches
  Till.sol:4  `amount <= 4` was never false
    The page limits the field 'Amount' to 4.
  Till.sol:11  `tip > 1` was never true
    The condition never ran, as it lies behind another missed branch.
  Till.sol:11  `tip > 1` was never false
    The condition never ran, as it lies behind another missed branch.

Functions that no control calls
  Till.pay(uint256,uint256)

Blocked hosts";
    assert!(summary.starts_with(start), "{summary}");
    let end = r#"  l.test
  and 2 more in report.html
  If the page needs them, add to sungari.toml:
    [network]
    allow = ["a.test", "b.test", "c.test", "d.test"]
    # Or, with no network, from files of your own:
    serve."https://a.test/lib/jquery.js" = "jquery.js"
"#;
    assert!(summary.ends_with(end), "{summary}");
}

#[test]
fn escapes_control_characters() {
    let report = report("Ti\nll\u{1b}.sol", "A\u{1b}[2J\r\n\u{9b}\u{202e}");
    let (summary, lcov) = (summary(&report), Outputs::of(&report).lcov);
    assert!(summary.contains(r"field 'A\u{1b}[2J\r\n\u{9b}\u{202e}'"), "{summary}");
    assert!(lcov.contains(r"SF:Ti\nll\u{1b}.sol"), "{lcov}");
    assert!((summary + &lcov).chars().all(|character| character == '\n' || !character.is_control()));
}

#[test]
fn gives_the_same_bytes_each_time() {
    let bytes = || fs::read(Outputs::of(&report("Till.sol", "Amount")).folder.path().join("report.json")).unwrap();
    assert_eq!(bytes(), bytes());
}

#[test]
fn names_a_folder_that_it_cannot_write() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let error = Folder::open(file.path()).err().unwrap().to_string();
    assert!(error.contains(file.path().to_str().unwrap()) && error.contains("--out"), "{error}");
}
