//! The user's claims about the contracts. A check is a move without knobs, so its branches guide the search as any do.

use std::sync::Arc;

use alloy_primitives::{Address, Selector};
use sungari_model::{CodeId, Outcome, Trace};

use crate::{Lab, Move, Node, Template};

/// How many of a factory's products are checked in one state.
const MOST_INSTANCES: usize = 16;

/// Names an invariant alike in all workers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Invariant {
    /// None for a family.
    address: Option<Address>,
    family: Option<CodeId>,
    selector: Option<Selector>,
}

impl Invariant {
    pub(crate) fn of(template: &Template) -> Self {
        let Template { to, family, .. } = *template;
        Self { address: to.filter(|_| family.is_none()), family, selector: template.function.selector }
    }

    /// Running out of gas says nothing about the claim.
    pub(crate) fn is_broken_in(template: &Template, trace: &Trace) -> bool {
        match &trace.outcome {
            Outcome::Success(data) => template.function.returns_bool && data.get(31) == Some(&0),
            Outcome::Revert(_) | Outcome::Invalid => true,
            Outcome::OutOfGas | Outcome::Failure(_) => false,
        }
    }
}

impl Lab<'_> {
    /// Runs every invariant, and returns those that are broken.
    pub(crate) fn check_invariants(&mut self, node: &Arc<Node>) -> Vec<Invariant> {
        let templates = self.world.invariants.iter();
        templates.filter(|template| self.fails(node, template)).map(|template| Invariant::of(template)).collect()
    }

    pub(crate) fn is_broken(&mut self, node: &Arc<Node>, invariant: Invariant) -> bool {
        let mut templates = self.world.invariants.iter();
        templates.any(|template| Invariant::of(template) == invariant && self.fails(node, template))
    }

    fn fails(&mut self, node: &Arc<Node>, template: &Arc<Template>) -> bool {
        let addresses = match template.family {
            Some(family) => node.state.instances(family).take(MOST_INSTANCES).collect(),
            None => Vec::from_iter(template.to),
        };
        addresses.into_iter().any(|address| {
            let check = Move { to: Some(address), ..template.plain(Address::ZERO) };
            Invariant::is_broken_in(template, &self.trace(node, &check))
        })
    }
}
