//! Finds out what each control does. Transactions are rejected in the wallet, which shows the call and leaves the chain
//! as it is, so a survey needs few reloads.

mod coax;
mod learn;
mod menus;

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use sungari_model::{Control, ControlKind, DialogKind, Observation, Page};

use crate::explorer::{Explorer, Flow, reject};
use crate::page::values::Context;
use crate::page::{Atlas, Effort, Field, Form, Key, Spot, Step, Submission, Verdict, closeness, route};

/// Ways longer than this many clicks are mostly circles.
const LONGEST_WAY: usize = 8;
/// A page that keeps making new controls must not hold the survey for ever.
const MOST_TRIES: usize = 400;
const LEAVING_WORDS: [&str; 6] = ["close", "cancel", "back", "dismiss", "disconnect", "log out"];

/// A control to come back to.
pub struct Lead {
    view: usize,
    spot: Spot,
    key: Key,
}

impl Explorer<'_> {
    /// The first survey is one line of thought, so the other workers wait for it, and start where it began.
    pub fn begin_or_join(&mut self) -> Flow {
        if self.worker == 0 {
            self.begin()?;
            self.search.atlas.lock().is_surveyed = true;
            return Ok(());
        }
        while !self.search.atlas.lock().is_surveyed {
            self.check_budget()?;
            thread::sleep(Duration::from_millis(5));
        }
        self.go_to(0)
    }

    /// Gets into the app, and makes that the first waypoint and the first view.
    fn begin(&mut self) -> Flow {
        self.enter()?;
        self.mark_waypoint(None, None, true);
        self.search.atlas.lock().add_view(Vec::new(), self.stage.page());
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
        for _ in 0..MOST_TRIES {
            if let Some(lead) = self.notice() {
                self.try_control(lead)?;
            } else if let Some(lead) = self.next_lead() {
                let way = self.search.atlas.lock().views[lead.view].way.clone();
                self.visit(&way, Some(&lead.spot))?;
            } else {
                break;
            }
        }
        Ok(())
    }

    /// Surveys every known view again, since controls come with the state, the account and what is typed.
    /// It stops early once `is_done` says so.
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
        let first = self.search.atlas.lock().recognise(self.stage.page()).unwrap_or_default();
        let count = self.search.atlas.lock().views.len();
        for number in (first..count).chain(0..first) {
            if is_done(self) {
                break;
            }
            let atlas = self.search.atlas.lock();
            let Some(way) = Some(&atlas.views[number]).filter(|view| !view.is_minor).map(|view| view.way.clone())
            else {
                continue;
            };
            drop(atlas);
            if self.visit(&way, None)? {
                self.fill_view()?;
                self.survey()?;
            }
        }
        Ok(())
    }

    pub fn with_context<T>(&mut self, work: impl FnOnce(&Context, &mut fastrand::Rng) -> T) -> T {
        let (page, contracts) = (self.page(), self.stage.state().contracts());
        let offered = &self.search.settings.hints.values;
        work(
            &Context { page: &page, accounts: self.accounts(), contracts: &contracts, offered, now: self.stage.time() },
            &mut self.random,
        )
    }

    /// What a field holds, or else what it has accepted before, or else a guess.
    pub fn text_for(&mut self, field: &Field, position: usize) -> String {
        let page = self.page();
        let held = match field {
            Field::Menu(menu) => {
                return menu.current(&page).or_else(|| self.picks.get(&field.family()).cloned()).unwrap_or_default();
            }
            _ => field.spot().and_then(|spot| spot.find(&page)).map(|control| control.value.clone()),
        };
        let accepted = self.search.atlas.lock().accepted.get(&field.family()).cloned();
        let is_telling = |text: &String| {
            !text.is_empty() && (field.is_discrete() || field.number(text).is_none_or(|value| !value.is_zero()))
        };
        accepted
            .filter(|_| !field.is_discrete())
            .or(held.filter(is_telling))
            .unwrap_or_else(|| self.with_context(|context, _| context.guess(field, position)))
    }

    /// Some buttons show only once there is something to send.
    fn fill_view(&mut self) -> Flow {
        let page = self.page();
        let fields = self.search.atlas.lock().fields(&page);
        for (position, field) in fields.iter().enumerate().filter(|(_, field)| !field.is_discrete()).take(12) {
            let text = self.text_for(field, position);
            self.set(field, &text)?;
        }
        Ok(())
    }

    /// Notes the page's new controls for a later survey.
    pub fn notice_only(&mut self) {
        for lead in self.new_controls() {
            if !self.leads.iter().any(|known| known.key == lead.key) {
                self.leads.push(lead);
            }
        }
    }

    pub fn has_silent_controls(&self) -> bool {
        self.search.atlas.lock().verdicts.values().any(|verdict| matches!(verdict, Verdict::Silent | Verdict::Disabled))
    }

    /// Notes the page's new controls, and claims the one to try first.
    fn notice(&mut self) -> Option<Lead> {
        self.notice_only();
        let first = self.new_controls().into_iter().min_by_key(|lead| lateness(&lead.spot.control))?;
        self.search.atlas.lock().judge(&first.key, Verdict::Silent);
        Some(first)
    }

    fn new_controls(&self) -> Vec<Lead> {
        let page = self.page();
        let mut atlas = self.search.atlas.lock();
        let fields = atlas.fields(&page);
        for (family, control) in fields.iter().filter_map(|field| Some((field.family(), field.control()?))) {
            atlas.initial.entry(family).or_insert_with(|| control.value.clone());
        }
        let has_buttons = |field: &Control| {
            page.controls
                .iter()
                .any(|other| other.kind == ControlKind::Button && closeness(other, field) + 3 >= field.path.len())
        };
        let mut new = Vec::new();
        for control in &page.controls {
            // A field with no button beside it is sent with the Enter key.
            let is_trigger = !control.kind.is_field()
                || (control.kind == ControlKind::Text && !has_buttons(control) && fields.len() == 1);
            let is_entry = atlas.entry.iter().any(|spot| spot.control.target == control.target);
            if !is_trigger
                || is_entry
                || atlas.dead_ends.contains(&control.target)
                || self.avoids(control)
                || atlas.is_menu_part(control, &page)
            {
                continue;
            }
            let key = Atlas::key(control, &page, &fields);
            let is_new = match atlas.verdict(&key) {
                None => control.enabled || !Atlas::near(control, &fields).is_empty(),
                Some(verdict) => verdict == Verdict::Disabled && control.enabled,
            };
            let is_current = control.value == page.url || (control.target.role == "tab" && control.value == "true");
            if is_new && !is_current {
                new.push(Lead { view: atlas.place(control, &page), spot: Spot::new(control, &page), key });
            }
        }
        new
    }

    fn next_lead(&mut self) -> Option<Lead> {
        let atlas = self.search.atlas.lock();
        self.leads.retain(|lead| atlas.verdict(&lead.key).is_none() && !atlas.views[lead.view].is_minor);
        self.leads.pop()
    }

    fn try_control(&mut self, lead: Lead) -> Flow {
        let mut form = self.form_for(&lead);
        let mut submission = self.try_form(&mut form)?;
        if !self.has_led_on(&submission)
            && form.steps.len() > self.search.atlas.lock().views[lead.view].way.len()
            && !self.is_choice(&lead, &submission)
        {
            (form, submission) = self.coax(form, submission)?;
        }
        let verdict = match &submission {
            Submission::Clicked { .. } if self.is_dead_end() => {
                self.search.atlas.lock().dead_ends.insert(form.trigger.control.target.clone());
                self.come_back()?;
                Verdict::Moves
            }
            Submission::Clicked { before, observation, recipes } if recipes.is_empty() => {
                self.note_move(&lead, &form, before, observation)
            }
            Submission::Clicked { before, observation, recipes } => {
                // A failed trial run may be only the preview of a dialog that has just opened.
                if recipes.iter().all(|&recipe| self.search.book.lock()[recipe].asked == 0)
                    && revealed(before, &observation.page) > 1
                {
                    self.note_move(&lead, &form, before, observation);
                }
                Verdict::Calls
            }
            Submission::Disabled | Submission::Unreachable => Verdict::Disabled,
        };
        self.search.atlas.lock().judge(&lead.key, verdict);
        for &recipe in submission.recipes() {
            self.learn(recipe)?;
        }
        Ok(())
    }

    /// The way to a control, and the fields near it but for those that are nearer to a trigger that uses them.
    fn form_for(&mut self, lead: &Lead) -> Form {
        let (page, control) = (self.page(), &lead.spot.control);
        let atlas = self.search.atlas.lock();
        let mut form = Form { steps: atlas.views[lead.view].way.clone(), trigger: Arc::new(lead.spot.clone()) };
        let mut near = Atlas::near(control, &atlas.fields(&page));
        drop(atlas);
        near.retain(|field| !self.is_taken(field, control));
        for (position, field) in near.into_iter().enumerate() {
            let text = self.text_for(&field, position + form.fields().count().saturating_sub(position));
            form.add(field, text);
        }
        form
    }

    pub fn is_taken(&self, field: &Field, control: &Control) -> bool {
        let Some(spot) = field.spot() else { return false };
        self.search.book.lock().iter().any(|recipe| {
            let is_nearer = closeness(&recipe.form.trigger.control, &spot.control) > closeness(control, &spot.control);
            is_nearer
                && route(&recipe.form.trigger.url) == route(&spot.url)
                && recipe.form.fields().any(|(own, _)| own.family() == field.family())
        })
    }

    /// Submits a form for a trial, and once more with answers if that opened prompts.
    fn try_form(&mut self, form: &mut Form) -> Flow<Submission> {
        let submission = self.submit(form, Effort::Light, &mut reject)?;
        let Submission::Clicked { observation, .. } = &submission else { return Ok(submission) };
        let count = form.steps.len();
        let questions = observation.dialogs.iter().filter(|dialog| dialog.kind != DialogKind::Alert).enumerate();
        for (position, dialog) in questions.filter(|(_, dialog)| dialog.kind == DialogKind::Prompt).take(6) {
            let field = Field::Prompt { position, message: dialog.message.clone() };
            let text = self.text_for(&field, form.fields().count());
            form.add(Arc::new(field), text);
        }
        if form.steps.len() > count { self.try_form(form) } else { Ok(submission) }
    }

    /// Whether a click called a contract or moved on. One new button beside a message may be only a notice.
    fn has_led_on(&self, submission: &Submission) -> bool {
        let Submission::Clicked { before, observation, recipes } = submission else { return false };
        let after = &observation.page;
        let has_new_field =
            after.controls.iter().any(|control| control.kind.is_field() && before.control(&control.target).is_none());
        let is_signed = observation.methods.iter().any(|method| method.contains("sign"));
        let has_filled = after.controls.iter().any(|control| {
            control.kind.is_field() && before.control(&control.target).is_some_and(|old| old.value != control.value)
        });
        let has_closed = revealed(after, before) > 0 && revealed(before, after) != 1;
        !recipes.is_empty()
            || revealed(before, after) > 1
            || has_new_field
            || has_closed
            || has_filled
            || is_signed
            || before.url != after.url
    }

    pub fn is_dead_end(&self) -> bool {
        let wallet = self.stage.wallet();
        !wallet.connected
            || !self.stage.is_on_own_chain()
            || self.stage.page().controls.is_empty()
            || self.needs_reconnecting()
    }

    /// Records where a click that called nothing led.
    fn note_move(&mut self, lead: &Lead, form: &Form, before: &Page, observation: &Observation) -> Verdict {
        let after = &observation.page;
        if self.note_option(lead, before, observation) {
            return Verdict::Moves;
        }
        let mut atlas = self.search.atlas.lock();
        atlas.note_revealed(&form.trigger.control.target, before, after);
        if revealed(before, after) == 0 && revealed(after, before) == 0 && route(&before.url) == route(&after.url) {
            return Verdict::Silent;
        }
        let mut way = form.steps.clone();
        way.push(Step::Click(form.trigger.clone()));
        let clicks = || {
            way.iter().filter_map(|step| if let Step::Click(spot) = step { Some(&spot.control.target) } else { None })
        };
        if clicks().count() <= LONGEST_WAY
            && clicks().filter(|target| **target == form.trigger.control.target).count() <= 3
        {
            atlas.add_view(way, after);
        }
        Verdict::Moves
    }
}

/// How many controls `after` has that `before` lacks.
fn revealed(before: &Page, after: &Page) -> usize {
    after.controls.iter().filter(|control| before.control(&control.target).is_none()).count()
}

/// Menus come first, as they are fields of the forms around them. What leaves the view comes last.
fn lateness(control: &Control) -> u8 {
    let label = control.label.to_lowercase();
    match control.target.role.as_str() {
        "combobox" => 0,
        "tab" => 3,
        _ if control.kind == ControlKind::Link => 4,
        _ if LEAVING_WORDS.iter().any(|word| label.starts_with(word)) || matches!(label.as_str(), "×" | "✕" | "x") => {
            2
        }
        _ => 1,
    }
}
