use std::fs;
use std::path::Path;

use serde_json::json;
use sungari_project::{Config, Options, Project};
use tempfile::TempDir;

pub const APP: &str = "artifacts = 'out'\n[app]\ndir = 'dist'\n";

/// `Recorder` stores the hash of each call's data in slot 0 and its caller in slot 1. Its constructor stores the last
/// word of its arguments in slot 2.
const RECORDER: (&str, &str) = ("602060203803 5f39 5f51600255", "365f5f37 365f20 5f55 33600155 00");

/// `Refuser` reverts with the data of the call, so a function is answered by the error of the same signature.
const REFUSER: (&str, &str) = ("", "365f5f37 365ffd");

/// A project with a page and two contracts.
pub fn folder(config: &str) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    fill(root.path(), config);
    root
}

pub fn fill(root: &Path, config: &str) {
    let recorder = [
        "constructor(address owner)",
        "function start()",
        "function set(uint256 amount)",
        "function set(address who)",
        "function set(int8 a, bool b, string c, bytes2 d, address[] e)",
    ];
    let mut abi = serde_json::to_value(alloy_json_abi::JsonAbi::parse(recorder).unwrap()).unwrap();
    let fields = json!([{ "name": "size", "type": "uint8" }, { "name": "open", "type": "bool" }]);
    let input = json!({ "name": "plan", "type": "tuple", "internalType": "struct Plan", "components": fields });
    let plan =
        json!({ "type": "function", "name": "plan", "inputs": [input], "outputs": [], "stateMutability": "payable" });
    abi.as_array_mut().unwrap().push(plan);
    let refuser = ["function Error(string)", "function Closed(uint256)", "error Closed(uint256 until)"];
    let refuser = serde_json::to_value(alloy_json_abi::JsonAbi::parse(refuser).unwrap()).unwrap();
    for (name, abi, code) in [("Recorder", abi, RECORDER), ("Refuser", refuser, REFUSER)] {
        let (creation, runtime) = assemble(code);
        let artifact = json!({ "contractName": name, "abi": abi, "bytecode": creation, "deployedBytecode": runtime });
        write(root, &format!("out/{name}.json"), &artifact.to_string());
    }
    write(root, "dist/index.html", "page");
    write(root, "sungari.toml", config);
}

pub fn recorder_creation_code() -> String {
    assemble(RECORDER).0
}

/// The creation code and the deployed code, from hex in which spaces are ignored.
pub fn assemble((constructor, runtime): (&str, &str)) -> (String, String) {
    let (constructor, runtime) = (constructor.replace(' ', ""), runtime.replace(' ', ""));
    let (start, length) = (constructor.len() / 2 + 10, runtime.len() / 2);
    (format!("0x{constructor}60{length:02x}60{start:02x}5f3960{length:02x}5ff3{runtime}"), format!("0x{runtime}"))
}

pub fn write(root: &Path, name: &str, content: &str) {
    let file = root.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, content).unwrap();
}

pub fn set_up(root: &Path) -> anyhow::Result<Project> {
    Project::set_up(&Config::load(root)?, Options::default())
}

#[track_caller]
pub fn assert_fails(config: &str, parts: &[&str]) {
    let Err(error) = set_up(folder(config).path()) else { panic!("no error for {config}") };
    let message = format!("{error:#}");
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
