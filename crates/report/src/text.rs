//! Keeps text from pages and contracts as text.

use alloy_primitives::{hex, keccak256};
use anstyle::{AnsiColor, Style};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const NOTABLE: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();

/// Escapes, in one line, what a terminal, a CI log or XML would act on.
pub fn inert(text: &str) -> String {
    // GitHub takes a line that starts with `::` as a command. It, Azure and TeamCity take `##name[` anywhere as one.
    let mut visible = text.char_indices().filter(|(_, character)| character.is_ascii_graphic());
    let command = visible.next().filter(|first| first.1 == ':' && visible.next().is_some_and(|second| second.1 == ':'));
    let opens_command = |rest: &str| {
        let name = rest.strip_prefix("##");
        name.is_some_and(|name| name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).starts_with('['))
    };
    let mut inert = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        if character.is_control() {
            inert.extend(character.escape_default());
        } else if is_unprintable(character) || command == Some((at, character)) || opens_command(&text[at..]) {
            inert.extend(character.escape_unicode());
        } else {
            inert.push(character);
        }
    }
    inert
}

/// Changes of direction, separators of lines, and what XML forbids.
fn is_unprintable(character: char) -> bool {
    matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

/// Without its colours.
pub fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// A short hash.
pub fn digest(content: &[u8]) -> String {
    hex::encode(&keccak256(content)[..8])
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cuts text to `most` characters, the ellipsis included.
pub fn shortened(text: &str, most: usize) -> String {
    if text.chars().nth(most).is_none() {
        text.to_owned()
    } else {
        text.chars().take(most - 1).chain(['…']).collect()
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
