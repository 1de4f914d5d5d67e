use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;

use crate::site::Plan;

/// A plan whose browser is started by this script, which finds the real one in `$browser` and runs in `folder`.
fn launched_by(script: &str, folder: &Path) -> Plan {
    let mut plan = Plan::script(r#"say("Here")"#);
    let (program, browser) = (folder.join("browser"), plan.settings.browser.display());
    fs::write(&program, format!("#!/bin/sh\ncd '{}'\nbrowser='{browser}'\n{script}\n", folder.display())).unwrap();
    fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    plan.settings.browser = program;
    plan
}

#[test]
fn a_browser_may_die_twice_at_its_launch() {
    let folder = tempfile::tempdir().unwrap();
    let script = r#"echo >> launches; [ $(wc -l < launches) -gt 2 ] && exec "$browser" "$@""#;
    launched_by(script, folder.path()).open().expect("Here");
}

#[test]
fn a_browser_that_dies_before_the_first_load_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let plan = launched_by(r#"echo $$ > id; exec "$browser" "$@""#, folder.path());
    let mut stage = plan.stage().unwrap();
    let group = format!("-{}", fs::read_to_string(folder.path().join("id")).unwrap().trim());
    assert!(std::process::Command::new("sh").args(["-c", &format!("kill -9 {group}")]).status().unwrap().success());
    assert_eq!(stage.restart().unwrap().page.text, ["Here"]);
}

#[test]
fn a_stop_ends_the_wait_for_a_launch() {
    let folder = tempfile::tempdir().unwrap();
    let mut plan = launched_by("exec sleep 100", folder.path());
    plan.settings.should_stop = Arc::new(|| true);
    let error = plan.stage().err().unwrap().to_string();
    assert!(error.contains("was stopped"), "{error}");
}
