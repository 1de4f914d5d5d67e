use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use alloy_primitives::I256;
use sungari_model::{Call, CodeId, Relation, Trace, Transform};
use sungari_planner::{Datum, Function, Layout, Template};

use super::Source;
use super::compile::Binding;
use super::infer::Evidence;
use crate::page::{Field, Form, number};

const MOST_SAMPLES: usize = 48;

/// The actions that lead from a loaded page to a contract call, and how its fields become that call.
pub struct Recipe {
    pub number: usize,
    /// Its fields hold the texts of the first sample.
    pub form: Form,
    pub function: Arc<Function>,
    pub layout: Layout,
    /// The called contract's code, if that contract is one of many.
    pub family: Option<CodeId>,
    /// The first is the function's representative.
    pub samples: Vec<Sample>,
    /// By leaf.
    pub sources: Vec<Source>,
    /// The latest run of the call that succeeded, or else the first that failed.
    pub trace: Arc<Trace>,
    /// What the page has refused, by field.
    pub limits: BTreeMap<String, Limits>,
    /// How often each probe, a field with an option or with none, has been tried.
    pub probes: BTreeMap<(String, String), u8>,
    /// The fields that were found not to matter.
    pub idle: BTreeSet<String>,
    /// How often the wallet was asked to send the call, and how often the chain mined it with success.
    pub asked: usize,
    pub mined: usize,
    /// How often a plan hoped in vain that the page would supply another value than it always had.
    pub disappointments: usize,
    /// Set if the control only tries the call and another one sends it, or if a probe has sent it astray.
    pub is_void: bool,
    /// The keys of the fields that the sources' positions refer to.
    pub(super) inferred_from: Vec<String>,
    /// Each template made so far, the current one last. Old plans still name the earlier ones.
    pub(super) templates: Vec<(Arc<Template>, Vec<Binding>)>,
}

#[derive(Clone, Debug)]
pub struct Sample {
    pub texts: BTreeMap<String, String>,
    pub call: Call,
    /// By leaf.
    pub data: Vec<Datum>,
    pub time: u64,
    /// Whether the call came from the wallet's selected account.
    pub is_from_wallet: bool,
}

/// A field of a recipe.
pub struct Slot {
    pub key: String,
    pub field: Arc<Field>,
    pub default: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    pub least: Option<I256>,
    pub most: Option<I256>,
    pub step: Option<I256>,
}

impl Slot {
    /// A sample from before the field was known had it at its default.
    pub fn text_in<'a>(&'a self, sample: &'a Sample) -> &'a str {
        sample.texts.get(&self.key).unwrap_or(&self.default)
    }
}

impl Recipe {
    pub fn slots(&self) -> Vec<Slot> {
        let slot = |(field, text): (&Arc<Field>, &str)| Slot {
            key: self.form.key(field),
            field: field.clone(),
            default: text.to_owned(),
        };
        self.form.fields().map(slot).collect()
    }

    pub fn runs_code(&self) -> bool {
        self.trace.frames.iter().any(|frame| frame.code.is_some())
    }

    /// Whether each leaf that follows from typed fields is as the sources say.
    pub fn predicts(&self, sample: &Sample) -> bool {
        let slots = self.slots();
        let mut sources = self.sources.iter().enumerate();
        sources.all(|(leaf, source)| {
            !matches!(source, Source::Number { .. } | Source::Text(..))
                || source.agrees(&slots, sample, leaf) != Some(false)
        })
    }

    pub fn keeps_constants(&self, sample: &Sample) -> bool {
        self.sources
            .iter()
            .zip(&sample.data)
            .all(|(source, datum)| !matches!(source, Source::Constant(own) if own != datum))
    }

    pub fn add(&mut self, sample: Sample) {
        let is_known = |known: &Sample| {
            (&known.texts, &known.data, known.call.from, known.call.to)
                == (&sample.texts, &sample.data, sample.call.from, sample.call.to)
        };
        if self.samples.iter().any(is_known) {
            return;
        }
        if self.samples.len() >= MOST_SAMPLES {
            let slots = self.slots();
            if self.sources.iter().enumerate().all(|(leaf, source)| source.agrees(&slots, &sample, leaf) != Some(false))
            {
                return;
            }
            self.samples.remove(MOST_SAMPLES / 2);
        }
        self.samples.push(sample);
        self.infer();
    }

    pub fn infer(&mut self) {
        let (slots, samples) = (self.slots(), &self.samples);
        let keys: Vec<_> = slots.iter().map(|slot| slot.key.clone()).collect();
        let earlier = |leaf: usize| self.sources.get(leaf).filter(|_| keys == self.inferred_from);
        let leaves = self.layout.leaves.iter().enumerate();
        self.sources = leaves
            .map(|(leaf, details)| {
                Evidence { slots: &slots, samples, leaf, kind: details.kind, earlier: earlier(leaf) }.infer()
            })
            .collect();
        self.inferred_from = keys;
    }

    /// Makes a text that a field has accepted its default.
    pub fn prefer(&mut self, key: &str, text: &str) {
        self.form = self.form.with(key, text);
        if let Some(position) = self.samples.iter().position(|sample| sample.texts == self.form.texts()) {
            self.samples.swap(0, position);
        }
    }

    /// Whether an argument is this field's number itself, which leaves no room for a fraction.
    pub fn counts(&self, key: &str) -> bool {
        let field = self.slots().iter().position(|slot| slot.key == key);
        self.sources.iter().any(|source| matches!(source, Source::Number { terms, .. } if terms.iter().any(|&(own, factor)| Some(own) == field && factor == I256::ONE)))
    }

    /// The keys of the fields that some leaf depends on.
    pub fn used_fields(&self) -> BTreeSet<String> {
        let slots = self.slots();
        self.sources.iter().flat_map(Source::fields).map(|field| slots[field].key.clone()).collect()
    }

    /// The keys of the fields from which a leaf can be worked out.
    pub fn exact_fields(&self) -> BTreeSet<String> {
        let (slots, exact) =
            (self.slots(), self.sources.iter().filter(|source| !matches!(source, Source::Supplied(_))));
        exact.flat_map(Source::fields).map(|field| slots[field].key.clone()).collect()
    }

    /// Learns from a form that the page would not send, although the contract would have taken the call.
    pub fn note_refusal(&mut self, form: &Form) {
        let texts = form.texts();
        for slot in self.slots().iter().filter(|slot| !slot.field.is_discrete()) {
            let Some(refused) = texts.get(&slot.key).and_then(|text| slot.field.number(text)) else { continue };
            let accepted: Vec<_> =
                self.samples.iter().filter_map(|sample| slot.field.number(slot.text_in(sample))).collect();
            let (Some(&lowest), Some(&highest)) = (accepted.iter().min(), accepted.iter().max()) else { continue };
            let decimals =
                |value: &I256| number::format(*value).split_once('.').map_or(0, |(_, fraction)| fraction.len());
            let (most_decimals, limits) = (
                accepted.iter().map(decimals).max().unwrap_or_default(),
                self.limits.entry(slot.key.clone()).or_default(),
            );
            // Each guess lies between what was accepted and what was refused, so a few refusals find the limit.
            if matches!(*slot.field, Field::Stepper(_)) && refused > highest {
                limits.most = Some(refused - number::ONE);
            } else if decimals(&refused) > most_decimals + 4 {
                limits.step = Some(number::power_of_ten(18 - (most_decimals + decimals(&refused)) / 2));
            } else if refused < lowest {
                limits.least = Some(if refused.is_positive() { lowest } else { refused + I256::ONE });
            } else if refused > highest.saturating_mul(I256::unchecked_from(1000)) {
                limits.most = Some(refused / I256::unchecked_from(10));
            }
        }
    }

    /// Where one number is above another that it has never been above, the form with each made equal to the other.
    /// Pages check such things as a deposit that covers a bid, which the contract may not see.
    pub fn in_known_order(&self, form: &Form) -> Vec<Form> {
        let (slots, texts) = (self.slots(), form.texts());
        let numbers = || slots.iter().filter(|slot| !slot.field.is_discrete());
        let mut forms = Vec::new();
        for (low, high) in numbers().flat_map(|low| numbers().map(move |high| (low, high))) {
            let is_ordered = |lower: &str, higher: &str| Some(low.field.number(lower)? <= high.field.number(higher)?);
            let (Some(lower), Some(higher)) = (texts.get(&low.key), texts.get(&high.key)) else { continue };
            if is_ordered(lower, higher) == Some(false)
                && self.samples.iter().all(|it| is_ordered(low.text_in(it), high.text_in(it)) != Some(false))
            {
                forms.extend([form.with(&high.key, lower), form.with(&low.key, higher)]);
            }
        }
        forms.truncate(4);
        forms
    }

    pub fn relations(&self) -> Vec<Relation> {
        let slots = self.slots();
        let mut relations = Vec::new();
        for (leaf, source) in self.layout.leaves.iter().zip(&self.sources) {
            for field in source.fields() {
                let limit = |limit: Option<I256>| limit.map(|limit| slots[field].field.text(limit));
                let (floor, ceiling) = match source {
                    Source::Number { floor, ceiling, .. } => (limit(*floor), limit(*ceiling)),
                    _ => (None, None),
                };
                relations.push(Relation {
                    field: slots[field].field.label(),
                    contract: self.function.contract.clone(),
                    function: self.function.name.clone(),
                    argument: leaf.path.clone(),
                    transform: transform(source, field, &slots[field].field),
                    floor,
                    ceiling,
                });
            }
        }
        relations
    }
}

fn transform(source: &Source, field: usize, details: &Field) -> Transform {
    use sungari_model::ControlKind::{Date, DateTime};
    match source {
        Source::Number { from_now, .. } if *from_now || matches!(details.kind(), Date | DateTime) => {
            Transform::Timestamp
        }
        Source::Number { terms, offset, .. } => {
            let factor = terms.iter().find(|term| term.0 == field).map_or(I256::ONE, |term| term.1);
            match (0..=36).find(|&exponent| number::power_of_ten(exponent) == factor).filter(|_| offset.is_zero()) {
                Some(0) => Transform::Same,
                Some(exponent) => Transform::Scaled(exponent as u8),
                None => Transform::Linear { factor: factor.to_string(), offset: offset.to_string() },
            }
        }
        Source::Choice(..) => Transform::Choice,
        Source::Hash(_) => Transform::Hashed,
        Source::Supplied(_) => Transform::Unknown,
        Source::Text(..) | Source::Constant(_) | Source::Sender | Source::Target => Transform::Same,
    }
}
