//! Looks for the control that calls a function, in a state where the planner has seen that call succeed.

use alloy_primitives::I256;
use sungari_planner::{Domain, Move};

use super::Guide;
use crate::explorer::{Explorer, Flow};
use crate::page::{AWAIT_POLL, number};

impl Explorer<'_> {
    pub(super) fn hunt(&mut self, guide: &mut Guide, wanted: &Move) -> Flow<bool> {
        let function = &wanted.template.function;
        let is_found = |explorer: &Self| {
            let book = explorer.search.book.lock();
            book.iter().any(|recipe| {
                recipe.function == *function && (recipe.family.is_some() || recipe.samples[0].call.to == wanted.to)
            })
        };
        if let Some(signer) = wanted.signer {
            // The control that submits a signature shows only once there is one.
            self.switch_account(signer)?;
            self.sweep(false, |_| false)?;
            let signings = self.search.atlas.lock().signings.len();
            guide.relayed = signings;
            for number in 0..signings {
                if !is_found(self) {
                    self.relay_signature(guide, number)?;
                }
            }
            return Ok(is_found(self));
        }
        let is_later = self.stage.time() > self.waypoint(self.here).time + 600;
        self.suggested = amounts(wanted);
        if guide.swept.insert((self.here, self.stage.wallet().account)) || is_later {
            self.act(AWAIT_POLL)?;
            self.sweep(false, is_found)?;
        }
        // Many functions have no control at all, and a thorough sweep for each would leave no time for the others.
        let is_hopeful = !self.suggested.is_empty() || !guide.hunted.insert(function.name.clone());
        if !is_found(self) && is_hopeful && !function.is_boilerplate() {
            self.sweep(true, is_found)?;
        }
        Ok(is_found(self))
    }
}

/// How a person might type the move's numbers.
fn amounts(wanted: &Move) -> Vec<String> {
    let numbers = wanted
        .template
        .knobs
        .iter()
        .zip(&wanted.values)
        .filter(|(knob, _)| matches!(knob.domain, Domain::Number { .. }));
    let readings = numbers.flat_map(|(_, value)| {
        [0, 12, 18].map(|shift| I256::from_raw(value.word()).checked_mul(number::power_of_ten(shift)))
    });
    let is_plain = |value: &I256| (number::power_of_ten(15)..number::power_of_ten(25)).contains(value);
    readings.flatten().filter(is_plain).map(number::format).take(2).collect()
}
