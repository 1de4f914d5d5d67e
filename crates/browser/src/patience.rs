//! What a run has learnt about work that does not end, such as a long poll. It outlives documents and browsers.

use std::collections::BTreeMap;
use std::time::Duration;

/// A page can make up addresses without end.
const MOST_NAMES: usize = 200;
/// A document in which some work is given up scores two for it, and one in which it ends in time takes one off. So one
/// slow answer does not make it endless, and a long poll stays so though its address also gives quick answers.
const ENDLESS: u8 = 3;
const TOP_SCORE: u8 = 4;

#[derive(Default)]
pub struct Patience {
    scores: BTreeMap<String, u8>,
    doubts: usize,
}

impl Patience {
    /// How often a wait was given up that might have ended, or did end afterwards.
    pub fn doubts(&self) -> usize {
        self.doubts
    }

    /// How long endless work is still waited for.
    pub(crate) fn grace(is_careful: bool) -> Duration {
        Duration::from_millis(if is_careful { 1000 } else { 50 })
    }

    pub(crate) fn is_endless(&self, name: &str) -> bool {
        self.scores.get(name).is_some_and(|&score| score >= ENDLESS)
    }

    /// All work that has been given up lately, and whether it is endless.
    pub(crate) fn suspects(&self) -> Vec<(&str, bool)> {
        self.scores.keys().map(|name| (name.as_str(), self.is_endless(name))).collect()
    }

    pub(crate) fn outlasted(&mut self, name: &str) {
        self.give_up(name, 2);
    }

    /// For a wait that is too long to be tried twice.
    pub(crate) fn outlasted_for_good(&mut self, name: &str) {
        self.give_up(name, TOP_SCORE);
    }

    pub(crate) fn punctual(&mut self, name: &str) {
        match self.scores.get_mut(name) {
            Some(score @ 2..) => *score -= 1,
            _ => self.forget(name),
        }
    }

    pub(crate) fn late(&mut self, redeemed: &str) {
        self.doubts += 1;
        self.forget(redeemed);
    }

    pub(crate) fn forget(&mut self, name: &str) {
        self.scores.remove(name);
    }

    fn give_up(&mut self, name: &str, points: u8) {
        self.doubts += usize::from(!self.is_endless(name));
        if self.scores.len() < MOST_NAMES || self.scores.contains_key(name) {
            let score = self.scores.entry(name.to_owned()).or_default();
            *score = TOP_SCORE.min(*score + points);
        }
    }
}
