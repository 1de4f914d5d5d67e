use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use sungari_chain::State;
use sungari_model::{Execution, Observation, Purpose, Relation, Trace, Transform};
use sungari_planner::{Function, Layout, LeafKind, Move, Template};

use super::compile::address_of;
use super::{Recipe, Sample, Source};
use crate::explorer::Explorer;
use crate::page::{Form, Step};

const MOST_RECIPES: usize = 1000;
/// After this many plans that hoped for another value, a constant counts as one.
const PATIENCE: usize = 2;

/// All recipes, numbered in the order found.
#[derive(Default)]
pub struct Book {
    recipes: Vec<Recipe>,
}

impl Book {
    pub fn iter(&self) -> impl Iterator<Item = &Recipe> {
        self.recipes.iter().filter(|recipe| !recipe.is_void)
    }

    pub fn templates(&self) -> Vec<Arc<Template>> {
        self.iter().map(|recipe| recipe.template().clone()).collect()
    }

    /// The move that a transaction was, in the terms of today's templates.
    pub fn move_for(&self, form: &Form, trace: &Trace, function: &Function) -> Option<Move> {
        let (layout, sample) = sample(form, trace, function, true);
        self.recipes[self.find(form, trace, function, &layout, &sample)?].move_for(&sample)
    }

    /// Brings the templates of a recipe's function up to date, after any change to the recipe.
    pub fn compile(&mut self, number: usize, origin: &State) {
        let (function, layout) = (self.recipes[number].function.clone(), self.recipes[number].layout.clone());
        let peers: Vec<_> = self
            .recipes
            .iter()
            .filter(|peer| peer.function == function && peer.layout == layout)
            .map(|peer| peer.number)
            .collect();
        for &peer in &peers {
            let recipe = &self.recipes[peer];
            let may_vary: Vec<_> = (layout.leaves.iter().zip(&recipe.sources).enumerate())
                .map(|(index, (leaf, source))| {
                    let Source::Constant(datum) = source else { return false };
                    // Where each button has its own value, the buttons are the choice.
                    let is_enumerated = peers.iter().any(
                        |&other| matches!(&self.recipes[other].sources[index], Source::Constant(own) if own != datum),
                    );
                    let could_vary = match leaf.kind {
                        LeafKind::Unsigned { bits } => bits > 1 && (index > 0 || !datum.word().is_zero()),
                        LeafKind::Address => !datum.word().is_zero() && origin.code(address_of(datum)).is_none(),
                        LeafKind::Signed { .. } | LeafKind::FixedBytes => true,
                        LeafKind::Text | LeafKind::Bytes => false,
                    };
                    could_vary && !is_enumerated && recipe.disappointments < PATIENCE
                })
                .collect();
            self.recipes[peer].compile(|leaf| may_vary[leaf]);
        }
    }

    pub fn relations(&self) -> Vec<Relation> {
        let mut relations: Vec<_> = self.iter().flat_map(Recipe::relations).collect();
        // An option that changes the scale of an amount too has a recipe of its own.
        for (first, second) in self.iter().flat_map(|first| self.iter().map(move |second| (first, second))) {
            let is_variant =
                first.number < second.number && first.layout == second.layout && first.function == second.function;
            let texts = second.form.texts();
            let slots = first.slots();
            let mut differing = slots.iter().filter(|slot| {
                slot.field.is_discrete() && texts.get(&slot.key).is_some_and(|text| *text != slot.default)
            });
            let Some(slot) = differing.next().filter(|_| is_variant) else { continue };
            for (leaf, sources) in first.layout.leaves.iter().zip(first.sources.iter().zip(&second.sources)) {
                if matches!(sources, (Source::Constant(one), Source::Constant(other)) if one != other) {
                    let (contract, function) = (first.function.contract.clone(), first.function.name.clone());
                    let (field, argument) = (slot.field.label(), leaf.path.clone());
                    relations.push(Relation {
                        field,
                        contract,
                        function,
                        argument,
                        transform: Transform::Choice,
                        floor: None,
                        ceiling: None,
                    });
                }
            }
        }
        relations.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The recipe that a call is a sample of.
    fn find(&self, form: &Form, trace: &Trace, function: &Function, layout: &Layout, sample: &Sample) -> Option<usize> {
        let code = trace.frames.first().and_then(|frame| frame.code);
        let alike = || {
            self.recipes.iter().filter(|recipe| {
                let is_same_contract =
                    recipe.family.map_or(recipe.samples[0].call.to == trace.call.to, |family| Some(family) == code);
                let (own, other) = (&recipe.form.trigger, &form.trigger);
                let is_same_trigger = own.control.target.is_sibling_of(&other.control.target)
                    || (own.control.target.role == "generic" && own.control.path.len() == other.control.path.len())
                    || own.control.path == other.control.path && crate::page::values::is_ours(&own.control.target.name);
                // A contract with no source goes by its address, which is another for each of a family.
                let is_same_function = *recipe.function == *function
                    || (function.inputs.is_none() && recipe.function.name == function.name);
                is_same_contract
                    && (own.open_tabs == other.open_tabs || recipe.keeps_constants(sample))
                    && is_same_trigger
                    && is_same_function
                    && recipe.layout == *layout
                    && recipe.exact_fields().iter().all(|key| sample.texts.contains_key(key))
            })
        };
        let has_seen_options = |recipe: &&Recipe| {
            let slots = recipe.slots();
            let mut discrete = slots.iter().filter(|slot| slot.field.is_discrete());
            discrete.all(|slot| recipe.samples.iter().any(|known| slot.text_in(known) == slot.text_in(sample)))
        };
        let predicting = || alike().filter(|recipe| recipe.predicts(sample));
        let found = predicting()
            .find(has_seen_options)
            .or_else(|| alike().find(has_seen_options))
            .or_else(|| predicting().next());
        found.map(|recipe| recipe.number)
    }
}

impl Index<usize> for Book {
    type Output = Recipe;

    fn index(&self, number: usize) -> &Recipe {
        &self.recipes[number]
    }
}

impl IndexMut<usize> for Book {
    fn index_mut(&mut self, number: usize) -> &mut Recipe {
        &mut self.recipes[number]
    }
}

impl Explorer<'_> {
    /// The calls that the page set out to send. With most libraries, one that would fail goes no further than a trial run.
    pub fn attempts<'a>(&self, observation: &'a Observation) -> Vec<&'a Execution> {
        let mut attempts: Vec<&Execution> = Vec::new();
        for execution in &observation.executions {
            let trace = &execution.trace;
            let is_attempt = match execution.purpose {
                Purpose::Transaction | Purpose::Unsent => true,
                Purpose::Estimate => !trace.succeeded(),
                Purpose::Call => {
                    !trace.succeeded()
                        && Some(self.search.catalog.function(trace))
                            .is_some_and(|function| function.inputs.is_some() && !function.is_view)
                }
            };
            // A call that could not even start, for lack of funds, shows nothing of its function.
            if is_attempt && !trace.frames.is_empty() {
                // Libraries retry, and a page may send what it has seen fail.
                attempts.retain(|earlier| {
                    earlier.trace.call.data != trace.call.data || earlier.trace.call.to != trace.call.to
                });
                attempts.push(execution);
            }
        }
        attempts
    }

    /// Adds what a form has just sent to the recipes, and returns their numbers.
    pub fn absorb(&mut self, form: &Form, observation: &Observation) -> Vec<usize> {
        let (search, account) = (self.search, self.accounts().get(self.stage.wallet().account));
        let attempts = self.attempts(observation);
        let mut book = search.book.lock();
        if attempts.is_empty() {
            void_trials(&mut book, form, observation);
        }
        let (mut numbers, mut first_mined) = (Vec::new(), None);
        for Execution { purpose, trace, .. } in attempts {
            let function = search.catalog.function(trace);
            let (layout, sample) = sample(form, trace, &function, Some(&trace.call.from) == account);
            let number = match book.find(form, trace, &function, &layout, &sample) {
                Some(number) => number,
                None if book.recipes.len() >= MOST_RECIPES => continue,
                None => {
                    let has_family = trace.call.to.is_some_and(|to| Template::has_family(to, &search.origin));
                    let family = trace.frames.first().and_then(|frame| frame.code).filter(|_| has_family);
                    let (number, form, trace) = (book.recipes.len(), form.clone(), trace.clone());
                    self.log(|| {
                        let steps: Vec<_> = form.actions().iter().map(ToString::to_string).collect();
                        format!("  recipe {number} calls {}.{}: {}", function.contract, function.name, steps.join(", "))
                    });
                    book.recipes.push(Recipe {
                        number,
                        form,
                        function,
                        layout,
                        family,
                        trace,
                        samples: Vec::new(),
                        sources: Vec::new(),
                        limits: BTreeMap::new(),
                        probes: BTreeMap::new(),
                        idle: BTreeSet::new(),
                        asked: 0,
                        mined: 0,
                        disappointments: 0,
                        is_void: false,
                        inferred_from: Vec::new(),
                        templates: Vec::new(),
                    });
                    number
                }
            };
            let recipe = &mut book.recipes[number];
            adopt_new_fields(recipe, form);
            recipe.add(sample);
            recipe.is_void = false;
            recipe.asked += usize::from(matches!(purpose, Purpose::Transaction | Purpose::Unsent));
            recipe.mined += usize::from(*purpose == Purpose::Transaction && trace.succeeded());
            if trace.succeeded() {
                recipe.trace = trace.clone();
            }
            book.compile(number, &search.origin);
            numbers.push(number);
            if book[number].mined == 1 && *purpose == Purpose::Transaction && trace.succeeded() {
                first_mined = Some(format!("{}.{}", book[number].function.contract, book[number].function.name));
            }
        }
        drop(book);
        if let Some(function) = first_mined {
            self.offer_to_critic(function);
        }
        if !numbers.is_empty() {
            let mut atlas = search.atlas.lock();
            for (field, text) in form.fields() {
                atlas.accepted.entry(field.identity()).or_insert_with(|| text.to_owned());
            }
        }
        numbers
    }
}

fn sample(form: &Form, trace: &Trace, function: &Function, is_from_wallet: bool) -> (Layout, Sample) {
    // Creation code is no list of arguments.
    let inputs = if trace.call.to.is_none() { Some(&[][..]) } else { function.inputs.as_deref() };
    let (layout, data) = Layout::of(&trace.call, inputs);
    (layout, Sample { texts: form.texts(), call: trace.call.clone(), data, time: trace.time, is_from_wallet })
}

/// A form may have fields that were unknown when its recipe was made, and a select may have more options.
fn adopt_new_fields(recipe: &mut Recipe, form: &Form) {
    let known = recipe.slots();
    let is_news =
        |(field, _): (&Arc<crate::page::Field>, &str)| match known.iter().find(|slot| slot.key == form.key(field)) {
            Some(slot) => field.options().len() > slot.field.options().len(),
            None => !recipe.idle.contains(&form.key(field)),
        };
    if form.fields().any(is_news) {
        let mut adopted = form.without(&recipe.idle.iter().cloned().collect::<Vec<_>>());
        for step in &mut adopted.steps {
            if let Step::Set(field, text) = step
                && let Some(slot) = known.iter().find(|slot| slot.key == form.key(field))
            {
                text.clone_from(&slot.default);
            }
        }
        recipe.form = adopted;
        if !recipe.samples.is_empty() {
            recipe.infer();
        }
    }
}

/// A control that has only ever tried a call, and does not send it when the trial succeeds, shows a preview.
fn void_trials(book: &mut Book, form: &Form, observation: &Observation) {
    for recipe in book
        .recipes
        .iter_mut()
        .filter(|recipe| recipe.asked == 0 && recipe.form.trigger.control.target == form.trigger.control.target)
    {
        let mut tried = observation.executions.iter().map(|execution| &execution.trace);
        recipe.is_void |= tried.any(|trace| trace.succeeded() && trace.call.selector() == recipe.function.selector);
    }
}
