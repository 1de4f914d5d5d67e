use std::mem;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Error, Result, anyhow};
use sungari_campaign::Outcome;
use sungari_explore::Results;
use sungari_project::{Config, Project};
use sungari_report::{Report, Run};

use crate::arguments::Options;
use crate::limit::Limit;
use crate::progress::{self, Progress};
use crate::terminal::{print, say};
use crate::{codes, contact, settings};

/// Sets up the project in `dir`, explores it, and writes the outputs. Returns whether there is an error or a warning
/// that is not silenced. `lasting_dir` gives the folder that the replay commands name.
pub fn run(
    dir: &Path,
    options: &Options,
    started: Instant,
    lasting_dir: impl FnOnce() -> Result<PathBuf>,
) -> Result<bool> {
    let limit = Limit::of_run(options, started)?;
    let config = Config::load(dir)?;
    progress::show_recognised(&config);
    let browser = sungari_browser::locate()?;
    check_writable(&options.out)?;

    let blame = |error: Error, moment| match limit.blame(moment) {
        Some(cause) => error.context(cause),
        None => error,
    };
    let setup =
        sungari_project::Options { genesis_time: None, is_fresh: options.fresh, should_stop: &|| limit.is_reached() };
    let project = progress::during("Setting up", || Project::set_up(&config, setup));
    let mut project = project.map_err(|error| blame(error, "during the set-up"))?;
    if project.is_reused {
        say("The set-up's inputs have not changed, so its commands were not run again (--fresh runs them)");
    }
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    let origin = project.node.chain().state();

    let oracles = Arc::new(settings::oracles(&config, &project, artifacts.clone()));
    let campaign = settings::campaign(options, &config, &project, browser, &limit, &oracles);
    let (seed, strategy) = (campaign.search.seed, options.strategy.name());
    say(&format!("Exploring {} with strategy {strategy}, seed {seed}, workers {}", project.url, campaign.workers));
    let mut progress = Progress::new(origin, &artifacts, started, !options.verbose);
    let outcome = campaign
        .run(&project.node, artifacts.clone(), |stats, coverage| progress.show(stats, coverage, oracles.failures()));
    let timeline = mem::take(&mut progress.timeline);
    drop(progress);
    // After a failed read, the chain has run on wrong values.
    project.node.check_upstream()?;
    let outcome = outcome.map_err(|error| blame(error, "at the start"))?;
    contact::check(&outcome, origin, &limit)?;

    let Outcome { results, blocked, interruption, losses } = outcome;
    let Results { stats, coverage, relations, misses, uncalled, corpus, .. } = results;
    let (codes, seconds) = (codes::of_run(origin, &coverage), started.elapsed().as_secs_f64());
    let project_dir = lasting_dir()?;
    let run = Run {
        app: project_dir
            .canonicalize()
            .ok()
            .and_then(|dir| Some(dir.file_name()?.to_string_lossy().into_owned()))
            .unwrap_or_default(),
        project: Some(project_dir),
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
    };
    let report = Report::new(run, &artifacts);
    report.write(&options.out)?;
    print(&report.summary())?;
    say(&format!("Wrote {}", options.out.display()));
    if let Some(error) = interruption {
        return Err(error.context("the run ended early, and its outputs hold what it had found"));
    }
    for loss in losses {
        say(format!("warning: {loss:#}").trim_end());
    }
    Ok(report.has_failures())
}

/// Finds out before the run what would otherwise show after it, and leaves no empty folder if the run fails.
fn check_writable(out: &Path) -> Result<()> {
    let absolute = path::absolute(out).context("cannot find the current folder")?;
    let nearest = absolute.ancestors().find(|folder| folder.exists()).unwrap_or(&absolute);
    tempfile::tempfile_in(nearest).map(drop).map_err(|error| {
        anyhow!("cannot write to {} ({}); name another folder with --out", out.display(), error.kind())
    })
}
