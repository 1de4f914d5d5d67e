//! Findings for a terminal, in colour.

use anstyle::Style;
use sungari_artifacts::Artifacts;
use sungari_model::{Finding, Severity};

use crate::account::Account;
use crate::document::Document;
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, NOTABLE, STRONG, counted, inert, one_line, paint, plain, shortened};
use crate::{RunCode, Site};

const MOST_CHARACTERS: usize = 400;
const MOST_FRAMES: usize = 6;
const MOST_IN_FULL: usize = 3;
const MOST_LINES: usize = 10;

/// The first few failures in full, then a line for each of the rest, then the counts.
pub fn list(document: &Document) -> String {
    let (failures, rest): (Vec<_>, Vec<_>) = document.findings.iter().partition(|account| account.is_failure());
    let (first, later) = failures.split_at(failures.len().min(MOST_IN_FULL));
    let of = |standing| rest.iter().filter(|it| standing_of(it).0 == standing).map(|it| brief(it)).collect();
    let gone = document.baseline.iter().flat_map(|baseline| &baseline.gone);
    let gone = gone.map(|it| headline(("not seen", GOOD), &format!("{} [{}]: {}", it.kind.name(), it.id, it.title)));
    let groups = [later.iter().map(|it| brief(it)).collect(), of("note"), of("known"), of("silenced"), gone.collect()];
    let lines: String = groups.into_iter().map(the_first_few).collect();
    let in_full: String = first.iter().map(|account| with_replay(account) + "\n").collect();
    in_full + &lines + if lines.is_empty() { "" } else { "\n" } + &counts(document)
}

/// A line for each failure, then the counts.
pub fn short_list(document: &Document) -> String {
    document.findings.iter().filter(|account| account.is_failure()).map(brief).collect::<String>() + &counts(document)
}

pub fn with_replay(account: &Account) -> String {
    format!("{}{}{}\n", in_full(account), label("Replay"), paint(NOTABLE, &inert(&account.replay)))
}

/// One finding as the summary tells it, with no colour and no replay command. It ends with a line break.
pub fn describe_finding(finding: &Finding, artifacts: &Artifacts, codes: &[RunCode], site: Option<&Site>) -> String {
    plain(&in_full(&Account::new(finding, artifacts, codes, site)))
}

fn in_full(account: &Account) -> String {
    let mut text = headline(severity(account.severity), &heading(account));
    let mut add = |name: &str, rows: &mut dyn Iterator<Item = String>| {
        for (index, row) in rows.enumerate() {
            text +=
                &format!("{}{}\n", label(if index == 0 { name } else { "" }), inert(&shortened(&row, MOST_CHARACTERS)));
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

fn brief(account: &Account) -> String {
    let reason = account.silenced.as_ref().map(|silenced| format!(" ({})", one_line(&silenced.reason)));
    headline(standing_of(account), &(heading(account) + &reason.unwrap_or_default()))
}

fn the_first_few(lines: Vec<String>) -> String {
    let rest = (lines.len() > MOST_LINES).then(|| format!("and {} more in report.html\n", lines.len() - MOST_LINES));
    lines.into_iter().take(MOST_LINES).chain(rest).collect()
}

fn headline((word, style): (&str, Style), text: &str) -> String {
    format!("{} {}\n", paint(style, word), inert(&shortened(text, MOST_CHARACTERS)))
}

fn heading(account: &Account) -> String {
    format!("{} [{}]: {}", account.kind.name(), account.id, one_line(&account.title))
}

fn label(name: &str) -> String {
    format!("  {}", paint(FAINT, &format!("{name:<10}")))
}

fn places(Account { stack, page_source, .. }: &Account) -> Vec<String> {
    let frames = stack.iter().take(MOST_FRAMES);
    let frames = frames.map(|at| (format!("{}:{} in {}", at.path, at.line, at.function), at.text.as_str()));
    let rest = (stack.len() > MOST_FRAMES).then(|| (format!("and {} more", stack.len() - MOST_FRAMES), ""));
    let page = page_source.iter().map(|at| (format!("{}:{}:{}", at.path, at.line, at.column), at.text.as_str()));
    let places = frames.chain(rest).chain(page);
    places.map(|(place, text)| if text.is_empty() { place } else { format!("{place}  `{}`", one_line(text)) }).collect()
}

fn counts(document: &Document) -> String {
    let counts =
        ["error", "warning", "note", "known", "silenced"].into_iter().enumerate().filter_map(|(index, word)| {
            let mut standings = document.findings.iter().map(standing_of).filter(|standing| standing.0 == word);
            let (style, count) = (standings.next()?.1, standings.count() as u64 + 1);
            Some(paint(style, &if index < 3 { counted(count, word) } else { format!("{count} {word}") }))
        });
    let counts = counts.collect::<Vec<_>>().join(", ");
    let counts =
        if counts.is_empty() { paint(GOOD, "No findings") } else { format!("{} {counts}", paint(STRONG, "Findings:")) };
    match document.baseline.as_ref().map_or(0, |baseline| baseline.gone.len()) {
        0 => counts + "\n",
        gone => format!("{counts}; {gone} of the baseline no longer showed\n"),
    }
}

fn standing_of(account: &Account) -> (&'static str, Style) {
    match account {
        Account { silenced: Some(_), .. } => ("silenced", FAINT),
        Account { known: true, .. } => ("known", FAINT),
        _ => severity(account.severity),
    }
}

fn severity(severity: Severity) -> (&'static str, Style) {
    match severity {
        Severity::Error => ("error", BAD),
        Severity::Warning => ("warning", DOUBTFUL),
        Severity::Note => ("note", NOTABLE),
    }
}
