//! How the figures of a run grew.

use serde::{Deserialize, Serialize};
use sungari_model::Severity;

use crate::document::{Document, rounded};

const MOST_SAMPLES: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub seconds: f64,
    /// The sides of branches that were covered.
    pub branches: usize,
    pub def_use_pairs: usize,
    /// Errors and warnings.
    pub findings: usize,
}

#[derive(Default)]
pub struct Timeline(Vec<Sample>);

impl Timeline {
    /// Keeps the sample if a figure has changed. When there are too many, every other one is dropped.
    pub fn record(&mut self, sample: Sample) {
        if self.0.last().is_none_or(|last| Sample { seconds: last.seconds, ..sample } != *last) {
            self.push(sample);
        }
    }

    /// At each time, the most that any of several runs had.
    pub(crate) fn highest<'a>(samples: impl Iterator<Item = &'a Sample>) -> Self {
        let mut samples = Vec::from_iter(samples);
        samples.sort_by(|one, other| one.seconds.total_cmp(&other.seconds));
        let (mut timeline, mut most) = (Self::default(), Sample::default());
        for sample in samples {
            most = Sample {
                seconds: sample.seconds,
                branches: most.branches.max(sample.branches),
                def_use_pairs: most.def_use_pairs.max(sample.def_use_pairs),
                findings: most.findings.max(sample.findings),
            };
            timeline.record(most);
        }
        timeline
    }

    /// The last sample has the figures of the report.
    pub(crate) fn end(mut self, Document { stats, coverage, findings, .. }: &Document) -> Vec<Sample> {
        let findings = findings.iter().filter(|account| account.severity != Severity::Note).count();
        let branches = coverage.headline_branches().covered;
        self.push(Sample { seconds: stats.seconds, branches, def_use_pairs: stats.def_use_pairs, findings });
        self.0
    }

    fn push(&mut self, sample: Sample) {
        if self.0.len() >= MOST_SAMPLES {
            self.0 = self.0.iter().copied().step_by(2).collect();
        }
        self.0.push(Sample { seconds: rounded(sample.seconds), ..sample });
    }
}
