//! Scenarios as files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use alloy_primitives::{hex, keccak256};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use sungari_model::{Action, Scenario};

use crate::file;

const FOLDER: &str = "corpus";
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

pub fn read_scenario(path: &Path) -> Result<Scenario> {
    Ok(read_with_text(path)?.0)
}

pub fn read_with_text(path: &Path) -> Result<(Scenario, String)> {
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

/// The scenarios that earlier runs left in the output folder `out`, in the order of their names.
pub fn read_corpus(out: &Path) -> Result<Vec<Scenario>> {
    file::json_files(&out.join(FOLDER))?.iter().map(|path| read_scenario(path)).collect()
}

/// Replaces the files that Sungari wrote. It knows them by their name being the hash of their content, so a file that
/// a person added, renamed or edited stays.
pub fn write(out: &Path, scenarios: &[Scenario]) -> Result<()> {
    let mut current = BTreeSet::new();
    for scenario in scenarios {
        let text = render(scenario, &[], &[])?;
        let path = path_for(out, text.as_bytes());
        file::write(&path, &text)?;
        current.insert(path);
    }
    for path in file::json_files(&out.join(FOLDER))? {
        if !current.contains(&path) && fs::read(&path).is_ok_and(|content| path_for(out, &content) == path) {
            fs::remove_file(&path).with_context(|| format!("cannot remove the old scenario {}", path.display()))?;
        }
    }
    Ok(())
}

fn path_for(out: &Path, content: &[u8]) -> PathBuf {
    out.join(FOLDER).join(format!("{}.json", hex::encode(&keccak256(content)[..8])))
}

/// One action a line, which no pretty printer of serde_json gives. A finding adds `fields` and `lists` of its own.
pub fn render(scenario: &Scenario, fields: &[(&str, Value)], lists: &[(&str, &[Action])]) -> Result<String> {
    let mut members = vec![format!("\"version\": {VERSION}")];
    let own = [("seed", scenario.seed.into()), ("genesis_time", scenario.genesis_time.into())];
    members.extend(fields.iter().chain(&own).map(|(name, value)| format!("\"{name}\": {value}")));
    for (name, actions) in [("actions", &scenario.actions[..])].iter().chain(lists) {
        let lines = actions.iter().map(|action| Ok(format!("\n    {}", serde_json::to_string(action)?)));
        members.push(format!("\"{name}\": [{}\n  ]", lines.collect::<Result<Vec<_>>>()?.join(",")));
    }
    Ok(format!("{{\n  {}\n}}\n", members.join(",\n  ")))
}
