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
    /// By their first ids.
    entries: BTreeMap<String, Entry>,
    has_carriage_returns: bool,
}

#[derive(Debug)]
struct Entry {
    finding: KnownFinding,
    ids: BTreeSet<String>,
    /// Its line, and the comments above that.
    lines: String,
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
                let entry = Entry::parse(line).with_context(|| {
                    format!("{name}:{number}: write a finding's kind and its id, such as `stale-ui 1a2b3c4d`, or start the line with #")
                })?;
                // A merge of two branches may list a finding twice.
                let ids = entry.ids.clone();
                let kept = baseline.entries.entry(entry.finding.id.clone()).or_insert(entry);
                kept.ids.extend(ids);
                kept.lines += &mem::take(&mut above);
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
        let gone = baseline.gone(&document.findings);
        for finding in gone.iter().filter(|_| prunes) {
            baseline.entries.remove(&finding.id);
        }
        let before = baseline.entries.len();
        for account in document.findings.iter().filter(|it| it.severity != Severity::Note && it.silenced.is_none()) {
            let (id, kind, title) = (account.id.clone(), account.kind, one_line(&account.title));
            let ids: Vec<_> = account.ids().cloned().collect();
            let line = format!("{} {} {}", kind.name(), ids.join(","), shortened(&title, MOST_TITLE_CHARACTERS));
            let (ids, lines) = (ids.into_iter().collect(), inert(&line) + "\n");
            baseline.entries.entry(id.clone()).or_insert(Entry {
                finding: KnownFinding { id, kind, title },
                ids,
                lines,
            });
        }
        // A link stays one.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        disk::write_whole(&target, &baseline.render()).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Update { added: baseline.entries.len() - before, gone: gone.len(), total: baseline.entries.len() })
    }

    pub fn has(&self, id: &str) -> bool {
        self.entries.values().any(|entry| entry.ids.contains(id))
    }

    /// Those that are none of a run's findings.
    pub(crate) fn gone(&self, findings: &[Account]) -> Vec<KnownFinding> {
        let shown: BTreeSet<String> = findings.iter().flat_map(Account::ids).cloned().collect();
        let gone = self.entries.values().filter(|entry| entry.ids.is_disjoint(&shown));
        gone.map(|entry| entry.finding.clone()).collect()
    }

    fn render(&self) -> String {
        let mut entries = Vec::from_iter(self.entries.values());
        entries.sort_by_key(|entry| entry.finding.kind.name());
        let text = entries.into_iter().fold(self.head.clone(), |text, entry| text + &entry.lines) + &self.tail;
        if self.has_carriage_returns { text.replace('\n', "\r\n") } else { text }
    }
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let (kind, listed) = (words.next()?, words.next()?.to_ascii_lowercase());
        let kind = *Kind::ALL.iter().find(|it| it.name() == kind)?;
        let title = words.collect::<Vec<_>>().join(" ");
        let ids: Vec<_> = listed.split_terminator(',').map(str::to_owned).collect();
        let finding = KnownFinding { id: ids.first()?.clone(), kind, title };
        let is_id = |id: &String| !id.is_empty() && id.chars().all(|digit| digit.is_ascii_hexdigit());
        ids.iter().all(is_id).then(|| Self { finding, ids: ids.into_iter().collect(), lines: String::new() })
    }
}
