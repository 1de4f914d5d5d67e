//! Experiments: the same steps from the same checkpoint, with one thing changed.

mod amounts;
mod fates;
mod maximum;
mod number;
mod phantom;
mod stale;
mod stuck;
mod twin;
mod typing;
mod view;
mod wallet;

use std::sync::Arc;

use alloy_primitives::Address;
use sungari_model::{Action, Fate, Kind, Probe, Trace};
use sungari_stage::Checkpoint;

use self::twin::Twin;
use crate::calls;
use crate::lab::{Halt, Lab, Outcome};
use crate::symptom::Symptom;
use crate::text::Lines;

pub struct Plan {
    pub probe: Probe,
    /// The probe is no longer run once these have been found.
    pub kinds: &'static [Kind],
    /// High where most pages treat all their transactions alike, so that a second subject seldom shows more.
    pub rarity: usize,
}

pub const ALL: &[Plan] = &[
    Plan { probe: Probe::Reverted, kinds: &[Kind::FalseSuccess, Kind::SilentFailure, Kind::StuckUi], rarity: 2 },
    Plan { probe: Probe::Rejected, kinds: &[Kind::FalseSuccess, Kind::StuckUi], rarity: 3 },
    Plan { probe: Probe::EstimateFails, kinds: &[Kind::FalseSuccess, Kind::SilentFailure], rarity: 3 },
    Plan { probe: Probe::Typing, kinds: &[Kind::AmountMismatch, Kind::PageError], rarity: 1 },
    Plan { probe: Probe::OtherAccount, kinds: &[Kind::WrongAccount], rarity: 1 },
    Plan { probe: Probe::OtherChain, kinds: &[Kind::WrongChain], rarity: 3 },
    Plan { probe: Probe::DoubleClick, kinds: &[Kind::DoubleSubmit], rarity: 1 },
    Plan { probe: Probe::AfterTransaction, kinds: &[Kind::StaleUi], rarity: 1 },
    Plan { probe: Probe::AfterSwitch, kinds: &[Kind::StaleUi], rarity: 2 },
    Plan { probe: Probe::Dropped, kinds: &[Kind::FalseSuccess, Kind::PhantomState], rarity: 3 },
    Plan { probe: Probe::Reorganised, kinds: &[Kind::PhantomState], rarity: 2 },
    Plan { probe: Probe::Cancelled, kinds: &[Kind::FalseSuccess, Kind::StuckUi], rarity: 6 },
    Plan { probe: Probe::SpedUp, kinds: &[Kind::FalseFailure, Kind::StuckUi], rarity: 6 },
    Plan { probe: Probe::Maximum, kinds: &[Kind::MaxFails], rarity: 1 },
];

/// Seconds in which a page that polls has read the chain again, and in which even a slow one has.
const SHORT_WAIT: u64 = 5;
const LONG_WAIT: u64 = 65;

pub struct Experiment<'a, 'lab> {
    pub baseline: Baseline,
    lab: &'a mut Lab<'lab>,
    entry: &'a [Action],
    steps: Steps<'a>,
    /// Of the transaction's function.
    name: String,
}

/// The unchanged runs, which all probes of one subject share.
#[derive(Clone)]
pub struct Baseline {
    /// From a fresh start to `base`.
    pub scenario: Vec<Action>,
    base: Checkpoint,
    ok: Arc<Twin>,
    /// The last transaction of the steps, which is the one that a fate befalls.
    trace: Arc<Trace>,
    pending: Option<Arc<Twin>>,
    /// The masked lines of a reload after the transaction.
    reloaded: Option<Arc<Lines>>,
}

#[derive(Clone, Copy)]
struct Steps<'a> {
    lead: &'a [Action],
    /// The action that sends, after the answers to its dialogs.
    trigger: &'a [Action],
}

impl<'a> Steps<'a> {
    fn new(steps: &'a [Action]) -> Self {
        let before_last = &steps[..steps.len().saturating_sub(1)];
        let start = before_last.iter().rposition(|action| !action.is_preparation()).map_or(0, |index| index + 1);
        let (lead, trigger) = steps.split_at(start);
        Self { lead, trigger }
    }

    /// The trigger, with one fate for each of the transactions that it sends.
    fn decided(&self, fates: impl IntoIterator<Item = Fate>) -> Vec<Action> {
        let own = self.trigger.iter().filter(|action| !matches!(action, Action::Decide { .. })).cloned();
        fates.into_iter().map(|fate| Action::Decide { fate }).chain(own).collect()
    }
}

impl<'a, 'lab> Experiment<'a, 'lab> {
    /// Takes the lab's state as the base, and plays the steps unchanged.
    pub fn baseline(lab: &mut Lab, steps: &[Action]) -> Outcome<Baseline> {
        let (scenario, base, steps) = (lab.history(), lab.checkpoint()?, Steps::new(steps));
        // Loads are most of what a probe costs.
        if !lab.stage.has_just_opened() {
            lab.restore(&base)?;
        }
        let ok = Twin::play_here(lab, steps.lead, &steps.decided([]), "success-twin")?;
        let last = ok.executions.iter().rfind(|execution| calls::is_sent(execution));
        let trace = last.filter(|execution| calls::is_mined(execution)).ok_or(Halt::Void)?.trace.clone();
        Ok(Baseline { scenario, base, ok: Arc::new(ok), trace, pending: None, reloaded: None })
    }

    pub fn new(lab: &'a mut Lab<'lab>, baseline: Baseline, entry: &'a [Action], steps: &'a [Action]) -> Self {
        let name = lab.judge.name(&baseline.trace);
        Self { baseline, lab, entry, steps: Steps::new(steps), name }
    }

    pub fn run(&mut self, probe: Probe) -> Outcome<Vec<Symptom>> {
        let mut symptoms = match probe {
            Probe::Watch => Vec::new(),
            Probe::Rejected
            | Probe::EstimateFails
            | Probe::Reverted
            | Probe::Dropped
            | Probe::SpedUp
            | Probe::Cancelled => self.fate(probe)?,
            Probe::Typing => self.typing()?,
            Probe::Reorganised => Vec::from_iter(self.reorganised()?),
            Probe::DoubleClick => Vec::from_iter(self.double_click()?),
            Probe::OtherChain => Vec::from_iter(self.other_chain()?),
            Probe::OtherAccount => Vec::from_iter(self.other_account()?),
            Probe::AfterTransaction => Vec::from_iter(self.stale(stale::Change::Transaction)?),
            Probe::AfterSwitch => Vec::from_iter(self.stale(stale::Change::Switch)?),
            Probe::Maximum => Vec::from_iter(self.maximum()?),
        };
        for symptom in &mut symptoms {
            symptom.trace.get_or_insert_with(|| self.baseline.trace.clone());
        }
        Ok(symptoms)
    }

    fn rewind(&mut self) -> Outcome<()> {
        self.lab.restore(&self.baseline.base).map(drop)
    }

    /// From the base to just after the transaction.
    fn succeed(&mut self) -> Outcome<()> {
        self.rewind()?;
        self.lab.play(self.steps.lead)?;
        let observation = self.lab.play(&self.steps.decided([]))?;
        if observation.executions.iter().any(calls::is_mined) { Ok(()) } else { Err(Halt::Void) }
    }

    /// The trigger, with this fate for the last of its transactions.
    fn trigger(&self, fate: Fate) -> Vec<Action> {
        let earlier = self.baseline.ok.mined().saturating_sub(1);
        self.steps.decided(std::iter::repeat_n(Fate::Mined, earlier).chain([fate]))
    }

    /// One of the wallet's accounts that the steps neither use nor name.
    fn stranger(&self) -> Outcome<usize> {
        let call = &self.baseline.trace.call;
        let is_named = |account: &Address| call.data.windows(20).any(|bytes| bytes == account);
        let mut accounts = self.lab.judge.settings.accounts.iter();
        accounts.position(|account| *account != call.from && !is_named(account)).ok_or(Halt::Void)
    }
}
