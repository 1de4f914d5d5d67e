//! Plays a form from wherever the page is. It skips the steps that are done, finds its way back by clicks where it
//! can, and reloads where it cannot.

use std::sync::Arc;

use sungari_model::{Action, Control, ControlKind, Observation, Page};
use sungari_stage::Screen;

use super::spot::family;
use super::{Field, Form, Spot, Step};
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
pub(super) enum Reach {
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

impl Explorer<'_> {
    /// Plays a form and clicks its trigger. Whatever calls that leads to are added to the recipes.
    pub fn submit(&mut self, form: &Form, effort: Effort, screen: &mut Screen) -> Flow<Submission> {
        self.in_hand = Some(form.clone());
        let control = match self.travel(effort)? {
            Reach::Arrived(Some(control)) => control,
            Reach::Disabled => return Ok(Submission::Disabled),
            _ => return Ok(Submission::Unreachable),
        };
        let form = self.in_hand.clone().unwrap_or_else(|| form.clone());
        self.trigger(&form, *control, screen)
    }

    pub(super) fn trigger(&mut self, form: &Form, control: Control, screen: &mut Screen) -> Flow<Submission> {
        let before = self.page();
        for answer in form.answers() {
            self.act(answer)?;
        }
        let observation = self.act_screened(form.trigger_action(control.target), screen)?;
        self.note_deployment(form, &before, &observation);
        let recipes = self.absorb(form, &observation);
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
        let mut reach = self.follow_or_deploy(&mut form, effort)?;
        let wants_reload = match reach {
            Reach::Arrived(_) => false,
            Reach::Lost | Reach::Cluttered => true,
            Reach::Missing | Reach::Disabled => effort == Effort::Full,
        };
        if wants_reload && !(self.is_fresh && self.search.atlas.lock().is_home(self.stage.page())) {
            self.open("")?;
            reach = self.follow_or_deploy(&mut form, effort)?;
        }
        self.in_hand = Some(form);
        Ok(reach)
    }

    fn follow_or_deploy(&mut self, form: &mut Form, effort: Effort) -> Flow<Reach> {
        let reach = self.follow(form, effort)?;
        if matches!(reach, Reach::Arrived(_) | Reach::Cluttered) || !self.deploy_for(form)? {
            return Ok(reach);
        }
        let reach = self.follow(form, effort)?;
        self.search.atlas.lock().forgets_contracts |= matches!(reach, Reach::Arrived(_));
        Ok(reach)
    }

    pub(super) fn follow(&mut self, form: &mut Form, effort: Effort) -> Flow<Reach> {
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

    /// A control may be absent from its own view, in this state, or the page may show another view.
    fn shortfall(&self, spot: Option<&Spot>) -> Reach {
        if spot.is_some_and(|spot| self.is_in_section_of(spot) && self.is_in_view_of(spot)) {
            Reach::Missing
        } else {
            Reach::Lost
        }
    }
}
