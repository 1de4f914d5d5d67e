use sungari_model::{Action, Observation};

use crate::site::Site;

const PAGE: &str = r#"
    say(`local ${localStorage.count} session ${sessionStorage.count} at ${location.href}`);
    say(`cookies ${document.cookie.split("; ").sort()}`);
    say(`time ${Date.now()} chance ${Math.random()} account ${ethereum.selectedAddress}`);
    ask("eth_getBlockByNumber", "latest", false).then(({ hash }) => say(`head ${hash}`));
    on("Step", async () => {
        const count = (localStorage.count = sessionStorage.count = Number(localStorage.count ?? 0) + 1);
        document.cookie = `step${count}=1; path=/`;
        history.pushState(null, "", count == 2 ? `/step?n=${count}#part` : `/step/${count}`);
        await deposit(count);
    });
"#;

fn outcome(site: &Site, observation: &Observation) -> impl PartialEq + std::fmt::Debug + use<> {
    let stage = &site.stage;
    (observation.page.clone(), stage.time(), stage.state().block_number(), stage.wallet(), stage.scenario())
}

#[test]
fn a_restore_equals_a_replay_and_a_reload() {
    for steps in [1, 2] {
        let mut site = Site::script(PAGE);
        site.perform(Action::Jump { seconds: 1000 });
        site.perform(Action::SwitchAccount { account: 2 });
        for _ in 0..steps {
            site.click("Step");
        }
        let (checkpoint, scenario) = (site.stage.checkpoint().unwrap(), site.stage.scenario());

        let mut replay = site.twin();
        for action in scenario.actions {
            replay.perform(action);
        }
        let reloaded = replay.perform(Action::Reload);
        let expected = outcome(&replay, &reloaded);
        assert!(reloaded.page.text[0].starts_with(&format!("local {steps} session {steps}")));

        site.click("Step");
        site.perform(Action::SwitchChain { id: 1, stay: false });
        let restored = site.stage.restore(&checkpoint).unwrap();
        assert_eq!(outcome(&site, &restored), expected);

        // This one has never loaded a page.
        replay.stage = site.plan.stage().unwrap();
        let restored = replay.stage.restore(&checkpoint).unwrap();
        assert_eq!(outcome(&replay, &restored), expected);
    }
}

#[test]
fn a_restart_forgets_everything() {
    let mut site = Site::script(&format!(
        r#"{PAGE}
        say(`name ${{window.name}} state ${{history.state}}`);
        setTimeout(async () => say(`databases ${{(await indexedDB.databases()).length}}`));
        on("Keep", () => {{ indexedDB.open("kept"); window.name = "kept"; history.replaceState("kept", "", "/"); }});"#
    ));
    site.click("Step");
    site.click("Keep");
    assert_eq!(site.stage.restart().unwrap().page, site.loaded.page);
    site.expect("databases 0");
    assert_eq!(site.stage.scenario().actions, []);
}

#[test]
fn storage_keeps_any_name_and_any_text() {
    let mut site = Site::script(r#"on("Store", () => localStorage.setItem("key", "\ud800"));"#);
    site.click("Store");
    let checkpoint = site.stage.checkpoint().unwrap();
    site.stage.restart().unwrap();
    site.stage.restore(&checkpoint).unwrap();
    assert_eq!(site.stage.evaluate(r#"localStorage.getItem("key") === "\ud800""#), Ok(true));
}
