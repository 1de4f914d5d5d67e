//! Gives a field a text, with no action if it has that text already.

use sungari_model::{Action, Control, ControlKind, Effect};

use super::{Field, Menu, Picking, Spot, Stepper};
use crate::explorer::{Explorer, Flow};

impl Explorer<'_> {
    /// Returns whether the field now holds the text.
    pub fn set(&mut self, field: &Field, text: &str) -> Flow<bool> {
        let is_set = match field {
            Field::Input(spot) => self.set_input(spot, text)?,
            Field::Menu(menu) => self.set_menu(field, menu, text)?,
            Field::Stepper(stepper) => self.step_to(stepper, text.parse().unwrap_or(stepper.start))?,
            Field::Query { name, url } => {
                if self.remembered(field).unwrap_or_default() != text {
                    self.open(&Field::with_parameter(url, name, text))?;
                }
                true
            }
            Field::Prompt { .. } => true,
        };
        if is_set {
            self.given.insert(field.identity(), text.to_owned());
        }
        Ok(is_set)
    }

    /// What a field was last given, since the page was loaded or a transaction may have cleared it.
    pub fn remembered(&self, field: &Field) -> Option<&str> {
        self.given.get(&field.identity()).map(String::as_str)
    }

    pub fn remember(&mut self, field: &Field, text: String) {
        self.given.insert(field.identity(), text);
    }

    fn set_input(&mut self, spot: &Spot, text: &str) -> Flow<bool> {
        let page = self.page();
        let Some(control) = spot.find(&page) else { return Ok(false) };
        // The word that a label asks for may be another in each row.
        let asked = control.hints.emphasis.as_deref().filter(|_| spot.control.hints.emphasis.as_deref() == Some(text));
        let text = asked.unwrap_or(text);
        // A field that another one has switched off has no say.
        if control.value == text || !control.enabled {
            return Ok(true);
        }
        if control.kind == ControlKind::Select && !control.options.iter().any(|option| option == text) {
            return Ok(false);
        }
        self.is_signature_fresh = false;
        Ok(self.act(Field::action_on(control, text))?.effect == Effect::Done)
    }

    fn set_menu(&mut self, field: &Field, menu: &Menu, text: &str) -> Flow<bool> {
        let page = self.page();
        if !menu.is_shown(&page) {
            return Ok(false);
        }
        // Clicking an option again does no harm, unless it is a lone switch.
        let trusts_memory = text.is_empty() || menu.options.len() == 1;
        let is_remembered = trusts_memory && self.remembered(field).unwrap_or_default() == text;
        if menu.current(&page).map_or(is_remembered, |current| current == text) {
            return Ok(true);
        }
        if let Picking::Many(..) = menu.picking {
            return self.pick_many(menu, text.parse().unwrap_or_default());
        }
        if let Some(opener) = menu.find_opener(&page) {
            self.click(opener)?;
        }
        // The option that a page starts with is mostly the first.
        let position = menu.texts().iter().position(|option| option == text).unwrap_or_default();
        let page = self.page();
        menu.find_option(position, &page).map_or(Ok(false), |option| self.click(option))
    }

    /// Picks the first options that are free, which lie side by side where they can.
    fn pick_many(&mut self, menu: &Menu, count: usize) -> Flow<bool> {
        for _ in 0..2 * menu.options.len() {
            let page = self.page();
            let picked: Vec<_> = menu.picked(&page).collect();
            let mut options = (0..menu.options.len()).filter_map(|position| menu.find_option(position, &page));
            let next = match picked.len().cmp(&count) {
                std::cmp::Ordering::Equal => return Ok(true),
                std::cmp::Ordering::Less => options.find(|option| option.enabled && !picked.contains(option)),
                std::cmp::Ordering::Greater => picked.last().copied(),
            };
            let Some(option) = next else { break };
            if !self.click(option)? || menu.picked(self.stage.page()).count() == picked.len() {
                break;
            }
        }
        Ok(false)
    }

    fn step_to(&mut self, stepper: &Stepper, wanted: i64) -> Flow<bool> {
        let mut distance = stepper.bounds().1.abs_diff(stepper.start) + 1;
        loop {
            let page = self.page();
            let left = stepper.shown(&page).map_or(u64::MAX, |shown| shown.abs_diff(wanted));
            match stepper.towards(wanted, &page).filter(|_| (1..distance).contains(&left)) {
                Some(button) => self.click(button)?,
                None => return Ok(left == 0),
            };
            distance = left;
        }
    }

    pub fn click(&mut self, control: &Control) -> Flow<bool> {
        Ok(self.act(Action::Click { target: control.target.clone() })?.effect == Effect::Done)
    }
}
