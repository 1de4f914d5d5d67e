//! Adds up the coverage of runs on the same sources.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::Input;
use crate::coverage::{BranchHits, Count, FunctionHits, SavedCode, SavedCoverage, SavedFile};
use crate::reason::{self, MissedBranch};

const CURE: &str = "merge only runs of one commit of one project";

pub fn join(inputs: &[Input]) -> Result<(SavedCoverage, Vec<MissedBranch>)> {
    let mut files: BTreeMap<&str, Vec<(&Input, &SavedFile)>> = BTreeMap::new();
    let mut codes: BTreeMap<&str, Vec<&SavedCode>> = BTreeMap::new();
    let mut reasons = BTreeMap::new();
    for input in inputs {
        let (coverage, first) = (&input.document.coverage, &inputs[0]);
        let (own, others) = (subjects(coverage), subjects(&first.document.coverage));
        if !own.is_empty() && !others.is_empty() && own.is_disjoint(&others) {
            let (one, other) = (first.folder.display(), input.folder.display());
            bail!("{one} and {other} are of different sources, with no contract in common; {CURE}");
        }
        coverage.files.iter().for_each(|file| files.entry(&file.path).or_default().push((input, file)));
        coverage.bytecode.iter().for_each(|code| codes.entry(&code.code).or_default().push(code));
        for MissedBranch { file, line, condition, side, reason, explanation, .. } in &input.document.missed_branches {
            let best = reasons.entry((file, *line, condition, side.as_str())).or_insert((*reason, explanation));
            *best = (*best).min((*reason, explanation));
        }
    }
    let files = files.into_values().map(join_file).collect::<Result<Vec<_>>>()?;
    let mut missed = Vec::new();
    for file in &files {
        for branch in &file.branch_hits {
            missed.extend(reason::missed_sides(&file.path, file.dependency, branch, |side| {
                let key = (&file.path, branch.line, &branch.condition, reason::side_name(branch, side));
                reasons.get(&key).map(|(reason, explanation)| (*reason, (*explanation).clone()))
            }));
        }
    }
    Ok((SavedCoverage::new(files, codes.values().map(|copies| join_code(copies)).collect()), missed))
}

/// What a run was about: the project's own files, and any code with no source.
fn subjects(coverage: &SavedCoverage) -> BTreeSet<&String> {
    let files = coverage.files.iter().filter(|file| !file.dependency).map(|file| &file.path);
    let has_own = files.clone().next().is_some();
    files.chain(coverage.bytecode.iter().filter(|_| !has_own).map(|code| &code.code)).collect()
}

fn join_file(mut copies: Vec<(&Input, &SavedFile)>) -> Result<SavedFile> {
    copies.sort_by_key(|(_, file)| file.source.is_empty());
    let (first_input, first) = copies[0];
    let (mut lines, mut branches) = (BTreeMap::<usize, u64>::new(), BTreeMap::<usize, Vec<BranchHits>>::new());
    let mut functions = BTreeMap::<(usize, &String), u64>::new();
    let add = |sum: &mut u64, hits: u64| *sum = sum.saturating_add(hits);
    for (input, file) in copies {
        if !is_same_source(first, file) {
            let (one, other) = (first_input.folder.display(), input.folder.display());
            bail!("{one} and {other} are of different sources: {} is not the same in both; {CURE}", file.path);
        }
        file.line_hits.iter().for_each(|(line, hits)| add(lines.entry(*line).or_default(), *hits));
        file.function_hits.iter().for_each(|it| add(functions.entry((it.line, &it.name)).or_default(), it.hits));
        for on_line in file.branch_hits.chunk_by(|one, other| one.line == other.line) {
            join_branches(branches.entry(on_line[0].line).or_default(), on_line);
        }
    }
    let functions = functions.into_iter().map(|((line, name), hits)| FunctionHits { name: name.clone(), line, hits });
    let file = SavedFile {
        path: first.path.clone(),
        dependency: first.dependency,
        totals: first.totals,
        source: first.source.clone(),
        line_hits: lines.into_iter().collect(),
        branch_hits: branches.into_values().flatten().collect(),
        function_hits: functions.collect(),
    };
    // The first release left a file that has no statements out of lcov.info, so only its totals are known.
    Ok(if file.source.is_empty() && file.line_hits.is_empty() { file } else { file.counted() })
}

/// The first release kept no text. What it did keep must then agree.
fn is_same_source(one: &SavedFile, other: &SavedFile) -> bool {
    if !one.source.is_empty() && !other.source.is_empty() {
        return one.source.lines().eq(other.source.lines());
    }
    // A run lists more functions than another if its page deployed a contract.
    let functions =
        |file: &SavedFile| BTreeSet::from_iter(file.function_hits.iter().map(|it| (it.line, it.name.clone())));
    let (own, others) = (functions(one), functions(other));
    if own != others {
        return own.is_subset(&others) || others.is_subset(&own);
    }
    let agree = |(one, other): (&BranchHits, &BranchHits)| one.line == other.line && is_same_condition(one, other);
    one.line_hits.iter().map(|(line, _)| line).eq(other.line_hits.iter().map(|(line, _)| line))
        && one.branch_hits.len() == other.branch_hits.len()
        && one.branch_hits.iter().zip(&other.branch_hits).all(agree)
}

fn is_same_condition(one: &BranchHits, other: &BranchHits) -> bool {
    one.condition.is_empty() || other.condition.is_empty() || one.condition == other.condition
}

/// Pairs the conditions of one line in their order.
fn join_branches(sums: &mut Vec<BranchHits>, branches: &[BranchHits]) {
    let mut from = 0;
    for branch in branches {
        let Some(offset) = sums[from..].iter().position(|sum| is_same_condition(sum, branch)) else {
            sums.insert(from, branch.clone());
            from += 1;
            continue;
        };
        let sum = &mut sums[from + offset];
        from += offset + 1;
        if sum.condition.is_empty() {
            (sum.condition, sum.is_truth_known) = (branch.condition.clone(), branch.is_truth_known);
        }
        // Sides that cannot be told apart say nothing about which of the true and the false side ran.
        if branch.condition.is_empty() || branch.is_truth_known == sum.is_truth_known {
            sum.hits = [0, 1].map(|side| sum.hits[side].saturating_add(branch.hits[side]));
        } else if branch.is_truth_known {
            *sum = branch.clone();
        }
    }
}

fn join_code(copies: &[&SavedCode]) -> SavedCode {
    let union = |set: fn(&SavedCode) -> &BTreeSet<u32>| copies.iter().flat_map(|code| set(code)).copied().collect();
    let (jumps, taken, not_taken) = (union(|it| &it.jumps), union(|it| &it.taken), union(|it| &it.not_taken));
    let code = SavedCode { jumps, taken, not_taken, ..copies[0].clone() };
    // The first release counted its edges, but did not keep them.
    let most = |sum: Count, copy: &&SavedCode| Count {
        covered: sum.covered.max(copy.edges.covered),
        total: sum.total.max(copy.edges.total),
    };
    SavedCode { edges: copies.iter().fold(code.count(), most), ..code }
}
