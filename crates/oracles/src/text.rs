//! The page's text, compared without knowing its language.

use std::collections::BTreeSet;

use sungari_model::{Action, Observation};

/// A line that goes sooner, in virtual milliseconds, has told nobody anything.
const FLICKER: u64 = 500;
const LONGEST_QUOTE: usize = 120;

pub type Lines = BTreeSet<String>;

/// Replaces each number, address and hash with `#`.
pub fn mask(line: &str) -> String {
    let (mut masked, mut rest) = (String::new(), line);
    while let Some(start) = rest.find(char::is_numeric) {
        masked.push_str(&rest[..start]);
        masked.push('#');
        let (is_hex, number) = rest[start..].strip_prefix("0x").map_or((false, &rest[start..]), |hex| (true, hex));
        let is_digit = |letter: char| letter.is_numeric() || (is_hex && letter.is_ascii_hexdigit());
        let run = number.split(|letter| !is_digit(letter) && !".,…".contains(letter)).next().unwrap_or_default();
        rest = &number[run.trim_end_matches(|letter| !is_digit(letter)).len()..];
    }
    masked + rest
}

pub fn masked<'a>(lines: impl IntoIterator<Item = &'a String>) -> Lines {
    lines.into_iter().map(|line| mask(line)).collect()
}

/// The lines that came and stayed long enough to be read, and the messages of dialogs.
pub fn lasting(observation: &Observation) -> impl Iterator<Item = String> {
    let transcript = &observation.transcript;
    let lines = transcript.iter().enumerate().filter(|(index, change)| {
        let next = || transcript[index + 1..].iter().find(|later| later.line == change.line);
        change.came && next().is_none_or(|went| !(change.after..change.after + FLICKER).contains(&went.after))
    });
    let dialogs = observation.dialogs.iter().map(|dialog| dialog.message.clone());
    lines.map(|(_, change)| change.line.clone()).chain(dialogs)
}

/// The lines that a wait has left alone, which leaves out clocks. A bare number gets the line before it as its label.
pub fn steady(wait: &Observation) -> Lines {
    let came: BTreeSet<_> = wait.transcript.iter().filter(|change| change.came).map(|change| &change.line).collect();
    labelled(&wait.page.text).filter(|(line, _)| !came.contains(line)).map(|(_, labelled)| labelled).collect()
}

/// Like [`steady`], with all the lines.
pub fn all(observation: &Observation) -> Lines {
    labelled(&observation.page.text).map(|(_, labelled)| labelled).collect()
}

fn labelled(lines: &[String]) -> impl Iterator<Item = (&String, String)> {
    lines.iter().enumerate().map(|(index, line)| match index.checked_sub(1) {
        Some(before) if !has_words(line) => (line, format!("{} {line}", mask(&lines[before]))),
        _ => (line, line.clone()),
    })
}

pub fn has_words(line: &str) -> bool {
    mask(line).chars().any(char::is_alphabetic)
}

/// "Loading..." and "Please wait…" tell of no outcome. "Done! Redirecting..." does.
pub fn is_busy_sign(line: &str) -> bool {
    let start = line.strip_suffix("...").or_else(|| line.strip_suffix('…'));
    start.is_some_and(|start| start.split_whitespace().count() <= 3 && !start.contains(['.', '!', ',', '。', '！']))
}

pub fn quote(line: &str) -> String {
    let start: String = line.chars().take(LONGEST_QUOTE).collect();
    format!("\"{start}{}\"", if start.len() < line.len() { "…" } else { "" })
}

/// All that a person has put into fields, dialogs and the address bar.
pub fn typed(actions: &[Action]) -> impl Iterator<Item = &str> {
    actions.iter().filter_map(|action| match action {
        Action::Fill { text, .. } | Action::Answer { text: Some(text), .. } | Action::Open { url: text } => {
            Some(text.as_str())
        }
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_phrase_with_dots_is_a_busy_sign() {
        assert!(["Loading...", "Bitte warten …", "加载中…"].into_iter().all(is_busy_sign));
        assert!(!["Done! Redirecting...", "Voted", "Sent 2 ETH to 0x12…"].into_iter().any(is_busy_sign));
    }
}
