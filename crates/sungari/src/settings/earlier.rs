//! What earlier runs have left in the output folder.

use std::fs;
use std::path::Path;

use sungari_model::{Case, Scenario};
use sungari_report::{Replay, SavedFinding};

use crate::terminal::say;

#[derive(Default)]
pub struct Earlier {
    pub corpus: Vec<Scenario>,
    pub findings: Vec<(SavedFinding, Case)>,
}

impl Earlier {
    /// A file that cannot be read is named and passed over, since the run can do without it.
    pub fn read(out: &Path) -> Self {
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
