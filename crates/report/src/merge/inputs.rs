//! The folders to be joined, and whether they hold each run once.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use sungari_model::Shard;

use crate::document::{Document, MergedRun};
use crate::folder::Folder;
use crate::lock::Lock;
use crate::stored;

const MOST_NAMED: usize = 8;

pub struct Input {
    pub folder: PathBuf,
    pub document: Document,
    /// One, unless it is itself a merge.
    runs: Vec<MergedRun>,
    _lock: Option<Lock>,
}

pub fn read(folders: &[PathBuf], out: &Folder, warnings: &mut Vec<String>) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for folder in folders {
        let is_out = folder.canonicalize().ok() == out.path().canonicalize().ok();
        let lock = (!is_out && folder.is_dir()).then(|| Lock::take(folder, File::try_lock_shared)).transpose()?;
        let (mut document, id) = stored::read(folder)?;
        stored::complete(&mut document, folder)?;
        let mut runs = document.merged.clone();
        if runs.is_empty() {
            runs.push(MergedRun { id, seed: document.seed, shard: document.shard.clone() });
        }
        inputs.push(Input { folder: folder.clone(), document, runs, _lock: lock });
    }
    inputs.sort_by_key(|input| Reverse(input.runs.len()));
    let mut seen = BTreeSet::new();
    inputs.retain(|input| {
        let (name, new) = (input.folder.display(), input.runs.iter().filter(|run| seen.insert(run.id.clone())).count());
        if new == 0 {
            let what = input.document.shard.as_ref().map_or("the run".to_owned(), |shard| format!("shard {shard}"));
            warnings.push(format!("{what} of {name} is given twice, and counts once"));
        } else if new < input.runs.len() {
            warnings.push(format!("some runs of {name} are given twice, and so are their hits and actions"));
        }
        new > 0
    });
    warnings.extend(check_shards(&runs(&inputs)));
    Ok(inputs)
}

pub fn runs(inputs: &[Input]) -> Vec<MergedRun> {
    let runs: BTreeSet<&MergedRun> = inputs.iter().flat_map(|input| &input.runs).collect();
    runs.into_iter().cloned().collect()
}

impl Input {
    /// The demo's copy moves with the folder that it is in.
    pub fn project(&self) -> Option<String> {
        let (project, demo) = (&self.document.project, self.folder.join("demo"));
        let is_demo = project.as_ref().is_none_or(|dir| dir.ends_with("/demo")) && demo.join("sungari.toml").is_file();
        if is_demo { Some(demo.to_string_lossy().into_owned()) } else { project.clone() }
    }
}

fn check_shards(runs: &[MergedRun]) -> Vec<String> {
    let mut splits: BTreeMap<u16, BTreeMap<u16, usize>> = BTreeMap::new();
    for Shard { index, count } in runs.iter().filter_map(|run| run.shard.as_ref()?.parse().ok()) {
        *splits.entry(count).or_default().entry(index).or_default() += 1;
    }
    let mut warnings = Vec::new();
    for (count, given) in splits {
        for (index, times) in given.iter().filter(|(_, times)| **times > 1) {
            let times = if *times == 2 { "twice".to_owned() } else { format!("{times} times") };
            warnings.push(format!("shard {index}/{count} is given {times}, by different runs, which all count"));
        }
        let missing = (1..=count).filter(|index| !given.contains_key(index)).map(|index| format!("{index}/{count}"));
        let named = missing.take(MOST_NAMED).collect::<Vec<_>>().join(", ");
        match usize::from(count) - given.len() {
            0 => {}
            1 => warnings.push(format!("shard {named} is missing")),
            2..=MOST_NAMED => warnings.push(format!("shards {named} are missing")),
            many => warnings.push(format!("shards {named} and {} more are missing", many - MOST_NAMED)),
        }
    }
    warnings
}
