//! Learns a recipe's relations by changing one field at a time, and comparing each call with the first.

use alloy_primitives::I256;
use sungari_model::{ControlKind, MARKUP};
use sungari_planner::{Datum, is_approval};

use crate::explorer::{Explorer, Flow, approvals_only, reject};
use crate::page::values::Sort;
use crate::page::{Atlas, Effort, Field, Form, Submission, number};
use crate::recipes::{Recipe, Slot, Source};

const MOST_OPTIONS: usize = 9;
const MOST_VARIANTS: usize = 16;
/// An option may be refused only for now, as a token is until the account holds some.
const OPTION_TRIES: u8 = 4;
const DONE: u8 = u8::MAX;

impl Explorer<'_> {
    /// Makes the probes that a recipe has not had, and learns the recipes that they turn up.
    pub fn learn(&mut self, first: usize) -> Flow {
        let mut recipes = vec![first];
        let mut next = 0;
        while let Some(&recipe) = recipes.get(next).filter(|_| next < MOST_VARIANTS) {
            next += 1;
            // Where no code runs, no field decides a branch.
            if !self.search.book.lock()[recipe].runs_code() {
                continue;
            }
            self.probe_typed_fields(recipe)?;
            let mut variants = self.probe_options(recipe)?;
            self.drop_idle_fields(recipe)?;
            variants.extend(self.probe_far_fields(recipe)?);
            for variant in variants {
                if !recipes.contains(&variant) {
                    recipes.push(variant);
                }
            }
        }
        Ok(())
    }

    /// Whether a recipe has options that the page has refused so far.
    pub fn has_open_probes(&self, recipe: usize) -> bool {
        self.search.book.lock()[recipe].probes.values().any(|&tries| tries < OPTION_TRIES)
    }

    /// Changes a recipe, and brings its relations and its template up to date.
    pub fn revise(&self, recipe: usize, change: impl FnOnce(&mut Recipe)) {
        let mut book = self.search.book.lock();
        change(&mut book[recipe]);
        book[recipe].infer();
        book.compile(recipe, &self.search.origin);
    }

    /// Returns whether the probe is due, and counts it.
    pub(super) fn claim(&self, recipe: usize, key: &str, option: &str, most: u8) -> bool {
        let mut book = self.search.book.lock();
        let tries = book[recipe].probes.entry((key.to_owned(), option.to_owned())).or_default();
        let is_due = *tries < most;
        *tries = if most == 1 { DONE } else { tries.saturating_add(1) };
        is_due
    }

    /// Submits a form of a recipe without sending it. An approval that the same click asks for first is given.
    pub(super) fn rehearse(&mut self, recipe: usize, form: &Form) -> Flow<Submission> {
        let approves = is_approval(self.search.book.lock()[recipe].function.selector);
        self.submit(form, Effort::Approving, &mut if approves { reject } else { approvals_only })
    }

    /// The data of the call that a form led to, if that was this recipe's.
    fn probe(&mut self, recipe: usize, form: &Form) -> Flow<Option<Vec<Datum>>> {
        let submission = self.rehearse(recipe, form)?;
        if matches!(submission, Submission::Disabled) && self.is_locked() {
            self.open("")?;
            self.rehearse(recipe, form)?;
        }
        let (book, texts) = (self.search.book.lock(), form.texts());
        Ok(book[recipe].samples.iter().rfind(|sample| sample.texts == texts).map(|sample| sample.data.clone()))
    }

    /// Some pages stay locked after a rejection in the wallet.
    fn is_locked(&self) -> bool {
        let buttons = self
            .stage
            .page()
            .controls
            .iter()
            .filter(|control| control.target.role == "button" && !control.is_in_margin);
        buttons.into_iter().all(|button| !button.enabled)
            && self.search.atlas.lock().views[0].first_controls.len() > 1
            && self.was_rejected
    }

    pub(super) fn probe_typed_fields(&mut self, recipe: usize) -> Flow {
        let book = self.search.book.lock();
        let (slots, first) = (book[recipe].slots(), book[recipe].samples[0].data.clone());
        drop(book);
        let has_input = first.len() > 1 || !first[0].word().is_zero();
        for (position, slot) in slots.iter().enumerate().filter(|(_, slot)| has_input && !slot.field.is_discrete()) {
            if !self.claim(recipe, &slot.key, "", 1) || self.is_known_field(recipe, slot) {
                continue;
            }
            let is_free_text =
                self.search.book.lock()[recipe].sources.iter().any(|source| source.takes_free_text(position));
            match slot.field.number(&slot.default) {
                Some(value) if !is_free_text => self.probe_number(recipe, slot, value)?,
                _ => self.probe_text(recipe, slot, position, is_free_text)?,
            }
        }
        Ok(())
    }

    /// Whether the first sample shows where a number or an address goes, and another row or variant has had the probes.
    fn is_known_field(&self, recipe: usize, slot: &Slot) -> bool {
        let book = self.search.book.lock();
        let is_its_kin = |key: &String| key.starts_with(&slot.field.family());
        let has_had_probes = |other: &Recipe| {
            other.probes.keys().any(|(key, _)| is_its_kin(key) && (other.number != recipe || *key != slot.key))
        };
        let is_explained =
            Sort::of_text(&slot.default) != Sort::Text && book[recipe].exact_fields().contains(&slot.key);
        let is_in_list = book[recipe].layout.leaves.iter().any(|leaf| leaf.path.contains('['));
        is_explained
            && is_in_list
            && book.iter().any(|other| other.function == book[recipe].function && has_had_probes(other))
    }

    /// Free text that the page lets through with the inert tag keeps it from now on.
    fn probe_text(&mut self, recipe: usize, slot: &Slot, position: usize, is_free_text: bool) -> Flow {
        let sort = if is_free_text || slot.default.is_empty() { Sort::Text } else { Sort::of_text(&slot.default) };
        let examples =
            self.with_context(|context, _| [0, 1, 2].map(|shift| context.example(&slot.field, sort, position + shift)));
        let plain = examples.iter().find(|other| **other != slot.default).unwrap_or(&examples[0]).clone();
        let marked = Some(format!("{}{MARKUP}", examples[0])).filter(|_| is_free_text);
        for text in marked.into_iter().chain([plain]) {
            let form = self.search.book.lock()[recipe].form.with(&slot.key, &text);
            let Some(data) = self.probe(recipe, &form)? else { continue };
            let is_stored = data.iter().any(|datum| {
                datum.bytes() == text.as_bytes() || datum.word().to_be_bytes::<32>().starts_with(text.as_bytes())
            });
            if is_stored && (text.contains(MARKUP) || Sort::of_text(&slot.default) == Sort::Number) {
                self.revise(recipe, |recipe| recipe.prefer(&slot.key, &text));
            }
            break;
        }
        Ok(())
    }

    fn probe_number(&mut self, recipe: usize, slot: &Slot, value: I256) -> Flow {
        let form = self.search.book.lock()[recipe].form.clone();
        let with = |other: I256| form.with(&slot.key, &slot.field.text(other));
        let first = self.probe_known(recipe, &form);
        let (least, most) = slot.field.bounds();
        let is_allowed =
            |other: &I256| Some(*other) >= least && most.is_none_or(|most| *other <= most) && *other != value;
        let step = slot.field.step().unwrap_or(if value > number::ONE {
            number::ONE
        } else {
            value / I256::unchecked_from(2)
        });
        // Downwards first: a smaller amount needs no more funds or approval. A clamp may hide either change.
        let mut moved = None;
        for other in [value - step, value + step].into_iter().filter(is_allowed) {
            let Some(data) = self.probe(recipe, &with(other))? else { continue };
            let is_same = Some(&data) == first.as_ref();
            moved = (!is_same).then_some(other.min(value));
            if !is_same || !resembles(&data, value) {
                break;
            }
        }
        let Some(base) = moved else { return Ok(()) };
        let is_count = self.search.book.lock()[recipe].counts(&slot.key);
        if slot.field.step().is_none() && !is_count && (base % number::ONE).is_zero() {
            let (whole, broken) =
                (self.probe_known(recipe, &with(base)), with(base + number::ONE / I256::unchecked_from(4)));
            if self.probe(recipe, &broken)?.is_none_or(|data| Some(data) == whole) {
                self.revise(recipe, |recipe| {
                    recipe.limits.entry(slot.key.clone()).or_default().step = Some(number::ONE)
                });
            }
        }
        // A clamp shows only beyond it, and a third point tells a line from a curve.
        let is_bounded = most.is_some() && slot.field.kind() != ControlKind::Number;
        let far = if is_bounded { value + step + step } else { number::whole(98_765) };
        if is_allowed(&far) || !is_bounded {
            self.probe(recipe, &with(far))?;
        }
        Ok(())
    }

    fn probe_known(&self, recipe: usize, form: &Form) -> Option<Vec<Datum>> {
        let (book, texts) = (self.search.book.lock(), form.texts());
        let slots = book[recipe].slots();
        let is_same = |sample: &&crate::recipes::Sample| {
            slots.iter().all(|slot| texts.get(&slot.key).is_none_or(|text| text == slot.text_in(sample)))
        };
        book[recipe].samples.iter().rfind(is_same).map(|sample| sample.data.clone())
    }

    /// Returns the recipes that the options led to.
    pub(super) fn probe_options(&mut self, recipe: usize) -> Flow<Vec<usize>> {
        let book = self.search.book.lock();
        let (form, slots) = (book[recipe].form.clone(), book[recipe].slots());
        drop(book);
        let mut variants = Vec::new();
        for slot in slots.iter().filter(|slot| slot.field.is_discrete()) {
            let mut options = slot.field.options();
            // A lone button is a switch, whose other position is not to have pressed it.
            options.retain(|option| !option.is_empty());
            options.extend((options.len() == 1 && matches!(*slot.field, Field::Menu(_))).then(String::new));
            options.retain(|option| *option != slot.default);
            for option in options.into_iter().take(MOST_OPTIONS) {
                if !self.claim(
                    recipe,
                    &slot.key,
                    &option,
                    if slot.field.kind() == ControlKind::Checkbox { 1 } else { OPTION_TRIES },
                ) {
                    continue;
                }
                let mut changed = form.with(&slot.key, &option);
                let mut submission = self.rehearse(recipe, &changed)?;
                if self.add_new_fields(&mut changed) {
                    submission = self.rehearse(recipe, &changed)?;
                }
                let is_own = |variant: &&usize| {
                    **variant == recipe || !is_approval(self.search.book.lock()[**variant].function.selector)
                };
                for &variant in submission.recipes().iter().filter(is_own).collect::<Vec<_>>() {
                    // The variant need not go through the same options again.
                    let mut book = self.search.book.lock();
                    for other in slot.field.options().into_iter().filter(|other| variant != recipe || *other == option)
                    {
                        book[variant].probes.insert((slot.key.clone(), other), DONE);
                    }
                    book[recipe].probes.insert((slot.key.clone(), option.clone()), DONE);
                    variants.push(variant);
                }
            }
        }
        Ok(variants)
    }

    /// An option may bring fields of its own.
    fn add_new_fields(&mut self, form: &mut Form) -> bool {
        let count = form.steps.len();
        let mut near = Atlas::near(&form.trigger.control, &self.search.atlas.lock().fields(self.stage.page()));
        near.retain(|field| {
            field.control().is_some_and(|control| {
                !form.trigger.scene.iter().any(|seen| {
                    seen.within == control.target.within && (seen.name.is_empty() || seen.name == control.target.name)
                })
            })
        });
        for field in near.into_iter().filter(|_| form.trigger.find(self.stage.page()).is_some()).collect::<Vec<_>>() {
            let text = self.text_for(&field, form.fields().count());
            form.add(field, text);
        }
        form.steps.len() > count
    }

    /// Fields that merely stood near the trigger would cost an action in every later use.
    fn drop_idle_fields(&mut self, recipe: usize) -> Flow {
        let book = self.search.book.lock();
        let (form, used) = (book[recipe].form.clone(), book[recipe].used_fields());
        let has_variants = book
            .iter()
            .any(|other| other.number != recipe && other.form.trigger.control.target == form.trigger.control.target);
        let is_settled =
            |key: &String| book[recipe].probes.iter().all(|((own, _), &tries)| own != key || tries == DONE);
        let may_go = |slot: &Slot| match &*slot.field {
            Field::Input(_) if slot.field.is_discrete() => !has_variants && is_settled(&slot.key),
            Field::Input(_) => true,
            _ => false,
        };
        let mut idle = book[recipe].slots();
        idle.retain(|slot| !used.contains(&slot.key) && may_go(slot));
        let hides_inputs = book[recipe]
            .sources
            .iter()
            .any(|source| matches!(source, Source::Constant(datum) if datum.word().bit_len() > 200));
        drop(book);
        let keys: Vec<_> = idle.iter().map(|slot| slot.key.clone()).collect();
        if keys.is_empty() || hides_inputs || !self.claim(recipe, &keys.concat(), "idle", 1) {
            return Ok(());
        }
        let initial = self.search.atlas.lock().initial.clone();
        let blank = idle.iter().fold(form.clone(), |blank, slot| {
            blank.with(&slot.key, initial.get(&slot.field.family()).map_or("", String::as_str))
        });
        if blank.texts() == form.texts() || self.probe(recipe, &blank)?.is_some() {
            self.revise(recipe, |recipe| {
                recipe.form = recipe.form.without(&keys);
                recipe.idle.extend(keys);
            });
        }
        Ok(())
    }
}

/// Whether some leaf is this number times a power of ten.
fn resembles(data: &[Datum], value: I256) -> bool {
    let digits = |text: String| text.replace('.', "").trim_matches('0').to_owned();
    data.iter().any(|datum| digits(datum.word().to_string()) == digits(number::format(value)))
}
