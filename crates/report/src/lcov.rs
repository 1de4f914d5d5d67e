//! The tracefile format of LCOV, as `man geninfo` gives it.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::coverage::{BranchHits, FunctionHits, SavedCoverage, SavedFile, Totals};
use crate::document::Document;
use crate::text::inert;

pub fn render(coverage: &SavedCoverage) -> String {
    // genhtml refuses a file that has no lines.
    let files = coverage.files.iter().filter(|file| !file.line_hits.is_empty());
    files.flat_map(record).map(|line| line + "\n").collect()
}

fn record(file: &SavedFile) -> Vec<String> {
    let Totals { lines, branches, functions } = file.totals;
    let line_hits: BTreeMap<usize, u64> = file.line_hits.iter().copied().collect();
    let mut record = vec!["TN:".to_owned(), format!("SF:{}", inert(&file.path))];

    let mut names = BTreeSet::new();
    for function in &file.function_hits {
        let (line, mut name) = (function.line, inert(&function.name));
        // Readers tell functions apart by name alone, so an overload gets its line.
        if !names.insert(&function.name) {
            name = format!("{name}:{line}");
        }
        record.extend([format!("FN:{line},{name}"), format!("FNDA:{},{name}", function.hits)]);
    }
    record.extend([format!("FNF:{}", functions.total), format!("FNH:{}", functions.covered)]);

    for (block, branch) in file.branch_hits.iter().enumerate() {
        let has_run = line_hits.get(&branch.line).is_some_and(|hits| *hits > 0);
        for (number, hits) in branch.hits.into_iter().enumerate() {
            let hits = if has_run || hits > 0 { hits.to_string() } else { "-".to_owned() };
            record.push(format!("BRDA:{},{block},{number},{hits}", branch.line));
        }
    }
    record.extend([format!("BRF:{}", branches.total), format!("BRH:{}", branches.covered)]);

    record.extend(line_hits.iter().map(|(line, hits)| format!("DA:{line},{hits}")));
    record.extend([format!("LF:{}", lines.total), format!("LH:{}", lines.covered), "end_of_record".to_owned()]);
    record
}

/// Gives the files of a report the hits that `text` has for them. None if the two do not agree.
pub fn restore(text: &str, document: &mut Document) -> Option<()> {
    let mut records = parse(text)?;
    let mut missed: BTreeMap<&String, VecDeque<_>> = BTreeMap::new();
    document.missed_branches.iter().for_each(|side| missed.entry(&side.file).or_default().push_back(side));
    for file in &mut document.coverage.files {
        let Some(mut record) = records.remove(&inert(&file.path)).map(SavedFile::counted) else {
            (file.totals.lines.total == 0).then_some(())?;
            continue;
        };
        (record.totals == file.totals).then_some(())?;
        // The report lists the missed sides in the same order, and has their text.
        for branch in &mut record.branch_hits {
            for _ in branch.hits.into_iter().filter(|hits| *hits == 0) {
                let side = missed.get_mut(&file.path)?.pop_front().filter(|side| side.line == branch.line)?;
                (branch.condition, branch.is_truth_known) = (side.condition.clone(), !side.side.ends_with("taken"));
            }
        }
        *file = SavedFile { path: file.path.clone(), dependency: file.dependency, ..record };
    }
    records.is_empty().then_some(())
}

/// Reads what `render` writes, by path.
fn parse(text: &str) -> Option<BTreeMap<String, SavedFile>> {
    let (mut files, mut file) = (BTreeMap::new(), SavedFile::default());
    for line in text.trim_start_matches('\u{feff}').lines() {
        let (tag, value) = line.split_once(':').unwrap_or((line, ""));
        match (tag, &value.split(',').collect::<Vec<_>>()[..]) {
            ("SF", _) => file.path = value.to_owned(),
            ("FN", [line, name]) => {
                let name = name.strip_suffix(&format!(":{line}")).unwrap_or(name).to_owned();
                file.function_hits.push(FunctionHits { name, line: line.parse().ok()?, hits: 0 });
            }
            ("FNDA", [hits, _]) => file.function_hits.last_mut()?.hits = hits.parse().ok()?,
            ("BRDA", [line, _, side, hits]) => {
                let hits = if *hits == "-" { 0 } else { hits.parse().ok()? };
                if *side == "0" {
                    let (line, condition) = (line.parse().ok()?, String::new());
                    file.branch_hits.push(BranchHits { line, condition, hits: [hits, 0], is_truth_known: true });
                } else {
                    file.branch_hits.last_mut()?.hits[1] = hits;
                }
            }
            ("DA", [line, hits]) => file.line_hits.push((line.parse().ok()?, hits.parse().ok()?)),
            ("end_of_record", _) => drop(files.insert(file.path.clone(), std::mem::take(&mut file))),
            ("TN" | "FNF" | "FNH" | "BRF" | "BRH" | "LF" | "LH", _) => {}
            _ => return None,
        }
    }
    Some(files)
}
