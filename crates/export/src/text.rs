//! Text from pages and contracts, in forms that stay text in JavaScript and Solidity.

use std::path::{Component, Path, PathBuf};

/// Whether a letter could end a line, or hide or reorder the code around it.
fn is_unsafe(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(letter, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A line comment. solc would take a second licence line for an error.
pub fn comment(text: &str) -> String {
    format!("// {}", text.replace(is_unsafe, " ").replace("SPDX-", "SPDX "))
}

pub fn javascript_string(text: &str) -> String {
    format!("\"{}\"", escape(text, "\"\\"))
}

/// For the inside of a regular expression literal.
pub fn javascript_pattern(text: &str) -> String {
    escape(text, "\\/^$.*+?()[]{}|")
}

fn escape(text: &str, special: &str) -> String {
    let escape = |letter| match letter {
        '\n' => "\\n".to_owned(),
        _ if is_unsafe(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ if special.contains(letter) => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    text.chars().map(escape).collect()
}

pub fn solidity_string(text: &str) -> String {
    format!("\"{}\"", text.as_bytes().escape_ascii()).replace("\\'", "'")
}

pub fn is_identifier(text: &str) -> bool {
    !text.starts_with(|letter: char| letter.is_ascii_digit())
        && !text.is_empty()
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

/// The way from one absolute path to another.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = up.chain(to.components().skip(shared)).collect();
    if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() }
}
