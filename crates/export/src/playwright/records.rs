//! The files in which the set-up has told the page its contracts' addresses. Only the set-up's copy has them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use alloy_primitives::hex;
use ignore::WalkBuilder;
use sungari_project::Source;

use crate::{Context, secrets};

const EXTENSIONS: [&str; 6] = ["json", "js", "mjs", "cjs", "ts", "txt"];
/// What a build writes again, and what may hold the project's public variables.
const BUILT: [&str; 5] = ["node_modules", "dist", "build", "out", "cache"];
const MOST_BYTES: u64 = 4 << 20;

/// Their text, by their paths in the project.
pub fn find(Context { config, node, copy, .. }: &Context, remarks: &mut Vec<String>) -> BTreeMap<String, String> {
    let Some(copy) = copy else { return BTreeMap::new() };
    let addresses: Vec<_> = node.chain().state().contracts().into_iter().map(hex::encode).collect();
    let has_address = |text: &str| {
        let text = text.to_lowercase();
        addresses.iter().any(|address| text.contains(address))
    };
    let page = config.app.iter().filter(|app| app.build.is_some()).filter_map(|app| match &app.source {
        Source::Dir(dir) => Some(dir),
        Source::Command(_) | Source::Running => None,
    });
    let built: Vec<_> = config.artifacts.iter().chain(page).map(|path| copy.join(path)).collect();
    let mut walk = WalkBuilder::new(copy);
    walk.standard_filters(false).max_filesize(Some(MOST_BYTES)).filter_entry(move |entry| {
        let name = entry.file_name().to_string_lossy();
        let is_hidden = name.starts_with('.') && !name.starts_with(".env");
        !is_hidden && !BUILT.contains(&&*name) && !built.iter().any(|path| path == entry.path())
    });

    let mut records = BTreeMap::new();
    for entry in walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|it| it.is_file())) {
        let Some((path, mut text)) = read(entry.path(), copy) else { continue };
        let own = fs::read_to_string(config.root.join(&path)).ok();
        if entry.file_name().to_string_lossy().starts_with(".env") {
            text = text.lines().filter(|line| has_address(line)).map(|line| format!("{line}\n")).collect();
        }
        if !has_address(&text) || own.as_ref() == Some(&text) {
            continue;
        }
        if secrets::may_be_in_file(&text) {
            remarks
                .push(format!("The set-up writes {path}, which may hold a secret. If the page needs it, supply it."));
        } else if records.insert(path.clone(), text).is_none() && own.is_some() {
            remarks
                .push(format!("The set-up changes {path}. The tests use yours, so it must have the same addresses."));
        }
    }
    records
}

/// A file with a time in its name is a log, which no page can import.
fn read(file: &Path, copy: &Path) -> Option<(String, String)> {
    let name = file.file_name()?.to_str()?;
    let is_data = name.starts_with(".env") || EXTENSIONS.contains(&file.extension()?.to_str()?);
    let is_log = name.split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() >= 10);
    let path = file.strip_prefix(copy).ok()?.to_str().filter(|_| is_data && !is_log)?;
    Some((path.to_owned(), fs::read_to_string(file).ok()?))
}
