//! Finds out what each control does. Transactions are rejected in the wallet, which shows the call and leaves the chain
//! as it is, so a survey needs few reloads.

mod coax;
mod far;
mod guess;
mod learn;
mod menus;
mod trial;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;
use std::{slice, thread};

use sungari_model::{Control, ControlKind, Page, Target};
use sungari_planner::is_approval;

use crate::explorer::{Explorer, Flow, approvals_only};
use crate::page::{Atlas, Effort, Field, Form, Key, Spot, Step, Verdict, closeness, family, is_way_out, route};

/// In clicks, and in recipes. A large page must not keep the planner waiting, so what is left stays for the next survey.
const LONGEST_SURVEY: u64 = 500;
const MOST_NEW_RECIPES: usize = 30;
const MOST_ADDED_ROWS: usize = 2;
const MOST_HUNTED_ROWS: usize = 4;

/// A control that has been seen and not tried.
#[derive(Clone)]
pub struct Lead {
    view: usize,
    spot: Arc<Spot>,
    key: Key,
}

impl Explorer<'_> {
    /// The first survey is one line of thought. Meanwhile the other workers confirm what it shows, and then they start
    /// where it began.
    pub fn begin_or_join(&mut self) -> Flow {
        if self.worker == 0 {
            self.begin()?;
            self.search.atlas.lock().is_surveyed = true;
            return Ok(());
        }
        while !self.search.atlas.lock().is_surveyed {
            self.check_budget()?;
            if !self.hand_over(1)? {
                thread::sleep(Duration::from_millis(5));
            }
        }
        self.go_to(0)
    }

    /// Gets into the app, and makes that the first waypoint and the first view.
    fn begin(&mut self) -> Flow {
        self.enter()?;
        self.search.ledger.lock().entry = self.stage.scenario().actions;
        self.mark_waypoint(None, None, true);
        self.search.atlas.lock().add_view(Vec::new(), self.stage.page());
        // Shows whether the page remembers its wallet.
        self.come_back()?;
        self.survey()?;
        for url in &self.search.settings.hints.start_urls {
            self.open(url)?;
            self.search.atlas.lock().add_view(vec![Step::Open(url.clone())], self.stage.page());
            self.survey()?;
        }
        Ok(())
    }

    /// Tries each control that is new, on the page and in all that it leads to.
    pub fn survey(&mut self) -> Flow {
        let end = self.meter.counted + LONGEST_SURVEY;
        let recipes = |explorer: &Self| explorer.search.book.lock().iter().count();
        let enough = recipes(self) + MOST_NEW_RECIPES;
        for _ in 0..LONGEST_SURVEY {
            if self.meter.counted >= end || recipes(self) >= enough {
                break;
            }
            let new = self.new_controls();
            self.note(&new);
            if let Some(lead) = new.into_iter().min_by_key(|lead| lateness(&lead.spot.control)) {
                self.search.atlas.lock().judge(&lead.key, Verdict::Silent);
                self.try_control(&lead)?;
            } else if let Some(lead) = self.next_lead() {
                let steps = self.search.atlas.lock().views[lead.view].way.clone();
                // A control that is not there by its way must not be looked for again and again.
                let is_there = self.approach(&Form { steps, trigger: lead.spot })?
                    && self.new_controls().iter().any(|new| new.key == lead.key);
                if !is_there && !self.missed_leads.insert(lead.key.clone()) {
                    self.search.atlas.lock().judge(&lead.key, Verdict::Silent);
                }
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Surveys every known view again, since controls come with the state, the account and what is typed.
    /// A thorough sweep also retries the controls that did nothing. It stops early once `is_done` says so.
    pub fn sweep(&mut self, is_thorough: bool, is_done: impl Fn(&Self) -> bool) -> Flow {
        self.drop_anchor();
        if is_thorough {
            self.search
                .atlas
                .lock()
                .verdicts
                .retain(|_, verdict| !matches!(verdict, Verdict::Silent | Verdict::Disabled));
        }
        self.survey()?;
        let count = self.search.atlas.lock().views.len();
        let (mut visited, mut lists) = (BTreeSet::new(), BTreeSet::new());
        for number in 0..count {
            let atlas = self.search.atlas.lock();
            let view = &atlas.views[number];
            // What lies behind a form or in a dialog changes little, and has been found by its opener's key if it has.
            let is_deep = view.way.iter().any(|step| {
                matches!(step, Step::Account(_))
                    || (matches!(step, Step::Set(..)) && !is_thorough && view.way.len() > 3)
            });
            let way = (!view.is_minor && !is_deep && !visited.contains(&number)).then(|| view.way.clone());
            drop(atlas);
            let Some(way) = way.filter(|_| !is_done(self)) else { continue };
            let rows = self.ways_through_rows(&way, &mut lists)?;
            for way in rows.as_deref().unwrap_or(slice::from_ref(&way)) {
                if is_done(self) {
                    break;
                }
                // One row is kept to for the whole sweep, unless it is for no row in particular.
                self.rows.is_roaming = !self.rows.shown_in(&self.stage.page().url);
                let has_arrived = self.visit(way);
                self.rows.is_roaming = false;
                if has_arrived? {
                    visited.extend(self.search.atlas.lock().recognise(self.stage.page()));
                    self.notice();
                    self.fill_view()?;
                    self.survey()?;
                    if !self.suggested.is_empty() || !self.rows.wanted.is_empty() {
                        self.look_past_approval(way)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Where a hunt is for one row, and a way ends at a row's button, which does not say whose it is: the same way
    /// through each of the likeliest rows. Each of the `lists` is gone through once.
    fn ways_through_rows(&mut self, way: &[Step], lists: &mut BTreeSet<Target>) -> Flow<Option<Vec<Vec<Step>>>> {
        let Some((Step::Click(last), steps)) = way.split_last() else { return Ok(None) };
        let form = Form { steps: steps.to_vec(), trigger: last.clone() };
        if self.rows.wanted.is_empty() || !last.may_be_row() || last.control.kind == ControlKind::Link {
            return Ok(None);
        }
        if lists.contains(&family(&last.control)) {
            return Ok(Some(Vec::new()));
        }
        let page = if self.approach(&form)? { self.page() } else { return Ok(None) };
        let rows = self.rows.by_likelihood(last, &page);
        if rows.len() < 2 {
            return Ok(None);
        }
        lists.insert(family(&last.control));
        let through = |row| [Step::Click(form.in_row(steps.len(), row, &page).trigger)];
        Ok(Some(
            rows.into_iter()
                .take(MOST_HUNTED_ROWS)
                .map(|row| steps.iter().cloned().chain(through(row)).collect())
                .collect(),
        ))
    }

    /// The control that a hunt is for may come only after the approval that stands in its place, or beside it.
    fn look_past_approval(&mut self, way: &[Step]) -> Flow {
        let book = self.search.book.lock();
        let approvals = book.iter().filter(|recipe| is_approval(recipe.function.selector));
        let triggers: Vec<_> = approvals.map(|recipe| recipe.form.trigger.clone()).collect();
        drop(book);
        if !triggers.iter().any(|trigger| route(&trigger.url) == route(&self.stage.page().url)) {
            return Ok(());
        }
        self.fill_view()?;
        for trigger in triggers {
            if trigger.find(self.stage.page()).is_some_and(|control| control.enabled) {
                self.standing = Some(way.len());
                let submitted = self.submit(&Form { steps: way.to_vec(), trigger }, Effort::Light, &mut approvals_only);
                self.standing = None;
                submitted?;
                self.survey()?;
            }
        }
        Ok(())
    }

    /// Notes the page's new controls for a later survey.
    pub fn notice(&mut self) {
        self.note(&self.new_controls());
    }

    fn note(&mut self, new: &[Lead]) {
        let mut known: BTreeSet<_> = self.leads.iter().map(|lead| &lead.key).collect();
        let unknown: Vec<_> = new.iter().filter(|lead| known.insert(&lead.key)).cloned().collect();
        self.leads.extend(unknown);
    }

    /// Some buttons show only once there is something to send.
    fn fill_view(&mut self) -> Flow {
        let page = self.page();
        let mut fields = self.search.atlas.lock().fields(&page);
        let is_beside_disabled = |field: &Arc<Field>| {
            page.controls
                .iter()
                .any(|button| !button.enabled && !Atlas::near(button, slice::from_ref(field)).is_empty())
        };
        fields.retain(|field| match &**field {
            Field::Menu(menu) => menu.opener().is_none() && menu.options.len() > 1,
            _ if field.kind() == ControlKind::Checkbox => is_beside_disabled(field),
            _ => matches!(field.kind(), ControlKind::Text | ControlKind::Number),
        });
        for (position, field) in fields.iter().enumerate().take(12) {
            let text =
                if field.kind() == ControlKind::Checkbox { "true".into() } else { self.text_for(field, position) };
            // Words may be a search, which would hide rows.
            if field.is_discrete() || field.number(&text).is_some() {
                self.set(field, &text)?;
            }
        }
        Ok(())
    }

    fn new_controls(&self) -> Vec<Lead> {
        let page = self.page();
        let mut atlas = self.search.atlas.lock();
        let fields = atlas.fields(&page);
        let valued = fields.iter().filter(|field| !matches!(***field, Field::Menu(_)));
        for (family, spot) in valued.filter_map(|field| Some((field.family(), field.spot()?))) {
            atlas.initial.entry(family).or_insert_with(|| spot.control.value.clone());
        }
        let menu_parts = menu_parts(&fields, &page);
        let is_alone = |field: &Control| {
            !page
                .controls
                .iter()
                .any(|other| other.kind == ControlKind::Button && closeness(other, field) + 3 >= field.path.len())
        };
        // A row's link may show in several lists, and any of them is a way to its page.
        if let Some(view) = atlas.recognise(&page) {
            atlas.views[view]
                .controls
                .extend(page.controls.iter().filter(|control| control.kind == ControlKind::Link).map(family));
        }
        let (mut new, mut keys) = (Vec::new(), Vec::new());
        for control in &page.controls {
            let is_trigger = !control.kind.is_field()
                || (control.kind == ControlKind::Text && fields.len() == 1 && is_alone(control));
            let is_entry = atlas.entry.iter().any(|spot| spot.control.target == control.target);
            let is_current = control.value == page.url || (control.target.role == "tab" && control.value == "true");
            if !is_trigger
                || control.steps != 0
                // Once the wallet is connected, a kit's dialog has at most a sign-in that the app needs.
                || (control.is_in_kit && !control.label.to_lowercase().starts_with("sign") && !is_way_out(control))
                || is_entry
                || is_current
                || menu_parts.contains(&control)
                || atlas.dead_ends.contains(&control.target)
                || atlas.expanders.get(&control.target).is_some_and(|&tries| tries >= MOST_ADDED_ROWS)
                || atlas.row_tools.contains(&family(control))
                || self.avoids(control)
            {
                continue;
            }
            let key = Atlas::key(control, &page, &fields);
            let is_new = match atlas.verdict(&key) {
                None => control.enabled || !Atlas::near(control, &fields).is_empty(),
                Some(verdict) => verdict == Verdict::Disabled && control.enabled,
            };
            if is_new {
                new.push(control);
                keys.push(key);
            }
        }
        let (views, spot) = (atlas.place(&new, &page, &fields), Spot::maker(&page));
        let leads = new.into_iter().zip(keys).zip(views);
        leads.map(|((control, key), view)| Lead { view, spot: Arc::new(spot(control)), key }).collect()
    }

    fn next_lead(&mut self) -> Option<Lead> {
        let atlas = self.search.atlas.lock();
        self.leads.retain(|lead| atlas.verdict(&lead.key).is_none() && !atlas.views[lead.view].is_minor);
        self.leads.pop()
    }
}

fn menu_parts<'a>(fields: &[Arc<Field>], page: &'a Page) -> Vec<&'a Control> {
    let menus = fields.iter().filter_map(|field| if let Field::Menu(menu) = &**field { Some(menu) } else { None });
    let parts = menus.flat_map(|menu| {
        (0..menu.options.len()).map(|position| menu.find_option(position, page)).chain([menu.find_opener(page)])
    });
    parts.flatten().collect()
}

/// Choices come first, as they are fields of the forms around them. What leaves the view comes last.
fn lateness(control: &Control) -> u8 {
    match control.target.role.as_str() {
        "combobox" => 0,
        "tab" => 5,
        _ if control.kind == ControlKind::Link => 6,
        _ if is_way_out(control) => 4,
        _ if control.is_in_margin => 3,
        _ if !control.enabled => 2,
        _ => 1,
    }
}
