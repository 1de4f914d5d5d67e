//! What a run leaves behind: `report.json`, `lcov.info`, the findings, the corpus and the closing summary.

mod account;
mod corpus;
mod file;
mod finding_files;
mod finding_text;
mod json;
mod lcov;
mod mapping;
mod page_source;
mod reason;
mod summary;
mod tally;
mod text;

use std::collections::BTreeMap;
use std::path::Path;

use alloy_primitives::Bytes;
use anyhow::Result;
use sungari_artifacts::Artifacts;
use sungari_model::{Blocked, CodeId, Coverage, Edge, Finding, Miss, Relation, Scenario, Silence, Stats};

pub use corpus::{read_corpus, read_scenario};
pub use finding_files::{Replay, SavedFinding, read_finding};

use crate::account::{Account, Silencing};
use crate::mapping::Mapping;
use crate::reason::MissedBranch;
use crate::tally::Tally;

/// The outputs of one run. The same run always gives the same bytes.
pub struct Report {
    run: Run,
    tally: Tally,
    missed: Vec<MissedBranch>,
    accounts: Vec<Account>,
}

/// All that a run found out.
#[derive(Default)]
pub struct Run {
    pub seed: u64,
    pub strategy: String,
    pub stats: Stats,
    pub seconds: f64,
    pub coverage: Coverage,
    /// The DApp's deployed contracts, and all that the page ran.
    pub codes: Vec<RunCode>,
    pub relations: Vec<Relation>,
    /// An uncovered edge that is absent here is [`Miss::Behind`].
    pub misses: BTreeMap<Edge, Miss>,
    /// The state-changing functions that no control calls, such as `Game.pause()`.
    pub uncalled: Vec<String>,
    pub blocked: Blocked,
    pub corpus: Vec<Scenario>,
    pub findings: Vec<Finding>,
    pub silences: Vec<Silence>,
    /// Without it, a page's error is not followed through source maps.
    pub site: Option<Site>,
}

/// Reads a URL of the app.
pub type Site = Box<dyn Fn(&str) -> Option<Vec<u8>>>;

#[derive(Clone, Debug)]
pub struct RunCode {
    pub id: CodeId,
    pub bytes: Bytes,
    pub is_creation: bool,
}

impl Report {
    pub fn new(mut run: Run, artifacts: &Artifacts) -> Self {
        sort_and_deduplicate(&mut run.relations);
        sort_and_deduplicate(&mut run.uncalled);
        let tally = Mapping::new(&run.codes, artifacts).tally(&run.coverage);
        let missed = reason::missed_branches(&tally, &run.misses);
        run.findings.sort_by_cached_key(|finding| (finding.severity, finding.kind, finding.id.clone()));
        let accounts = run.findings.iter().map(|finding| {
            let silence = run.silences.iter().find(|silence| silence.covers(finding));
            let silenced = silence.map(|silence| Silencing { reason: silence.reason.clone() });
            Account { silenced, ..Account::new(finding, artifacts, &run.codes, run.site.as_ref()) }
        });
        Self { accounts: accounts.collect(), run, tally, missed }
    }

    /// Whether there is an error or a warning that is not silenced.
    pub fn has_failures(&self) -> bool {
        self.accounts.iter().any(Account::is_failure)
    }

    /// Writes the outputs into the folder `out`, each file whole or not at all.
    pub fn write(&self, out: &Path) -> Result<()> {
        file::write(&out.join("lcov.info"), lcov::render(&self.tally))?;
        finding_files::write(out, &self.run.findings)?;
        corpus::write(out, &self.run.corpus)?;
        file::write(&out.join("report.json"), json::render(self)?)
    }

    /// The closing text for a terminal. It ends with a line break. Its replay commands name the folders given.
    pub fn summary(&self, out: &Path, project: Option<&Path>) -> String {
        finding_text::list(&self.accounts, out, project) + &summary::render(self)
    }
}

/// One finding as the summary tells it, less the replay command. It ends with a line break.
pub fn describe_finding(finding: &Finding, artifacts: &Artifacts, codes: &[RunCode], site: Option<&Site>) -> String {
    finding_text::in_full(&Account::new(finding, artifacts, codes, site))
}

/// Counts branches for live progress, as the report's headline will.
pub struct BranchCounter(Mapping);

impl BranchCounter {
    pub fn new(codes: &[RunCode], artifacts: &Artifacts) -> Self {
        Self(Mapping::new(codes, artifacts))
    }

    /// The sides of branches that are covered, and that there are. It takes time in proportion to the sources.
    pub fn count(&self, coverage: &Coverage) -> (usize, usize) {
        let branches = self.0.tally(coverage).headline_branches();
        (branches.covered, branches.total)
    }
}

fn sort_and_deduplicate<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
