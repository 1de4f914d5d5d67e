//! Turns the flags and the project into the settings of the other crates.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use sungari_artifacts::Artifacts;
use sungari_campaign::Campaign;
use sungari_explore as explore;
use sungari_oracles::{Oracles, PageInvariant};
use sungari_project::{Config, FirstStep, Project, Search};
use sungari_stage::BackEnd;

use crate::arguments::{Options, Strategy};
use crate::earlier::Earlier;
use crate::limit::Limit;
use crate::terminal::say;

pub fn campaign(
    options: &Options,
    config: &Config,
    project: &Project,
    browser: PathBuf,
    limit: &Limit,
    oracles: &Arc<Oracles>,
    earlier: Earlier,
) -> Campaign {
    let seed = options.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
    oracles.set_shard(options.shard);
    earlier.findings.into_iter().for_each(|(saved, case)| oracles.remember(saved.id, saved.kind, saved.cause, case));
    let search = explore::Settings {
        strategy: match options.strategy {
            Strategy::Guided => explore::Strategy::Guided,
            Strategy::Paper => explore::Strategy::Paper,
            Strategy::Random => explore::Strategy::Random,
        },
        seed,
        accounts: project.node.accounts()[..config.search.accounts.max(config.chain.impersonate.len() + 1)].to_vec(),
        max_actions: options.max_actions,
        critic: Some(sungari_campaign::critic(oracles.clone())),
        uses_whole_budget: options.time.is_some() || options.max_actions.is_some(),
        hints: hints(&config.search),
        shard: options.shard,
        corpus: earlier.corpus,
        half_time: limit.half_time(),
        should_stop: limit.should_stop(),
        log: options.verbose.then(log),
    };
    let stage = stage(project, browser, seed, options.real_clock, limit);
    let workers = if stage.back_end.is_some() { 1 } else { options.workers.map_or_else(default_workers, usize::from) };
    Campaign { search, stage, workers, grace: limit.grace() }
}

pub fn stage(
    project: &Project,
    browser: PathBuf,
    seed: u64,
    real_clock: bool,
    limit: &Limit,
) -> sungari_stage::Settings {
    let should_stop = limit.should_stop();
    let back_end = project
        .reset()
        .map(|reset| BackEnd { node: project.served_node.clone(), reset: Arc::new(move || reset(&*should_stop)) });
    sungari_stage::Settings {
        browser,
        back_end,
        network: project.fence_settings(),
        inject: project.inject.clone(),
        seed,
        genesis_time: project.genesis_time,
        real_clock,
        headed: false,
        should_stop: limit.should_stop(),
    }
}

pub fn oracles(config: &Config, project: &Project, artifacts: Arc<Artifacts>) -> Oracles {
    let invariants = config.invariants.iter().cloned();
    Oracles::new(sungari_oracles::Settings {
        artifacts,
        origin: project.node.chain().state().clone(),
        accounts: project.node.accounts().to_vec(),
        page_invariants: invariants.map(|it| PageInvariant { name: it.name, expression: it.page }).collect(),
    })
}

fn hints(search: &Search) -> explore::Hints {
    let first = search.first.iter().cloned().map(|step| match step {
        FirstStep::Click { control } => explore::FirstStep::Click { control },
        FirstStep::Fill { field, text } => explore::FirstStep::Fill { field, text },
        FirstStep::Open { url } => explore::FirstStep::Open { url },
        FirstStep::Press { key } => explore::FirstStep::Press { key },
    });
    explore::Hints {
        values: search.values.clone(),
        avoid: search.avoid.clone(),
        start_urls: search.start_urls.clone(),
        first: first.collect(),
    }
}

fn log() -> Arc<dyn Fn(&str) + Send + Sync> {
    let started = Instant::now();
    Arc::new(move |line| say(&format!("{:.3} {line}", started.elapsed().as_secs_f64())))
}

/// A worker waits for its browser and the browser for it, so each pair keeps about one core busy.
fn default_workers() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(16)
}
