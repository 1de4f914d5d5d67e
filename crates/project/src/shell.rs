//! Runs the project's commands.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use parking_lot::Mutex;
use sungari_node::{Node, Server};
use tempfile::TempDir;

use crate::processes::{Group, POLL, Process};
use crate::scratch::Scratch;
use crate::{Config, environment, redirect};

const NOT_FOUND: i32 = 127;

/// All that commands need. The fields drop in order: the processes end before their chain and their files go.
pub struct Shell {
    group: Group,
    _server: Server,
    _folder: TempDir,
    pub scratch: Scratch,
    variables: Vec<(OsString, OsString)>,
}

impl Shell {
    pub fn start(config: &Config, node: &Arc<Mutex<Node>>, should_stop: &dyn Fn() -> bool) -> Result<Self> {
        let folder = TempDir::with_prefix("sungari-").context("cannot make a scratch folder; check TMPDIR")?;
        let group = Group::start(folder.path()).context("cannot start /bin/sh")?;
        let scratch = Scratch::copy(&config.root, folder.path(), should_stop)?;
        let server = Server::start(node.clone(), 0)?;
        redirect::apply(&scratch, &server.url())?;
        let mut variables = environment::variables(&config.env);
        variables.extend(environment::addresses(&server.url(), &redirect::node_hook(folder.path())?));
        let port = config.app.as_ref().and_then(|app| app.url.port_or_known_default());
        variables.extend(port.map(|port| ("PORT".into(), port.to_string().into())));
        Ok(Self { group, _server: server, _folder: folder, scratch, variables })
    }

    /// Whether anything that a command has started is still running.
    pub fn has_background(&self) -> bool {
        self.group.is_busy()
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
        command.arg("-ec").arg(script.replace("\r\n", "\n")).current_dir(self.scratch.dir()).stdin(input);
        command.env_clear().envs(self.variables.iter().cloned());
        self.group.spawn(command).context("cannot start /bin/sh")
    }
}

pub fn cure(exit_code: Option<i32>) -> &'static str {
    if exit_code == Some(NOT_FOUND) {
        "Install the project's packages, or put the missing program on PATH."
    } else {
        "Commands run on a copy of the project without .env files, and see only the variables named in `env`. The \
         chain is at $SUNGARI_RPC_URL."
    }
}
