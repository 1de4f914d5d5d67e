//! Gets back to a view without a reload: by a link, a tab, a known closer, the Escape key, or a notice's own button.

use sungari_model::{Action, Control, ControlKind, Page, Target};

use super::spot::{family, scene};
use super::{Atlas, Spot, Verdict, is_way_out, route};
use crate::explorer::{Explorer, Flow};

const MOST_MOVES: usize = 5;
/// A view with no more controls than this is taken for a notice.
const NOTICE_SIZE: usize = 3;

impl Explorer<'_> {
    /// Whether the page shows a view that has had this control.
    pub fn is_in_view_of(&self, spot: &Spot) -> bool {
        let (atlas, page) = (self.search.atlas.lock(), self.stage.page());
        let view = atlas.recognise(page).map(|view| &atlas.views[view]).filter(|view| !view.is_covered_on(page));
        spot.find(page).is_some() || view.is_some_and(|view| view.controls.contains(&family(&spot.control)))
    }

    /// Without a control, goes back to the first view. Returns whether it got there.
    pub fn find_way_to(&mut self, spot: Option<&Spot>) -> Flow<bool> {
        let mut spent = Vec::new();
        let mut may_escape = true;
        for _ in 0..=MOST_MOVES {
            let page = self.page();
            let section = self.section_link(spot, &page, &spent);
            let is_on_route = spot.is_none_or(|spot| spot.control.is_in_margin || route(&spot.url) == route(&page.url));
            let is_there = match spot {
                Some(spot) => section.is_none() && is_on_route && self.is_in_view_of(spot),
                None => self.search.atlas.lock().is_home(&page),
            };
            if is_there {
                return Ok(true);
            }
            if self.needs_reconnecting() {
                self.reconnect()?;
                continue;
            }
            let known = section.or_else(|| self.known_revealer(spot, &page, &spent));
            let Some(control) = known.or_else(|| self.possible_revealer(spot, &page, &spent).filter(|_| !may_escape))
            else {
                if !std::mem::take(&mut may_escape) {
                    break;
                }
                self.act(Action::Press { target: None, key: "Escape".into() })?;
                continue;
            };
            self.click(control)?;
            // A wizard's "Back" may be due more than once.
            if !is_way_out(control) || scene(&page) == scene(self.stage.page()) {
                spent.push(control.target.clone());
            }
            self.search.atlas.lock().note_revealed(&control.target, &page, self.stage.page());
        }
        Ok(false)
    }

    /// The link to the wanted route, or else a tab that was open there and is closed now.
    fn section_link<'a>(&self, spot: Option<&Spot>, page: &'a Page, spent: &[Target]) -> Option<&'a Control> {
        let atlas = self.search.atlas.lock();
        let home = atlas.views.first()?;
        if spot.is_some_and(|spot| {
            (spot.control.is_in_margin || spot.control.kind == ControlKind::Link) && spot.find(page).is_some()
        }) {
            return None;
        }
        let (wanted, tabs) =
            spot.map_or((home.route.clone(), &home.open_tabs), |spot| (route(&spot.url), &spot.open_tabs));
        let mut unspent = page.controls.iter().filter(|control| !spent.contains(&control.target));
        if route(&page.url) == wanted {
            let is_other_tab = |control: &Control| {
                spot.is_some_and(|spot| spot.control.target.role == "tab" && spot.find(page).is_some())
                    || control.value == "true"
            };
            unspent.find(|control| tabs.contains(&control.target) && !is_other_tab(control))
        } else {
            unspent.find(|link| {
                link.kind == ControlKind::Link && route(&link.value) == wanted && !link.value.contains('?')
            })
        }
    }

    fn known_revealer<'a>(&self, spot: Option<&Spot>, page: &'a Page, spent: &[Target]) -> Option<&'a Control> {
        let atlas = self.search.atlas.lock();
        let absent = |targets: &'_ std::collections::BTreeSet<Target>| {
            targets
                .iter()
                .filter(|target| !page.controls.iter().any(|control| family(control) == **target))
                .cloned()
                .collect::<Vec<_>>()
        };
        let wanted = match spot {
            Some(spot) => vec![family(&spot.control)],
            None => absent(&atlas.views.first()?.first_controls),
        };
        // What opens a view from afar may need fields, so only the near way back is taken here.
        atlas.next_towards(wanted, page, spent).and_then(|target| page.control(&target))
    }

    /// The mode that was on at first did nothing when it was tried, and a notice has a button that was never tried.
    fn possible_revealer<'a>(&self, spot: Option<&Spot>, page: &'a Page, spent: &[Target]) -> Option<&'a Control> {
        let atlas = self.search.atlas.lock();
        let fields = atlas.fields(page);
        let was_beside = |control: &Control| {
            spot.map_or(&atlas.views[0].first_controls, |spot| &spot.scene).contains(&family(control))
        };
        let may_lead_back = |control: &&Control| match atlas.verdict(&Atlas::key(control, page, &fields)) {
            Some(Verdict::Calls) => false,
            _ if is_way_out(control) && !control.is_in_margin => true,
            Some(Verdict::Silent) if was_beside(control) => true,
            _ => page.controls.len() <= NOTICE_SIZE,
        };
        let is_free = |control: &&Control| {
            control.enabled
                && control.kind == ControlKind::Button
                && !spent.contains(&control.target)
                && !atlas.dead_ends.contains(&control.target)
        };
        page.controls.iter().filter(is_free).filter(may_lead_back).find(|control| !self.avoids(control))
    }
}
