//! What to give a field, from all that the run knows of it.

use fastrand::Rng;

use crate::explorer::Explorer;
use crate::page::values::Context;
use crate::page::{Field, Picking};

impl Explorer<'_> {
    pub fn with_context<T>(&mut self, work: impl FnOnce(&Context, &mut Rng) -> T) -> T {
        let (page, contracts) = (self.page(), self.stage.state().contracts());
        let offered = [&self.suggested[..], &self.search.settings.hints.values].concat();
        let context = Context {
            page: &page,
            accounts: self.accounts(),
            contracts: &contracts,
            offered: &offered,
            now: self.stage.time(),
        };
        work(&context, &mut self.random)
    }

    /// What a field has accepted before, or else what it holds, or else a guess.
    pub fn text_for(&mut self, field: &Field, position: usize) -> String {
        let page = self.page();
        if let Field::Menu(menu) = field {
            let known = menu.current(&page).or_else(|| self.remembered(field).map(str::to_owned));
            // One of several is the cheapest choice.
            let known = known.filter(|_| !matches!(menu.picking, Picking::Many(..)));
            let is_needed = menu.options.len() > 1 && !matches!(menu.picking, Picking::FromList(_));
            return known.or_else(|| menu.texts().into_iter().next().filter(|_| is_needed)).unwrap_or_default();
        }
        let held = field.spot().and_then(|spot| spot.find(&page)).map(|control| control.value.clone());
        let is_telling = |text: &String| {
            !text.is_empty() && (field.is_discrete() || field.number(text).is_none_or(|value| !value.is_zero()))
        };
        let accepted = self.search.atlas.lock().accepted.get(&field.identity()).cloned();
        // A date that was good once may lie in the past by now.
        let accepted = accepted.filter(|_| !field.is_discrete() && !field.is_date());
        accepted
            .or(held.filter(is_telling))
            .unwrap_or_else(|| self.with_context(|context, _| context.guess(field, position)))
    }

    /// What this account has typed into the forms that led here, latest first. A secret must be typed again as it was.
    pub fn typed_before(&self) -> Vec<Vec<String>> {
        let account = self.stage.wallet().account;
        let own =
            self.search.lineage(self.here).into_iter().rev().filter(|waypoint| waypoint.episode.account == account);
        let texts = |form: &crate::page::Form| {
            form.fields().filter(|(field, _)| !field.is_discrete()).map(|(_, text)| text.to_owned()).collect::<Vec<_>>()
        };
        own.filter_map(|waypoint| Some(texts(&waypoint.made_by.as_ref()?.1)))
            .filter(|texts| !texts.is_empty())
            .take(2)
            .collect()
    }
}
