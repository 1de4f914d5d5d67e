//! Opens a commitment. No search inverts a hash, but the move that made it knows what went in.

use std::sync::Arc;

use sungari_model::Comparison;

use super::REACH;
use crate::goal::Goal;
use crate::{Datum, Domain, Formula, Lab, Move, Node};

const MOST_TRIES: usize = 24;

impl Lab<'_> {
    /// Gives the move's knobs the values behind an earlier hash that it is compared with.
    pub(super) fn open_commitment(
        &mut self,
        parent: &Arc<Node>,
        next: &mut Move,
        comparison: &Comparison,
        goal: Goal,
    ) -> bool {
        let operands = [comparison.left, comparison.right];
        if operands.iter().any(|operand| operand.bit_len() <= 200) {
            return false;
        }
        let made = parent.lineage().take(REACH).filter_map(|node| Some((node.made_by.as_ref()?, node.time)));
        let secrets = made
            .flat_map(|(made, time)| made.template.formulas.iter().map(move |formula| (made, formula, time)))
            .find_map(|(made, formula, time)| {
                let is_compared =
                    matches!(formula, Formula::Hash(_)) && operands.contains(&formula.evaluate(made, time).word());
                is_compared.then(|| secrets(formula, made, time))
            });
        let mut guesses = vec![next.clone()];
        for secret in secrets.unwrap_or_default() {
            // A secret may go into any knob of its kind, or be none of this call's arguments.
            let fitting =
                next.template.knobs.iter().enumerate().filter(|(_, knob)| fits(&secret, knob.domain, &knob.seen[0]));
            let with = |(number, _)| guesses.iter().map(move |guess| (guess.clone(), number)).collect::<Vec<_>>();
            let mut wider: Vec<_> = fitting
                .flat_map(with)
                .map(|(mut guess, number)| {
                    guess.values[number] = secret.clone();
                    guess
                })
                .collect();
            wider.append(&mut guesses);
            wider.truncate(MOST_TRIES);
            guesses = wider;
        }
        guesses.pop();
        let opened = guesses
            .into_iter()
            .find(|guess| goal.nearest(&self.trace(parent, guess)).is_some_and(|branch| branch.taken == goal.taken));
        opened.map(|opened| *next = opened).is_some()
    }
}

/// What the parts that a person chose came to, and the texts behind them.
fn secrets(hash: &Formula, made: &Move, time: u64) -> Vec<Datum> {
    let Formula::Hash(parts) = hash else { return Vec::new() };
    let mut secrets = Vec::new();
    for (part, _) in parts.iter().filter(|(part, _)| !part.knobs().is_empty()) {
        secrets.extend(Some(part.evaluate(made, time)).filter(|datum| matches!(datum, Datum::Word(_))));
        secrets.extend(
            part.knobs()
                .into_iter()
                .map(|knob| made.values[knob].clone())
                .filter(|datum| matches!(datum, Datum::Bytes(_))),
        );
    }
    secrets
}

fn fits(secret: &Datum, domain: Domain, example: &Datum) -> bool {
    match (secret, domain) {
        (Datum::Word(word), Domain::Number { most, .. }) => *word <= most.into_raw(),
        (Datum::Word(word), Domain::Choice(count)) => *word < alloy_primitives::U256::from(count),
        (Datum::Word(word), Domain::Opaque) => word.bit_len() > 64 && matches!(example, Datum::Word(_)),
        (Datum::Bytes(_), Domain::Text { .. } | Domain::Opaque) => matches!(example, Datum::Bytes(_)),
        _ => false,
    }
}
