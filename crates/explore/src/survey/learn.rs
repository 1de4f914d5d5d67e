//! Learns a recipe's relations by changing one field at a time, and comparing each call with the first.

use std::sync::Arc;

use alloy_primitives::I256;
use sungari_model::ControlKind;
use sungari_planner::{Datum, LeafKind, is_approval};

use crate::explorer::{Explorer, Flow, reject};
use crate::page::values::Sort;
use crate::page::{Effort, FarField, Field, Form, Step, Submission, closeness, number};
use crate::recipes::Source;

const MOST_OPTIONS: usize = 8;
const MOST_FAR_FIELDS: usize = 4;
/// An option may be refused only for now, as a token is until the account holds some.
const OPTION_TRIES: u8 = 4;
const DONE: u8 = u8::MAX;

impl Explorer<'_> {
    /// Makes the probes that a recipe has not had, and learns the recipes that they turn up.
    pub fn learn(&mut self, first: usize) -> Flow {
        let mut recipes = vec![first];
        let mut next = 0;
        while let Some(&recipe) = recipes.get(next).filter(|_| next < 24) {
            self.probe_typed_fields(recipe)?;
            for variant in self.probe_options(recipe)? {
                if !recipes.contains(&variant) {
                    recipes.push(variant);
                }
            }
            self.drop_idle_fields(recipe)?;
            self.probe_far_fields(recipe)?;
            next += 1;
        }
        Ok(())
    }

    /// Whether a recipe has options that the page has refused so far.
    pub fn has_open_probes(&self, recipe: usize) -> bool {
        self.search.book.lock()[recipe].probes.values().any(|&tries| tries < OPTION_TRIES)
    }

    /// Returns whether the probe is due, and counts it.
    fn claim(&self, recipe: usize, key: &str, option: &str, most: u8) -> bool {
        let mut book = self.search.book.lock();
        let tries = book[recipe].probes.entry((key.to_owned(), option.to_owned())).or_default();
        let is_due = *tries < most;
        *tries = if most == 1 { DONE } else { tries.saturating_add(1) };
        is_due
    }

    /// The data of the call that a form led to, if that was this recipe's.
    fn probe(&mut self, recipe: usize, form: &Form) -> Flow<Option<Vec<Datum>>> {
        let submission = self.submit(form, Effort::Approving, &mut reject)?;
        if submission.recipes().is_empty() && matches!(submission, Submission::Disabled) && self.is_stuck(recipe)? {
            self.open("")?;
            self.submit(form, Effort::Approving, &mut reject)?;
        }
        let (book, texts) = (self.search.book.lock(), form.texts());
        Ok(book[recipe].samples.iter().rfind(|sample| sample.texts == texts).map(|sample| sample.data.clone()))
    }

    /// Some pages stay locked after a rejection in the wallet.
    fn is_stuck(&mut self, recipe: usize) -> Flow<bool> {
        let form = self.search.book.lock()[recipe].form.clone();
        self.visit(&form.steps, Some(&form.trigger))?;
        Ok(form.trigger.find(self.stage.page()).is_some_and(|trigger| !trigger.enabled))
    }

    fn probe_typed_fields(&mut self, recipe: usize) -> Flow {
        let book = self.search.book.lock();
        let (form, slots, first) =
            (book[recipe].form.clone(), book[recipe].slots(), book[recipe].samples[0].data.clone());
        let has_input = first.len() > 1 || !first[0].word().is_zero();
        drop(book);
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| !slot.field.is_discrete() && has_input) {
            if !self.claim(recipe, &slot.key, "", 1) {
                continue;
            }
            let Some(value) = slot.field.number(&slot.default) else {
                let sort = if slot.default.is_empty() { Sort::of(&slot.field) } else { Sort::of_text(&slot.default) };
                let others = self.with_context(|context, _| {
                    [1, 2].map(|shift| context.example(&slot.field, sort, position + shift))
                });
                let other = others.iter().find(|other| **other != slot.default).unwrap_or(&others[0]);
                self.probe(recipe, &form.with(&slot.key, other))?;
                continue;
            };
            let (least, most) = slot.field.bounds();
            let is_allowed =
                |other: &I256| Some(*other) >= least && most.is_none_or(|most| *other <= most) && *other != value;
            let with = |other: I256| form.with(&slot.key, &slot.field.text(other));
            let step = slot.field.step().unwrap_or(number::ONE).max(if value > number::ONE {
                number::ONE
            } else {
                I256::ZERO
            });
            // Downwards first: a smaller amount needs no more funds or approval.
            let lower = if value > step { value - step } else { value / I256::unchecked_from(2) };
            let mut moved = None;
            for other in [lower, value + step]
                .into_iter()
                .filter(is_allowed)
                .filter(|other| slot.field.step().is_none_or(|step| ((*other - value) % step).is_zero()))
            {
                if let Some(data) = self.probe(recipe, &with(other))? {
                    let was_matched = slot.field.number(&slot.default).is_some_and(|_| data == first)
                        && self.resembles(&first, value);
                    moved = (data != first).then_some(other.min(value));
                    if !was_matched {
                        break;
                    }
                }
            }
            let Some(base) = moved else { continue };
            if slot.field.step().is_none()
                && !self.probe_fraction(recipe, &slot.key, &with(base + number::ONE / I256::unchecked_from(4)), base)?
            {
                self.search.book.lock()[recipe].limits.entry(slot.key.clone()).or_default().step = Some(number::ONE);
                self.search.book.lock().compile(recipe, &self.search.origin);
            }
            // A clamp shows only beyond it.
            let far =
                if slot.field.step().is_some() && most.is_some() { value + step + step } else { number::whole(98_765) };
            if is_allowed(&far) || matches!(slot.field.kind(), ControlKind::Number) {
                self.probe(recipe, &with(far))?;
            }
        }
        Ok(())
    }

    /// Whether some leaf is this number times a power of ten.
    fn resembles(&self, data: &[Datum], value: I256) -> bool {
        let digits = |text: String| text.replace('.', "").trim_matches('0').to_owned();
        data.iter().any(|datum| digits(datum.word().to_string()) == digits(number::format(value)))
    }

    /// Whether the page takes the fraction in this form, and does not drop it.
    fn probe_fraction(&mut self, recipe: usize, key: &str, form: &Form, base: I256) -> Flow<bool> {
        let book = self.search.book.lock();
        let slots = book[recipe].slots();
        let field = slots.iter().position(|slot| slot.key == key);
        // An argument that is the field itself has no room for one.
        let is_whole = book[recipe].sources.iter().any(|source| matches!(source, Source::Number { terms, .. } if terms.contains(&(field.unwrap_or_default(), I256::ONE))));
        let is_base = |text: &String| number::parse(text) == Some(base);
        let plain = book[recipe]
            .samples
            .iter()
            .rfind(|sample| sample.texts.get(key).is_some_and(is_base))
            .map(|sample| sample.data.clone());
        drop(book);
        Ok(is_whole || self.probe(recipe, form)?.is_some_and(|data| Some(data) != plain))
    }

    /// Returns the other recipes that an option led to.
    fn probe_options(&mut self, recipe: usize) -> Flow<Vec<usize>> {
        let book = self.search.book.lock();
        let (form, slots) = (book[recipe].form.clone(), book[recipe].slots());
        drop(book);
        let mut variants = Vec::new();
        for slot in slots.iter().filter(|slot| slot.field.is_discrete()) {
            let mut options = slot.field.options();
            options.retain(|option| *option != slot.default && !option.is_empty());
            options.truncate(MOST_OPTIONS);
            // A lone button is a switch, whose other position is not to have pressed it.
            if slot.field.options().len() == 1 && !slot.default.is_empty() && matches!(*slot.field, Field::Menu(_)) {
                options.push(String::new());
            }
            for option in options {
                if !self.claim(recipe, &slot.key, &option, OPTION_TRIES) {
                    continue;
                }
                let mut changed = form.with(&slot.key, &option);
                let mut submission = self.submit(&changed, Effort::Approving, &mut reject)?;
                // An option may bring fields of its own.
                if self.add_new_fields(&mut changed, &form) {
                    submission = self.submit(&changed, Effort::Approving, &mut reject)?;
                }
                if !submission.recipes().is_empty() {
                    self.search.book.lock()[recipe].probes.insert((slot.key.clone(), option), DONE);
                }
                variants.extend(submission.recipes());
            }
        }
        Ok(variants)
    }

    fn add_new_fields(&mut self, changed: &mut Form, old: &Form) -> bool {
        let page = self.page();
        let atlas = self.search.atlas.lock();
        let is_new = |field: &Arc<Field>| {
            field
                .control()
                .is_some_and(|control| !atlas.views.iter().any(|view| view.controls.contains(&control.target)))
        };
        let mut near = crate::page::Atlas::near(&old.trigger.control, &atlas.fields(&page));
        near.retain(is_new);
        drop(atlas);
        for field in near {
            let text = self.text_for(&field, changed.fields().count());
            changed.add(field, text);
        }
        changed.steps.len() > old.steps.len()
    }

    /// Fields that merely stood near the trigger would cost an action in every later use.
    fn drop_idle_fields(&mut self, recipe: usize) -> Flow {
        let book = self.search.book.lock();
        let (form, used) = (book[recipe].form.clone(), book[recipe].used_fields());
        let is_sibling = |other: &&crate::recipes::Recipe| {
            other.number != recipe && other.form.trigger.control.target == form.trigger.control.target
        };
        let has_variants = book.iter().any(|other| is_sibling(&other));
        let is_settled = |key: &String| {
            book[recipe].probes.iter().filter(|((own, _), _)| own == key).all(|(_, &tries)| tries == DONE)
        };
        let mut idle = book[recipe].slots();
        idle.retain(|slot| {
            !used.contains(&slot.key)
                && (!slot.field.is_discrete() || (!has_variants && is_settled(&slot.key) && slot.default != "true"))
        });
        drop(book);
        let keys: Vec<_> = idle.iter().map(|slot| slot.key.clone()).collect();
        if keys.is_empty() || !self.claim(recipe, &keys.concat(), "idle", 1) {
            return Ok(());
        }
        let typed: Vec<_> = idle.iter().filter(|slot| !slot.field.is_discrete()).collect();
        let initial = self.search.atlas.lock().initial.clone();
        let blank = typed.iter().fold(form.clone(), |blank, slot| {
            blank.with(&slot.key, initial.get(&slot.field.family()).map_or("", String::as_str))
        });
        if blank.texts() == form.texts() || self.probe(recipe, &blank)?.is_some() {
            let mut book = self.search.book.lock();
            book[recipe].form = book[recipe].form.without(&keys);
            book[recipe].idle.extend(keys);
            book[recipe].infer();
            book.compile(recipe, &self.search.origin);
        }
        Ok(())
    }

    /// What no near field explains may come from a setting elsewhere, or from the URL.
    fn probe_far_fields(&mut self, recipe: usize) -> Flow {
        let book = self.search.book.lock();
        let (form, mut open) = (book[recipe].form.clone(), Vec::new());
        for (index, (leaf, source)) in book[recipe].layout.leaves.iter().zip(&book[recipe].sources).enumerate() {
            if matches!(source, Source::Supplied(_)) || (matches!(source, Source::Constant(_)) && index > 0) {
                open.push(leaf.kind);
            }
        }
        let approves = is_approval(book[recipe].function.selector);
        drop(book);
        if open.is_empty() || approves || !self.claim(recipe, "", "far", 1) {
            return Ok(());
        }
        for (way, field, default) in self.far_fields(recipe, &form)? {
            let sort = match &*field {
                Field::Query { .. } if open.contains(&LeafKind::Address) => Sort::Address,
                Field::Query { .. } if open.contains(&LeafKind::Text) => Sort::Text,
                _ if default.is_empty() => Sort::of(&field),
                _ => Sort::of_text(&default),
            };
            let others = self.with_context(|context, _| [0, 1].map(|position| context.example(&field, sort, position)));
            let Some(other) =
                field.options().into_iter().chain(others).find(|other| *other != default && !other.is_empty())
            else {
                continue;
            };
            let mut wider = form.clone();
            let at = if way.is_empty() && field.spot().is_some() {
                form.steps.iter().position(|step| matches!(step, Step::Set(..))).unwrap_or(form.steps.len())
            } else {
                0
            };
            wider.steps.splice(at..at, way.into_iter().chain([Step::Set(field.clone(), default.clone())]));
            let key = wider.key(&field);
            let narrow = std::mem::replace(&mut self.search.book.lock()[recipe].form, wider.clone());
            self.search.book.lock()[recipe].infer();
            self.probe(recipe, &wider.with(&key, &other))?;
            if self.search.book.lock()[recipe].used_fields().contains(&key) {
                self.probe_typed_fields(recipe)?;
                self.probe_options(recipe)?;
            } else {
                let mut book = self.search.book.lock();
                book[recipe].form = narrow;
                book[recipe].idle.insert(key);
                book[recipe].infer();
                book.compile(recipe, &self.search.origin);
            }
            // It may be another recipe's setting, so it goes back to what it was.
            self.set(&field, &default)?;
        }
        Ok(())
    }

    fn far_fields(&mut self, recipe: usize, form: &Form) -> Flow<Vec<FarField>> {
        let first_field = form.steps.iter().position(|step| matches!(step, Step::Set(..))).unwrap_or(form.steps.len());
        let anchor = form.fields().find_map(|(field, _)| field.spot()).unwrap_or(&form.trigger).clone();
        self.visit(&form.steps[..first_field], Some(&anchor))?;
        let page = self.page();
        let mut fields = self.search.atlas.lock().fields(&page);
        let book = self.search.book.lock();
        let is_used = |field: &Field| {
            book.iter().any(|other| {
                other.function != book[recipe].function && other.exact_fields().contains(&other.form.key(field))
            })
        };
        let is_own = |field: &Field| form.fields().any(|(own, _)| own.family() == field.family());
        let far: Vec<_> = fields.iter().filter(|field| !is_own(field) && !is_used(field)).cloned().collect();
        drop(book);
        fields = far;
        fields
            .sort_by_key(|field| usize::MAX - field.spot().map_or(0, |spot| closeness(&spot.control, &anchor.control)));
        let mut found = Vec::new();
        for field in fields.into_iter().take(MOST_FAR_FIELDS) {
            let held = field.control().map_or_else(|| self.text_for(&field, 0), |control| control.value.clone());
            found.push((Vec::new(), field, held));
        }
        found.extend(self.search.atlas.lock().settings(&page).into_iter().take(MOST_FAR_FIELDS));
        let linked = page
            .text
            .iter()
            .chain(page.controls.iter().map(|control| &control.value))
            .filter(|text| text.contains(page.url.split('/').nth(2).unwrap_or_default()));
        let mut names: Vec<_> = linked
            .filter_map(|text| Some(text.split_once('?')?.1.split_once('=')?.0.to_owned()))
            .chain(page.parameters.iter().cloned())
            .collect();
        names.sort();
        names.dedup();
        let queries = names.into_iter().take(MOST_FAR_FIELDS).map(|name| Field::Query {
            name,
            url: form
                .steps
                .iter()
                .find_map(|step| if let Step::Click(spot) = step { Some(spot.url.clone()) } else { None })
                .unwrap_or(page.url.clone()),
        });
        found.extend(queries.map(|field| (Vec::new(), Arc::new(field), String::new())));
        Ok(found)
    }
}
