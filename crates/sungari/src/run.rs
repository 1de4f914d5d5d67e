use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, io, mem, thread};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use sungari_campaign::{Campaign, Outcome};
use sungari_chain::State;
use sungari_explore as explore;
use sungari_model::Coverage;
use sungari_project::{Config, FirstStep, Project};
use sungari_report::{BranchCounter, Report, Run, RunCode};

use crate::arguments::{Options, Strategy};
use crate::progress::{Progress, printable};

const LONGEST_RUN: Duration = Duration::from_secs(300);

type Stop = Arc<dyn Fn() -> bool + Send + Sync>;

pub fn run(dir: &Path, options: &Options, started: Instant) -> Result<()> {
    let config = Config::load(dir)?;
    let browser = sungari_browser::locate()?;
    fs::create_dir_all(&options.out)
        .with_context(|| format!("cannot make {}; name another folder with --out", options.out.display()))?;
    let should_stop = stopper(options, started)?;
    let seed = options.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);

    let mut project = Project::set_up(&config, None, &*should_stop)?;
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    let origin = project.node.chain().state().clone();
    let workers = options.workers.map_or_else(default_workers, usize::from);
    let strategy = options.strategy.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default();
    eprintln!("Exploring {} with strategy {strategy}, seed {seed}, workers {workers}", project.url);

    let stage = sungari_stage::Settings {
        browser,
        network: project.fence_settings(),
        inject: project.inject.clone(),
        seed,
        genesis_time: project.genesis_time,
        real_clock: options.real_clock,
        should_stop: should_stop.clone(),
    };
    let search = search_settings(&config, &project, options, seed, should_stop);
    let mut progress = Progress::new(started, !options.verbose);
    let mut counter: Option<(usize, BranchCounter)> = None;
    let outcome = Campaign { search, stage, workers }.run(&project.node, artifacts.clone(), |stats, coverage| {
        progress.show(stats, || {
            let codes = codes(&origin, coverage);
            counter.take_if(|(count, _)| *count != codes.len());
            counter.get_or_insert_with(|| (codes.len(), BranchCounter::new(&codes, &artifacts))).1.count(coverage)
        });
    })?;
    drop(progress);
    check_contact(&outcome, &origin)?;

    let Outcome { results, blocked_hosts, interruption } = outcome;
    let explore::Results { stats, coverage, relations, misses, uncalled, corpus, .. } = results;
    let (codes, seconds) = (codes(&origin, &coverage), started.elapsed().as_secs_f64());
    let run =
        Run { seed, strategy, stats, seconds, coverage, codes, relations, misses, uncalled, blocked_hosts, corpus };
    let report = Report::new(run, &artifacts);
    report.write(&options.out)?;
    // A reader that has left, as `head` does, is no failure of the run.
    let _ = write!(io::stdout(), "{}", report.summary());
    eprintln!("Wrote {}", options.out.display());
    interruption
        .map_or(Ok(()), |error| Err(error.context("the run ended early, and its outputs hold what it had found")))
}

/// Says when to wind up: at a signal, or just before the time is over.
fn stopper(options: &Options, started: Instant) -> Result<Stop> {
    let is_signalled = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        // A second signal means that the user will not wait for the outputs.
        signal_hook::flag::register_conditional_shutdown(signal, 130, is_signalled.clone())?;
        signal_hook::flag::register(signal, is_signalled.clone())?;
    }
    let time = options.time.or(options.max_actions.is_none().then_some(LONGEST_RUN));
    let deadline = time.map(|time| started + time - (time / 50).min(Duration::from_secs(1)));
    Ok(Arc::new(move || {
        is_signalled.load(Ordering::Relaxed) || deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }))
}

/// A worker waits for its browser and the browser for it, so each pair keeps about one core busy.
fn default_workers() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(16)
}

fn search_settings(
    config: &Config,
    project: &Project,
    options: &Options,
    seed: u64,
    should_stop: Stop,
) -> explore::Settings {
    let first = config.search.first.iter().cloned().map(|step| match step {
        FirstStep::Click { control } => explore::FirstStep::Click { control },
        FirstStep::Fill { field, text } => explore::FirstStep::Fill { field, text },
        FirstStep::Open { url } => explore::FirstStep::Open { url },
        FirstStep::Press { key } => explore::FirstStep::Press { key },
    });
    let (search, started) = (&config.search, Instant::now());
    explore::Settings {
        strategy: match options.strategy {
            Strategy::Guided => explore::Strategy::Guided,
            Strategy::Paper => explore::Strategy::Paper,
            Strategy::Random => explore::Strategy::Random,
        },
        seed,
        accounts: project.node.accounts()[..search.accounts].to_vec(),
        max_actions: options.max_actions.map(u64::from),
        uses_whole_budget: options.time.is_some() || options.max_actions.is_some(),
        hints: explore::Hints {
            values: search.values.clone(),
            avoid: search.avoid.clone(),
            start_urls: search.start_urls.clone(),
            first: first.collect(),
        },
        should_stop,
        log: options.verbose.then(|| {
            Arc::new(move |line: &str| eprintln!("{:.3} {}", started.elapsed().as_secs_f64(), printable(line))) as _
        }),
    }
}

/// The contracts that the set-up deployed, and all other code that the page ran.
fn codes(origin: &State, coverage: &Coverage) -> Vec<RunCode> {
    let deployed = origin.contracts().into_iter().filter_map(|address| origin.code(address)).map(|code| code.id);
    let ids: std::collections::BTreeSet<_> = deployed.chain(coverage.blocks.keys().map(|block| block.code)).collect();
    let codes = ids.into_iter().filter_map(|id| origin.codes().get(id));
    codes.map(|code| RunCode { id: code.id, bytes: code.bytes.clone(), is_creation: code.is_creation }).collect()
}

/// A run that never ran a contract has tested nothing, and must not look clean.
fn check_contact(outcome: &Outcome, origin: &State) -> Result<()> {
    let results = &outcome.results;
    if !results.coverage.blocks.is_empty() {
        return Ok(());
    }
    let list = |items: Vec<String>| items.into_iter().take(5).collect::<Vec<_>>().join(", ");
    let deployed = list(origin.contracts().iter().map(ToString::to_string).collect());
    let cause = if deployed.is_empty() {
        "The set-up deployed no contract. Add a [[setup]] step that does.".to_owned()
    } else if !results.empty_addresses.is_empty() {
        let called = list(results.empty_addresses.iter().map(ToString::to_string).collect());
        format!(
            "It called {called}, where there is no code, and the set-up deployed {deployed}. Deploy at the page's address with `at`, or check chain.id."
        )
    } else if !outcome.blocked_hosts.is_empty() {
        format!(
            "It may need one of the blocked hosts: {}. Name it in network.allow or network.serve.",
            list(outcome.blocked_hosts.clone())
        )
    } else if let Some(error) = &results.first_error {
        format!("It threw {error:?}. If it expects the wallet to bring web3.js, name that in wallet.inject.")
    } else {
        "Check that chain.id is the chain that it expects, and watch what is tried with --verbose.".to_owned()
    };
    bail!("the page never reached a contract in {} actions. {cause}", results.stats.actions)
}
