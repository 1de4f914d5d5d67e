//! `stuck-ui`. The claim is that something can no longer be done, so this tries to do it.

use sungari_model::{Action, Claim, ControlKind, Execution, Fate, Kind, Probe, Purpose};

use super::fates::describe;
use super::twin::Twin;
use super::{Experiment, LONG_WAIT, SHORT_WAIT};
use crate::calls;
use crate::lab::{Outcome, wait};
use crate::symptom::Symptom;

const MOST_NEW_BUTTONS: usize = 3;

impl Experiment<'_, '_> {
    /// The lab must be where the twin ended.
    pub(super) fn stuck(&mut self, twin: &Twin, probe: Probe) -> Outcome<Option<Symptom>> {
        if self.can_retry()? {
            return Ok(None);
        }
        // A page that gives up after so many polls, and not at a time, needs its timers run one by one.
        let seconds = if self.lab.is_proof { 3 * LONG_WAIT } else { 2 * SHORT_WAIT };
        let patience = [Action::Mine { blocks: 60 }, Action::Jump { seconds: 900 }, wait(seconds)];
        self.lab.play(&patience)?;
        if self.can_retry()? {
            return Ok(None);
        }
        self.lab.photograph("stuck");
        if self.can_get_out(twin)? {
            return Ok(None);
        }
        self.lab.play(&[Action::Reload, wait(SHORT_WAIT)])?;
        let symptom = Symptom::new(
            Kind::StuckUi,
            format!("The page is stuck after {} {}", self.name, describe(probe)),
            "The user can try again.",
            "The same steps sent nothing, even 15 minutes and 60 blocks later. After a reload they worked.",
        );
        let [_, without_clicks, with_clicks] = self.retries();
        let again = if with_clicks == without_clicks { Vec::new() } else { with_clicks };
        let claim = Claim::CanRetry([patience.to_vec(), without_clicks, again].concat());
        Ok(self.can_retry()?.then(|| symptom.claiming(claim).after(twin.history.clone())))
    }

    /// Tries what may close a message or start over.
    fn can_get_out(&mut self, twin: &Twin) -> Outcome<bool> {
        let page = self.lab.page();
        let is_new = |target| !twin.before.usable(target);
        let buttons =
            page.controls.iter().filter(|it| it.kind == ControlKind::Button && it.enabled && is_new(&it.target));
        let clicks = buttons.take(MOST_NEW_BUTTONS).map(|button| Action::Click { target: button.target.clone() });
        for action in clicks.chain([Action::Press { target: None, key: "Escape".to_owned() }]) {
            if self.asks(&[action])? || self.can_retry()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn can_retry(&mut self) -> Outcome<bool> {
        let [trigger, without_clicks, with_clicks] = self.retries();
        Ok(self.asks(&trigger)? || self.asks(&without_clicks)? || self.asks(&with_clicks)?)
    }

    /// A click in the steps may close what it opened the first time, so they are also tried without their clicks.
    fn retries(&self) -> [Vec<Action>; 3] {
        let trigger = self.steps.decided([]);
        let lead = self.steps.lead.iter().filter(|action| !matches!(action, Action::Open { .. } | Action::Reload));
        let fields = lead.clone().filter(|action| !matches!(action, Action::Click { .. }));
        [trigger.clone(), fields.chain(&trigger).cloned().collect(), lead.chain(&trigger).cloned().collect()]
    }

    /// Whether the actions make the page try a transaction, which is then rejected.
    fn asks(&mut self, actions: &[Action]) -> Outcome<bool> {
        for action in actions {
            if !self.lab.can(action) {
                continue;
            }
            let observation = self.lab.play([&Action::Decide { fate: Fate::Rejected }, action])?;
            let is_attempt = |execution: &Execution| {
                execution.purpose != Purpose::Call
                    || calls::is_same_function(&execution.trace.call, &self.baseline.trace.call)
            };
            let is_signing = |method: &String| method.to_lowercase().contains("sign");
            if observation.executions.iter().any(is_attempt) || observation.methods.iter().any(is_signing) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
