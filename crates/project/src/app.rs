//! Makes sure that there is a page at the app's URL.

use std::io::{ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use url::{Position, Url};

use crate::App;
use crate::shell::{Shell, cure};

const POLL: Duration = Duration::from_millis(3);
const CONNECT_TIMEOUT: Duration = Duration::from_millis(250);

/// `written` is the folder as the user named it.
pub fn check_dir(dir: PathBuf, written: &Path, url: &Url) -> Result<PathBuf> {
    let written = written.display();
    ensure!(
        dir.is_dir(),
        "`app.dir` names {written}, which is not a folder; build the page first, by hand or in a set-up `command`"
    );
    ensure!(
        sungari_fence::has_start_page(&dir, url),
        "{written} has no {}; set `app.dir` to the folder of the built page, or name its start page, as in \
         `url = \"/game.html\"`",
        Some(url.path().trim_start_matches('/')).filter(|path| path.contains(".htm")).unwrap_or("index.html")
    );
    Ok(dir)
}

/// Starts the app's server, and waits for its first answer.
pub fn start(shell: &mut Shell, command: &str, app: &App, should_stop: &dyn Fn() -> bool) -> Result<()> {
    let url = &app.url;
    let mut probe = Probe::new(url)?;
    ensure!(
        probe.connect().is_none(),
        "something already listens at {url}, so it would be tested in place of `{command}`; stop it, or remove \
         `app.command` to test it"
    );
    // The input stays open, as some dev servers quit when it ends.
    let process = shell.spawn(command, Stdio::piped())?;
    let start = Instant::now();
    while !probe.is_answered() {
        if let Some(status) = process.status()? {
            let cure = if status.success() { "It must keep running, in the foreground." } else { cure(status.code()) };
            bail!("the app's command `{command}` ended ({status}) before {url} answered. {}\n{cure}", process.output());
        }
        ensure!(!should_stop(), "stopped while waiting for `{command}` to answer at {url}. {}", process.output());
        ensure!(
            start.elapsed() < app.timeout,
            "the app's command `{command}` gave no answer at {url} within {} s. {}\nSet `app.url` to the address that \
             it serves, or raise `app.timeout`.",
            app.timeout.as_secs(),
            process.output()
        );
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// Asks for the start page without blocking. Dev servers listen long before they have compiled it.
struct Probe<'a> {
    url: &'a Url,
    addresses: Vec<SocketAddr>,
    asking: Option<TcpStream>,
}

impl<'a> Probe<'a> {
    fn new(url: &'a Url) -> Result<Self> {
        let addresses = url.socket_addrs(|| None).with_context(|| format!("cannot find the host of {url}"))?;
        Ok(Self { url, addresses, asking: None })
    }

    fn connect(&self) -> Option<TcpStream> {
        self.addresses.iter().find_map(|address| TcpStream::connect_timeout(address, CONNECT_TIMEOUT).ok())
    }

    fn is_answered(&mut self) -> bool {
        if self.url.scheme() == "https" {
            return self.connect().is_some();
        }
        let Some(mut stream) = self.asking.take().or_else(|| self.ask()) else { return false };
        let read = stream.read(&mut [0; 4096]);
        if read.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock) {
            self.asking = Some(stream);
        }
        read.is_ok_and(|length| length > 0)
    }

    fn ask(&self) -> Option<TcpStream> {
        let mut stream = self.connect()?;
        let path = &self.url[Position::BeforePath..Position::AfterQuery];
        let host = &self.url[Position::BeforeHost..Position::AfterPort];
        let request = format!("GET {path} HTTP/1.1\r\nHost: {host}\r\nAccept: text/html\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes()).ok()?;
        stream.set_nonblocking(true).ok()?;
        Some(stream)
    }
}
