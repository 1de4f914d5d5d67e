use sungari_model::Action;

use crate::site::Site;

const FIRST: &str = "0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266";
const SECOND: &str = "0x70997970c51812dc3a010c7d01b50e0d17dc79c8";

#[test]
fn events_follow_the_wallet() {
    let mut site = Site::script(
        r#"for (const name of ["connect", "accountsChanged", "chainChanged", "networkChanged"]) {
            ethereum.on(name, (data) => say(`${name} ${JSON.stringify(data)}`));
        }
        const removed = () => say("Removed");
        ethereum.on("accountsChanged", removed).removeListener("accountsChanged", removed);
        ethereum.once("accountsChanged", () => say("Once"));"#,
    );
    site.expect(r#"connect {"chainId":"0x7a69"}"#);
    site.perform(Action::Connect);
    site.perform(Action::SwitchAccount { account: 1 });
    site.perform(Action::SwitchChain { id: 1, stay: false });
    assert!(!site.stage.is_on_own_chain());
    let changed = |account| format!(r#"accountsChanged ["{account}"]"#);
    let expected = [
        r#"connect {"chainId":"0x7a69"}"#,
        &changed(FIRST),
        "Once",
        &changed(SECOND),
        r#"chainChanged "0x1""#,
        r#"networkChanged "1""#,
    ];
    assert_eq!(site.stage.page().text, expected);
}

#[test]
fn it_announces_itself() {
    let site = Site::script(
        r#"addEventListener("eip6963:announceProvider", ({ detail: { info, provider } }) => {
            say(`${info.rdns} ${info.uuid.length} ${provider === ethereum}`);
        }, { once: true });
        dispatchEvent(new Event("eip6963:requestProvider"));
        say("Asked");"#,
    );
    assert_eq!(site.loaded.page.text, ["io.metamask 36 true", "Asked"]);
}

#[test]
fn the_legacy_surfaces_answer() {
    let mut site = Site::script(
        r#"say(`Before ${ethereum.selectedAddress} ${web3.currentProvider === ethereum}`);
        on("Go", async () => {
            say(`enable ${await ethereum.enable()} ${ethereum.selectedAddress}`);
            say(`blocking ${ethereum.send({ id: 1, method: "eth_accounts" }).result}`);
            say(`promised ${(await ethereum.send("eth_blockNumber", [])).result}`);
            ethereum.send({ id: 7, method: "eth_blockNumber" }, (_, { id }) => say(`callback ${id}`));
            const batch = [{ id: 8, method: "net_version" }, { id: 9, method: "eth_blockNumber" }];
            ethereum.sendAsync(batch, (_, answers) => say(`batch ${answers.map(({ id, result }) => [id, result])}`));
            ask("eth_nonsense").catch(({ code }) => say(`error ${code}`));
        });"#,
    );
    site.expect("Before null true");
    site.click("Go");
    site.expect(&format!("enable {FIRST} {FIRST}"));
    site.expect(&format!("blocking {FIRST}"));
    for line in ["promised 0x1", "callback 7", "batch 8,31337,9,0x1", "error -32601"] {
        site.expect(line);
    }
}

#[test]
fn subscriptions_hear_of_mined_blocks() {
    let mut site = Site::script(
        r#"ethereum.on("message", ({ data }) => say(`Wallet ${data.result.number}`));
        ask("eth_subscribe", "newHeads");
        const socket = new WebSocket("wss://rpc.example.invalid");
        socket.onopen = () => socket.send('{"jsonrpc":"2.0","id":1,"method":"eth_subscribe","params":["newHeads"]}');
        socket.onmessage = ({ data }) => say(`Socket ${JSON.parse(data).params?.result.number}`);"#,
    );
    site.perform(Action::Mine { blocks: 1 });
    site.expect("Wallet 0x2");
    site.expect("Socket 0x2");
}
