//! Joins the outputs of several runs into those of one.

mod coverage;
mod inputs;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use self::inputs::Input;
use crate::account::Account;
use crate::document::{Document, SavedRelation, SavedStats, SavedTransform, VERSION};
use crate::folder::{Files, Folder};
use crate::timeline::Timeline;
use crate::{Report, command, corpus, def_use, disk, finding_files};

/// Gives the joined report, whose replay commands name `out`, and warnings.
pub fn merge(folders: &[PathBuf], out: &Folder) -> Result<(Report, Vec<String>)> {
    let mut warnings = Vec::new();
    let mut inputs = inputs::read(folders, out, &mut warnings)?;
    let (coverage, missed_branches) = coverage::join(&inputs)?;

    let mut files = scenarios(&inputs, &mut warnings)?;
    let project = inputs.iter().find_map(Input::project);
    let mut findings = Vec::new();
    for (folder, mut account) in best_findings(&mut inputs) {
        gather_files(&mut account, &folder, &mut files, &mut warnings);
        account.replay = command::replay(&out.path().join(&account.scenario), project.as_deref());
        findings.push(account);
    }
    findings.sort_by_key(|account| (account.severity, account.kind));
    gather_untried(&inputs, &findings, &mut files)?;

    let documents = || inputs.iter().map(|input| &input.document);
    let pairs = documents().flat_map(|document| &document.def_use);
    let def_use = def_use::gather(
        pairs.flat_map(|flow| flow.ids.iter().map(|id| (flow.writer.clone(), flow.reader.clone(), id.clone()))),
    );
    let sum = |figure: fn(&SavedStats) -> u64| documents().map(|it| figure(&it.stats)).fold(0, u64::saturating_add);
    let stats = SavedStats {
        actions: sum(|stats| stats.actions),
        transactions: sum(|stats| stats.transactions),
        // The first release counted its pairs, but did not keep them.
        def_use_pairs: documents()
            .map(|it| it.stats.def_use_pairs)
            .fold(def_use.iter().map(|flow| flow.pairs).sum(), usize::max),
        seconds: documents().map(|it| it.stats.seconds).fold(0.0, f64::max),
    };
    let union = |set: fn(&Document) -> &BTreeSet<String>| documents().flat_map(set).cloned().collect();
    let strategies: BTreeSet<&str> = documents().flat_map(|it| it.strategy.split('+')).collect();
    let mut uncalled_functions: BTreeSet<String> = union(|it| &it.uncalled_functions);
    uncalled_functions.retain(|name| documents().all(|it| it.uncalled_functions.contains(name)));

    let mut document = Document {
        version: VERSION,
        app: documents().map(|it| it.app.clone()).find(|app| !app.is_empty()).unwrap_or_default(),
        project,
        seed: documents().next().map_or(0, |it| it.seed),
        strategy: Vec::from_iter(strategies).join("+"),
        shard: None,
        merged: inputs::runs(&inputs),
        stats,
        findings,
        baseline: None,
        fail_under: None,
        relations: best_relations(documents().flat_map(|it| &it.relations)),
        coverage,
        missed_branches,
        uncalled_functions,
        blocked_hosts: union(|it| &it.blocked_hosts),
        blocked_scripts: union(|it| &it.blocked_scripts),
        def_use,
        timeline: Vec::new(),
    };
    document.timeline = Timeline::highest(documents().flat_map(|it| &it.timeline)).end(&document);
    Ok((Report { document, files }, warnings))
}

fn scenarios(inputs: &[Input], warnings: &mut Vec<String>) -> Result<Files> {
    let (mut files, mut known) = (Files::new(), HashSet::new());
    for input in inputs {
        for name in corpus::names(&input.folder)? {
            match corpus::read(&input.folder.join(name)) {
                // Each shard has saved the scenarios of earlier runs again, under its own seed.
                Ok((scenario, _)) => {
                    files.extend(known.insert(scenario.actions.clone()).then(|| corpus::file(&scenario)))
                }
                Err(error) => warnings.push(format!("{error:#}")),
            }
        }
    }
    Ok(files)
}

/// Of those that share an id, the shortest of the gravest, with the folder that it is from.
fn best_findings(inputs: &mut [Input]) -> Vec<(PathBuf, Account)> {
    let mut by_id: BTreeMap<String, Vec<(PathBuf, Account)>> = BTreeMap::new();
    for Input { folder, document, .. } in inputs {
        for account in document.findings.drain(..) {
            let is_same = |(_, other): &(PathBuf, Account)| other.ids().any(|id| account.ids().any(|own| own == id));
            let id = by_id.iter().find(|(_, all)| all.iter().any(is_same)).map_or(&account.id, |(id, _)| id).clone();
            by_id.entry(id).or_default().push((folder.clone(), account));
        }
    }
    let best = by_id.into_values().filter_map(|mut all| {
        all.sort_by_key(|(_, account)| (account.severity, account.steps.len(), account.film.is_empty()));
        let also_in: BTreeSet<String> = all.iter_mut().flat_map(|(_, account)| account.also_in.drain(..)).collect();
        let silenced = all.iter_mut().find_map(|(_, account)| account.silenced.take());
        let location = all.iter_mut().find_map(|(_, account)| account.location.take());
        let mut other_ids: BTreeSet<String> = all.iter().flat_map(|(_, account)| account.ids()).cloned().collect();
        let (folder, best) = all.into_iter().next()?;
        other_ids.remove(&best.id);
        Some((
            folder,
            Account { other_ids, also_in: also_in.into_iter().collect(), silenced, location, known: false, ..best },
        ))
    });
    best.collect()
}

/// A finding whose files were lost on the way is still a finding.
fn gather_files(account: &mut Account, folder: &Path, files: &mut Files, warnings: &mut Vec<String>) {
    for name in account.files() {
        match fs::read(folder.join(name)) {
            Ok(content) => drop(files.insert(name.clone(), content)),
            Err(error) => warnings.push(format!("{} is left out ({})", folder.join(name).display(), error.kind())),
        }
    }
    account.screenshots.retain(|name| files.contains_key(name));
    account.film.retain(|still| files.contains_key(&still.picture));
}

/// A run keeps the files of an earlier finding that it did not get to try, though its report does not have it.
fn gather_untried(inputs: &[Input], findings: &[Account], files: &mut Files) -> Result<()> {
    for Input { folder, .. } in inputs {
        let names = disk::json_names(&folder.join(finding_files::FOLDER))?;
        let ids = names.iter().filter_map(|name| name.strip_suffix(".json"));
        let untried = ids.filter(|id| findings.iter().flat_map(Account::ids).all(|own| own != id));
        files.extend(untried.flat_map(|id| finding_files::stored(folder, id)));
    }
    Ok(())
}

/// Leaves out those of which another says the same and more.
fn best_relations<'a>(all: impl Iterator<Item = &'a SavedRelation>) -> Vec<SavedRelation> {
    let all = Vec::from_iter(all.collect::<BTreeSet<_>>());
    let ends = |it: &'a SavedRelation| (&it.field, &it.contract, &it.function, &it.argument);
    let says_less = |one: &SavedRelation, other: &SavedRelation| {
        one != other
            && (one.transform == SavedTransform::Unknown || one.transform == other.transform)
            && (one.floor.is_none() || one.floor == other.floor)
            && (one.ceiling.is_none() || one.ceiling == other.ceiling)
    };
    let groups = all.chunk_by(|one, other| ends(one) == ends(other));
    let best = groups.flat_map(|group| group.iter().filter(|one| !group.iter().any(|other| says_less(one, other))));
    best.map(|relation| (*relation).clone()).collect()
}
