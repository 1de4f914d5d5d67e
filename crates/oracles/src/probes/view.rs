//! Getting back to the same part of a page after a reload.

use std::collections::BTreeSet;

use sungari_model::{Action, Claim, Fate, Observation, Page};

use super::{Experiment, SHORT_WAIT};
use crate::calls;
use crate::lab::{Halt, Outcome, start_page, wait};
use crate::text::Lines;

/// The share of their controls that two pages must have in common to be the same view.
const CLOSE: f64 = 0.6;

/// A URL, and the clicks and choices that follow its load.
#[derive(Clone)]
pub struct View {
    url: String,
    moves: Vec<Action>,
    pub is_close: bool,
}

impl View {
    /// That the line shows only if it also does on a visit that follows `entry`.
    pub(super) fn claim(&self, line: &str, entry: &[Action]) -> Claim {
        let after = [entry, &[Action::Open { url: self.url.clone() }], &self.moves, &[wait(SHORT_WAIT)]].concat();
        Claim::AlsoShown { line: line.to_owned(), after }
    }
}

impl Experiment<'_, '_> {
    /// Reloads, and goes through the steps that type and send nothing. Gives the view that was most like `live`, and
    /// every line on the way.
    pub(super) fn find_view(&mut self, live: &Page) -> Outcome<(View, Lines)> {
        let mut page = self.lab.act(&Action::Reload)?.page;
        let (mut moves, mut seen) = (Vec::new(), Lines::from_iter(page.text.iter().cloned()));
        let mut best = (likeness(live, &page), 0);
        let is_move = |action: &&Action| {
            matches!(action, Action::Click { .. } | Action::Choose { .. } | Action::Check { .. } | Action::Connect)
        };
        for action in self.steps.lead.iter().filter(is_move) {
            if !self.lab.can(action) {
                continue;
            }
            let observation = self.lab.play([&Action::Decide { fate: Fate::Rejected }, action])?;
            if observation.executions.iter().any(calls::is_sent) {
                break;
            }
            page = observation.page;
            moves.push(action.clone());
            seen.extend(page.text.iter().cloned());
            if likeness(live, &page) >= best.0 {
                best = (likeness(live, &page), moves.len());
            }
        }
        moves.truncate(best.1);
        Ok((View { url: relative(&live.url), moves, is_close: best.0 >= CLOSE }, seen))
    }

    /// Loads the view, and gives what a wait in it showed.
    pub(super) fn visit(&mut self, view: &View, seconds: u64) -> Outcome<Observation> {
        self.lab.act(&Action::Open { url: view.url.clone() })?;
        let observation = self.lab.play(&view.moves)?;
        if observation.executions.iter().any(calls::is_sent) {
            return Err(Halt::Void);
        }
        self.lab.wait(seconds)
    }

    /// The same, as a visitor whose browser has stored nothing.
    pub(super) fn visit_clean(&mut self, view: &View) -> Outcome<Observation> {
        for action in &self.clean_entry() {
            if self.lab.can(action) {
                self.lab.act(action)?;
            }
        }
        self.visit(view, SHORT_WAIT)
    }

    pub(super) fn clean_entry(&self) -> Vec<Action> {
        let entry = self.entry.iter().filter(|action| !matches!(action, Action::SwitchAccount { .. }));
        [start_page(), Action::CleanReload].into_iter().chain(entry.cloned()).collect()
    }
}

/// From 0 to 1. Tabs differ in which is selected, and may be alike in all else.
fn likeness(one: &Page, other: &Page) -> f64 {
    let controls = |page: &Page| -> BTreeSet<_> {
        page.controls.iter().map(|control| (control.target.clone(), control.value == "true")).collect()
    };
    if one.url != other.url {
        return 0.0;
    }
    let (one, other) = (controls(one), controls(other));
    // A stale page may differ by a control or two, which is much on a small page.
    (one.intersection(&other).count() + 2) as f64 / (one.union(&other).count() + 2) as f64
}

/// Without the origin, whose port may differ from run to run.
fn relative(url: &str) -> String {
    format!("/{}", url.splitn(4, '/').nth(3).unwrap_or_default())
}
