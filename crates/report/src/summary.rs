//! The figures of a run, for a terminal, in colour.

use sungari_model::Blocked;

use crate::coverage::{Count, SavedCoverage};
use crate::document::Document;
use crate::reason::MissedBranch;
use crate::text::{BAD, DOUBTFUL, FAINT, GOOD, STRONG, counted, inert, paint, shortened};

const MOST_MISSED: usize = 3;
const MOST_CURED: usize = 4;
const MOST_LISTED: usize = 6;
const MOST_HOSTS: usize = 12;
const MOST_CONDITION_CHARACTERS: usize = 64;
const MOST_LINE_CHARACTERS: usize = 200;
const BAR_WIDTH: usize = 20;

pub fn figures(run: &Document) -> String {
    let how = match (run.merged.len(), &run.shard) {
        (0, None) => format!("seed {}", run.seed),
        (0, Some(shard)) => format!("seed {}, shard {shard}", run.seed),
        (count, _) => format!("{} merged", counted(count as u64, "run")),
    };
    let (actions, transactions) =
        (counted(run.stats.actions, "action"), counted(run.stats.transactions, "transaction"));
    let work = inert(&format!("{actions} and {transactions} in {:.1} s ({}, {how})", run.stats.seconds, run.strategy));
    let rows: String = coverage(&run.coverage).collect();
    format!("{work}\n\n{rows}  {:<15}{}\n", "Def-use pairs", run.stats.def_use_pairs)
}

pub fn details(run: &Document) -> String {
    let mut missed: Vec<&MissedBranch> = run.missed_branches.iter().filter(|branch| !branch.dependency).collect();
    missed.sort_by_key(|branch| branch.reason);
    let (uncalled, hosts) = (Vec::from_iter(&run.uncalled_functions), Vec::from_iter(&run.blocked_hosts));
    // A sentence does not name its contract, so two may be alike.
    let mut relations: Vec<_> = run.relations.iter().map(|relation| &relation.sentence).collect();
    relations.dedup();
    let mut text = section("Relations", &relations, MOST_LISTED, |sentence| row(sentence))
        + &section("Missed branches", &missed, MOST_MISSED, |branch| missed_branch(branch))
        + &section("Functions that no control calls", &uncalled, MOST_LISTED, |name| row(name))
        + &section("Blocked hosts", &hosts, MOST_HOSTS, |host| row(host));
    if !hosts.is_empty() {
        text += &row("If the page needs them, add to sungari.toml:");
        let blocked = Blocked { hosts: run.blocked_hosts.clone(), scripts: run.blocked_scripts.clone() };
        text.extend(blocked.cure(MOST_CURED).into_iter().map(|line| row(&format!("  {line}"))));
    }
    text
}

/// Empty unless coverage fails the run.
pub fn gate(run: &Document) -> String {
    run.shortfall().map(|shortfall| format!("\n{}\n", paint(BAD, &shortfall))).unwrap_or_default()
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
        let percent = covered.min(total).saturating_mul(100) / total;
        let filled = percent * BAR_WIDTH / 100;
        let colour = if percent >= 80 { GOOD } else { DOUBTFUL };
        let bar = paint(colour, &"█".repeat(filled)) + &paint(FAINT, &"░".repeat(BAR_WIDTH - filled));
        format!("  {name:<15}{bar} {percent:>3}%  {covered} of {total}{unit}\n")
    })
}

fn section<T>(title: &str, items: &[T], most: usize, show: impl Fn(&T) -> String) -> String {
    if items.is_empty() {
        return String::new();
    }
    let rest = (items.len() > most).then(|| row(&format!("and {} more in report.html", items.len() - most)));
    format!("\n{}\n", paint(STRONG, title)) + &items.iter().take(most).map(show).chain(rest).collect::<String>()
}

fn row(text: &str) -> String {
    format!("  {}\n", inert(&shortened(text, MOST_LINE_CHARACTERS)))
}

fn missed_branch(branch: &MissedBranch) -> String {
    let condition = shortened(&branch.condition, MOST_CONDITION_CHARACTERS);
    let outcome = match branch.side.as_str() {
        truth @ ("true" | "false") => format!("was never {truth}"),
        _ => "has a side that never ran".to_owned(),
    };
    row(&format!("{}:{}  `{condition}` {outcome}", branch.file, branch.line))
        + &row(&format!("  {}", branch.explanation))
}
