//! Complete transactions per second through a page, beside Playwright and anvil, and the time of a restore.
//! Arguments name other fixtures to play.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sungari_model::{Action, Target};
use sungari_project::{Config, Options, Project};
use sungari_stage::{Settings, Stage};

const FIXTURES: [&str; 3] = ["ethers", "react-viem", "polling"];
/// As in bench/playwright.mjs.
const WARM_UP_ROUNDS: u64 = 3;
const PLAYING_TIME: Duration = Duration::from_secs(3);
const RESTORES: u32 = 20;

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let named: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let names = if named.is_empty() { FIXTURES.map(str::to_owned).to_vec() } else { named };
    println!(
        "{:12}{:>14}{:>17}{:>8}{:>11}{:>12}{:>16}{:>8}",
        "page", "Sungari tx/s", "Playwright tx/s", "ratio", "start ms", "restore ms", "bare reload ms", "ratio"
    );
    for name in names {
        let fixture = root.join("fixtures").join(&name);
        let project = Project::set_up(&Config::load(&fixture)?, Options::default())?;
        let started = Instant::now();
        let mut stage = open(&project)?;
        let start = started.elapsed().as_secs_f64() * 1000.0;
        let ours = transactions_per_second(&mut stage)?;
        let restore = restore_time(&mut stage)?.as_secs_f64() * 1000.0;
        drop(stage);
        let (theirs, reload) = baseline(&root, &fixture)?;
        println!(
            "{name:12}{ours:14.1}{theirs:17.2}{:7.1}x{start:11.0}{restore:12.1}{reload:16.1}{:7.2}x",
            ours / theirs,
            restore / reload
        );
    }
    Ok(())
}

fn open(project: &Project) -> Result<Stage> {
    let settings = Settings {
        browser: sungari_browser::locate()?,
        network: project.fence_settings(),
        inject: project.inject.clone(),
        seed: 1,
        genesis_time: project.genesis_time,
        real_clock: false,
        headed: false,
        back_end: None,
        should_stop: Arc::new(|| false),
    };
    let mut stage = Stage::new(project.node.clone(), settings)?;
    stage.restart()?;
    Ok(stage)
}

fn transactions_per_second(stage: &mut Stage) -> Result<f64> {
    let (amount, send) = (target(stage, "Amount")?, target(stage, "Send")?);
    stage.perform(&Action::Click { target: target(stage, "Connect")? });
    let mut play = |round: u64| {
        stage.perform(&Action::Fill { target: amount.clone(), text: round.to_string() });
        let text = &stage.perform(&Action::Click { target: send.clone() }).page.text;
        let expected = [format!("Confirmed {round}"), format!("Total: {}", round * (round + 1) / 2)];
        ensure!(expected.iter().all(|line| text.contains(line)), "expected {expected:?} in {text:?}");
        Ok(())
    };
    (1..=WARM_UP_ROUNDS).try_for_each(&mut play)?;
    let (started, mut count) = (Instant::now(), 0);
    while started.elapsed() < PLAYING_TIME {
        count += 1;
        play(WARM_UP_ROUNDS + count)?;
    }
    Ok(count as f64 / started.elapsed().as_secs_f64())
}

fn restore_time(stage: &mut Stage) -> Result<Duration> {
    let checkpoint = stage.checkpoint().context("the page has hung")?;
    let started = Instant::now();
    for _ in 0..RESTORES {
        stage.restore(&checkpoint)?;
    }
    Ok(started.elapsed() / RESTORES)
}

fn target(stage: &Stage, label: &str) -> Result<Target> {
    let control = stage.page().controls.iter().find(|control| control.label == label);
    Ok(control.with_context(|| format!("the page has no {label}"))?.target.clone())
}

/// Transactions per second, and the milliseconds of a bare reload.
fn baseline(root: &Path, fixture: &Path) -> Result<(f64, f64)> {
    let output = Command::new("node")
        .args([root.join("bench/playwright.mjs").as_path(), fixture])
        .arg(PLAYING_TIME.as_secs().to_string())
        .stderr(Stdio::inherit())
        .output()
        .context("cannot run Node.js, which `make bench` installs")?;
    ensure!(output.status.success(), "the Playwright baseline failed");
    let result: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let number = |name: &str| result[name].as_f64().with_context(|| format!("the baseline gave no {name}"));
    Ok((number("transactions")? / number("seconds")?, number("reload")? * 1000.0))
}
