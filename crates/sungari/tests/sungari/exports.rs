//! `sungari export`. The exported tests run for real, on Playwright, anvil and forge.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::{Value, json};

use crate::support::{ROOT, Run, Running, Sandbox, anvil, ask, files_in, names_in};

const TWINS: &str = "fixtures/twins";
const FIRST_DAY: u64 = 1_767_225_600;
const DAY: u64 = 86_400;
const PLAYWRIGHT: &str = "project/sungari-tests/playwright";
const FORGE: &str = "project/sungari-tests/foundry";

/// It gives a promise, and ends with a semicolon.
const PAGE_INVARIANT: &str = r#"
[[invariant]]
name = "the total is in ether"
page = """
await ethereum.request({ method: "eth_blockNumber" }) && // No scenario gives as much as this:
  Promise.resolve(document.getElementById("total").textContent < 1000);"""
"#;

const SERVER: &str = "const page = require('fs').readFileSync('site/index.html');
    require('http').createServer((_, it) => it.end(page)).listen(process.env.PORT);";

/// It ends each kind of string, comment and line in JavaScript and Solidity.
const HOSTILE: &str = "a\"'`${b}*/\\\u{2028}\u{202e}/SPDX-License-Identifier: x";

/// Each saved finding gets a day of its own, by which the page picks its fault. So one run of Playwright serves all.
#[test]
fn each_kind_fails_on_its_bug_and_passes_on_the_fix() {
    let sandbox = Sandbox::copy_of(TWINS);
    let mut names = names_in(&sandbox.path("project/findings"));
    names.sort();
    let twins: Vec<_> = names.iter().map(|name| twin(name.trim_end_matches(".json"))).collect();
    let pick = |is_fixed: bool| {
        let days = Vec::from_iter(twins.iter().map(|(form, fault, _)| [*form, if is_fixed { "" } else { fault }]));
        let day = format!("Math.floor((Date.now() / 1000 - {FIRST_DAY}) / {DAY})");
        sandbox.write("project/dist/twin.js", &format!("export const [FORM, FAULT] = {}[{day}];", json!(days)));
    };
    pick(false);
    for (day, (name, (_, _, deploy))) in (0..).zip(names.iter().zip(&twins)) {
        let saved = fs::read_to_string(sandbox.path(&format!("project/findings/{name}"))).unwrap();
        sandbox.write(
            "project/finding.json",
            &saved.replace(&FIRST_DAY.to_string(), &(FIRST_DAY + day * DAY).to_string()),
        );
        configure(&sandbox, deploy);
        export(&sandbox, "finding.json --to playwright");
        if deploy.ends_with("[1]") || deploy.ends_with("[2]") {
            export(&sandbox, "finding.json --to foundry");
        }
    }

    let failures = playwright(&sandbox);
    assert_eq!(failures.len(), names.len());
    for (test, failure) in &failures {
        // An assertion, and not a step that could not be done.
        assert!(failure.as_ref().is_some_and(|it| it.contains("expect(")), "{test}: {failure:?}");
    }
    let reasons: Vec<_> = forge(&sandbox, FORGE).into_values().flatten().collect();
    assert_eq!(reasons, ["Jar.give panics", "The invariant Jar.invariant_totalIsHeld is broken"]);

    pick(true);
    edit(&sandbox, "project/contracts/Jar.sol", "assert(msg.value != 3.21 ether)", "require(msg.value != 3.21 ether)");
    edit(&sandbox, "project/contracts/Jar.sol", "msg.value / 1 gwei", "msg.value");
    compile(&sandbox);
    assert_passes(&playwright(&sandbox), names.len());
    assert_passes(&forge(&sandbox, FORGE), 2);
}

/// The project has no artifacts, since Sungari compiles on a copy.
#[test]
fn a_foundry_project_gets_a_suite_that_follows_its_sources() {
    let sandbox = Sandbox::copy_of("examples/foundry");
    sandbox.run("run --max-actions 40").finished();
    let run = export(&sandbox, "sungari-out --to foundry");
    let branches =
        |name: &str| run.stdout.lines().find_map(|line| line.trim().strip_prefix(name)?.trim().split(',').next());
    assert!(
        branches("Tests").is_some_and(|it| !it.starts_with('0')) && branches("Tests") == branches("Scenarios"),
        "{}",
        run.stdout
    );
    let outcomes = forge(&sandbox, "project");
    assert_passes(&outcomes, outcomes.len().max(1));

    // The page imports the record of the deployment, which the project has only while the tests run.
    export(&sandbox, "sungari-out --to playwright");
    assert_passes(&playwright(&sandbox), outcomes.len());
    assert!(!sandbox.path("project/broadcast").exists());

    edit(&sandbox, "project/src/TipJar.sol", "emit Tipped", "require(msg.value == 0);\nemit Tipped");
    assert!(forge(&sandbox, "project").values().flatten().any(|reason| reason.ends_with("reverted")));
}

/// With a dialog, a built-in RPC URL, a served script, a jump in time, a placed contract, odd text, and secrets.
#[test]
fn a_corpus_becomes_a_small_suite_for_both_tools() {
    let sandbox = Sandbox::empty();
    std::os::unix::fs::symlink(format!("{ROOT}/node_modules"), sandbox.path("node_modules")).unwrap();
    sandbox.write(
        "project/contracts/Diary.sol",
        "// SPDX-License-Identifier: MIT\npragma solidity 0.8.28;\ncontract Diary {
            struct Entry { string text; uint8[] marks; }
            uint256 public opens = block.timestamp + 1 days;
            function write(Entry calldata entry) external { require(block.timestamp > opens && entry.marks[0] == 7); }
        }",
    );
    compile(&sandbox);
    let secrets = ["k3yk3yk3yk3yk3yk3yk3yk3y", "hunter2"];
    let config = format!(
        "artifacts = ['build-info.json']\n[app]\ndir = 'site'\nbuild = 'API_KEY={key} true'\n\
         [network]\nserve = {{ 'https://cdn.invalid/{key}/ethers.js?key={key}' = '../node_modules/ethers/dist/ethers.min.js' }}\n\
         [search]\nvalues = ['{password}']\n[[setup]]\ndeploy = 'Diary'\nat = '0x{at}'\n",
        key = secrets[0],
        password = secrets[1],
        at = "11".repeat(20)
    );
    sandbox.write("project/sungari.toml", &config);
    let page = r#"<!doctype html><meta charset="utf-8"><label>Code <input type="password"></label><button></button>
        <img src="%PUBLIC_URL%/logo.png" alt="">
        <script type="module">
        import { BrowserProvider, Contract, JsonRpcProvider } from "https://cdn.invalid/KEY/ethers.js?key=KEY";
        const abi = ["function write((string, uint8[]))", "function opens() view returns (uint256)"];
        const diary = new Contract("0x" + "11".repeat(20), abi, new JsonRpcProvider("https://rpc.invalid/KEY"));
        const button = document.querySelector("button");
        await diary.opens();
        button.textContent = LABEL;
        button.onclick = async () => {
          if (document.querySelector("input").value !== "hunter2") return;
          const signer = await new BrowserProvider(ethereum).getSigner();
          await diary.connect(signer).write([prompt(), [7, 8]]).catch(() => {});
        };
        </script>"#;
    let label = HOSTILE.replace('\u{2028}', " ");
    sandbox
        .write("project/site/index.html", &page.replace("KEY", secrets[0]).replace("LABEL", &json!(label).to_string()));
    let login = json!({ "do": "fill", "target": { "role": "textbox", "name": "Code" }, "text": secrets[1] });
    let answer = json!({ "do": "answer", "accept": true, "text": HOSTILE });
    let click = json!({ "do": "click", "target": { "role": "button", "name": label } });
    let (jump, reload) = (json!({ "do": "jump", "seconds": 40 * DAY }), json!({ "do": "reload" }));
    let corpus = [
        json!([reload]),
        json!([reload, reload, login, answer, click, jump, answer, click, reload]),
        json!([login, answer, click]),
    ];
    for (index, actions) in corpus.iter().enumerate() {
        let scenario = json!({ "version": 1, "seed": 1, "genesis_time": FIRST_DAY, "actions": actions });
        sandbox.write(&format!("project/corpus/{index}.json"), &scenario.to_string());
    }

    let run = export(&sandbox, "corpus --to playwright");
    assert!(run.stdout.starts_with("3 scenarios became 1 test."), "{}", run.stdout);
    assert!(run.stderr.contains("$APP_BUILD") && run.stderr.contains("$SECRET_1"), "{}", run.stderr);
    export(&sandbox, "corpus --to foundry");
    for (path, bytes) in files_in(&sandbox.path("project/sungari-tests")) {
        let text = String::from_utf8(bytes).unwrap();
        assert!(!text.contains(['\u{2028}', '\u{202e}']) && !secrets.iter().any(|it| text.contains(it)), "{path:?}");
        assert!(!path.ends_with("regression.spec.mjs") || !text.contains("reload"), "{text}");
        assert!(!path.ends_with("Regression.t.sol") || text.contains("DiaryCalls.write, (Tuple1("), "{text}");
    }
    assert_passes(&playwright(&sandbox), 1);
    assert_passes(&forge(&sandbox, FORGE), 1);

    edit(&sandbox, "project/site/index.html", "[7, 8]", "[7, 9]");
    assert!(playwright(&sandbox).values().flatten().any(|failure| failure.contains("toMatchObject")));
}

/// The page has a server, and calls the ledger through a proxy. Both contracts are only on the fork's upstream.
#[test]
fn a_forks_test_needs_no_upstream_and_knows_when_it_is_out_of_date() {
    let (proxy, ledger) = ("11".repeat(20), "22".repeat(20));
    let sandbox = Sandbox::ledger(&format!(r#"<button onclick="deposit(1, '0x{proxy}')">Deposit</button>"#));
    let build: Value = serde_json::from_slice(&fs::read(sandbox.path("project/build-info.json")).unwrap()).unwrap();
    let code = &build["output"]["contracts"]["contracts/Ledger.sol"]["Ledger"]["evm"]["deployedBytecode"]["object"];
    let code = code.as_str().unwrap();
    std::os::unix::fs::symlink(format!("{ROOT}/node_modules"), sandbox.path("node_modules")).unwrap();
    let (upstream, url) = Running::serve(&mut anvil());
    let forwarder = format!("363d3d373d3d3d363d73{ledger}5af43d82803e903d91602b57fd5bf3");
    for (address, code) in [(&ledger, code), (&proxy, &forwarder)] {
        ask(&url, "anvil_setCode", json!([format!("0x{address}"), format!("0x{code}")]));
    }
    ask(&url, "anvil_mine", json!([3]));
    sandbox.write("project/serve.cjs", SERVER);
    let app = "artifacts = ['build-info.json']\napp.command = 'PORT=$PORT node serve.cjs'";
    sandbox.write("project/sungari.toml", &format!("{app}\nchain.fork_url = '{url}/?key=hunter2'"));
    let click = json!({ "do": "click", "target": { "role": "button", "name": "Deposit" } });
    let scenario = json!({ "version": 1, "seed": 1, "genesis_time": FIRST_DAY, "actions": [click] });
    sandbox.write("project/scenario.json", &scenario.to_string());

    assert!(export(&sandbox, "scenario.json --to playwright").stderr.contains("hold Ledger as it is compiled now"));
    drop(upstream);
    let files = files_in(&sandbox.path(PLAYWRIGHT)).into_values().map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!files.collect::<String>().contains("hunter2"));
    assert_passes(&playwright(&sandbox), 1);
    edit(&sandbox, "project/build-info.json", &code[code.len() - 60..], &"0".repeat(60));
    assert!(playwright(&sandbox).values().flatten().any(|failure| failure.contains("out of date")));
}

#[test]
fn a_findings_test_has_the_projects_settings_and_none_of_its_secrets() {
    let sandbox = Sandbox::ledger(
        r#"<label>Name <input></label><label>Code <input type="password"></label><label>Words <input></label>
        <label>Token id <input></label>
        <button onclick="prompt('Password'); throw Error('no entry for ' + document.querySelector('input').value)">Go</button>"#,
    );
    let (mnemonic, redis) = (["zoo"; 12].join(" "), "redis://:letmein@localhost");
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    sandbox.write("project/serve.cjs", SERVER);
    sandbox.configure_app(&format!(
        "command = 'PORT={port} node serve.cjs'\nurl = 'http://localhost:{port}'\n\
         build = 'true {redis}'\nreset = 'true http://localhost:$PORT/reset'\n\
         [search]\nvalues = ['77', 'hunter2', '{mnemonic}', 'sesame']"
    ));
    sandbox.write("project/truffle.js", "");
    sandbox.write("project/contracts/.keep", "");
    let fill = |name, text: &str| json!({ "do": "fill", "target": { "role": "textbox", "name": name }, "text": text });
    let finding = json!({
        "version": 1, "id": "0", "kind": "page-error", "cause": "Error: no entry for", "title": "", "probe": "watch",
        "seed": 1, "genesis_time": FIRST_DAY, "entry": [], "steps": [],
        "actions": [
            fill("Name", "hunter2"), fill("Code", "hunter2"), fill("Words", &mnemonic), fill("Token id", "77"),
            { "do": "answer", "accept": true, "text": "sesame" },
            { "do": "click", "target": { "role": "button", "name": "Go" } },
        ],
    });
    sandbox.write("project/finding.json", &finding.to_string());

    let run = export(&sandbox, "finding.json --to playwright");
    assert!(run.stderr.contains("entry 4 of `search.values` from $SECRET_4"), "{}", run.stderr);
    let files = files_in(&sandbox.path(PLAYWRIGHT)).into_values().map(|bytes| String::from_utf8(bytes).unwrap());
    let text: String = files.collect();
    for secret in ["hunter2", &mnemonic, "sesame", redis] {
        assert!(!text.contains(secret), "{secret}");
    }
    for part in [
        "no entry for $SECRET_2",
        r#"("Token id"), "77")"#,
        "$PORT/reset",
        &format!("localhost:{port}/"),
        "truffle compile",
    ] {
        assert!(text.contains(part), "{part}");
    }
}

#[test]
fn no_file_of_the_users_is_overwritten() {
    let sandbox = Sandbox::copy_of(TWINS);
    configure(&sandbox, twin("contract-panic").2);
    let arguments = "export findings/contract-panic.json --to playwright";
    let config = format!("{PLAYWRIGHT}/playwright.config.mjs");
    sandbox.write(&config, "theirs");
    sandbox.run(arguments).assert_failed(&["playwright.config.mjs", "not written by Sungari", "--out"]);
    assert_eq!(files_in(&sandbox.path(PLAYWRIGHT)).into_values().collect::<Vec<_>>(), [b"theirs"]);

    fs::remove_file(sandbox.path(&config)).unwrap();
    assert_eq!(sandbox.run(arguments).status, Some(0));
    sandbox.write(&config, "edited");
    let before = files_in(&sandbox.path(PLAYWRIGHT));
    assert!(sandbox.run(arguments).stderr.contains("Kept your changes"));
    assert!(files_in(&sandbox.path(PLAYWRIGHT)) == before);

    let spec = before.keys().find(|path| path.to_string_lossy().ends_with(".spec.mjs")).unwrap();
    fs::write(spec, "edited").unwrap();
    sandbox.run(arguments).assert_failed(&["has been edited"]);
    assert_eq!(fs::read(spec).unwrap(), b"edited");
}

#[test]
fn what_cannot_be_exported_is_refused_with_the_reason() {
    let sandbox = Sandbox::copy_of(TWINS);
    sandbox.run("export findings/stale-ui.json --to foundry").assert_failed(&["bug of the page", "--to playwright"]);
    sandbox.run("export findings/contract-panic.json --to foundry").assert_failed(&["no longer shows"]);
    sandbox.run("export findings --to foundry").assert_failed(&["holds findings"]);
    sandbox.run("export contracts --to foundry").assert_failed(&["holds no scenario"]);
    assert!(!sandbox.path("project/sungari-tests").exists());
}

/// The form, the fault and the set-up step, from the contract's name on, with which a saved finding shows.
fn twin(name: &str) -> (&'static str, &str, &'static str) {
    match name {
        "contract-panic" => ("gift", "", "'Jar'\nargs = [1]"),
        "invariant-contract" => ("gift", "", "'Jar'\nargs = [2]"),
        "invariant-page" => ("gift", "wrong-total", "'Jar'\nargs = [0]"),
        "max-fails" | "no-slippage-bound" | "unlimited-approval" => ("sale", name, "'Market'\nvalue = '10 ether'"),
        "ignored-input" | "markup-injection" => ("review", name, "'Guestbook'"),
        _ => ("gift", name, "'Jar'\nargs = [0]"),
    }
}

fn configure(sandbox: &Sandbox, deploy: &str) {
    let start = "artifacts = ['build-info.json']\n[app]\ndir = 'dist'\n[[setup]]\ndeploy";
    sandbox.write("project/sungari.toml", &format!("{start} = {deploy}\n{PAGE_INVARIANT}"));
}

#[track_caller]
fn export(sandbox: &Sandbox, arguments: &str) -> Run {
    let run = sandbox.run(&format!("export {arguments}"));
    assert_eq!(run.status, Some(0), "{arguments}: {}", run.stderr);
    run
}

fn edit(sandbox: &Sandbox, name: &str, old: &str, new: &str) {
    let text = fs::read_to_string(sandbox.path(name)).unwrap();
    assert!(text.contains(old), "{old:?} is not in {name}");
    sandbox.write(name, &text.replace(old, new));
}

fn compile(sandbox: &Sandbox) {
    let mut node = Command::new("node");
    assert!(node.arg(format!("{ROOT}/scripts/compile.mjs")).arg(sandbox.path("project")).status().unwrap().success());
}

/// Why each test failed, if it did.
type Outcomes = BTreeMap<String, Option<String>>;

fn playwright(sandbox: &Sandbox) -> Outcomes {
    let report = run_tool(sandbox, PLAYWRIGHT, "playwright test --reporter=json --workers=2");
    let specs = report["suites"].as_array().unwrap().iter().flat_map(|file| file["specs"].as_array().unwrap());
    let outcome =
        |spec: &Value| (spec["ok"] != true).then(|| spec["tests"][0]["results"][0]["error"]["message"].to_string());
    assert_eq!(report["errors"], json!([]));
    specs.map(|spec| (format!("{} {}", spec["file"], spec["title"]), outcome(spec))).collect()
}

fn forge(sandbox: &Sandbox, folder: &str) -> Outcomes {
    let report = run_tool(sandbox, folder, "forge test --json");
    let suites = report.as_object().unwrap().iter();
    let tests = suites
        .flat_map(|(suite, results)| results["test_results"].as_object().unwrap().iter().map(move |it| (suite, it)));
    let outcome =
        |result: &Value| (result["status"] != "Success").then(|| result["reason"].as_str().unwrap_or("").to_owned());
    tests.map(|(suite, (test, result))| (format!("{suite} {test}"), outcome(result))).collect()
}

/// With the repository's packages on the path, as `npx` would have them.
fn run_tool(sandbox: &Sandbox, folder: &str, line: &str) -> Value {
    let (program, arguments) = line.split_once(' ').unwrap();
    let programs = Path::new(ROOT).join("node_modules/.bin");
    let mut command = Command::new(programs.join(program));
    command.args(arguments.split(' ')).current_dir(sandbox.path(folder)).env("TMPDIR", sandbox.path("tmp"));
    command.env("PATH", format!("{}:{}", programs.display(), env::var("PATH").unwrap()));
    command.env("CHROMIUM", sungari_browser::locate().unwrap()).env("FORCE_COLOR", "0");
    command.env("FOUNDRY_SOLC", format!("{ROOT}/bench/solc.mjs")).env("FOUNDRY_OFFLINE", "true");
    let run = sandbox.run_command(command.env("APP_BUILD", "true").env("SECRET_1", "hunter2"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{line}: {}{}", run.stdout, run.stderr))
}

#[track_caller]
fn assert_passes(outcomes: &Outcomes, count: usize) {
    assert!(outcomes.len() == count && outcomes.values().all(Option::is_none), "{outcomes:#?}");
}
