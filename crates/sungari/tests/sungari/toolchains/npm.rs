//! The npm package's wrapper.

use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{ROOT, Running, Sandbox};

/// Lays out the packages as npm would install them, and gives the command.
fn install(sandbox: &Sandbox, binary: Option<PathBuf>) -> impl Fn() -> Command {
    let mut script = Command::new("node");
    script.arg(format!("{ROOT}/scripts/package-npm.mjs")).arg(sandbox.path("node_modules")).args(binary);
    assert!(script.status().unwrap().success());
    || {
        let mut command = Command::new(sandbox.path("node_modules/sungari/sungari.js"));
        command.current_dir(sandbox.path("project"));
        command
    }
}

#[test]
fn passes_on_arguments_output_signals_and_the_exit_status() {
    let sandbox = Sandbox::ledger("");
    let wrapper = install(&sandbox, Some(env!("CARGO_BIN_EXE_sungari").into()));
    sandbox.run_command(wrapper().args(["run", "a $b; c"])).assert_failed(&["a $b; c is not a folder"]);

    // The last is Ctrl-C. Were it to arrive twice, the status would be 130.
    for (signal, is_for_group) in
        [(Signal::TERM, false), (Signal::HUP, false), (Signal::INT, false), (Signal::INT, true)]
    {
        let (mut running, _) = Running::serve(wrapper().args(["node", "--port", "0"]).process_group(0));
        let send = if is_for_group { kill_process_group } else { kill_process };
        send(Pid::from_child(&running.0), signal).unwrap();
        assert_eq!(running.0.wait().unwrap().code(), Some(0), "{signal:?}");
    }
}

#[test]
fn ends_by_the_signal_that_ended_the_binary() {
    let sandbox = Sandbox::empty();
    let wrapper = install(&sandbox, Some(sandbox.script("binary", "kill -s TERM $$")));
    assert_eq!(wrapper().status().unwrap().signal(), Some(Signal::TERM.as_raw()));
}

#[test]
fn says_what_to_do_without_a_binary() {
    let sandbox = Sandbox::empty();
    let wrapper = install(&sandbox, None);
    sandbox.run_command(&mut wrapper()).assert_failed(&["is missing", "--omit=optional"]);

    fs::write(sandbox.path("project/windows.cjs"), "Object.defineProperty(process, 'platform', { value: 'win32' });")
        .unwrap();
    let run = sandbox.run_command(wrapper().env("NODE_OPTIONS", "--require ./windows.cjs"));
    run.assert_failed(&["none for win32", "WSL"]);
}
