//! What a run leaves behind: the reports, the findings, the corpus and the closing summary.

mod account;
mod baseline;
mod corpus;
mod coverage;
mod def_use;
mod document;
mod finding_files;
mod finding_text;
mod folder;
mod html;
mod junit;
mod lcov;
mod location;
mod mapping;
mod merge;
mod page_source;
mod reason;
mod sarif;
mod stored;
mod summary;
mod tally;
pub mod text;
mod timeline;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use alloy_primitives::Bytes;
use anyhow::Result;
use sungari_artifacts::Artifacts;
use sungari_model::{Blocked, CodeId, Coverage, Edge, Finding, Miss, Relation, Scenario, Shard, Silence, Stats};

pub use baseline::{Baseline, Update};
pub use corpus::{read_corpus, read_scenario};
pub use finding_files::{Replay, SavedFinding, read_finding};
pub use folder::{Folder, Written};
pub use location::Repository;
pub use merge::merge;
pub use stored::app_of;
pub use timeline::{Sample, Timeline};

use crate::account::{Account, Silencing};
use crate::document::{Comparison, Document, SavedRelation, SavedStats};
use crate::folder::Files;
use crate::mapping::Mapping;

pub const PAGE: &str = "report.html";

/// The outputs of one run. The same run always gives the same bytes.
pub struct Report {
    document: Document,
    /// Those that are not made from the document: scenarios and pictures.
    files: Files,
}

/// What fails a run, besides its findings, and what does not.
#[derive(Default)]
pub struct Gates {
    pub baseline: Option<Baseline>,
    /// A percentage of the branches.
    pub fail_under: Option<f64>,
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
    /// The scratch copy in which the page was built.
    pub copy: Option<PathBuf>,
    /// Without it, findings get no location.
    pub repository: Option<Repository>,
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
            let mut account = Account::new(finding, artifacts, &run.codes, run.site.as_ref());
            if let Some((source, copy)) = account.page_source.as_mut().zip(run.copy.as_deref()) {
                source.leave(copy);
            }
            let replay = finding_text::replay_command(&run.out.join(&account.scenario), project.as_deref());
            let location = run.repository.as_ref().and_then(|repository| repository.locate(&account));
            Account { silenced, replay, location, ..account }
        });
        let (findings, coverage): (Vec<_>, _) = (accounts.collect(), tally.saved());
        let (seconds, def_use_pairs) = (document::rounded(run.seconds), run.coverage.def_use.len());
        let mut document = Document {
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
            timeline: Vec::new(),
            merged: Vec::new(),
            baseline: None,
            fail_under: None,
            findings,
            relations: run.relations.into_iter().map(SavedRelation::from).collect(),
            coverage,
            missed_branches: reason::missed_branches(&tally, &run.misses),
            uncalled_functions: run.uncalled.into_iter().collect(),
            blocked_hosts: run.blocked.hosts,
            blocked_scripts: run.blocked.scripts,
            def_use: def_use::flows(&run.coverage, &run.codes, artifacts),
        };
        document.timeline = run.timeline.end(&document);
        let files = run.findings.iter().flat_map(finding_files::files).chain(run.corpus.iter().map(corpus::file));
        Self { document, files: files.collect() }
    }

    pub fn apply(&mut self, Gates { baseline, fail_under }: &Gates) {
        let document = &mut self.document;
        for account in &mut document.findings {
            account.known = baseline.as_ref().is_some_and(|baseline| baseline.has(&account.id));
        }
        let shown: BTreeSet<&String> = document.findings.iter().map(|account| &account.id).collect();
        let gone =
            |baseline: &Baseline| baseline.findings().filter(|known| !shown.contains(&known.id)).cloned().collect();
        document.baseline = baseline.as_ref().map(|baseline| Comparison { gone: gone(baseline) });
        document.fail_under = *fail_under;
    }

    /// Whether there is an error or a warning that is neither silenced nor known, or too little coverage.
    pub fn has_failures(&self) -> bool {
        self.document.findings.iter().any(Account::is_failure) || self.document.shortfall().is_some()
    }

    /// Adds a file to those that are written, by its path relative to the report.
    pub fn attach(&mut self, path: String, content: Vec<u8>) {
        self.files.insert(path, content);
    }

    pub fn write(&self, out: &Path) -> Result<Written> {
        self.write_to(&Folder::open(out)?)
    }

    pub fn write_to(&self, folder: &Folder) -> Result<Written> {
        let json = serde_json::to_string_pretty(&self.document)? + "\n";
        let reports = [
            (PAGE, html::render(&json, &|path| self.files.get(path).cloned())),
            (stored::REPORT, json),
            (stored::LCOV, lcov::render(&self.document.coverage)),
            ("junit.xml", junit::render(&self.document)),
            ("report.sarif", sarif::render(&self.document)),
        ];
        let files = self.files.iter().map(|(name, content)| (name.as_str(), &content[..]));
        folder.replace(files.chain(reports.iter().map(|(name, text)| (*name, text.as_bytes()))).collect())
    }

    /// The closing text for a terminal, in colour. A short one has only what fails the run.
    pub fn coloured_summary(&self, is_short: bool) -> String {
        let document = &self.document;
        let text = if is_short {
            finding_text::short_list(document)
        } else {
            finding_text::list(document) + &summary::figures(document) + &summary::details(document)
        };
        text + &summary::gate(document)
    }

    /// The closing text, with no colour. It ends with a line break.
    pub fn summary(&self) -> String {
        text::plain(&self.coloured_summary(false))
    }
}

/// One finding as the summary tells it, less the replay command. It ends with a line break.
pub fn describe_finding(finding: &Finding, artifacts: &Artifacts, codes: &[RunCode], site: Option<&Site>) -> String {
    text::plain(&finding_text::in_full(&Account::new(finding, artifacts, codes, site)))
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
