use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use sungari_model::Shard;

/// Tests an Ethereum DApp by itself, through its real page.
#[derive(Parser)]
#[command(
    version,
    after_help = "Start with `sungari demo`. The exit status is 1 if an error or a warning was found, and 2 if a run could not be done."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up the chain, explore the app, and write the outputs
    Run {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Explore a small game that is built in
    Demo {
        #[command(flatten)]
        options: Options,
    },
    /// Play a finding or a scenario from a fresh start, and exit with 1 if the finding still shows
    Replay(ReplayOptions),
    Export(crate::export::Options),
    /// Write a sungari.toml with what is recognised in a project
    Init {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Run the set-up, and serve that chain to local tools over HTTP and WebSocket
    Node {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// The port on 127.0.0.1, or 0 for a free one
        #[arg(long, default_value_t = 8545)]
        port: u16,
    },
}

#[derive(Args)]
pub struct ReplayOptions {
    /// A file of findings/ or corpus/
    pub file: PathBuf,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub project: PathBuf,
    /// Show the browser
    #[arg(long)]
    pub headed: bool,
    /// Let real time pass with the page's clock, as in a run with this flag
    #[arg(long)]
    pub real_clock: bool,
}

#[derive(Args)]
pub struct Options {
    /// How to choose actions
    #[arg(long, value_enum, default_value_t = Strategy::Guided)]
    pub strategy: Strategy,
    /// Drives every random choice, the page's included [default: a new one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How long the whole command may take, such as 60s or 5m [default: until nothing more is learnt, 5m at most]
    #[arg(long, value_parser = duration)]
    pub time: Option<Duration>,
    /// Stop after this many page actions
    #[arg(long, value_name = "N", value_parser = count)]
    pub max_actions: Option<u64>,
    /// Browsers to run side by side [default: from the cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    pub workers: Option<u16>,
    /// Be one of several runs, each on other ground, whose outputs `sungari merge` joins
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
    /// The folder for the outputs
    #[arg(long, value_name = "DIR", default_value = "sungari-out")]
    pub out: PathBuf,
    /// Use nothing from an earlier run
    #[arg(long)]
    pub fresh: bool,
    /// Let real time pass with the page's clock, for pages that wait on a worker or a server
    #[arg(long)]
    pub real_clock: bool,
    /// Print each action, and the calls that it led to
    #[arg(long)]
    pub verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Strategy {
    /// Plan on the chain, prove in the browser
    Guided,
    /// The method of Gao et al. (2019)
    Paper,
    /// A monkey, as a baseline
    Random,
}

impl Strategy {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no strategy is hidden").get_name().to_owned()
    }
}

fn count(text: &str) -> Result<u64, &'static str> {
    text.parse().ok().filter(|&count| count > 0).ok_or("write a whole number from 1 up")
}

/// A bare number counts seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let parsed = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text));
    let is_sensible = |time: &Duration| !time.is_zero() && time.as_secs() <= 365 * 86_400;
    parsed.ok().filter(is_sensible).ok_or("write a time such as 60s or 5m")
}
