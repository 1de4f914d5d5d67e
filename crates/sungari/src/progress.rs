use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use sungari_artifacts::Artifacts;
use sungari_chain::State;
use sungari_model::{Coverage, Finding, Severity, Silence, Stats};
use sungari_oracles::Oracles;
use sungari_project::Config;
use sungari_report::text::{BAD, DOUBTFUL, FAINT, counted, one_line, shortened};
use sungari_report::{Baseline, BranchCounter, Sample, Timeline};

use crate::codes;
use crate::terminal::{announce, keep_live, say};

const PLAIN_PERIOD: Duration = Duration::from_secs(5);
const MOST_TITLE_CHARACTERS: usize = 160;

/// One live line on a terminal, and a plain line now and then elsewhere.
pub struct Progress<'a> {
    origin: &'a State,
    artifacts: &'a Artifacts,
    /// With the number of codes that it was made for, which grows when the page deploys a contract.
    counter: Option<(usize, BranchCounter)>,
    /// The last count, with the number of edges that it was made for.
    branches: Option<(usize, (usize, usize))>,
    timeline: Timeline,
    bar: Option<ProgressBar>,
    started: Instant,
    last_line: Instant,
}

/// Tells of each error and warning as it is found.
pub struct Herald<'a> {
    oracles: &'a Oracles,
    silences: &'a [Silence],
    baseline: Option<&'a Baseline>,
    told: BTreeSet<String>,
}

impl<'a> Progress<'a> {
    pub fn new(origin: &'a State, artifacts: &'a Artifacts, started: Instant, may_redraw: bool) -> Self {
        let bar = may_redraw.then(|| live_line("{spinner:.cyan} {bar:12.green} {wide_msg}")).flatten();
        let timeline = Timeline::default();
        Self { origin, artifacts, counter: None, branches: None, timeline, bar, started, last_line: Instant::now() }
    }

    pub fn show(&mut self, Stats { actions, transactions }: Stats, coverage: &Coverage, findings: usize) {
        let (covered, all) = self.count_branches(coverage);
        let seconds = self.started.elapsed().as_secs_f64();
        self.timeline.record(Sample { seconds, branches: covered, def_use_pairs: coverage.def_use.len(), findings });
        let (findings, rate) = (counted(findings as u64, "finding"), actions as f64 / seconds);
        let figures = format!("{seconds:.0} s: {covered} of {all} branches, {findings}");
        if let Some(bar) = &self.bar {
            // The rate comes before what a narrow window cuts off.
            bar.set_message(format!("{figures}, {rate:.0} actions a second, {transactions} transactions"));
            bar.update(|state| {
                state.set_len(all.max(1) as u64);
                state.set_pos(covered as u64);
            });
        } else if self.last_line.elapsed() >= PLAIN_PERIOD {
            self.last_line = Instant::now();
            say(&format!("{figures}, {transactions} transactions, {actions} actions ({rate:.0} a second)"));
        }
    }

    pub fn end(self) -> Timeline {
        self.timeline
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

impl<'a> Herald<'a> {
    pub fn new(oracles: &'a Oracles, silences: &'a [Silence], baseline: Option<&'a Baseline>) -> Self {
        Self { oracles, silences, baseline, told: BTreeSet::new() }
    }

    /// Returns how many there are by now.
    pub fn tell(&mut self) -> usize {
        // Counting is cheap, and the findings come with their pictures.
        if self.oracles.failures() > self.told.len() {
            for finding in self.oracles.findings().iter().filter(|finding| finding.severity != Severity::Note) {
                if self.told.insert(finding.id.clone()) {
                    self.announce(finding);
                }
            }
        }
        self.told.len()
    }

    fn announce(&self, finding: &Finding) {
        let (words, style) = match finding.severity {
            _ if self.silences.iter().any(|silence| silence.covers(finding)) => ("Found silenced", FAINT),
            _ if self.baseline.is_some_and(|baseline| finding.ids().any(|id| baseline.has(id))) => {
                ("Found known", FAINT)
            }
            Severity::Error => ("Found error", BAD),
            _ => ("Found warning", DOUBTFUL),
        };
        let title = shortened(&one_line(&finding.title), MOST_TITLE_CHARACTERS);
        announce(words, style, &format!(" {} [{}]: {title}", finding.kind.name(), finding.id));
    }
}

/// Shows a terminal that `work` is going on.
pub fn during<T>(message: &'static str, work: impl FnOnce() -> T) -> T {
    let spinner = live_line("{spinner:.cyan} {msg}");
    if let Some(spinner) = &spinner {
        spinner.set_message(message);
        spinner.enable_steady_tick(Duration::from_millis(250));
    }
    work()
}

/// It is wiped when it is dropped.
fn live_line(template: &str) -> Option<ProgressBar> {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    keep_live(ProgressBar::hidden().with_style(style).with_finish(ProgressFinish::AndClear))
}

pub fn show_recognised(config: &Config) {
    if !config.recognised.is_empty() {
        say(&format!(
            "Recognised (`sungari init` writes it down):\n\n{}\n",
            sungari_project::indent(&config.recognised)
        ));
    }
}

pub fn warn(warnings: &[String]) {
    warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
}
