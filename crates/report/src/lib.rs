//! What a run leaves behind: `report.json`, `lcov.info`, the findings, the corpus and the closing summary.

mod account;
mod corpus;
mod coverage;
mod def_use;
mod document;
mod file;
mod finding_files;
mod finding_text;
mod html;
mod lcov;
mod mapping;
mod page_source;
mod reason;
mod summary;
mod tally;
mod text;
mod timeline;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use alloy_primitives::Bytes;
use anyhow::Result;
use sungari_artifacts::Artifacts;
use sungari_model::{Blocked, CodeId, Coverage, Edge, Finding, Miss, Relation, Scenario, Shard, Silence, Stats};

pub use corpus::{read_corpus, read_scenario};
pub use finding_files::{Replay, SavedFinding, read_finding};
pub use timeline::{Sample, Timeline};

use crate::account::{Account, Silencing};
use crate::document::{Document, SavedRelation, SavedStats};
use crate::mapping::Mapping;

/// The outputs of one run. The same run always gives the same bytes.
pub struct Report {
    document: Document,
    findings: Vec<Finding>,
    corpus: Vec<Scenario>,
}

/// All that a run found out.
#[derive(Default)]
pub struct Run {
    /// A name for titles.
    pub app: String,
    /// The project's folder and that of the outputs, as the replay commands name them.
    pub project: Option<PathBuf>,
    pub out: PathBuf,
    pub shard: Option<Shard>,
    pub timeline: Timeline,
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
        let mapping = Mapping::new(&run.codes, artifacts);
        let tally = mapping.tally(&run.coverage);
        let project = run.project.map(|dir| dir.to_string_lossy().into_owned());
        run.findings.sort_by_cached_key(|finding| (finding.severity, finding.kind, finding.id.clone()));
        let accounts = run.findings.iter().map(|finding| {
            let silence = run.silences.iter().find(|silence| silence.covers(finding));
            let silenced = silence.map(|silence| Silencing { reason: silence.reason.clone() });
            let account = Account::new(finding, artifacts, &run.codes, run.site.as_ref());
            let replay = finding_text::replay_command(&run.out.join(&account.scenario), project.as_deref());
            Account { silenced, replay, ..account }
        });
        let (findings, coverage): (Vec<_>, _) = (accounts.collect(), tally.saved());
        let (seconds, def_use_pairs) = (document::rounded(run.seconds), run.coverage.def_use.len());
        let branches = coverage.headline_branches().covered;
        let document = Document {
            version: document::VERSION,
            app: run.app,
            project,
            seed: run.seed,
            strategy: run.strategy,
            shard: run.shard.map(|shard| shard.to_string()),
            stats: SavedStats {
                actions: run.stats.actions,
                transactions: run.stats.transactions,
                def_use_pairs,
                seconds,
            },
            timeline: run.timeline.end(Sample { seconds, branches, def_use_pairs, findings: findings.len() }),
            findings,
            relations: run.relations.into_iter().map(SavedRelation::from).collect(),
            coverage,
            missed_branches: reason::missed_branches(&tally, &run.misses),
            uncalled_functions: run.uncalled.into_iter().collect(),
            blocked_hosts: run.blocked.hosts,
            blocked_scripts: run.blocked.scripts,
            def_use: def_use::flows(&run.coverage, &run.codes, artifacts),
        };
        Self { document, findings: run.findings, corpus: run.corpus }
    }

    /// Whether there is an error or a warning that is not silenced.
    pub fn has_failures(&self) -> bool {
        self.document.findings.iter().any(Account::is_failure)
    }

    /// Writes the outputs into the folder `out`, each file whole or not at all.
    pub fn write(&self, out: &Path) -> Result<()> {
        file::write(&out.join("lcov.info"), lcov::render(&self.document.coverage))?;
        finding_files::write(out, &self.findings)?;
        corpus::write(out, &self.corpus)?;
        let json = serde_json::to_string_pretty(&self.document)? + "\n";
        file::write(&out.join("report.html"), html::render(&json, &|path| fs::read(out.join(path)).ok()))?;
        file::write(&out.join("report.json"), json)
    }

    /// The closing text for a terminal. It ends with a line break.
    pub fn summary(&self) -> String {
        finding_text::list(&self.document.findings) + &summary::render(&self.document)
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
        let branches = self.0.tally(coverage).saved().headline_branches();
        (branches.covered, branches.total)
    }
}

fn sort_and_deduplicate<T: Ord>(items: &mut Vec<T>) {
    items.sort();
    items.dedup();
}
