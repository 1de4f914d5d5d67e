//! The copy of a project that its commands run in.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ignore::{DirEntry, WalkBuilder};

const PACKAGES: &str = "node_modules";

/// Copies the project at `root` into the empty folder `scratch`, and gives the copy's root.
///
/// The copy sits under the same chain of folder names as the original. Each of those is empty but for a link to its
/// `node_modules`, since Node.js looks for packages in every parent folder.
pub fn copy(root: &Path, scratch: &Path, should_stop: &dyn Fn() -> bool) -> Result<PathBuf> {
    let mirror = |path: &Path| scratch.join(path.strip_prefix("/").unwrap_or(path));
    fs::create_dir_all(mirror(root))?;
    for packages in root.ancestors().map(|folder| folder.join(PACKAGES)).filter(|packages| packages.is_dir()) {
        symlink(&packages, mirror(&packages))?;
    }
    let own_folder = scratch.canonicalize()?;
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).filter_entry(move |entry| entry.path() != own_folder && is_copied(entry));
    for entry in walk.build().skip(1) {
        ensure!(!should_stop(), "stopped during set-up");
        let entry = entry.context("cannot copy the project for its commands")?;
        let (from, to) = (entry.path(), mirror(entry.path()));
        copy_entry(&entry, &to, |target| if target.starts_with(root) { mirror(target) } else { target.to_owned() })
            .with_context(|| format!("cannot copy {} for the project's commands", from.display()))?;
    }
    Ok(mirror(root))
}

/// `relocate` gives the place that a link must point to in the copy.
fn copy_entry(entry: &DirEntry, to: &Path, relocate: impl Fn(&Path) -> PathBuf) -> Result<()> {
    let (from, metadata) = (entry.path(), entry.metadata()?);
    if metadata.is_symlink() {
        let target = from.canonicalize().or_else(|_| fs::read_link(from).map(|link| from.with_file_name(link)))?;
        if !target.file_name().is_some_and(|name| is_secret(&name.to_string_lossy())) {
            symlink(relocate(&normalize(&target)), to)?;
        }
    } else if metadata.is_dir() {
        fs::create_dir_all(to)?;
        if from.join(PACKAGES).is_dir() {
            symlink(from.join(PACKAGES), to.join(PACKAGES))?;
        }
    } else if metadata.is_file() {
        fs::copy(from, to)?;
        // Build tools would take every file for changed.
        File::open(to)?.set_modified(metadata.modified()?)?;
    }
    Ok(())
}

fn is_copied(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let holds = |file: &str| entry.path().join(file).exists();
    let is_output =
        || entry.file_type().is_some_and(|kind| kind.is_dir()) && holds("report.json") && holds("lcov.info");
    !is_secret(&name) && !matches!(&*name, ".git" | "sungari-out" | PACKAGES) && !is_output()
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
            other => normal.push(other),
        }
    }
    normal
}
