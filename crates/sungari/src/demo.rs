use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The demo is an ordinary project, and runs as one.
pub fn unpack() -> Result<TempDir> {
    let dir = tempfile::Builder::new().prefix("sungari-demo-").tempdir().context("cannot make a temporary folder")?;
    write(dir.path())?;
    Ok(dir)
}

/// Leaves a copy among the outputs, on which the findings can be replayed and fixed.
pub fn keep(out: &Path) -> Result<PathBuf> {
    let dir = out.join("demo");
    write(&dir)?;
    Ok(dir)
}

fn write(dir: &Path) -> Result<()> {
    let written = fs::create_dir_all(dir).and_then(|()| DEMO.extract(dir));
    written.with_context(|| format!("cannot write the demo to {}", dir.display()))
}
