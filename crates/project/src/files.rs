use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sungari_artifacts::Artifacts;

use crate::scratch;

/// The project's files, as its commands left them.
pub struct Files<'a> {
    pub root: &'a Path,
    pub copy: Option<PathBuf>,
}

impl Files<'_> {
    pub fn locate(&self, path: &Path) -> PathBuf {
        let original = scratch::normalize(&self.root.join(path));
        match (&self.copy, original.strip_prefix(self.root)) {
            (Some(copy), Ok(inside)) => copy.join(inside),
            _ => original,
        }
    }

    pub fn artifacts(&self, paths: &[PathBuf]) -> Result<Artifacts> {
        let located = paths.iter().map(|path| {
            let located = self.locate(path);
            ensure!(
                located.exists(),
                "`artifacts` names {}, which does not exist; compile the contracts first, by hand or in a \
                 set-up `command`",
                path.display()
            );
            Ok(located)
        });
        Artifacts::load(&located.collect::<Result<Vec<_>>>()?, self.copy.as_deref().unwrap_or(self.root))
    }

    pub fn file(&self, key: &str, path: &Path) -> Result<PathBuf> {
        let located = self.locate(path);
        ensure!(
            located.is_file(),
            "`{key}` names {}, which is not a file; install the project's packages, or correct the path",
            path.display()
        );
        Ok(located)
    }

    pub fn text(&self, key: &str, path: &Path) -> Result<String> {
        let bytes = fs::read(self.file(key, path)?).with_context(|| format!("cannot read {}", path.display()))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
