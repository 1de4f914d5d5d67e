//! How the figures of a run grew.

use serde::{Deserialize, Serialize};

use crate::document::rounded;

const MOST_SAMPLES: usize = 400;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub seconds: f64,
    /// The sides of branches that were covered.
    pub branches: usize,
    pub def_use_pairs: usize,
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

    pub(crate) fn end(mut self, last: Sample) -> Vec<Sample> {
        self.push(last);
        self.0
    }

    fn push(&mut self, sample: Sample) {
        if self.0.len() >= MOST_SAMPLES {
            self.0 = self.0.iter().copied().step_by(2).collect();
        }
        self.0.push(Sample { seconds: rounded(sample.seconds), ..sample });
    }
}
