use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use sungari_artifacts::{Artifacts, CodeMap};
use sungari_model::{CodeId, Coverage};
use tempfile::TempDir;

use crate::build_info;
use crate::solc::{Build, MILL, SHOP};

/// A project with the output of one tool in `out`.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn with_sources() -> Self {
        let project = Self::new();
        project.write("src/Mill.sol", MILL[0].1);
        project.write("node_modules/@weights/Scales.sol", MILL[1].1);
        project
    }

    fn write(&self, path: &str, content: impl ToString) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }

    fn load(&self, path: &str) -> anyhow::Result<Artifacts> {
        Artifacts::load(&[path.into()], self.0.path())
    }

    fn error(&self, path: &str) -> String {
        format!("{:#}", self.load(path).unwrap_err())
    }

    /// Checks that it holds just what the build-info does.
    fn assert_whole(&self) {
        let (loaded, expected) = (self.load("out").unwrap(), Build::Plain.artifacts(MILL));
        let names = |all: &Artifacts| all.contracts().iter().map(|one| one.full_name()).collect::<Vec<_>>();
        assert_eq!(names(&loaded), names(&expected));
        let (mill, expected_mill) = (loaded.contract("Mill").unwrap(), expected.contract("Mill").unwrap());
        assert_eq!(mill.abi.function("fill").unwrap().len(), 2);
        assert_eq!(mill.creation_code().unwrap(), expected_mill.creation_code().unwrap());
        assert_eq!(lines(&loaded), lines(&expected));
        assert!(lines(&loaded).contains(&("@weights/Scales.sol".to_owned(), true, 7)));
    }
}

/// The path, whether that is a dependency, and the line of each statement in `Mill`.
fn lines(artifacts: &Artifacts) -> BTreeSet<(String, bool, usize)> {
    let Some(map) = CodeMap::new(artifacts.contract("Mill").unwrap(), false) else { return BTreeSet::new() };
    let statements = map.measure(CodeId(0), &Coverage::default()).statements;
    statements.iter().map(|(at, _)| (at.source.path.clone(), at.source.is_dependency(), at.line)).collect()
}

/// Calls `write` with the path, the name and the compiler's output of each contract, and the number of its file.
fn for_each_contract(write: impl Fn(&str, &str, &Value, &Value)) {
    let output = &build_info(Build::Plain, MILL)["output"];
    for (path, contracts) in output["contracts"].as_object().unwrap() {
        for (name, contract) in contracts.as_object().unwrap() {
            write(path, name, contract, &output["sources"][path]["id"]);
        }
    }
}

fn hex_artifact(path: &str, name: &str, contract: &Value) -> Value {
    let code = |key: &str| format!("0x{}", contract["evm"][key]["object"].as_str().unwrap());
    json!({
        "contractName": name, "sourceName": path, "abi": contract["abi"],
        "bytecode": code("bytecode"), "deployedBytecode": code("deployedBytecode"),
    })
}

fn foundry() -> Project {
    let project = Project::with_sources();
    for_each_contract(|path, name, contract, number| {
        let metadata: Value = serde_json::from_str(contract["metadata"].as_str().unwrap()).unwrap();
        let artifact = json!({
            "abi": contract["abi"], "metadata": metadata, "id": number,
            "bytecode": contract["evm"]["bytecode"], "deployedBytecode": contract["evm"]["deployedBytecode"],
        });
        project.write(&format!("out/{}/{name}.json", path.rsplit('/').next().unwrap()), artifact);
    });
    project
}

#[test]
fn reads_foundry() {
    let project = foundry();
    project.assert_whole();
    let numbering = |paths: Value| json!({ "id": "1", "source_id_to_path": paths, "language": "Solidity" });
    project.write("out/build-info/a.json", numbering(json!({ "0": "src/Other.sol", "1": "src/Mill.sol" })));
    project.write("out/build-info/b.json", numbering(json!({ "0": "@weights/Scales.sol", "1": "src/Mill.sol" })));
    project.assert_whole();
}

#[test]
fn ignores_a_source_that_changed_after_the_build() {
    let project = foundry();
    project.write("src/Mill.sol", MILL[0].1.replace('\n', "\r\n"));
    project.assert_whole();
    project.write("src/Mill.sol", format!("// A new line.\n{}", MILL[0].1));
    assert!(lines(&project.load("out").unwrap()).iter().all(|(path, ..)| path == "@weights/Scales.sol"));
}

#[test]
fn a_source_has_changed_if_no_build_has_its_present_text() {
    let (project, edited) = (foundry(), format!("{}// A comment.", MILL[0].1));
    let changed = || {
        let artifacts = project.load("out").unwrap();
        artifacts.changed_sources(&artifacts.contracts().iter().collect::<Vec<_>>())
    };
    assert!(changed().is_empty());
    project.write("src/Mill.sol", &edited);
    assert_eq!(changed(), ["src/Mill.sol"]);
    project.write("out/new.json", build_info(Build::Plain, &[(MILL[0].0, &edited), MILL[1]]));
    assert!(changed().is_empty());
}

#[test]
fn source_paths_start_at_the_folder_of_any_toolchain() {
    for config in ["foundry.toml", "hardhat.config.cjs", "hardhat.config.cts", "truffle-config.js"] {
        let project = Project::new();
        project.write(&format!("chain/{config}"), "");
        project.write("chain/src/Mill.sol", MILL[0].1);
        project.write("chain/out/solc.json", &build_info(Build::Plain, MILL)["output"]);
        assert!(!lines(&project.load("chain/out").unwrap()).is_empty(), "{config}");
    }
}

#[test]
fn reads_hardhat_2_and_prefers_its_newest_build() {
    let project = Project::new();
    for_each_contract(|path, name, contract, _| {
        project.write(&format!("out/{path}/{name}.json"), hex_artifact(path, name, contract));
        project.write(&format!("out/{path}/{name}.dbg.json"), json!({ "_format": "hh-sol-dbg-1", "buildInfo": "" }));
    });
    project.write("out/build-info/new.json", format!("\u{feff}{}", build_info(Build::Plain, MILL)));
    project.assert_whole();

    project.write("out/build-info/old.json", build_info(Build::Optimised, MILL));
    let code = |artifacts: Artifacts| artifacts.contract("Mill").unwrap().creation_code().unwrap();
    assert_eq!(code(project.load("out").unwrap()), code(Build::Plain.artifacts(MILL)));
    let error = project.load("out/build-info").unwrap().contract("Mill").unwrap_err().to_string();
    assert!(error.contains("2 different builds"), "{error}");
}

#[test]
fn reads_hardhat_3() {
    let project = Project::new();
    for_each_contract(|path, name, contract, _| {
        project.write(&format!("out/{path}/{name}.json"), hex_artifact(path, name, contract));
    });
    let info = build_info(Build::Plain, MILL).to_string().replace("\"src/Mill.sol\"", "\"project/src/Mill.sol\"");
    let info: Value = serde_json::from_str(&info).unwrap();
    project.write("out/build-info/a.json", json!({ "_format": "hh3-sol-build-info-1", "input": info["input"] }));
    let output = json!({ "_format": "hh3-sol-build-info-output-1", "output": info["output"] });
    project.write("out/build-info/a.output.json", output);
    project.assert_whole();
    let artifacts = project.load("out").unwrap();
    assert!(artifacts.link(artifacts.contract("Wheel").unwrap(), |_| Ok(Default::default())).is_ok());
}

#[test]
fn reads_truffle() {
    let project = Project::new();
    for_each_contract(|path, name, contract, number| {
        let mut artifact = hex_artifact(path, name, contract);
        artifact["sourceName"] = Value::Null;
        artifact["sourceMap"] = contract["evm"]["bytecode"]["sourceMap"].clone();
        artifact["deployedSourceMap"] = contract["evm"]["deployedBytecode"]["sourceMap"].clone();
        artifact["source"] = MILL.iter().find(|source| source.0 == path).unwrap().1.into();
        artifact["ast"] =
            json!({ "absolutePath": path.replace("src", "project:/src"), "src": format!("0:9:{number}") });
        project.write(&format!("out/{name}.json"), artifact);
    });
    project.assert_whole();
}

#[test]
fn reads_standard_json_output_among_unrelated_files() {
    let project = Project::with_sources();
    project.write("out/solc.json", &build_info(Build::Plain, MILL)["output"]);
    project.write("out/abi.json", r#"[{"type": "receive"}]"#);
    project.write("out/addresses.json", r#"{"contracts": {"Mill": "0x00"}}"#);
    project.write("out/tsconfig.json", "{ // Not strict JSON.\n}");
    project.write("out/deep.json", format!(r#"{{"tree": {}{}}}"#, "[".repeat(100_000), "]".repeat(100_000)));
    project.assert_whole();
    assert!(project.load("out").unwrap().damaged_files().is_empty());
}

#[test]
fn names_a_file_that_it_cannot_use() {
    let project = Project::new();
    project.write("out/cut.json", &build_info(Build::Plain, SHOP).to_string()[..5000]);
    project.write("package.json", "{}");
    project.write("empty.json", "");
    project.write("odd.json", json!({ "abi": [], "bytecode": "0xzz" }));
    for (path, words) in [
        ("out", "cut.json is broken or cut short"),
        ("out/cut.json", "cut.json is broken or cut short"),
        ("empty.json", "empty.json is broken or cut short"),
        ("package.json", "package.json is not compiler output"),
        ("odd.json", "its bytecode is not hex"),
        ("build", "build; compile the contracts first"),
    ] {
        assert!(project.error(path).contains(words), "{}", project.error(path));
    }
}

#[test]
fn lists_the_candidates_for_a_name() {
    let artifacts = Build::Plain.artifacts(&[("A.sol", "contract Twin {}"), ("B.sol", "contract Twin {}")]);
    let error = |name| artifacts.contract(name).unwrap_err().to_string();
    assert_eq!(error("Twin"), r#""Twin" is ambiguous; write one of A.sol:Twin, B.sol:Twin"#);
    assert_eq!(error("Twim"), r#"the artifacts have no contract "Twim"; they have Twin"#);
    assert_eq!(artifacts.contract("B.sol:Twin").unwrap().path, "B.sol");
}

#[test]
fn survives_a_source_that_does_not_fit_its_map() {
    let project = Project::new();
    let mut info = build_info(Build::ViaIr, MILL);
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["{", "}", "(", ")", "\"", "/*", "é", " if ", " do ", " try ", " else ", " function ", "?", ";"];
    for _ in 0..60 {
        let mut text = MILL[0].1.to_owned();
        for _ in 0..random.usize(1..20) {
            text.insert_str(text.floor_char_boundary(random.usize(..text.len())), random.choice(pieces).unwrap());
        }
        info["input"]["sources"][MILL[0].0]["content"] = text.into();
        project.write("out/build.json", &info);
        assert!(lines(&project.load("out").unwrap()).iter().any(|(path, ..)| path == MILL[1].0));
    }
}
