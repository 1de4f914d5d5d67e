use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use sungari_report::Report;
use tempfile::TempDir;

/// Where among the outputs its copy is.
pub const COPY: &str = "demo";

static DEMO: Dir = include_dir!("$CARGO_MANIFEST_DIR/demo");

/// The demo is an ordinary project, and runs as one.
pub fn unpack() -> Result<TempDir> {
    let dir = tempfile::Builder::new().prefix("sungari-demo-").tempdir().context("cannot make a temporary folder")?;
    DEMO.extract(dir.path()).with_context(|| format!("cannot write the demo to {}", dir.path().display()))?;
    Ok(dir)
}

/// Leaves a copy among the outputs, on which the findings can be replayed and fixed.
pub fn keep(report: &mut Report) {
    let mut folders = vec![&DEMO];
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            report.attach(format!("{COPY}/{}", file.path().display()), file.contents().to_vec());
        }
    }
}
