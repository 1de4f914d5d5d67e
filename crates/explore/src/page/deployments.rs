//! A page that deploys a contract often keeps its address only in memory. After a load, the controls for that contract
//! work only once another has been deployed.

use alloy_primitives::Address;
use sungari_chain::State;
use sungari_model::{Action, Call, Fate, Observation, Page, Purpose, Trace};

use super::drive::Reach;
use super::{Effort, Form, family};
use crate::explorer::{Explorer, Flow, accept};

impl Explorer<'_> {
    /// Notes the controls that a form has made usable, if it has deployed a contract.
    pub(super) fn note_deployment(&mut self, form: &Form, before: &Page, observation: &Observation) {
        let mined = observation.executions.iter().filter(|execution| execution.purpose == Purpose::Transaction);
        let mut deployments = mined.map(|it| &it.trace).filter(|trace| trace.call.to.is_none() && trace.succeeded());
        if let Some(contract) = deployments.next_back().and_then(|trace| contract_of(trace)) {
            let opened = observation.page.controls.iter().filter(|new| new.enabled && !before.usable(&new.target));
            self.search.atlas.lock().deployers.extend(opened.map(|control| (family(control), form.clone())));
            self.deployed.insert(form.trigger.control.target.clone(), Some(contract));
        }
    }

    /// Deploys the contract that a form is for, at most once in a document. Returns whether it did.
    pub(super) fn deploy_for(&mut self, form: &Form) -> Flow<bool> {
        let is_new = |deployer: &Form| !self.deployed.contains_key(&deployer.trigger.control.target);
        let Some(mut deployer) = self.deployer_of(form).filter(is_new) else { return Ok(false) };
        self.deployed.insert(deployer.trigger.control.target.clone(), None);
        let in_hand = self.in_hand.replace(deployer.clone());
        let (here, reach) = (self.here, self.follow(&mut deployer, Effort::Light)?);
        if let Reach::Arrived(Some(control)) = reach {
            self.trigger(&deployer, *control, &mut deployments_only)?;
        }
        self.in_hand = in_hand;
        Ok(self.here != here)
    }

    /// Where the page has forgotten `contract`, makes another and gives it the same history. Returns its address.
    pub fn replace_forgotten(&mut self, contract: Address) -> Flow<Option<Address>> {
        let lineage = self.search.lineage(self.here);
        let made = lineage.iter().filter_map(|waypoint| waypoint.made_by.as_ref());
        let history: Vec<_> = made.filter(|(trace, _)| contract_of(trace) == Some(contract)).collect();
        let Some((_, deployer)) = history.first().filter(|(trace, _)| trace.call.to.is_none()) else { return Ok(None) };
        let held = |explorer: &Self| explorer.deployed.get(&deployer.trigger.control.target).copied().flatten();
        if held(self) == Some(contract) || !self.search.atlas.lock().forgets_contracts {
            return Ok(None);
        }
        for (trace, form) in &history {
            self.switch_account(trace.call.from)?;
            self.submit(form, Effort::Approving, &mut accept)?;
        }
        Ok(held(self))
    }

    /// What must come before a form on a page that has just loaded.
    pub fn deployment_before(&self, form: &Form) -> Vec<Action> {
        let is_needed = self.search.atlas.lock().forgets_contracts;
        self.deployer_of(form).filter(|_| is_needed).map(|deployer| deployer.actions()).unwrap_or_default()
    }

    fn deployer_of(&self, form: &Form) -> Option<Form> {
        let atlas = self.search.atlas.lock();
        form.clicks().find_map(|(_, spot)| atlas.deployers.get(&family(&spot.control))).cloned()
    }
}

/// The contract that was called or created.
fn contract_of(trace: &Trace) -> Option<Address> {
    Some(trace.frames.first()?.address)
}

fn deployments_only(call: &Call, _: &State, _: u64) -> Fate {
    if call.to.is_none() { Fate::Mined } else { Fate::Rejected }
}
