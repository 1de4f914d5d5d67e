//! Looks for input that a form's own validation accepts.

use std::collections::{BTreeSet, VecDeque};

use sungari_model::ControlKind;

use crate::explorer::{Explorer, Flow};
use crate::page::values::Sort;
use crate::page::{Form, Submission};

/// Tries for a form that complains, for one whose button stays off, and for one that says nothing at all.
const TRIES: [usize; 3] = [30, 14, 5];

impl Explorer<'_> {
    /// Changes one field at a time. A complaint that is new means that an earlier check has passed, so that change stays.
    pub(super) fn coax(&mut self, first: Form, submission: Submission) -> Flow<(Form, Submission)> {
        let mut complaint = self.complaint(&submission);
        let mut tries = match &submission {
            Submission::Clicked { .. } if complaint.is_empty() => TRIES[2],
            Submission::Clicked { .. } => TRIES[0],
            Submission::Disabled => TRIES[1] + 2 * first.fields().count(),
            // Typing has replaced the control with another, which the survey finds next.
            Submission::Unreachable => 0,
        };
        // Fields that have worked for another control are not what this one lacks.
        let atlas = self.search.atlas.lock();
        if first.fields().all(|(field, _)| atlas.accepted.contains_key(&field.family())) {
            tries = tries.min(2);
        }
        let families: Vec<_> = first.fields().map(|(field, _)| field.family()).collect();
        if atlas.hopeless.contains(&families) {
            tries = tries.min(if complaint.is_empty() { 0 } else { 6 });
        }
        drop(atlas);
        let is_thorough = tries > TRIES[2];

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
            if self.has_led_on(&outcome) {
                return Ok((form, outcome));
            }
            complaint = self.complaint(&outcome);
            if !complaint.is_empty() && !matches!(outcome, Submission::Unreachable) && heard.insert(complaint.clone()) {
                let mut next = self.variations(&form, &complaint);
                // The change may as well have broken an earlier check, so the old ideas keep their turns.
                let mut merged = VecDeque::new();
                while !next.is_empty() || !queue.is_empty() {
                    merged.extend(next.pop_front().into_iter().chain(queue.pop_front()));
                }
                queue = merged;
            }
        }
        // The last try would otherwise pass for the page's own value.
        if tried.len() > 1 {
            self.visit(&first.steps, Some(&first.trigger))?;
        }
        if is_thorough {
            self.search.atlas.lock().hopeless.insert(families);
        }
        Ok((first, submission))
    }

    /// What the page said after a click, without what merely echoes a number.
    fn complaint(&self, submission: &Submission) -> Vec<String> {
        let Submission::Clicked { observation, .. } = submission else { return Vec::new() };
        let said = observation
            .transcript
            .iter()
            .filter(|change| change.came && change.line.chars().filter(|letter| letter.is_alphabetic()).count() > 3);
        said.map(|change| &change.line)
            .chain(observation.dialogs.iter().map(|dialog| &dialog.message))
            .take(4)
            .cloned()
            .collect()
    }

    fn variations(&mut self, form: &Form, complaint: &[String]) -> VecDeque<Form> {
        let page = self.page();
        let others = self.search.atlas.lock().fields(&page);
        // The fields of earlier steps have passed already.
        let open: Vec<_> = form
            .fields()
            .filter(|(field, _)| {
                field
                    .spot()
                    .is_none_or(|spot| spot.find(&page).is_some() || !matches!(***field, crate::page::Field::Input(_)))
            })
            .collect();
        let mut whole = form.clone();
        for (field, _) in open.iter().filter(|(field, _)| field.kind() == ControlKind::Checkbox) {
            whole = whole.with(&form.key(field), "true");
        }
        let mut forms = VecDeque::from([whole.clone()]);
        for field in others
            .iter()
            .filter(|field| !self.is_taken(field, &form.trigger.control))
            .take(12)
            .cloned()
            .collect::<Vec<_>>()
        {
            let text = if field.kind() == ControlKind::Checkbox {
                "true".into()
            } else {
                self.text_for(&field, whole.fields().count())
            };
            whole.add(field, text);
        }
        let base = forms[0].clone();
        forms.push_back(whole);

        let mut changes = Vec::new();
        for (position, (field, text)) in open.iter().enumerate() {
            let label = field.label().to_lowercase();
            let is_named = complaint
                .iter()
                .any(|line| label.split(' ').any(|word| word.len() > 3 && line.to_lowercase().contains(word)));
            // A word is right for most text, and a stated kind is right for its field.
            let is_sure = Sort::of_text(text) == Sort::Text || field.is_discrete();
            let alternatives = self.with_context(|context, _| context.alternatives(field, position, complaint));
            let ranked = alternatives.into_iter().filter(|other| other != text).enumerate();
            changes.extend(ranked.map(|(rank, other)| {
                (
                    (rank + 1)
                        * if is_named {
                            1
                        } else if is_sure {
                            4
                        } else {
                            3
                        },
                    form.key(field),
                    other,
                )
            }));
        }
        changes.sort_by_key(|(rank, ..)| *rank);
        forms.extend(changes.iter().map(|(_, key, text)| base.with(key, text)));
        forms
    }
}
