use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use command_fds::{CommandFdExt, FdMapping};
use rustix::process::{Pid, Signal};
use tempfile::TempDir;

use crate::Settings;
use crate::connection::Connection;

const FLAGS: &[&str] = &[
    // Chromium exits when this pipe closes, so it cannot outlive us, and no other program can reach it.
    "--remote-debugging-pipe",
    "--window-size=1280,900",
    "--lang=en-US",
    // A page that has not been painted yet would ignore real input.
    "--allow-pre-commit-input",
    // The fence: everything goes through the proxy, which also ends TLS.
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--ignore-certificate-errors",
    "--disable-quic",
    // Nothing but the page.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--block-new-web-contents",
    "--deny-permission-prompts",
    // Speed.
    // One entry may take an eighth of this, and a development bundle can have tens of megabytes.
    "--disk-cache-size=1000000000",
    // A page lives for seconds, so little of its code is worth optimising.
    "--js-flags=--no-turbofan --invocation-count-for-maglev=5000",
    "--disable-gpu",
    "--in-process-gpu",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-ipc-flooding-protection",
    "--disable-hang-monitor",
    "--disable-features=RenderDocument,BackForwardCache,PaintHolding,Translate,HttpsUpgrades,OptimizationHints",
];

/// Nobody looks at the pixels, and they cost a quarter of the CPU time. With these flags the headless shell renders
/// only on `HeadlessExperimental.beginFrame`, which it lacks on macOS. A full browser goes on rendering.
const FRAMES_ON_DEMAND: [&str; 2] = ["--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"];

/// The kilobytes that each of the browser's processes may allocate. V8's own limit leaves out buffers and the DOM.
const MEMORY_CAP: u64 = 3 << 20;

/// A running browser with a throw-away profile. Dropping it ends all of its processes.
pub struct Process {
    child: Child,
    profile: TempDir,
}

impl Process {
    pub fn launch(settings: &Settings) -> Result<(Self, Connection)> {
        let Settings { program, proxy, headed, should_stop, .. } = settings;
        let profile = tempfile::Builder::new().prefix("sungari-browser-").tempdir().context("cannot make a profile")?;
        let (commands_out, commands_in) = io::pipe()?;
        let (events_out, events_in) = io::pipe()?;
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", &format!(r#"ulimit -d {MEMORY_CAP}; exec "$0" "$@""#)])
            .arg(program)
            .args(FLAGS)
            .args(if *headed { &["--no-startup-window"][..] } else { &["--headless", "about:blank"] })
            .args(FRAMES_ON_DEMAND.iter().filter(|_| cfg!(target_os = "linux") && !headed))
            .arg(format!("--proxy-server=http://{proxy}"))
            .arg(format!("--user-data-dir={}", profile.path().display()))
            // Chromium refuses to run as root with its sandbox on.
            .args(rustix::process::geteuid().is_root().then_some("--no-sandbox"))
            // A date field must mean the same moment on every machine.
            .env("TZ", "UTC")
            // The in-process GPU thread sets this for a moment as it starts. Were it new, glibc would move the
            // environment, and another thread could crash in `getenv`.
            .env("VK_ICD_FILENAMES", "none")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(File::create(profile.path().join("stderr"))?)
            .process_group(0)
            .fd_mappings(vec![
                FdMapping { parent_fd: commands_out.into(), child_fd: 3 },
                FdMapping { parent_fd: events_in.into(), child_fd: 4 },
            ])?;
        let child = command.spawn().with_context(|| format!("cannot start {}", program.display()))?;
        Ok((Self { child, profile }, Connection::new(events_out, commands_in, should_stop.clone())))
    }

    pub fn last_words(&self) -> String {
        let written = fs::read(self.profile.path().join("stderr")).unwrap_or_default();
        let text = String::from_utf8_lossy(&written);
        let lines: Vec<_> = text.lines().collect();
        lines[lines.len().saturating_sub(5)..].join("\n")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have died already.
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}
