//! Gives the token approvals that plans take for granted.

use alloy_primitives::Address;
use sungari_model::{Action, Purpose};
use sungari_planner::is_approval;

use crate::explorer::{Explorer, Flow, approvals_only};
use crate::page::{Effort, Form, number};
use crate::recipes::Source;

impl Explorer<'_> {
    /// Clicks an approval that the page offers in place of the control that we want. Returns whether one was mined.
    pub fn approve_in_view(&mut self, wanted: &crate::page::Spot) -> Flow<bool> {
        let page = self.page();
        if !self.is_in_view_of(wanted) {
            return Ok(false);
        }
        let book = self.search.book.lock();
        let triggers = book
            .iter()
            .filter(|recipe| is_approval(recipe.function.selector))
            .map(|recipe| &recipe.form.trigger.control.target);
        let names: Vec<_> = triggers
            .filter(|target| !target.is_sibling_of(&wanted.control.target) || page.control(target).is_none())
            .map(|target| &target.name)
            .collect();
        let is_approving = book.iter().any(|recipe| {
            is_approval(recipe.function.selector) && recipe.form.trigger.control.target == wanted.control.target
        });
        let offered = page.controls.iter().filter(|control| control.enabled && names.contains(&&control.target.name));
        let nearest =
            offered.max_by_key(|control| crate::page::closeness(control, &wanted.control)).filter(|_| !is_approving);
        drop(book);
        let Some(control) =
            nearest.filter(|_| self.approved_at != Some((page.text.clone(), wanted.control.target.clone())))
        else {
            return Ok(false);
        };
        let observation = self.act_screened(Action::Click { target: control.target.clone() }, &mut approvals_only)?;
        // A button that is always there would otherwise be clicked for ever.
        self.approved_at = observation
            .page
            .usable(&control.target)
            .then(|| (observation.page.text.clone(), wanted.control.target.clone()));
        Ok(observation.executions.iter().any(|execution| execution.purpose == Purpose::Transaction))
    }

    /// Plays a token's own approval recipe, for as much as its form takes. Returns whether one was mined.
    pub(super) fn approve(&mut self, token: Address) -> Flow<bool> {
        let book = self.search.book.lock();
        let mut forms: Vec<Form> = Vec::new();
        for recipe in book
            .iter()
            .filter(|recipe| is_approval(recipe.function.selector) && recipe.samples[0].call.to == Some(token))
        {
            let slots = recipe.slots();
            let amounts =
                recipe.sources.iter().filter(|source| matches!(source, Source::Number { .. })).flat_map(Source::fields);
            let keys: Vec<_> = amounts.map(|field| &slots[field].key).collect();
            for amount in [1_000_000_000, 1000] {
                forms.push(
                    keys.iter()
                        .fold(recipe.form.clone(), |form, key| form.with(key, &number::format(number::whole(amount)))),
                );
            }
            forms.push(recipe.form.clone());
        }
        drop(book);
        let here = self.here;
        for form in forms.iter().take(6) {
            self.submit(form, Effort::Light, &mut approvals_only)?;
            if self.here != here {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
