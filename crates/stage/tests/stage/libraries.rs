use sungari_model::{Action, Effect, Fate, Observation, Purpose};

use crate::site::{Plan, Site};

pub fn connected(fixture: &str) -> Site {
    let mut site = Plan::fixture(fixture).open();
    assert_eq!(site.stage.perform(&Action::Click { target: site.target("Send") }).effect, Effect::Disabled);
    site.click("Connect");
    site.expect("Connected");
    site.expect("Total: 0");
    site
}

pub fn count(observation: &Observation, purpose: Purpose) -> usize {
    observation.executions.iter().filter(|execution| execution.purpose == purpose).count()
}

/// Each deposit may take `most_blocks`, its own included.
fn confirms_deposits(fixture: &str, most_blocks: u64) {
    let mut site = connected(fixture);
    let mut total = 0;
    for round in 1..=4 {
        total += round * 10;
        let before = site.stage.state().block_number();
        site.fill("Amount", &(round * 10).to_string());
        let observation = site.click("Send");
        site.expect(&format!("Confirmed {round}"));
        site.expect(&format!("Total: {total}"));
        assert_eq!(count(&observation, Purpose::Transaction), 1);
        assert_eq!(observation.errors, []);
        assert!(site.stage.state().block_number() - before <= most_blocks, "{:?}", observation.methods);
    }
}

#[test]
fn ethers() {
    confirms_deposits("ethers", 1);
}

#[test]
fn ethers5() {
    confirms_deposits("ethers5", 2);
}

#[test]
fn react_viem() {
    confirms_deposits("react-viem", 1);
}

#[test]
fn web3() {
    confirms_deposits("web3", 2);
}

#[test]
fn web3_legacy() {
    confirms_deposits("web3-legacy", 1);
}

#[test]
fn websocket() {
    confirms_deposits("websocket", 1);
}

#[test]
fn polling() {
    confirms_deposits("polling", 2);
}

#[test]
fn viem_http() {
    confirms_deposits("viem-http", 2);
}

#[test]
fn a_rejection_reaches_the_page_and_applies_once() {
    let mut site = connected("ethers");
    site.fill("Amount", "5");
    site.perform(Action::Decide { fate: Fate::Rejected });
    let rejected = site.click("Send");
    site.expect("Failed: user rejected action");
    assert_eq!((count(&rejected, Purpose::Unsent), count(&rejected, Purpose::Transaction)), (1, 0));
    site.click("Send");
    site.expect("Total: 5");
}

#[test]
fn a_screens_rejection_enters_the_scenario() {
    let mut site = connected("react-viem");
    site.fill("Amount", "5");
    let send = Action::Click { target: site.target("Send") };
    let observation = site.stage.perform_screened(&send, &mut |_, _, _| Fate::Rejected);
    assert_eq!(count(&observation, Purpose::Transaction), 0);
    assert!(site.stage.scenario().actions.ends_with(&[Action::Decide { fate: Fate::Rejected }, send]));
}

#[test]
fn a_failing_estimate_is_traced_without_a_transaction() {
    let mut site = connected("ethers");
    site.fill("Amount", "0");
    let observation = site.click("Send");
    site.expect(r#"Failed: execution reverted: "Nothing to deposit""#);
    let [estimate] = &observation.executions[..] else { panic!("{:?}", observation.methods) };
    assert_eq!(estimate.purpose, Purpose::Estimate);
    assert!(!estimate.trace.outcome.is_success() && !estimate.trace.branches.is_empty());
}

#[test]
fn a_ticking_clock_does_not_end_the_wait_for_confirmations() {
    let mut site = Site::script(
        r#"const clock = say("");
        setInterval(() => (clock.textContent = `Now ${Date.now()}`), 500);
        on("Send", async () => {
            const { blockNumber } = await ask("eth_getTransactionReceipt", await deposit(1));
            while ((await ask("eth_blockNumber")) - blockNumber < 5) await new Promise((go) => setTimeout(go, 4000));
            say("Final");
        });"#,
    );
    site.click("Send");
    site.expect("Final");
}

#[test]
fn a_page_that_only_watches_the_head_gets_one_block_more_at_most() {
    let mut site = Site::script(
        r#"setInterval(() => ask("eth_blockNumber"), 500);
        on("Send", async () => {
            await ask("eth_getTransactionReceipt", await deposit(1));
            await ask("eth_gasPrice");
        });"#,
    );
    let before = site.stage.state().block_number();
    site.click("Send");
    assert!(site.stage.state().block_number() - before <= 2);
}
