//! Runs that start from earlier ones, and runs that share the ground.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{GUARD, Run, Sandbox, files_in, names_in};

/// The way to the deposit leads past many controls that do nothing.
fn maze(open: &str, deposit: &str) -> String {
    let decoys: String = ('a'..='h').map(|letter| format!("<button>Decoy {letter}</button>")).collect();
    format!(
        r#"{decoys}<nav><button onclick="vault.hidden = false">{open}</button></nav>
        <div id="vault" hidden><button onclick="deposit(1)">{deposit}</button><button onclick="deposit(0)">Nothing</button>
        <button onclick="missing()">Broken</button></div>"#
    )
}

fn ids(run: &Run) -> BTreeSet<String> {
    run.findings().iter().map(|finding| finding["id"].to_string()).collect()
}

#[test]
fn known_ground_comes_back_at_once_also_after_a_change() {
    let sandbox = Sandbox::ledger(&maze("Open", "Deposit"));
    let first = sandbox.run("run --max-actions 200").finished();
    assert_eq!(first.sides(GUARD), [true, true]);
    let (found, corpus) = (ids(&first), first.corpus());
    assert!(first.findings().iter().any(|finding| finding["kind"] == "page-error"), "{}", first.stdout);

    let copy = |name: &str| {
        for (path, content) in files_in(&first.out) {
            let target = sandbox.path(name).join(path.strip_prefix(&first.out).unwrap());
            fs::create_dir_all(target.parent().unwrap()).unwrap();
            fs::write(target, content).unwrap();
        }
        sandbox.path(name)
    };
    let (kept, short) = (copy("kept"), copy("short"));

    let again = sandbox.run("run --max-actions 200 --seed 2 --verbose").finished();
    let before_search = |run: &Run| run.stderr.split_once("start afresh").unwrap().0.to_owned();
    assert!(before_search(&again).contains("confirmed a page-error"), "{}", again.stderr);
    assert!(ids(&again).is_superset(&found));
    assert_eq!(again.sides(GUARD), [true, true]);

    sandbox.page("index.html", &maze("Open the vault", "Pay in"));
    fs::write(kept.join("corpus/broken.json"), "{").unwrap();
    let changed = sandbox.run(&format!("run --max-actions 200 --verbose --out {}", kept.display())).finished();
    let recalled = before_search(&changed);
    assert!(recalled.contains("confirmed a page-error"), "{recalled}");
    assert!(recalled.contains("Transaction Ledger.deposit succeeds"), "{recalled}");
    assert!(recalled.contains("warning: ") && recalled.contains("broken.json"), "{recalled}");
    assert!(kept.join("corpus/broken.json").exists());

    // A run that is too short to play them all loses no scenario and no finding.
    sandbox.page("index.html", &format!("{}<script>deposit(1)</script>", maze("Open", "Deposit")));
    let findings = || names_in(&short.join("findings")).into_iter().filter(|name| name.ends_with(".json")).count();
    let count = findings();
    let cut = sandbox.run(&format!("run --max-actions 2 --out {}", short.display())).finished();
    assert!(corpus.keys().all(|name| short.join("corpus").join(name).exists()));
    assert!(findings() == count && cut.stderr.contains("did not get to try"), "{}", cut.stderr);
}

#[test]
fn a_finding_that_was_fixed_goes_and_fresh_recalls_nothing() {
    let buttons =
        |handler| format!(r#"<button onclick="deposit(1)">Deposit</button><button onclick="{handler}">Help</button>"#);
    let has_error = |run: &Run| run.findings().iter().any(|finding| finding["kind"] == "page-error");
    let sandbox = Sandbox::ledger(&buttons("missing()"));
    assert!(has_error(&sandbox.run("run --max-actions 60").finished()));
    assert!(!sandbox.run("run --max-actions 60 --fresh --verbose").finished().stderr.contains("earlier run"));
    sandbox.page("index.html", &buttons(""));
    assert!(!has_error(&sandbox.run("run --max-actions 60").finished()));
}

#[test]
fn shards_of_one_seed_take_different_ways() {
    let sandbox = Sandbox::empty();
    let actions = |shard| {
        let run = sandbox.run(&format!("demo --fresh --verbose --max-actions 150 --shard {shard}")).finished();
        let plans = run.stderr.lines().filter_map(|line| Some(line.split_once("plan from")?.1.to_owned()));
        plans.collect::<Vec<_>>()
    };
    let first = actions("1/2");
    assert!(!first.is_empty());
    assert_ne!(first, actions("2/2"));
    let refused = sandbox.run("demo --shard 3/2");
    assert!(refused.status == Some(2) && refused.stderr.contains("from 1 to N"), "{}", refused.stderr);
}
