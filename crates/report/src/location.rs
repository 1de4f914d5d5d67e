//! The line of the repository that a finding is pinned to, for code scanning.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::account::Account;

pub const CONFIGURATION: &str = "sungari.toml";
/// A finding that no line is to blame for goes to the first of these.
const STAND_INS: [&str; 5] = [CONFIGURATION, "package.json", "foundry.toml", "truffle-config.js", "truffle.js"];

#[derive(Serialize, Deserialize)]
pub struct Location {
    /// From the root of the repository or, outside one, from the project's folder.
    pub path: String,
    pub line: usize,
}

pub struct Repository {
    root: PathBuf,
    project: PathBuf,
    /// The folders from which the paths of the app's URLs may start, the likeliest first.
    web_roots: Vec<PathBuf>,
}

impl Repository {
    /// `site` is the folder that is served, if the app is static.
    pub fn around(project: &Path, site: Option<&Path>) -> Option<Self> {
        let project = project.canonicalize().ok()?;
        let root = project.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&project).to_owned();
        let site = site.and_then(|site| site.canonicalize().ok());
        let around_site = site.iter().flat_map(|site| site.ancestors()).map(Path::to_owned);
        // A dev server may run in a folder such as `frontend` or `packages/app`.
        let children = subfolders(&project);
        let grandchildren: Vec<_> = children.iter().flat_map(|child| subfolders(child)).collect();
        let web_roots = around_site.chain([project.clone()]).chain(children).chain(grandchildren).collect();
        Some(Self { root, project, web_roots })
    }

    /// Where the page threw, or else where the call failed in the project's own contracts.
    pub(crate) fn locate(&self, account: &Account) -> Option<Location> {
        let page = account.page_source.iter();
        let page = page.flat_map(|at| self.web_roots.iter().map(|root| (root.join(&at.path), at.line as usize)));
        let frames = account.stack.iter().filter(|frame| !frame.is_dependency);
        let frames = frames.map(|frame| (self.project.join(&frame.path), frame.line));
        page.chain(frames).chain(STAND_INS.map(|name| (self.project.join(name), 1))).find_map(|(path, line)| {
            let path = path.canonicalize().ok().filter(|path| path.is_file())?;
            Some(Location { path: path.strip_prefix(&self.root).ok()?.to_str()?.to_owned(), line })
        })
    }
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let is_own = |name: &str| !name.starts_with('.') && name != "node_modules";
    let folders = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_dir()) && is_own(&entry.file_name().to_string_lossy())
    });
    let mut folders: Vec<_> = folders.map(|entry| entry.path()).collect();
    folders.sort();
    folders
}
