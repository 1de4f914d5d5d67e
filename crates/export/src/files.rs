//! Writes an export, and leaves alone every file that a person has written or edited.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use alloy_primitives::{B256, keccak256};
use anyhow::{Context, Result, bail};

/// The hash of each file as it was written.
const MANIFEST: &str = ".sungari-export.json";

/// Files by their paths below the output folder.
#[derive(Default)]
pub struct Export {
    /// The path of the file with the tests.
    pub main: String,
    /// What runs them.
    pub command: String,
    /// What the user must know of them.
    pub remarks: Vec<String>,
    pub(crate) own: BTreeMap<String, String>,
    /// What all exports into a folder have in common. A copy that the user has edited stays in force.
    pub(crate) shared: BTreeMap<String, String>,
}

impl Export {
    /// Writes nothing if any file is in the way.
    pub fn write(&mut self, out: &Path) -> Result<()> {
        let manifest = fs::read(out.join(MANIFEST)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut hashes: BTreeMap<String, B256> = manifest.unwrap_or_default();
        let mut due = Vec::new();
        for (name, text) in self.shared.iter().chain(&self.own) {
            let path = out.join(name);
            let found = match path.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                found => {
                    let is_file = found.with_context(|| cannot_write(&path))?.is_file();
                    Some(fs::read(&path).ok().filter(|_| is_file).map(keccak256))
                }
            };
            let (written, path) = (hashes.get(name).copied(), path.display());
            match found {
                None => due.push((name, text)),
                Some(Some(hash)) if Some(hash) == written || hash == keccak256(text) => due.push((name, text)),
                Some(_) if written.is_none() => {
                    bail!("{path} was not written by Sungari, so nothing was exported; give --out another folder")
                }
                Some(_) if self.shared.contains_key(name) => self.remarks.push(format!("Kept your changes to {path}.")),
                Some(_) => bail!(
                    "{path} has been edited, so nothing was exported; rename or delete it, or give --out another folder"
                ),
            }
        }
        for (name, text) in due {
            write(&out.join(name), text)?;
            hashes.insert(name.clone(), keccak256(text));
            write(&out.join(MANIFEST), &(serde_json::to_string_pretty(&hashes)? + "\n"))?;
        }
        Ok(())
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    sungari_report::write_whole(path, text).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}; give --out a folder that is writable and has room", path.display())
}
