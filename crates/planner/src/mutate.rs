//! Random moves and walks.

use std::sync::Arc;

use alloy_primitives::{Address, I256, U256};

use crate::memory::{LONGEST_PLAN, Witness};
use crate::{Datum, Domain, Knob, Lab, Move, Node, Target, Template};

const DELAYS: [u64; 6] = [60, 3600, 6 * 3600, 86_400, 7 * 86_400, 31 * 86_400];

impl Lab<'_> {
    /// Goes on from a node by moves that succeed. States on the way need not be new, so this finds what takes several
    /// dull steps first, such as a third account that does all that the others did.
    pub(crate) fn walk(&mut self, mut node: Arc<Node>, templates: &[Arc<Template>]) {
        let mut sender = self.any_account();
        let loyalty = self.random.u8(1..10);
        for _ in 0..self.random.usize(4..24) {
            if node.unproved >= LONGEST_PLAN || self.is_out_of_patience() {
                return;
            }
            if self.random.u8(..loyalty) == 0 {
                sender = self.any_account();
            }
            let after = match self.random.u8(..16) {
                0 | 1 => self.repeat_own(&node, sender),
                2 | 3 => self.repeat_discovery(&node),
                _ => {
                    let template = &templates[self.random.usize(..templates.len())];
                    let mut next = self.any_move(&node, template, sender);
                    if self.random.u8(..3) == 0 {
                        self.run_or_repair(&node, &mut next)
                    } else {
                        self.run(&node, &next, true).after
                    }
                }
            };
            let Some(after) = after else { continue };
            node = after;
            if !self.world.invariants.is_empty() && self.random.u8(..3) == 0 {
                self.check_invariants(&node);
            }
        }
    }

    pub(crate) fn any_move(&mut self, node: &Arc<Node>, template: &Arc<Template>, sender: Address) -> Move {
        let values = template.knobs.iter().map(|knob| self.any_value(node, knob)).collect();
        let delay = if self.random.u8(..12) == 0 { DELAYS[self.random.usize(..DELAYS.len())] } else { 0 };
        let to = self.any_target(node, template);
        Move {
            template: template.clone(),
            values,
            sender: template.sender.unwrap_or(sender),
            to,
            signer: None,
            delay,
            blocks: 0,
        }
    }

    pub(crate) fn any_target(&mut self, node: &Node, template: &Template) -> Option<Address> {
        let Some(family) = template.family else { return template.to };
        let members: Vec<_> = node.state.instances(family).collect();
        self.random.choice(members).or(template.to)
    }

    /// Plays the last few moves again, as they were or as another account.
    fn repeat_own(&mut self, node: &Arc<Node>, sender: Address) -> Option<Arc<Node>> {
        let count = if self.random.bool() { 1 } else { self.random.usize(1..8) };
        let (_, mut moves) = node.rewind(count);
        if self.random.bool() {
            moves.iter_mut().for_each(|made| made.sender = made.template.sender.unwrap_or(sender));
        }
        Some(self.splice(node, moves))
    }

    /// Brings a discovery, and some of what led to it, to another state.
    fn repeat_discovery(&mut self, node: &Arc<Node>) -> Option<Arc<Node>> {
        let discoveries = &self.memory.as_ref()?.discoveries;
        let witness: Arc<Witness> = self.random.choice(discoveries)?.clone();
        let count = if self.random.bool() { 0 } else { self.random.usize(1..8) };
        let parent = self.splice(node, witness.parent.rewind(count).1);
        self.follow(&parent, &mut witness.made.clone(), &witness.path, Target::Edge(witness.novelty?))?.after
    }

    /// Plays those of the moves that can be made to succeed.
    fn splice(&mut self, node: &Arc<Node>, moves: Vec<Move>) -> Arc<Node> {
        let playable = moves.into_iter().filter(|made| made.template.recipe.is_some());
        playable.fold(node.clone(), |node, mut next| self.run_or_repair(&node, &mut next).unwrap_or(node))
    }

    fn any_account(&mut self) -> Address {
        self.world.accounts[self.random.usize(..self.world.accounts.len())]
    }

    fn any_value(&mut self, node: &Arc<Node>, knob: &Knob) -> Datum {
        let seen = knob.seen[self.random.usize(..knob.seen.len())].clone();
        match knob.domain {
            Domain::Choice(count @ 1..) => Datum::Word(U256::from(self.random.usize(..count))),
            _ if self.random.u8(..3) == 0 => knob.seen[0].clone(),
            // What a page supplies for a row is mostly its number.
            Domain::Number { least, most, .. } if knob.is_supplied && seen.word() < U256::from(64) => {
                let highest = knob
                    .seen
                    .iter()
                    .map(|datum| datum.word().saturating_to::<u8>())
                    .max()
                    .unwrap_or_default()
                    .clamp(3, 64);
                Datum::Word(I256::unchecked_from(self.random.u8(..=highest)).max(least).min(most).into_raw())
            }
            Domain::Number { least, most, unit } if !knob.is_supplied => {
                Datum::Word(self.any_number(unit, most).max(least).min(most).into_raw())
            }
            Domain::Address => match self.random.u8(..8) {
                0 => seen,
                1 => self.random.choice(node.state.contracts()).map_or(seen, Datum::from),
                _ => self.any_account().into(),
            },
            Domain::Text { longest } if !knob.is_supplied && self.random.u8(..4) == 0 => {
                // Longer texts begin with the default, which carries the tag that shows an injection.
                let tail = ["", " river", " and too much more to fit into one word"][self.random.usize(..3)];
                let text = if tail.is_empty() { Vec::new() } else { [knob.seen[0].bytes(), tail.as_bytes()].concat() };
                if text.len() <= longest { Datum::Bytes(text.into()) } else { seen }
            }
            _ => seen,
        }
    }

    fn any_number(&mut self, unit: I256, most: I256) -> I256 {
        let ten = I256::unchecked_from(10);
        let digit = I256::unchecked_from(self.random.u8(1..10));
        match self.random.u8(..16) {
            0 => I256::ZERO,
            1 => I256::ONE,
            2 => most.min(unit.saturating_mul(ten.pow(U256::from(12)))),
            3 => unit.saturating_mul(-digit),
            4..=6 => digit.saturating_mul(unit) / ten.pow(U256::from(self.random.u8(1..4))),
            7..=11 => digit.saturating_mul(unit),
            // A function without a recipe has no unit to go by.
            12 if unit == I256::ONE => digit * ten.pow(U256::from(self.random.u8(6..20))),
            _ => digit.saturating_mul(unit).saturating_mul(ten.pow(U256::from(self.random.u8(1..5)))),
        }
    }
}
