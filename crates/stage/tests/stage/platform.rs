//! What pages may expect of a browser and a wallet, though the clock and the wallet are ours.

use sungari_model::{Action, Fate, Purpose};

use crate::site::{Plan, Site};

#[test]
fn an_event_is_not_older_than_its_listener() {
    let mut site = Site::script(
        r#"on("Open", () => {
            const attached = performance.now();
            on("Late", (event) => say(event.timeStamp >= attached));
        });"#,
    );
    site.perform(Action::Jump { seconds: 3600 });
    site.click("Open");
    site.click("Late");
    site.expect("true");
}

#[test]
fn a_cookie_expires_by_the_pages_clock() {
    let plan = Plan::script(
        r#"const set = (name, seconds) => document.cookie = `${name}=1; expires=${new Date(Date.now() + seconds * 1000).toUTCString()}`;
        on("Set", () => { set("kept", 3600); set("gone", -3600); say(`Cookies: ${document.cookie}`); });"#,
    );
    let mut site = plan.open();
    // Far from the real time, whenever this runs.
    site.perform(Action::Jump { seconds: 100 * 365 * 86_400 });
    site.click("Set");
    site.expect("Cookies: kept=1");
}

#[test]
fn a_rejection_that_is_caught_late_is_no_error() {
    let mut site = Site::script(
        r#"on("Read", async () => {
            const early = Promise.reject(new Error("caught"));
            Promise.reject(new Error("never"));
            await new Promise((resolve) => setTimeout(resolve, 100));
            await early.catch(() => {});
        });"#,
    );
    let errors: Vec<_> = site.click("Read").errors.into_iter().map(|error| error.message).collect();
    assert_eq!(errors, ["Error: never"]);
}

#[test]
fn listeners_are_removed_one_at_a_time() {
    let mut site = Site::script(
        r#"let count = 0;
        const [shared, single] = [() => say(`Heard ${++count}`), () => say("Once")];
        ethereum.on("accountsChanged", shared).on("accountsChanged", shared).removeListener("accountsChanged", shared);
        ethereum.once("accountsChanged", single).removeListener("accountsChanged", single);"#,
    );
    assert_eq!(site.perform(Action::Connect).page.text, ["Heard 1"]);
}

#[test]
fn a_batch_passes_the_screen_call_by_call() {
    let mut site = Site::script(
        r#"const call = { to: "0x5FbDB2315678afecb367f032d93F642f64180aa3", data: "0xb6b55f25" + "1".padStart(64, "0") };
        on("Send", () => ask("wallet_sendCalls", { version: "2.0.0", chainId: "0x7a69", calls: [call, call] }).catch(() => say("No")));"#,
    );
    site.perform(Action::Connect);
    let (click, mut blocks) = (Action::Click { target: site.target("Send") }, Vec::new());
    let observation = site.stage.perform_screened(&click, &mut |_, state, _| {
        blocks.push(state.block_number());
        if blocks.len() == 1 { Fate::Mined } else { Fate::Rejected }
    });
    assert_eq!(blocks[1], blocks[0] + 1);
    assert_eq!(observation.executions.iter().map(|it| it.purpose).collect::<Vec<_>>(), [Purpose::Unsent; 2]);
    site.expect("No");
}
