//! Recognises the clicks that only choose something, and makes fields of them.

use std::sync::Arc;

use sungari_model::{Control, ControlKind, Observation, Page};

use super::{Lead, revealed};
use crate::explorer::Explorer;
use crate::page::{Field, Menu, Spot, Step, Submission, closeness};

const MOST_OPTIONS: usize = 50;

impl Explorer<'_> {
    /// Whether the markup says that a control which led nowhere is a choice, and so has no form to get right.
    pub(super) fn is_choice(&self, lead: &Lead, submission: &Submission) -> bool {
        let control = &lead.spot.control;
        matches!(submission, Submission::Clicked { .. })
            && (!control.value.is_empty() || is_listed(control))
            && !control.kind.is_field()
    }

    /// Returns whether the clicked control was an option in a list that its view had opened.
    pub(super) fn note_option(&mut self, lead: &Lead, before: &Page, observation: &Observation) -> bool {
        let (control, after) = (&lead.spot.control, &observation.page);
        let mut atlas = self.search.atlas.lock();
        if let Some(Step::Click(opener)) = atlas.views[lead.view].way.last().cloned() {
            let is_peer = |other: &&Control| {
                (&other.target.role, other.kind, other.path.len())
                    == (&control.target.role, control.kind, control.path.len())
                    && closeness(other, control) + 3 >= control.path.len()
            };
            let options: Vec<_> = before
                .controls
                .iter()
                .filter(is_peer)
                .take(MOST_OPTIONS)
                .map(|option| Spot::new(option, before))
                .collect();
            let menu = Menu { opener: Some(Spot::clone(&opener)), options };
            let has_closed =
                !after.controls.iter().any(|other| other.target == control.target && other.path == control.path);
            let is_shown = menu.current(after) == Some(Menu::text_of(control));
            if has_closed && menu.find_opener(after).is_some() && (is_shown || is_listed(control)) {
                let field = Field::Menu(menu);
                self.picks.insert(field.family(), Menu::text_of(control));
                atlas.menus.push(Arc::new(field));
                atlas.views[lead.view].is_minor = true;
                return true;
            }
        }

        // A button that stays, sends nothing and asks the wallet nothing may have set a mode.
        let is_quiet = observation.dialogs.is_empty()
            && observation.errors.is_empty()
            && !observation.methods.iter().any(|method| method.contains("sign"));
        let keeps_fields = before
            .controls
            .iter()
            .filter(|other| other.kind.is_field())
            .all(|old| after.control(&old.target).is_some_and(|new| new.value == old.value));
        let is_marked =
            after.control(&control.target).is_some_and(|new| new.value != control.value || new.look != control.look);
        let has_swapped_text = observation.transcript.iter().any(|change| !change.came && change.after < 100);
        if control.kind != ControlKind::Button
            || !is_quiet
            || !keeps_fields
            || revealed(before, after) > revealed(after, before)
            || !(is_marked || has_swapped_text)
        {
            return false;
        }
        // The one that was marked before is of the same group, and so are their neighbours.
        let was_marked = |other: &&Control| {
            other.target != control.target
                && after.control(&other.target).is_some_and(|new| new.value != other.value || new.look != other.look)
        };
        let is_beside = |other: &&Control| {
            other.kind == control.kind
                && other.path.len() == control.path.len()
                && closeness(other, control) + 2 >= control.path.len()
        };
        let marked = before.controls.iter().filter(is_beside).find(was_marked);
        let depth = marked.map_or(control.path.len() - 1, |marked| closeness(marked, control));
        let is_member = |other: &&Control| {
            other.target == control.target
                || marked.is_some_and(|marked| marked.target == other.target)
                || (is_marked
                    && other.look == control.look
                    && other.value == control.value
                    && closeness(other, control) >= depth
                    && (marked.is_some() || !control.value.is_empty() || !control.look.is_empty()))
        };
        let mut options: Vec<_> = before
            .controls
            .iter()
            .filter(is_beside)
            .filter(is_member)
            .take(MOST_OPTIONS)
            .map(|option| Spot::new(option, before))
            .collect();
        options.sort_by_key(|option| marked.is_none_or(|marked| marked.target != option.control.target));
        // On its own, a button that changes some text is a switch only among fields.
        let is_among_fields = before
            .controls
            .iter()
            .any(|other| other.kind.is_field() && closeness(other, control) + 2 >= control.path.len());
        if options.is_empty() || (options.len() == 1 && (after.control(&control.target).is_none() || !is_among_fields))
        {
            return false;
        }
        let field = Field::Menu(Menu { opener: None, options });
        self.picks.insert(field.family(), Menu::text_of(control));
        atlas.menus.push(Arc::new(field));
        false
    }
}

fn is_listed(control: &Control) -> bool {
    matches!(control.target.role.as_str(), "option" | "menuitemradio")
}
