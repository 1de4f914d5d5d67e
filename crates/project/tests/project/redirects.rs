use std::fs;

use crate::support::{APP, folder, set_up, write};

#[test]
fn a_cheat_code_loses_its_url_in_the_copy_alone() {
    // `@` is where a URL starts.
    let source = r#"
        vm.createSelectFork(@"http://node.invalid"); _VM.createFork(@url(1, 2), 7);
        cheats . rpc(/* é */ @NODE, "eth_chainId", "[]"); vm.rpcJson({method: m, urlOrAlias: @url, params: p});
        vm.rpc("eth_call", string.concat("[", a, "]")); vm.rpc({method: m, params: p});
        vm.createFork(@isLive ? urlOrAlias : "local");
        dao.createFork(1); // vm.createFork("commented")
        vm.createFork(); vm.rpc(cut, short"#;
    let root = folder(&format!("{APP}[[setup]]\ncommand = 'true'"));
    write(root.path(), "script/Deploy.s.sol", &source.replace('@', ""));
    let project = set_up(root.path()).unwrap();
    let [own, copy] = [root.path(), project.copy.as_ref().unwrap()]
        .map(|folder| fs::read_to_string(folder.join("script/Deploy.s.sol")).unwrap());
    assert_eq!(own, source.replace('@', ""));
    assert_eq!(copy, source.replace('@', r#"true ? "sungari" : "#));
}

#[test]
fn a_socket_for_a_local_node_gets_the_embedded_chain_however_it_is_opened() {
    // It puts a recorder below the hook, so that no connection is made even if the hook fails.
    let script = r#"
        const { Socket } = require("node:net");
        const hook = JSON.parse(process.env.HOOK.replace("--require ", ""));
        Socket.prototype.connect = (...parameters) => parameters;
        require(hook);
        const { equal } = require("node:assert/strict");
        const done = () => {};
        for (const where of [[8545], ["7545", "localhost"], [{ port: 9545, host: "::1" }]]) {
            const [options, callback] = new Socket().connect(...where, done);
            equal(`http://${options.host}:${options.port}`, new URL(process.env.SUNGARI_RPC_URL).origin);
            equal(callback, done);
        }
        equal(new Socket().connect(8080)[0], 8080);"#;
    let root = folder(&format!("{APP}[[setup]]\ncommand = 'HOOK=$NODE_OPTIONS NODE_OPTIONS= node open.cjs'"));
    write(root.path(), "open.cjs", script);
    set_up(root.path()).unwrap();
}
