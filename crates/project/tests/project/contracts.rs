use alloy_dyn_abi::{DynSolType, JsonAbiExt, Specifier};
use alloy_json_abi::Function;
use alloy_primitives::{Address, U256, address, keccak256};
use sungari_project::Project;

use crate::support::*;

/// Where account 0's first contract lands on anvil and Hardhat.
pub const FIRST: Address = address!("0x5FbDB2315678afecb367f032d93F642f64180aa3");
const ACCOUNT_1: Address = address!("0x70997970C51812dc3A010C7d01b50e0d17dc79C8");

const DEPLOY: &str = "[[setup]]\ndeploy = 'Recorder'\nargs = ['account 1']\n";

fn run(steps: &str) -> Project {
    set_up(folder(&format!("{APP}{steps}")).path()).unwrap()
}

pub fn slot(project: &Project, address: Address, slot: u8) -> U256 {
    project.node.chain().state().storage(address, U256::from(slot))
}

fn word(address: Address) -> U256 {
    address.into_word().into()
}

#[test]
fn deploys_and_calls() {
    let mut project = run(&format!("{DEPLOY}[[setup]]\ncall = 'Recorder.start'\nfrom = 1"));
    assert_eq!([1, 2].map(|index| slot(&project, FIRST, index)), [word(ACCOUNT_1); 2]);
    assert!(project.node.take_activity().executions.is_empty());
}

#[test]
fn deploys_at_an_address_in_any_case() {
    let at = "0X261D650A521103428c6827A11FC0CBCE96D74DBC";
    let project = run(&format!("{DEPLOY}[[setup]]\ndeploy = 'Recorder'\nat = '{at}'\nargs = 'Recorder'\nvalue = 5"));
    let at = at.to_lowercase().parse().unwrap();
    assert_eq!(slot(&project, at, 2), word(FIRST));
    assert_eq!(project.node.chain().state().balance(at), U256::from(5));
}

#[test]
fn amounts_as_people_write_them() {
    const ETHER: u128 = 10u128.pow(18);
    for (text, wei) in [
        ("'1 ETH'", ETHER),
        ("'1ether'", ETHER),
        ("' 1.50 Ether '", ETHER * 3 / 2),
        ("'0.5 gwei'", 500_000_000),
        ("'1_000 wei'", 1000),
        ("'0x10'", 16),
        ("1e18", ETHER),
        ("20000000000000000000", 20 * ETHER),
    ] {
        let project = run(&format!("{DEPLOY}value = {text}"));
        assert_eq!(project.node.chain().state().balance(FIRST), U256::from(wei), "{text}");
    }
}

#[test]
fn arguments_follow_the_abi() {
    let addresses = format!("[{FIRST}, {ACCOUNT_1}]");
    for (call, args, signature, expected) in [
        ("set(uint256)", "['2 gwei']", "set(uint256)", &["2000000000"][..]),
        (
            "set",
            "[-3, true, '1 ETH', '0xABcd', ['Recorder', 'accounts[1]']]",
            "set(int8,bool,string,bytes2,address[])",
            &["-3", "true", "1 ETH", "0xabcd", &addresses],
        ),
        ("plan", "[{ open = true, size = 7 }]", "plan((uint8,bool))", &["(7, true)"]),
        ("plan", "[[7, true]]", "plan((uint8,bool))", &["(7, true)"]),
    ] {
        let project = run(&format!("{DEPLOY}[[setup]]\ncall = 'Recorder.{call}'\nargs = {args}"));
        let function = Function::parse(signature).unwrap();
        let kinds = function.inputs.iter().map(|input| -> DynSolType { input.resolve().unwrap() });
        let values: Vec<_> = kinds.zip(expected).map(|(kind, text)| kind.coerce_str(text).unwrap()).collect();
        let hash: U256 = keccak256(function.abi_encode_input(&values).unwrap()).into();
        assert_eq!(slot(&project, FIRST, 0), hash, "{args}");
    }
}

#[test]
fn a_revert_names_the_step_and_the_reason() {
    for (call, reason) in [("Error'\nargs = 'too early'", "Error(\"too early\")"), ("Closed'\nargs = 9", "Closed(9)")] {
        let config = format!("{APP}[[setup]]\ndeploy = 'Refuser'\n[[setup]]\ncall = 'Refuser.{call}");
        assert_fails(&config, &["sungari.toml:6: set-up step 2 (call Refuser.", reason]);
    }
}

#[test]
fn a_step_that_cannot_be_made_says_why() {
    for (step, cause) in [
        ("deploy = 'Recoder'", "Recorder, Refuser"),
        ("deploy = 'Recorder'", "takes (address owner), but `args` has 0"),
        ("deploy = 'Recorder'\nargs = '0x12'", "40 hex digits"),
        ("deploy = 'Recorder'\nargs = 'account 10'", "\"account 9\""),
        ("deploy = 'Refuser'\nvalue = '1e9 ether'", "needs"),
        ("call = 'Refuser.Closed'\nargs = 1", "no earlier step has deployed Refuser"),
        ("call = 'Recorder.stop'", "start()"),
        ("call = 'Recorder.start'\nat = 'account 1'", "no contract at"),
        ("call = 'Recorder.start'\nfrom = 'Recorder'", "not a test account"),
        ("call = 'Recorder.set'\nargs = 1", "overloaded"),
        ("call = 'Recorder.set'\nargs = [128, true, '', '0x0000', []]", "argument 1 (int8 a)"),
        ("call = 'Recorder.set'\nargs = [1, true, '', 1234, []]", "argument 4 (bytes2 d)"),
        ("call = 'Recorder.plan'\nargs = [{ size = 1 }]", "size, open"),
    ] {
        assert_fails(&format!("{APP}{DEPLOY}[[setup]]\n{step}"), &["step 2", cause]);
    }
}

#[test]
fn one_of_several_instances_is_chosen_by_its_address() {
    let steps = format!("{DEPLOY}{DEPLOY}[[setup]]\ncall = 'Recorder.start'\nfrom = 'account 1'\n");
    assert_fails(&format!("{APP}{steps}"), &["deployed 2 times", &FIRST.to_string()]);
    assert_eq!(slot(&run(&format!("{steps}at = '{FIRST}'")), FIRST, 1), word(ACCOUNT_1));
}
