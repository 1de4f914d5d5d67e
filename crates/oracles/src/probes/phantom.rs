//! `phantom-state`: the page shows the effect of a transaction that is not on the chain.

use sungari_model::{Action, Ending, Kind, Probe};

use super::fates::describe;
use super::twin::Twin;
use super::{Experiment, LONG_WAIT, SHORT_WAIT};
use crate::lab::{Outcome, wait};
use crate::symptom::Symptom;
use crate::text::{self, Lines};

const EXPECTED: &str = "The page shows what is on the chain.";

impl Experiment<'_, '_> {
    pub(super) fn reorganised(&mut self) -> Outcome<Option<Symptom>> {
        self.succeed()?;
        self.lab.play(&[wait(SHORT_WAIT), Action::Resolve { ending: Ending::Reorganised }, wait(SHORT_WAIT)])?;
        self.remembered(Probe::Reorganised)
    }

    /// The lab must be where the dropped twin ended.
    pub(super) fn phantom(&mut self, dropped: &Twin, pending: &Twin) -> Outcome<Option<Symptom>> {
        let ok = self.baseline.ok.clone();
        let is_effect = |line: &&String| {
            [&ok.after, &dropped.after].iter().all(|page| page.text.contains(line)) && !ok.before.text.contains(line)
        };
        let effects: Lines = pending.after.text.iter().filter(is_effect).cloned().collect();
        let is_marked = !text::masked(&pending.after.text).is_subset(&text::masked(&ok.after.text));
        if effects.is_empty() || is_marked {
            return self.remembered(Probe::Dropped);
        }

        // The effect is real if a reload shows it with the transaction, and not without.
        let live = self.lab.wait(LONG_WAIT)?;
        self.lab.photograph("live");
        let history = self.lab.history();
        let (view, _) = self.find_view(&live.page)?;
        let without = self.visit_clean(&view)?.page;
        self.succeed()?;
        let with = self.visit_clean(&view)?.page;
        let is_phantom =
            |line: &&String| live.page.text.contains(line) && with.text.contains(line) && !without.text.contains(line);
        Ok(effects.iter().find(is_phantom).filter(|_| view.is_close).map(|line| {
            let happened = format!("It showed {} as final while pending, and long after.", text::quote(line));
            let symptom = Symptom::new(Kind::PhantomState, self.phantom_title(Probe::Dropped), EXPECTED, happened);
            symptom.claiming(view.claim(line, &self.clean_entry())).after(history)
        }))
    }

    /// Compares a reload with a clean profile, on a chain that has lost the transaction.
    fn remembered(&mut self, probe: Probe) -> Outcome<Option<Symptom>> {
        let live = self.lab.page();
        let (view, _) = self.find_view(&live)?;
        let lost = self.lab.checkpoint()?;
        let own = text::steady(&self.visit(&view, SHORT_WAIT)?);
        let clean = text::all(&self.visit_clean(&view)?);
        if own.is_subset(&clean) {
            return Ok(None);
        }
        self.lab.photograph("clean-profile");

        self.succeed()?;
        let effect = text::all(&self.visit_clean(&view)?);
        // Other numbers in the line may come from the chain, and so be right.
        let masked_effect = &text::masked(&effect) - &text::masked(&clean);
        let is_phantom = |line: &String| {
            !clean.contains(line) && (effect.contains(line) || masked_effect.contains(&text::mask(line)))
        };
        if !own.iter().any(is_phantom) {
            return Ok(None);
        }

        self.lab.restore(&lost)?;
        self.lab.play(&[Action::Mine { blocks: 20 }, wait(LONG_WAIT)])?;
        let later = text::steady(&self.visit(&view, SHORT_WAIT)?);
        self.lab.photograph("reloaded");
        let history = self.lab.history();
        let clean_later = text::all(&self.visit_clean(&view)?);
        Ok(later.difference(&clean_later).find(|line| own.contains(*line) && is_phantom(line)).map(|line| {
            let happened = format!("Even after a reload it shows {}. A clean profile does not.", text::quote(line));
            let symptom = Symptom::new(Kind::PhantomState, self.phantom_title(probe), EXPECTED, happened);
            symptom.claiming(view.claim(line, &self.clean_entry())).after(history)
        }))
    }

    fn phantom_title(&self, probe: Probe) -> String {
        format!("The page keeps the effect of {} after it {}", self.name, describe(probe))
    }
}
