//! `max-fails`.

use sungari_model::{Action, ControlKind, Execution, Kind, Observation, Page, Target};

use super::{Experiment, number};
use crate::calls;
use crate::lab::Outcome;
use crate::symptom::Symptom;

const MOST_BUTTONS: usize = 4;
/// How many levels above a field its own buttons may branch off.
const REACH: usize = 3;

impl Experiment<'_, '_> {
    pub(super) fn maximum(&mut self) -> Outcome<Option<Symptom>> {
        let lead = self.steps.lead;
        for (index, action) in lead.iter().enumerate() {
            let Action::Fill { target: field, text } = action else { continue };
            if !number::is_positive(text) {
                continue;
            }
            self.rewind()?;
            let page = self.lab.play(&lead[..index])?.page;
            for button in self.buttons_near(&page, field) {
                if let Some(symptom) = self.try_button(index, field, button)? {
                    return Ok(Some(symptom));
                }
            }
        }
        Ok(None)
    }

    fn buttons_near<'page>(&self, page: &'page Page, field: &Target) -> Vec<&'page Target> {
        let Some(field) = page.control(field) else { return Vec::new() };
        let is_step = |target| self.steps.lead.iter().chain(self.steps.trigger).any(|it| it.target() == Some(target));
        let buttons =
            page.controls.iter().filter(|it| it.kind == ControlKind::Button && it.enabled && !is_step(&it.target));
        let distance =
            |path: &[u32]| field.path.len() - field.path.iter().zip(path).take_while(|(a, b)| a == b).count();
        let mut near: Vec<_> = buttons.map(|button| (distance(&button.path), &button.target)).collect();
        near.sort_by_key(|(distance, _)| *distance);
        let nearest = near.first().map_or(0, |(distance, _)| REACH.min(*distance));
        near.into_iter().filter(|(distance, _)| *distance <= nearest).take(MOST_BUTTONS).map(|(_, it)| it).collect()
    }

    /// Clicks the button in place of the typing at `index`.
    fn try_button(&mut self, index: usize, field: &Target, button: &Target) -> Outcome<Option<Symptom>> {
        let content = |page: &Page| page.control(field).map(|control| control.value.clone()).unwrap_or_default();
        let (before, after) = (&self.steps.lead[..index], &self.steps.lead[index + 1..]);
        let rest = [after, &self.steps.decided([])].concat();
        self.rewind()?;
        let empty = content(&self.lab.play(before)?.page);
        let click = self.lab.act(&Action::Click { target: button.clone() })?;
        let most = content(&click.page);
        let is_filled = most != empty && !click.executions.iter().any(calls::is_sent);
        let Some(less) = number::percent(&most, 99).filter(|_| is_filled) else { return Ok(None) };

        let executions = self.lab.play(&rest)?.executions;
        let own = self.baseline.trace.clone();
        let last = executions.iter().rfind(|execution| calls::is_same_function(&execution.trace.call, &own.call));
        let has_failed = |it: &&Execution| !it.trace.succeeded() || (calls::is_sent(it) && !calls::is_mined(it));
        let Some(failed) = last.filter(has_failed) else { return Ok(None) };
        self.lab.photograph("maximum");
        let history = self.lab.history();

        self.rewind()?;
        self.lab.play(before)?;
        self.lab.act(&Action::Fill { target: field.clone(), text: less.clone() })?;
        let Observation { executions, .. } = self.lab.play(&rest)?;
        let symptom = Symptom::new(
            Kind::MaxFails,
            format!("{} fails with the amount that the page fills in", self.name),
            format!("The amount from {button} can be sent."),
            format!("It filled in {most}, which failed, and {less} succeeded."),
        );
        let is_own = |it: &Execution| calls::is_mined(it) && calls::is_same_function(&it.trace.call, &own.call);
        Ok(executions.iter().any(is_own).then(|| symptom.about(&failed.trace).after(history)))
    }
}
