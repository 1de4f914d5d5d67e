use std::mem;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Error, Result};
use sungari_campaign::Outcome;
use sungari_explore::Results;
use sungari_project::{Config, Project, Source};
use sungari_report::{Report, Repository, Run};

use crate::arguments::Options;
use crate::earlier::{self, Earlier};
use crate::limit::Limit;
use crate::outputs::Destination;
use crate::progress::{self, Herald, Progress};
use crate::terminal::say;
use crate::{codes, contact, demo, settings};

/// Sets up the project in `dir`, or else the demo, explores it, and writes the outputs. Returns whether the DApp has
/// failed.
pub fn run(dir: Option<&Path>, options: &Options, started: Instant) -> Result<bool> {
    let limit = Limit::of_run(options, started)?;
    let destination = Destination::open(&options.out, &options.ending)?;
    let unpacked;
    let config = Config::load(match dir {
        Some(dir) => dir,
        None => {
            unpacked = demo::unpack()?;
            unpacked.path()
        }
    })?;
    progress::show_recognised(&config);
    let browser = sungari_browser::locate()?;

    let blame = |error: Error, moment| match limit.blame(moment) {
        Some(cause) => error.context(cause),
        None => error,
    };
    let setup =
        sungari_project::Options { genesis_time: None, is_fresh: options.fresh, should_stop: &|| limit.is_reached() };
    let project = progress::during("Setting up", || Project::set_up(&config, setup));
    let mut project = project.map_err(|error| blame(error, "during the set-up"))?;
    progress::warn(&project.warnings);
    if project.is_reused {
        say("The set-up's inputs have not changed, so its commands were not run again (--fresh runs them)");
    }
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    let origin = project.node.chain().state();

    let oracles = Arc::new(settings::oracles(&config, &project, artifacts.clone()));
    let app = dir.map_or_else(|| demo::COPY.to_owned(), folder_name);
    let earlier = if options.fresh { Earlier::default() } else { Earlier::read(&options.out, &app) };
    let campaign = settings::campaign(options, &config, &project, browser, &limit, &oracles, earlier);
    let (seed, strategy) = (campaign.search.seed, options.strategy.name());
    say(&format!("Exploring {} with strategy {strategy}, seed {seed}, workers {}", project.url, campaign.workers));
    let mut progress = Progress::new(origin, &artifacts, started, !options.verbose);
    let mut herald = Herald::new(&oracles, &config.silences, destination.gates.baseline.as_ref());
    let outcome =
        campaign.run(&project.node, artifacts.clone(), |stats, coverage| progress.show(stats, coverage, herald.tell()));
    let timeline = progress.end();
    // After a failed read, the chain has run on wrong values.
    project.node.check_upstream()?;
    let outcome = outcome.map_err(|error| blame(error, "at the start"))?;
    contact::check(&outcome, origin, &limit)?;

    let Outcome { results, blocked, interruption, losses, .. } = outcome;
    let Results { stats, coverage, relations, misses, uncalled, corpus, .. } = results;
    let (codes, seconds) = (codes::with_constructors(origin, &coverage), started.elapsed().as_secs_f64());
    let site_dir = config.app.as_ref().and_then(|app| match &app.source {
        Source::Dir(dir) => Some(config.root.join(dir)),
        _ => None,
    });
    let run = Run {
        app,
        project: Some(dir.map_or_else(|| options.out.join(demo::COPY), Path::to_owned)),
        repository: Repository::around(&config.root, site_dir.as_deref()),
        out: options.out.clone(),
        shard: options.shard,
        timeline,
        seed,
        strategy,
        stats,
        seconds,
        coverage,
        codes,
        relations,
        misses,
        uncalled,
        blocked,
        corpus,
        findings: oracles.findings(),
        silences: config.silences.clone(),
        site: Some(Box::new(project.site())),
        copy: project.copy.clone(),
    };
    let mut report = Report::new(run, &artifacts);
    earlier::keep_untried(&oracles.untried(), &options.out, &mut report);
    if dir.is_none() {
        demo::keep(&mut report);
    }
    let has_failed = destination.deliver(report)?;
    if let Some(error) = interruption {
        return Err(error.context("the run ended early, and its outputs hold what it had found"));
    }
    for loss in losses {
        say(format!("warning: {loss:#}").trim_end());
    }
    Ok(has_failed)
}

fn folder_name(dir: &Path) -> String {
    dir.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned()
}
