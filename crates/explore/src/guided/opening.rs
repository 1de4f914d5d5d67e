//! Before any planning, does what a new user would: each thing that works, with the same amounts. That carries the
//! survey through flows such as faucet, approval, swap, whose later buttons show only after the earlier ones.

use sungari_chain::State;
use sungari_model::Call;
use sungari_planner::{Lab, is_approval};

use super::Guide;
use crate::explorer::{Explorer, Flow, accept};
use crate::page::{Effort, Form, Submission};
use crate::recipes::Recipe;

impl Explorer<'_> {
    pub(super) fn play_opening(&mut self, guide: &mut Guide) -> Flow {
        while self.play_discoveries(guide)? {
            self.sweep(false, |_| false)?;
            guide.swept.insert((self.here, self.stage.wallet().account));
            let numbers: Vec<_> = self.search.book.lock().iter().map(|recipe| recipe.number).collect();
            for recipe in numbers {
                if self.has_open_probes(recipe) {
                    self.learn(recipe)?;
                }
            }
        }
        Ok(())
    }

    /// Plays the recipes that have never been mined, while the page is still where they were found. Returns whether
    /// there were any.
    pub(super) fn play_discoveries(&mut self, guide: &mut Guide) -> Flow<bool> {
        let count = guide.played.len();
        while let Some(recipe) = self.harmless_recipe(guide) {
            guide.played.insert(recipe);
            let form = self.search.book.lock()[recipe].form.clone();
            for &recipe in self.submit(&form, Effort::Approving, &mut accept)?.recipes() {
                self.learn(recipe)?;
            }
            self.survey()?;
        }
        Ok(guide.played.len() > count)
    }

    /// Signs what a form only has signed, and then looks, as each account, for a control that submits it.
    pub(super) fn relay_signature(&mut self, guide: &mut Guide) -> Flow {
        let signers = self.search.atlas.lock().signers.clone();
        let Some(form) = signers.get(guide.relayed % signers.len().max(1)) else { return Ok(()) };
        guide.relayed += 1;
        if !matches!(self.submit(form, Effort::Approving, &mut accept)?, Submission::Clicked { .. }) {
            return Ok(());
        }
        // The signature may be in a link to hand on.
        let page = self.page();
        if let Some(link) = page.controls.iter().find(|control| control.value.len() > page.url.len() + 128) {
            self.click(link)?;
        }
        let first = self.random.usize(..self.accounts().len());
        for &account in self.accounts().iter().cycle().skip(first).take(self.accounts().len()) {
            self.switch_account(account)?;
            self.survey()?;
            // A trigger that is there now is played without its way, which would sign anew as this account.
            let book = self.search.book.lock();
            let takes_signature = |recipe: &&Recipe| {
                recipe.samples[0].data.iter().any(|datum| datum.bytes().len() >= 64 || datum.word().bit_len() > 200)
            };
            let triggers: Vec<_> = book
                .iter()
                .filter(takes_signature)
                .map(|recipe| recipe.form.trigger.clone())
                .filter(|trigger| trigger.find(self.stage.page()).is_some())
                .collect();
            drop(book);
            for trigger in triggers {
                self.submit(&Form { steps: Vec::new(), trigger }, Effort::Approving, &mut accept)?;
            }
        }
        Ok(())
    }

    /// A recipe that has not been played, succeeds now, and leaves the others possible.
    fn harmless_recipe(&mut self, guide: &mut Guide) -> Option<usize> {
        let (state, time, from) = (
            self.stage.state(),
            self.stage.time(),
            self.accounts()[self.stage.wallet().account % self.accounts().len()],
        );
        let book = self.search.book.lock();
        if book.iter().all(|recipe| recipe.mined > 0 || guide.played.contains(&recipe.number)) {
            return None;
        }
        let calls: Vec<_> =
            book.iter().map(|recipe| (recipe.number, Call { from, ..recipe.samples[0].call.clone() })).collect();
        let mut lab = Lab::new(&mut guide.simulator, guide.planner.world(), &mut self.random);
        let mut run = |state: &State, call: &Call| {
            Some(lab.preview(state, call, time)).filter(|(trace, _)| trace.succeeded()).map(|(_, after)| after)
        };
        let working: Vec<_> =
            calls.iter().filter_map(|(number, call)| Some((*number, call, run(&state, call)?))).collect();
        let mut unplayed: Vec<_> =
            working.iter().filter(|(number, ..)| !guide.played.contains(number) && book[*number].mined == 0).collect();
        unplayed.sort_by_key(|(_, call, _)| is_approval(call.selector()));
        let mut losses = |(number, _, after): &(usize, &Call, State)| {
            working.iter().filter(|(other, call, _)| other != number && run(after, call).is_none()).count()
        };
        unplayed
            .into_iter()
            .take(12)
            .map(|played| (losses(played), played.0))
            .filter(|&(lost, _)| lost < 2)
            .min_by_key(|&(lost, _)| lost)
            .map(|(_, number)| number)
    }
}
