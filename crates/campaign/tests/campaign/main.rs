//! A worker that panics. The command line cannot bring that about, and tests all else about a campaign.

use std::mem;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use sungari_campaign::{Campaign, Outcome};
use sungari_explore::{Hints, Strategy};
use sungari_project::{Config, Options, Project};

#[test]
fn a_panic_ends_the_run_and_keeps_what_it_had_found() {
    // Each worker's lines come in order, so the first transaction has been counted when the second is told.
    let has_sent = AtomicBool::new(false);
    let outcome = run(move |line| {
        if line.starts_with("worker 2:   Transaction") && has_sent.swap(true, Ordering::Relaxed) {
            panic!("on purpose");
        }
    });
    let outcome = outcome.unwrap();
    assert!(outcome.interruption.unwrap().to_string().starts_with("worker 2 crashed"));
    assert!(outcome.results.stats.transactions > 0 && !outcome.results.corpus.is_empty());
}

#[test]
fn a_panic_at_the_start_is_an_error() {
    let error = run(|line| assert!(!line.starts_with("worker 1"), "on purpose")).err().unwrap();
    assert!(error.to_string().starts_with("worker 1 crashed"));
}

/// Runs two workers with no limit, so that only a panic in `log` ends them.
fn run(log: impl Fn(&str) + Send + Sync + 'static) -> Result<Outcome> {
    let config = Config::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/ethers")).unwrap();
    let mut project = Project::set_up(&config, Options::default())
        .expect("the fixtures are built by `node scripts/build-fixtures.mjs`");
    let search = sungari_explore::Settings {
        strategy: Strategy::Paper,
        seed: 1,
        accounts: project.node.accounts()[..1].to_vec(),
        max_actions: None,
        shard: None,
        corpus: Vec::new(),
        half_time: None,
        critic: None,
        uses_whole_budget: true,
        hints: Hints::default(),
        should_stop: Arc::new(|| false),
        log: Some(Arc::new(log)),
    };
    let stage = sungari_stage::Settings {
        browser: sungari_browser::locate().unwrap(),
        network: project.fence_settings(),
        inject: Vec::new(),
        seed: 1,
        genesis_time: project.genesis_time,
        real_clock: false,
        headed: false,
        back_end: None,
        should_stop: Arc::new(|| false),
    };
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    Campaign { search, stage, workers: 2, grace: Duration::ZERO }.run(&project.node, artifacts, |_, _| {})
}
