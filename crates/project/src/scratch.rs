//! The copy of a project that its commands run in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File, Metadata};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use ignore::{DirEntry, Walk, WalkBuilder};

use crate::{env_file, environment};

const NEXT_BUILD: &str = ".next";
const PACKAGES: &str = "node_modules";
/// Where bundlers write inside `node_modules`.
const PACKAGE_CACHES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];

/// The size and the time of each file, by its path from a root.
pub type Listing = BTreeMap<PathBuf, Stamp>;
type Stamp = (u64, Option<SystemTime>);

pub struct Scratch {
    /// The project as it was copied. Installing a package changes its `node_modules` folder, which so stands for all
    /// that is in it.
    pub originals: Listing,
    root: PathBuf,
    folder: PathBuf,
    /// The project's `.env` files, which the copy lacks.
    secrets: Vec<PathBuf>,
}

impl Scratch {
    /// Copies the project at `root` into the empty `folder`.
    ///
    /// The copy sits under the same chain of folder names as the original. Each of those is empty but for its
    /// `node_modules`, since Node.js looks for packages in every parent folder.
    pub fn copy(root: &Path, folder: &Path, should_stop: &dyn Fn() -> bool) -> Result<Self> {
        let mut scratch = Self {
            originals: Listing::new(),
            root: root.to_owned(),
            folder: folder.canonicalize()?,
            secrets: Vec::new(),
        };
        fs::create_dir_all(scratch.dir())?;
        root.ancestors().try_for_each(|parent| scratch.link_packages(&parent.join(PACKAGES)))?;
        scratch.note(&root.join(PACKAGES));
        let own_folder = scratch.folder.clone();
        for entry in walk(root, move |entry| entry.path() != own_folder && is_input(entry)).skip(1) {
            ensure!(!should_stop(), "stopped during set-up");
            let entry = entry.context("cannot copy the project for its commands")?;
            if is_secret_file(&entry) {
                scratch.note(entry.path());
                scratch.secrets.push(entry.into_path());
            } else {
                let failure = || format!("cannot copy {} for the project's commands", entry.path().display());
                scratch.copy_entry(&entry).with_context(failure)?;
            }
        }
        Ok(scratch)
    }

    /// The root of the copy.
    pub fn dir(&self) -> PathBuf {
        self.mirror(&self.root)
    }

    /// Gives the copy the lines of the `.env` files that the page would make public. What a step of the set-up has
    /// written there, such as a new address, stays in force.
    pub fn restore_public_variables(&self) -> Result<()> {
        for secret in &self.secrets {
            let [old, new] = [secret, &self.mirror(secret)].map(|file| fs::read(file).unwrap_or_default());
            let [old, new] = [&old, &new].map(|bytes| String::from_utf8_lossy(bytes));
            let written: BTreeSet<_> = env_file::assignments(&new).into_iter().map(|(name, _)| name).collect();
            let mut due = env_file::assignments(&old);
            due.retain(|(name, _)| environment::is_public(name) && !written.contains(name));
            if !due.is_empty() {
                let restored: String = due.iter().flat_map(|(_, text)| [text, "\n"]).collect();
                fs::write(self.mirror(secret), restored + &new)?;
            }
        }
        Ok(())
    }

    fn mirror(&self, path: &Path) -> PathBuf {
        self.folder.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn copy_entry(&mut self, entry: &DirEntry) -> Result<()> {
        let (from, to) = (entry.path(), self.mirror(entry.path()));
        let is = |test: fn(&fs::FileType) -> bool| entry.file_type().as_ref().is_some_and(test);
        if entry.path_is_symlink() {
            self.link(from)?;
            self.note(&if from.is_dir() { from.join(PACKAGES) } else { from.to_owned() });
        } else if is(fs::FileType::is_dir) {
            fs::create_dir_all(to)?;
            self.link_packages(&from.join(PACKAGES))?;
            self.note(&from.join(PACKAGES));
        } else if is(fs::FileType::is_file) {
            self.note(from);
            fs::copy(from, &to)?;
            // Build tools would take every file for changed.
            File::open(to)?.set_modified(entry.metadata()?.modified()?)?;
        }
        Ok(())
    }

    fn note(&mut self, path: &Path) {
        let metadata = fs::metadata(path).or_else(|_| fs::symlink_metadata(path));
        if let (Ok(name), Ok(metadata)) = (path.strip_prefix(&self.root), metadata) {
            self.originals.insert(name.to_owned(), stamp(&metadata));
        }
    }

    /// Links each package by itself, so that what tools write beside them stays in the copy.
    fn link_packages(&self, packages: &Path) -> Result<()> {
        let Ok(entries) = fs::read_dir(packages) else { return Ok(()) };
        fs::create_dir_all(self.mirror(packages))?;
        for entry in entries {
            let (path, name) = entry.map(|it| (it.path(), it.file_name().to_string_lossy().into_owned()))?;
            if name.starts_with('@') {
                self.link_packages(&path)?;
            } else if !PACKAGE_CACHES.contains(&name.as_str()) {
                self.link(&path)?;
            }
        }
        Ok(())
    }

    /// What leads to a file of the project, as a workspace's package does, leads to its copy.
    fn link(&self, from: &Path) -> Result<()> {
        let target = from.canonicalize().or_else(|_| fs::read_link(from).map(|link| from.with_file_name(link)))?;
        let target = normalize(&target);
        let is_own = target.strip_prefix(&self.root).is_ok_and(|inside| inside.iter().all(|name| name != PACKAGES));
        if !target.file_name().is_some_and(|name| is_secret(&name.to_string_lossy())) {
            symlink(if is_own { self.mirror(&target) } else { target }, self.mirror(from))?;
        }
        Ok(())
    }
}

/// What commands may have written in a copy. Next's build is among it, but not the large cache that it was made with.
pub fn results(copy: &Path) -> Walk {
    let is_cache = |entry: &DirEntry| entry.path().ends_with(Path::new(NEXT_BUILD).join("cache"));
    walk(copy, move |entry| (is_input(entry) || entry.file_name() == NEXT_BUILD) && !is_cache(entry))
}

fn walk(root: &Path, is_wanted: impl Fn(&DirEntry) -> bool + Send + Sync + 'static) -> Walk {
    WalkBuilder::new(root).standard_filters(false).filter_entry(is_wanted).build()
}

fn is_input(entry: &DirEntry) -> bool {
    is_copied(entry) || is_secret_file(entry)
}

pub fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok())
}

pub fn is_copied(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let holds = |file: &str| entry.path().join(file).exists();
    let is_output =
        || entry.file_type().is_some_and(|kind| kind.is_dir()) && holds("report.json") && holds("lcov.info");
    !is_secret(&name) && !matches!(&*name, ".git" | "sungari-out" | NEXT_BUILD | PACKAGES) && !is_output()
}

fn is_secret_file(entry: &DirEntry) -> bool {
    is_secret(&entry.file_name().to_string_lossy()) && entry.path().is_file()
}

fn is_secret(name: &str) -> bool {
    name.starts_with(".env")
}

/// Resolves `..` by the path's text alone, since what it names may not exist yet.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            Component::CurDir => {}
            other => normal.push(other),
        }
    }
    normal
}
