use std::cmp::Reverse;
use std::mem;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};
use clap::{Args, ValueEnum};
use sungari_export::{Context, Export, Recording, Subject, foundry, playwright};
use sungari_model::{Coverage, Scenario};
use sungari_project::{Config, Project};
use sungari_report::text::{counted, inert};
use sungari_report::{BranchCounter, Replay};
use sungari_stage::Stage;

use crate::arguments::examples;
use crate::limit::Limit;
use crate::terminal::{print, say};
use crate::{codes, progress, settings};

/// Turn a finding or a corpus into tests that run without Sungari
#[derive(Args)]
#[command(after_help = examples(&[
    ("export sungari-out/findings/ID.json --to playwright", "A test that fails until the bug is fixed"),
    ("export sungari-out/findings/ID.json --to foundry", "The same for a bug in a contract"),
    ("export sungari-out --to playwright --out e2e", "A small suite with the coverage of the corpus"),
]))]
pub struct Options {
    /// A file of findings/ or corpus/, a corpus folder, or the output folder of a run
    file: PathBuf,
    /// The tool that runs the tests
    #[arg(long, value_enum)]
    to: Tool,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The folder for the tests [default: sungari-tests/TOOL in the project, or test/sungari in a Foundry project]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Let real time pass with the page's clock, as in a run with this flag
    #[arg(long)]
    real_clock: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Tool {
    /// The page in a browser, on anvil
    Playwright,
    /// The contracts alone, with forge
    Foundry,
}

pub fn export(options: &Options, started: Instant) -> Result<()> {
    let limit = Limit::new(None, started)?;
    let saved = read(&options.file)?;
    let Replay { finding, case } = &saved[0];
    if let Some(finding) = finding.as_ref().filter(|_| options.to == Tool::Foundry) {
        foundry::check(finding.kind)?;
    }
    let config = Config::load(&options.project)?;
    let out = resolve(&options.out.clone().unwrap_or_else(|| default_out(options.to, &config)))?;
    let browser = sungari_browser::locate()?;

    let Scenario { seed, genesis_time, .. } = case.scenario;
    let should_stop = &|| limit.is_reached();
    let setup = sungari_project::Options { genesis_time: Some(genesis_time), is_fresh: false, should_stop };
    let mut project = progress::during("Setting up", || Project::set_up(&config, setup))?;
    let artifacts = Arc::new(mem::take(&mut project.artifacts));
    let stage_with = |seed| {
        Stage::new(project.node.clone(), settings::stage(&project, browser.clone(), seed, options.real_clock, &limit))
    };
    let mut node = project.node.clone();
    node.give_awkward_balances();
    let context =
        Context { config: &config, artifacts: &artifacts, node: &node, copy: project.copy.as_deref(), out: &out };
    let render = if options.to == Tool::Foundry { foundry::export } else { playwright::export };

    let mut stage = stage_with(seed)?;
    let (mut export, summary) = if let Some(saved) = finding {
        let oracles = settings::oracles(&config, &project, artifacts.clone());
        let shown = progress::during("Replaying", || oracles.replay(&mut stage, saved.kind, &saved.cause, case));
        ensure!(!limit.is_signalled(), "interrupted");
        let finding = shown?.with_context(|| {
            format!(
                "the {} no longer shows, so there is no telling what to assert; export it from before the fix",
                saved.kind.name()
            )
        })?;
        let recording = Recording::play(&mut stage, &finding.steps)?;
        let summary = format!("The test fails until this is fixed: {}\n", inert(&finding.title));
        (render(&context, &Subject::Finding(&finding, &recording))?, summary)
    } else {
        let play = |saved: &Replay| Recording::play(&mut stage, &saved.case.scenario.actions);
        let corpus = progress::during("Replaying", || saved.iter().map(play).collect::<Result<Vec<_>>>())?;
        let chosen = progress::during("Choosing", || sungari_export::select(&mut stage, &corpus))?;
        ensure!(!chosen.is_empty(), "no scenario reaches a contract of this project; check --project, or run it again");
        let summary = compare(&context, &corpus, &chosen);
        drop(stage);
        let mut stage = stage_with(seed.wrapping_add(1))?;
        let twin = |own: Recording| own.play_later(&mut stage).map(|later| (own, later));
        let tests = progress::during("Checking", || chosen.into_iter().map(twin).collect::<Result<Vec<_>>>())?;
        (render(&context, &Subject::Suite(&tests))?, summary)
    };
    export.write(&out)?;
    report(&export, &out, &summary)
}

/// One finding, or at least one scenario. The newest comes first, and all are played at its time.
fn read(path: &Path) -> Result<Vec<Replay>> {
    if !path.is_dir() {
        return Ok(vec![sungari_report::read_finding(path)?]);
    }
    let (name, files) = (path.display(), sungari_report::scenarios_in(path)?);
    let mut saved = files.iter().map(|file| sungari_report::read_finding(file)).collect::<Result<Vec<_>>>()?;
    ensure!(saved.iter().all(|it| it.finding.is_none()), "{name} holds findings; export each by the name of its file");
    ensure!(!saved.is_empty(), "{name} holds no scenario; name the output folder of a run, or a file of its findings/");
    saved.sort_by_key(|saved| Reverse(saved.case.scenario.genesis_time));
    Ok(saved)
}

fn default_out(tool: Tool, config: &Config) -> PathBuf {
    match (tool, foundry::own_project(config)) {
        (Tool::Playwright, _) => config.root.join("sungari-tests/playwright"),
        (Tool::Foundry, Some(folder)) => folder.join("test/sungari"),
        (Tool::Foundry, None) => config.root.join("sungari-tests/foundry"),
    }
}

/// The tests find the project by a relative path, which links would lead astray. The folder need not exist yet.
fn resolve(folder: &Path) -> Result<PathBuf> {
    let folder = path::absolute(folder).context("--out names no folder")?;
    let found =
        folder.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(folder.strip_prefix(start).ok()?)));
    Ok(found.unwrap_or_else(|| folder.clone()).components().collect())
}

fn compare(Context { artifacts, node, .. }: &Context, corpus: &[Recording], tests: &[Recording]) -> String {
    let coverage = |recordings: &[Recording]| {
        let mut coverage = Coverage::default();
        recordings.iter().for_each(|recording| recording.add_to(&mut coverage));
        coverage
    };
    let counter = BranchCounter::new(&codes::of_run(node.chain().state(), &coverage(corpus)), artifacts);
    let line = |name: &str, recordings: &[Recording]| {
        let (covered, all) = counter.count(&coverage(recordings));
        let actions: usize = recordings.iter().map(|recording| recording.actions().len()).sum();
        format!("  {name:<9} {covered} of {all} branches, in {actions} actions\n")
    };
    let (from, to) = (counted(corpus.len() as u64, "scenario"), counted(tests.len() as u64, "test"));
    format!("{from} became {to}.\n{}{}", line("Scenarios", corpus), line("Tests", tests))
}

fn report(export: &Export, out: &Path, summary: &str) -> Result<()> {
    export.remarks.iter().for_each(|remark| say(remark));
    let here = Path::new(".").canonicalize()?;
    let out = out.strip_prefix(&here).unwrap_or(out);
    print(&format!("{summary}Wrote {}. In its folder, run:\n  {}\n", out.join(&export.main).display(), export.command))
}
