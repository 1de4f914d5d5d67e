//! Scenarios as files.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use alloy_primitives::{hex, keccak256};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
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
    Ok(Scenario { seed, genesis_time, actions })
}

/// The scenarios that earlier runs left in the output folder `out`, in the order of their names.
pub fn read_corpus(out: &Path) -> Result<Vec<Scenario>> {
    scenario_files(out)?.iter().map(|path| read_scenario(path)).collect()
}

/// Replaces the files that Sungari wrote. It knows them by their name being the hash of their content, so a file that
/// a person added, renamed or edited stays.
pub fn write(out: &Path, scenarios: &[Scenario]) -> Result<()> {
    let mut current = BTreeSet::new();
    for scenario in scenarios {
        let text = render(scenario)?;
        let path = path_for(out, text.as_bytes());
        file::write(&path, &text)?;
        current.insert(path);
    }
    for path in scenario_files(out)? {
        if !current.contains(&path) && fs::read(&path).is_ok_and(|content| path_for(out, &content) == path) {
            fs::remove_file(&path).with_context(|| format!("cannot remove the old scenario {}", path.display()))?;
        }
    }
    Ok(())
}

fn path_for(out: &Path, content: &[u8]) -> PathBuf {
    out.join(FOLDER).join(format!("{}.json", hex::encode(&keccak256(content)[..8])))
}

/// One action a line, which no pretty printer of serde_json gives.
fn render(Scenario { seed, genesis_time, actions }: &Scenario) -> Result<String> {
    let lines = actions.iter().map(|action| Ok(format!("\n    {}", serde_json::to_string(action)?)));
    let actions = lines.collect::<Result<Vec<_>>>()?.join(",");
    Ok(format!(
        r#"{{
  "version": {VERSION},
  "seed": {seed},
  "genesis_time": {genesis_time},
  "actions": [{actions}
  ]
}}
"#
    ))
}

fn scenario_files(out: &Path) -> Result<Vec<PathBuf>> {
    let folder = out.join(FOLDER);
    let paths = fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match paths {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        paths => paths.with_context(|| format!("cannot list the corpus in {}", folder.display()))?,
    };
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json") && path.is_file());
    paths.sort();
    Ok(paths)
}
