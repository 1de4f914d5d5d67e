//! The tracefile format of LCOV, as `man geninfo` gives it.

use std::collections::BTreeSet;

use crate::tally::{FileTally, Tally, Totals};
use crate::text::inert;

pub fn render(tally: &Tally) -> String {
    // genhtml refuses a file that has no lines.
    let files = tally.files.iter().filter(|(_, file)| !file.statements.is_empty());
    files.flat_map(|(path, file)| record(path, file)).map(|line| line + "\n").collect()
}

fn record(path: &str, file: &FileTally) -> Vec<String> {
    let Totals { lines, branches, functions } = file.totals();
    let line_hits = file.lines();
    let mut record = vec!["TN:".to_owned(), format!("SF:{}", inert(path))];

    let mut names = BTreeSet::new();
    for function in file.functions.values() {
        let (line, mut name) = (function.line, inert(&function.name));
        // Readers tell functions apart by name alone, so an overload gets its line.
        if !names.insert(&function.name) {
            name = format!("{name}:{line}");
        }
        record.extend([format!("FN:{line},{name}"), format!("FNDA:{},{name}", function.hits)]);
    }
    record.extend([format!("FNF:{}", functions.total), format!("FNH:{}", functions.covered)]);

    for (block, branch) in file.branches.values().enumerate() {
        let has_run = line_hits[&branch.line] > 0;
        for (number, side) in branch.sides.iter().enumerate() {
            let hits = if has_run || side.hits > 0 { side.hits.to_string() } else { "-".to_owned() };
            record.push(format!("BRDA:{},{block},{number},{hits}", branch.line));
        }
    }
    record.extend([format!("BRF:{}", branches.total), format!("BRH:{}", branches.covered)]);

    record.extend(line_hits.iter().map(|(line, hits)| format!("DA:{line},{hits}")));
    record.extend([format!("LF:{}", lines.total), format!("LH:{}", lines.covered), "end_of_record".to_owned()]);
    record
}
