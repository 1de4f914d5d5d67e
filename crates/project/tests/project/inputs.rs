//! Files that are damaged, out of date or past a limit.

use std::fs::{self, File};

use serde_json::json;

use crate::contracts::FIRST;
use crate::support::*;

fn error(root: &std::path::Path) -> String {
    format!("{:#}", set_up(root).err().expect("the set-up must fail"))
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    for (name, megabytes) in [("sungari.toml", 1), ("out/Recorder.json", 1024), ("state.json", 1024)] {
        let root = folder(&format!("{APP}[chain]\nstate = 'state.json'"));
        write(root.path(), "state.json", r#"{ "accounts": {} }"#);
        // Sparse, so it takes no room.
        File::create(root.path().join(name)).unwrap().set_len((megabytes << 20) + 1).unwrap();
        let message = error(root.path());
        assert!(message.contains(name) && message.contains(&format!("limit of {megabytes} MB; ")), "{message}");
    }
}

#[test]
fn nesting_past_its_limit_is_refused() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let step = |depth| format!("{APP}[[setup]]\ndeploy = 'Recorder'\nargs = {}", nested(depth));
    assert_fails(&step(80), &["argument 1"]);
    assert_fails(&step(100_000), &["sungari.toml:6:", "80 deep"]);
    assert_fails(&format!("{APP}{}a = 1", "a.".repeat(100_000)), &["sungari.toml:", "80 deep"]);

    let root = folder(APP);
    write(root.path(), "out/Deep.json", &format!(r#"{{ "abi": [], "id": {} }}"#, nested(100_000)));
    assert!(error(root.path()).contains("out/Deep.json is broken"));
}

#[test]
fn a_file_in_another_encoding_gets_the_line() {
    let root = folder("");
    fs::write(root.path().join("sungari.toml"), b"[app]\n# Caf\xe9\n").unwrap();
    assert!(error(root.path()).contains("sungari.toml:2: this is not UTF-8"));
}

#[test]
fn a_state_file_is_read_or_named() {
    let root = folder(&format!("{APP}[chain]\nstate = 'chain\\state.json'"));
    let artifact = fs::read(root.path().join("out/Refuser.json")).unwrap();
    let current = serde_json::from_slice::<serde_json::Value>(&artifact).unwrap()["deployedBytecode"].take();
    let state = |code| json!({ "accounts": { FIRST.to_string(): { "nonce": 1, "balance": "0x0", "code": code, "storage": {} } } });

    write(root.path(), "chain/state.json", &format!("\u{feff}{}", state(current.clone())));
    assert_eq!(set_up(root.path()).unwrap().warnings, [""; 0]);
    write(root.path(), "chain/state.json", &state("0x6001".into()).to_string());
    assert!(set_up(root.path()).unwrap().warnings[0].contains("no contract in chain/state.json matches"));
    for text in [&state(current).to_string()[..60], "", &format!(r#"{{ "tree": {}"#, "[".repeat(100_000))] {
        write(root.path(), "chain/state.json", text);
        assert!(error(root.path()).contains("`chain.state` names chain/state.json: it is not a state"));
    }
    let endless = json!({ "accounts": {}, "block": { "number": u64::MAX, "timestamp": 1, "basefee": 1 } });
    write(root.path(), "chain/state.json", &endless.to_string());
    assert!(error(root.path()).contains("no chain gets to block"));
}

#[test]
fn stale_and_damaged_artifacts_are_named() {
    let root = folder(&format!("{APP}[[setup]]\ndeploy = 'Refuser'"));
    let file = root.path().join("out/Refuser.json");
    let mut artifact: serde_json::Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    artifact["source"] = "contract Refuser {\n}".into();
    artifact["ast"] = json!({ "absolutePath": "project:/src/Refuser.sol", "src": "0:20:0" });
    fs::write(file, artifact.to_string()).unwrap();
    write(root.path(), "src/Refuser.sol", "contract Refuser {\r\n}");
    assert_eq!(set_up(root.path()).unwrap().warnings, [""; 0]);

    write(root.path(), "src/Refuser.sol", "contract Refuser { uint more; }");
    write(root.path(), "out/Empty.json", "");
    let expected = [
        "left out as broken or cut short: out/Empty.json; compile again",
        "the artifacts are older than src/Refuser.sol; compile again",
    ];
    assert_eq!(set_up(root.path()).unwrap().warnings, expected);
}
