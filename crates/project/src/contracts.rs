//! The `deploy` and `call` steps.

use std::collections::BTreeMap;

use alloy_dyn_abi::{DynSolError, DynSolValue, ErrorExt};
use alloy_json_abi::Function;
use alloy_primitives::{Address, Bytes, hex};
use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use sungari_artifacts::{Artifacts, Contract};
use sungari_chain::At;
use sungari_model::{Call, Outcome};
use sungari_node::{Node, Route};

use crate::arguments;
use crate::config::{Target, Transaction, parse_address};

pub struct Contracts<'a> {
    pub node: &'a mut Node,
    pub artifacts: &'a Artifacts,
    /// The full names of what `deploy` steps made. Two contracts may compile to the same code.
    pub names: &'a mut BTreeMap<Address, String>,
}

impl Contracts<'_> {
    pub fn perform(&mut self, step: &Transaction) -> Result<()> {
        let contract = self.artifacts.contract(&step.contract)?;
        let from = step.from.as_deref().map_or(Ok(self.node.accounts()[0]), |from| self.sender(from))?;
        let call = Call { from, value: step.value, ..Call::default() };
        match &step.target {
            Target::Constructor => {
                let parameters = contract.abi.constructor().map_or(&[][..], |constructor| &constructor.inputs);
                let args = arguments::encode(parameters, &step.args, &|text| self.address(text))?;
                let at = step.at.as_deref().map(parse_address).transpose()?;
                self.deploy(contract, at, Call { data: args.into(), ..call }, &[]).map(drop)
            }
            Target::Function(name) => {
                let function = function(contract, name, step.args.len())?;
                let to = step.at.as_deref().map_or_else(|| self.instance(contract), |at| self.address(at))?;
                ensure!(self.node.chain().state().code(to).is_some(), "there is no contract at {to}");
                let args = arguments::encode(&function.inputs, &step.args, &|text| self.address(text))?;
                self.send(Call { to: Some(to), data: [&function.selector()[..], &args].concat().into(), ..call })
            }
        }
    }

    /// The data of `call` is the constructor's arguments. `waiting` are the contracts that need this one linked.
    fn deploy(
        &mut self,
        contract: &Contract,
        at: Option<Address>,
        call: Call,
        waiting: &[&Contract],
    ) -> Result<Address> {
        let waiting = [waiting, &[contract]].concat();
        let code = self.artifacts.link(contract, |library| self.library(library, call.from, &waiting))?;
        let data: Bytes = [&code[..], &call.data].concat().into();
        // A page that loads Truffle's artifact looks for the contract where that says.
        let recorded = contract.addresses.get(&self.node.own_network_id()).copied();
        let recorded = recorded.filter(|&address| self.node.chain().state().code(address).is_none());
        let address = if let Some(address) = at.or(recorded) {
            let trace = self.node.chain_mut().deploy_at(address, call.from, call.value, data)?;
            self.check(&trace.outcome)?;
            address
        } else {
            let address = call.from.create(self.node.chain().state().nonce(call.from));
            self.send(Call { data, ..call })?;
            address
        };
        self.names.insert(address, contract.full_name());
        Ok(address)
    }

    /// Where an earlier step deployed `library`, or else where it is deployed now.
    fn library(&mut self, library: &Contract, from: Address, waiting: &[&Contract]) -> Result<Address> {
        if let Some(address) = self.instances(library).first() {
            return Ok(*address);
        }
        ensure!(
            !waiting.iter().any(|other| std::ptr::eq(*other, library)),
            "{} is in a circle of libraries that link each other; deploy them in a set-up `command`",
            library.name
        );
        self.deploy(library, None, Call { from, ..Call::default() }, waiting)
            .with_context(|| format!("its library {}", library.name))
    }

    fn send(&mut self, call: Call) -> Result<()> {
        let transaction = json!({ "from": call.from, "to": call.to, "value": call.value, "data": call.data });
        // A trial gives the bytes of a revert, where the node gives words meant for libraries.
        self.check(&self.node.chain().call(&call.into(), At::Next)?.outcome)?;
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "eth_sendTransaction", "params": [transaction] });
        let response = self.node.request(Route::Setup, &request);
        match response["error"]["message"].as_str() {
            Some(message) => bail!("{message}"),
            None => Ok(()),
        }
    }

    fn check(&self, outcome: &Outcome) -> Result<()> {
        let cause = match outcome {
            Outcome::Success(_) => return Ok(()),
            Outcome::Revert(data) if data.is_empty() => "reverted with no reason".to_owned(),
            Outcome::Revert(data) => format!("reverted with {}", self.reason(data)),
            Outcome::OutOfGas => "ran out of gas".to_owned(),
            Outcome::Invalid => "failed an assertion".to_owned(),
            Outcome::Failure(reason) => format!("failed: {reason}"),
        };
        bail!("it {cause}; check its `args`, `value` and `from`, and the steps before it")
    }

    fn reason(&self, data: &[u8]) -> String {
        let built_in = [("Error", DynSolError::revert()), ("Panic", DynSolError::panic())];
        let built_in = built_in.into_iter().filter_map(|(name, error)| Some((name, error.decode_error(data).ok()?)));
        let declared = self.artifacts.contracts().iter().flat_map(|contract| contract.abi.errors());
        let declared = declared.filter_map(|error| Some((error.name.as_str(), error.decode_error(data).ok()?)));
        match built_in.chain(declared).next() {
            Some((name, decoded)) => format!("{name}({})", show_all(&decoded.body)),
            None => hex::encode_prefixed(&data[..data.len().min(100)]),
        }
    }

    fn sender(&self, text: &str) -> Result<Address> {
        let address = self.account(text).or_else(|| self.account(&format!("account {text}")));
        let address = address.or_else(|| parse_address(text).ok()).filter(|from| self.node.accounts().contains(from));
        address
            .with_context(|| format!("{text:?} is not a test account; write `from` as \"account 0\" to \"account 9\""))
    }

    fn address(&self, text: &str) -> Result<Address> {
        if let Some(account) = self.account(text) {
            return Ok(account);
        }
        if text.trim().starts_with(|letter: char| letter.is_ascii_digit()) {
            return parse_address(text);
        }
        let contract = self.artifacts.contract(text.trim()).with_context(|| {
            format!("{text:?} is not an address, a contract or a test account (\"account 0\" to \"account 9\")")
        })?;
        self.instance(contract)
    }

    /// `account 1`, or `accounts[1]` as in deploy scripts.
    fn account(&self, text: &str) -> Option<Address> {
        let text = text.trim().to_lowercase();
        let index = text.strip_prefix("account")?.trim_matches(['s', ' ', '[', ']']);
        self.node.accounts().get(index.parse::<usize>().ok()?).copied()
    }

    /// Where earlier steps, of any kind, deployed `contract`.
    fn instances(&self, contract: &Contract) -> Vec<Address> {
        let state = self.node.chain().state();
        let identify = |address| Some(self.artifacts.identify(&state.code(address)?.bytes, false)?.full_name());
        let mut found = state.contracts();
        found.retain(|address| {
            self.names.get(address).cloned().or_else(|| identify(*address)) == Some(contract.full_name())
        });
        found
    }

    fn instance(&self, contract: &Contract) -> Result<Address> {
        let found = self.instances(contract);
        let name = &contract.name;
        match found[..] {
            [address] => Ok(address),
            [] => bail!("no earlier step has deployed {name}; add one with `deploy = \"{name}\"`"),
            _ => bail!(
                "{name} is deployed {} times; give its address (as `at`, for a call): {}",
                found.len(),
                found.iter().take(10).map(Address::to_string).collect::<Vec<_>>().join(", ")
            ),
        }
    }
}

/// Overloads are told apart by their number of arguments, or else by a whole signature.
fn function<'a>(contract: &'a Contract, name: &str, count: usize) -> Result<&'a Function> {
    let signatures = |functions: &[&Function]| functions.iter().map(|f| f.signature()).collect::<Vec<_>>().join(", ");
    let all: Vec<&Function> = contract.abi.functions().collect();
    let mut found = all.clone();
    found.retain(|function| function.name == name || function.signature() == name);
    ensure!(!found.is_empty(), "{} has no function `{name}`; it has {}", contract.name, signatures(&all));
    let fitting: Vec<&Function> = found.iter().copied().filter(|function| function.inputs.len() == count).collect();
    match (&found[..], &fitting[..]) {
        ([function], _) | (_, [function]) => Ok(function),
        _ => bail!("`{name}` is overloaded; write one of {}", signatures(&found)),
    }
}

fn show_all(values: &[DynSolValue]) -> String {
    let show = |value: &DynSolValue| match value {
        DynSolValue::String(text) => format!("{text:?}"),
        DynSolValue::Uint(number, _) => number.to_string(),
        DynSolValue::Int(number, _) => number.to_string(),
        DynSolValue::Bool(truth) => truth.to_string(),
        DynSolValue::Address(address) => address.to_string(),
        other => hex::encode_prefixed(other.abi_encode_packed()),
    };
    values.iter().map(show).collect::<Vec<_>>().join(", ")
}
