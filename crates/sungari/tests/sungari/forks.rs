//! Chains that start from a local anvil.

use std::fs;

use serde_json::{Value, json};

use crate::support::{DEPOSIT_BUTTON, Running, Sandbox, anvil, ask, files_in};

const FIRST: &str = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";
const LEDGER: &str = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const TOKEN: &str = "0x00000000000000000000000000000000000000aa";
const WHALE: &str = "0x00000000000000000000000000000000000000bb";
const KEY: &str = "k3yk3yk3yk3y";
const APP: &str = "artifacts = ['build-info.json']\napp.dir = 'site'\n";

/// An anvil on which the ledger holds 7, with a token that keeps each balance in the slot of its owner's address.
fn upstream(sandbox: &Sandbox, flags: &[&str]) -> (Running, String) {
    let (anvil, url) = Running::serve(anvil().args(flags));
    let build: Value = serde_json::from_slice(&fs::read(sandbox.path("project/build-info.json")).unwrap()).unwrap();
    let code = &build["output"]["contracts"]["contracts/Ledger.sol"]["Ledger"]["evm"]["bytecode"]["object"];
    ask(&url, "anvil_setCode", json!([TOKEN, "0x600435545f5260205ff3"]));
    ask(&url, "eth_sendTransactionSync", json!([{ "from": FIRST, "data": format!("0x{}", code.as_str().unwrap()) }]));
    ask(
        &url,
        "eth_sendTransactionSync",
        json!([{ "from": FIRST, "to": LEDGER, "data": format!("0xb6b55f25{:064x}", 7) }]),
    );
    (anvil, url)
}

fn total(url: &str) -> Value {
    ask(url, "eth_getStorageAt", json!([LEDGER, "0x0", "latest"]))["result"].clone()
}

fn word(number: u64) -> String {
    format!("{number:#066x}")
}

#[test]
fn a_page_runs_on_a_fork_whose_key_reaches_no_output() {
    let sandbox = Sandbox::ledger(DEPOSIT_BUTTON);
    let (anvil, url) = upstream(&sandbox, &[]);
    sandbox.write("project/sungari.toml", &format!("{APP}[chain]\nfork_url = '${{NODE}}/?key={KEY}'\nfork_block = 2"));
    sandbox.run("run").assert_failed(&["variable NODE", "not set"]);

    let run = sandbox.run_command(sandbox.command("run --max-actions 20 --verbose").env("NODE", &url)).finished();
    assert!(run.ran("emit Deposited"), "{}", run.stdout);
    assert_eq!((total(&url), &ask(&url, "eth_blockNumber", json!([]))["result"]), (word(7).into(), &json!("0x2")));
    drop(anvil);
    let failed = sandbox.run_command(sandbox.command("run").env("NODE", &url));
    failed.assert_failed(&["fork_url", "check the URL"]);

    let cached = files_in(&sandbox.path("cache"));
    assert!(!cached.is_empty());
    let files =
        cached.into_iter().chain(files_in(&run.out)).map(|(path, bytes)| format!("{path:?}{}", bytes.escape_ascii()));
    assert!(files.chain([run.stdout, run.stderr, failed.stderr]).all(|text| !text.contains(KEY)));
}

#[test]
fn a_fork_has_clean_accounts_tokens_and_the_past() {
    let sandbox = Sandbox::ledger("");
    let (_anvil, upstream) = upstream(&sandbox, &["--chain-id", "8453"]);
    ask(&upstream, "anvil_setCode", json!([FIRST, format!("0xef0100{}", &WHALE[2..])]));
    let chain = format!(
        "fork_url = '{upstream}'\nimpersonate = '{WHALE}'\nbalances = [{{ token = '{TOKEN}', amount = '5e6' }}]"
    );
    sandbox.write("project/sungari.toml", &format!("[chain]\n{chain}"));
    let (_node, url) = Running::serve(&mut sandbox.command("node --port 0"));
    let result = |method, params| ask(&url, method, params)["result"].clone();

    assert_eq!(
        (result("eth_chainId", json!([])), result("eth_getCode", json!([FIRST]))),
        ("0x2105".into(), "0x".into())
    );
    let balance = json!([{ "to": TOKEN, "data": format!("0x70a08231{:0>64}", &WHALE[2..]) }]);
    assert_eq!(result("eth_call", balance), word(5_000_000));
    result("eth_sendTransaction", json!([{ "from": WHALE, "to": LEDGER, "data": format!("0xb6b55f25{:064x}", 3) }]));
    assert_eq!((total(&url), total(&upstream)), (word(10).into(), word(7).into()));
    assert_eq!(result("eth_getLogs", json!([{ "fromBlock": "0x0" }])).as_array().unwrap().len(), 2);
    assert_eq!(result("eth_getStorageAt", json!([LEDGER, "0x0", "0x1"])), word(0));
}

#[test]
fn a_rate_limit_is_waited_out_and_a_second_run_reads_the_cache() {
    let sandbox = Sandbox::ledger("");
    let (_anvil, upstream) = upstream(&sandbox, &[]);
    let script = "let count = 0;
        const server = http.createServer(async (request, response) => {
            const body = await require('stream/consumers').text(request);
            fs.appendFileSync(process.argv[2], JSON.parse(body).method + '\\n');
            if (count++ === 3) return response.writeHead(429, { 'retry-after': '1' }).end();
            const headers = { 'content-type': 'application/json' };
            response.end(await (await fetch(process.argv[1], { method: 'POST', headers, body })).text());
        }).listen(0, '127.0.0.1', () => console.log('127.0.0.1:' + server.address().port));";
    let mut command = std::process::Command::new("node");
    let (_proxy, proxy) = Running::serve(command.args(["-e", script, &upstream]).arg(sandbox.path("asked")));
    sandbox.write("project/sungari.toml", &format!("[chain]\nfork_url = '{proxy}'\nfork_block = 2"));
    for reads_storage in [true, false] {
        sandbox.write("asked", "");
        let (_node, url) = Running::serve(&mut sandbox.command("node --port 0"));
        assert_eq!(total(&url), word(7));
        assert_eq!(fs::read_to_string(sandbox.path("asked")).unwrap().contains("eth_getStorageAt"), reads_storage);
    }
}

#[test]
fn a_state_file_of_anvil_is_the_start() {
    let sandbox = Sandbox::ledger("");
    let (mut anvil, _) = upstream(&sandbox, &["--dump-state", sandbox.path("project/state.json").to_str().unwrap()]);
    rustix::process::kill_process(rustix::process::Pid::from_child(&anvil.0), rustix::process::Signal::TERM).unwrap();
    anvil.0.wait().unwrap();
    sandbox.write("project/sungari.toml", "chain.state = 'state.json'");
    let (_node, url) = Running::serve(&mut sandbox.command("node --port 0"));
    assert_eq!(total(&url), word(7));
    assert_eq!(ask(&url, "eth_getLogs", json!([{ "fromBlock": "0x0" }]))["result"].as_array().unwrap().len(), 1);

    sandbox.write("project/state.json", "{ \"accounts\": {");
    sandbox.run("node --port 0").assert_failed(&["state.json", "--dump-state"]);
}

#[test]
fn time_jumps_stop_at_the_cap() {
    let sandbox = Sandbox::copy_of("crates/sungari/demo");
    let config = fs::read_to_string(sandbox.path("project/sungari.toml")).unwrap();
    sandbox.write("project/sungari.toml", &format!("chain.max_jump = '1m'\n{config}"));
    let run = sandbox.run("run --max-actions 200").finished();
    assert!(run.ran("emit Solved") && !run.ran("emit Caught"), "{}", run.stdout);
}
