use sungari_model::{Action, Circumstance, Ending, Fate, Observation, Purpose};

use crate::libraries::count;
use crate::site::Site;

/// Its buttons say how their transactions went.
const SENDER: &str = r#"const send = (amount) =>
        deposit(amount).then(() => say(`Sent ${amount}`), () => say(`Refused ${amount}`));
    on("Send", () => send(1));"#;

#[test]
fn a_pending_transaction_gets_no_block() {
    let mut site = Site::script(
        r#"on("Send", async () => {
            await deposit(1);
            const hash = await deposit(2);
            while (!(await ask("eth_getTransactionReceipt", hash))) {
                await ask("eth_blockNumber");
                await new Promise((go) => setTimeout(go, 4000));
            }
            say("Mined");
        });"#,
    );
    let before = site.stage.state().block_number();
    site.perform(Action::Decide { fate: Fate::Mined });
    site.perform(Action::Decide { fate: Fate::Pending });
    site.click("Send");
    assert_eq!(site.stage.state().block_number(), before + 1);
    assert_eq!(count(&site.perform(Action::Resolve { ending: Ending::Mined }), Purpose::Transaction), 1);
    site.expect("Mined");
}

#[test]
fn the_user_may_refuse_to_switch_back() {
    let mut site = Site::script(&format!(
        r#"{SENDER}
        on("Switch", () => ask("wallet_switchEthereumChain", {{ chainId: "0x7a69" }}).catch(({{ code }}) => say(code)));
        on("Sign", async () => ask("eth_signTypedData_v4", (await ask("eth_requestAccounts"))[0], {{
            types: {{
                EIP712Domain: [{{ name: "chainId", type: "uint256" }}],
                Note: [{{ name: "text", type: "string" }}],
            }},
            primaryType: "Note", domain: {{ chainId: 1 }}, message: {{ text: "Hello" }},
        }}));"#
    ));
    site.perform(Action::SwitchChain { id: 1, stay: true });
    site.click("Switch");
    site.expect("4001");
    assert_eq!(site.click("Send").executions.last().unwrap().circumstance, Circumstance::OtherChain);
    assert_eq!(site.click("Sign").foreign_signatures, 1);
    site.perform(Action::SwitchChain { id: 1, stay: false });
    site.click("Switch");
    assert!(site.stage.is_on_own_chain());
}

#[test]
fn balances_are_awkward() {
    let mut site = Site::script(
        r#"on("Show", async () => {
            const [account] = await ask("eth_requestAccounts");
            say(BigInt(await ask("eth_getBalance", account)) % 10n ** 18n);
        });"#,
    );
    site.click("Show");
    site.expect("178967896789678967");
}

#[test]
fn a_clean_reload_forgets_all_but_the_wallets_grant() {
    let mut site = Site::script(
        r#"const isConnected = ethereum.selectedAddress !== null;
        say(`${location.hash} ${localStorage.a} ${sessionStorage.b} [${document.cookie}] ${isConnected}`);
        on("Keep", () => {
            [localStorage.a, sessionStorage.b, document.cookie, location.hash] = [1, 2, "c=3", "kept"];
        });"#,
    );
    site.perform(Action::Connect);
    site.click("Keep");
    site.perform(Action::Reload);
    site.expect("#kept 1 2 [c=3] true");
    site.perform(Action::CleanReload);
    site.expect("#kept undefined undefined [] true");
}

fn double_click(site: &mut Site, label: &str) -> Observation {
    site.perform(Action::DoubleClick { target: site.target(label) })
}

#[test]
fn a_double_click_comes_before_the_wallets_answer() {
    for is_trusted in [false, true] {
        let mut site = Site::script(
            r#"let clicks = 0;
            on("Late", async ({ target }) => {
                const click = ++clicks;
                target.textContent = "Waiting";
                say(`Asked ${click}`);
                await deposit(click).then(() => say(`Sent ${click}`), () => say(`Refused ${click}`));
                target.disabled = true;
            });
            on("Early", ({ target }) => {
                setTimeout(() => (target.disabled = true), 20);
                deposit(1);
            });
            on("Gone", ({ target }) => deposit(1, target.remove()));"#,
        );
        site.stage.set_trusted(is_trusted);
        site.perform(Action::Decide { fate: Fate::Rejected });
        double_click(&mut site, "Late");
        assert_eq!(site.stage.page().text[3..], ["Asked 1", "Asked 2", "Refused 1", "Sent 2"]);
        for label in ["Early", "Gone"] {
            assert_eq!(count(&double_click(&mut site, label), Purpose::Transaction), 1, "{label}");
        }
    }
}

#[test]
fn decisions_replay_exactly() {
    let mut site = Site::script(&format!(
        r#"{SENDER}
        on("Twice", async () => {{
            const {{ blockNumber }} = await ask("eth_getTransactionReceipt", await deposit(2));
            while ((await ask("eth_blockNumber")) === blockNumber) await new Promise((go) => setTimeout(go, 4000));
            await send(3);
        }});"#
    ));
    let [send, twice] = ["Send", "Twice"].map(|label| Action::Click { target: site.target(label) });
    // A decision that a restore follows is used up.
    site.perform(Action::Decide { fate: Fate::Rejected });
    let checkpoint = site.stage.checkpoint().unwrap();
    site.stage.restore(&checkpoint).unwrap();
    site.perform(send.clone());
    // The second transaction comes only with the confirmations of the first.
    let mut fates = [Fate::Mined, Fate::Rejected].into_iter();
    site.stage.perform_screened(&twice, &mut |_, _, _| fates.next().unwrap());
    site.perform(Action::Decide { fate: Fate::Rejected });
    site.stage.perform_screened(&send, &mut |_, _, _| Fate::Mined);
    assert_eq!(site.stage.page().text[2..], ["Sent 1", "Refused 3", "Refused 1"]);

    let mut twin = site.twin();
    for action in site.stage.scenario().actions {
        twin.perform(action);
    }
    assert_eq!(twin.stage.page(), site.stage.page());
    assert_eq!(twin.stage.state().block_number(), site.stage.state().block_number());
}
