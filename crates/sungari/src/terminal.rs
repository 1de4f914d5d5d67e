//! Output that outlasts its reader. `println!` would panic once `head` has left or the terminal has closed.

use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::AutoStream;
use anstyle::Style;
use anyhow::{Context, Result};
use indicatif::{MultiProgress, ProgressBar};
use sungari_report::text::{BAD, DOUBTFUL, inert, paint};

static IS_QUIET: AtomicBool = AtomicBool::new(false);
static LIVE_LINES: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// From now on, stderr gets only errors and warnings.
pub fn hush() {
    IS_QUIET.store(true, Ordering::Relaxed);
}

/// Writes a line to stderr. Text from a page or a command must not steer the terminal.
pub fn say(text: &str) {
    match [("error:", BAD), ("warning:", DOUBTFUL)].into_iter().find(|(word, _)| text.starts_with(word)) {
        Some((word, style)) => write_line(&paint(style, word), &text[word.len()..]),
        None => announce("", Style::new(), text),
    }
}

/// As `say`, after some words of our own in colour.
pub fn announce(words: &str, style: Style, text: &str) {
    if !IS_QUIET.load(Ordering::Relaxed) {
        write_line(&paint(style, words), text);
    }
}

fn write_line(start: &str, text: &str) {
    let lines = text.split('\n').map(|line| inert(&line.replace(char::is_control, " ")));
    let text = format!("{start}{}\n", lines.collect::<Vec<_>>().join("\n"));
    let _ = LIVE_LINES.suspend(|| AutoStream::auto(io::stderr().lock()).write_all(text.as_bytes()));
}

/// Keeps a line below all that is said, if stderr is a terminal.
pub fn keep_live(line: ProgressBar) -> Option<ProgressBar> {
    (!IS_QUIET.load(Ordering::Relaxed) && !LIVE_LINES.is_hidden()).then(|| LIVE_LINES.add(line))
}

/// Writes results to stdout. Their colours show on a terminal only, and not under `NO_COLOR`.
pub fn print(text: &str) -> Result<()> {
    match AutoStream::auto(io::stdout().lock()).write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
