//! Gets into the app: the user's own first steps, then the wallet's connect dialog.

use std::sync::Arc;

use anyhow::anyhow;
use sungari_model::{Action, Control, ControlKind, Target};

use super::{Field, Spot};
use crate::FirstStep;
use crate::explorer::{Explorer, Flow, Halt};

const MOST_CLICKS: usize = 40;
/// Only the order of tries depends on these, so a page in another language takes a few more clicks.
const WALLET_NAMES: [&str; 5] = ["metamask", "injected", "browser wallet", "installed", "detected"];
const CONNECT_WORDS: [&str; 7] = ["connect", "wallet", "unlock", "log in", "login", "sign in", "launch"];

impl Explorer<'_> {
    /// Leads from a fresh start to a connected page, where one can be had.
    pub fn enter(&mut self) -> Flow {
        self.run_first_steps(true)?;
        self.reconnect()?;
        if !self.stage.wallet().connected {
            self.find_entry()?;
        }
        // Some pages never ask, and expect a wallet that the user has connected beforehand.
        if !self.stage.wallet().connected {
            self.act(Action::Connect)?;
            self.open("")?;
        }
        Ok(())
    }

    /// Pages that do not remember their wallet or their login need them again after each load.
    pub fn reconnect(&mut self) -> Flow {
        self.run_first_steps(false)?;
        if !self.needs_reconnecting() {
            return Ok(());
        }
        let mut atlas = self.search.atlas.lock();
        atlas.forgets_wallet |= self.is_fresh && self.stage.wallet().connected;
        let entry = atlas.entry.clone();
        drop(atlas);
        for spot in entry {
            if self.stage.page().usable(&spot.control.target) {
                self.act(Action::Click { target: spot.control.target.clone() })?;
            }
        }
        self.is_fresh = true;
        Ok(())
    }

    pub fn needs_reconnecting(&self) -> bool {
        let atlas = self.search.atlas.lock();
        // The way in may start at the account's own menu, where a page has connected a burner wallet by itself.
        let account = self.accounts().get(self.stage.wallet().account).map(|account| format!("{account:#x}"));
        let is_due = |entry: &Control| entry.enabled && !account.is_some_and(|account| is_named(entry, &account[..5]));
        let first = atlas.entry.first().and_then(|spot| self.stage.page().control(&spot.control.target));
        let shows_entry = first.is_some_and(is_due);
        // Some pages keep their button after connecting.
        let always_shows = atlas
            .views
            .first()
            .zip(atlas.entry.first())
            .is_some_and(|(home, spot)| home.first_controls.contains(&spot.control.target));
        shows_entry && (self.is_fresh || !always_shows)
    }

    pub fn avoids(&self, control: &Control) -> bool {
        self.search.settings.hints.avoid.iter().any(|part| is_named(control, part))
    }

    /// Clicks, likeliest control first and always into what a click reveals, until the page asks for the accounts.
    fn find_entry(&mut self) -> Flow {
        let mut tried: Vec<Target> = Vec::new();
        let mut way: Vec<Arc<Spot>> = Vec::new();
        let mut revealed: Vec<Target> = Vec::new();
        for _ in 0..MOST_CLICKS {
            let page = self.page();
            let untried = page
                .controls
                .iter()
                .filter(|control| control.enabled && !control.kind.is_field() && !tried.contains(&control.target));
            let rank = |control: &&Control| {
                let named = |words: &[&str]| words.iter().any(|word| is_named(control, word));
                (
                    named(&WALLET_NAMES),
                    revealed.contains(&control.target) && named(&CONNECT_WORDS),
                    named(&CONNECT_WORDS) && revealed.is_empty(),
                    revealed.contains(&control.target),
                    // Where a burner wallet has connected itself, the way to ours starts at its address.
                    control.kind == ControlKind::Button && named(&["0x"]),
                )
            };
            let Some(control) = untried.filter(|control| !self.avoids(control)).rev().max_by_key(rank) else {
                if way.is_empty() {
                    break;
                }
                (way, revealed) = (Vec::new(), Vec::new());
                self.open("")?;
                continue;
            };
            tried.push(control.target.clone());
            let observation = self.act(Action::Click { target: control.target.clone() })?;
            let is_new = |other: &&Control| page.control(&other.target).is_none();
            let new: Vec<_> =
                observation.page.controls.iter().filter(is_new).map(|other| other.target.clone()).collect();
            let is_connected = self.stage.wallet().connected;
            if is_connected || !new.is_empty() {
                if !revealed.contains(&control.target) {
                    way.clear();
                }
                way.push(Arc::new(Spot::new(control, &page)));
                revealed = new;
            }
            if is_connected {
                // A page may ask for the accounts only as part of a transaction.
                let only_connects = self.attempts(&observation).is_empty();
                self.search.atlas.lock().entry = if only_connects { way } else { Vec::new() };
                break;
            }
        }
        Ok(())
    }

    /// After a later load the steps are due only if their first control shows again.
    fn run_first_steps(&mut self, is_required: bool) -> Flow {
        for (index, step) in self.search.settings.hints.first.iter().enumerate() {
            let page = self.page();
            let find = |name: &str, is_field: bool| {
                let named = || {
                    page.controls
                        .iter()
                        .filter(|control| control.kind.is_field() == is_field && is_named(control, name))
                };
                named().find(|control| control.label.eq_ignore_ascii_case(name)).or_else(|| named().next())
            };
            let (name, found) = match step {
                FirstStep::Open { .. } if !is_required => continue,
                FirstStep::Open { url } => {
                    self.act(Action::Open { url: url.clone() })?;
                    continue;
                }
                FirstStep::Press { .. } if !is_required && self.is_fresh => continue,
                FirstStep::Press { key } => {
                    self.act(Action::Press { target: None, key: key.clone() })?;
                    continue;
                }
                FirstStep::Click { control } => (control, find(control, false)),
                FirstStep::Fill { field, .. } => (field, find(field, true)),
            };
            match (step, found.filter(|_| is_required || self.is_fresh || index > 0)) {
                (FirstStep::Fill { text, .. }, Some(control)) => {
                    self.set(&Field::Input(Spot::new(control, &page)), text)?;
                }
                (_, Some(control)) => drop(self.act(Action::Click { target: control.target.clone() })?),
                (_, None) if is_required => {
                    let labels: Vec<_> =
                        page.controls.iter().take(20).map(|control| format!("{:?}", control.label)).collect();
                    let (number, labels) = (index + 1, labels.join(", "));
                    return Err(Halt::Broken(anyhow!(
                        "step {number} of search.first finds no control named {name:?}. Name one of these: {labels}"
                    )));
                }
                (_, None) => break,
            }
        }
        Ok(())
    }
}

fn is_named(control: &Control, part: &str) -> bool {
    control.label.to_lowercase().contains(&part.to_lowercase())
}
