//! However a run ends, nothing that it started goes on.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, ChildStderr, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::support::{DEPOSIT_BUTTON, Run, Sandbox, names_in};

/// Only a test that is about to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const ENDLESS: &str = "run --strategy random --workers 2 --max-actions 1000000000 --verbose";
const SENT: &str = "Transaction Ledger.deposit succeeds";

#[test]
fn a_normal_end_leaves_nothing() {
    let watched = Watched::new(DEPOSIT_BUTTON);
    watched.run("run --strategy paper --workers 2 --max-actions 10").finished();
    assert_eq!(watched.groups("browsers").len(), 2);
    watched.assert_nothing_is_left();
}

#[test]
fn the_demo_leaves_no_folder() {
    let sandbox = Sandbox::empty();
    sandbox.run("demo --max-actions 5").finished();
    assert_eq!(names_in(&sandbox.path("tmp")), [""; 0]);
}

#[test]
fn an_error_leaves_nothing() {
    let watched = Watched::new("");
    watched.run("run --workers 2 --max-actions 5").assert_failed(&["never reached a contract"]);
    watched.assert_nothing_is_left();
}

#[test]
fn sigint_writes_the_outputs_and_leaves_nothing() {
    assert_winds_up(Signal::INT);
}

#[test]
fn sigterm_writes_the_outputs_and_leaves_nothing() {
    assert_winds_up(Signal::TERM);
}

#[test]
fn sigkill_leaves_no_process() {
    let watched = Watched::new(DEPOSIT_BUTTON);
    let mut running = watched.start(ENDLESS);
    running.await_line(SENT);
    assert!(!watched.processes().is_empty());
    running.signal(Signal::KILL);
    assert_eq!(running.end().status.code(), None);
    watched.assert_no_process_is_left();
}

#[test]
fn every_worker_sends_transactions() {
    let watched = Watched::new(DEPOSIT_BUTTON);
    let mut running = watched.start(&ENDLESS.replace("random", "paper"));
    running.await_line("worker 2:   Transaction");
    running.await_line("worker 1:   Transaction");
    running.signal(Signal::TERM);
    assert!(watched.sandbox.read(running.end()).finished().stat("transactions") >= 2);
}

#[test]
fn a_killed_browser_or_renderer_is_replaced() {
    let watched = Watched::new(DEPOSIT_BUTTON);
    let mut running = watched.start(&ENDLESS.replace("--workers 2", "--workers 1"));
    running.await_line(SENT);
    kill_process_group(Pid::from_raw(watched.groups("browsers")[0]).unwrap(), Signal::KILL).unwrap();
    while watched.groups("browsers").len() < 2 {
        running.await_line("worker 1");
    }
    running.await_line("worker 1");
    while watched.groups("browsers").len() < 3 {
        for renderer in watched.processes().iter().filter(|line| line.contains("--type=renderer")) {
            // It may have ended by itself.
            let _ = kill_process(id_in(renderer.split_whitespace().nth(2).unwrap()), Signal::KILL);
        }
        running.await_line("worker 1");
    }
    running.signal(Signal::TERM);
    assert!(watched.sandbox.read(running.end()).finished().ran("emit Deposited"));
    watched.assert_nothing_is_left();
}

#[test]
fn a_killed_server_ends_the_run_with_its_results_and_no_finding() {
    let watched =
        Watched::new(r#"<button onclick="fetch('/').then(it => it.ok ? deposit(1) : it.json())">Deposit</button>"#);
    let server = "const fs = require('fs'); fs.writeFileSync(process.argv[2], `${process.pid}`);
        require('http').createServer((_, response) => response.end(fs.readFileSync('site/index.html')))
            .listen(process.env.PORT, '127.0.0.1');";
    let id = watched.sandbox.path("server");
    watched.sandbox.write("project/server.js", server);
    watched.sandbox.configure_app(&format!("command = 'PORT=$PORT node server.js {}'", id.display()));
    let mut running = watched.start("run --workers 1 --max-actions 1000000000 --time 120s --verbose");
    running.await_line(SENT);
    kill_process(id_in(&fs::read_to_string(id).unwrap()), Signal::KILL).unwrap();
    let run = watched.sandbox.read(running.end());
    assert!(run.stderr.contains("the app's server at") && run.stderr.contains("does not answer"), "{}", run.stderr);
    assert!(run.ran("emit Deposited") && run.findings().is_empty(), "{}", run.stdout);
    assert_eq!(names_in(&watched.sandbox.path("tmp")), [""; 0]);
}

#[test]
fn a_browser_that_never_answers_does_not_hold_the_run() {
    let watched = Watched::new(DEPOSIT_BUTTON);
    watched.sandbox.configure("");
    // Like Chromium, it ends when its pipe closes.
    watched.sandbox.script("browser", "exec cat <&3");
    watched.run("run --time 500ms").assert_failed(&["ran out", "longer --time"]);
    assert_eq!(names_in(&watched.sandbox.path("tmp")), [""; 0]);
}

fn id_in(text: &str) -> Pid {
    Pid::from_raw(text.parse().unwrap()).unwrap()
}

fn assert_winds_up(signal: Signal) {
    let watched = Watched::new(DEPOSIT_BUTTON);
    let mut running = watched.start(ENDLESS);
    running.await_line(SENT);
    running.signal(signal);
    let run = watched.sandbox.read(running.end()).finished();
    assert!(run.stat("transactions") > 0 && run.ran("emit Deposited") && !run.corpus().is_empty());
    assert!(run.stdout.contains("Branches"), "{}", run.stdout);
    watched.assert_nothing_is_left();
}

/// A project whose browsers and whose set-up note their process groups. The set-up leaves a process running.
struct Watched {
    sandbox: Sandbox,
}

impl Watched {
    fn new(page: &str) -> Self {
        let sandbox = Sandbox::ledger(page);
        let note = |file| format!(r#"ps -o pgid= -p $$ >> "{}""#, sandbox.path(file).display());
        let browser = sungari_browser::locate().unwrap();
        sandbox.script("browser", &format!("{}\nexec '{}' \"$@\"", note("browsers"), browser.display()));
        sandbox.configure(&format!("[[setup]]\ncommand = '{}; sleep 600 &'", note("commands")));
        Self { sandbox }
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        command.env("SUNGARI_BROWSER", self.sandbox.path("browser"));
        command
    }

    fn run(&self, arguments: &str) -> Run {
        self.sandbox.run_command(&mut self.command(arguments))
    }

    fn start(&self, arguments: &str) -> Running {
        let mut child = self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Running { stderr: BufReader::new(child.stderr.take().unwrap()), child }
    }

    fn groups(&self, file: &str) -> Vec<i32> {
        let noted = fs::read_to_string(self.sandbox.path(file)).unwrap();
        noted.split_whitespace().map(|group| group.parse().unwrap()).collect()
    }

    /// The living processes that are in a noted group, or have the sandbox in their command line.
    fn processes(&self) -> Vec<String> {
        let groups = [self.groups("browsers"), self.groups("commands")].concat();
        let marker = self.sandbox.path("tmp").display().to_string();
        let listing = Command::new("ps")
            .args(["-Aww", "-o", "pgid=", "-o", "stat=", "-o", "pid=", "-o", "args="])
            .output()
            .unwrap();
        let is_ours = |line: &&str| {
            let mut words = line.split_whitespace();
            let is_in_group = words.next().and_then(|word| word.parse().ok()).is_some_and(|id| groups.contains(&id));
            let is_zombie = words.next().is_some_and(|state| state.starts_with('Z'));
            (is_in_group || line.contains(&marker)) && !is_zombie
        };
        String::from_utf8_lossy(&listing.stdout).lines().filter(is_ours).map(str::to_owned).collect()
    }

    fn assert_no_process_is_left(&self) {
        let start = Instant::now();
        while !self.processes().is_empty() {
            assert!(start.elapsed() < PATIENCE, "still running: {:#?}", self.processes());
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn assert_nothing_is_left(&self) {
        self.assert_no_process_is_left();
        assert_eq!(names_in(&self.sandbox.path("tmp")), [""; 0]);
    }
}

/// A run that a failing test does not leave behind.
struct Running {
    child: Child,
    stderr: BufReader<ChildStderr>,
}

impl Running {
    fn await_line(&mut self, part: &str) {
        let (start, mut last) = (Instant::now(), String::new());
        for line in (&mut self.stderr).lines() {
            last = line.unwrap();
            if last.contains(part) {
                return;
            }
            assert!(start.elapsed() < PATIENCE, "no line has {part:?}");
        }
        panic!("the run ended before a line had {part:?}: {last}");
    }

    fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    fn end(mut self) -> Output {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        self.stderr.read_to_end(&mut stderr).unwrap();
        self.child.stdout.take().unwrap().read_to_end(&mut stdout).unwrap();
        Output { status: self.child.wait().unwrap(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
