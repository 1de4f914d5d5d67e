//! The goals that `demo/README.md` lists.

use crate::support::{Run, Sandbox};

#[test]
fn paper_covers_five_cases_and_explains_the_sixth() {
    let sandbox = Sandbox::empty();
    // The withdrawal comes in the third round, and the oracles take about 400 actions between the rounds before it.
    let run = sandbox.run("demo --strategy paper --max-actions 850").finished();
    assert_eq!(run.report()["strategy"], "paper");
    assert_six_cases(&run);
}

#[test]
fn guided_is_the_default_and_also_reaches_the_deeper_goals() {
    let sandbox = Sandbox::empty();
    let run = sandbox.run("demo --max-actions 200").finished();
    assert_eq!(run.report()["strategy"], "guided");
    assert_six_cases(&run);
    assert!(run.ran("emit Solved"), "{}", run.stdout);
    let is_riddle = |flow: &serde_json::Value| {
        flow["writer"] == "RiverLanterns.constructor" && flow["reader"] == "RiverLanterns.solve"
    };
    assert!(run.report()["def_use"].as_array().unwrap().iter().any(is_riddle), "{}", run.report()["def_use"]);
    assert_eq!(run.sides("Still drifting"), [true, true], "{}", run.stdout);
    assert!(run.ran("emit Caught"), "{}", run.stdout);
}

#[test]
fn the_bugs_left_in_on_purpose_are_found() {
    let sandbox = Sandbox::empty();
    let run = sandbox.run("demo --max-actions 1100").finished();
    let mut errors = run.findings();
    errors.retain(|finding| finding["severity"] == "error");
    let kinds: Vec<_> = errors.iter().map(|finding| &finding["kind"]).collect();
    assert_eq!(kinds, ["amount-mismatch", "false-success", "markup-injection"], "{}", run.stdout);
    assert_eq!(run.status, Some(1));
}

#[test]
fn random_sends_transactions() {
    let sandbox = Sandbox::empty();
    let run = sandbox.run("demo --strategy random --max-actions 60").finished();
    assert_eq!(run.report()["strategy"], "random");
    assert_eq!(run.stat("actions"), 60);
    assert!(run.stat("transactions") > 0);
}

fn assert_six_cases(run: &Run) {
    for event in ["emit Bought", "emit Sold", "emit Withdrawn"] {
        assert!(run.ran(event), "{event} never ran: {}", run.stdout);
    }
    for refusal in ["Not that many lanterns to sell", "Nothing to withdraw"] {
        assert_eq!(run.sides(refusal), [true, true], "{refusal}: {}", run.stdout);
    }

    let limit = "Over the limit for one purchase";
    assert_eq!(run.sides(limit), [true, false]);
    let report = run.report();
    let missed = report["missed_branches"].as_array().unwrap().iter();
    let missed: Vec<_> = missed.filter(|branch| branch["line"] == run.line_of(limit)).collect();
    assert_eq!(missed.len(), 1);
    assert_eq!(missed[0]["side"], "false");
    assert_eq!(missed[0]["reason"], "clamped");

    let relation = report["relations"].as_array().unwrap().iter().find(|relation| relation["function"] == "buy");
    assert_eq!(relation.unwrap()["ceiling"], "5");
    let is_told = |line: &str| line.contains("value of buy()") && line.ends_with("clamped at 5");
    assert!(run.stdout.lines().any(is_told), "{}", run.stdout);
}
