//! Plays a form from wherever the page is. Reloads are the main cost, so it skips the steps that are done, and finds
//! its way back by clicks where it can.

use std::sync::Arc;

use sungari_model::{Action, Control, ControlKind, Effect, Observation, Page, Target};
use sungari_stage::Screen;
use url::Url;

use super::{Field, Form, Menu, Spot, Step, Verdict, route};
use crate::explorer::{Explorer, Flow};

/// Longer than pages take to poll the chain, in milliseconds.
const POLLING_PERIOD: u64 = 4500;

/// How hard to try to get to a form's trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// The form may well be refused.
    Light,
    /// Also gives the token approvals that the page asks for on the way.
    Approving,
    /// Also waits for the page to poll, and reloads it.
    Full,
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

impl Submission {
    /// The recipes of the calls that the click led to.
    pub fn recipes(&self) -> &[usize] {
        match self {
            Self::Clicked { recipes, .. } => recipes,
            _ => &[],
        }
    }
}

/// How far a pass through the steps got.
enum Reach {
    Arrived(Option<Target>),
    /// It could not even start.
    Lost,
    Missing,
    Disabled,
}

impl Explorer<'_> {
    /// Plays a form and clicks its trigger. Whatever calls that leads to are added to the recipes.
    pub fn submit(&mut self, form: &Form, effort: Effort, screen: &mut Screen) -> Flow<Submission> {
        let target = match self.travel(&form.steps, Some(&form.trigger), effort)? {
            Reach::Arrived(Some(target)) => target,
            Reach::Disabled => return Ok(Submission::Disabled),
            _ => return Ok(Submission::Unreachable),
        };
        let before = self.page();
        let mut form = form.clone();
        if let Some(control) = before.control(&target).filter(|_| target != form.trigger.control.target) {
            form = form.in_row(form.steps.len(), Spot::new(control, &before));
        }
        self.prepare_answers(&form)?;
        self.submitting = Some(form.clone());
        let is_field = form.trigger.control.kind.is_field();
        let action = if is_field {
            Action::Press { target: Some(target), key: "Enter".into() }
        } else {
            Action::Click { target }
        };
        let observation = self.act_screened(action, screen);
        self.submitting = None;
        let observation = observation?;
        let recipes = self.absorb(&form, &observation);
        Ok(Submission::Clicked { before, observation, recipes })
    }

    /// Returns whether all of the steps could be done.
    pub fn visit(&mut self, steps: &[Step], goal: Option<&Spot>) -> Flow<bool> {
        Ok(matches!(self.travel(steps, goal, Effort::Light)?, Reach::Arrived(_) | Reach::Disabled))
    }

    /// Returns whether the field now holds the text.
    pub fn set(&mut self, field: &Field, text: &str) -> Flow<bool> {
        match field {
            Field::Input(spot) => self.set_input(spot, text),
            Field::Menu(menu) => self.set_menu(field.family(), menu, text),
            Field::Query { name, url } => self.set_query(name, url, text).map(|()| true),
            Field::Prompt { .. } => Ok(true),
        }
    }

    fn travel(&mut self, steps: &[Step], goal: Option<&Spot>, effort: Effort) -> Flow<Reach> {
        let mut reach = self.follow(steps, goal, effort, false)?;
        let has_clicks = steps.iter().any(|step| matches!(step, Step::Click(_)));
        // A control may have been taken for its namesake in another view.
        if matches!(reach, Reach::Missing) && has_clicks && effort > Effort::Light {
            reach = self.follow(steps, goal, effort, true)?;
        }
        let is_home = self.search.atlas.lock().is_home(self.stage.page());
        let wants_reload = match reach {
            Reach::Arrived(_) => false,
            Reach::Lost => !is_home || effort == Effort::Full,
            Reach::Missing | Reach::Disabled => effort == Effort::Full,
        };
        if !wants_reload || (self.is_fresh && is_home) {
            return Ok(reach);
        }
        self.open("")?;
        self.follow(steps, goal, effort, false)
    }

    pub fn open(&mut self, url: &str) -> Flow {
        self.act(Action::Open { url: url.to_owned() })?;
        self.reconnect()
    }

    fn follow(&mut self, steps: &[Step], goal: Option<&Spot>, effort: Effort, from_start: bool) -> Flow<Reach> {
        for step in steps {
            if let Step::Set(field, text) = step
                && let Field::Query { name, url } = &**field
            {
                self.set_query(name, url, text)?;
            }
        }
        let mut start = self.resume_at(steps, goal, from_start);
        if start.is_none() {
            let first = steps.iter().find_map(spot_of).or(goal);
            self.find_way_to(first, effort)?;
            start = self.resume_at(steps, goal, from_start);
        }
        let Some(start) = start else { return Ok(Reach::Lost) };
        for step in &steps[start..] {
            match step {
                Step::Open(url) => self.open(url)?,
                Step::Click(spot) => match self.await_usable(spot, effort)? {
                    Reach::Arrived(Some(target)) => drop(self.act(Action::Click { target })?),
                    short => return Ok(short),
                },
                Step::Set(field, text) => {
                    let is_set = self.set(field, text)?
                        || (self.find_way_to(field.spot(), Effort::Light)? && self.set(field, text)?);
                    if !is_set {
                        return Ok(Reach::Missing);
                    }
                }
            }
        }
        goal.map_or(Ok(Reach::Arrived(None)), |goal| self.await_usable(goal, effort))
    }

    /// The step to go on from: the latest whose control is there, but none after a field, since that must be set.
    fn resume_at(&self, steps: &[Step], goal: Option<&Spot>, from_start: bool) -> Option<usize> {
        let page = self.stage.page();
        let first_field = steps.iter().position(|step| matches!(step, Step::Set(field, _) if field.spot().is_some()));
        let is_there = |&index: &usize| {
            match steps.get(index) {
            Some(Step::Open(_)) => true,
            Some(Step::Set(field, _)) if let Field::Menu(menu) = &**field && menu.opener.is_some() => menu.find_opener(page).is_some(),
            step => step.map_or(goal, spot_of).map_or(steps.is_empty() && self.search.atlas.lock().is_home(page), |spot| {
                // A link leads to the same place from anywhere.
                let is_same_route = spot.control.kind == ControlKind::Link || spot.control.target.role == "tab" || route(&spot.url) == route(&page.url);
                // A row's own page is not another row's.
                let is_same_row = index == 0 || !matches!(&steps[index - 1], Step::Click(link) if link.control.kind == ControlKind::Link && route(&link.control.value).contains('#') && link.control.value != page.url);
                is_same_route && is_same_row && spot.find(page).is_some()
            }),
        }
        };
        let mut starts = 0..=first_field.unwrap_or(steps.len());
        if from_start { starts.find(is_there) } else { starts.rfind(is_there) }
    }

    fn await_usable(&mut self, spot: &Spot, effort: Effort) -> Flow<Reach> {
        let (mut may_wait, mut may_search) = (effort == Effort::Full, true);
        for _ in 0..6 {
            let page = self.page();
            let found = spot.find(&page);
            if let Some(control) = found.filter(|control| control.enabled) {
                return Ok(Reach::Arrived(Some(control.target.clone())));
            }
            if effort >= Effort::Approving && self.approve_in_view(spot)? {
                continue;
            }
            if found.is_none() && may_search && self.is_covered(spot) {
                may_search = false;
                self.find_way_to(Some(spot), Effort::Light)?;
            } else if may_wait {
                may_wait = false;
                self.act(Action::Wait { milliseconds: POLLING_PERIOD })?;
            } else {
                return Ok(if found.is_some() { Reach::Disabled } else { Reach::Missing });
            }
        }
        Ok(Reach::Missing)
    }

    /// Whether the page shows another view than any that has this control.
    fn is_covered(&self, spot: &Spot) -> bool {
        let atlas = self.search.atlas.lock();
        let family = Target { index: 0, ..spot.control.target.clone() };
        atlas.recognise(self.stage.page()).is_none_or(|view| !atlas.views[view].controls.contains(&family))
    }

    /// Closes what covers a control, or goes back to its view. Without a control, goes back to the first view.
    fn find_way_to(&mut self, spot: Option<&Spot>, effort: Effort) -> Flow<bool> {
        let mut spent = Vec::new();
        let (mut may_escape, mut may_wait) = (true, effort == Effort::Full);
        for _ in 0..6 {
            let page = self.page();
            let is_there = match spot {
                Some(spot) => {
                    spot.find(&page).is_some()
                        && (spot.control.kind == ControlKind::Link || route(&spot.url) == route(&page.url))
                }
                None => self.search.atlas.lock().is_home(&page),
            };
            if is_there {
                return Ok(true);
            }
            let is_elsewhere = spot.is_none_or(|spot| self.is_covered(spot));
            let known = self.known_way(spot, &page, &spent).filter(|_| is_elsewhere);
            let action = match known.or_else(|| self.unknown_way(&page, &spent).filter(|_| is_elsewhere && !may_escape))
            {
                Some(target) => Action::Click { target },
                None if is_elsewhere && std::mem::take(&mut may_escape) => {
                    Action::Press { target: None, key: "Escape".into() }
                }
                None if self.needs_reconnecting() => {
                    self.reconnect()?;
                    continue;
                }
                None if std::mem::take(&mut may_wait) => Action::Wait { milliseconds: POLLING_PERIOD },
                None => return Ok(false),
            };
            let after = self.act(action.clone())?.page;
            if let Some(target) = action.target() {
                let mut atlas = self.search.atlas.lock();
                atlas.note_revealed(target, &page, &after);
                if let Some(clicked) = page.control(target).filter(|_| page.controls.len() > 3) {
                    atlas.add_view_after(clicked, &page, &after);
                }
                spent.push(target.clone());
            }
        }
        Ok(false)
    }

    fn known_way(&self, spot: Option<&Spot>, page: &Page, spent: &[Target]) -> Option<Target> {
        let atlas = self.search.atlas.lock();
        let home = atlas.views.first()?;
        let wanted = spot.map_or(home.route.clone(), |spot| route(&spot.url));
        let leads_there = |link: &&Control| {
            link.kind == ControlKind::Link && route(&link.value) == wanted && !spent.contains(&link.target)
        };
        if let Some(link) = page.controls.iter().find(leads_there).filter(|_| route(&page.url) != wanted) {
            return Some(link.target.clone());
        }
        let is_closed =
            |tab: &&Target| page.control(tab).is_some_and(|tab| tab.value != "true") && !spent.contains(tab);
        if let Some(tab) = spot.map_or(&home.tabs, |spot| &spot.tabs).iter().find(is_closed) {
            return Some(tab.clone());
        }
        match spot {
            Some(spot) => atlas.next_towards(&spot.control.target, page, spent),
            None => home
                .controls
                .iter()
                .filter(|target| page.control(target).is_none())
                .find_map(|target| atlas.next_towards(target, page, spent)),
        }
    }

    /// A tab without ARIA that was open at first did nothing when it was tried, and a notice has a button that was never tried.
    fn unknown_way(&self, page: &Page, spent: &[Target]) -> Option<Target> {
        let atlas = self.search.atlas.lock();
        let fields = atlas.fields(page);
        let is_notice = page.controls.len() <= 3;
        let may_lead_back = |control: &&Control| {
            let verdict = atlas.verdict(&super::Atlas::key(control, page, &fields));
            let is_candidate = verdict == Some(Verdict::Silent) || (verdict != Some(Verdict::Calls) && is_notice);
            is_candidate
                && control.enabled
                && !control.kind.is_field()
                && !spent.contains(&control.target)
                && !atlas.dead_ends.contains(&control.target)
        };
        page.controls
            .iter()
            .filter(may_lead_back)
            .find(|control| !self.avoids(control))
            .map(|control| control.target.clone())
    }

    fn set_input(&mut self, spot: &Spot, text: &str) -> Flow<bool> {
        let page = self.page();
        let Some(control) = spot.find(&page) else { return Ok(false) };
        // A field that another one has switched off has no say.
        if control.value == text || !control.enabled {
            return Ok(true);
        }
        let (target, text) = (control.target.clone(), text.to_owned());
        let action = match control.kind {
            ControlKind::Checkbox => Action::Check { target, checked: text == "true" },
            ControlKind::Select if !control.options.contains(&text) => return Ok(false),
            ControlKind::Select => Action::Choose { target, option: text },
            _ => Action::Fill { target, text },
        };
        Ok(self.act(action)?.effect == Effect::Done)
    }

    fn set_menu(&mut self, family: String, menu: &Menu, text: &str) -> Flow<bool> {
        let page = self.page();
        let picked = self.picks.get(&family).cloned().unwrap_or_default();
        let is_toggle = menu.opener.is_none() && menu.options.len() == 1;
        if menu.current(&page).map_or(picked == text && (is_toggle || text.is_empty()), |current| current == text) {
            return Ok(true);
        }
        if let Some(opener) = menu.find_opener(&page) {
            self.act(Action::Click { target: opener.target.clone() })?;
        }
        // The option that a page starts with is mostly the first.
        let option =
            menu.options.iter().find(|option| Menu::text_of(&option.control) == text).unwrap_or(&menu.options[0]);
        let page = self.page();
        let labelled = || option.kin(&page).find(|other| other.label == option.control.label);
        let Some(control) = labelled().or_else(|| page.control(&option.control.target)) else { return Ok(false) };
        self.picks.insert(family, text.to_owned());
        Ok(self.act(Action::Click { target: control.target.clone() })?.effect == Effect::Done)
    }

    fn set_query(&mut self, name: &str, url: &str, text: &str) -> Flow {
        let family = format!("query {name}");
        let Ok(mut url) = Url::parse(url) else { return Ok(()) };
        if self.picks.get(&family).map_or("", String::as_str) == text {
            return Ok(());
        }
        let others: Vec<_> = url.query_pairs().into_owned().filter(|(other, _)| other != name).collect();
        url.query_pairs_mut().clear().extend_pairs(others).extend_pairs((!text.is_empty()).then_some((name, text)));
        // A router that lives in the fragment reads its query from there.
        if let Some(path) =
            url.fragment().filter(|fragment| fragment.starts_with('/')).and_then(|fragment| fragment.split('?').next())
        {
            url.set_fragment(Some(&format!("{path}?{}", url.query().unwrap_or_default())));
        }
        self.open(&url[url::Position::BeforePath..])?;
        self.picks.insert(family, text.to_owned());
        Ok(())
    }

    fn prepare_answers(&mut self, form: &Form) -> Flow {
        let mut answered = 0;
        for (field, text) in form.fields() {
            let Field::Prompt { position, .. } = **field else { continue };
            for dialog in answered..=position {
                self.act(Action::Answer { accept: true, text: (dialog == position).then(|| text.to_owned()) })?;
            }
            answered = position + 1;
        }
        Ok(())
    }
}

fn spot_of(step: &Step) -> Option<&Spot> {
    match step {
        Step::Open(_) => None,
        Step::Click(spot) => Some(spot),
        Step::Set(field, _) => field.spot(),
    }
}
