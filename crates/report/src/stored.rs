//! Reads an output folder back.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use crate::account::Account;
use crate::document::{Document, VERSION};
use crate::text::digest;
use crate::{corpus, disk, finding_files, folder, lcov};

pub const REPORT: &str = "report.json";
pub const LCOV: &str = "lcov.info";

#[derive(Deserialize)]
struct Header {
    version: u64,
    #[serde(default)]
    app: String,
}

/// The report of the folder `out`, and a hash of it.
pub fn read(out: &Path) -> Result<(Document, String)> {
    let path = report_path(out);
    let name = path.display();
    let text =
        fs::read_to_string(&path).with_context(|| format!("cannot read {name}; name the output folder of a run"))?;
    let text = text.trim_start_matches('\u{feff}');
    let broken = || format!("{name} is not a report of Sungari, or not a whole one");
    let Header { version, .. } = serde_json::from_str(text).with_context(broken)?;
    ensure!(
        version <= VERSION,
        "{name} is a report of version {version}, but this Sungari reads only up to {VERSION}; update Sungari"
    );
    let document: Document = serde_json::from_str(text).with_context(broken)?;
    if let Some(path) = document.findings.iter().flat_map(Account::files).find(|path| !finding_files::is_path(path)) {
        bail!("{name} names {path:?}, which is no file of {}/", finding_files::FOLDER);
    }
    Ok((document, digest(text.as_bytes())))
}

/// The name of the app whose outputs the folder holds.
pub fn app_of(out: &Path) -> Option<String> {
    let text = fs::read_to_string(report_path(out)).ok()?;
    let Header { app, .. } = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
    Some(app).filter(|app| !app.is_empty())
}

/// The files of the folder's scenarios, and then those of its findings.
pub fn cases_in(out: &Path) -> Result<Vec<PathBuf>> {
    Ok([json_files(&out.join(corpus::FOLDER))?, json_files(&out.join(finding_files::FOLDER))?].concat())
}

/// The files of an output folder's corpus, or those of any other folder of scenarios.
pub fn scenarios_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let corpus = folder.join(corpus::FOLDER);
    let mut files = json_files(if corpus.is_dir() { &corpus } else { folder })?;
    files.retain(|file| !file.ends_with(REPORT) && !file.ends_with(folder::other_name(REPORT)));
    Ok(files)
}

/// A report of the first release has no hits, so they come from the `lcov.info` beside it.
pub fn complete(document: &mut Document, out: &Path) -> Result<()> {
    if !is_of_first_release(document) {
        return Ok(());
    }
    let path = out.join(LCOV);
    let text =
        fs::read_to_string(&path).with_context(|| format!("cannot read {}, which holds the hits", path.display()))?;
    lcov::restore(&text, document)
        .with_context(|| format!("{} does not belong to the {REPORT} beside it", path.display()))
}

/// The files that the folder's report, if it has one, shows to be Sungari's.
pub fn files_of_report(out: &Path) -> BTreeSet<String> {
    let Ok((mut document, _)) = read(out) else { return BTreeSet::new() };
    let mut names: BTreeSet<String> = document.findings.iter().flat_map(Account::files).cloned().collect();
    names.extend(report_path(out).file_name().map(|name| name.to_string_lossy().into_owned()));
    if is_of_first_release(&document) && complete(&mut document, out).is_ok() {
        names.insert(LCOV.to_owned());
    }
    names
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(disk::json_names(folder)?.iter().map(|name| folder.join(name)).collect())
}

fn is_of_first_release(document: &Document) -> bool {
    document.timeline.is_empty()
}

fn report_path(out: &Path) -> PathBuf {
    Some(out.join(folder::other_name(REPORT))).filter(|path| path.exists()).unwrap_or_else(|| out.join(REPORT))
}
