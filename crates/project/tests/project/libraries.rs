//! `deploy` steps that link libraries, and those that go where Truffle has been.

use std::path::Path;

use alloy_primitives::{Address, U256, address};
use serde_json::{Value, json};
use sungari_project::Project;

use crate::contracts::{FIRST, slot};
use crate::support::*;

const SECOND: Address = address!("0xe7f1725E7734CE288F8367e1Bb143E90bb3F0512");

/// An artifact as Truffle writes it. Its constructor stores the address of each library, in slots from 0.
fn artifact(root: &Path, name: &str, libraries: &[&str], networks: Value) {
    let stores = libraries.iter().enumerate().map(|(slot, library)| format!("73__{library:_<38}60{slot:02x}55"));
    let (creation, runtime) = assemble((&stores.collect::<String>(), &alloy_primitives::hex::encode(name)));
    let artifact = json!({
        "contractName": name, "abi": [], "bytecode": creation, "deployedBytecode": runtime, "networks": networks,
    });
    write(root, &format!("out/{name}.json"), &artifact.to_string());
}

fn deploy(root: &Path, names: &[&str]) -> anyhow::Result<Project> {
    let steps: String = names.iter().map(|name| format!("[[setup]]\ndeploy = '{name}'\n")).collect();
    write(root, "sungari.toml", &format!("{APP}[chain]\nnetwork_id = 5777\n{steps}"));
    set_up(root)
}

fn linked(project: &Project, contract: Address, index: u8) -> Address {
    Address::from_word(slot(project, contract, index).into())
}

#[test]
fn each_library_is_deployed_once_and_before_its_users() {
    let root = folder("");
    for (name, libraries) in [("Sums", &[][..]), ("Rules", &["Sums"]), ("Game", &["Rules", "Sums", "Rules"])] {
        artifact(root.path(), name, libraries, json!({}));
    }
    for steps in [&["Game"][..], &["Sums", "Game"], &["Rules", "Game"]] {
        let project = deploy(root.path(), steps).unwrap();
        let game = project.node.accounts()[0].create(2);
        assert_eq!([0, 1, 2].map(|index| linked(&project, game, index)), [SECOND, FIRST, SECOND], "{steps:?}");
        assert_eq!((linked(&project, SECOND, 0), project.node.chain().state().contracts().len()), (FIRST, 3));
    }
}

#[test]
fn a_library_that_cannot_be_deployed_says_why() {
    let root = folder("");
    for (name, library) in [("Game", "Lost"), ("Hen", "Egg"), ("Egg", "Hen")] {
        artifact(root.path(), name, &[library], json!({}));
    }
    for (name, cause) in [("Game", "(Lost) that the artifacts do not have"), ("Hen", "library Egg: Hen is in a circle")]
    {
        let message = format!("{:#}", deploy(root.path(), &[name]).err().unwrap());
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_truffle_artifact_is_deployed_where_it_says_for_this_network() {
    let [sums, game, elsewhere] = [0xa1, 0xb2, 0xc3].map(Address::repeat_byte);
    let root = folder("");
    artifact(root.path(), "Sums", &[], json!({ "5777": { "address": sums } }));
    artifact(root.path(), "Game", &["Sums"], json!({ "1": { "address": elsewhere }, "5777": { "address": game } }));
    // The second finds that address taken.
    let project = deploy(root.path(), &["Game", "Game"]).unwrap();
    assert_eq!([game, FIRST].map(|address| linked(&project, address, 0)), [sums; 2]);
    assert_eq!(slot(&project, elsewhere, 0), U256::ZERO);
}
