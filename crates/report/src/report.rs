//! Makes all outputs from a run.

use std::path::{Path, PathBuf};

use anyhow::Result;
use sungari_artifacts::Artifacts;

use crate::account::{Account, Silencing};
use crate::document::{self, Comparison, Document, SavedRelation, SavedStats};
use crate::folder::{Files, Folder, Written};
use crate::mapping::Mapping;
use crate::{
    Baseline, Run, command, corpus, def_use, finding_files, finding_text, html, junit, lcov, reason, sarif, stored,
    summary,
};

pub const PAGE: &str = "report.html";

/// The outputs of one run. The same run always gives the same bytes.
pub struct Report {
    pub(crate) document: Document,
    /// Those that are not made from the document: scenarios and pictures.
    pub(crate) files: Files,
}

/// What fails a run, besides its findings, and what does not.
#[derive(Default)]
pub struct Gates {
    pub baseline: Option<Baseline>,
    /// A percentage of the branches.
    pub fail_under: Option<f64>,
}

impl Report {
    pub fn new(mut run: Run, artifacts: &Artifacts) -> Self {
        run.relations.sort();
        run.relations.dedup();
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
            let replay = command::replay(&run.out.join(&account.scenario), project.as_deref());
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
            account.known = baseline.as_ref().is_some_and(|baseline| account.ids().any(|id| baseline.has(id)));
        }
        document.baseline = baseline.as_ref().map(|baseline| Comparison { gone: baseline.gone(&document.findings) });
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

    /// Keeps the files that `out` holds of a finding, unless this report has newer ones. Gives the one that replays it.
    pub fn keep_finding(&mut self, out: &Path, id: &str) -> Option<PathBuf> {
        let (name, files) = (finding_files::path_of(id), finding_files::stored(out, id));
        if files.is_empty() || self.files.contains_key(&name) {
            return None;
        }
        self.files.extend(files);
        Some(out.join(name))
    }

    pub fn write_to(&self, folder: &Folder) -> Result<Written> {
        let json = serde_json::to_string_pretty(&self.document)? + "\n";
        let reports = [
            (PAGE, html::render(&json, &self.document.findings, &self.files)),
            (stored::REPORT, json),
            (stored::LCOV, lcov::render(&self.document.coverage)),
            ("junit.xml", junit::render(&self.document)),
            ("report.sarif", sarif::render(&self.document)),
        ];
        let files = self.files.iter().map(|(name, content)| (name.as_str(), &content[..]));
        folder.replace(files.chain(reports.iter().map(|(name, text)| (*name, text.as_bytes()))).collect())
    }

    /// The closing text for a terminal, in colour. A short one has only what fails the run.
    pub fn summary(&self, is_short: bool) -> String {
        let document = &self.document;
        let text = if is_short {
            finding_text::short_list(document)
        } else {
            finding_text::list(document) + &summary::figures(document) + &summary::details(document)
        };
        text + &summary::gate(document)
    }
}
