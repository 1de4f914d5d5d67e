//! Runs the binary in a folder of its own, and reads what it wrote.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/demo");
pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const LEDGER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/ledger");

/// The one condition of the ledger's contract.
pub const GUARD: &str = "require(amount > 0";
pub const DEPOSIT_BUTTON: &str = r#"<button onclick="deposit(1)">Deposit</button>"#;

/// Every page gets this, to call the ledger without a library.
const DEPOSIT: &str = r#"<!doctype html><script>
async function deposit(amount, to = "0x5FbDB2315678afecb367f032d93F642f64180aa3") {
  const [from] = await ethereum.request({ method: "eth_requestAccounts" });
  const data = "0xb6b55f25" + amount.toString(16).padStart(64, "0");
  await ethereum.request({ method: "eth_sendTransaction", params: [{ from, to, data, gas: "0x30000" }] }).catch(() => {});
}
</script>"#;

/// Holds `project/`, in which the binary runs, and `tmp/`, which is its temporary folder.
pub struct Sandbox(TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub out: PathBuf,
}

impl Sandbox {
    pub fn empty() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for folder in ["project", "tmp"] {
            fs::create_dir(sandbox.path(folder)).unwrap();
        }
        sandbox
    }

    /// A project with the ledger's contract, and `body` as its page.
    pub fn ledger(body: &str) -> Self {
        let sandbox = Self::empty();
        fs::copy(Path::new(LEDGER).join("build-info.json"), sandbox.path("project/build-info.json"))
            .expect("the fixtures are built by `node scripts/build-fixtures.mjs`");
        sandbox.page("index.html", body);
        sandbox.configure("");
        sandbox
    }

    /// A copy of a folder of the repository, which finds the repository's packages and programs.
    pub fn copy_of(folder: &str) -> Self {
        let sandbox = Self::empty();
        let mut copy = Command::new("cp");
        assert!(
            copy.arg("-R").arg(format!("{ROOT}/{folder}/.")).arg(sandbox.path("project")).status().unwrap().success()
        );
        symlink(format!("{ROOT}/node_modules"), sandbox.path("node_modules")).unwrap();
        sandbox
    }

    /// Writes the ledger's `sungari.toml`. It ends inside `[app]`, and `more` follows.
    pub fn configure(&self, more: &str) {
        self.configure_app(&format!("dir = 'site'\n{more}"));
    }

    pub fn configure_app(&self, app: &str) {
        let text = format!("artifacts = ['build-info.json']\n[[setup]]\ndeploy = 'Ledger'\n[app]\n{app}\n");
        self.write("project/sungari.toml", &text);
    }

    pub fn page(&self, name: &str, body: &str) {
        self.write(&format!("project/site/{name}"), &format!("{DEPOSIT}{body}"));
    }

    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// A run has seed 1 and one worker, unless `arguments` says otherwise.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sungari"));
        command.args(arguments.split(' '));
        for flag in ["--seed", "--workers"] {
            if ["run", "demo"].iter().any(|it| arguments.starts_with(it)) && !arguments.contains(flag) {
                command.args([flag, "1"]);
            }
        }
        command.current_dir(self.path("project")).env("TMPDIR", self.path("tmp"));
        command.env("XDG_CACHE_HOME", self.path("cache")).env("FOUNDRY_SOLC", format!("{ROOT}/bench/solc.mjs"));
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_command(&mut self.command(arguments))
    }

    pub fn run_command(&self, command: &mut Command) -> Run {
        self.read(command.output().unwrap())
    }

    pub fn read(&self, Output { status, stdout, stderr }: Output) -> Run {
        let (stdout, stderr) = (String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap());
        Run { status: status.code(), stdout, stderr, out: self.path("project/sungari-out") }
    }
}

impl Run {
    /// 1 is for findings, so it is a finished run too.
    #[track_caller]
    pub fn finished(self) -> Self {
        assert!(matches!(self.status, Some(0 | 1)), "status {:?}: {}", self.status, self.stderr);
        self
    }

    /// The run could not be done, and says so in one message that has all of `parts`.
    #[track_caller]
    pub fn assert_failed(&self, parts: &[&str]) {
        assert_eq!((self.status, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        let starts = |word| self.stderr.lines().filter(|line| line.starts_with(word)).count();
        assert_eq!((starts("error: "), starts("warning: ")), (1, 0), "{}", self.stderr);
        let (_, message) = self.stderr.split_once("error: ").unwrap();
        for part in parts {
            assert!(message.contains(part), "{part:?} is not in: {message}");
        }
    }

    pub fn report(&self) -> Value {
        serde_json::from_str(&self.output("report.json")).unwrap()
    }

    pub fn findings(&self) -> Vec<Value> {
        self.report()["findings"].as_array().unwrap().clone()
    }

    pub fn stat(&self, name: &str) -> u64 {
        self.report()["stats"][name].as_u64().unwrap()
    }

    pub fn output(&self, name: &str) -> String {
        fs::read_to_string(self.out.join(name)).unwrap()
    }

    /// The scenarios' text, by file name.
    pub fn corpus(&self) -> BTreeMap<String, String> {
        let names = names_in(&self.out.join("corpus")).into_iter();
        names.map(|name| (name.clone(), self.output(&format!("corpus/{name}")))).collect()
    }

    /// Whether the source line that holds `text` ran.
    pub fn ran(&self, text: &str) -> bool {
        self.hits(&format!("DA:{},", self.line_of(text))) == [true]
    }

    /// Whether the condition on the line that holds `text` was ever true, and whether it was ever false.
    pub fn sides(&self, text: &str) -> Vec<bool> {
        self.hits(&format!("BRDA:{},", self.line_of(text)))
    }

    /// The number of the one line that holds `text`, in the run's one source file.
    pub fn line_of(&self, text: &str) -> usize {
        let lcov = self.output("lcov.info");
        let file = lcov.lines().find_map(|line| line.strip_prefix("SF:")).unwrap();
        let roots = [self.out.parent().unwrap(), DEMO.as_ref(), LEDGER.as_ref()];
        let source = roots.iter().find_map(|root| fs::read_to_string(root.join(file)).ok()).unwrap();
        let numbers: Vec<_> = (1..).zip(source.lines()).filter(|(_, line)| line.contains(text)).collect();
        assert_eq!(numbers.len(), 1, "{text:?} must be on one line of {file}");
        numbers[0].0
    }

    fn hits(&self, prefix: &str) -> Vec<bool> {
        let lcov = self.output("lcov.info");
        let records = lcov.lines().filter(|line| line.starts_with(prefix));
        records.map(|record| !matches!(record.rsplit(',').next(), Some("0" | "-"))).collect()
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    /// Waits for the first line of its output that holds a loopback address, and gives that as a URL.
    pub fn serve(command: &mut Command) -> (Self, String) {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let running = Self(child);
        let port = lines.find_map(|line| Some(line.split_once("127.0.0.1:")?.1.to_owned())).expect("it has ended");
        std::thread::spawn(move || lines.count());
        (running, format!("http://127.0.0.1:{port}"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// The native program, since npm's wrapper would leave it running.
pub fn anvil() -> Command {
    let script = "import('./bench/foundry.mjs').then((it) => process.stdout.write(it.foundryProgram('anvil')))";
    let found = Command::new("node").args(["-e", script, "."]).current_dir(ROOT).output().unwrap();
    let mut command = Command::new(String::from_utf8(found.stdout).unwrap());
    command.args(["--host", "127.0.0.1", "--port", "0"]);
    command
}

/// The whole answer to a JSON-RPC request.
pub fn ask(url: &str, method: &str, params: Value) -> Value {
    let (host, body) =
        (&url["http://".len()..], json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
    let (mut stream, length) = (TcpStream::connect(host).unwrap(), body.to_string().len());
    let head = format!("Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {length}");
    stream.write_all(format!("POST / HTTP/1.0\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
    serde_json::from_str(io::read_to_string(stream).unwrap().split_once("\r\n\r\n").unwrap().1).unwrap()
}

/// Every file below a folder, with its content.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let below = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => [(path, bytes)].into(),
        Err(_) => files_in(&path),
    };
    paths.flat_map(below).collect()
}

pub fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}
