use std::fs::{self, File};
use std::io::Read;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use sungari_project::{Config, Options, Project};

use crate::contracts::{FIRST, slot};
use crate::support::*;

fn with_command(command: &str) -> String {
    format!("{APP}[[setup]]\ncommand = '''{command}'''\n")
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

/// Runs one test in a process of its own, where it finds a project at `SUNGARI_TEST_PROJECT`.
fn spawn_test(name: &str, root: &Path, variables: &[(&str, &str)]) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", name]).env("SUNGARI_TEST_PROJECT", root).envs(variables.iter().copied());
    command.stdout(Stdio::null()).spawn().unwrap()
}

/// Whether this is the process that `spawn_test` started, in which case its work is now done.
fn ran_as_child() -> bool {
    std::env::var_os("SUNGARI_TEST_PROJECT").map(|root| set_up(root.as_ref()).unwrap()).is_some()
}

/// A project whose command leaves a grandchild that ignores SIGTERM and holds the pipe `alive` open, and then goes on
/// with `rest`. Reading the pipe ends only when that process has.
fn lingering(rest: &str) -> tempfile::TempDir {
    let root = folder("");
    let path = root.path().display();
    assert!(Command::new("mkfifo").arg(root.path().join("alive")).status().unwrap().success());
    let command = format!(
        "pwd > {path}/where; (trap '' TERM; sh -c 'touch {path}/ready; exec sleep 600' > {path}/alive &)
         until [ -e {path}/ready ]; do sleep 0.01; done; {rest}"
    );
    write(root.path(), "sungari.toml", &with_command(&command));
    root
}

fn watch(root: &Path) -> std::thread::JoinHandle<usize> {
    let pipe = root.join("alive");
    std::thread::spawn(move || File::open(pipe).unwrap().read_to_end(&mut Vec::new()).unwrap())
}

fn scratch_exists(root: &Path) -> bool {
    Path::new(read(root, "where").trim()).exists()
}

fn free_url() -> String {
    format!("http://{}/", TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap())
}

#[test]
fn a_call_finds_what_a_command_deployed() {
    let request = serde_json::json!({ "jsonrpc": "2.0", "id": 1, "method": "eth_sendTransaction", "params": [{
        "from": "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266", "data": recorder_creation_code() + &"00".repeat(32),
    }]});
    let command = "node -e 'fetch(process.env.ETH_RPC_URL, { method: \"POST\", body: fs.readFileSync(\"request\") })' ";
    let root = folder(&format!("{}[[setup]]\ncall = 'Recorder.start'", with_command(command)));
    write(root.path(), "request", &request.to_string());
    assert!(!slot(&set_up(root.path()).unwrap(), FIRST, 0).is_zero());
}

#[test]
fn commands_work_on_a_copy_without_secrets() {
    let parent = tempfile::tempdir().unwrap();
    let root = parent.path().join("app");
    let command = "find . .. -maxdepth 3 > list; mv list dist
        cat ../node_modules/a node_modules/b web/node_modules/c > dist/packages
        echo changed > page/index.html; rm out/Refuser.json";
    fill(&root, &with_command(command));
    for name in [".env", "web/.env.local", ".git/config", "sungari-out/a", "results/report.json", "results/lcov.info"] {
        write(&root, name, "");
    }
    for (name, content) in [("../node_modules/a", "a"), ("node_modules/b", "b"), ("web/node_modules/c", "c")] {
        write(&root, name, content);
    }
    write(parent.path(), ".env", "");
    symlink("../.env", root.join("settings")).unwrap();
    symlink(root.join("dist"), root.join("page")).unwrap();

    let project = set_up(&root).unwrap();
    let dir = project.dir.clone().unwrap();
    let list = read(&dir, "list");
    assert!(list.contains("./sungari.toml"));
    for name in [".env", ".git", "sungari-out", "results", "settings"] {
        assert!(!list.contains(name), "{name} is in {list}");
    }
    assert_eq!(read(&dir, "packages"), "abc");
    assert_eq!((read(&dir, "index.html"), read(&root, "dist/index.html")), ("changed\n".into(), "page".into()));
    assert_eq!(project.artifacts.contracts().len(), 1);
    drop(project);
    assert!(!dir.exists());
    assert_eq!(read(&root, "node_modules/b"), "b");
}

#[test]
fn without_a_command_nothing_is_copied() {
    let root = folder(APP);
    assert_eq!(set_up(root.path()).unwrap().dir, Some(root.path().canonicalize().unwrap().join("dist")));
}

#[test]
fn commands_see_only_named_variables() {
    if ran_as_child() {
        return;
    }
    let root = folder("");
    let command = with_command(&format!("env > {}/seen", root.path().display()));
    write(root.path(), "sungari.toml", &format!("env = ['LISTED', 'PRIVATE_*']\n{command}"));
    let given = [("UNLISTED", "secret"), ("PRIVATE_KEY", "secret"), ("LISTED", "1"), ("VITE_NAME", "2")];
    assert!(spawn_test("commands::commands_see_only_named_variables", root.path(), &given).wait().unwrap().success());
    let seen = read(root.path(), "seen");
    assert!(!seen.contains("=secret"));
    for line in ["LISTED=1", "VITE_NAME=2", "PRIVATE_KEY=0xac09", "SUNGARI_RPC_URL=http://127.0.0.1:", "PATH="] {
        assert!(seen.contains(line), "{line}");
    }
}

#[test]
fn a_failing_command_gives_its_status_and_last_words() {
    let config = with_command(r"seq 100000; printf '\033[31mno %s\033[0m\n' key >&2; exit 3");
    assert_fails(&config, &["sungari.toml:4: set-up step 1", "exit status: 3", "100000\n    no key\n", ".env"]);
    assert_fails(&with_command("no-such-program"), &["127", "Install"]);
    assert_fails(&with_command("false\ntrue"), &["exit status: 1", "wrote nothing"]);
}

#[test]
fn nothing_outlives_the_project() {
    let root = lingering("true");
    let watcher = watch(root.path());
    let project = set_up(root.path()).unwrap();
    assert!(!watcher.is_finished() && scratch_exists(root.path()));
    drop(project);
    watcher.join().unwrap();
    assert!(!scratch_exists(root.path()));
}

#[test]
fn nothing_outlives_a_stop() {
    let root = lingering("sleep 600");
    let watcher = watch(root.path());
    let options = Options { should_stop: &|| root.path().join("ready").exists(), ..Options::default() };
    let stopped = Project::set_up(&Config::load(root.path()).unwrap(), options);
    assert!(format!("{:#}", stopped.err().unwrap()).contains("stopped"));
    watcher.join().unwrap();
}

#[test]
fn nothing_outlives_a_kill() {
    if ran_as_child() {
        return;
    }
    let root = lingering("sleep 600");
    let mut sungari = spawn_test("commands::nothing_outlives_a_kill", root.path(), &[]);
    let mut alive = File::open(root.path().join("alive")).unwrap();
    sungari.kill().unwrap();
    sungari.wait().unwrap();
    alive.read_to_end(&mut Vec::new()).unwrap();
    assert!(!scratch_exists(root.path()));
}

#[test]
fn the_app_starts_after_set_up_and_is_awaited() {
    let url = free_url();
    let root = folder("");
    let asked = root.path().join("asked");
    let server = format!(
        "http.createServer((_, response) => setTimeout(() => response.end(fs.copyFileSync('built', {asked:?})), 50))
            .listen(new URL('{url}').port, '127.0.0.1')"
    );
    write(root.path(), "server", &server);
    let app = format!("[app]\ncommand = 'node -e \"$(cat server)\"'\nurl = '{url}'\n");
    write(root.path(), "sungari.toml", &format!("{app}[[setup]]\ncommand = 'echo built > built'"));
    let project = set_up(root.path()).unwrap();
    assert_eq!((project.dir.as_ref(), read(root.path(), "asked").as_str()), (None, "built\n"));
}

#[test]
fn an_app_that_does_not_answer_says_why() {
    let app = |command: &str, url: &str| format!("[app]\ncommand = '{command}'\nurl = '{url}'\n");
    assert_fails(&app("echo $((6 * 7))nd; exit 2", &free_url()), &["exit status: 2", "42nd"]);
    assert_fails(&(app("sleep 600", &free_url()) + "timeout = 0"), &["no answer", "app.timeout"]);
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    assert_fails(&app("true", &format!("http://{}", other.local_addr().unwrap())), &["already listens"]);
}
