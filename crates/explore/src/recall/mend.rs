//! Fits the actions of an earlier run to a page that has changed since, and to a later day.

use std::collections::{BTreeMap, BTreeSet};

use jiff::SignedDuration;
use jiff::civil::DateTime;
use sungari_model::{Action, ControlKind, Page, Scenario, Target};

/// How alike two names must be, from 0 to 1, if nothing else says that they are one control's.
const LEAST_LIKENESS: f64 = 0.5;

#[derive(Default)]
pub struct Mender {
    /// The roles and names that the scenarios use. A control with one of them is no other's successor.
    known: BTreeSet<(String, String)>,
    /// The controls that have been seen as they were, so that their absence is a matter of the page's state.
    unchanged: BTreeSet<Target>,
    successors: BTreeMap<Target, Target>,
    date_fields: BTreeSet<Target>,
}

impl Mender {
    pub fn new(scenarios: &[Scenario]) -> Self {
        let targets = scenarios.iter().flat_map(|scenario| &scenario.actions).filter_map(Action::target);
        Self { known: targets.map(role_and_name).collect(), ..Self::default() }
    }

    /// Fits an action to the page before it, and remembers how. `lag` is in seconds.
    pub fn mend(&mut self, action: &Action, page: &Page, lag: i64) -> Action {
        let Some(target) = action.target() else { return action.clone() };
        if page.control(target).is_some() {
            self.unchanged.insert(target.clone());
            self.successors.remove(target);
        } else if let Some(successor) = self.successor(target, page).filter(|_| !self.unchanged.contains(target)) {
            self.successors.insert(target.clone(), successor);
        }
        let control = page.control(self.successors.get(target).unwrap_or(target));
        if control.is_some_and(|control| matches!(control.kind, ControlKind::Date | ControlKind::DateTime)) {
            self.date_fields.insert(target.clone());
        }
        self.recast(action, lag)
    }

    /// Fits an action by what `mend` has learnt.
    pub fn recast(&self, action: &Action, lag: i64) -> Action {
        let mut action = action.clone();
        if let Action::Fill { target, text } = &mut action
            && let Some(later) = postpone(text, lag).filter(|_| self.date_fields.contains(target))
        {
            *text = later;
        }
        if let Some(target) = action.target_mut()
            && let Some(successor) = self.successors.get(target)
        {
            target.clone_from(successor);
        }
        action
    }

    /// The control that has moved, or has been renamed.
    fn successor(&self, target: &Target, page: &Page) -> Option<Target> {
        if let Some(successor) = self.successors.get(target).filter(|successor| page.control(successor).is_some()) {
            return Some(successor.clone());
        }
        let peers = page.controls.iter().map(|control| &control.target);
        let peers = peers.filter(|other| other.role == target.role && other.index == target.index);
        let candidates: Vec<_> =
            peers.filter(|other| other.name == target.name || !self.known.contains(&role_and_name(other))).collect();
        let neighbours = candidates.iter().filter(|other| other.within == target.within).count();
        let likeness = |other: &Target| {
            let by_place = if other.within == target.within { LEAST_LIKENESS / neighbours as f64 } else { 0.0 };
            by_place + strsim::sorensen_dice(&other.name.to_lowercase(), &target.name.to_lowercase())
        };
        let best = candidates.iter().rev().max_by(|one, other| likeness(one).total_cmp(&likeness(other)))?;
        (likeness(best) >= LEAST_LIKENESS).then(|| (*best).clone())
    }
}

fn role_and_name(target: &Target) -> (String, String) {
    (target.role.clone(), target.name.clone())
}

/// A date that was in the future must stay there.
fn postpone(text: &str, lag: i64) -> Option<String> {
    let moment = text.parse::<DateTime>().ok()?;
    moment.checked_add(SignedDuration::from_secs(lag)).ok()?.to_string().get(..text.len()).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use sungari_model::Control;

    use super::*;

    fn target(name: &str, within: &str) -> Target {
        Target { role: "button".into(), name: name.into(), within: within.into(), index: 0 }
    }

    fn page(kind: ControlKind, targets: &[Target]) -> Page {
        let controls = targets.iter().map(|target| Control { target: target.clone(), kind, ..Control::default() });
        Page { controls: controls.collect(), ..Page::default() }
    }

    #[test]
    fn a_click_goes_to_the_renamed_control_and_not_to_its_neighbour() {
        let clicks = ["Buy", "Sell"].map(|name| Action::Click { target: target(name, "#shop") });
        let mut mender = Mender::new(&[Scenario { seed: 0, genesis_time: 0, actions: clicks.to_vec() }]);
        let mut mended = |targets: &[Target]| mender.mend(&clicks[0], &page(ControlKind::Button, targets), 0);
        let (sell, help) = (target("Sell", "#shop"), target("Help", "footer"));
        assert_eq!(mended(&[sell.clone(), help.clone()]), clicks[0]);
        for renamed in [target("Purchase", "#shop"), target("Buy it", "#store")] {
            assert_eq!(mended(&[sell.clone(), renamed.clone(), help.clone()]).target(), Some(&renamed));
        }
    }

    #[test]
    fn dates_move_with_the_chain() {
        let field = target("Deadline", "");
        let fill = |text: &str| Action::Fill { target: field.clone(), text: text.into() };
        for (kind, text, later) in [
            (ControlKind::Date, "2027-01-31", "2027-02-01"),
            (ControlKind::DateTime, "2027-01-31T10:30", "2027-02-01T10:30"),
            (ControlKind::Text, "2027-01-31", "2027-01-31"),
        ] {
            assert_eq!(
                Mender::new(&[]).mend(&fill(text), &page(kind, std::slice::from_ref(&field)), 86_400),
                fill(later)
            );
        }
    }
}
