//! Tries one control, and records what it does.

use std::sync::Arc;

use sungari_model::{Control, ControlKind, DialogKind, Observation, Page};

use super::Lead;
use crate::explorer::{Explorer, Flow, reject};
use crate::page::{Atlas, Effort, Field, Form, Spot, Step, Submission, Verdict, closeness, family, is_way_out, route};

/// Ways longer than this many clicks are mostly circles.
const LONGEST_WAY: usize = 10;
const MOST_REPEATS: usize = 5;

impl Explorer<'_> {
    pub(super) fn try_control(&mut self, lead: &Lead) -> Flow {
        let way = self.search.atlas.lock().views[lead.view].way.clone();
        let known = way.len();
        let mut form = self.fill_near(Form { steps: way, trigger: lead.spot.clone() })?;
        let enabler = self.search.atlas.lock().enablers.get(&family(&lead.spot.control)).cloned();
        form.steps.extend(enabler.map(Step::Enable));
        self.standing = Some(known);
        let outcome = self.try_and_coax(form, known);
        self.standing = None;
        let (form, submission) = outcome?;
        let verdict = match &submission {
            Submission::Clicked { .. }
                if form.trigger.control.kind == ControlKind::Link && self.has_forgotten_wallet() =>
            {
                self.connect_behind_link(lead)?;
                Verdict::Moves
            }
            Submission::Clicked { .. } if self.is_dead_end() => {
                self.search.atlas.lock().dead_ends.insert(form.trigger.control.target.clone());
                self.come_back()?;
                Verdict::Moves
            }
            Submission::Clicked { before, observation, recipes } => {
                // A failed trial run may be only the preview of a dialog that has just opened.
                let is_preview = recipes.iter().all(|&recipe| self.search.book.lock()[recipe].asked == 0)
                    && revealed(before, &observation.page).len() > 1;
                let moved = if recipes.is_empty() || is_preview {
                    self.note_move(lead, &form, before, observation)?
                } else {
                    Verdict::Calls
                };
                if recipes.is_empty() { moved } else { Verdict::Calls }
            }
            Submission::Disabled | Submission::Unreachable if lead.spot.control.enabled => Verdict::Silent,
            Submission::Disabled | Submission::Unreachable => Verdict::Disabled,
        };
        let has_asked = submission.recipes().iter().any(|&recipe| self.search.book.lock()[recipe].asked > 0);
        let mut atlas = self.search.atlas.lock();
        atlas.judge(&lead.key, verdict);
        if has_asked {
            atlas.forget_notices(&form.trigger.control.target);
        }
        drop(atlas);
        submission.recipes().iter().try_for_each(|&recipe| self.learn(recipe))
    }

    fn try_and_coax(&mut self, mut form: Form, known: usize) -> Flow<(Form, Submission)> {
        let submission = self.try_form(&mut form)?;
        let has_open_fields = form.steps[known..].iter().any(|step| matches!(step, Step::Set(..)))
            || form
                .fields()
                .any(|(field, _)| field.is_shown(self.stage.page()) && self.is_near(field, &form.trigger.control));
        if has_open_fields && !has_led_on(&form, &submission) {
            self.coax(form, submission)
        } else {
            Ok((form, submission))
        }
    }

    fn is_near(&self, field: &Field, control: &Control) -> bool {
        let near = Atlas::near(control, &self.search.atlas.lock().fields(self.stage.page()));
        !is_way_out(control) && near.iter().any(|other| other.identity() == field.identity())
    }

    /// Submits a form for a trial, and once more with answers if that opened prompts.
    pub(super) fn try_form(&mut self, form: &mut Form) -> Flow<Submission> {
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

    pub fn is_dead_end(&self) -> bool {
        let is_blank = self.stage.page().controls.is_empty();
        !self.stage.wallet().connected || !self.stage.is_on_own_chain() || is_blank || self.needs_reconnecting()
    }

    fn has_forgotten_wallet(&self) -> bool {
        self.stage.wallet().connected && self.needs_reconnecting()
    }

    /// Where each page of an app connects for itself, that is part of the way to it.
    fn connect_behind_link(&mut self, lead: &Lead) -> Flow {
        let atlas = self.search.atlas.lock();
        let (mut way, entry) = (atlas.views[lead.view].way.clone(), atlas.entry.clone());
        drop(atlas);
        way.push(Step::Click(lead.spot.clone()));
        for spot in entry {
            let page = self.page();
            if let Some(control) = page.control(&spot.control.target).filter(|control| control.enabled) {
                way.push(Step::Click(Arc::new(Spot::new(control, &page))));
                self.click(control)?;
            }
        }
        self.search.atlas.lock().add_view(way, self.stage.page());
        Ok(())
    }

    /// Adds the fields near the trigger, and fills them one by one to see which are no inputs of its own.
    fn fill_near(&mut self, mut form: Form) -> Flow<Form> {
        let (control, fields) = (form.trigger.control.clone(), self.search.atlas.lock().fields(self.stage.page()));
        let mut near = Atlas::near(&control, &fields);
        let is_on_way = |field: &Field| form.fields().any(|(own, _)| own.identity() == field.identity());
        near.retain(|field| !self.is_taken(field, &control) && !is_way_out(&control) && !is_on_way(field));
        // A slider beside an amount mostly just sets that amount.
        near.sort_by_key(|field| field.kind() == ControlKind::Slider);
        let mut filled: Vec<(Arc<Field>, String)> = Vec::new();
        for field in near {
            let text = self.text_for(&field, form.fields().count() + filled.len());
            let before = self.page();
            self.set(&field, &text)?;
            let after = self.page();
            let value = |field: &Field, page: &Page| {
                field.control().and(field.spot()?.find(page)).map(|control| control.value.clone())
            };
            let changes_another = filled.iter().any(|(earlier, _)| value(earlier, &before) != value(earlier, &after));
            let is_filter = revealed(&before, &after).is_empty()
                && revealed(&after, &before).iter().any(|gone| gone.kind == ControlKind::Link);
            let is_search = field.control().is_some_and(|control| control.hints.words.starts_with("search"));
            // A checkbox may be all that opens a dialog.
            let is_opener = field.kind() == ControlKind::Checkbox && is_covered(&before, &after);
            if is_opener {
                let way = form.steps.iter().cloned().chain([Step::Set(field.clone(), text.clone())]);
                self.search.atlas.lock().add_view(way.collect(), &after);
                self.notice();
            }
            if is_opener || is_filter || is_search || (changes_another && !field.is_discrete()) {
                let mut atlas = self.search.atlas.lock();
                atlas.bystanders.insert(field.family());
                let initial = atlas.initial.get(&field.family()).cloned().unwrap_or_default();
                drop(atlas);
                self.set(&field, &initial)?;
            } else if changes_another {
                filled.insert(0, (field, text));
            } else {
                filled.push((field, text));
            }
        }
        filled.into_iter().for_each(|(field, text)| form.add(field, text));
        Ok(form)
    }

    /// Whether a field is nearer to the trigger of a recipe that uses it.
    pub(super) fn is_taken(&self, field: &Field, control: &Control) -> bool {
        let Some(spot) = field.spot() else { return false };
        self.search.book.lock().iter().any(|recipe| {
            let trigger = &recipe.form.trigger;
            let is_nearer = closeness(&trigger.control, &spot.control) > closeness(control, &spot.control);
            is_nearer
                && trigger.find(self.stage.page()).is_some()
                && recipe.form.fields().any(|(own, _)| own.family() == field.family())
        })
    }

    /// Records where a click that called nothing led.
    fn note_move(&mut self, lead: &Lead, form: &Form, before: &Page, observation: &Observation) -> Flow<Verdict> {
        let (control, after) = (&form.trigger.control, &*observation.page);
        if self.note_listed_option(lead, before, after) {
            return Ok(Verdict::Moves);
        }
        let has_moved = route(&before.url) != route(&after.url);
        let (came, gone) = (revealed(before, after), revealed(after, before));
        let is_signed = observation.methods.iter().any(|method| method.contains("sign"));
        if !has_moved && !is_signed && self.note_choice(control, before, observation)? {
            return Ok(Verdict::Moves);
        }
        let mut atlas = self.search.atlas.lock();
        atlas.note_revealed(&control.target, before, after);
        if !has_moved && !is_way_out(control) && came.len() <= 1 && gone.len() <= 1 {
            atlas.note_enabled(&form.trigger, before, after);
        }
        let (new_fields, new_buttons): (Vec<&Control>, Vec<_>) = came.iter().partition(|new| new.kind.is_field());
        if gone.is_empty() && !new_fields.is_empty() && new_fields.iter().all(|field| field.target.index > 0) {
            *atlas.expanders.entry(control.target.clone()).or_default() += 1;
            atlas.row_tools.extend(new_buttons.into_iter().map(family));
        }
        let tabs_differ =
            after.control(&control.target).is_some_and(|tab| tab.target.role == "tab" && tab.value != control.value);
        if came.is_empty() && gone.is_empty() && !has_moved && !tabs_differ && !is_signed {
            return Ok(Verdict::Silent);
        }
        if after.control(&control.target).is_none() && !is_way_out(control) && control.group.is_some() && !has_moved {
            atlas.views[lead.view].confirmer = Some(form.trigger.clone());
        }

        // A button goes with the fields above it. A switch or a link does not, and may even clear them.
        let known = atlas.views[lead.view].way.len();
        let is_fed = |step: &Step| {
            control.target.role == "button"
                && (!lead.spot.control.enabled || step.spot().is_none_or(|field| field.control.path < control.path))
        };
        let mut way: Vec<_> = form
            .steps
            .iter()
            .enumerate()
            .filter(|&(position, step)| position < known || is_fed(step))
            .map(|(_, step)| step.clone())
            .collect();
        way.push(Step::Click(form.trigger.clone()));
        let clicks = || way.iter().filter(|step| matches!(step, Step::Click(_))).filter_map(Step::spot);
        if clicks().count() > LONGEST_WAY
            || clicks().filter(|spot| spot.control.target == control.target).count() > MOST_REPEATS
        {
            return Ok(Verdict::Moves);
        }
        if is_signed && !way.iter().any(|step| matches!(step, Step::Account(_))) {
            atlas.signings.push(way.clone());
        }
        // A count that goes up on a link, as on a cart's, says where the click has put something.
        let counts = |link: &&Control| {
            link.kind == ControlKind::Link
                && before.control(&link.target).is_some_and(|old| old.label < link.label && old.value == link.value)
        };
        let counter =
            after.controls.iter().find(counts).filter(|_| !has_moved).map(|link| Arc::new(Spot::new(link, after)));
        atlas.add_view(way.clone(), after);
        drop(atlas);
        if let Some(link) = counter {
            self.click(&link.control)?;
            way.push(Step::Click(link));
            self.search.atlas.lock().add_view(way, self.stage.page());
        }
        Ok(Verdict::Moves)
    }
}

/// Whether a click called a contract or changed the view, as opposed to being refused.
pub fn has_led_on(form: &Form, submission: &Submission) -> bool {
    let Submission::Clicked { before, observation, recipes } = submission else { return false };
    let (control, after) = (&form.trigger.control, &observation.page);
    let (came, gone) = (revealed(before, after), revealed(after, before));
    // One new button beside a message, or in place of all else, may be only a notice's.
    let is_notice = matches!(came[..], [only] if only.kind == ControlKind::Button)
        && (gone.is_empty() || after.controls.len() == 1);
    let has_changed_view = (!came.is_empty() || !gone.is_empty()) && !is_notice;
    let has_filled = after.controls.iter().any(|field| {
        field.kind.is_field() && before.control(&field.target).is_some_and(|old| old.value != field.value)
    });
    let is_marked = after.controls.iter().any(|other| {
        other.path == control.path && (&other.look, &other.value) != (&control.look, &control.value) && control.enabled
    });
    let has_enabled =
        after.controls.iter().any(|new| new.enabled && before.control(&new.target).is_some_and(|old| !old.enabled));
    let has_asked = observation.methods.iter().any(|method| method.contains("sign") || method.starts_with("wallet_"));
    let has_changed = has_changed_view || has_filled || has_enabled || is_marked;
    !recipes.is_empty() || has_changed || has_asked || before.url != after.url
}

fn is_covered(before: &Page, after: &Page) -> bool {
    revealed(after, before).len() * 4 > before.controls.len() * 3
}

/// The controls that `after` has and `before` lacks.
pub fn revealed<'a>(before: &Page, after: &'a Page) -> Vec<&'a Control> {
    after.controls.iter().filter(|control| before.control(&control.target).is_none()).collect()
}
