use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use sungari_model::Stats;

const PLAIN_PERIOD: Duration = Duration::from_secs(5);

/// One live line on a terminal, and a plain line now and then elsewhere.
pub struct Progress {
    bar: Option<ProgressBar>,
    started: Instant,
    last_line: Instant,
}

impl Progress {
    pub fn new(started: Instant, may_redraw: bool) -> Self {
        let bar = (may_redraw && stderr().is_terminal()).then(ProgressBar::new_spinner);
        Self { bar, started, last_line: Instant::now() }
    }

    pub fn show(&mut self, stats: Stats, count_branches: impl FnOnce() -> (usize, usize)) {
        if self.bar.is_none() && self.last_line.elapsed() < PLAIN_PERIOD {
            return;
        }
        self.last_line = Instant::now();
        let (Stats { actions, transactions }, (covered, all)) = (stats, count_branches());
        let seconds = self.started.elapsed().as_secs_f64();
        let rate = actions as f64 / seconds;
        let line = format!(
            "{seconds:.0} s: {covered} of {all} branches, {transactions} transactions, {actions} actions ({rate:.0} a second)"
        );
        match &self.bar {
            Some(bar) => bar.set_message(line),
            None => eprintln!("{line}"),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

/// Text from a page or a command must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}
