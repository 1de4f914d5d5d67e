//! Projects with no `sungari.toml`, deployed by the real tools.

mod npm;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::support::{ROOT, Running, Sandbox, ask, files_in};

const FIRST_CONTRACT: &str = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const REUSED: &str = "inputs have not changed";

/// The poll without its Ignition module, and with one more plugin.
fn hardhat_with(plugin: &str) -> Sandbox {
    let sandbox = Sandbox::copy_of("examples/hardhat");
    fs::remove_dir_all(sandbox.path("project/ignition")).unwrap();
    let config = fs::read_to_string(sandbox.path("project/hardhat.config.cjs")).unwrap();
    let networks =
        "networks: { localhost: { url: 'http://node.invalid', accounts: ['0x' + '11'.repeat(32)] } }, solidity";
    let config = config.replace("@nomicfoundation/hardhat-ignition", plugin).replace("solidity", networks);
    sandbox.write("project/hardhat.config.cjs", &config);
    sandbox
}

#[track_caller]
fn assert_deploys(sandbox: &Sandbox) {
    let (_node, url) = Running::serve(&mut sandbox.command("node --port 0"));
    assert!(ask(&url, "eth_getCode", json!([FIRST_CONTRACT, "latest"]))["result"].as_str().unwrap().len() > 100);
}

#[test]
fn foundry_runs_as_it_is_and_its_set_up_is_kept() {
    let sandbox = Sandbox::copy_of("examples/foundry");
    let before = files_in(&sandbox.path("project"));
    for (change, is_reused) in [(false, false), (false, true), (true, false)] {
        if change {
            let jar = sandbox.path("project/src/TipJar.sol");
            fs::write(&jar, fs::read_to_string(&jar).unwrap() + "\n").unwrap();
        }
        let run = sandbox.run("run --max-actions 30").finished();
        assert!(run.stderr.contains("forge script script/Deploy.s.sol"), "{}", run.stderr);
        assert_eq!(run.stderr.contains(REUSED), is_reused, "{}", run.stderr);
        assert!(run.ran("emit Tipped") && run.ran("emit Emptied"), "{}", run.stdout);
        fs::remove_dir_all(&run.out).unwrap();
        assert!(change || files_in(&sandbox.path("project")) == before);
    }
}

#[test]
fn a_kept_set_up_has_the_build_of_next_without_its_cache() {
    let sandbox = Sandbox::ledger("");
    let build = "mkdir -p web/.next/cache && touch web/.next/BUILD_ID web/.next/cache/large";
    let app = format!("[app]\nbuild = '{build}'\ncommand = 'find web -type f; false $PORT'");
    sandbox.write("project/sungari.toml", &format!("artifacts = 'build-info.json'\nsetup = []\n{app}"));
    for is_reused in [false, true] {
        let run = sandbox.run("run");
        run.assert_failed(&["web/.next/BUILD_ID"]);
        assert_eq!(run.stderr.contains("    web/.next/cache/large"), !is_reused, "{}", run.stderr);
    }
}

#[test]
fn hardhat_deploys_with_ignition_as_init_wrote_it_down() {
    let sandbox = Sandbox::copy_of("examples/hardhat");
    assert!(sandbox.run("init").stdout.contains("hardhat ignition deploy ignition/modules/Poll.cjs"));
    sandbox.run("init").assert_failed(&["already exists"]);
    let run = sandbox.run("run --max-actions 120").finished();
    assert!(!run.stderr.contains("Recognised"), "{}", run.stderr);
    assert!(run.ran("emit Carried"), "{}", run.stdout);
}

#[test]
fn a_hardhat_script_deploys_whatever_its_network_says() {
    let sandbox = hardhat_with("@nomicfoundation/hardhat-ethers");
    sandbox.write("project/scripts/deploy.cjs", "require('hardhat').ethers.deployContract('Poll', [60]);");
    assert_deploys(&sandbox);
}

#[test]
fn hardhat_deploy_deploys() {
    let sandbox = hardhat_with("hardhat-deploy");
    let script = "module.exports = async ({ deployments, getUnnamedAccounts }) => {
        await deployments.deploy('Poll', { from: (await getUnnamedAccounts())[0], args: [60] });
    };";
    sandbox.write("project/deploy/01_poll.js", script);
    assert_deploys(&sandbox);
}

#[test]
fn truffle_migrates_and_links_a_library() {
    let sandbox = Sandbox::empty();
    symlink(format!("{ROOT}/fixtures/truffle/node_modules"), sandbox.path("project/node_modules")).unwrap();
    let config = json!({
        "networks": { "development": { "host": "node.invalid", "port": 7545, "network_id": 5777 } },
        "compilers": { "solc": { "version": format!("{ROOT}/node_modules/solc/soljson.js") } },
    });
    sandbox.write("project/truffle-config.js", &format!("module.exports = {config};"));
    let source = "pragma solidity ^0.8.0;
        library Sums { function twice(uint a) public pure returns (uint) { return 2 * a; } }
        contract Counter { uint public count = Sums.twice(21); }";
    sandbox.write("project/contracts/Counter.sol", source);
    let migration = "const [Sums, Counter] = [artifacts.require('Sums'), artifacts.require('Counter')];
        module.exports = async (deployer) => {
            await deployer.deploy(Sums);
            await deployer.link(Sums, Counter);
            await deployer.deploy(Counter);
        };";
    sandbox.write("project/migrations/1_counter.js", migration);
    let (_node, url) = Running::serve(&mut sandbox.command("node --port 0"));
    let counter = "0xe7f1725E7734CE288F8367e1Bb143E90bb3F0512";
    assert_eq!(ask(&url, "eth_getStorageAt", json!([counter, "0x0", "latest"]))["result"], format!("{:#066x}", 42));
    assert_eq!(ask(&url, "net_version", json!([]))["result"], "5777");
}

#[test]
fn forge_sends_many_transactions_a_salted_one_and_an_oversize_contract() {
    let sandbox = Sandbox::copy_of("examples/foundry");
    let script = fs::read_to_string(sandbox.path("project/script/Deploy.s.sol")).unwrap();
    let body = "for (uint256 i; i < 20; i++) { VM.broadcast(); new TipJar(); }
        VM.broadcast(); new TipJar{salt: 0}(); VM.broadcast(); new Large();";
    let large = format!("contract Large {{ bytes public constant FILLER = hex'{}'; }}", "ab".repeat(25_000));
    let script = script.replace("VM.broadcast();\n        new TipJar();", body) + &large;
    sandbox.write("project/script/Deploy.s.sol", &script);
    let mut command = sandbox.command("node --port 0");
    let (node, url) = Running::serve(command.stderr(fs::File::create(sandbox.path("said")).unwrap()));
    assert_eq!(ask(&url, "eth_blockNumber", json!([]))["result"], "0x16");
    drop(node);
    let said = fs::read_to_string(sandbox.path("said")).unwrap();
    assert_eq!((said.matches(" TipJar\n").count(), said.matches(" Large\n").count()), (21, 1), "{said}");
}

#[test]
fn a_forge_script_deploys_here_whatever_url_it_names() {
    let other_node = TcpListener::bind("127.0.0.1:0").unwrap();
    other_node.set_nonblocking(true).unwrap();
    let sandbox = Sandbox::copy_of("examples/foundry");
    let script = fs::read_to_string(sandbox.path("project/script/Deploy.s.sol")).unwrap();
    let cheat_codes = "interface Vm {
        function createSelectFork(string calldata) external returns (uint256);
        function rpc(string calldata, string calldata, string calldata) external returns (bytes memory);";
    let url = format!("'http://{}'", other_node.local_addr().unwrap());
    let body = format!("string memory url = {url}; VM.rpc(url, 'eth_chainId', '[]'); VM.createSelectFork({url});");
    let script = script.replace("interface Vm {", cheat_codes).replace("VM.broadcast", &(body + "VM.broadcast"));
    sandbox.write("project/script/Deploy.s.sol", &script);
    assert_deploys(&sandbox);
    assert!(other_node.accept().is_err());
}

#[test]
fn a_failure_of_npms_forge_ends_the_set_up() {
    let sandbox = Sandbox::copy_of("examples/foundry");
    sandbox.write("project/sungari.toml", "[[setup]]\ncommand = 'forge script --no-such-flag'");
    sandbox.run("run --max-actions 1").assert_failed(&["set-up step 1", "--no-such-flag' found"]);
}

#[test]
fn a_deploy_script_gets_no_key_and_no_other_node_and_the_page_gets_its_variables() {
    let sandbox = Sandbox::ledger("");
    let seen = sandbox.path("seen");
    sandbox.write("project/.env", "PRIVATE_KEY=hush\nVITE_PRIVATE_KEY=hush\nVITE_TITLE=Ledger\nVITE_ADDRESS=old\n");
    // Only the embedded chain has this id.
    let script = "const body = '{ \"method\": \"eth_chainId\" }';
        fetch('http://localhost:8545', { method: 'POST', body }).then((it) => it.text()).then(console.log);";
    sandbox.write("project/ask.js", script);
    let step = format!("(env; cat .env || true; node ask.js) > {0}; echo VITE_ADDRESS=new > .env", seen.display());
    let build = format!("echo BUILD >> {0}; cat .env >> {0}; exit 1", seen.display());
    sandbox.configure(&format!("build = '{build}'\n[chain]\nid = 0x7a7a7a\n[[setup]]\ncommand = '{step}'"));
    sandbox.run_command(sandbox.command("run").env("PRIVATE_KEY", "hush")).assert_failed(&["the page's build"]);
    let seen = fs::read_to_string(seen).unwrap();
    let (deploying, building) = seen.split_once("BUILD\n").unwrap();
    assert!(deploying.contains("0x7a7a7a") && !deploying.contains("hush") && !deploying.contains("Ledger"), "{seen}");
    assert_eq!(building, "VITE_TITLE=Ledger\nVITE_ADDRESS=new\n");
}

#[test]
fn a_kill_leaves_the_users_files_as_they_were() {
    let sandbox = Sandbox::ledger("");
    sandbox.write("project/node_modules/.cache/kept", "kept");
    let writes = "echo x > build-info.json; rm -r site; mkdir node_modules/.cache; touch node_modules/.cache/kept";
    sandbox.configure(&format!("[[setup]]\ncommand = '{writes} {}; sleep 60'", sandbox.path("ready").display()));
    let before = files_in(&sandbox.path("project"));
    let mut running = Running(sandbox.command("run").stderr(Stdio::null()).spawn().unwrap());
    while !sandbox.path("ready").exists() {
        assert_eq!(running.0.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    drop(running);
    assert_eq!(files_in(&sandbox.path("project")), before);
}
