//! Compiles the test contracts with the pinned solc packages, which `npm ci` installs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use alloy_primitives::keccak256;
use serde_json::{Value, json};
use sungari_artifacts::Artifacts;

pub const SHOP: &[(&str, &str)] = &[("src/Shop.sol", include_str!("../contracts/Shop.sol"))];
pub const MILL: &[(&str, &str)] = &[
    ("src/Mill.sol", include_str!("../contracts/Mill.sol")),
    ("@weights/Scales.sol", include_str!("../contracts/Scales.sol")),
];

const SCRIPT: &str = "
    const solc = require(process.argv[1]);
    const input = JSON.parse(process.argv[2]);
    const output = JSON.parse((solc.compileStandardWrapper ?? solc.compile)(JSON.stringify(input)));
    const errors = (output.errors ?? []).filter((error) => error.severity === 'error');
    if (errors.length > 0) console.error(errors), process.exit(1);
    process.stdout.write(JSON.stringify({ _format: 'hh-sol-build-info-1', input, output }));";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Build {
    Plain,
    Optimised,
    ViaIr,
    Old,
    OldOptimised,
}

impl Build {
    pub const ALL: [Self; 5] = [Self::Plain, Self::Optimised, Self::ViaIr, Self::Old, Self::OldOptimised];

    pub fn artifacts(self, sources: &[(&str, &str)]) -> Artifacts {
        Artifacts::load(&[self.compile(sources)], Path::new(env!("CARGO_TARGET_TMPDIR"))).unwrap()
    }

    /// Gives a build-info file, which is kept for later runs.
    pub fn compile(self, sources: &[(&str, &str)]) -> PathBuf {
        let package = if matches!(self, Self::Old | Self::OldOptimised) { "solc-0.4" } else { "solc" };
        let sources: Value = sources.iter().map(|(path, text)| (*path, json!({ "content": text }))).collect();
        let mut settings = json!({
            "optimizer": { "enabled": !matches!(self, Self::Plain | Self::Old), "runs": 200 },
            "outputSelection": { "*": { "*": ["abi", "metadata", "storageLayout", "evm.bytecode", "evm.deployedBytecode"], "": ["ast"] } },
        });
        if self == Self::ViaIr {
            settings["viaIR"] = true.into();
        }
        let input = json!({ "language": "Solidity", "sources": sources, "settings": settings }).to_string();
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
        let path = folder.join(format!("{package}-{}.json", keccak256(&input)));
        if !path.exists() {
            let mut node = Command::new("node");
            node.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-e", SCRIPT, package, &input]);
            let output = node.output().expect("these tests need Node.js");
            assert!(output.status.success(), "solc failed; run `npm ci`?\n{}", String::from_utf8_lossy(&output.stderr));
            let file = tempfile::NamedTempFile::new_in(folder).unwrap();
            fs::write(&file, output.stdout).unwrap();
            file.persist(&path).unwrap();
        }
        path
    }
}
