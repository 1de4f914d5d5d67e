//! Types what people type: `amount-mismatch`, `page-only-guard` and `ignored-input`. The passive rules see the rest.

use std::sync::Arc;

use alloy_primitives::{Address, U256};
use sungari_model::{Action, Claim, Control, ControlKind, Fate, Kind, Target, Trace};

use super::amounts::{self, Slot};
use super::{Experiment, number};
use crate::calls;
use crate::lab::Outcome;
use crate::symptom::Symptom;

const MOST_FIELDS: usize = 4;
/// In a long form each text costs many actions, and the later fields get no junk.
const JUNK_BUDGET: usize = 150;
const JUNK: [&str; 7] = ["abc", "", "0", " 1 ", ".5", "١٢", "0.0000000000000000001"];

/// One field of the steps, and the actions around it.
struct Field<'a> {
    before: &'a [Action],
    target: &'a Target,
    after: &'a [Action],
}

/// What the page made of one text.
struct Reading {
    trace: Arc<Trace>,
    /// What the field held after the typing, and after the trigger.
    shown: [String; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Fresh,
    /// On the page as the last text left it, which saves a load.
    Live,
}

impl Experiment<'_, '_> {
    pub(super) fn typing(&mut self) -> Outcome<Vec<Symptom>> {
        let (lead, mut symptoms) = (self.steps.lead, Vec::new());
        let fields = lead.iter().enumerate().filter_map(|(index, action)| match action {
            Action::Fill { target, .. } if target.role == "slider" => None,
            Action::Fill { target, text } if number::is_positive(text) || text.parse::<Address>().is_ok() => {
                Some((Field { before: &lead[..index], target, after: &lead[index + 1..] }, text))
            }
            _ => None,
        });
        for (field, text) in fields.take(MOST_FIELDS) {
            if number::is_positive(text) {
                symptoms.extend(self.type_numbers(&field, text)?);
            } else {
                let swap = |it: char| if it.is_lowercase() { it.to_ascii_uppercase() } else { it.to_ascii_lowercase() };
                let wrong_case: String =
                    text.chars().enumerate().map(|(i, it)| if i % 3 == 2 { swap(it) } else { it }).collect();
                self.read(&field, &wrong_case, Start::Fresh)?;
                self.read(&field, "abc", Start::Live)?;
            }
        }
        symptoms.extend(self.ignored_input()?);
        Ok(symptoms)
    }

    fn type_numbers(&mut self, field: &Field, own: &str) -> Outcome<Vec<Symptom>> {
        let mut symptoms = Vec::new();
        if let Some(slot) = self.find_slot(field, own)? {
            // A page that a rejection leaves stuck would seem to refuse everything.
            let start = if self.read(field, own, Start::Live)?.is_some() { Start::Live } else { Start::Fresh };
            let mismatch = match self.wrong_decimals(field, own, slot) {
                None => self.misread(field, slot, start)?,
                wrong => wrong,
            };
            symptoms.extend(mismatch);
            symptoms.extend(self.page_only_guard(field, own, slot)?);
        }
        for (index, text) in JUNK.iter().enumerate() {
            if self.lab.is_proof || self.lab.actions > JUNK_BUDGET {
                break;
            }
            self.read(field, text, if index == 0 { Start::Fresh } else { Start::Live })?;
        }
        Ok(symptoms)
    }

    fn find_slot(&mut self, field: &Field, own: &str) -> Outcome<Option<Slot>> {
        let mut known = vec![(own.to_owned(), self.baseline.trace.clone())];
        for text in [number::percent(own, 50), Some("1".to_owned()), Some("2".to_owned())].into_iter().flatten() {
            if known.iter().any(|(other, _)| *other == text) {
                continue;
            }
            let Some(Reading { trace, .. }) = self.read(field, &text, Start::Fresh)? else { continue };
            let slot = known.iter().find_map(|(other, theirs)| Slot::find((&text, &trace.call), (other, &theirs.call)));
            if slot.is_some() {
                return Ok(slot);
            }
            known.push((text, trace));
        }
        Ok(None)
    }

    fn misread(&mut self, field: &Field, slot: Slot, start: Start) -> Outcome<Option<Symptom>> {
        let function = self.lab.judge.function(&self.baseline.trace.call.data);
        let may_be_signed = slot.word.is_some()
            && function.is_none_or(|it| it.signature().split(['(', ',']).skip(1).any(|ty| ty.starts_with("int")));
        let judge = |text: &str, reading: Option<Reading>| {
            let Reading { trace, shown } = reading?;
            let amount = slot.misreading(text, &trace.call, may_be_signed)?;
            (!shown.iter().any(|shown| slot.holds(shown, &trace.call))).then_some((amount, trace))
        };
        for text in amounts::traps() {
            // A live page may have kept an earlier amount.
            if judge(text, self.read(field, text, start)?).is_some()
                && let Some((amount, trace)) = judge(text, self.read(field, text, Start::Fresh)?)
            {
                self.lab.photograph("typed");
                let symptom = Symptom::new(
                    Kind::AmountMismatch,
                    format!("{} is sent with another amount than was typed", self.name),
                    "The page sends the amount that was typed, or refuses it.",
                    format!("{text:?} in {} became {amount}.", field.target),
                );
                let claim = Claim::Amount { field: field.target.clone(), word: slot.word, decimals: slot.decimals };
                return Ok(Some(symptom.claiming(claim).about(&trace).after(self.lab.history())));
            }
        }
        Ok(None)
    }

    /// The amount is of a token, and has the decimals of ether or of another token.
    fn wrong_decimals(&self, field: &Field, own: &str, slot: Slot) -> Option<Symptom> {
        let (trace, stage) = (&self.baseline.trace, &*self.lab.stage);
        let amount = slot.read(&trace.call).filter(|_| slot.word.is_some() && slot.holds(own, &trace.call))?;
        let frames = trace.frames.iter().filter(|frame| calls::token_amount(&frame.input) == Some(amount));
        let theirs: Vec<_> = frames.filter_map(|frame| calls::decimals(stage, frame.address)).collect();
        let right = *theirs.first().filter(|_| !theirs.contains(&slot.decimals))?;
        let is_borrowed = |token| slot.decimals > 0 && calls::decimals(stage, token) == Some(slot.decimals);
        (slot.decimals == 18 || stage.state().contracts().into_iter().any(is_borrowed)).then(|| {
            let symptom = Symptom::new(
                Kind::AmountMismatch,
                format!("{} is sent with the wrong number of decimals", self.name),
                format!("The amount has the token's {right} decimals."),
                format!(
                    "It has {}, so {own:?} in {} became {}.",
                    slot.decimals,
                    field.target,
                    number::unscale(amount, right)
                ),
            );
            let claim = Claim::Amount { field: field.target.clone(), word: slot.word, decimals: right };
            symptom.claiming(claim).after(self.baseline.ok.history.clone())
        })
    }

    fn page_only_guard(&mut self, field: &Field, own: &str, slot: Slot) -> Outcome<Option<Symptom>> {
        let call = &self.baseline.trace.clone().call;
        let Some(amount) = slot.read(call).filter(|_| slot.holds(own, call) && call.selector() != Some(calls::APPROVE))
        else {
            return Ok(None);
        };
        let amount = amount.saturating_mul(U256::from(100));
        let text = number::unscale(amount, slot.decimals);
        self.rewind()?;
        let trace = calls::simulate(self.lab.stage, &slot.with(call, amount));
        if !trace.succeeded() || self.read(field, &text, Start::Fresh)?.is_some() {
            return Ok(None);
        }
        let symptom = Symptom::new(
            Kind::PageOnlyGuard,
            format!("Only the page limits the amount of {}", self.name),
            "The contract refuses what the page refuses.",
            format!("The page sent nothing for {text:?} in {}, and the contract accepts that amount.", field.target),
        );
        Ok(Some(symptom.about(&Arc::new(trace)).after(self.lab.history())))
    }

    fn ignored_input(&mut self) -> Outcome<Option<Symptom>> {
        let (page, lead) = (self.baseline.ok.before.clone(), self.steps.lead);
        let trigger = self.steps.trigger.last().and_then(|action| page.control(action.target()?));
        let Some(form) = trigger.and_then(|trigger| trigger.group) else { return Ok(None) };
        let controls: Vec<_> = page.controls.iter().filter(|control| control.group == Some(form)).collect();
        // With a second button, the field may be that one's.
        if controls.iter().filter(|control| control.kind == ControlKind::Button).count() != 1 {
            return Ok(None);
        }
        for control in controls.into_iter().filter(|control| control.enabled && wants_number(control)).take(MOST_FIELDS)
        {
            let (field, mut is_ignored) = (Field { before: lead, target: &control.target, after: &[] }, true);
            for text in ["3", "70"] {
                is_ignored = is_ignored
                    && self.read(&field, text, Start::Fresh)?.is_some_and(|reading| {
                        reading.trace.call == self.baseline.trace.call && reading.shown.iter().all(|it| it == text)
                    });
            }
            if is_ignored {
                let symptom = Symptom::new(
                    Kind::IgnoredInput,
                    format!("A field changes nothing in {}", self.name),
                    "Each number in the form reaches the transaction.",
                    format!("The call was the same with 3 and with 70 in {}.", control.target),
                );
                return Ok(Some(symptom.after(self.lab.history())));
            }
        }
        Ok(None)
    }

    /// Plays the steps with this text in the field, and rejects the transaction. None if the page tried none.
    fn read(&mut self, field: &Field, text: &str, start: Start) -> Outcome<Option<Reading>> {
        // The transactions before the last are mined, and must be undone.
        if start == Start::Fresh || self.baseline.ok.mined() > 1 || !self.lab.page().usable(field.target) {
            self.rewind()?;
            self.lab.play(field.before)?;
        }
        self.lab.act(&Action::Fill { target: field.target.clone(), text: text.to_owned() })?;
        let mut shown = [self.content(field), String::new()];
        for action in field.after {
            if self.lab.can(action) {
                self.lab.act(action)?;
            }
        }
        let mut trigger = self.trigger(Fate::Rejected);
        if let Some(Action::Click { target }) = trigger.last_mut()
            && let Some(renamed) = self.renamed(target, text)
        {
            *target = renamed;
        }
        if !trigger.iter().all(|action| self.lab.can(action)) {
            return Ok(None);
        }
        let executions = self.lab.play(&trigger)?.executions;
        shown[1] = Some(self.content(field)).filter(|content| !content.is_empty()).unwrap_or_else(|| shown[0].clone());
        let own = &self.baseline.trace.call;
        let attempt = executions.into_iter().rfind(|execution| {
            calls::is_same_function(&execution.trace.call, own)
                && (calls::is_sent(execution) || !execution.trace.succeeded())
        });
        Ok(attempt.map(|execution| Reading { trace: execution.trace, shown }))
    }

    /// A button that repeats the text, as in "Sell -1 tokens", has another name than it has with a plain number.
    fn renamed(&self, button: &Target, text: &str) -> Option<Target> {
        let (page, own) = (self.lab.page(), self.baseline.ok.before.control(button)?);
        let control = page.controls.iter().find(|control| control.path == own.path && control.label.contains(text))?;
        (!text.is_empty() && page.control(button).is_none()).then(|| control.target.clone())
    }

    fn content(&self, field: &Field) -> String {
        self.lab.page().control(field.target).map(|control| control.value.clone()).unwrap_or_default()
    }
}

fn wants_number(control: &Control) -> bool {
    control.kind == ControlKind::Number
        || control.hints.words.split(' ').any(|word| matches!(word, "decimal" | "numeric"))
}
