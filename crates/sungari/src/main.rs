//! The command line. Results go to stdout, and all else to stderr.

mod arguments;
mod codes;
mod contact;
mod demo;
mod earlier;
mod export;
mod limit;
mod node;
mod outputs;
mod progress;
mod replay;
mod run;
mod settings;
mod terminal;

use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use tempfile::TempDir;

use crate::arguments::{Arguments, Command};

// The planner allocates for each call, and the system's allocator would take a large share of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let started = Instant::now();
    match execute(Arguments::parse().command, started) {
        Ok(has_failures) => ExitCode::from(u8::from(has_failures)),
        Err(error) => {
            terminal::say(format!("error: {error:#}").trim_end());
            ExitCode::from(2)
        }
    }
}

/// Returns whether the DApp has failed.
fn execute(command: Command, started: Instant) -> Result<bool> {
    // All temporary files go below one folder, so that those of a worker that was left behind are removed too.
    let temporary = TempDir::with_prefix("sungari-").context("cannot make a temporary folder; check TMPDIR")?;
    let _ = tempfile::env::override_temp_dir(temporary.path());
    match command {
        Command::Run { dir, options } => run::run(Some(&dir), &options, started),
        Command::Demo { options } => run::run(None, &options, started),
        Command::Merge(options) => outputs::merge(&options, started),
        Command::Baseline(options) => outputs::baseline(&options).map(|()| false),
        Command::Replay(options) => replay::replay(&options, started),
        Command::Export(options) => export::export(&options, started).map(|()| false),
        Command::Init { dir } => {
            terminal::print(&sungari_project::init(&dir)?)?;
            terminal::say(&format!("Wrote {}", dir.join("sungari.toml").display()));
            Ok(false)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "sungari", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(|()| false)
        }
        Command::Node { dir, port } => node::serve(&dir, port, started).map(|()| false),
    }
}
