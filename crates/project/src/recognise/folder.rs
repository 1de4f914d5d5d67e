//! The folders in which a toolchain or a front end may be.

use std::fs;
use std::path::{Component, Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};
use serde_json::Value;
use sungari_artifacts::Tool;

use super::quote;
use crate::scratch;

/// Enough for `packages/apps/web/dist`.
const DEPTH: usize = 4;

/// These hold other people's projects, or pages that are not the app.
const SKIPPED: [&str; 7] = ["node_modules", "bower_components", "vendor", "coverage", "docs", "test", "tests"];
const FOUNDRY_LIBRARIES: [&str; 2] = ["lib", "dependencies"];

pub struct Folder {
    pub path: PathBuf,
    /// From the project's root, for which it is empty.
    pub name: String,
}

/// Parents come before their children.
pub fn survey(root: &Path) -> Vec<Folder> {
    let mut walk = WalkBuilder::new(root);
    walk.standard_filters(false).hidden(true).max_depth(Some(DEPTH)).sort_by_file_name(Ord::cmp);
    let paths = walk.filter_entry(is_surveyed).build().flatten().map(DirEntry::into_path);
    paths.filter_map(|path| Some(Folder { name: path.strip_prefix(root).ok()?.to_str()?.to_owned(), path })).collect()
}

fn is_surveyed(entry: &DirEntry) -> bool {
    let name = &*entry.file_name().to_string_lossy();
    let is_library =
        FOUNDRY_LIBRARIES.contains(&name) && entry.path().parent().and_then(|it| Tool::Foundry.config_in(it)).is_some();
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    is_folder && !is_library && !SKIPPED.contains(&name) && scratch::is_copied(entry)
}

impl Folder {
    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).exists()
    }

    /// Empty if there is no such file.
    pub fn text(&self, file: &str) -> String {
        read(&self.path.join(file))
    }

    /// The files of `subfolder` that have one of `extensions`, sorted, as paths from this folder.
    pub fn files(&self, subfolder: &str, extensions: &[&str]) -> Vec<String> {
        let entries = fs::read_dir(self.path.join(subfolder)).into_iter().flatten().flatten();
        let mut files: Vec<String> = entries
            .filter_map(|entry| Some(format!("{subfolder}/{}", entry.file_name().to_str()?)))
            .filter(|file| file.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension)))
            .collect();
        files.sort();
        files
    }

    pub fn depends_on(&self, package: &str) -> bool {
        declared_version(&self.path, package).is_some()
    }

    /// Turns a path from this folder into one from the project's root.
    pub fn locate(&self, path: &str) -> String {
        let joined = Path::new(&self.name).join(path);
        let climbs = joined.components().filter(|part| *part == Component::ParentDir).count();
        let is_inside = climbs <= Path::new(&self.name).iter().count();
        let path = if is_inside { scratch::normalize(&joined) } else { joined };
        if path.as_os_str().is_empty() { ".".to_owned() } else { path.display().to_string() }
    }

    /// Makes `command` run in this folder.
    pub fn command(&self, command: &str) -> String {
        if self.name.is_empty() { command.to_owned() } else { format!("cd {} && {command}", quote(&self.name)) }
    }

    /// Such as `Vite in web`.
    pub fn describe(&self, tool: &str) -> String {
        if self.name.is_empty() { tool.to_owned() } else { format!("{tool} in {}", self.name) }
    }
}

/// The major version of the package that Node.js would load in `folder`, or else of the one that is asked for there.
pub fn installed_major(folder: &Path, package: &str) -> Option<u32> {
    let installed = folder
        .ancestors()
        .find_map(|parent| Some(manifest(&parent.join("node_modules").join(package))["version"].as_str()?.to_owned()));
    let version = installed.or_else(|| declared_version(folder, package))?;
    version.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

fn declared_version(folder: &Path, package: &str) -> Option<String> {
    let manifest = manifest(folder);
    ["dependencies", "devDependencies"].iter().find_map(|list| Some(manifest[list][package].as_str()?.to_owned()))
}

fn manifest(folder: &Path) -> Value {
    serde_json::from_str(&read(&folder.join("package.json"))).unwrap_or_default()
}

pub fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).trim_start_matches('\u{feff}').to_owned()
}
