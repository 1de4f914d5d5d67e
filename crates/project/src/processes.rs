//! Child processes that cannot outlive Sungari.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use command_fds::CommandFdExt;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};

pub const POLL: Duration = Duration::from_millis(1);

/// How long processes get to end by themselves once asked.
const GRACE: Duration = Duration::from_millis(500);

const KEPT_BYTES: usize = 4096;
const KEPT_LINES: usize = 25;

/// `read` returns when the pipe from Sungari closes, which the kernel sees to however Sungari ends.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r line; kill -s TERM 0; sleep 1; rm -rf -- "$1"; kill -s KILL 0"#;

/// One process group, led by a watchdog. All of it ends on drop, or when Sungari is killed.
pub struct Group {
    /// Not reaped before the end, so that the group's id cannot pass to a stranger.
    watchdog: Child,
    members: Vec<Process>,
}

pub struct Process {
    child: Child,
    tail: Arc<Mutex<VecDeque<u8>>>,
    /// Finishes when the process and all its descendants have let go of their output.
    reader: JoinHandle<()>,
    /// Finishes when they have all ended, wherever their output went, since they inherit one more pipe.
    witness: JoinHandle<()>,
}

impl Group {
    /// If Sungari is killed, the watchdog also removes `scratch`.
    pub fn start(scratch: &Path) -> io::Result<Self> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHDOG, "sungari-watchdog"]).arg(scratch).process_group(0);
        let watchdog = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { watchdog, members: Vec::new() })
    }

    /// Whether a member, or anything that it has started, is still running.
    pub fn is_busy(&self) -> bool {
        let is_idle = || self.members.iter().all(|member| member.witness.is_finished());
        wait_until(Duration::from_millis(100), is_idle);
        !is_idle()
    }

    pub fn spawn(&mut self, mut command: Command) -> io::Result<&mut Process> {
        let (output, writer) = io::pipe()?;
        let (mut presence, held) = io::pipe()?;
        command.preserved_fds(vec![held.into()]);
        let witness = thread::spawn(move || drop(io::copy(&mut presence, &mut io::sink())));
        let group = Pid::from_child(&self.watchdog).as_raw_nonzero().get();
        let child = command.process_group(group).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let tail = Arc::default();
        let reader = thread::spawn({
            let tail = Arc::clone(&tail);
            move || keep_tail(output, &tail)
        });
        Ok(self.members.push_mut(Process { child, tail, reader, witness }))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Asked first, so that tools can end what they started outside the group.
        let group = Pid::from_child(&self.watchdog);
        let _ = kill_process_group(group, Signal::TERM);
        wait_until(GRACE, || self.members.iter().all(|member| member.reader.is_finished()));
        let _ = kill_process_group(group, Signal::KILL);
        for child in self.members.iter_mut().map(|member| &mut member.child).chain([&mut self.watchdog]) {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

impl Process {
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    /// The end of its output, for a message.
    pub fn output(&self) -> String {
        // Its last words may still be in the pipe.
        wait_until(Duration::from_millis(100), || self.reader.is_finished());
        let text = String::from_utf8_lossy(self.tail.lock().make_contiguous()).into_owned();
        let lines: Vec<String> = text.lines().map(plain).filter(|line| !line.trim().is_empty()).collect();
        match &lines[lines.len().saturating_sub(KEPT_LINES)..] {
            [] => "It wrote nothing.".to_owned(),
            last => format!("Its output ends:\n    {}", last.join("\n    ")),
        }
    }
}

fn keep_tail(mut output: PipeReader, tail: &Mutex<VecDeque<u8>>) {
    let mut buffer = [0; 16 * 1024];
    loop {
        let length = match output.read(&mut buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        let mut tail = tail.lock();
        tail.extend(&buffer[..length]);
        let excess = tail.len().saturating_sub(KEPT_BYTES);
        tail.drain(..excess);
    }
}

/// Drops colours and other instructions to the terminal.
fn plain(line: &str) -> String {
    let mut pieces = line.split("\x1b[");
    let first = pieces.next();
    let rest = pieces.filter_map(|piece| Some(piece.split_once(|letter: char| letter.is_ascii_alphabetic())?.1));
    first.into_iter().chain(rest).collect::<String>().replace(char::is_control, " ")
}

fn wait_until(limit: Duration, is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() && start.elapsed() < limit {
        thread::sleep(POLL);
    }
}
