//! Fills the gaps of `sungari.toml` with what is recognised, and writes that down on request.

use std::fs::OpenOptions;
use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{APP_EXAMPLE, FILE_NAME, File, check_folder};
use crate::recognise::{Wanted, recognise};

const HEADING: &str = "# Written by `sungari init`. A key that is removed is recognised again on each run.
# Commands run on a copy of the project, in which every network is the embedded chain.";

/// The keys whose absence differs from an empty list.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Given {
    artifacts: Option<IgnoredAny>,
    setup: Option<IgnoredAny>,
}

/// `file` was read from `text`. Gives what was recognised, as TOML.
pub fn complete(file: &mut File, text: &str, root: &Path, needs_app: bool) -> Result<String> {
    let given: Given = toml::from_str(text)?;
    let wanted = Wanted {
        artifacts: given.artifacts.is_none(),
        app: needs_app && !file.app.as_ref().is_some_and(|app| app.get_ref().has_source()),
        chain: file.chain.id.is_none() && file.chain.fork_url.is_none(),
        setup: given.setup.is_none() && !file.chain.is_preloaded(),
    };
    let recognised = recognise(root, wanted)?;
    let found: File = toml::from_str(&recognised).context("cannot use what was recognised; write a sungari.toml")?;
    file.artifacts.extend(found.artifacts);
    file.recognised_setup = found.setup;
    if wanted.chain {
        file.chain.id = found.chain.id;
        file.chain.network_id = file.chain.network_id.or(found.chain.network_id);
    }
    match (&mut file.app, found.app) {
        (Some(app), Some(found)) => app.get_mut().complete(found.into_inner()),
        (app, found) => *app = app.take().or(found),
    }
    Ok(recognised)
}

/// Writes what is recognised in `dir` to a new `sungari.toml` there, and gives that text.
pub fn init(dir: &Path) -> Result<String> {
    check_folder(dir)?;
    let path = dir.join(FILE_NAME);
    let is_new = path.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound);
    ensure!(is_new, "{} already exists; move it away to start afresh", path.display());
    let mut text = recognise(&dir.canonicalize()?, Wanted::ALL)?;
    if text.is_empty() {
        bail!(nothing_found(dir));
    }
    if toml::from_str::<File>(&text)?.app.is_none() {
        text += "\n# No front end was recognised. Say where it is:\n";
        text.extend(APP_EXAMPLE.lines().map(|line| format!("# {}\n", line.trim())));
    }
    let text = format!("{HEADING}\n\n{text}");
    let file = OpenOptions::new().write(true).create_new(true).open(&path);
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(text)
}

pub fn nothing_found(dir: &Path) -> String {
    format!(
        "{} has no {FILE_NAME}, and no Foundry, Hardhat or Truffle project or front end was recognised in it; name \
         the project's folder, or write a {FILE_NAME} like this:\n\n    artifacts = [\"out\"]               \
         # the compiler's output\n\n{APP_EXAMPLE}\n\n    [[setup]]\n    deploy = \"MyContract\"",
        dir.display()
    )
}
