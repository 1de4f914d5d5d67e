//! The tracefile format of LCOV, as `man geninfo` gives it.

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::{SavedCoverage, SavedFile, Totals};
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
