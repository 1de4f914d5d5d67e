//! The command line. Results go to stdout, and all else to stderr.

mod arguments;
mod demo;
mod progress;
mod run;

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::arguments::{Arguments, Command};

// The planner allocates for each call, and the system's allocator would take a large share of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let started = Instant::now();
    let outcome = match Arguments::parse().command {
        Command::Run { dir, options } => run::run(&dir, &options, started),
        Command::Demo { options } => demo::unpack().and_then(|dir| run::run(dir.path(), &options, started)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", progress::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}
