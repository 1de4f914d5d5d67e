//! Before any planning, does what a new user would: each thing that works, with the same amounts. That carries the
//! survey through flows such as faucet, approval, swap, whose later buttons show only after the earlier ones.

use std::sync::Arc;

use sungari_chain::State;
use sungari_model::{Action, Call, ControlKind};
use sungari_planner::{Lab, is_approval};

use super::Guide;
use crate::explorer::{Explorer, Flow, accept};
use crate::page::{AWAIT_POLL, Effort, Spot, Step, from_path};

/// Each costs a sweep as every account. The other signatures wait for a hunt, or for wandering.
const MOST_EARLY_RELAYS: usize = 3;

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
            let submission = self.submit(&form, Effort::Approving, &mut accept)?;
            self.follow_shared_link()?;
            submission.recipes().iter().try_for_each(|&recipe| self.learn(recipe))?;
            self.survey()?;
        }
        let has_played = guide.played.len() > count;
        if guide.relayed < self.search.atlas.lock().signings.len().min(MOST_EARLY_RELAYS) {
            guide.relayed += 1;
            self.relay_signature(guide, guide.relayed - 1)?;
        }
        Ok(has_played)
    }

    /// Signs where the page only asks for a signature, and then looks as each account for a control that submits it.
    pub(super) fn relay_signature(&mut self, guide: &mut Guide, number: usize) -> Flow {
        let Some(signing) = self.search.atlas.lock().signings.get(number).cloned() else { return Ok(()) };
        let (signer, here) = (self.stage.wallet().account, self.here);
        let mut way = [&[Step::Account(signer)], &signing[..]].concat();
        if !self.visit(&way)? {
            return Ok(());
        }
        // The signature may be in a link to hand on.
        let page = self.page();
        if let Some(link) = page
            .controls
            .iter()
            .find(|control| control.kind == ControlKind::Link && control.value.len() > page.url.len() + 120)
        {
            way.push(Step::Click(Arc::new(Spot::new(link, &page))));
            self.click(link)?;
        }
        let signed_page = self.page();
        self.drop_anchor();
        for account in (0..self.accounts().len()).filter(|&account| account != signer) {
            self.switch_account(self.accounts()[account])?;
            self.act(AWAIT_POLL)?;
            self.search.atlas.lock().add_view([&way[..], &[Step::Account(account)]].concat(), self.stage.page());
            self.is_signature_fresh = true;
            self.survey()?;
            // A page may also keep the signature, for any account to submit from a list.
            self.sweep(false, |explorer| explorer.here != here)?;
            if self.play_discoveries(guide)? || self.here != here {
                break;
            }
            self.act(Action::Open { url: from_path(&signed_page.url) })?;
            self.reconnect()?;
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
