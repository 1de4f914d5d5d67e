//! Keeps what the commands of a set-up did, to the chain and to the files, for as long as their inputs stay the same.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use sungari_node::{Journal, Node};

use crate::scratch::{self, Listing, Scratch};
use crate::{Config, environment};

const RECORD: &str = "record.json";
const FILES: &str = "files";

/// One project's entry. It holds the latest set-up only.
pub struct Cache {
    folder: PathBuf,
    inputs: u64,
    copy: PathBuf,
}

/// An entry whose commands are under way.
pub struct Draft {
    cache: Cache,
    before: Listing,
}

#[derive(Deserialize, Serialize)]
struct Record {
    inputs: u64,
    journal: Journal,
    written: Vec<PathBuf>,
    removed: Vec<PathBuf>,
}

pub fn cache_folder() -> PathBuf {
    let named = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    named.or_else(|| Some(env::home_dir()?.join(".cache"))).unwrap_or_else(env::temp_dir).join("sungari")
}

impl Cache {
    /// No command has run yet on `scratch` or on `node`.
    pub fn new(config: &Config, scratch: &Scratch, node: &Node) -> Self {
        let program = env::current_exe().and_then(fs::metadata).and_then(|program| program.modified()).ok();
        let chain = (node.chain().head().hash(), node.chain().time(), node.chain().settings().chain_id);
        let variables: BTreeMap<_, _> = environment::variables(&config.env).into_iter().collect();
        let inputs = (&scratch.originals, &config.recognised, config.app.is_some(), variables, chain, program);
        let folder = cache_folder().join("setups").join(format!("{:016x}", hash(&config.root)));
        Self { folder, inputs: hash(&inputs), copy: scratch.dir() }
    }

    /// Does what the set-up did last time, and returns whether the inputs allow that.
    pub fn restore(&self, node: &mut Node) -> Result<bool> {
        let record = fs::read(self.folder.join(RECORD)).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let is_whole = |record: &Record| record.written.iter().all(|file| self.folder.join(FILES).join(file).is_file());
        let Some(record) = record.filter(|record: &Record| record.inputs == self.inputs && is_whole(record)) else {
            return Ok(false);
        };
        let Some(replayed) = node.after(&record.journal) else { return Ok(false) };
        record.removed.iter().try_for_each(|file| fs::remove_file(self.copy.join(file)))?;
        copy_files(&record.written, &self.folder.join(FILES), &self.copy)
            .with_context(|| format!("cannot use the kept set-up; remove {}", self.folder.display()))?;
        *node = replayed;
        Ok(true)
    }

    /// Call it before the commands run.
    pub fn draft(self) -> Draft {
        Draft { before: list(&self.copy), cache: self }
    }
}

impl Draft {
    /// A failure only costs the next run the time of its set-up.
    pub fn store(&self, journal: Journal) -> io::Result<()> {
        let Cache { folder, inputs, copy } = &self.cache;
        let after = list(copy);
        let written = after.iter().filter(|(file, state)| self.before.get(*file) != Some(state));
        let written: Vec<_> = written.map(|(file, _)| file.clone()).collect();
        let removed = self.before.keys().filter(|file| !after.contains_key(*file)).cloned().collect();

        let parent = folder.parent().unwrap_or(folder);
        DirBuilder::new().recursive(true).mode(0o700).create(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        copy_files(&written, copy, &draft.path().join(FILES))?;
        let record = Record { inputs: *inputs, journal, written, removed };
        fs::write(draft.path().join(RECORD), serde_json::to_vec(&record)?)?;
        let _ = fs::remove_dir_all(folder);
        fs::rename(draft.path(), folder)
    }
}

fn list(root: &Path) -> Listing {
    let files = scratch::results(root).flatten().filter_map(|entry| {
        let metadata = fs::metadata(entry.path()).ok().filter(|metadata| !metadata.is_dir())?;
        Some((entry.path().strip_prefix(root).ok()?.to_owned(), scratch::stamp(&metadata)))
    });
    files.collect()
}

fn copy_files(files: &[PathBuf], from: &Path, to: &Path) -> io::Result<()> {
    for file in files {
        let target = to.join(file);
        fs::create_dir_all(target.parent().unwrap_or(to))?;
        // It may be a link to a file of the user's.
        let _ = fs::remove_file(&target);
        fs::copy(from.join(file), target)?;
    }
    Ok(())
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
