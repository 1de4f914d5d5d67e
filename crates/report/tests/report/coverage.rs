//! Exactly the lines and branches that ran are covered, however the contract was compiled.

use std::collections::BTreeSet;

use alloy_primitives::Address;
use sungari_artifacts::Artifacts;
use sungari_report::{BranchCounter, Report};

use crate::session::{DEPLOYER, Outputs, STRANGER, Session, summary};
use crate::solc::{Build, MILL, SHOP};

type Step = (Address, &'static str, &'static [u64]);

fn play(artifacts: &Artifacts, steps: &[Step]) -> Outputs {
    let mut session = Session::deploy(artifacts, "Shop");
    steps.iter().for_each(|(from, function, arguments)| drop(session.call(*from, function, arguments)));
    session.outputs()
}

/// The names of the shop's lines that are covered, or that are not.
fn named_lines(outputs: &Outputs, are_covered: bool) -> Vec<&'static str> {
    let name = |line: usize| {
        let text = SHOP[0].1.lines().nth(line - 1).unwrap();
        text.split_once("// [").unwrap_or_else(|| panic!("no statement is on {text:?}")).1.trim_end_matches(']')
    };
    let lines = outputs.lines("src/Shop.sol").into_iter();
    lines.filter(|(_, is_covered)| *is_covered == are_covered).map(|(line, _)| name(line)).collect()
}

/// Through the IR, no instruction has the origin of one of the lines, and its modifier hides whether it ran.
fn as_listed<'a>(build: Build, lines: &[&'a str]) -> Vec<&'a str> {
    lines.iter().copied().filter(|name| (build, *name) != (Build::ViaIr, "add")).collect()
}

#[track_caller]
fn check(steps: &[Step], lines: &[&str], sides: &[&str]) {
    for build in Build::ALL {
        let artifacts = build.artifacts(SHOP);
        let outputs = play(&artifacts, steps);
        assert_eq!(named_lines(&outputs, true), as_listed(build, lines), "{build:?}");
        let covered = &play(&artifacts, &[]).missed() - &outputs.missed();
        assert_eq!(covered, sides.iter().map(|side| side.to_string()).collect::<BTreeSet<_>>(), "{build:?}");
    }
}

#[test]
fn lists_all_that_never_ran_but_not_the_constructor() {
    let names = SHOP[0].1.lines().filter_map(|line| line.split_once("// [")?.1.strip_suffix(']'));
    let names: Vec<&str> = names.filter(|name| *name != "constructor").collect();
    let plain = play(&Build::Plain.artifacts(SHOP), &[]);
    assert_eq!(plain.json["coverage"]["branches"]["total"], 2 * 17);
    for build in Build::ALL {
        let outputs = play(&build.artifacts(SHOP), &[]);
        assert_eq!(named_lines(&outputs, false), as_listed(build, &names), "{build:?}");
        assert_eq!(outputs.missed(), plain.missed(), "{build:?}");
    }
}

#[test]
fn tells_apart_emits_that_share_their_end() {
    check(&[(STRANGER, "order", &[1])], &["order", "size", "small"], &["amount > 0 is true", "amount < 10 is true"]);
    check(&[(STRANGER, "order", &[11])], &["order", "size", "large"], &["amount > 0 is true", "amount < 10 is false"]);
}

#[test]
fn tells_apart_functions_that_share_statements() {
    check(&[(STRANGER, "restock", &[1])], &["restock", "restock count", "restock emit"], &["amount == 7 is false"]);
    let recount = ["recount", "three", "recount count", "recount emit"];
    check(&[(STRANGER, "recount", &[3])], &recount, &["amount == 3 is true"]);
    check(&[(STRANGER, "ring", &[])], &["ring"], &[]);
    check(&[(STRANGER, "knock", &[])], &["knock"], &[]);
}

#[test]
fn stops_at_a_revert() {
    check(&[(STRANGER, "order", &[0])], &["order"], &["amount > 0 is false"]);
    check(&[(STRANGER, "open", &[])], &["keeper"], &["msg.sender == keeper is false"]);
    let lines = ["order", "size", "small", "quote"];
    let steps: [Step; 2] = [(STRANGER, "quote", &[0]), (STRANGER, "order", &[1])];
    check(&steps, &lines, &["amount > 0 is true", "amount < 10 is true"]);
}

#[test]
fn joins_the_copies_of_a_modifier() {
    let sides = ["msg.sender == keeper is true", "msg.sender == keeper is false"];
    check(&[(STRANGER, "open", &[]), (DEPLOYER, "addPrice", &[1])], &["keeper", "add"], &sides);
}

#[test]
fn follows_loops() {
    check(&[(STRANGER, "total", &[0])], &["for"], &["index < prices.length is false"]);
    check(
        &[(STRANGER, "halve", &[1])],
        &["while", "do", "step", "until"],
        &["amount > 4 is false", "stock < amount is false"],
    );
    check(
        &[(DEPLOYER, "addPrice", &[10]), (STRANGER, "total", &[0])],
        &["keeper", "add", "for", "skip", "dear", "break"],
        &[
            "msg.sender == keeper is true",
            "index < prices.length is true",
            "prices[index] == skipped is false",
            "prices[index] > 9 is true",
        ],
    );
}

#[test]
fn follows_operators() {
    let sides = ["bid > 5 is true", "bid > 5 && ask > 5 is true"];
    check(&[(STRANGER, "haggle", &[6, 6])], &["both", "walk away"], &sides);
    check(
        &[(STRANGER, "haggle", &[4, 2])],
        &["both", "either", "ternary", "assert", "fee", "whole"],
        &[
            "bid > 5 is false",
            "bid > 5 && ask > 5 is false",
            "bid == 1 is false",
            "bid == 1 || ask == 1 is false",
            "bid > ask is true",
            "isOpen is false",
            "bid != 4 is false",
        ],
    );
}

#[test]
fn every_build_agrees_with_the_plain_one_on_random_calls() {
    let builds = Build::ALL.map(|build| (build, build.artifacts(SHOP)));
    let functions: Vec<_> = builds[0].1.contract("Shop").unwrap().abi.functions().collect();
    for seed in 0..60 {
        let outputs = builds.each_ref().map(|(build, artifacts)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut session = Session::deploy(artifacts, "Shop");
            for _ in 0..random.usize(1..12) {
                let function = random.choice(&functions).unwrap();
                let arguments: Vec<u64> = function.inputs.iter().map(|_| random.u64(0..12)).collect();
                session.call(random.choice([DEPLOYER, STRANGER]).unwrap(), &function.name, &arguments);
            }
            (build, session.outputs())
        });
        let plain = &outputs[0].1;
        for (build, other) in &outputs[1..] {
            let expected = as_listed(**build, &named_lines(plain, true));
            assert_eq!(named_lines(other, true), expected, "seed {seed}, {build:?}");
            assert_eq!(other.missed(), plain.missed(), "seed {seed}, {build:?}");
        }
    }
}

#[test]
fn counts_a_constructor_that_the_page_ran() {
    let line = MILL[0].1.lines().position(|line| line.ends_with("[filling]")).unwrap() + 1;
    for build in [Build::Plain, Build::Optimised, Build::ViaIr] {
        let artifacts = build.artifacts(MILL);
        let mut session = Session::deploy(&artifacts, "Mill");
        assert_eq!(session.outputs().lines("src/Mill.sol").get(&line), None);
        session.call(STRANGER, "fill", &[50]);
        let lines = session.outputs().lines("src/Mill.sol");
        assert_eq!((lines[&line], lines.get(&(line + 1)).is_some_and(|ran| *ran)), (true, false), "{build:?}");
    }
}

#[test]
fn keeps_dependencies_out_of_the_headline() {
    let artifacts = Build::Plain.artifacts(MILL);
    let mut session = Session::deploy(&artifacts, "Mill");
    session.call(STRANGER, "fill", &[1, 1]);
    let (outputs, run) = (session.outputs(), session.run());
    assert_eq!(outputs.lines("@weights/Scales.sol"), [(6, true), (7, true), (9, false)].into());
    let coverage = &outputs.json["coverage"];
    assert_eq!(coverage["dependencies"]["branches"], serde_json::json!({ "covered": 1, "total": 2 }));
    assert_eq!(coverage["branches"], serde_json::json!({ "covered": 1, "total": 6 }));
    assert_eq!(BranchCounter::new(&run.codes, &artifacts).count(&run.coverage), (1, 6));
}

#[test]
fn counts_code_without_an_artifact_by_its_jumps() {
    let artifacts = Build::Plain.artifacts(SHOP);
    let mut session = Session::deploy(&artifacts, "Shop");
    session.call(STRANGER, "order", &[1]);
    let run = session.run();
    let (covered, total) = BranchCounter::new(&run.codes, &Artifacts::default()).count(&run.coverage);
    assert_eq!(covered, run.coverage.edges.len());
    let report = Report::new(run, &Artifacts::default());
    let outputs = Outputs::of(&report);
    assert_eq!(outputs.lcov, "");
    assert_eq!(outputs.json["coverage"]["bytecode"][0]["edges"]["total"], total);
    assert!(total > 2 * 17 && summary(&report).contains(&format!("{covered} of {total} branches in bytecode")));
}

#[test]
fn does_not_count_an_emit_after_a_failure_because_its_end_ran_for_another() {
    let source = "contract Pair { uint256 share; event Left(uint256 share); event Right(uint256 share);
        function left(uint256 parts) public { share = 10 / parts;
            emit Left(share); }
        function right(uint256 parts) public { share = 20 % parts;
            emit Right(share); } }";
    for build in Build::ALL {
        let artifacts = build.artifacts(&[("Pair.sol", source)]);
        for (left, right) in [(0, 1), (1, 0)] {
            let mut session = Session::deploy(&artifacts, "Pair");
            session.call(STRANGER, "left", &[left]);
            session.call(STRANGER, "right", &[right]);
            let lines = session.outputs().lines("Pair.sol");
            assert_eq!((lines[&3], lines[&5]), (left > 0, right > 0), "{build:?}");
        }
    }
}
