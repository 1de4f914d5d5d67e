//! Turns a recipe into a template for the planner, and a planned move back into the texts of a form.

use std::collections::BTreeMap;
use std::sync::Arc;

use alloy_primitives::{Address, I256, U256};
use sungari_planner::{Datum, Domain, Encoding, Formula, Knob, LeafKind, Move, Template};

use super::recipe::Slot;
use super::source::Spelling;
use super::{Recipe, Sample, Source};
use crate::page::{Field, Form, number};

const MOST_SEEN: usize = 12;
/// Keeps products of a number and its factor far from overflow.
const LARGEST_EXPONENT: usize = 42;

/// What a knob stands for.
#[derive(Clone, Debug)]
pub enum Binding {
    /// The knob counts steps of the field's number from `base`.
    Number {
        key: String,
        field: Arc<Field>,
        base: I256,
        step: I256,
    },
    Text {
        key: String,
        spelling: Spelling,
    },
    Choice {
        key: String,
        options: Vec<String>,
    },
    Supplied {
        leaf: usize,
    },
}

struct Compiler<'a> {
    recipe: &'a Recipe,
    slots: Vec<Slot>,
    knobs: Vec<Knob>,
    bindings: Vec<Binding>,
}

impl Recipe {
    pub fn template(&self) -> &Arc<Template> {
        &self.templates.last().expect("a recipe is compiled when it is made").0
    }

    /// `may_vary` says which constant leaves may be a row's id or a price that has not changed yet.
    pub(super) fn compile(&mut self, may_vary: impl Fn(usize) -> bool) {
        let mut compiler = Compiler { recipe: self, slots: self.slots(), knobs: Vec::new(), bindings: Vec::new() };
        let formulas = (self.sources.iter().enumerate())
            .map(|(leaf, source)| {
                let is_open = matches!(source, Source::Constant(_)) && may_vary(leaf);
                compiler.formula(source).filter(|_| !is_open).unwrap_or_else(|| compiler.supplied(leaf))
            })
            .collect();
        let Compiler { knobs, bindings, .. } = compiler;
        let first = &self.samples[0];
        let template = Template {
            recipe: Some(self.number),
            function: self.function.clone(),
            to: first.call.to,
            family: self.family,
            sender: self.samples.iter().all(|sample| !sample.is_from_wallet).then_some(first.call.from),
            layout: self.layout.clone(),
            formulas,
            knobs,
        };
        // A new template makes the planner start over, which a few more sample values are not worth.
        let domains = |template: &Template| {
            template
                .knobs
                .iter()
                .map(|knob| {
                    (
                        knob.domain,
                        knob.seen[0].clone(),
                        knob.is_supplied.then(|| knob.seen.iter().map(|datum| datum.word().bit_len().min(8)).max()),
                    )
                })
                .collect::<Vec<_>>()
        };
        let is_same = |old: &Template| {
            (&old.formulas, domains(old), old.sender) == (&template.formulas, domains(&template), template.sender)
        };
        if !self.templates.last().is_some_and(|(old, _)| is_same(old)) {
            self.templates.push((Arc::new(template), bindings));
        }
    }

    /// The form that should make this move.
    pub fn form_for(&self, planned: &Move) -> Form {
        let mut form = self.form.clone();
        for (binding, datum) in self.bindings(&planned.template).iter().zip(&planned.values) {
            form = match binding {
                Binding::Number { key, field, base, step } => {
                    form.with(key, &field.text(*base + I256::from_raw(datum.word()) * *step))
                }
                Binding::Text { key, spelling } => form.with(key, &spelling.write(datum)),
                Binding::Choice { key, options } => {
                    form.with(key, &options[datum.word().saturating_to::<usize>() % options.len()])
                }
                Binding::Supplied { .. } => form,
            };
        }
        form
    }

    /// The move that a sample was, if the template can say it.
    pub fn move_for(&self, sample: &Sample) -> Option<Move> {
        let template = self.template();
        let values = self
            .bindings(template)
            .iter()
            .map(|binding| binding.read(&sample.texts, &sample.data))
            .collect::<Option<_>>()?;
        Some(Move {
            template: template.clone(),
            values,
            sender: sample.call.from,
            to: sample.call.to,
            signer: None,
            delay: 0,
            blocks: 0,
        })
    }

    fn bindings(&self, template: &Arc<Template>) -> &[Binding] {
        self.templates.iter().find(|(known, _)| Arc::ptr_eq(known, template)).map_or(&[], |(_, bindings)| bindings)
    }
}

impl Binding {
    fn read(&self, texts: &BTreeMap<String, String>, data: &[Datum]) -> Option<Datum> {
        match self {
            Self::Number { key, field, base, step } => {
                Some(Datum::Word(((field.number(texts.get(key)?)? - *base) / *step).into_raw()))
            }
            Self::Text { key, spelling } => spelling.read(texts.get(key)?),
            Self::Choice { key, options } => options
                .iter()
                .position(|option| Some(option) == texts.get(key))
                .map(|index| Datum::Word(U256::from(index))),
            Self::Supplied { leaf } => data.get(*leaf).cloned(),
        }
    }

    fn key(&self) -> Option<&str> {
        match self {
            Self::Number { key, .. } | Self::Text { key, .. } | Self::Choice { key, .. } => Some(key),
            Self::Supplied { .. } => None,
        }
    }
}

impl Compiler<'_> {
    /// None for what only the page can work out.
    fn formula(&mut self, source: &Source) -> Option<Formula> {
        Some(match source {
            Source::Constant(datum) => Formula::Constant(datum.clone()),
            Source::Sender => Formula::Sender,
            Source::Target => Formula::Target,
            Source::Number { terms, offset, from_now, .. } => {
                let (mut scaled, mut offset) = (Vec::new(), *offset);
                for &(field, factor) in terms {
                    let knob = self.number_knob(field)?;
                    let Binding::Number { base, step, .. } = self.bindings[knob] else { return None };
                    offset = offset.checked_add(base.checked_mul(factor)? / number::ONE)?;
                    scaled.push((knob, step.checked_mul(factor)? / number::ONE));
                }
                Formula::Sum { terms: scaled, offset, from_now: *from_now }
            }
            &Source::Text(field, spelling) => {
                let longest =
                    self.slots[field].field.control().and_then(|control| control.hints.max_length).unwrap_or(1024);
                let (domain, encoding) = match spelling {
                    Spelling::Plain => (Domain::Text { longest }, Encoding::Same),
                    Spelling::Padded => (Domain::Text { longest: longest.min(31) }, Encoding::Padded),
                    Spelling::Sized => (Domain::Text { longest }, Encoding::Sized),
                    Spelling::Address => (Domain::Address, Encoding::Same),
                    Spelling::Word | Spelling::Hex => (Domain::Opaque, Encoding::Same),
                };
                let knob = self.knob(Binding::Text { key: self.slots[field].key.clone(), spelling }, domain)?;
                (std::mem::discriminant(&self.knobs[knob].domain) == std::mem::discriminant(&domain))
                    .then_some(Formula::Knob(knob, encoding))?
            }
            Source::Choice(field, table) => {
                let options: Vec<_> = table.iter().map(|(option, _)| option.clone()).collect();
                let domain = Domain::Choice(options.len());
                let knob = self.knob(Binding::Choice { key: self.slots[*field].key.clone(), options }, domain)?;
                let Binding::Choice { options, .. } = &self.bindings[knob] else { return None };
                let entry =
                    |option: &String| table.iter().find(|(known, _)| known == option).map(|(_, datum)| datum.clone());
                Formula::Table(knob, options.iter().map(entry).collect::<Option<_>>()?)
            }
            Source::Hash(parts) => Formula::Hash(
                parts.iter().map(|(part, width)| Some((self.formula(part)?, *width))).collect::<Option<_>>()?,
            ),
            Source::Supplied(_) => return None,
        })
    }

    fn supplied(&mut self, leaf: usize) -> Formula {
        let domain = match self.recipe.layout.leaves[leaf].kind {
            LeafKind::Text => Domain::Opaque,
            kind => Domain::of(kind),
        };
        Formula::Knob(
            self.knob(Binding::Supplied { leaf }, domain).expect("every sample has every leaf"),
            Encoding::Same,
        )
    }

    /// The field's range is what the markup, the page's clamps and refusals, and the arguments' types all allow.
    fn number_knob(&mut self, field: usize) -> Option<usize> {
        let Slot { key, field: details, .. } = &self.slots[field];
        let limits = self.recipe.limits.get(key).copied().unwrap_or_default();
        let (stated_least, stated_most) = details.bounds();
        let (mut leasts, mut mosts) = (
            vec![stated_least, limits.least],
            vec![stated_most, limits.most, Some(number::power_of_ten(LARGEST_EXPONENT))],
        );
        let mut decimals = 18;
        for (leaf, source) in self.recipe.layout.leaves.iter().zip(&self.recipe.sources) {
            let parts = if let Source::Hash(parts) = source {
                parts.iter().map(|(part, _)| part).collect()
            } else {
                vec![source]
            };
            for part in parts {
                let Source::Number { terms, floor, ceiling, .. } = part else { continue };
                let Some(&(_, factor)) = terms.iter().find(|term| term.0 == field) else { continue };
                decimals = (0..=decimals)
                    .rfind(|&digits| (factor % number::power_of_ten(digits)).is_zero())
                    .unwrap_or_default();
                let (least, most) = match Domain::of(leaf.kind) {
                    Domain::Number { least, most, .. } => {
                        (least, most.checked_mul(number::ONE).map(|most| most / factor.abs()))
                    }
                    _ => (I256::ZERO, None),
                };
                leasts.extend([
                    *floor,
                    Some(if least.is_zero() { least } else { -number::power_of_ten(LARGEST_EXPONENT) }),
                ]);
                mosts.extend([*ceiling, most]);
            }
        }
        let step =
            [details.step(), limits.step].into_iter().flatten().fold(number::power_of_ten(18 - decimals), I256::max);
        let base = stated_least.filter(|_| details.step().is_some()).map_or(I256::ZERO, |least| least % step);
        let least = (leasts.into_iter().flatten().max()? - base + step - I256::ONE) / step;
        let most = ((mosts.into_iter().flatten().min()? - base) / step).max(least);
        let domain = Domain::Number { least, most, unit: (number::ONE / step).max(I256::ONE) };
        self.knob(Binding::Number { key: key.clone(), field: details.clone(), base, step }, domain)
    }

    /// A field has one knob, however many leaves it feeds.
    fn knob(&mut self, binding: Binding, domain: Domain) -> Option<usize> {
        if let Some(known) =
            self.bindings.iter().position(|known| known.key().is_some() && known.key() == binding.key())
        {
            return Some(known);
        }
        let mut seen = Vec::new();
        for sample in &self.recipe.samples {
            let texts = self.slots.iter().map(|slot| (slot.key.clone(), slot.text_in(sample).to_owned())).collect();
            let datum = binding.read(&texts, &sample.data).map(|datum| match domain {
                Domain::Number { least, most, .. } if binding.key().is_some() => {
                    Datum::Word(I256::from_raw(datum.word()).clamp(least, most).into_raw())
                }
                _ => datum,
            });
            seen.extend(
                datum.filter(|datum| !seen.contains(datum) && seen.len() < MOST_SEEN).into_iter().collect::<Vec<_>>(),
            );
        }
        (!seen.is_empty()).then(|| {
            self.knobs.push(Knob { domain, seen, is_supplied: binding.key().is_none() });
            self.bindings.push(binding);
            self.knobs.len() - 1
        })
    }
}

pub(super) fn address_of(datum: &Datum) -> Address {
    Address::from_word(datum.word().into())
}
