use alloy_primitives::{Address, hex};
use sungari_artifacts::{Artifacts, jump_counters};

use crate::solc::{Build, MILL, SHOP};
use crate::{build_info, runtime, runtime_hex};

fn name(artifacts: &Artifacts, code: &[u8], is_creation: bool) -> Option<String> {
    artifacts.identify(code, is_creation).map(|contract| contract.full_name())
}

#[test]
fn sees_through_what_deployment_fills_in() {
    for build in [Build::Plain, Build::Optimised, Build::ViaIr] {
        let (artifacts, info) = (build.artifacts(MILL), build_info(build, MILL));
        let contracts = &info["output"]["contracts"]["src/Mill.sol"];
        for contract in ["Sack", "Grinder"] {
            let mut code = runtime(&info, "Mill", contract);
            let immutables = &contracts[contract]["evm"]["deployedBytecode"]["immutableReferences"];
            // Without the IR, a library's own address is not listed as an immutable.
            let start = immutables
                .as_object()
                .unwrap()
                .values()
                .next()
                .map_or(1, |places| places[0]["start"].as_u64().unwrap() as usize);
            code[start..start + 20].fill(7);
            assert_eq!(name(&artifacts, &code, false), Some(format!("src/Mill.sol:{contract}")), "{build:?}");
        }
        let unlinked = runtime_hex(&info, "Mill", "Wheel");
        let placeholder = &unlinked[unlinked.find('_').unwrap()..][..40];
        let linked = hex::decode(unlinked.replace(placeholder, &"7".repeat(40))).unwrap();
        assert_eq!(name(&artifacts, &linked, false).unwrap(), "src/Mill.sol:Wheel");
    }
}

#[test]
fn sees_through_metadata_but_no_other_change() {
    let edited = format!("{}// A comment.", MILL[0].1);
    let artifacts = Build::Plain.artifacts(&[(MILL[0].0, &edited), MILL[1]]);
    let mut factory = runtime(&build_info(Build::Plain, MILL), "Mill", "Mill");
    assert_eq!(name(&artifacts, &factory, false).unwrap(), "src/Mill.sol:Mill");
    factory[1] += 1;
    assert_eq!(name(&artifacts, &factory, false), None);
    assert_eq!(name(&artifacts, &[], false), None);
}

#[test]
fn breaks_ties_by_metadata() {
    let sources = [("src/A.sol", "contract Twin {}"), ("src/B.sol", "contract Twin {}")];
    for build in [Build::Plain, Build::Old] {
        for file in ["A", "B"] {
            let code = runtime(&build_info(build, &sources), file, "Twin");
            assert_eq!(name(&build.artifacts(&sources), &code, false), Some(format!("src/{file}.sol:Twin")));
        }
    }
}

#[test]
fn matches_creation_code_with_arguments() {
    let artifacts = Build::Optimised.artifacts(MILL);
    let code = [&artifacts.contract("Sack").unwrap().creation_code().unwrap()[..], &[9; 32]].concat();
    assert_eq!(name(&artifacts, &code, true).unwrap(), "src/Mill.sol:Sack");
    assert_eq!(name(&artifacts, &code, false), None);
    assert_eq!(name(&artifacts, &code[..40], true), None);
}

#[test]
fn refuses_creation_code_that_cannot_run() {
    let artifacts = Build::Plain.artifacts(MILL);
    let error = |name| artifacts.contract(name).unwrap().creation_code().unwrap_err().to_string();
    assert!(error("Wheel").contains("must be linked"));
    assert!(error("Scales").contains("abstract"));
}

#[test]
fn links_by_the_placeholders_of_old_and_new_compilers() {
    let source = "library Sums { function one() public pure returns (uint) { return 1; } }
        contract Counter { uint public count = Sums.one(); }";
    let address = Address::repeat_byte(0xab);
    for build in [Build::Plain, Build::Old] {
        // Old compilers cut the second short, before the library's name.
        for path in ["src/Sums.sol", "src/a/folder/with/a/very/long/name/Sums.sol"] {
            let artifacts = build.artifacts(&[(path, source)]);
            let code = artifacts.link(artifacts.contract("Counter").unwrap(), |library| {
                assert_eq!(library.name, "Sums");
                Ok(address)
            });
            assert!(hex::encode(code.unwrap()).contains(&format!("73{address:x}")), "{build:?} {path}");
        }
    }
}

#[test]
fn finds_the_jumps_of_bare_code_and_none_in_data() {
    for build in Build::ALL {
        let code = runtime(&build_info(build, SHOP), "Shop", "Shop");
        let with_data = [&code[..], &[0; 33], &[0x5b, 0x57, 0x57]].concat();
        assert!(jump_counters(&code).len() > 20);
        assert!(jump_counters(&code).iter().all(|counter| code[*counter as usize] == 0x57));
        assert_eq!(jump_counters(&with_data), jump_counters(&code));
    }
    assert!(jump_counters(&[]).is_empty());
}
