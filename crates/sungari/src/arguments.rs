use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use clap_complete::Shell;
use sungari_model::Shard;

const OUT: &str = "sungari-out";

/// Tests an Ethereum DApp by itself, through its real page.
#[derive(Parser)]
#[command(version, after_help = examples(&[
    ("demo", "See what it does, on a small game with bugs"),
    ("run --time 60s", "Test the project in this folder"),
    ("help run", "Show the flags and examples of a command"),
]) + "\nThe exit status is 1 if an error or a warning was found, and 2 if a run could not be done.")]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set up the chain, explore the app, and write the outputs
    #[command(after_help = examples(&[
        ("run", "Go on until nothing more is learnt"),
        ("run app --time 60s", "Test the project in app/ for a minute"),
        ("run --baseline sungari-baseline.txt", "Fail on new findings only"),
        ("run --shard 2/4 --out out-2", "Be one of four runs"),
    ]))]
    Run {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        #[command(flatten)]
        options: Options,
    },
    /// Explore a small game that is built in
    #[command(after_help = examples(&[
        ("demo --time 30s", "Find its bugs"),
        ("run sungari-out/demo", "Test the copy that it leaves, once you have fixed one"),
    ]))]
    Demo {
        #[command(flatten)]
        options: Options,
    },
    /// Play a finding or a scenario from a fresh start, and exit with 1 if the finding still shows
    #[command(after_help = examples(&[
        ("replay sungari-out/findings/ID.json", "Check a fix"),
        ("replay ID.json --project app --headed", "Watch it in a window"),
    ]))]
    Replay(ReplayOptions),
    Export(crate::export::Options),
    /// Join the outputs of several runs
    #[command(after_help = examples(&[
        ("merge out-1 out-2 --out all", "Join two shards"),
        ("merge shards/* --fail-under 80", "And fail below 80% of the branches"),
    ]))]
    Merge(MergeOptions),
    /// Note a run's findings as known, so that only new ones fail later runs
    #[command(after_help = examples(&[
        ("baseline", "Add the last run's findings"),
        ("baseline all --prune", "Keep only the findings of all/"),
    ]))]
    Baseline(BaselineOptions),
    /// Write a sungari.toml with what is recognised in a project
    #[command(after_help = examples(&[("init", "For the project in this folder"), ("init app", "For that in app/")]))]
    Init {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Run the set-up, and serve that chain to local tools over HTTP and WebSocket
    #[command(after_help = examples(&[("node", "Serve on port 8545"), ("node app --port 0", "Take a free port")]))]
    Node {
        /// The project's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        /// The port on 127.0.0.1, or 0 for a free one
        #[arg(long, default_value_t = 8545)]
        port: u16,
    },
    /// Print a script with which a shell completes commands and flags
    #[command(after_help = examples(&[
        ("completions bash >> ~/.bash_completion", "For Bash"),
        ("completions zsh > ~/.zfunc/_sungari", "For Zsh, with ~/.zfunc in fpath"),
    ]))]
    Completions {
        shell: Shell,
    },
}

#[derive(Args)]
pub struct MergeOptions {
    /// Output folders of runs on the same sources
    #[arg(value_name = "OUT", required = true)]
    pub folders: Vec<PathBuf>,
    /// The folder for the joined outputs, which may be one of them
    #[arg(long, value_name = "DIR", default_value = OUT)]
    pub out: PathBuf,
    #[command(flatten)]
    pub ending: Ending,
}

#[derive(Args)]
pub struct BaselineOptions {
    /// The output folder of a run or a merge
    #[arg(default_value = OUT)]
    pub out: PathBuf,
    /// The baseline to write or update
    #[arg(long, default_value = "sungari-baseline.txt")]
    pub file: PathBuf,
    /// Remove the findings that the run did not show
    #[arg(long)]
    pub prune: bool,
}

#[derive(Args)]
pub struct Ending {
    /// Do not fail on the findings in this file, which `sungari baseline` writes
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Exit with 1 if less than this share of the branches is covered
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    pub fail_under: Option<f64>,
    /// Print no progress, and only what fails the run
    #[arg(long, short)]
    pub quiet: bool,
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
    #[arg(long, value_name = "DIR", default_value = OUT)]
    pub out: PathBuf,
    /// Use nothing from an earlier run
    #[arg(long)]
    pub fresh: bool,
    /// Let real time pass with the page's clock, for pages that wait on a worker or a server
    #[arg(long)]
    pub real_clock: bool,
    /// Print each action, and the calls that it led to
    #[arg(long, conflicts_with = "quiet")]
    pub verbose: bool,
    #[command(flatten)]
    pub ending: Ending,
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

pub fn examples(examples: &[(&str, &str)]) -> String {
    let width = examples.iter().map(|(command, _)| command.len()).max().unwrap_or_default();
    let heading = anstyle::Style::new().bold().underline();
    let lines = examples.iter().map(|(command, purpose)| format!("  sungari {command:<width$}  # {purpose}\n"));
    format!("{heading}Examples:{heading:#}\n{}", lines.collect::<String>())
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("write a number from 0 to 100, such as 80")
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
