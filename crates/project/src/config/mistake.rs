//! Words a mistake in `sungari.toml`, with its place.

use std::path::Path;

use anyhow::{Error, Result, anyhow};
use toml::Spanned;

const TOP_KEYS: [&str; 2] = ["artifacts", "env"];

pub struct Document<'a> {
    path: &'a Path,
    pub text: &'a str,
    line_ends: Vec<usize>,
}

impl<'a> Document<'a> {
    pub fn new(path: &'a Path, bytes: &'a [u8]) -> Result<Self> {
        let line_ends = (0..bytes.len()).filter(|at| bytes[*at] == b'\n').collect();
        let document = Self { path, text: "", line_ends };
        let text = str::from_utf8(bytes).map_err(|error| {
            let line = document.line(error.valid_up_to());
            anyhow!("{}:{line}: this is not UTF-8 text; save the file with that encoding", path.display())
        })?;
        Ok(Self { text, ..document })
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|end| *end < offset) + 1
    }

    /// Converts a table, and gives its line if that fails.
    pub fn check<T, U>(&self, table: Spanned<T>, convert: impl FnOnce(T) -> Result<U>) -> Result<U> {
        let line = self.line(table.span().start);
        convert(table.into_inner()).map_err(|error| anyhow!("{}:{line}: {error:#}", self.path.display()))
    }

    pub fn explain(&self, error: &toml::de::Error) -> Error {
        let line = self.line(error.span().map_or(0, |span| span.start));
        let source = self.text.lines().nth(line - 1).unwrap_or_default().trim();
        let message = error.message().trim();
        let cause = unknown_key(message).unwrap_or_else(|| {
            let shown: String = source.chars().filter(|letter| !letter.is_control()).take(200).collect();
            format!("{message}{}\n    {shown}", cure(message, source))
        });
        anyhow!("{}:{line}: {cause}", self.path.display())
    }
}

pub fn nearest<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |known: &str| strsim::normalized_damerau_levenshtein(&word.to_lowercase(), known);
    known.max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

/// Serde names the unknown key and then the known ones, each in backticks.
fn unknown_key(message: &str) -> Option<String> {
    let (key, expected) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    if TOP_KEYS.contains(&key) {
        return Some(format!("`{key}` is inside a table; move it to the top of the file, above every [heading]"));
    }
    let known: Vec<&str> = expected.split('`').skip(1).step_by(2).collect();
    let nearest = nearest(key, known.iter().copied())?;
    Some(format!("unknown key `{key}`; the nearest valid one is `{nearest}` (valid here: {})", known.join(", ")))
}

fn cure(message: &str, source: &str) -> &'static str {
    if source.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        "; write paths with forward slashes, and other text that has a backslash in 'single quotes'"
    } else if source.starts_with("[setup]") {
        "; start each step with [[setup]]"
    } else if source.starts_with("[silence]") || source.starts_with("[invariant]") {
        "; double the brackets, as in [[silence]] and [[invariant]]"
    } else if source.contains(['“', '”', '‘', '’']) {
        "; use straight quotes"
    } else if source.contains('\u{a0}') {
        "; this line has a no-break space, so type its spaces again"
    } else if message.contains("recurs") {
        "; values may be nested 80 deep at most"
    } else if message.contains("overflow") {
        "; put addresses and large numbers in quotes"
    } else {
        ""
    }
}
