//! Looks for input that a form's own validation accepts.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use sungari_model::ControlKind;

use super::trial::has_led_on;
use crate::explorer::{Explorer, Flow};
use crate::page::values::Sort;
use crate::page::{Field, Form, Submission};

/// Tries for a form that complains, for one whose button stays off, and for one that says nothing at all.
const TRIES_WITH_COMPLAINT: usize = 36;
const TRIES_WHILE_DISABLED: usize = 14;
const TRIES_IN_SILENCE: usize = 5;

impl Explorer<'_> {
    /// Changes one field at a time. A complaint that is new means that an earlier check has passed, so that change stays.
    pub(super) fn coax(&mut self, first: Form, submission: Submission) -> Flow<(Form, Submission)> {
        let mut complaint = self.complaint(&submission);
        let families: Vec<_> = self.open_fields(&first).iter().map(|(field, _)| field.identity()).collect();
        let mut tries = self.tries_for(&first, &families, &submission, &complaint);
        let is_thorough = tries > TRIES_IN_SILENCE + self.suggested.len();
        let mut heard = BTreeSet::from([complaint.clone()]);
        let mut tried = BTreeSet::from([first.texts()]);
        let mut queue = self.variations(&first, &complaint);
        while tries > 0
            && let Some(mut form) = queue.pop_front()
        {
            if !tried.insert(form.texts()) {
                continue;
            }
            tries -= 1;
            let outcome = self.try_form(&mut form)?;
            if has_led_on(&form, &outcome) {
                return Ok((form, outcome));
            }
            complaint = self.complaint(&outcome);
            if !complaint.is_empty() && heard.insert(complaint.clone()) {
                // The change may as well have broken an earlier check, so the old ideas keep their turns.
                queue = interleave(self.variations(&form, &complaint), queue);
            }
        }
        // The last try would otherwise pass for the page's own value.
        if tried.len() > 1 {
            self.approach(&first)?;
        }
        if is_thorough {
            self.search.atlas.lock().hopeless.insert(families);
        }
        Ok((first, submission))
    }

    fn tries_for(&self, form: &Form, families: &[String], submission: &Submission, complaint: &[String]) -> usize {
        let tries = match submission {
            Submission::Disabled if families.is_empty() => return 0,
            Submission::Clicked { .. } if !complaint.is_empty() => TRIES_WITH_COMPLAINT,
            Submission::Clicked { .. } if form.trigger.control.target.role == "button" => TRIES_IN_SILENCE,
            Submission::Disabled => TRIES_WHILE_DISABLED + 2 * families.len(),
            // Typing has replaced the control with another, which the survey finds next.
            _ => return 0,
        };
        let atlas = self.search.atlas.lock();
        // Fields that have worked for another control, or have been through all this, are hardly what this one lacks.
        let is_spent =
            atlas.hopeless.contains(families) || families.iter().all(|family| atlas.accepted.contains_key(family));
        if is_spent { tries.min(self.suggested.len() + if complaint.is_empty() { 2 } else { 6 }) } else { tries }
    }

    /// What the page said after a click, and which fields it flagged.
    fn complaint(&self, submission: &Submission) -> Vec<String> {
        let flagged =
            self.stage.page().controls.iter().filter(|control| control.hints.is_flagged).map(|control| &control.label);
        let Submission::Clicked { observation, .. } = submission else { return flagged.cloned().collect() };
        let is_sentence = |line: &&String| line.chars().filter(|letter| letter.is_alphabetic()).count() > 3;
        let said =
            observation.transcript.iter().filter(|change| change.came).map(|change| &change.line).filter(is_sentence);
        let alerts = observation
            .dialogs
            .iter()
            .filter(|dialog| dialog.kind == sungari_model::DialogKind::Alert)
            .map(|dialog| &dialog.message);
        said.chain(alerts).take(4).chain(flagged).cloned().collect()
    }

    /// The fields of earlier steps have passed already, and one that is switched off has no say.
    fn open_fields(&self, form: &Form) -> Vec<(Arc<Field>, String)> {
        let page = self.stage.page();
        let is_off =
            |field: &Field| matches!(field, Field::Input(spot) if spot.find(page).is_some_and(|own| !own.enabled));
        let open = form.fields().filter(|(field, _)| field.is_shown(page) && !is_off(field));
        open.map(|(field, text)| (field.clone(), text.to_owned())).collect()
    }

    fn variations(&mut self, form: &Form, complaint: &[String]) -> VecDeque<Form> {
        let (page, open) = (self.page(), self.open_fields(form));
        let is_flagged = |field: &Field| {
            field.spot().and_then(|spot| spot.find(&page)).is_some_and(|control| control.hints.is_flagged)
        };
        let has_flags = open.iter().any(|(field, _)| is_flagged(field));
        let boxes =
            open.iter().filter(|(field, _)| field.kind() == ControlKind::Checkbox && (!has_flags || is_flagged(field)));
        let base = boxes.fold(form.clone(), |base, (field, _)| base.with(&form.key(field), "true"));

        let mut forms: VecDeque<_> = self.typed_before().into_iter().map(|texts| retyped(form, &open, texts)).collect();
        forms.push_back(base.clone());
        let mut changes = Vec::new();
        let mut worded = base.clone();
        for (position, (field, text)) in open.iter().enumerate() {
            if Sort::of(field).is_none() && (!has_flags || is_flagged(field)) {
                worded = worded.with(
                    &form.key(field),
                    &self.with_context(|context, _| context.example(field, Sort::Text, position)),
                );
            }
            let label = field.label().to_lowercase();
            let is_named = complaint
                .iter()
                .any(|line| label.split(' ').any(|word| word.len() > 3 && line.to_lowercase().contains(word)));
            // A word is right for most text, and any option for most choices.
            let lateness = match () {
                () if is_flagged(field) => 1,
                () if has_flags => 12,
                () if is_named => 1,
                () if Sort::of_text(text) == Sort::Text
                    || field.is_discrete()
                    || field.kind() == ControlKind::Slider =>
                {
                    6
                }
                () => 3,
            };
            let alternatives = self.with_context(|context, _| context.alternatives(field, position, complaint));
            let ranked = alternatives.into_iter().filter(|other| other != text).zip(1..);
            changes.extend(ranked.map(|(other, rank)| (rank * lateness, form.key(field), other)));
        }
        forms.push_back(worded);
        changes.sort_by_key(|(rank, ..)| *rank);
        forms.extend(changes.iter().map(|(_, key, text)| base.with(key, text)));

        // A field that it needs may stand further off.
        let mut whole = base;
        let others = self.search.atlas.lock().fields(&page);
        for field in others
            .into_iter()
            .filter(|field| !field.is_discrete() && !self.is_taken(field, &form.trigger.control))
            .take(12)
            .collect::<Vec<_>>()
        {
            let text = self.text_for(&field, whole.fields().count());
            whole.add(field, text);
        }
        forms.insert(forms.len().min(4), whole);
        forms
    }
}

/// The form with earlier texts in its fields: each field takes the next text of its own sort.
fn retyped(form: &Form, open: &[(Arc<Field>, String)], mut texts: Vec<String>) -> Form {
    open.iter().filter(|(field, _)| !field.is_discrete()).fold(form.clone(), |retyped, (field, _)| {
        let is_fitting = |text: &String| Sort::of(field).is_none_or(|sort| sort == Sort::of_text(text));
        let fitting =
            if Sort::of(field).is_some() { texts.iter().position(is_fitting) } else { texts.len().checked_sub(1) };
        fitting.map_or(retyped.clone(), |index| retyped.with(&form.key(field), &texts.remove(index)))
    })
}

fn interleave(mut first: VecDeque<Form>, mut second: VecDeque<Form>) -> VecDeque<Form> {
    let mut merged = VecDeque::new();
    while !first.is_empty() || !second.is_empty() {
        merged.extend([first.pop_front(), first.pop_front(), second.pop_front()].into_iter().flatten());
    }
    merged
}
