//! What set-up tools did to a node, in a form that can be saved and done again.

use alloy_primitives::{Address, B256};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Node, Route, keys::ACCOUNTS};

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Journal {
    requests: Vec<Value>,
    /// The newest block after them.
    head: B256,
}

impl Journal {
    pub(crate) fn note(&mut self, request: &Value) {
        let method = request["method"].as_str().unwrap_or_default();
        if ["eth_send", "anvil_", "hardhat_", "evm_"].iter().any(|start| method.starts_with(start)) {
            self.requests.push(request.clone());
        }
    }
}

impl Node {
    pub fn start_journal(&mut self) {
        self.journal = Some(Journal::default());
    }

    /// None if it holds a transaction that another key than a test key has signed, which may be valid on a real chain.
    pub fn take_journal(&mut self) -> Option<Journal> {
        let journal = Journal { head: self.chain.head().hash(), ..self.journal.take()? };
        let is_safe = |request: &Value| {
            request["method"] != "eth_sendRawTransaction" || signer(request).is_some_and(|it| ACCOUNTS.contains(&it))
        };
        journal.requests.iter().all(is_safe).then_some(journal)
    }

    /// This node after the journal's requests. None if they lead to another chain than they once did.
    pub fn after(&self, journal: &Journal) -> Option<Self> {
        let mut node = self.clone();
        for request in &journal.requests {
            node.request(Route::Setup, request);
        }
        (node.chain.head().hash() == journal.head).then_some(node)
    }
}

fn signer(request: &Value) -> Option<Address> {
    crate::sending::decode(crate::params::Params::of(request)).ok().map(|transaction| transaction.signer())
}
