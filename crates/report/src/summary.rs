//! The figures of a run, for a terminal.

use crate::Report;
use crate::reason::MissedBranch;
use crate::tally::{Count, Tally};
use crate::text::{counted, inert, shortened};

const MOST_MISSED: usize = 5;
const MOST_CURED: usize = 4;
const MOST_LISTED: usize = 12;
const MOST_CONDITION_CHARACTERS: usize = 64;
const MOST_LINE_CHARACTERS: usize = 200;
const BAR_WIDTH: usize = 20;

pub fn render(Report { run, tally, missed, .. }: &Report) -> String {
    let mut lines = vec![
        format!(
            "{} and {} in {:.1} s ({}, seed {})",
            counted(run.stats.actions, "action"),
            counted(run.stats.transactions, "transaction"),
            run.seconds,
            run.strategy,
            run.seed
        ),
        String::new(),
    ];
    lines.extend(coverage(tally));
    lines.push(format!("  {:<15}{}", "Def-use pairs", run.coverage.def_use.len()));

    let mut missed: Vec<&MissedBranch> = missed.iter().filter(|branch| !branch.dependency).collect();
    missed.sort_by_key(|branch| branch.rank);
    lines.extend(section("Relations", &run.relations, MOST_LISTED, |relation| vec![relation.to_string()]));
    lines.extend(section("Missed branches", &missed, MOST_MISSED, |branch| missed_branch(branch)));
    lines.extend(section("Functions that no control calls", &run.uncalled, MOST_LISTED, |name| vec![name.clone()]));
    let hosts = Vec::from_iter(&run.blocked.hosts);
    lines.extend(section("Blocked hosts", &hosts, MOST_LISTED, |host| vec![host.to_string()]));
    if !hosts.is_empty() {
        lines.push("  If the page needs them, add to sungari.toml:".to_owned());
        lines.extend(run.blocked.cure(MOST_CURED).into_iter().map(|line| format!("    {line}")));
    }
    lines.iter().map(|line| inert(&shortened(line, MOST_LINE_CHARACTERS)) + "\n").collect()
}

fn coverage(tally: &Tally) -> impl Iterator<Item = String> {
    let (own, dependencies) = (tally.totals(false), tally.totals(true));
    let rows = [
        ("Lines", own.lines, ""),
        ("Branches", own.branches, ""),
        ("Dependencies", dependencies.lines, " lines"),
        ("No source", tally.bytecode_edges(), " branches in bytecode"),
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
    let outcome = match branch.side {
        truth @ ("true" | "false") => format!("was never {truth}"),
        _ => "has a side that never ran".to_owned(),
    };
    vec![format!("{}:{}  `{condition}` {outcome}", branch.file, branch.line), format!("  {}", branch.explanation)]
}
