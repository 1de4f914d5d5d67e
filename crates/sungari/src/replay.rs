use std::mem;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use sungari_model::{Action, Effect};
use sungari_project::{Config, Options, Project};
use sungari_report::{Replay, Site};
use sungari_stage::Stage;

use crate::arguments::ReplayOptions;
use crate::limit::Limit;
use crate::terminal::{print, say};
use crate::{codes, progress, settings};

/// Plays a saved file from a fresh start, and returns whether its finding still shows.
pub fn replay(options: &ReplayOptions, started: Instant) -> Result<bool> {
    let limit = Limit::new(None, started)?;
    let Replay { finding, case } = sungari_report::read_finding(&options.file)?;
    let config = Config::load(&options.project)?;
    let browser = if options.headed { sungari_browser::locate_headed() } else { sungari_browser::locate() }?;

    let genesis_time = Some(case.scenario.genesis_time);
    let setup = Options { genesis_time, is_fresh: false, should_stop: &|| limit.is_reached() };
    let mut project = progress::during("Setting up", || Project::set_up(&config, setup))?;
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    let stage = settings::stage(&project, browser, case.scenario.seed, options.real_clock, &limit);
    let mut stage = Stage::new(project.node.clone(), sungari_stage::Settings { headed: options.headed, ..stage })?;
    let Some(saved) = finding else { return play(&mut stage, &case.scenario.actions).map(|()| false) };

    let oracles = settings::oracles(&config, &project, artifacts.clone());
    let shown = oracles.replay(&mut stage, saved.kind, &saved.cause, &case);
    ensure!(!limit.is_signalled(), "interrupted");
    project.node.check_upstream()?;
    let Some(finding) = shown? else {
        print(&format!("The {} no longer shows.\n", saved.kind.name()))?;
        return Ok(false);
    };
    let site: Site = Box::new(project.site());
    print(&sungari_report::describe_finding(&finding, &artifacts, &codes::all(&stage.state()), Some(&site)))?;
    Ok(true)
}

/// A scenario of the corpus has no finding to look for.
fn play(stage: &mut Stage, actions: &[Action]) -> Result<()> {
    stage.set_trusted(true);
    stage.restart()?;
    for action in actions {
        match stage.perform(action).effect {
            Effect::Done => say(&action.to_string()),
            Effect::Missing => say(&format!("{action}: it is not on the page")),
            Effect::Disabled => say(&format!("{action}: it is disabled")),
            Effect::TimedOut => bail!("the page hung or crashed, or the replay was interrupted, at: {action}"),
        }
    }
    print(&format!("Played {} actions.\n", actions.len()))
}
