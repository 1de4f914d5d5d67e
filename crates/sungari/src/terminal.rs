//! Output that outlasts its reader. `println!` would panic once `head` has left or the terminal has closed.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};

/// Writes a line to stderr. Text from a page or a command must not steer the terminal.
pub fn say(text: &str) {
    let line = text.replace(|letter: char| letter.is_control() && letter != '\n', " ") + "\n";
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Writes results to stdout.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
