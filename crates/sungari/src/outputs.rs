//! How `run`, `demo` and `merge` end, and the commands that work on outputs alone.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use sungari_report::text::counted;
use sungari_report::{Baseline, Folder, Gates, PAGE, Report, Update, Written};

use crate::arguments::{BaselineOptions, Ending, MergeOptions};
use crate::limit::Limit;
use crate::terminal::{hush, print, say};

const MOST_NAMED: usize = 5;

/// It is opened before the work, so that a bad baseline or a folder in use costs no time.
pub struct Destination {
    pub folder: Folder,
    pub gates: Gates,
    is_quiet: bool,
}

impl Destination {
    pub fn open(out: &Path, ending: &Ending) -> Result<Self> {
        if ending.quiet {
            hush();
        }
        let baseline = ending.baseline.as_deref().map(Baseline::read).transpose()?;
        let gates = Gates { baseline, fail_under: ending.fail_under };
        Ok(Self { folder: Folder::open(out)?, gates, is_quiet: ending.quiet })
    }

    /// Writes the outputs, prints the summary even if that fails, and returns whether the DApp has failed.
    pub fn deliver(&self, mut report: Report) -> Result<bool> {
        report.apply(&self.gates);
        let written = report.write_to(&self.folder);
        let printed = print(&report.summary(self.is_quiet));
        let Written { renamed, left_out } = written?;
        let path = |name: &str| self.folder.path().join(name).display().to_string();
        for (name, other) in &renamed {
            say(&format!("warning: {} is not Sungari's, so it stays, and Sungari's is {}", path(name), path(other)));
        }
        for name in left_out.iter().take(MOST_NAMED) {
            say(&format!("Kept your version of {}", path(name)));
        }
        let page = renamed.get(PAGE).map_or(PAGE, String::as_str);
        say(&format!("\nWrote {}. Open {} to see it all.", self.folder.path().display(), path(page)));
        printed.map(|()| report.has_failures())
    }
}

pub fn merge(options: &MergeOptions, started: Instant) -> Result<bool> {
    // With it, a first signal lets the writing end.
    Limit::new(None, started)?;
    let destination = Destination::open(&options.out, &options.ending)?;
    let (report, warnings) = sungari_report::merge(&options.folders, &destination.folder)?;
    let has_failed = destination.deliver(report);
    warnings.iter().for_each(|warning| say(&format!("warning: {warning}")));
    has_failed
}

pub fn baseline(BaselineOptions { out, file, prune }: &BaselineOptions) -> Result<()> {
    let Update { added, gone, total } = Baseline::update(file, out, *prune)?;
    let rest = match (gone, prune) {
        (0, _) => String::new(),
        (_, true) => format!(", {gone} removed"),
        (_, false) => format!(", {gone} kept that the run did not show (--prune removes them)"),
    };
    print(&format!("{} has {}: {added} added{rest}\n", file.display(), counted(total as u64, "finding")))
}
