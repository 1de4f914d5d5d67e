//! `stale-ui`: the live page still shows what was true before a change, and a reload does not.

use sungari_model::{Action, Kind};

use super::{Experiment, LONG_WAIT, SHORT_WAIT};
use crate::lab::Outcome;
use crate::symptom::Symptom;
use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Transaction,
    /// To another account, after the transaction has made the two differ.
    Switch,
}

impl Experiment<'_, '_> {
    pub(super) fn stale(&mut self, change: Change) -> Outcome<Option<Symptom>> {
        if !self.lab.is_proof && self.stale_after(change, SHORT_WAIT)?.is_none() {
            return Ok(None);
        }
        self.stale_after(change, LONG_WAIT)
    }

    fn stale_after(&mut self, change: Change, seconds: u64) -> Outcome<Option<Symptom>> {
        self.succeed()?;
        let mut unchanged = self.baseline.base.clone();
        if change == Change::Switch {
            self.lab.wait(SHORT_WAIT)?;
            unchanged = self.lab.checkpoint()?;
            let account = self.stranger()?;
            self.lab.act(&Action::SwitchAccount { account })?;
        }
        let live = self.lab.wait(seconds)?;
        self.lab.photograph("live");
        let (history, time) = (self.lab.history(), self.lab.stage.time());

        let (view, seen) = self.find_view(&live.page)?;
        let mut suspects = text::steady(&live);
        if !view.is_close || live.page.text.iter().all(|line| seen.contains(line) && text::has_words(line)) {
            return Ok(None);
        }
        // What a page picks by chance when it loads differs between two reloads.
        let rounds = if seconds == LONG_WAIT { 2 } else { 1 };
        for _ in 0..rounds {
            suspects = &suspects - &text::all(&self.visit(&view, SHORT_WAIT)?);
        }
        self.lab.photograph("reloaded");
        if suspects.is_empty() {
            return Ok(None);
        }
        self.lab.restore(&unchanged)?;
        self.lab.wait(time.saturating_sub(self.lab.stage.time()))?;
        for _ in 0..rounds {
            suspects = &suspects & &text::steady(&self.visit(&view, SHORT_WAIT)?);
        }

        let change = if change == Change::Switch { "an account switch" } else { &self.name };
        Ok(suspects.first().map(|line| {
            let symptom = Symptom::new(
                Kind::StaleUi,
                format!("The page shows old data after {change}"),
                "The page shows what a reload shows.",
                format!("{seconds} s later it still showed {}, which was true only before.", text::quote(line)),
            );
            symptom.claiming(view.claim(line, &[])).after(history)
        }))
    }
}
