use std::time::Instant;

use anyhow::{Result, bail};
use clap::Args;

/// Turn a finding or a corpus into tests that run without Sungari
#[derive(Args)]
pub struct Options {}

pub fn export(_: &Options, _: Instant) -> Result<()> {
    bail!("export is not built yet")
}
