//! Seeded random input for the parsers of bytecode, source maps, Solidity and storage layouts.

use alloy_primitives::{Address, Bytes, U256, hex};
use fastrand::Rng;
use serde_json::{Value, json};
use sungari_artifacts::{Artifacts, CodeMap, jump_counters};
use sungari_model::{CodeId, Coverage, StorageAccess, Trace};
use tempfile::NamedTempFile;

use crate::build_info;
use crate::solc::{Build, MILL};

const CASES: u64 = 40;

fn for_each_seed(mut check: impl FnMut(&mut Rng)) {
    for seed in 0..CASES {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

fn load(document: &Value) -> Artifacts {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, document.to_string()).unwrap();
    Artifacts::load(&[file.path().to_owned()], file.path().parent().unwrap()).unwrap()
}

/// The compiler's output with no AST, which would only slow the tests.
fn mill(build: Build) -> Value {
    let mut info = build_info(build, MILL);
    MILL.iter().for_each(|(path, _)| info["output"]["sources"][path]["ast"] = Value::Null);
    info
}

fn source_map(info: &mut Value) -> &mut Value {
    &mut info["output"]["contracts"][MILL[0].0]["Mill"]["evm"]["deployedBytecode"]["sourceMap"]
}

/// The line, start and end of each function, statement and condition. All of them lie in their files.
fn places(info: &Value) -> Vec<[usize; 3]> {
    let map = CodeMap::new(load(info).contract("Mill").unwrap(), false).unwrap();
    let measure = map.measure(CodeId(0), &Coverage::default());
    let functions = measure.functions.iter().map(|(place, ..)| place);
    let statements = measure.statements.iter().map(|(place, _)| place);
    let places = functions.chain(statements).chain(measure.branches.iter().map(|branch| &branch.condition));
    let places = places.inspect(|place| assert!(place.source.text().unwrap().get(place.span.clone()).is_some()));
    places.map(|place| [place.line, place.span.start, place.span.end]).collect()
}

#[test]
fn any_bytecode_is_known_again_once_it_is_linked() {
    for_each_seed(|random| {
        let pieces: Vec<String> = (0..random.usize(2..6))
            .map(|_| hex::encode(std::iter::repeat_with(|| random.u8(..)).take(50).collect::<Vec<_>>()))
            .collect();
        let (unlinked, address) = (pieces.join(&format!("{:_<40}", "__Sums")), Address::repeat_byte(random.u8(..)));
        let contract = |code: &str| json!({ "abi": [], "evm": { "bytecode": { "object": code } } });
        let artifacts =
            load(&json!({ "contracts": { "A.sol": { "A": contract(&unlinked), "Sums": contract("00") } } }));
        let code = artifacts.link(artifacts.contract("A").unwrap(), |_| Ok(address)).unwrap();
        assert_eq!(hex::encode(&code), pieces.join(&hex::encode(address)));
        assert_eq!(artifacts.identify(&code, true).unwrap().name, "A");
        assert!(jump_counters(&code).iter().all(|counter| code[*counter as usize] == 0x57));
    });
}

#[test]
fn a_source_map_means_the_same_however_much_of_it_is_written_out() {
    let mut info = mill(Build::ViaIr);
    let (expected, map) = (places(&info), source_map(&mut info).as_str().unwrap().to_owned());
    for_each_seed(|random| {
        let mut latest = [""; 5];
        let entries = map.split(';').map(|entry| {
            let mut given = entry.split(':');
            let fields = latest.each_mut().map(|field| match given.next().filter(|text| !text.is_empty()) {
                Some(text) => {
                    *field = text;
                    text
                }
                None if random.bool() => *field,
                None => "",
            });
            fields.join(":")
        });
        *source_map(&mut info) = entries.collect::<Vec<_>>().join(";").into();
        assert_eq!(places(&info), expected);
    });
}

#[test]
fn a_garbled_source_map_points_only_into_the_sources() {
    let mut info = mill(Build::Optimised);
    let map = source_map(&mut info).as_str().unwrap().to_owned();
    for_each_seed(|random| {
        let mut entries: Vec<String> = map.split(';').map(str::to_owned).collect();
        for _ in 0..random.usize(1..100) {
            let odd = ["", "-1", "4294967295", "99999999999999999999", "é", "i"];
            let mut field = |most| {
                if random.u8(..4) == 0 { odd[random.usize(..6)].into() } else { random.usize(..most).to_string() }
            };
            let (entry, at) = ([field(2000), field(300), field(3), field(1)].join(":"), random.usize(1..entries.len()));
            entries[at] = entry;
        }
        *source_map(&mut info) = entries.join(";").into();
        assert!(!places(&info).is_empty());
    });
}

#[test]
fn what_a_comment_holds_changes_nothing() {
    const INDENT: &str = "        ";
    let mut info = mill(Build::Plain);
    let expected = places(&info);
    for_each_seed(|random| {
        let pieces = ["{{", "})", "\" ", "' ", "if", "&&", "é", "; ", "?:", "\\\"", " /"];
        let comment = |_| format!("/*{}{}*/", pieces[random.usize(..11)], pieces[random.usize(..11)]);
        let mut comments = (0..).map(comment);
        let text: String = (MILL[0].1.split_inclusive('\n'))
            .map(|line| line.strip_prefix(INDENT).map_or(line.to_owned(), |rest| comments.next().unwrap() + rest))
            .collect();
        assert_ne!(text, MILL[0].1);
        info["input"]["sources"][MILL[0].0]["content"] = text.into();
        assert_eq!(places(&info), expected);
    });
}

#[test]
fn a_variable_is_named_whatever_types_follow_it_in_the_layout() {
    for_each_seed(|random| {
        let name = |random: &mut Rng| format!("t{}", random.u8(..3));
        let variable = |random: &mut Rng| json!({ "label": "x", "slot": random.u8(..2).to_string(), "offset": random.u8(..), "type": name(random) });
        let mut types = json!({ "word": { "encoding": "inplace", "label": "uint256", "numberOfBytes": "32" } });
        // They refer to each other freely, so most of them contain themselves.
        for index in 0..3 {
            let mut own = match random.u8(..4) {
                0 => json!({ "encoding": "inplace", "members": [variable(random), variable(random)] }),
                1 => json!({ "encoding": "inplace", "base": name(random) }),
                2 => json!({ "encoding": "dynamic_array", "base": name(random) }),
                _ => json!({ "encoding": "mapping", "key": name(random), "value": name(random) }),
            };
            own["label"] = "odd".into();
            own["numberOfBytes"] = [U256::ZERO, U256::ONE, U256::MAX][random.usize(..3)].to_string().into();
            types[format!("t{index}")] = own;
        }
        let (slot, value) = (random.u8(..2), random.u64(..));
        let count = json!({ "label": "count", "slot": slot.to_string(), "offset": 0, "type": "word" });
        let layout = json!({ "storage": [count, variable(random)], "types": types });
        let artifact = json!({ "contractName": "A", "abi": [], "bytecode": "", "deployedBytecode": "00", "storageLayout": layout });
        let (at, address, taint) = Default::default();
        let write = StorageAccess { at, address, slot: U256::from(slot), value: U256::from(value), taint };
        let trace = Trace { writes: vec![write], ..Trace::default() };
        let lines = load(&artifact).describe_storage(&trace, &|_| Some(Bytes::from([0])));
        assert_eq!(lines[0], format!("A.count = {value}"));
    });
}
