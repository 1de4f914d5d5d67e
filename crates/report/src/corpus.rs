//! Scenarios as files.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use sungari_model::{Action, Scenario};

use crate::disk;
use crate::text::digest;

pub const FOLDER: &str = "corpus";
const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize)]
struct SavedScenario {
    seed: u64,
    genesis_time: u64,
    actions: Vec<Action>,
}

/// The scenario, and the text of its file, which may hold more.
pub fn read(path: &Path) -> Result<(Scenario, String)> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read the scenario {name}"))?;
    let text = text.trim_start_matches('\u{feff}');
    let broken = || format!("{name} is not a valid scenario; repair or delete it");
    // The version comes first, since a newer file may hold actions that this version cannot read.
    let Header { version } = serde_json::from_str(text).with_context(broken)?;
    ensure!(
        version <= VERSION,
        "{name} is a scenario of version {version}, but this Sungari reads only up to {VERSION}; update Sungari"
    );
    let SavedScenario { seed, genesis_time, actions } = serde_json::from_str(text).with_context(broken)?;
    Ok((Scenario { seed, genesis_time, actions }, text.to_owned()))
}

/// Relative to `out`, and sorted.
pub fn names(out: &Path) -> Result<Vec<String>> {
    Ok(disk::json_names(&out.join(FOLDER))?.iter().map(|name| format!("{FOLDER}/{name}")).collect())
}

pub fn file(scenario: &Scenario) -> (String, Vec<u8>) {
    let text = render(scenario, &[], &[]);
    (name_for(&digest(text.as_bytes())), text.into())
}

/// Sungari knows its own files by their name being the hash of their content, so one that a person added, renamed or
/// edited stays.
pub fn name_for(hash: &str) -> String {
    format!("{FOLDER}/{hash}.json")
}

/// One action a line, which no pretty printer of serde_json gives. A finding adds `fields` and `lists` of its own.
pub fn render(scenario: &Scenario, fields: &[(&str, Value)], lists: &[(&str, &[Action])]) -> String {
    let mut members = vec![format!("\"version\": {VERSION}")];
    let own = [("seed", scenario.seed.into()), ("genesis_time", scenario.genesis_time.into())];
    members.extend(fields.iter().chain(&own).map(|(name, value)| format!("\"{name}\": {value}")));
    for (name, actions) in [("actions", &scenario.actions[..])].iter().chain(lists) {
        let lines = actions
            .iter()
            .map(|action| format!("\n    {}", serde_json::to_string(action).expect("an action is plain data")));
        members.push(format!("\"{name}\": [{}\n  ]", lines.collect::<Vec<_>>().join(",")));
    }
    format!("{{\n  {}\n}}\n", members.join(",\n  "))
}
