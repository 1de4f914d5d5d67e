//! What earlier runs have left in the output folder.

use std::fs;
use std::path::Path;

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
        let entries = ["corpus", "findings"].into_iter().flat_map(|folder| fs::read_dir(out.join(folder))).flatten();
        let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        let mut earlier = Self::default();
        for path in paths {
            match sungari_report::read_finding(&path) {
                Ok(Replay { finding: Some(finding), case }) => earlier.findings.push((finding, case)),
                Ok(Replay { finding: None, case }) => earlier.corpus.push(case.scenario),
                Err(error) => say(&format!("warning: {error:#}")),
            }
        }
        if let (scenarios @ 1.., findings) | (scenarios, findings @ 1..) =
            (earlier.corpus.len(), earlier.findings.len())
        {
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
    for name in ids.iter().map(|id| format!("findings/{id}.json")) {
        if let Ok(content) = fs::read(out.join(&name)) {
            say(&format!("warning: the run did not get to try {} again, so it stays", out.join(&name).display()));
            report.attach(name, content);
        }
    }
}
