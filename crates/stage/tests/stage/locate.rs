use std::env;
use std::process::Command;

use crate::site::Plan;

/// Set for the copy of this program that runs `locate` in another environment.
const EXPECTED: &str = "SUNGARI_TEST_EXPECTED_ERROR";

#[test]
fn a_missing_browser_is_an_error_with_a_cure() {
    if let Ok(expected) = env::var(EXPECTED) {
        let error = sungari_browser::locate().unwrap_err().to_string();
        return assert!(error.contains(&expected), "{error}");
    }
    let empty = tempfile::tempdir().unwrap();
    let mut cases = vec![("no-such-browser", "names no-such-browser, which is not a program")];
    // On macOS, browsers are found outside the PATH.
    if cfg!(target_os = "linux") {
        cases.push(("", "apt-get install chromium-headless-shell"));
    }
    for (named, expected) in cases {
        let output = Command::new(env::current_exe().unwrap())
            .args(["--exact", "locate::a_missing_browser_is_an_error_with_a_cure"])
            .env_clear()
            .envs([("HOME", empty.path()), ("PATH", empty.path())])
            .envs([("SUNGARI_BROWSER", named), (EXPECTED, expected)])
            .output()
            .unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains("1 passed"), "{printed}");
    }
}

#[test]
fn a_program_that_is_no_browser_is_an_error_with_a_cure() {
    let mut plan = Plan::files(&[]);
    plan.settings.browser = "false".into();
    let error = plan.stage().err().unwrap().to_string();
    assert!(error.contains("did not start") && error.contains("SUNGARI_BROWSER"), "{error}");
}
