//! Works out from a project's files what its `sungari.toml` leaves unsaid. None of the project's code is run.

mod chain;
mod folder;
mod page;
mod toolchain;

use std::path::Path;

use anyhow::{Result, bail};
use toml::Value;

pub use self::folder::installed_major;
use self::page::Page;
use self::toolchain::Toolchain;

/// The parts of the configuration that are to be recognised.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub artifacts: bool,
    pub app: bool,
    pub chain: bool,
    pub setup: bool,
}

/// A piece of `sungari.toml`, with the reason for it.
#[derive(Clone)]
struct Choice {
    reason: String,
    toml: String,
}

impl Wanted {
    pub const ALL: Self = Self { artifacts: true, app: true, chain: true, setup: true };
}

/// Gives commented TOML, which leaves out what was not wanted or not found.
pub fn recognise(root: &Path, wanted: Wanted) -> Result<String> {
    if !(wanted.artifacts || wanted.app || wanted.chain || wanted.setup) {
        return Ok(String::new());
    }
    let folders = folder::survey(root);
    let (toolchains, pages) = (Toolchain::all(&folders), Page::all(&folders));
    let deployments = toolchain::likeliest_deployments(&toolchains);
    // Of several toolchains, the one that deploys is the one that counts.
    let mut toolchains: Vec<&Toolchain> = deployments.iter().map(|(toolchain, _)| *toolchain).collect();
    toolchains.dedup_by(|a, b| std::ptr::eq(*a, *b));

    let candidates = |is_wanted: bool, choices: Vec<Choice>| if is_wanted { choices } else { Vec::new() };
    let setup = deployments.iter().map(|(_, choice)| choice.clone());
    let setup = only("way to deploy", candidates(wanted.setup, setup.collect()))?;
    let artifacts = toolchains.iter().map(|toolchain| toolchain.artifacts());
    let artifacts = only("toolchain", candidates(wanted.artifacts, artifacts.collect()))?;
    let app = only("front end", candidates(wanted.app, pages.iter().map(|page| page.app.clone()).collect()))?;
    let page = pages.first().filter(|_| pages.len() == 1);
    let chains = if let [toolchain] = toolchains[..] { chain::candidates(toolchain, page) } else { Vec::new() };
    let chain = only("chain", candidates(wanted.chain, chains))?;

    let choices: Vec<Choice> = [artifacts, app, chain, setup].into_iter().flatten().collect();
    Ok(write(&choices))
}

/// Indents a piece of TOML for a message.
pub fn indent(toml: &str) -> String {
    toml.lines().map(|line| format!("    {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn only(what: &str, mut candidates: Vec<Choice>) -> Result<Option<Choice>> {
    if candidates.len() > 1 {
        let candidates = indent(&write(&candidates));
        bail!("this project has more than one {what}; put the one that you mean in sungari.toml:\n\n{candidates}");
    }
    Ok(candidates.pop())
}

fn write(choices: &[Choice]) -> String {
    let written = |Choice { reason, toml }: &Choice| format!("# {}\n{toml}\n", reason.replace(char::is_control, " "));
    choices.iter().map(written).collect::<Vec<_>>().join("\n")
}

impl Choice {
    fn step(reason: String, command: &str) -> Self {
        Self { reason, toml: format!("[[setup]]\ncommand = {}", Value::from(command)) }
    }
}

/// Makes a path one word of a shell command.
fn quote(path: &str) -> String {
    let is_plain = path.chars().all(|letter| letter.is_alphanumeric() || "/._-@".contains(letter));
    if is_plain { path.to_owned() } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
