//! Runs the project's commands.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use sungari_node::{Node, Server};
use tempfile::TempDir;

use crate::processes::{Group, POLL, Process};
use crate::{Config, environment, scratch};

const NOT_FOUND: i32 = 127;

/// All that commands need. The fields drop in order: the processes end before their chain and their files go.
pub struct Shell {
    group: Group,
    _server: Server,
    _scratch: TempDir,
    dir: PathBuf,
    variables: Vec<(OsString, OsString)>,
}

impl Shell {
    pub fn start(config: &Config, node: &Arc<Mutex<Node>>, should_stop: &dyn Fn() -> bool) -> Result<Self> {
        let scratch = TempDir::with_prefix("sungari-").context("cannot make a scratch folder; check TMPDIR")?;
        let group = Group::start(scratch.path()).context("cannot start /bin/sh")?;
        let dir = scratch::copy(&config.root, scratch.path(), should_stop)?;
        let server = Server::start(node.clone(), 0)?;
        let variables = environment::variables(&config.env, &server.url());
        Ok(Self { group, _server: server, _scratch: scratch, dir, variables })
    }

    /// The root of the scratch copy.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Runs a command to its end. What it leaves in the background lasts as long as the shell.
    pub fn run(&mut self, script: &str, should_stop: &dyn Fn() -> bool) -> Result<()> {
        let process = self.spawn(script, Stdio::null())?;
        loop {
            match process.status()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => bail!("it failed ({status}). {}\n{}", process.output(), cure(status.code())),
                None => ensure!(!should_stop(), "stopped before it had finished. {}", process.output()),
            }
            std::thread::sleep(POLL);
        }
    }

    pub fn spawn(&mut self, script: &str, input: Stdio) -> Result<&mut Process> {
        let mut command = Command::new("/bin/sh");
        // A script of several lines stops at its first failure, and may have been saved on Windows.
        command.arg("-ec").arg(script.replace("\r\n", "\n")).current_dir(&self.dir).stdin(input);
        command.env_clear().envs(self.variables.iter().cloned());
        self.group.spawn(command).context("cannot start /bin/sh")
    }
}

pub fn cure(exit_code: Option<i32>) -> &'static str {
    if exit_code == Some(NOT_FOUND) {
        "Install the missing program, or put it on PATH. One from node_modules needs `npx` before it."
    } else {
        "Commands run on a copy of the project without .env files, and see only the variables named in `env`. The \
         chain is at $SUNGARI_RPC_URL."
    }
}
