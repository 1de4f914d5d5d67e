//! What earlier runs have left in the output folder.

use std::path::Path;

use anyhow::Error;
use sungari_model::{Case, Scenario};
use sungari_report::{Replay, Report, SavedFinding};

use crate::demo;
use crate::terminal::say;

#[derive(Default)]
pub struct Earlier {
    pub corpus: Vec<Scenario>,
    pub findings: Vec<(SavedFinding, Case)>,
}

impl Earlier {
    /// A file that cannot be read is named and passed over, since the run can do without it.
    pub fn read(out: &Path, app: &str) -> Self {
        // A first run mostly follows the demo in one folder. Other names may differ only by where the project is.
        if sungari_report::app_of(out).is_some_and(|other| (other == demo::COPY) != (app == demo::COPY)) {
            return Self::default();
        }
        let warn = |error: &Error| say(&format!("warning: {error:#}"));
        let mut earlier = Self::default();
        for path in sungari_report::cases_in(out).inspect_err(warn).unwrap_or_default() {
            match sungari_report::read_finding(&path) {
                Ok(Replay { finding: Some(finding), case }) => earlier.findings.push((finding, case)),
                Ok(Replay { finding: None, case }) => earlier.corpus.push(case.scenario),
                Err(error) => warn(&error),
            }
        }
        let (scenarios, findings) = (earlier.corpus.len(), earlier.findings.len());
        if scenarios + findings > 0 {
            say(&format!(
                "Starting from {} (scenarios: {scenarios}, findings: {findings}); --fresh does not",
                out.display()
            ));
        }
        earlier
    }
}

/// Keeps the files of the findings that this run did not get to try, for the next one.
pub fn keep_untried(ids: &[String], out: &Path, report: &mut Report) {
    for file in ids.iter().filter_map(|id| report.keep_finding(out, id)) {
        say(&format!("warning: the run did not get to try {} again, so it stays", file.display()));
    }
}
