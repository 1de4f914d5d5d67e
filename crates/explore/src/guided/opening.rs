//! Before any planning, does what a new user would: each thing that works, with the same amounts. That carries the
//! survey through flows such as faucet, approval, swap, whose later buttons show only after the earlier ones.

use std::collections::BTreeMap;

use sungari_chain::State;
use sungari_model::Call;
use sungari_planner::{Lab, is_approval};

use super::Guide;
use crate::explorer::{Explorer, Flow, accept};
use crate::page::Effort;

const MOST_PLAYS: usize = 60;

impl Explorer<'_> {
    pub(super) fn play_opening(&mut self, guide: &mut Guide) -> Flow {
        let mut plays: BTreeMap<usize, usize> = BTreeMap::new();
        let mut is_swept = true;
        for _ in 0..MOST_PLAYS {
            if let Some(recipe) = self.harmless_recipe(guide, &plays) {
                *plays.entry(recipe).or_default() += 1;
                let form = self.search.book.lock()[recipe].form.clone();
                let submission = self.submit(&form, Effort::Approving, &mut accept)?;
                for &recipe in submission.recipes() {
                    self.learn(recipe)?;
                }
                self.survey()?;
                is_swept = false;
            } else if !is_swept {
                self.sweep(false, |_| false)?;
                guide.swept.insert((self.here, self.stage.wallet().account));
                let numbers: Vec<_> = self.search.book.lock().iter().map(|recipe| recipe.number).collect();
                for recipe in numbers {
                    if self.has_open_probes(recipe) {
                        self.learn(recipe)?;
                    }
                }
                is_swept = true;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// A recipe that has not been played, succeeds now, and leaves the others possible.
    fn harmless_recipe(&mut self, guide: &mut Guide, plays: &BTreeMap<usize, usize>) -> Option<usize> {
        let (state, time, from) = (self.stage.state(), self.stage.time(), self.accounts()[0]);
        let book = self.search.book.lock();
        let calls: Vec<_> =
            book.iter().map(|recipe| (recipe.number, Call { from, ..recipe.samples[0].call.clone() })).collect();
        let mut lab = Lab::new(&mut guide.simulator, guide.planner.world(), &mut self.random);
        let mut run = |state: &State, call: &Call| {
            Some(lab.preview(state, call, time)).filter(|(trace, _)| trace.succeeded()).map(|(_, after)| after)
        };
        let working: Vec<_> =
            calls.iter().filter_map(|(number, call)| Some((*number, call, run(&state, call)?))).collect();
        let mut unplayed: Vec<_> =
            working.iter().filter(|(number, ..)| !plays.contains_key(number) && book[*number].mined == 0).collect();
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
