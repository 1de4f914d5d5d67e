//! Plays a form from wherever the page is. It skips the steps that are done, finds its way back by clicks where it
//! can, and reloads where it cannot.

use std::sync::Arc;

use sungari_model::{Action, Control, ControlKind, Observation, Page};
use sungari_stage::Screen;

use super::spot::{family, is_row_name};
use super::{Field, Form, Spot, Step, route};
use crate::explorer::{Explorer, Flow};

/// Longer than pages take to poll the chain.
pub const AWAIT_POLL: Action = Action::Wait { milliseconds: 5500 };

/// How hard to try to get to a form's trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// The form may well be refused.
    Light,
    /// Also gives the token approvals that the page asks for on the way.
    Approving,
    /// Also waits for the page to poll, and reloads it in any case.
    Full,
}

/// Which row to take where a way leads through a list.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Ids and addresses, in lower case, that the right row may show in its link or its label.
    pub wanted: Vec<String>,
    /// What was wanted at the last click, which may have opened a row's dialog.
    pub clicked_for: Vec<String>,
    /// Whether to take any row if none shows them, and not the one that was seen.
    pub is_roaming: bool,
}

pub enum Submission {
    /// A control on the way was missing.
    Unreachable,
    /// A control on the way stayed disabled.
    Disabled,
    Clicked {
        before: Arc<Page>,
        observation: Observation,
        recipes: Vec<usize>,
    },
}

/// How far a pass through the steps got.
enum Reach {
    Arrived(Option<Box<Control>>),
    /// The page shows another view than the next control's.
    Lost,
    /// The form holds more than it should, which only a reload is sure to undo.
    Cluttered,
    Missing,
    Disabled,
}

impl Submission {
    /// The recipes of the calls that the click led to.
    pub fn recipes(&self) -> &[usize] {
        match self {
            Self::Clicked { recipes, .. } => recipes,
            _ => &[],
        }
    }
}

impl Rows {
    /// The positions of a control's usable kin: first those that show what is wanted, then those where a list that
    /// counts from 0 or from 1, in either direction, would have it.
    pub fn by_likelihood(&self, spot: &Spot, page: &Page) -> Vec<usize> {
        let kin: Vec<_> = spot.kin(page).collect();
        let rank = |&row: &usize| {
            let is_shown = self.shown_in(&kin[row].label) || self.shown_in(&kin[row].value);
            let ids = [row, row + 1, kin.len() - 1 - row, kin.len() - row].map(|id| id.to_string());
            let by_id = self.wanted.iter().flat_map(|wanted| ids.iter().position(|id| id == wanted));
            // A row that has just been made is the last or the first.
            (!is_shown, by_id.min().unwrap_or(ids.len()), row.min(kin.len() - 1 - row))
        };
        let mut rows: Vec<_> = (0..kin.len()).filter(|&row| kin[row].enabled).collect();
        rows.sort_by_cached_key(rank);
        rows
    }

    pub fn shown_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        // The host and port of a URL are no ids.
        let text =
            text.split_once("://").map_or(text.as_str(), |(_, rest)| rest.trim_start_matches(|letter| letter != '/'));
        text.split(|letter: char| !letter.is_alphanumeric()).any(|word| self.wanted.iter().any(|wanted| wanted == word))
    }
}

impl Explorer<'_> {
    /// Plays a form and clicks its trigger. Whatever calls that leads to are added to the recipes.
    pub fn submit(&mut self, form: &Form, effort: Effort, screen: &mut Screen) -> Flow<Submission> {
        self.in_hand = Some(form.clone());
        let control = match self.travel(effort)? {
            Reach::Arrived(Some(control)) => control,
            Reach::Disabled => return Ok(Submission::Disabled),
            _ => return Ok(Submission::Unreachable),
        };
        let (before, form) = (self.page(), self.in_hand.clone().unwrap_or_else(|| form.clone()));
        for answer in form.answers() {
            self.act(answer)?;
        }
        let observation = self.act_screened(form.trigger_action(control.target), screen)?;
        let recipes = self.absorb(&form, &observation);
        Ok(Submission::Clicked { before, observation, recipes })
    }

    /// Goes as far as a form's trigger, and returns whether that is there.
    pub fn approach(&mut self, form: &Form) -> Flow<bool> {
        self.in_hand = Some(form.clone());
        Ok(matches!(self.travel(Effort::Light)?, Reach::Arrived(_) | Reach::Disabled))
    }

    /// Goes to the view at the end of a way, and returns whether it got there.
    pub fn visit(&mut self, way: &[Step]) -> Flow<bool> {
        match way.split_last() {
            None => Ok(self.find_way_to(None)? || self.open("").map(|()| true)?),
            Some((Step::Click(last), steps)) => {
                let form = Form { steps: steps.to_vec(), trigger: last.clone() };
                self.in_hand = Some(form);
                let Reach::Arrived(Some(control)) = self.travel(Effort::Light)? else { return Ok(false) };
                self.click(&control)
            }
            Some((Step::Open(url), _)) => self.open(url).map(|()| true),
            Some((Step::Account(account), steps)) => {
                Ok(self.visit(steps)? && self.switch_account(self.accounts()[*account]).map(|()| true)?)
            }
            Some((Step::Set(field, text), steps)) => Ok(self.visit(steps)? && self.set(field, text)?),
            Some((Step::Enable(_), _)) => Ok(false),
        }
    }

    pub fn open(&mut self, url: &str) -> Flow {
        self.act(Action::Open { url: url.to_owned() })?;
        self.reconnect()
    }

    /// Plays the form in hand, and notes in it the rows that were taken.
    fn travel(&mut self, effort: Effort) -> Flow<Reach> {
        let Some(mut form) = self.in_hand.clone() else { return Ok(Reach::Lost) };
        let mut reach = self.follow(&mut form, effort)?;
        let wants_reload = match reach {
            Reach::Arrived(_) => false,
            Reach::Lost | Reach::Cluttered => true,
            Reach::Missing | Reach::Disabled => effort == Effort::Full,
        };
        if wants_reload && !(self.is_fresh && self.search.atlas.lock().is_home(self.stage.page())) {
            self.open("")?;
            reach = self.follow(&mut form, effort)?;
        }
        self.in_hand = Some(form);
        Ok(reach)
    }

    fn follow(&mut self, form: &mut Form, effort: Effort) -> Flow<Reach> {
        for (field, text) in form.clone().fields().filter(|(field, _)| matches!(***field, Field::Query { .. })) {
            self.set(field, text)?;
        }
        // Getting back to a view may clear its fields, so the steps start over.
        for _ in 0..2 {
            let start = self.resume_at(form);
            for step in &form.steps[..start] {
                if let Step::Set(field, text) = step
                    && field.spot().is_some()
                    && field.is_shown(self.stage.page())
                    && !self.is_signature_fresh
                {
                    self.set(field, text)?;
                }
            }
            let (position, reach) = self.pass(form, start, effort)?;
            // A form's button that has not led on has refused its fields.
            let is_refused = position > start
                && position > 1
                && matches!(&form.steps[position - 2..position], [Step::Set(field, _), Step::Click(_)] if field.is_shown(self.stage.page()));
            if is_refused && matches!(reach, Reach::Lost) {
                return Ok(Reach::Missing);
            }
            let stuck_at = form.steps[position..].iter().find_map(Step::spot).unwrap_or(&form.trigger).clone();
            if !matches!(reach, Reach::Lost) || !self.find_way_to(Some(&stuck_at))? {
                return Ok(reach);
            }
        }
        Ok(Reach::Lost)
    }

    /// Does the steps from `start` on, and says at which it stopped.
    fn pass(&mut self, form: &mut Form, start: usize, effort: Effort) -> Flow<(usize, Reach)> {
        for position in start..=form.steps.len() {
            let spot = match form.steps.get(position).cloned() {
                Some(Step::Open(url)) => {
                    self.open(&url)?;
                    continue;
                }
                Some(Step::Account(account)) => {
                    self.switch_account(self.accounts()[account])?;
                    continue;
                }
                Some(Step::Set(field, text)) => {
                    let is_astray = field.spot().is_some_and(|spot| !self.is_in_section_of(spot));
                    if is_astray || !self.set(&field, &text)? {
                        return Ok((position, self.shortfall(field.spot())));
                    }
                    continue;
                }
                Some(Step::Enable(enabler)) => {
                    let (page, next) = (self.page(), form.steps[position..].iter().find_map(Step::spot));
                    let is_due = next.unwrap_or(&form.trigger).find(&page).is_none_or(|next| !next.enabled);
                    if let Some(control) = enabler.find(&page).filter(|control| is_due && control.enabled) {
                        self.click(control)?;
                    }
                    continue;
                }
                Some(Step::Click(spot)) => spot,
                None => form.trigger.clone(),
            };
            let control = match self.await_usable(&spot, effort)? {
                Reach::Arrived(Some(control)) => control,
                Reach::Missing if let Some(control) = self.stand_in(form, position, &spot)? => Box::new(control),
                // The way that was noted may have had a click too many.
                Reach::Missing | Reach::Lost if self.can_skip(form, position) => {
                    return self.pass(form, form.steps.len(), effort);
                }
                short => return Ok((position, short)),
            };
            let page = self.page();
            if let Some(row) = spot
                .kin(&page)
                .position(|other| *other == *control)
                .filter(|_| control.target != spot.control.target && spot.row.is_none())
            {
                *form = form.in_row(position, row, &page);
                self.in_hand = Some(form.clone());
                // The fields that were set are another row's.
                if position > start && matches!(form.steps[position - 1], Step::Set(..)) {
                    let first = form.steps[..position].iter().rposition(|step| !matches!(step, Step::Set(..)));
                    return self.pass(form, first.map_or(0, |click| click + 1), effort);
                }
            }
            if position == form.steps.len() {
                // Rows that another form has added would go into the call.
                let is_extra = |other: &Control| family(other).index > 0 && !spot.scene.contains(&family(other));
                let can_grow =
                    self.search.atlas.lock().expanders.keys().any(|expander| page.control(expander).is_some());
                if can_grow && page.controls.iter().any(is_extra) {
                    return Ok((0, Reach::Cluttered));
                }
                return Ok((position, Reach::Arrived(Some(control))));
            }
            self.click(&control)?;
        }
        Ok((start, Reach::Missing))
    }

    /// Whether the steps from `position` on only lead to the trigger, and that is there without them.
    fn can_skip(&self, form: &Form, position: usize) -> bool {
        let is_idle = |step: &Step| match step {
            Step::Click(spot) => spot.row.is_none(),
            Step::Set(field, _) => !field.is_shown(self.stage.page()),
            _ => false,
        };
        matches!(form.steps[position..], [.., Step::Click(_)])
            && form.steps[position..].iter().all(is_idle)
            && self.is_in_section_of(&form.trigger)
            && self.stage.page().usable(&form.trigger.control.target)
    }

    /// For a click whose control is absent: the same link in another list, or another control that has led to the next
    /// step, as "Edit" opens the dialog that "Add" did.
    fn stand_in(&mut self, form: &Form, position: usize, spot: &Spot) -> Flow<Option<Control>> {
        if spot.control.kind == ControlKind::Link {
            // The ways to two lists may each lead through the other.
            if std::mem::replace(&mut self.is_on_detour, true) {
                return Ok(None);
            }
            let link = self.same_link_elsewhere(spot);
            self.is_on_detour = false;
            return link;
        }
        let Some(later) = form.steps.get(position + 1..) else { return Ok(None) };
        let next = later.iter().find_map(Step::spot).unwrap_or(&form.trigger);
        let page = self.stage.page();
        let revealer = self.search.atlas.lock().next_towards(vec![family(&next.control)], page, &[]);
        Ok(revealer
            .and_then(|target| page.control(&target))
            .filter(|control| control.kind == ControlKind::Button)
            .cloned())
    }

    fn same_link_elsewhere(&mut self, spot: &Spot) -> Flow<Option<Control>> {
        let ways = self.search.atlas.lock().other_ways_to(&spot.control, self.stage.page());
        let in_hand = self.in_hand.clone();
        for way in ways {
            self.visit(&way)?;
            self.in_hand.clone_from(&in_hand);
            let page = self.page();
            if let Some(link) = self.choose_row(spot, &page) {
                return Ok(Some(link.clone()));
            }
        }
        Ok(None)
    }

    /// The latest step that is there, and before which nothing needs doing.
    fn resume_at(&self, form: &Form) -> usize {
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
    fn is_in_section_of(&self, spot: &Spot) -> bool {
        let page = self.stage.page();
        let is_open = |tab| page.control(tab).is_none_or(|tab| tab.value == "true");
        let is_everywhere = spot.control.is_in_margin || spot.control.kind == ControlKind::Link;
        is_everywhere
            || (route(&spot.url) == route(&page.url)
                && (spot.control.target.role == "tab" || spot.open_tabs.iter().all(is_open)))
    }

    fn await_usable(&mut self, spot: &Spot, effort: Effort) -> Flow<Reach> {
        let mut may_wait = effort == Effort::Full;
        for _ in 0..5 {
            let page = self.page();
            let found = self.choose_row(spot, &page).filter(|_| self.is_in_section_of(spot));
            if let Some(control) = found.filter(|control| control.enabled) {
                return Ok(Reach::Arrived(Some(Box::new(control.clone()))));
            }
            if effort >= Effort::Approving && self.approve_in_view(spot)? {
                continue;
            }
            let short = if found.is_some() { Reach::Disabled } else { self.shortfall(Some(spot)) };
            if matches!(short, Reach::Lost) || !std::mem::take(&mut may_wait) {
                return Ok(short);
            }
            self.act(AWAIT_POLL)?;
        }
        Ok(Reach::Missing)
    }

    fn choose_row<'a>(&mut self, spot: &Spot, page: &'a Page) -> Option<&'a Control> {
        let own = spot.find(page)?;
        let kin: Vec<_> = spot.kin(page).filter(|control| control.enabled).collect();
        // Alike cells and mode switches are told apart only by their place.
        let is_list = own.target.role != "generic" || is_row_name(own);
        if spot.row.is_some() || kin.is_empty() || !is_list {
            return Some(own);
        }
        let wanted =
            kin.iter().copied().find(|control| control.kind == ControlKind::Link && self.rows.shown_in(&control.value));
        wanted.or_else(|| match own.enabled {
            _ if self.rows.is_roaming => self.random.choice(kin),
            true => Some(own),
            false
                if self.in_hand.as_ref().is_some_and(|form| form.fields().next().is_some())
                    && kin.len() == 1
                    && own.group.is_some() =>
            {
                Some(own)
            }
            false => kin.first().copied(),
        })
    }

    /// A control may be absent from its own view, in this state, or the page may show another view.
    fn shortfall(&self, spot: Option<&Spot>) -> Reach {
        if spot.is_some_and(|spot| self.is_in_section_of(spot) && self.is_in_view_of(spot)) {
            Reach::Missing
        } else {
            Reach::Lost
        }
    }
}
