//! Makes a plan short and plain, since the browser pays a thousand times what the planner does for each move.

use std::iter;
use std::sync::Arc;

use alloy_primitives::{I256, Sign, U256};

use crate::handle::Handle;
use crate::{Datum, Domain, Lab, Move, Node, Plan, Target};

impl Lab<'_> {
    /// The plan's moves without those that it does not need from `base`. None if it does not work from there.
    pub(crate) fn shorten(&mut self, base: &Arc<Node>, moves: &[Move], plan: &Plan) -> Option<Vec<Move>> {
        let (last, earlier) = moves.split_last()?;
        let (mut node, mut kept) = (base.clone(), Vec::new());
        for next in earlier {
            if let Some(after) = self.run(&node, next, true).after {
                node = after;
                kept.push(next.clone());
            }
        }
        kept.push(last.clone());
        let mut moves = self.adapt(base, &kept, plan).filter(|moves| self.works(base, moves, plan))?;
        let mut length = moves.len().next_power_of_two();
        while length > 0 {
            let before = moves.len();
            let mut end = moves.len() - 1;
            while end > 0 {
                let start = end.saturating_sub(length);
                match self.without(base, &moves, start, end, plan) {
                    Some(shorter) => (moves, end) = (shorter, start),
                    // A move and the one that undoes it can only go together, wherever they lie.
                    None if length == 2 => end -= 1,
                    None => end = start,
                }
            }
            length = if length == 1 && moves.len() < before { 2 } else { length / 2 };
        }
        Some(moves)
    }

    /// Prefers values that the page has accepted, round numbers, no waiting and few changes of account.
    /// A fault is most convincing with the smallest amounts, so there these come first.
    pub(crate) fn simplify(&mut self, base: &Arc<Node>, moves: &mut Vec<Move>, plan: &Plan) {
        for index in 0..moves.len() {
            let made = moves[index].clone();
            let mut changes =
                vec![(Handle::Delay, shorter_delays(made.delay)), (Handle::Blocks, vec![Datum::Word(U256::ZERO)])];
            if index > 0 && made.template.sender.is_none() {
                changes.push((Handle::Sender, vec![moves[index - 1].sender.into()]));
            }
            for (number, knob) in made.template.knobs.iter().enumerate() {
                let value = &made.values[number];
                let mut plain =
                    if plan.is_fault() && !knob.is_supplied { smaller(value, knob.domain) } else { Vec::new() };
                plain.extend(knob.seen.iter().take(2).cloned().chain(rounded(value, knob.domain)));
                changes.push((Handle::Knob(number), plain));
            }
            for (handle, values) in changes {
                for value in values {
                    if value == handle.get(&moves[index]) {
                        break;
                    }
                    let mut changed = moves.clone();
                    handle.set(&mut changed[index], value.clone());
                    // What the page supplies follows the fields, so it may need to change along.
                    let adapted = self.adapt(base, &changed, plan).filter(|adapted| keeps_choices(adapted, &changed));
                    if let Some(adapted) = adapted.filter(|adapted| self.works(base, adapted, plan)) {
                        *moves = adapted;
                        break;
                    }
                }
            }
        }
    }

    fn without(
        &mut self,
        base: &Arc<Node>,
        moves: &[Move],
        start: usize,
        end: usize,
        plan: &Plan,
    ) -> Option<Vec<Move>> {
        let mut shorter = [&moves[..start], &moves[end..]].concat();
        // The time and blocks that the removed moves let pass may be what was needed.
        for removed in &moves[start..end] {
            shorter[start].delay += removed.delay;
            shorter[start].blocks += removed.blocks;
        }
        self.adapt(base, &shorter, plan).filter(|adapted| self.works(base, adapted, plan))
    }

    fn works(&mut self, base: &Arc<Node>, moves: &[Move], plan: &Plan) -> bool {
        // Fewer moves are not worth an amount that nobody holds.
        if plan.avoids_huge && moves.iter().any(Move::is_huge) {
            return false;
        }
        let mut moves = moves.to_vec();
        if let Target::Invariant(invariant) = plan.target {
            return self.run_all(base, &mut moves, false).is_some_and(|after| self.is_broken(&after, invariant));
        }
        let Some((last, earlier)) = moves.split_last_mut() else { return false };
        self.run_all(base, earlier, false).is_some_and(|parent| {
            let trace = self.trace(&parent, last);
            plan.target.is_met_by(&trace) && (trace.succeeded() || !plan.succeeds)
        })
    }
}

/// Whether the two differ only in what the page supplies.
fn keeps_choices(first: &[Move], second: &[Move]) -> bool {
    first.iter().zip(second).all(|(first, second)| {
        let mut values = first.template.knobs.iter().zip(first.values.iter().zip(&second.values));
        (first.sender, first.delay, first.blocks) == (second.sender, second.delay, second.blocks)
            && values.all(|(knob, (first, second))| knob.is_supplied || first == second)
    })
}

/// One, two and five units, and their multiples by each power of ten, below the number's size and with its sign.
fn smaller(datum: &Datum, domain: Domain) -> Vec<Datum> {
    let Domain::Number { least, most, unit } = domain else { return Vec::new() };
    let (sign, size) = I256::from_raw(datum.word()).into_sign_and_abs();
    let (sign, size) = if least.is_negative() { (sign, size) } else { (Sign::Positive, datum.word()) };
    let powers = iter::successors(Some(unit.unsigned_abs().max(U256::ONE)), |power| power.checked_mul(U256::from(10)));
    let sizes = powers.flat_map(|power| [1, 2, 5].map(|digit| power.saturating_mul(U256::from(digit))));
    let values =
        sizes.take_while(|&smaller| smaller < size).filter_map(|size| I256::checked_from_sign_and_abs(sign, size));
    values.filter(|value| (least..=most).contains(value)).map(|value| Datum::Word(value.into_raw())).collect()
}

/// The number with one, two and four leading digits, rounded down and up.
fn rounded(datum: &Datum, domain: Domain) -> Vec<Datum> {
    let Domain::Number { least, most, .. } = domain else { return Vec::new() };
    let (sign, size) = I256::from_raw(datum.word()).into_sign_and_abs();
    let digits = size.checked_log10().unwrap_or_default() + 1;
    let grains =
        [1, 2, 4].into_iter().filter(|&kept| kept < digits).map(|kept| U256::from(10).pow(U256::from(digits - kept)));
    let sizes = grains.flat_map(|grain| [size / grain * grain, size / grain * grain + grain]);
    let values = sizes.filter_map(|size| I256::checked_from_sign_and_abs(sign, size));
    values.filter(|value| (least..=most).contains(value)).map(|value| Datum::Word(value.into_raw())).collect()
}

/// No wait, or an hour, a day, a week, a month or a year.
fn shorter_delays(delay: u64) -> Vec<Datum> {
    let round = [0, 1, 24, 7 * 24, 31 * 24, 366 * 24].map(|hours| hours * 3600);
    round.into_iter().filter(|&shorter| shorter < delay).map(|shorter| Datum::Word(U256::from(shorter))).collect()
}
