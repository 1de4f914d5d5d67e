use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The demo is an ordinary project, and runs as one.
pub fn unpack() -> Result<TempDir> {
    let dir = tempfile::Builder::new().prefix("sungari-demo-").tempdir().context("cannot make a temporary folder")?;
    DEMO.extract(dir.path()).with_context(|| format!("cannot write the demo to {}", dir.path().display()))?;
    Ok(dir)
}
