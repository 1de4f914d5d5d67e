//! The command line in CI: gates, merging, the terminal, and the safety of the output folder.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{DEPOSIT_BUTTON, Run, Running, Sandbox, files_in};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../report/tests/report/released");
const REPORTS: [&str; 5] = ["report.json", "report.html", "lcov.info", "junit.xml", "report.sarif"];
const THROWS: &str = r#"<button onclick="throw new Error('\x1b[2J\n::error::a ##[error]b\u202e')">Break</button>"#;

/// With the outputs of a run that found one error in `old`.
fn with_outputs() -> Sandbox {
    let sandbox = Sandbox::empty();
    assert!(Command::new("cp").args(["-R", RELEASED]).arg(sandbox.path("project/old")).status().unwrap().success());
    sandbox
}

/// Merges where no file may grow past a few kilobytes. That kills the process in mid-write, unless it ignores the signal.
fn merge_with_little_room(sandbox: &Sandbox, trap: &str) -> Run {
    let script = format!("{trap} ulimit -c 0; ulimit -f 16; exec \"$0\" merge old --fail-under 99");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_sungari")]);
    sandbox.run_command(command.current_dir(sandbox.path("project")).env("TMPDIR", sandbox.path("tmp")))
}

#[test]
fn a_run_announces_findings_holds_its_folder_and_ends_whole_at_a_signal() {
    let sandbox = Sandbox::ledger(&format!("{DEPOSIT_BUTTON}{THROWS}"));
    let mut command = sandbox.command("run --max-actions 1000000 --time 120s --shard 1/1");
    let mut running = Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(running.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let found = lines.find(|line| line.starts_with("Found error page-error [")).unwrap();
    assert!(!found.contains(['\u{1b}', '\u{202e}']) && !found.contains("##["), "{found}");

    sandbox.run("run").assert_failed(&["another Sungari is using sungari-out", "--out"]);
    sandbox.run("merge sungari-out --out all").assert_failed(&["another Sungari is using sungari-out"]);
    kill_process(Pid::from_child(&running.0), Signal::INT).unwrap();
    assert!(lines.last().unwrap().contains("sungari-out/report.html"));
    assert_eq!(running.0.wait().unwrap().code(), Some(1));
    assert!(REPORTS.iter().all(|name| sandbox.path("project/sungari-out").join(name).is_file()));

    assert_eq!(sandbox.run("baseline").status, Some(0));
    let run = sandbox.run("run --max-actions 40 --baseline sungari-baseline.txt --quiet");
    assert_eq!((run.status, run.stdout.as_str(), run.stderr.as_str()), (Some(0), "Findings: 1 known\n", ""));
    assert_eq!(run.findings()[0]["known"], true);
    assert_eq!(run.findings()[0]["location"]["path"], "site/index.html");
}

#[test]
fn a_known_exception_stays_known_by_its_message_or_by_its_place() {
    let sandbox = Sandbox::ledger(&format!("{DEPOSIT_BUTTON}{THROWS}"));
    let is_known = |id: &serde_json::Value| {
        sandbox.write("project/known.txt", &format!("page-error {}\n", id.as_str().unwrap()));
        sandbox.run("run --max-actions 50 --fresh --baseline known.txt").finished().findings()[0]["known"] == true
    };
    let first = sandbox.run("run --max-actions 50").finished().findings().remove(0);
    assert!(is_known(&first["other_ids"][0]));
    sandbox.page("index.html", &format!("\n\n{DEPOSIT_BUTTON}{THROWS}"));
    assert!(is_known(&first["id"]));
}

#[test]
fn a_merge_has_the_gates_of_a_run() {
    let sandbox = with_outputs();
    let run = sandbox.run("merge old");
    assert_eq!(run.status, Some(1), "{}", run.stderr);
    assert!(run.stdout.contains("sungari replay sungari-out/findings/c052eab5.json"), "{}", run.stdout);
    assert_eq!(sandbox.run("baseline --file known.txt").stdout, "known.txt has 1 finding: 1 added\n");
    assert_eq!(sandbox.run("merge old --baseline known.txt --fail-under 87.5%").status, Some(0));
    let run = sandbox.run("merge old --baseline known.txt --fail-under 90 -q");
    let expected = "Findings: 1 known\n\nBranch coverage is 87.5% (14 of 16), below the 90% of --fail-under\n";
    assert_eq!((run.status, run.stdout.as_str()), (Some(1), expected));

    sandbox.run("merge old --baseline none.txt").assert_failed(&["none.txt", "`sungari baseline`"]);
    sandbox.run("merge old --fail-under 101").assert_failed(&["0 to 100"]);
}

#[test]
fn files_of_the_user_stay_and_the_outputs_go_beside_them() {
    let sandbox = with_outputs();
    let mine = [&REPORTS[..], &["findings/c052eab5-1-after.png", "corpus/notes.txt"]].concat();
    mine.iter().for_each(|name| sandbox.write(&format!("project/{name}"), "mine"));
    let run = sandbox.run("merge old --out .").finished();
    assert!(run.stderr.contains("./junit.xml is not Sungari's, so it stays"), "{}", run.stderr);
    assert!(REPORTS.iter().all(|name| sandbox.path(&format!("project/sungari-{name}")).is_file()));
    assert_eq!(sandbox.run("merge .").finished().findings().len(), 1);
    assert!(mine.iter().all(|name| fs::read(sandbox.path("project").join(name)).unwrap() == b"mine"));
}

#[test]
fn an_edited_copy_of_the_demo_stays() {
    let sandbox = Sandbox::empty();
    let run = sandbox.run("demo --max-actions 5").finished();
    let edited = run.output("demo/site/main.js") + "// Fixed\n";
    sandbox.write("project/sungari-out/demo/site/main.js", &edited);
    assert!(sandbox.run("demo --max-actions 5").stderr.contains("Kept your version of sungari-out/demo/site/main.js"));
    sandbox.run("run sungari-out/demo --max-actions 5").finished();
    assert_eq!(run.output("demo/site/main.js"), edited);
    assert!(run.out.join("demo/sungari.toml").is_file());
}

#[test]
fn a_full_disk_or_a_kill_in_mid_write_leaves_the_earlier_outputs_whole() {
    let sandbox = with_outputs();
    let out = sandbox.run("merge old").finished().out;
    let before = files_in(&out);

    let full = merge_with_little_room(&sandbox, "trap '' XFSZ;");
    assert!(
        full.stderr.contains("error: cannot write sungari-out/") && full.stderr.contains("make room"),
        "{}",
        full.stderr
    );
    assert!(full.status == Some(2) && full.stdout.contains("Findings: 1 error"), "{}", full.stdout);
    assert!(files_in(&out) == before);

    assert_eq!(merge_with_little_room(&sandbox, "").status, None);
    let after = files_in(&out);
    assert!(after.len() > before.len() && before.iter().all(|(path, content)| after[path] == *content));
    sandbox.run("merge old").finished();
    assert!(files_in(&out) == before);
}

#[test]
fn colour_needs_a_terminal_or_force_and_no_color_wins() {
    let sandbox = with_outputs();
    let is_coloured = |variables: &[&str]| {
        let mut command = sandbox.command("merge old");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        sandbox.run_command(&mut command).stdout.contains('\u{1b}')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn each_command_has_examples_and_completes() {
    let sandbox = Sandbox::empty();
    for command in ["run", "demo", "replay", "merge", "baseline", "init", "node", "completions"] {
        let help = sandbox.run(&format!("help {command}")).stdout;
        assert!(help.contains(&format!("Examples:\n  sungari {command}")), "{help}");
    }
    sandbox.write("complete.bash", &sandbox.run("completions bash").stdout);
    let script =
        r#". "$0"; COMP_WORDS=(sungari merge --fail); COMP_CWORD=2; _sungari sungari --fail merge; echo $COMPREPLY"#;
    let completed = Command::new("bash").args(["-c", script]).arg(sandbox.path("complete.bash")).output().unwrap();
    assert_eq!(completed.stdout, b"--fail-under\n");
}
