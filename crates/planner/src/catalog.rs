use std::sync::Arc;

use alloy_json_abi::{Param, StateMutability};
use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, Selector};
use parking_lot::Mutex;
use sungari_artifacts::{Artifacts, Contract};
use sungari_chain::Codes;
use sungari_model::{CodeId, Trace};

/// The functions of the code on the chain, through proxies and clones.
pub struct Catalog {
    artifacts: Arc<Artifacts>,
    codes: Codes,
    functions: Mutex<HashMap<CodeId, Arc<[Arc<Function>]>>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Function {
    pub contract: String,
    pub name: String,
    /// None for a plain transfer, or a creation.
    pub selector: Option<Selector>,
    /// None where no artifact matches.
    pub inputs: Option<Vec<Param>>,
    pub is_payable: bool,
    pub is_view: bool,
    pub returns_bool: bool,
}

impl Function {
    /// Whether it is a claim of the user's that must hold in every state.
    pub fn is_invariant(&self) -> bool {
        self.is_view
            && self.inputs.as_ref().is_some_and(Vec::is_empty)
            && (self.name.starts_with("invariant_") || self.name.starts_with("echidna_"))
    }

    /// Whether it comes with a standard base contract. Few pages call these.
    pub fn is_boilerplate(&self) -> bool {
        const NAMES: [&str; 15] = [
            "transfer",
            "transferFrom",
            "safeTransferFrom",
            "safeBatchTransferFrom",
            "approve",
            "setApprovalForAll",
            "permit",
            "transferOwnership",
            "renounceOwnership",
            "upgradeTo",
            "upgradeToAndCall",
            "initialize",
            "grantRole",
            "revokeRole",
            "renounceRole",
        ];
        NAMES.contains(&self.name.as_str())
    }
}

impl Catalog {
    pub fn new(artifacts: Arc<Artifacts>, codes: Codes) -> Self {
        Self { artifacts, codes, functions: Mutex::default() }
    }

    pub fn artifacts(&self) -> &Artifacts {
        &self.artifacts
    }

    /// The function that a traced call entered.
    pub fn function(&self, trace: &Trace) -> Arc<Function> {
        let selector = trace.call.selector().filter(|_| trace.call.to.is_some());
        self.interface(trace).into_iter().find(|function| function.selector == selector).unwrap_or_else(|| {
            let name = match (trace.call.to, selector) {
                (None, _) => "constructor".to_owned(),
                (_, None) => "receive".to_owned(),
                (_, Some(selector)) => selector.to_string(),
            };
            let contract = trace.frames.first().and_then(|frame| self.contract(frame.code?));
            let address = || trace.call.to.as_ref().map(Address::to_string).unwrap_or_default();
            let contract = contract.map_or_else(address, |contract| contract.name.clone());
            Arc::new(Function {
                contract,
                name,
                selector,
                inputs: None,
                is_payable: true,
                is_view: false,
                returns_bool: false,
            })
        })
    }

    /// The functions of all the code that ran as the called contract: its own, and what it delegated to.
    pub fn interface(&self, trace: &Trace) -> Vec<Arc<Function>> {
        let mut codes: Vec<_> = trace
            .frames
            .iter()
            .filter(|frame| Some(frame.address) == trace.call.to)
            .filter_map(|frame| frame.code)
            .collect();
        codes.dedup();
        codes.into_iter().flat_map(|code| self.functions_of(code).to_vec()).collect()
    }

    fn functions_of(&self, code: CodeId) -> Arc<[Arc<Function>]> {
        let list = || self.contract(code).map(functions).unwrap_or_default();
        self.functions.lock().entry(code).or_insert_with(list).clone()
    }

    fn contract(&self, code: CodeId) -> Option<&Contract> {
        self.artifacts.identify(&self.codes.get(code)?.bytes, false)
    }
}

fn functions(contract: &Contract) -> Arc<[Arc<Function>]> {
    let describe = |function: &alloy_json_abi::Function| Function {
        contract: contract.name.clone(),
        name: function.name.clone(),
        selector: Some(function.selector()),
        inputs: Some(function.inputs.clone()),
        is_payable: function.state_mutability == StateMutability::Payable,
        is_view: matches!(function.state_mutability, StateMutability::View | StateMutability::Pure),
        returns_bool: function.outputs.first().is_some_and(|output| output.ty == "bool"),
    };
    contract.abi.functions().map(describe).map(Arc::new).collect()
}
