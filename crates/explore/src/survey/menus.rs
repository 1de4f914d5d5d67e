//! Recognises the clicks that only choose something, and makes fields of them.

use std::sync::Arc;

use sungari_model::{Control, ControlKind, Observation, Page};

use super::Lead;
use super::trial::revealed;
use crate::explorer::{Explorer, Flow};
use crate::page::{Field, Menu, Picking, Spot, Step, closeness, family};

const MOST_OPTIONS: usize = 100;

impl Explorer<'_> {
    /// Returns whether the clicked control was an option in a list that its view had opened.
    pub(super) fn note_listed_option(&mut self, lead: &Lead, before: &Page, after: &Page) -> bool {
        let control = &lead.spot.control;
        let Some(Step::Click(opener)) = self.search.atlas.lock().views[lead.view].way.last().cloned() else {
            return false;
        };
        // An option may have the opener's name, but none was there before the list opened.
        let is_listed_now = |option: &&Control| {
            !opener.scene.contains(&family(option))
                || (option.target.index > 0 && option.target.is_sibling_of(&opener.control.target))
        };
        if !is_listed_now(&control)
            || revealed(before, after).iter().any(|new| new.kind.is_field() && !opener.scene.contains(&family(new)))
        {
            return false;
        }
        let options: Vec<_> =
            peers(control, before, 3).filter(is_listed_now).map(|option| Spot::new(option, before)).collect();
        let position = options.iter().position(|option| option.control == *control).unwrap_or_default();
        let menu = Menu { options, picking: Picking::FromList(Spot::clone(&opener)) };
        let is_listed = matches!(control.target.role.as_str(), "option" | "menuitemradio");
        let is_shown = menu.options.len() > 1 && menu.current(after) == Some(menu.text_of(position));
        let has_closed =
            !after.controls.iter().any(|other| other.target == control.target && other.path == control.path);
        let is_option = !menu.options.is_empty() && has_closed && menu.is_shown(after) && (is_shown || is_listed);
        if is_option {
            self.search.atlas.lock().views[lead.view].is_minor = true;
            self.add_menu(menu.text_of(position), menu);
        }
        is_option
    }

    /// Returns whether the clicked control was one of a group on the page: it is marked now, and the view has stayed.
    pub(super) fn note_choice(&mut self, control: &Control, before: &Page, observation: &Observation) -> Flow<bool> {
        // Filling the fields beside it may have changed its look, or enabled it.
        let (control, after) = (before.control(&control.target).unwrap_or(control), &*observation.page);
        let Some(marked) = at_place(control, after).filter(|_| {
            control.kind == ControlKind::Button && control.target.role != "tab" && observation.dialogs.is_empty()
        }) else {
            return Ok(false);
        };
        let group: Vec<_> = peers(control, before, 2).collect();
        let is_elsewhere = |other: &&&Control| !group.iter().any(|member| member.path == other.path);
        let brings_field = revealed(before, after).iter().any(|new| new.kind.is_field());
        let keeps_view = !brings_field && revealed(after, before).iter().filter(is_elsewhere).count() == 0;
        let keeps_fields = before
            .controls
            .iter()
            .filter(|other| other.kind.is_field())
            .all(|old| after.control(&old.target).is_some_and(|new| new.value == old.value));
        let has_swapped_text = observation.transcript.iter().any(|change| !change.came && change.after < 100);
        let is_among_fields = before
            .controls
            .iter()
            .any(|other| other.kind.is_field() && closeness(other, control) + 2 >= control.path.len());
        let is_marked =
            differs(control, marked) && (control.target.role != "button" || control.target.name == marked.target.name);
        if !keeps_view
            || !keeps_fields
            || !(is_marked || (has_swapped_text && is_among_fields && revealed(before, after).is_empty()))
        {
            return Ok(false);
        }

        let was_marked =
            |other: &Control| other != control && at_place(other, after).is_some_and(|new| differs(other, new));
        let is_like = |other: &Control| {
            is_marked
                && (&other.look, &other.value) == (&control.look, &control.value)
                && (!control.look.is_empty() || !control.value.is_empty())
        };
        let members: Vec<_> = group
            .into_iter()
            .filter(|other| {
                *other == control
                    || was_marked(other)
                    || is_like(other)
                    || (!other.enabled && other.value == control.value && !control.value.is_empty())
            })
            .collect();
        let Some(mut position) = members.iter().position(|option| *option == control) else { return Ok(false) };
        // A lone button that shows more is an accordion, and no choice.
        if members.len() == 1 && (!is_among_fields || !revealed(before, after).is_empty()) {
            return Ok(false);
        }
        let others = before
            .controls
            .iter()
            .filter(|other| other.kind == ControlKind::Button && !other.is_in_margin && !members.contains(other));
        let anchor = others.max_by_key(|other| closeness(other, control)).map(|anchor| Spot::new(anchor, before));
        let mut menu = Menu {
            options: members.iter().map(|option| Spot::new(option, before)).collect(),
            picking: Picking::One(anchor.clone()),
        };
        // If no other option lost its mark, a second click tells whether several can be picked.
        let second = (0..members.len())
            .find(|&other| other != position && members[other].enabled)
            .filter(|_| !members.iter().any(|other| was_marked(other)));
        if let Some((second, option)) = second.and_then(|second| Some((second, menu.find_option(second, after)?))) {
            self.click(option)?;
            position = second;
            if at_place(control, self.stage.page()).is_some_and(|first| differs(control, first)) {
                menu.picking = Picking::Many(anchor, Box::new(marked.clone()));
            }
        }
        self.add_menu(menu.current(self.stage.page()).unwrap_or_else(|| menu.text_of(position)), menu);
        Ok(true)
    }

    fn add_menu(&mut self, text: String, menu: Menu) {
        let field = Arc::new(Field::Menu(menu));
        self.remember(&field, text);
        self.search.atlas.lock().menus.push(field);
    }
}

/// The controls of the same role and depth that branch off at most `levels` above this one.
fn peers<'a>(control: &'a Control, page: &'a Page, levels: usize) -> impl Iterator<Item = &'a Control> {
    let is_peer = move |other: &&Control| {
        (&other.target.role, other.kind, other.path.len()) == (&control.target.role, control.kind, control.path.len())
            && closeness(other, control) + levels >= control.path.len()
    };
    page.controls.iter().filter(is_peer).take(MOST_OPTIONS)
}

fn at_place<'a>(control: &Control, page: &'a Page) -> Option<&'a Control> {
    page.controls.iter().find(|other| other.path == control.path && other.target.role == control.target.role)
}

fn differs(before: &Control, after: &Control) -> bool {
    (&before.look, &before.value, &before.target.name) != (&after.look, &after.value, &after.target.name)
}
