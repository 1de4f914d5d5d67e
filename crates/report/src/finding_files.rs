//! Findings as files that can be replayed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use sungari_model::{Action, Case, Finding, Kind, Probe, Scenario};

use crate::corpus;
use crate::folder::Files;

pub const FOLDER: &str = "findings";

/// What a file asks to be played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replay {
    /// None for a scenario of the corpus, whose case is only to watch it.
    pub finding: Option<SavedFinding>,
    pub case: Case,
}

/// What a file keeps of a finding, by which it is known when it shows again.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct SavedFinding {
    pub id: String,
    pub kind: Kind,
    pub cause: String,
    pub title: String,
}

/// What the file of a finding adds to a scenario.
#[derive(Deserialize)]
struct Additions {
    #[serde(flatten)]
    finding: SavedFinding,
    probe: Probe,
    entry: Vec<Action>,
    steps: Vec<Action>,
    #[serde(default)]
    screenshots: Vec<String>,
}

/// Reads a file of `findings/`, or one of `corpus/`.
pub fn read_finding(path: &Path) -> Result<Replay> {
    let (scenario, additions) = read(path)?;
    Ok(match additions {
        Some(Additions { finding, probe, entry, steps, .. }) => {
            Replay { finding: Some(finding), case: Case { scenario, entry, steps, probe } }
        }
        None => {
            Replay { finding: None, case: Case { scenario, entry: Vec::new(), steps: Vec::new(), probe: Probe::Watch } }
        }
    })
}

/// Its scenario and its pictures, by their paths relative to the report.
pub fn files(finding: &Finding) -> impl Iterator<Item = (String, Vec<u8>)> {
    let screenshots = screenshot_names(finding).into_iter().zip(finding.screenshots.iter().map(|it| it.png.clone()));
    let stills = still_names(finding).zip(finding.film.iter().map(|still| still.jpeg.clone()));
    let pictures = screenshots.chain(stills).map(|(name, content)| (in_folder(&name), content));
    pictures.chain([(path_of(&finding.id), render(finding).into())])
}

/// The same, as the output folder `out` holds them. Empty if it has no file of that finding.
pub fn stored(out: &Path, id: &str) -> Files {
    let scenario = path_of(id);
    let additions = read(&out.join(&scenario)).ok().and_then(|(_, additions)| additions);
    let Some(Additions { screenshots, .. }) = additions.filter(|it| it.finding.id == id) else { return Files::new() };
    let paths = screenshots.iter().map(|name| in_folder(name)).filter(|path| is_path(path)).chain([scenario]);
    paths.filter_map(|path| fs::read(out.join(&path)).ok().map(|content| (path, content))).collect()
}

pub fn in_folder(name: &str) -> String {
    format!("{FOLDER}/{name}")
}

/// Whether Sungari could have given a file this path.
pub fn is_path(path: &str) -> bool {
    let name = path.strip_prefix(FOLDER).and_then(|rest| rest.strip_prefix('/')?.rsplit_once('.'));
    name.is_some_and(|(stem, extension)| stem == plain(stem) && ["json", "png", "jpg"].contains(&extension))
}

/// Of the file that replays it.
pub fn path_of(id: &str) -> String {
    format!("{FOLDER}/{}.json", plain(id))
}

pub fn screenshot_names(finding: &Finding) -> Vec<String> {
    let names = finding.screenshots.iter().zip(1..);
    names.map(|(screenshot, number)| plain(&format!("{}-{number}-{}", finding.id, screenshot.name)) + ".png").collect()
}

pub fn still_names(finding: &Finding) -> impl Iterator<Item = String> {
    let step = |step: Option<usize>| step.map_or("end".to_owned(), |step| (step + 1).to_string());
    finding.film.iter().map(move |still| format!("{}-step-{}.jpg", plain(&finding.id), step(still.step)))
}

fn plain(name: &str) -> String {
    name.replace(|character: char| !character.is_ascii_alphanumeric(), "-")
}

fn read(path: &Path) -> Result<(Scenario, Option<Additions>)> {
    let (scenario, text) = corpus::read(path)?;
    let broken = || format!("{} is not a valid finding; repair it, or run Sungari again", path.display());
    let is_finding = serde_json::from_str::<serde_json::Value>(&text).with_context(broken)?.get("kind").is_some();
    Ok((scenario, is_finding.then(|| serde_json::from_str(&text)).transpose().with_context(broken)?))
}

fn render(finding: &Finding) -> String {
    let Case { scenario, entry, steps, probe } = &finding.case;
    let head = [
        ("id", json!(finding.id)),
        ("kind", json!(finding.kind)),
        ("cause", json!(finding.cause)),
        ("title", json!(finding.title)),
        ("screenshots", json!(screenshot_names(finding))),
        ("probe", json!(probe)),
    ];
    corpus::render(scenario, &head, &[("entry", entry), ("steps", steps)])
}
