//! The findings that a team knows of, as a file for its repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::{fs, mem};

use anyhow::{Context, Result};
use sungari_model::{Kind, Severity};

use crate::account::Account;
use crate::document::KnownFinding;
use crate::text::{inert, one_line, shortened};
use crate::{disk, stored};

const HEADER: &str = "# Findings that do not fail `sungari run --baseline FILE`, one a line: kind, id, and any text.
# `sungari baseline` adds to it, and keeps your comments.

";
const MOST_TITLE_CHARACTERS: usize = 160;

#[derive(Debug, Default)]
pub struct Baseline {
    /// What comes before the first finding and its comments, and after the last.
    head: String,
    tail: String,
    /// By id, each with its line and the comments above that.
    entries: BTreeMap<String, (KnownFinding, String)>,
    has_carriage_returns: bool,
}

/// What an update did, in numbers of findings.
#[derive(Debug, PartialEq, Eq)]
pub struct Update {
    pub added: usize,
    /// Those that the run did not show.
    pub gone: usize,
    pub total: usize,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let text = fs::read_to_string(path).with_context(|| {
            format!("cannot read the baseline {name}; `sungari baseline` writes one from a run's outputs")
        })?;
        let mut baseline = Self { has_carriage_returns: text.contains("\r\n"), ..Self::default() };
        let mut above = String::new();
        for (line, number) in
            text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n").lines().zip(1..)
        {
            above += &format!("{line}\n");
            if line.trim().is_empty() && baseline.entries.is_empty() {
                baseline.head += &mem::take(&mut above);
            } else if !line.trim().is_empty() && !line.trim_start().starts_with('#') {
                let finding = parse(line).with_context(|| {
                    format!("{name}:{number}: write a finding's kind and its id, such as `stale-ui 1a2b3c4d`, or start the line with #")
                })?;
                // A merge of two branches may list a finding twice.
                let (_, lines) = baseline.entries.entry(finding.id.clone()).or_insert((finding, String::new()));
                *lines += &mem::take(&mut above);
            }
        }
        if !baseline.entries.is_empty() {
            baseline.tail = above;
        } else if !above.is_empty() {
            // Without the gap, it would go with whichever finding is added below it.
            baseline.head += &(above + "\n");
        }
        Ok(baseline)
    }

    /// Adds the errors and warnings of the output folder `out` to the file. A run can miss a bug that is still there,
    /// so those that it did not show go only with `prunes`.
    pub fn update(path: &Path, out: &Path, prunes: bool) -> Result<Update> {
        let (document, _) = stored::read(out)?;
        let mut baseline =
            if path.exists() { Self::read(path)? } else { Self { head: HEADER.into(), ..Self::default() } };
        let shown: BTreeSet<&String> = document.findings.iter().flat_map(Account::ids).collect();
        let gone = baseline.entries.keys().filter(|id| !shown.contains(id)).count();
        baseline.entries.retain(|id, _| !prunes || shown.contains(id));
        let before = baseline.entries.len();
        for account in document.findings.iter().filter(|it| it.severity != Severity::Note && it.silenced.is_none()) {
            let (id, kind, title) = (account.id.clone(), account.kind, one_line(&account.title));
            let line = inert(&format!("{} {id} {}", kind.name(), shortened(&title, MOST_TITLE_CHARACTERS))) + "\n";
            baseline.entries.entry(id.clone()).or_insert((KnownFinding { id, kind, title }, line));
        }
        // A link stays one.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        disk::write_whole(&target, &baseline.render()).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Update { added: baseline.entries.len() - before, gone, total: baseline.entries.len() })
    }

    pub fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &KnownFinding> {
        self.entries.values().map(|(finding, _)| finding)
    }

    fn render(&self) -> String {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_by_key(|(finding, _)| finding.kind.name());
        let text = entries.into_iter().fold(self.head.clone(), |text, (_, lines)| text + lines) + &self.tail;
        if self.has_carriage_returns { text.replace('\n', "\r\n") } else { text }
    }
}

fn parse(line: &str) -> Option<KnownFinding> {
    let mut words = line.split_whitespace();
    let (kind, id) = (words.next()?, words.next()?.to_ascii_lowercase());
    let kind = *Kind::ALL.iter().find(|it| it.name() == kind)?;
    let title = words.collect::<Vec<_>>().join(" ");
    id.chars().all(|digit| digit.is_ascii_hexdigit()).then_some(KnownFinding { id, kind, title })
}
