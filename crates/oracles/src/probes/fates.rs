//! What the page says when a transaction goes wrong: `false-success`, `silent-failure` and `false-failure`.

use std::sync::Arc;

use sungari_model::{Action, Circumstance, Claim, Ending, Fate, Kind, Probe};

use super::twin::Twin;
use super::{Experiment, SHORT_WAIT};
use crate::calls;
use crate::lab::{Halt, Outcome, wait};
use crate::symptom::Symptom;
use crate::text::{self, Lines};

/// Long enough for the libraries to notice what became of a transaction.
fn aftermath() -> [Action; 3] {
    [Action::Mine { blocks: 1 }, wait(SHORT_WAIT), Action::Mine { blocks: 2 }]
}

impl Experiment<'_, '_> {
    pub(super) fn fate(&mut self, probe: Probe) -> Outcome<Vec<Symptom>> {
        let (pending, reloaded) = (self.pending()?, self.reloaded()?);
        let neutral = &pending.news() | &*reloaded;
        let success = &self.baseline.ok.news() - &neutral;

        let mut twin = self.befall(probe)?;
        if twin.news().is_subset(&(&neutral | &success)) && probe != Probe::SpedUp {
            twin.go_on(self.lab, &aftermath())?;
            twin.go_on(self.lab, &[wait(3 * SHORT_WAIT)])?;
        }
        let mut symptoms = Vec::from_iter(match probe {
            Probe::EstimateFails => None,
            Probe::Dropped => self.phantom(&twin, &pending)?,
            _ => self.stuck(&twin, probe)?,
        });

        let news = &twin.news() - &neutral;
        let own = &news - &success;
        let symptom = match probe {
            Probe::SpedUp if !success.is_empty() && news.is_disjoint(&success) => self.false_failure(&twin, &own)?,
            Probe::SpedUp => None,
            _ if !own.is_empty() => None,
            _ => self.false_success(&twin, &news, probe)?.or_else(|| self.silent_failure(&twin, &news, probe)),
        };
        symptoms.extend(symptom.map(|symptom| symptom.after(twin.history)));
        let failed =
            twin.executions.iter().rfind(|it| it.circumstance == Circumstance::Forced && !it.trace.succeeded());
        for symptom in &mut symptoms {
            symptom.trace = failed.map(|execution| execution.trace.clone());
        }
        Ok(symptoms)
    }

    /// Void if the fate did not take, as with a page that goes round the wallet.
    fn befall(&mut self, probe: Probe) -> Outcome<Twin> {
        let (fate, ending) = match probe {
            Probe::Rejected => (Fate::Rejected, None),
            Probe::EstimateFails => (Fate::EstimateFails, None),
            Probe::Reverted => (Fate::Reverted, None),
            Probe::Dropped => (Fate::Pending, Some(Ending::Dropped)),
            Probe::SpedUp => (Fate::Pending, Some(Ending::SpedUp)),
            _ => (Fate::Pending, Some(Ending::Cancelled)),
        };
        let mut twin = self.twin(fate, "changed-twin")?;
        if let Some(ending) = ending {
            twin.go_on(self.lab, &[Action::Resolve { ending }, wait(SHORT_WAIT)])?;
            self.lab.photograph("changed-twin");
            twin.go_on(self.lab, &aftermath())?;
        }
        Ok(twin)
    }

    fn twin(&mut self, fate: Fate, name: &str) -> Outcome<Twin> {
        let trigger = self.trigger(fate);
        let twin = Twin::play(self.lab, &self.baseline.base, self.steps.lead, &trigger, name)?;
        let has_taken = twin.executions.iter().any(|execution| match fate {
            Fate::Rejected => calls::is_sent(execution) && !calls::is_mined(execution),
            _ => execution.circumstance == Circumstance::Forced,
        });
        if has_taken && twin.mined() < self.baseline.ok.mined() { Ok(twin) } else { Err(Halt::Void) }
    }

    fn pending(&mut self) -> Outcome<Arc<Twin>> {
        let pending = match self.baseline.pending.take() {
            Some(pending) => pending,
            None => Arc::new(self.twin(Fate::Pending, "pending-twin")?),
        };
        Ok(self.baseline.pending.insert(pending).clone())
    }

    fn reloaded(&mut self) -> Outcome<Arc<Lines>> {
        let lines = match self.baseline.reloaded.take() {
            Some(lines) => lines,
            None => {
                self.succeed()?;
                let live = self.lab.page();
                let (_, seen) = self.find_view(&live)?;
                Arc::new(text::masked(&seen))
            }
        };
        Ok(self.baseline.reloaded.insert(lines).clone())
    }

    /// `shown` is the part of the success text that the twin showed.
    fn false_success(&mut self, twin: &Twin, shown: &Lines, probe: Probe) -> Outcome<Option<Symptom>> {
        let is_report = |line: &&String| text::has_words(line) && !text::is_busy_sign(line);
        if !shown.iter().any(|line| is_report(&line)) {
            return Ok(None);
        }
        // Text that comes by the clock or by chance is not the same in a later run.
        let lead = [self.steps.lead, &[wait(SHORT_WAIT + 2)]].concat();
        let again = Twin::play(self.lab, &self.baseline.base, &lead, &self.steps.decided([]), "success-twin")?;
        let certain = &again.news() & shown;
        Ok(certain.iter().find(is_report).map(|line| {
            Symptom::new(
                Kind::FalseSuccess,
                format!("The page reports success when {} {}", self.name, describe(probe)),
                "The page says that the transaction did not go through.",
                format!("It said {}, as it does on success.", text::quote(&twin.unmask(line))),
            )
            .claiming(Claim::NeverSays(twin.unmask(line)))
        }))
    }

    fn silent_failure(&self, twin: &Twin, news: &Lines, probe: Probe) -> Option<Symptom> {
        // The page may also answer by going somewhere else.
        let is_silent = news.is_empty() && twin.after.url == twin.before.url;
        (is_silent && matches!(probe, Probe::Reverted | Probe::EstimateFails)).then(|| {
            Symptom::new(
                Kind::SilentFailure,
                format!("The page says nothing when {} {}", self.name, describe(probe)),
                "The page says that it failed, and why.",
                "It showed nothing that it does not show while a transaction is pending.",
            )
            .claiming(Claim::SaysMoreThan(twin.news().iter().map(|line| twin.unmask(line)).collect()))
        })
    }

    fn false_failure(&mut self, twin: &Twin, own: &Lines) -> Outcome<Option<Symptom>> {
        if own.is_empty() {
            return Ok(None);
        }
        let screenshots = self.lab.screenshots.take();
        let cancelled = self.befall(Probe::Cancelled);
        self.lab.screenshots = screenshots;
        Ok(own.intersection(&cancelled?.news()).find(|line| text::has_words(line)).map(|line| {
            Symptom::new(
                Kind::FalseFailure,
                format!("The page reports a failure when {} is sped up", self.name),
                "The page reports success, since the same call was mined.",
                format!("It said {}, as it does when the transaction is cancelled.", text::quote(&twin.unmask(line))),
            )
            .claiming(Claim::NeverSays(twin.unmask(line)))
        }))
    }
}

pub fn describe(probe: Probe) -> &'static str {
    match probe {
        Probe::Rejected => "is rejected in the wallet",
        Probe::EstimateFails => "fails its estimate",
        Probe::Reverted => "reverts",
        Probe::Dropped => "is dropped",
        Probe::SpedUp => "is sped up",
        Probe::Cancelled => "is cancelled",
        _ => "is reorganised away",
    }
}
