use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use sungari_artifacts::Artifacts;
use sungari_model::{Action, Finding, Kind, Miss, Relation, Scenario, Transform};
use sungari_report::{Baseline, Folder, Report, Run, read_finding};
use tempfile::TempDir;

use crate::findings::finding;
use crate::outputs::{self, TILL};
use crate::session::{Outputs, STRANGER, Session, read_corpus, write};
use crate::solc::Build;

/// What the first release wrote for the demo, with one scenario of its corpus, and a dot for its picture.
const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report/released");

fn merge(folders: &[&Path], out: &Path) -> Result<(Value, Vec<String>)> {
    let folder = Folder::open(out)?;
    let (report, warnings) = sungari_report::merge(&folders.iter().map(PathBuf::from).collect::<Vec<_>>(), &folder)?;
    let written = report.write_to(&folder)?;
    assert!(written.renamed.is_empty() && written.left_out.is_empty(), "{written:?}");
    Ok((serde_json::from_slice(&fs::read(out.join("report.json"))?)?, warnings))
}

fn written(run: Run, artifacts: &Artifacts) -> TempDir {
    Outputs::of(&Report::new(run, artifacts)).folder
}

#[test]
fn coverage_is_that_of_one_run_that_made_all_the_calls() {
    let source = "contract Gate { uint256 count; uint256 last;
        function add(uint256 amount) external { if (amount > 1 && amount < 9) count += amount; last = amount; }
        function take(uint256 amount) external { require(amount <= count); if (last == 77) count = 0; } }";
    let artifacts = Build::Plain.artifacts(&[("Gate.sol", source)]);
    let calls = [&[("add", 2), ("add", 3), ("take", 99)][..], &[("add", 0), ("add", 2), ("add", 2), ("take", 1)]];
    for known in [&artifacts, &Artifacts::default()] {
        let run = |calls: &[(&str, u64)]| {
            let mut session = Session::deploy(&artifacts, "Gate");
            for (function, argument) in calls {
                session.call(STRANGER, function, &[*argument as _]);
            }
            session.run()
        };
        let [one, other] = calls.map(|calls| written(run(calls), known));
        let whole = Outputs::of(&Report::new(run(&calls.concat()), known));
        let (json, warnings) = merge(&[one.path(), other.path()], one.path()).unwrap();
        for field in ["coverage", "missed_branches", "def_use", "stats"] {
            assert_eq!(json[field], whole.json[field], "{field}");
        }
        assert_eq!((fs::read_to_string(one.path().join("lcov.info")).unwrap(), warnings), (whole.lcov, Vec::new()));

        let (again, warnings) = merge(&[other.path(), one.path()], one.path()).unwrap();
        assert_eq!(again["coverage"], json["coverage"]);
        assert!(warnings[0].contains("given twice, and counts once"), "{warnings:?}");
    }
}

#[test]
fn the_best_reason_relation_and_finding_are_kept() {
    let artifacts = Build::Plain.artifacts(&[("Till.sol", TILL)]);
    let mut session = Session::deploy(&artifacts, "Till");
    session.call(STRANGER, "pay", &[1]);
    let [field, contract, function, argument] = ["Amount", "Till", "pay", "amount"].map(String::from);
    let vague =
        Relation { field, contract, function, argument, transform: Transform::Unknown, floor: None, ceiling: None };
    let misses = session.run().coverage.edges.keys().map(|edge| (edge.opposite(), Miss::Unsolved)).collect();
    let long = finding("aa", Kind::PageError);
    let short =
        Finding { steps: long.steps[..1].to_vec(), title: "Short".into(), screenshots: Vec::new(), ..long.clone() };
    let scenario = |seed, blocks| Scenario { seed, genesis_time: 0, actions: vec![Action::Mine { blocks }] };
    let one = Run {
        misses,
        relations: vec![vague],
        findings: vec![long.clone()],
        corpus: vec![scenario(1, 1), scenario(1, 2)],
        ..session.run()
    };
    let two = Run {
        findings: vec![short, finding("bb", Kind::StaleUi)],
        corpus: vec![scenario(2, 2), scenario(2, 3)],
        ..Run::default()
    };
    let (one, two, out) = (written(one, &artifacts), written(two, &artifacts), TempDir::new().unwrap());
    let three = Outputs::of(&outputs::report("Till.sol", "Amount"));

    let (json, _) = merge(&[one.path(), two.path(), three.folder.path()], out.path()).unwrap();
    assert_eq!(json["missed_branches"][0]["reason"], "clamped");
    assert_eq!((&json["relations"], &json["uncalled_functions"]), (&three.json["relations"], &json!([])));
    let findings = json["findings"].as_array().unwrap();
    assert_eq!(findings.iter().map(|it| &it["title"]).collect::<Vec<_>>(), ["Short", "It breaks"]);
    let path = out.path().join("findings/aa.json");
    assert_eq!(read_finding(&path).unwrap().finding.unwrap().title, "Short");
    assert_eq!(findings[0]["replay"], format!("sungari replay {}", path.display()));
    assert!(out.path().join("findings/bb-1-after.png").exists());
    assert_eq!(read_corpus(out.path()).len(), 3);
}

#[test]
fn a_finding_that_was_not_tried_again_keeps_its_files_through_a_run_and_a_merge() {
    let findings = vec![finding("aa", Kind::PageError), finding("bb", Kind::StaleUi)];
    let (out, other) = (written(Run { findings, ..Run::default() }, &Artifacts::default()), TempDir::new().unwrap());
    let mut report = Report::new(Run::default(), &Artifacts::default());
    assert_eq!(report.keep_finding(out.path(), "aa"), Some(out.path().join("findings/aa.json")));
    assert_eq!(report.keep_finding(out.path(), "cc"), None);
    write(&report, out.path());

    for target in [&other, &out] {
        merge(&[out.path()], target.path()).unwrap();
        let has = |name| target.path().join("findings").join(name).exists();
        assert_eq!(["aa.json", "aa-1-after.png", "bb.json"].map(has), [true, true, false]);
    }
}

#[test]
fn findings_that_share_another_id_are_one_in_a_merge_and_in_a_baseline() {
    let [one, other] = ["aa", "bb"].map(|id| {
        let findings = vec![Finding { other_ids: ["cc".to_owned()].into(), ..finding(id, Kind::PageError) }];
        written(Run { findings, ..Run::default() }, &Artifacts::default())
    });
    let out = tempfile::tempdir().unwrap();
    let (json, _) = merge(&[one.path(), other.path()], out.path()).unwrap();
    assert_eq!(json["findings"].as_array().unwrap().len(), 1);
    assert_eq!(json["findings"][0]["other_ids"], json!(["bb", "cc"]));
    assert!(!out.path().join("findings/bb.json").exists());

    let path = out.path().join("known.txt");
    Baseline::update(&path, one.path(), false).unwrap();
    assert!(fs::read_to_string(&path).unwrap().ends_with("page-error aa,cc It breaks\n"));
    assert!(Baseline::read(&path).unwrap().has("cc"));
    assert_eq!(Baseline::update(&path, other.path(), true).unwrap().gone, 0);
}

#[test]
fn shards_that_are_missing_or_given_twice_are_named() {
    let shard =
        |seed, shard: &str| written(Run { seed, shard: shard.parse().ok(), ..Run::default() }, &Artifacts::default());
    let (shards, out) = ([shard(1, "1/4"), shard(2, "1/4"), shard(1, "3/4"), shard(1, "4/4")], TempDir::new().unwrap());
    let [one, other, three, four] = shards.each_ref().map(TempDir::path);
    let (_, warnings) = merge(&[one, other, three, three], out.path()).unwrap();
    let twice = format!("shard 3/4 of {} is given twice, and counts once", three.display());
    assert_eq!(
        warnings,
        [&twice, "shard 1/4 is given twice, by different runs, which all count", "shards 2/4, 4/4 are missing"]
    );
    assert_eq!(merge(&[out.path(), four], out.path()).unwrap().1[1], "shard 2/4 is missing");
}

#[test]
fn other_sources_and_broken_outputs_are_refused() {
    let till = Outputs::of(&outputs::report("Till.sol", "Amount")).folder;
    let of_source = |path, source: &str| {
        let artifacts = Build::Plain.artifacts(&[(path, source)]);
        written(Session::deploy(&artifacts, "Till").run(), &artifacts)
    };
    let (changed, out) = (of_source("Till.sol", &TILL.replace("<= 4", "<= 5")), TempDir::new().unwrap());
    let refusal = |one: &Path, other: &Path| format!("{:#}", merge(&[one, other], out.path()).unwrap_err());
    assert!(refusal(till.path(), changed.path()).contains("different sources: Till.sol is not the same"));
    assert!(refusal(till.path(), RELEASED.as_ref()).contains("no contract in common"));
    let namesake = of_source("contracts/RiverLanterns.sol", TILL);
    assert!(refusal(namesake.path(), RELEASED.as_ref()).contains("RiverLanterns.sol is not the same"));
    assert!(refusal(till.path(), &out.path().join("none")).contains("name the output folder of a run"));

    let report = fs::read_to_string(format!("{RELEASED}/report.json")).unwrap();
    for (text, words) in [
        (report[..500].to_owned(), "not a whole one"),
        (report.replace("\"version\": 1", "\"version\": 2"), "update Sungari"),
        (report.replace("findings/c052eab5.json", "findings/../../mine.json"), "no file of findings/"),
        (report.clone(), "lcov.info does not belong"),
    ] {
        fs::write(changed.path().join("report.json"), text).unwrap();
        assert!(refusal(changed.path(), RELEASED.as_ref()).contains(words), "{words}");
    }
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}

#[test]
fn the_outputs_of_the_first_release_open_whole() {
    fn assert_holds(new: &Value, old: &Value) {
        match (new, old) {
            (_, Value::Object(old)) => old.iter().for_each(|(key, old)| assert_holds(&new[key], old)),
            (Value::Array(new), Value::Array(old)) if new.len() == old.len() => {
                new.iter().zip(old).for_each(|(new, old)| assert_holds(new, old))
            }
            _ => assert_eq!(new, old),
        }
    }
    let (released, out) = (Path::new(RELEASED), TempDir::new().unwrap());
    assert!(Command::new("cp").arg("-R").arg(released.join(".")).arg(out.path()).status().unwrap().success());
    let (json, warnings) = merge(&[out.path()], out.path()).unwrap();
    assert_holds(&json, &serde_json::from_slice(&fs::read(released.join("report.json")).unwrap()).unwrap());
    assert_eq!(warnings, [""; 0]);
    for name in ["lcov.info", "findings/c052eab5.json", "findings/c052eab5-1-after.png", "corpus/a8ae4d48f4375392.json"]
    {
        assert_eq!(fs::read(out.path().join(name)).unwrap(), fs::read(released.join(name)).unwrap(), "{name}");
    }
    let replay = read_finding(&released.join("findings/c052eab5.json")).unwrap();
    assert_eq!(replay.finding.unwrap().kind, Kind::MarkupInjection);
    assert!(!replay.case.scenario.actions.is_empty() && !read_corpus(released)[0].actions.is_empty());
}
