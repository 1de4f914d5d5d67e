//! The pages of `fixtures/clients`: the real client libraries and frameworks, with no hints.

use crate::support::{ROOT, Run, Sandbox};

#[test]
fn wagmi_connects_through_rainbowkit() {
    assert_deposits("rainbowkit", 25);
}

#[test]
fn wagmi_connects_through_connectkit() {
    assert_deposits("connectkit", 45);
}

#[test]
fn wagmi_connects_through_appkit() {
    assert_deposits("appkit", 45);
}

#[test]
fn jquery_sends_with_web3_1() {
    assert_deposits("jquery-web3", 15);
}

#[test]
fn vue_sends_from_a_burner_wallet() {
    assert_deposits("vue-burner", 12);
}

#[test]
fn svelte_sends_a_batch() {
    assert_deposits("svelte-batch", 15);
}

#[test]
fn angular_sends_from_an_unlocked_account() {
    assert_deposits("angular-unlocked", 12);
}

#[test]
fn next_sends_after_a_sign_in_and_a_typed_signature() {
    assert_deposits("next-siwe", 25);
}

#[test]
fn a_page_with_only_walletconnect_is_told_so() {
    run(&Sandbox::empty(), "walletconnect", 15).assert_failed(&["never asked the browser's wallet", "WalletConnect"]);
}

#[track_caller]
fn assert_deposits(page: &str, actions: u32) {
    let sandbox = Sandbox::empty();
    let run = run(&sandbox, page, actions).finished();
    assert!(run.ran("emit Deposited"), "{}", run.stderr);
    assert_eq!(run.status, Some(0), "{}", run.stdout);
}

/// The page is run where it is, beside its packages. Only the output goes to the sandbox.
fn run(sandbox: &Sandbox, page: &str, actions: u32) -> Run {
    let mut command = sandbox.command(&format!("run --max-actions {actions} --verbose"));
    command.arg("--out").arg(sandbox.path("project/sungari-out")).arg(format!("{ROOT}/fixtures/clients/{page}"));
    sandbox.run_command(&mut command)
}
