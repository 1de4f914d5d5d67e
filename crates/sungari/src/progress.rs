use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use sungari_artifacts::Artifacts;
use sungari_chain::State;
use sungari_model::{Coverage, Stats};
use sungari_project::Config;
use sungari_report::{BranchCounter, Sample, Timeline};

use crate::codes;
use crate::terminal::say;

const PLAIN_PERIOD: Duration = Duration::from_secs(5);

/// One live line on a terminal, and a plain line now and then elsewhere.
pub struct Progress<'a> {
    origin: &'a State,
    artifacts: &'a Artifacts,
    /// With the number of codes that it was made for, which grows when the page deploys a contract.
    counter: Option<(usize, BranchCounter)>,
    /// The last count, with the number of edges that it was made for.
    branches: Option<(usize, (usize, usize))>,
    pub timeline: Timeline,
    bar: Option<ProgressBar>,
    started: Instant,
    last_line: Instant,
}

impl<'a> Progress<'a> {
    pub fn new(origin: &'a State, artifacts: &'a Artifacts, started: Instant, may_redraw: bool) -> Self {
        let style = ProgressStyle::with_template("{spinner} {wide_msg}").expect("the template is valid");
        let bar = Some(ProgressBar::new_spinner().with_style(style)).filter(|bar| may_redraw && !bar.is_hidden());
        Self {
            origin,
            artifacts,
            counter: None,
            branches: None,
            timeline: Timeline::default(),
            bar,
            started,
            last_line: Instant::now(),
        }
    }

    pub fn show(&mut self, Stats { actions, transactions }: Stats, coverage: &Coverage, findings: usize) {
        let (covered, all) = self.count_branches(coverage);
        let seconds = self.started.elapsed().as_secs_f64();
        self.timeline.record(Sample { seconds, branches: covered, def_use_pairs: coverage.def_use.len(), findings });
        if self.bar.is_none() && self.last_line.elapsed() < PLAIN_PERIOD {
            return;
        }
        self.last_line = Instant::now();
        let rate = actions as f64 / seconds;
        let plural = if findings == 1 { "" } else { "s" };
        let line = format!(
            "{seconds:.0} s: {covered} of {all} branches, {findings} finding{plural}, {transactions} transactions, \
             {actions} actions ({rate:.0} a second)"
        );
        match &self.bar {
            Some(bar) => {
                bar.set_message(line);
                bar.tick();
            }
            None => say(&line),
        }
    }

    fn count_branches(&mut self, coverage: &Coverage) -> (usize, usize) {
        if let Some((_, count)) = self.branches.filter(|(edges, _)| *edges == coverage.edges.len()) {
            return count;
        }
        let codes = codes::of_run(self.origin, coverage);
        self.counter.take_if(|(count, _)| *count != codes.len());
        let (_, counter) =
            self.counter.get_or_insert_with(|| (codes.len(), BranchCounter::new(&codes, self.artifacts)));
        self.branches.insert((coverage.edges.len(), counter.count(coverage))).1
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

/// Shows a terminal that `work` is going on.
pub fn during<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = ProgressBar::new_spinner().with_message(message);
    spinner.enable_steady_tick(Duration::from_millis(250));
    let result = work();
    spinner.finish_and_clear();
    result
}

pub fn show_recognised(config: &Config) {
    if !config.recognised.is_empty() {
        say(&format!(
            "Recognised (`sungari init` writes it down):\n\n{}\n",
            sungari_project::indent(&config.recognised)
        ));
    }
}
