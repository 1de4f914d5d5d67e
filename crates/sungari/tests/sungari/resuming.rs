//! Runs that start from earlier ones, and runs that share the ground.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{GUARD, Run, Sandbox};

/// The way to the deposit leads past many controls that do nothing.
fn maze(open: &str, deposit: &str) -> String {
    let decoys: String = ('a'..='z').map(|letter| format!("<button>Decoy {letter}</button>")).collect();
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
    let first = sandbox.run("run --max-actions 330").finished();
    assert_eq!(first.sides(GUARD), [true, true]);
    let (found, corpus) = (ids(&first), first.corpus());
    assert!(first.findings().iter().any(|finding| finding["kind"] == "page-error"), "{}", first.stdout);

    // Too short to play anything, which must cost no scenario.
    let (kept, short) = (sandbox.path("kept"), sandbox.path("short"));
    for copy in [&kept, &short] {
        fs::create_dir_all(copy.join("corpus")).unwrap();
        corpus.iter().for_each(|(name, text)| fs::write(copy.join("corpus").join(name), text).unwrap());
    }
    sandbox.run(&format!("run --max-actions 2 --out {}", short.display()));
    assert!(corpus.keys().all(|name| short.join("corpus").join(name).exists()));

    let again = sandbox.run("run --max-actions 200 --seed 2 --verbose").finished();
    let recalled = again.stderr.split_once("scenarios of earlier runs").unwrap().0;
    assert!(recalled.contains("confirmed a page-error"), "{recalled}");
    assert!(ids(&again).is_superset(&found));
    assert_eq!(again.sides(GUARD), [true, true]);

    sandbox.page("index.html", &maze("Open the vault", "Pay in"));
    fs::write(kept.join("corpus/broken.json"), "{").unwrap();
    let changed = sandbox.run(&format!("run --max-actions 200 --verbose --out {}", kept.display())).finished();
    let recalled = changed.stderr.split_once("scenarios of earlier runs").unwrap().0;
    assert!(recalled.contains("Transaction Ledger.deposit succeeds"), "{recalled}");
    assert!(recalled.contains("warning: ") && recalled.contains("broken.json"), "{recalled}");
    assert!(kept.join("corpus/broken.json").exists());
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
