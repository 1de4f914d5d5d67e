//! The search, in rounds of three parts: expanding a state, solving branches and walking.

use std::sync::Arc;

use alloy_primitives::{Address, U256};
use sungari_chain::{Simulator, State};
use sungari_model::{Call, CodeId};

use crate::memory::Memory;
use crate::{Function, Invariant, Layout, Node, Planner, Template, is_approval};

/// The effort that a round spends on solving, and again on walking.
const SHARE: u64 = 300;
/// What a round counts for even if it had nothing to call.
const LEAST_ROUND: u64 = 100;

/// One contract of a family stands for all with its code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contract {
    Deployed(Address),
    Family(CodeId),
}

impl Planner {
    /// Runs about this many calls. One that burns much gas counts as many.
    pub fn search(&mut self, simulator: &mut Simulator, calls: u64) {
        let end = self.effort.saturating_add(calls);
        while self.effort < end && !self.roots.is_empty() {
            self.import_roots(simulator);
            let before = self.effort;
            self.expand(simulator);
            self.solve(simulator);
            self.walk(simulator);
            self.effort = self.effort.max(before + LEAST_ROUND);
            if self.memory.grants.iter().any(|grant| !self.world.grants.contains(grant)) {
                self.world.grants = self.memory.grants.clone();
                self.root_nodes.clear();
                self.start_over();
            }
        }
    }

    /// Tries every function, as every account, on one state that is new.
    fn expand(&mut self, simulator: &mut Simulator) {
        let fresh = &mut self.memory.fresh;
        // Both ends in turn: the old states give short plans, and the new ones follow a trail.
        let node = if self.random.bool() { fresh.pop_front() } else { fresh.pop_back() };
        let Some(node) = node.or_else(|| self.any_state().filter(|_| self.random.u8(..8) == 0)) else { return };
        let mut templates = self.templates.clone();
        templates.extend(self.free_templates(simulator, &node.state));
        self.with_lab(simulator, true, |lab| {
            // The search has not checked a root, nor a contract that it had not listed when it kept the state.
            lab.check_invariants(&node);
            for template in &templates {
                lab.renew_patience();
                for &sender in &lab.world.accounts {
                    if lab.is_out_of_patience() {
                        break;
                    }
                    let mut next = if lab.random.u8(..4) == 0 {
                        lab.any_move(&node, template, sender)
                    } else {
                        template.plain(sender)
                    };
                    next.to = lab.any_target(&node, template);
                    if !lab.trace(&node, &next).succeeded() && lab.random.u8(..3) == 0 {
                        lab.run_or_repair(&node, &mut next);
                    }
                }
            }
        });
    }

    /// Works on the open branches that have had the least work.
    fn solve(&mut self, simulator: &mut Simulator) {
        let end = self.effort + SHARE;
        while self.effort < end {
            let Some((witness, goal)) = self.memory.next_open_branch() else { return };
            self.with_lab(simulator, true, |lab| lab.pursue(&witness.parent, &witness.made, goal));
        }
    }

    fn walk(&mut self, simulator: &mut Simulator) {
        let mut templates = self.templates.clone();
        templates.retain(|template| !is_approval(template.function.selector));
        let end = self.effort + SHARE;
        while self.effort < end && !templates.is_empty() {
            let Some(node) = self.any_state() else { return };
            self.effort += 1;
            self.with_lab(simulator, true, |lab| lab.walk(node, &templates));
        }
    }

    /// Often a state from which a branch came closest to turning, and otherwise the shallower of two.
    fn any_state(&mut self) -> Option<Arc<Node>> {
        let Memory { sites, states, .. } = &self.memory;
        let site = self.random.choice(sites).filter(|site| site.open_side().is_some());
        if let Some(witness) = site.and_then(|site| site.closest.as_ref()) {
            return Some(witness.parent.clone());
        }
        [self.random.choice(states)?, self.random.choice(states)?].into_iter().min_by_key(|node| node.unproved).cloned()
    }

    pub(super) fn free_templates(&mut self, simulator: &mut Simulator, state: &State) -> Vec<Arc<Template>> {
        let (mut templates, mut listed) = (Vec::new(), Vec::new());
        for address in state.contracts() {
            let family =
                state.code(address).map(|code| code.id).filter(|_| Template::has_family(address, &self.roots[0].state));
            let contract = family.map_or(Contract::Deployed(address), Contract::Family);
            if listed.contains(&contract) {
                continue;
            }
            listed.push(contract);
            if !self.free.contains_key(&contract) {
                let catalog = self.catalog.clone();
                let functions = self.with_lab(simulator, false, |lab| Self::interface(&catalog, lab, state, address));
                for function in functions.iter().filter(|function| function.is_invariant()) {
                    self.add_invariant(function, address, family);
                }
                let changing = functions.into_iter().filter(|function| !function.is_view);
                let free = changing.filter_map(|function| self.free_template(function, address, family));
                self.free.insert(contract, free.collect());
            }
            templates.extend_from_slice(&self.free[&contract]);
        }
        templates
    }

    fn add_invariant(&mut self, function: &Arc<Function>, address: Address, family: Option<CodeId>) {
        let data = function.selector.unwrap_or_default().into();
        let free = Template::free(function.clone(), &Call { to: Some(address), data, ..Call::default() });
        let template = Template { family, ..free };
        if self.world.invariants.iter().all(|known| Invariant::of(known) != Invariant::of(&template)) {
            self.world.invariants.push(Arc::new(template));
        }
    }

    fn free_template(
        &self,
        function: Arc<Function>,
        address: Address,
        family: Option<CodeId>,
    ) -> Option<Arc<Template>> {
        // The same function under other code is a proxy's, and this is the contract that it delegates to.
        let code = |address: Option<Address>| Some(self.roots[0].state.code(address?)?.id);
        let is_behind_proxy = |known: &Template| {
            known.function == function && code(Some(address)).is_some_and(|own| code(known.to) != Some(own))
        };
        let is_called = |known: &Arc<Template>| {
            known.function.selector == function.selector
                && (known.to == Some(address) || is_behind_proxy(known) || (family.is_some() && known.family == family))
        };
        if self.templates.iter().any(is_called) {
            return None;
        }
        let arguments = Layout::example(function.inputs.as_deref()?, *self.world.accounts.last()?)?;
        let value = if function.is_payable { U256::from(10).pow(U256::from(18)) } else { U256::ZERO };
        let data = [&function.selector?[..], &arguments].concat().into();
        let template = Template::free(function, &Call { from: Address::ZERO, to: Some(address), value, data });
        Some(Arc::new(Template { family, ..template }))
    }
}
