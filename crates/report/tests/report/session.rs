//! Calls a contract as a page would, and reads the report of that.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use alloy_dyn_abi::{DynSolValue, JsonAbiExt};
use alloy_primitives::{Address, Bytes, U256};
use serde_json::Value;
use sungari_artifacts::{Artifacts, Contract};
use sungari_chain::{Chain, Setting, Settings, Simulator, State};
use sungari_model::{Call, CodeId, Coverage, Scenario, Trace};
use sungari_report::{Folder, Report, Run, RunCode, read_finding, scenarios_in, text};
use tempfile::TempDir;

pub const DEPLOYER: Address = Address::repeat_byte(0xd1);
pub const STRANGER: Address = Address::repeat_byte(0xd2);

pub struct Session<'a> {
    artifacts: &'a Artifacts,
    contract: &'a Contract,
    state: State,
    coverage: Coverage,
}

impl<'a> Session<'a> {
    pub fn deploy(artifacts: &'a Artifacts, name: &str) -> Self {
        let contract = artifacts.contract(name).unwrap();
        let chain = Chain::new(Settings { chain_id: 31337, hardfork: Default::default(), genesis_time: 1 });
        let mut session = Self { artifacts, contract, state: chain.state().clone(), coverage: Coverage::default() };
        let creation = Call { from: DEPLOYER, data: contract.creation_code().unwrap(), ..Call::default() };
        assert!(session.send(&creation).succeeded());
        session
    }

    pub fn call(&mut self, from: Address, name: &str, arguments: &[u64]) -> Trace {
        let mut overloads = self.contract.abi.function(name).unwrap().iter();
        let function = overloads.find(|function| function.inputs.len() == arguments.len()).unwrap();
        let arguments: Vec<DynSolValue> = arguments.iter().map(|number| U256::from(*number).into()).collect();
        let data = function.abi_encode_input(&arguments).unwrap().into();
        let trace = self.send(&Call { from, to: Some(DEPLOYER.create(0)), data, ..Call::default() });
        self.coverage.add(&trace);
        trace
    }

    pub fn code(&self, id: CodeId) -> Option<Bytes> {
        Some(self.state.codes().get(id)?.bytes.clone())
    }

    pub fn run(&self) -> Run {
        let codes = self.state.codes().all().into_iter();
        let codes = codes.map(|code| RunCode { id: code.id, bytes: code.bytes.clone(), is_creation: code.is_creation });
        Run { coverage: self.coverage.clone(), codes: codes.collect(), ..Run::default() }
    }

    pub fn outputs(&self) -> Outputs {
        Outputs::of(&Report::new(self.run(), self.artifacts))
    }

    pub fn send(&mut self, call: &Call) -> Trace {
        let setting = Setting { time: 2, block_number: 1, signer: None };
        let (trace, state) = Simulator::new(&self.state).run(&self.state, call, setting).commit(&self.state);
        self.state = state;
        trace
    }
}

pub fn write(report: &Report, out: &Path) {
    report.write_to(&Folder::open(out).unwrap()).unwrap();
}

/// In full, and with no colour.
pub fn summary(report: &Report) -> String {
    text::plain(&report.summary(false))
}

pub fn read_corpus(out: &Path) -> Vec<Scenario> {
    scenarios_in(out).unwrap().iter().map(|file| read_finding(file).unwrap().case.scenario).collect()
}

pub struct Outputs {
    pub folder: TempDir,
    pub lcov: String,
    pub json: Value,
}

impl Outputs {
    pub fn of(report: &Report) -> Self {
        let folder = TempDir::new().unwrap();
        write(report, folder.path());
        let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
        Self { lcov: read("lcov.info"), json: serde_json::from_str(&read("report.json")).unwrap(), folder }
    }

    /// Whether each line of a file is covered.
    pub fn lines(&self, path: &str) -> BTreeMap<usize, bool> {
        let record = self.lcov.split("SF:").find(|record| record.starts_with(path)).unwrap();
        let lines = record.lines().filter_map(|line| line.strip_prefix("DA:")?.split_once(','));
        lines.map(|(line, hits)| (line.parse().unwrap(), hits != "0")).collect()
    }

    /// Each as `CONDITION is SIDE`.
    pub fn missed(&self) -> BTreeSet<String> {
        let missed = self.json["missed_branches"].as_array().unwrap().iter();
        missed.map(|side| format!("{} is {}", side["condition"], side["side"]).replace('"', "")).collect()
    }
}
