use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{DEMO, DEPOSIT_BUTTON, Sandbox};

#[test]
fn one_worker_repeats_itself() {
    // The demo's own clock starts with the day, which could change between two runs.
    let sandbox = Sandbox::empty();
    let config = fs::read_to_string(format!("{DEMO}/sungari.toml")).unwrap();
    sandbox.write("project/sungari.toml", &format!("{config}\n[chain]\ngenesis_time = 1767225600\n"));
    for name in ["site", "build-info.json"] {
        symlink(format!("{DEMO}/{name}"), sandbox.path("project").join(name)).unwrap();
    }
    for (strategy, actions) in [("guided", 120), ("paper", 150), ("random", 60)] {
        let outputs = || {
            let run = sandbox.run(&format!("run --fresh --strategy {strategy} --max-actions {actions}")).finished();
            let mut report = run.report();
            report["stats"]["seconds"].take();
            report["timeline"].take();
            (run.corpus(), run.output("lcov.info"), report)
        };
        let first = outputs();
        assert!(!first.0.is_empty());
        assert_eq!(first, outputs(), "{strategy}");
    }
}

#[test]
fn several_workers_share_the_actions() {
    for strategy in ["guided", "paper", "random"] {
        let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
        let run = sandbox.run(&format!("run --strategy {strategy} --workers 3 --max-actions 40")).finished();
        assert_eq!(run.stat("actions"), 40, "{strategy}");
        assert!(run.ran("emit Deposited"), "{strategy}");
        assert!(!run.stderr.contains("warning"), "{}", run.stderr);
    }
}

#[test]
fn a_run_without_limits_ends_when_it_stops_learning() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let run = sandbox.run("run --strategy paper --workers 1").finished();
    assert!(run.ran("emit Deposited"));
    assert!(run.stat("actions") < 100);
}
