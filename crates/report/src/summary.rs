//! The figures of a run, for a terminal.

use sungari_model::Blocked;

use crate::coverage::{Count, SavedCoverage};
use crate::document::Document;
use crate::reason::MissedBranch;
use crate::text::{counted, inert, shortened};

const MOST_MISSED: usize = 5;
const MOST_CURED: usize = 4;
const MOST_LISTED: usize = 12;
const MOST_CONDITION_CHARACTERS: usize = 64;
const MOST_LINE_CHARACTERS: usize = 200;
const BAR_WIDTH: usize = 20;

pub fn render(run: &Document) -> String {
    let mut lines = vec![
        format!(
            "{} and {} in {:.1} s ({}, seed {})",
            counted(run.stats.actions, "action"),
            counted(run.stats.transactions, "transaction"),
            run.stats.seconds,
            run.strategy,
            run.seed
        ),
        String::new(),
    ];
    lines.extend(coverage(&run.coverage));
    lines.push(format!("  {:<15}{}", "Def-use pairs", run.stats.def_use_pairs));

    let mut missed: Vec<&MissedBranch> = run.missed_branches.iter().filter(|branch| !branch.dependency).collect();
    missed.sort_by_key(|branch| branch.reason);
    lines.extend(section("Relations", &run.relations, MOST_LISTED, |relation| vec![relation.sentence.clone()]));
    lines.extend(section("Missed branches", &missed, MOST_MISSED, |branch| missed_branch(branch)));
    lines.extend(section(
        "Functions that no control calls",
        &Vec::from_iter(&run.uncalled_functions),
        MOST_LISTED,
        |name| vec![name.to_string()],
    ));
    let hosts = Vec::from_iter(&run.blocked_hosts);
    lines.extend(section("Blocked hosts", &hosts, MOST_LISTED, |host| vec![host.to_string()]));
    if !hosts.is_empty() {
        lines.push("  If the page needs them, add to sungari.toml:".to_owned());
        let blocked = Blocked { hosts: run.blocked_hosts.clone(), scripts: run.blocked_scripts.clone() };
        lines.extend(blocked.cure(MOST_CURED).into_iter().map(|line| format!("    {line}")));
    }
    lines.iter().map(|line| inert(&shortened(line, MOST_LINE_CHARACTERS)) + "\n").collect()
}

fn coverage(coverage: &SavedCoverage) -> impl Iterator<Item = String> {
    let (own, dependencies) = (coverage.own, coverage.dependencies);
    let rows = [
        ("Lines", own.lines, ""),
        ("Branches", own.branches, ""),
        ("Dependencies", dependencies.lines, " lines"),
        ("No source", coverage.bytecode_edges(), " branches in bytecode"),
    ];
    rows.into_iter().filter(|(_, count, _)| count.total > 0).map(|(name, Count { covered, total }, unit)| {
        // Rounded down, so that only full coverage looks full.
        let filled = covered * BAR_WIDTH / total;
        let bar = "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled);
        format!("  {name:<15}{bar} {:>3}%  {covered} of {total}{unit}", covered * 100 / total)
    })
}

fn section<T>(title: &str, items: &[T], most: usize, show: impl Fn(&T) -> Vec<String>) -> Vec<String> {
    if items.is_empty() {
        return Vec::new();
    }
    let rest = (items.len() > most).then(|| format!("and {} more in report.json", items.len() - most));
    let lines = items.iter().take(most).flat_map(show).chain(rest).map(|line| format!("  {line}"));
    [String::new(), title.to_owned()].into_iter().chain(lines).collect()
}

fn missed_branch(branch: &MissedBranch) -> Vec<String> {
    let condition = shortened(&branch.condition, MOST_CONDITION_CHARACTERS);
    let outcome = match branch.side.as_str() {
        truth @ ("true" | "false") => format!("was never {truth}"),
        _ => "has a side that never ran".to_owned(),
    };
    vec![format!("{}:{}  `{condition}` {outcome}", branch.file, branch.line), format!("  {}", branch.explanation)]
}
