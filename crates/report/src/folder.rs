//! The output folder. One command at a time writes to it, and only over files that Sungari wrote.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use crate::lock::Lock;
use crate::text::digest;
use crate::{corpus, finding_files, stored};

/// It is not hidden, since CI services leave hidden files out of what they pass on.
const LIST: &str = "sungari-files.txt";
const LIST_HEADER: &str = "# The files that Sungari wrote here, and may replace while they have these hashes.\n";
const STAGING: &str = ".sungari-partial";

/// Contents, by their paths relative to the folder.
pub type Files = BTreeMap<String, Vec<u8>>;

pub struct Folder {
    path: PathBuf,
    /// The folders that were made for it, innermost first. They go again if they stay empty.
    made: Vec<PathBuf>,
    _lock: Lock,
}

/// What became of the files whose names were taken.
#[derive(Debug, Default)]
pub struct Written {
    pub renamed: BTreeMap<String, String>,
    pub left_out: Vec<String>,
}

impl Folder {
    /// Finds out before a run what would otherwise show after it.
    pub fn open(path: &Path) -> Result<Self> {
        let refusal = |error: io::Error| {
            anyhow!("cannot write to {} ({}); name another folder with --out", path.display(), error.kind())
        };
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let made = missing.map(Path::to_owned).collect();
        fs::create_dir_all(path).map_err(refusal)?;
        let folder = Self { path: path.to_owned(), made, _lock: Lock::take(path, File::try_lock)? };
        tempfile::tempfile_in(path).map_err(refusal)?;
        folder.listed()?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts `files` in place of the earlier outputs. Nothing changes until all are on the disk.
    pub(crate) fn replace(&self, files: BTreeMap<&str, &[u8]>) -> Result<Written> {
        let (mut own, mut written, mut placed) = (self.own_files()?, Written::default(), Vec::new());
        for (name, content) in files {
            let is_free = |name: &str| {
                let path = self.path.join(name);
                own.contains_key(name)
                    || path.symlink_metadata().is_err()
                    || (!path.is_symlink() && fs::read(path).is_ok_and(|old| old == content))
            };
            if is_free(name) {
                placed.push((name.to_owned(), content));
            } else if name.contains('/') {
                written.left_out.push(name.to_owned());
            } else {
                let other = other_name(name);
                let out = self.path.display();
                ensure!(
                    is_free(&other),
                    "{name} and {other} in {out} are not Sungari's; name another folder with --out"
                );
                written.renamed.insert(name.to_owned(), other.clone());
                placed.push((other, content));
            }
        }
        // What a file points to is there before it.
        placed.sort_by_key(|(name, _)| (!name.contains('/'), name.ends_with(".json")));

        let new: BTreeMap<_, _> = placed.iter().map(|(name, content)| (name.clone(), digest(content))).collect();
        let meanwhile = list(own.iter().chain(&new));
        let stale: Vec<String> =
            own.extract_if(.., |name, _| is_output(name) && !new.contains_key(name)).map(|(name, _)| name).collect();
        own.extend(new);
        let afterwards = list(own.iter());

        let steps = [(LIST, Some(meanwhile.as_bytes()))].into_iter();
        let steps = steps.chain(placed.iter().map(|(name, content)| (name.as_str(), Some(*content))));
        let steps = steps.chain(stale.iter().map(|name| (name.as_str(), None)));
        let steps: Vec<_> = steps.chain([(LIST, Some(afterwards.as_bytes()))]).collect();
        let result = self.carry_out(&steps);
        let _ = fs::remove_dir_all(self.path.join(STAGING));
        result.map(|()| written)
    }

    /// Each step writes a file or, with no content, removes it.
    fn carry_out(&self, steps: &[(&str, Option<&[u8]>)]) -> Result<()> {
        let staged = |number: usize| self.path.join(STAGING).join(number.to_string());
        let failure = |name: &str| {
            format!("cannot write {}; make room, or name another folder with --out", self.path.join(name).display())
        };
        for (number, (name, content)) in steps.iter().enumerate() {
            let Some(content) = content else { continue };
            let stage = || {
                for path in [staged(number), self.path.join(name)] {
                    path.parent().map_or(Ok(()), fs::create_dir_all)?;
                }
                fs::write(staged(number), content)
            };
            stage().with_context(|| failure(name))?;
        }
        for (number, (name, content)) in steps.iter().enumerate() {
            let path = self.path.join(name);
            let done = if content.is_some() { fs::rename(staged(number), path) } else { fs::remove_file(path) };
            done.with_context(|| failure(name))?;
        }
        Ok(())
    }

    /// With their hashes. A folder of the first release has no list, so there its report says which they are.
    fn own_files(&self) -> Result<BTreeMap<String, String>> {
        let (listed, reported) = (self.listed()?, stored::files_of_report(&self.path));
        let scenarios = corpus::names(&self.path)?;
        let names = listed.iter().map(|(name, _)| name).chain(&reported).chain(&scenarios);
        let own = BTreeSet::from_iter(names).into_iter().filter_map(|name| {
            let path = Some(self.path.join(name)).filter(|path| path.is_file() && !path.is_symlink())?;
            let entry = (name.clone(), digest(&fs::read(path).ok()?));
            (listed.contains(&entry) || reported.contains(name) || *name == corpus::name_for(&entry.1)).then_some(entry)
        });
        Ok(own.collect())
    }

    fn listed(&self) -> Result<BTreeSet<(String, String)>> {
        let path = self.path.join(LIST);
        let text = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeSet::new()),
            text => text.unwrap_or_default(),
        };
        let is_ours = text.starts_with(LIST_HEADER.trim_end());
        ensure!(is_ours, "{} is not Sungari's; move it, or name another folder with --out", path.display());
        let entries = text.lines().skip(1).filter_map(|line| line.split_once(' '));
        Ok(entries.map(|(hash, name)| (name.to_owned(), hash.to_owned())).collect())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = self.made.iter().try_for_each(fs::remove_dir);
    }
}

/// For an output whose usual name is taken by a file of the user's.
pub fn other_name(name: &str) -> String {
    format!("sungari-{name}")
}

/// Others, such as the demo's copy, stay until they are written again.
fn is_output(name: &str) -> bool {
    name.rsplit_once('/').is_none_or(|(folder, _)| [corpus::FOLDER, finding_files::FOLDER].contains(&folder))
}

fn list<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    files.fold(LIST_HEADER.to_owned(), |text, (name, hash)| text + hash + " " + name + "\n")
}
