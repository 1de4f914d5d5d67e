//! What the rules know of the project.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_json_abi::{Function, JsonAbi};
use alloy_primitives::{Address, Selector};
use parking_lot::Mutex;
use sungari_artifacts::{Artifacts, Contract, StackFrame};
use sungari_chain::State;
use sungari_model::{CodeId, Trace};

pub struct Settings {
    pub artifacts: Arc<Artifacts>,
    /// The chain as the set-up left it.
    pub origin: State,
    /// The wallet's accounts, from account 0 on.
    pub accounts: Vec<Address>,
    pub page_invariants: Vec<PageInvariant>,
}

pub struct PageInvariant {
    pub name: String,
    /// JavaScript that is true while the invariant holds.
    pub expression: String,
}

pub struct Judge {
    pub settings: Settings,
    functions: BTreeMap<Selector, Function>,
    /// Positions among the artifacts' contracts, since matching code is slow.
    identities: Mutex<BTreeMap<CodeId, Option<usize>>>,
}

impl Judge {
    pub fn new(settings: Settings) -> Self {
        let abis = settings.artifacts.contracts().iter().map(|contract| &contract.abi);
        let functions =
            abis.flat_map(JsonAbi::functions).map(|function| (function.selector(), function.clone())).collect();
        Self { settings, functions, identities: Mutex::default() }
    }

    /// The function of any of the project's contracts that this calldata selects.
    pub fn function(&self, data: &[u8]) -> Option<&Function> {
        self.functions.get(&Selector::from_slice(data.get(..4)?))
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values()
    }

    pub fn contract(&self, id: CodeId) -> Option<&Contract> {
        let Settings { artifacts, origin, .. } = &self.settings;
        let position = *self.identities.lock().entry(id).or_insert_with(|| {
            let code = origin.codes().get(id)?;
            let contract = artifacts.identify(&code.bytes, code.is_creation)?;
            artifacts.contracts().iter().position(|other| std::ptr::eq(other, contract))
        });
        position.map(|position| &artifacts.contracts()[position])
    }

    /// Such as `Game.play`.
    pub fn name(&self, trace: &Trace) -> String {
        let function = match (trace.call.to, trace.call.selector()) {
            (None, _) => return "a deployment".to_owned(),
            (_, None) => return "a plain transfer".to_owned(),
            (_, Some(selector)) => self.functions.get(&selector).map_or(selector.to_string(), |it| it.name.clone()),
        };
        match trace.frames.first().and_then(|frame| self.contract(frame.code?)) {
            Some(contract) => format!("{}.{function}", contract.name),
            None => function,
        }
    }

    pub fn stack(&self, trace: &Trace) -> Vec<StackFrame> {
        let codes = self.settings.origin.codes();
        self.settings.artifacts.stack(trace, &|id| codes.get(id).map(|code| code.bytes.clone()))
    }

    pub fn outcome(&self, trace: &Trace) -> String {
        self.settings.artifacts.describe_outcome(&trace.outcome)
    }
}
