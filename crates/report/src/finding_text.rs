//! Findings for a terminal.

use std::path::Path;

use sungari_model::Severity;

use crate::account::Account;
use crate::text::{counted, inert, one_line, shortened};

const MOST_CHARACTERS: usize = 400;
const MOST_FRAMES: usize = 6;

/// Errors and warnings in full, then a line for each of the rest, then the counts.
pub fn list(accounts: &[Account]) -> String {
    let mut text = String::new();
    for account in accounts.iter().filter(|account| account.is_failure()) {
        text += &format!("{}  {:<10}{}\n\n", in_full(account), "Replay", inert(&account.replay));
    }
    let mut rest: Vec<&Account> = accounts.iter().filter(|account| !account.is_failure()).collect();
    rest.sort_by_key(|account| account.silenced.is_some());
    for account in &rest {
        text += &line(&match &account.silenced {
            Some(silenced) => format!("silenced {} ({})", heading(account), one_line(&silenced.reason)),
            None => format!("note {}", heading(account)),
        });
    }
    text + if rest.is_empty() { "" } else { "\n" } + &line(&counts(accounts))
}

pub fn in_full(account: &Account) -> String {
    let mut text = line(&format!("{} {}", word(account.severity), heading(account)));
    let mut add = |label: &str, rows: &mut dyn Iterator<Item = String>| {
        for (index, row) in rows.enumerate() {
            text += &line(&format!("  {:<10}{row}", if index == 0 { label } else { "" }));
        }
    };
    add("Steps", &mut account.steps.iter().zip(1..).map(|(step, number)| format!("{number}. {step}")));
    add("Expected", &mut [one_line(&account.expected)].into_iter());
    add("Happened", &mut [one_line(&account.happened)].into_iter());
    add("Call", &mut account.call.iter().chain(&account.outcome).cloned());
    add("Storage", &mut account.storage.iter().cloned());
    add("Where", &mut places(account).into_iter());
    add("Also in", &mut (!account.also_in.is_empty()).then(|| account.also_in.join(", ")).into_iter());
    add("Fix", &mut [account.fix.clone()].into_iter());
    text
}

fn heading(account: &Account) -> String {
    format!("{} [{}]: {}", account.kind.name(), account.id, one_line(&account.title))
}

fn places(Account { stack, page_source, .. }: &Account) -> Vec<String> {
    let frames = stack.iter().take(MOST_FRAMES);
    let frames = frames.map(|at| (format!("{}:{} in {}", at.path, at.line, at.function), at.text.as_str()));
    let rest = (stack.len() > MOST_FRAMES).then(|| (format!("and {} more", stack.len() - MOST_FRAMES), ""));
    let page = page_source.iter().map(|at| (format!("{}:{}:{}", at.path, at.line, at.column), at.text.as_str()));
    let places = frames.chain(rest).chain(page);
    places.map(|(place, text)| if text.is_empty() { place } else { format!("{place}  `{}`", one_line(text)) }).collect()
}

fn counts(accounts: &[Account]) -> String {
    let (silenced, heard): (Vec<_>, Vec<_>) = accounts.iter().partition(|account| account.silenced.is_some());
    let counts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|severity| {
        let count = heard.iter().filter(|account| account.severity == severity).count();
        (count > 0).then(|| counted(count as u64, word(severity)))
    });
    let counts: Vec<String> =
        counts.chain((!silenced.is_empty()).then(|| format!("{} silenced", silenced.len()))).collect();
    if counts.is_empty() { "No findings".to_owned() } else { format!("Findings: {}", counts.join(", ")) }
}

fn word(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn line(text: &str) -> String {
    inert(&shortened(text, MOST_CHARACTERS)) + "\n"
}

pub fn replay_command(scenario: &Path, project: Option<&str>) -> String {
    let project = project.map(Path::new).filter(|dir| *dir != Path::new("."));
    let project = project.map(|dir| format!(" --project {}", shell_word(dir))).unwrap_or_default();
    format!("sungari replay {}{project}", shell_word(scenario))
}

/// As a POSIX shell reads it, and never as an option.
fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into_owned() };
    let is_plain = path.chars().all(|character| character.is_ascii_alphanumeric() || "/._-".contains(character));
    if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) }
}
