//! How much of a form's way the page has behind it.

use sungari_model::ControlKind;

use super::spot::family;
use super::{Field, Form, Spot, Step, route};
use crate::explorer::Explorer;

impl Explorer<'_> {
    /// The latest step that is there, and before which nothing needs doing.
    pub(super) fn resume_at(&self, form: &Form) -> usize {
        let page = self.stage.page();
        let spot_at = |position: usize| form.steps[position..].iter().find_map(Step::spot).unwrap_or(&form.trigger);
        let holds = |field: &Field, text: &str| match field.control().and(field.spot()).and_then(|spot| spot.find(page))
        {
            Some(control) => control.value == text,
            None => self.remembered(field) == Some(text),
        };
        let only_adds_rows = |step: &Step| match step {
            Step::Click(spot) => self.search.atlas.lock().expanders.contains_key(&spot.control.target),
            step => matches!(step, Step::Set(..)),
        };
        // A field that still shows can be changed where it is, unless a click has made use of it since.
        let is_done = |position: usize, start: usize| match &form.steps[position] {
            Step::Set(field, text) if field.spot().is_some() => {
                holds(field, text) || (field.is_shown(page) && form.steps[position..start].iter().all(only_adds_rows))
            }
            _ => true,
        };
        if let Some(start) =
            self.standing.filter(|&start| start <= form.steps.len() && form.trigger.find(page).is_some())
        {
            return start;
        }
        let may_start = |&start: &usize| {
            let is_there = match form.steps.get(start) {
                Some(Step::Set(field, _)) => field.is_shown(page),
                _ => spot_at(start).find(page).is_some(),
            };
            // A link leads to the same place from anywhere.
            let is_link = |spot: &Spot| {
                spot.control.kind == ControlKind::Link
                    && (self.rows.wanted.is_empty() || spot.kin(page).any(|link| self.rows.shown_in(&link.value)))
            };
            let only_links_before = form.steps[..start].iter().all(|step| matches!(step, Step::Click(spot) if spot.control.kind == ControlKind::Link || spot.control.is_in_margin));
            let leads_here = (only_links_before && is_link(spot_at(start)))
                || match &form.steps[start - 1] {
                    Step::Click(click) => self.shows_effect(click, spot_at(start)),
                    Step::Open(url) => page.url.ends_with(url.as_str()),
                    Step::Account(account) => {
                        start > 1 && self.stage.wallet().account == *account && self.is_signature_fresh
                    }
                    Step::Set(..) | Step::Enable(_) => false,
                };
            // On the right route, the way back to an earlier step is shorter than the way in.
            let is_on_route =
                matches!(&form.steps[start - 1], Step::Click(link) if route(&link.url) != route(&spot_at(start).url));
            (is_there || is_on_route)
                && leads_here
                && self.is_in_section_of(spot_at(start))
                && (0..start).all(|position| is_done(position, start))
        };
        (1..=form.steps.len()).rfind(may_start).unwrap_or_default()
    }

    /// Whether the page looks as it did after `click`, when `next` was seen.
    fn shows_effect(&self, click: &Spot, next: &Spot) -> bool {
        let page = self.stage.page();
        if route(&click.url) != route(&next.url) {
            // A row's own page is not another row's.
            let has_id = route(&page.url).contains('#');
            let is_right_row = match self.rows.wanted.is_empty() {
                _ if click.row.is_some() => click.control.value == page.url,
                true => !self.rows.is_roaming,
                false => self.rows.shown_in(&page.url),
            };
            return route(&page.url) == route(&next.url) && (!has_id || is_right_row);
        }
        let brought: Vec<_> = next.scene.difference(&click.scene).collect();
        let present =
            brought.iter().filter(|&&target| page.controls.iter().any(|control| family(control) == *target)).count();
        let is_open_tab = next.open_tabs.contains(&click.control.target);
        // A row's dialog looks the same for every row.
        let is_right_row = click.row.is_none() && self.rows.wanted == self.rows.clicked_for;
        is_open_tab || (is_right_row && present > 0 && present * 3 >= brought.len())
    }

    /// The same field or button may stand on several routes and in several tabs.
    pub(super) fn is_in_section_of(&self, spot: &Spot) -> bool {
        let page = self.stage.page();
        let is_open = |tab| page.control(tab).is_none_or(|tab| tab.value == "true");
        let is_everywhere = spot.control.is_in_margin || spot.control.kind == ControlKind::Link;
        is_everywhere
            || (route(&spot.url) == route(&page.url)
                && (spot.control.target.role == "tab" || spot.open_tabs.iter().all(is_open)))
    }
}
