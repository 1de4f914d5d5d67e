//! Findings as files that can be replayed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::json;
use sungari_model::{Action, Case, Finding, Kind, Probe, Scenario};

use crate::{corpus, file};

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

/// Replaces the files that Sungari wrote: those that are named by the id that they hold, and their screenshots.
pub fn write(out: &Path, findings: &[Finding]) -> Result<()> {
    let folder = out.join(FOLDER);
    let mut stale = BTreeSet::new();
    for path in file::json_files(&folder)? {
        if let Ok((_, Some(Additions { finding, screenshots, .. }))) = read(&path)
            && path.ends_with(file_name(&finding.id))
        {
            let is_ours = |name: &String| {
                name.strip_suffix(".png").is_some_and(|it| it == plain(it) && it.starts_with(&plain(&finding.id)))
            };
            stale.extend(screenshots.into_iter().filter(is_ours).map(|name| folder.join(name)).chain([path]));
        }
    }
    for finding in findings {
        let text = render(finding)?;
        let pictures = finding.screenshots.iter().map(|screenshot| &screenshot.png[..]);
        let pictures = screenshot_names(finding).into_iter().zip(pictures);
        let pictures = pictures.chain(still_names(finding).zip(finding.film.iter().map(|still| &still.jpeg[..])));
        for (name, content) in pictures.chain([(file_name(&finding.id), text.as_bytes())]) {
            file::write(&folder.join(&name), content)?;
            stale.remove(&folder.join(name));
        }
    }
    for path in stale.iter().filter(|path| path.is_file()) {
        fs::remove_file(path).with_context(|| format!("cannot remove {}, of an earlier run", path.display()))?;
    }
    Ok(())
}

pub fn file_name(id: &str) -> String {
    format!("{}.json", plain(id))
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
    let (scenario, text) = corpus::read_with_text(path)?;
    let broken = || format!("{} is not a valid finding; repair it, or run Sungari again", path.display());
    let is_finding = serde_json::from_str::<serde_json::Value>(&text).with_context(broken)?.get("kind").is_some();
    Ok((scenario, is_finding.then(|| serde_json::from_str(&text)).transpose().with_context(broken)?))
}

fn render(finding: &Finding) -> Result<String> {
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
