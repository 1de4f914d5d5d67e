//! Finds the simplest source that agrees with all samples of a leaf.

use std::collections::BTreeSet;

use alloy_primitives::{I256, U256};
use sungari_planner::{Datum, LeafKind};

use super::recipe::Slot;
use super::source::Spelling;
use super::{Sample, Source, hashes};
use crate::page::number;

const TIME_UNITS: [i64; 6] = [0, 1, 60, 3600, 86_400, 604_800];

pub struct Evidence<'a> {
    pub slots: &'a [Slot],
    pub samples: &'a [Sample],
    pub leaf: usize,
    pub kind: LeafKind,
    /// What the last inference from the same fields found.
    pub earlier: Option<&'a Source>,
}

impl Evidence<'_> {
    pub fn infer(&self) -> Source {
        let is_number = matches!(self.kind, LeafKind::Unsigned { .. } | LeafKind::Signed { .. });
        let typed = || (0..self.slots.len()).filter(|&field| !self.slots[field].field.is_discrete());
        let spelled = |field| Spelling::for_leaf(self.kind).iter().map(move |&spelling| Source::Text(field, spelling));
        let constant = Source::Constant(self.samples[0].data[self.leaf].clone());
        (typed().flat_map(spelled).find(|source| self.bears_out(source) && self.is_telling(source)))
            .or_else(|| self.best(typed().filter(|_| is_number).filter_map(|field| self.scale(field))))
            .or_else(|| self.hash())
            .or_else(|| Some(Source::Sender).filter(|source| self.bears_out(source)))
            .or_else(|| Some(constant).filter(|source| self.bears_out(source)))
            .or_else(|| (0..self.slots.len()).find_map(|field| self.choice(field)))
            .or_else(|| is_number.then(|| self.sum(false).or_else(|| self.sum(true))).flatten())
            .unwrap_or_else(|| {
                Source::Supplied((0..self.slots.len()).filter(|&field| self.is_moved_by(field)).collect())
            })
    }

    fn bears_out(&self, source: &Source) -> bool {
        let verdicts: Vec<_> =
            self.samples.iter().filter_map(|sample| source.agrees(self.slots, sample, self.leaf)).collect();
        !verdicts.is_empty() && verdicts.into_iter().all(|agrees| agrees)
    }

    /// A field that was mostly empty may match by chance, so this is the first that explains the most samples.
    fn best(&self, sources: impl Iterator<Item = Source>) -> Option<Source> {
        sources.min_by_key(|source| {
            self.samples.iter().filter(|sample| source.agrees(self.slots, sample, self.leaf) != Some(true)).count()
        })
    }

    /// An empty field and an empty argument match by chance.
    fn is_telling(&self, source: &Source) -> bool {
        self.samples
            .iter()
            .any(|sample| source.predict(self.slots, sample).is_some_and(|datum| !datum.word().is_zero()))
    }

    fn value(&self, sample: &Sample) -> I256 {
        I256::from_raw(sample.data[self.leaf].word())
    }

    fn number(&self, field: usize, sample: &Sample) -> Option<I256> {
        self.slots[field].field.number(self.slots[field].text_in(sample))
    }

    /// The field times a power of ten, perhaps clamped.
    fn scale(&self, field: usize) -> Option<Source> {
        let points: Vec<_> =
            self.samples.iter().filter_map(|sample| Some((self.number(field, sample)?, sample))).collect();
        (0..=36).find_map(|exponent| {
            let source = Source::scaled(field, exponent);
            let (hits, misses): (Vec<_>, Vec<_>) =
                points.iter().partition(|(_, sample)| source.agrees(self.slots, sample, self.leaf) == Some(true));
            let telling: BTreeSet<_> =
                hits.iter().map(|(_, sample)| self.value(sample)).filter(|value| !value.is_zero()).collect();
            if telling.len() < if misses.is_empty() { 1 } else { 2 } {
                return None;
            }
            let (lowest, highest) =
                (hits.iter().map(|(typed, _)| *typed).min()?, hits.iter().map(|(typed, _)| *typed).max()?);
            let sent = |sample: &Sample| {
                self.value(sample).checked_mul(number::ONE).map(|value| value / number::power_of_ten(exponent))
            };
            let (mut floors, mut ceilings) = (BTreeSet::new(), BTreeSet::new());
            for (typed, sample) in misses {
                // A page may send a sentinel in place of "all of it".
                if telling.len() > 2 && sample.data[self.leaf].word().bit_len() > 127 {
                    continue;
                }
                match sent(sample)? {
                    sent if sent < typed && sent >= highest => ceilings.insert(sent),
                    sent if sent > typed && sent <= lowest => floors.insert(sent),
                    // A limit that moves with the state, such as a balance, or a fraction that the page drops.
                    sent if sent < typed && telling.len() > 2
                        || (typed - sent).abs() < number::ONE && sent % number::ONE == I256::ZERO =>
                    {
                        continue;
                    }
                    _ => return None,
                };
            }
            let only = |limits: BTreeSet<I256>| limits.first().copied().filter(|_| limits.len() == 1);
            let terms = vec![(field, number::power_of_ten(exponent))];
            Some(Source::Number {
                terms,
                offset: I256::ZERO,
                from_now: false,
                floor: only(floors),
                ceiling: only(ceilings),
            })
        })
    }

    fn choice(&self, field: usize) -> Option<Source> {
        let slot = Some(&self.slots[field]).filter(|slot| slot.field.is_discrete())?;
        let mut table: Vec<(String, Datum)> = Vec::new();
        for sample in self.samples {
            if !table.iter().any(|(option, _)| option == slot.text_in(sample)) {
                table.push((slot.text_in(sample).to_owned(), sample.data[self.leaf].clone()));
            }
        }
        // Where the options tried are their own values, so are the others.
        let literal =
            |option: &str| Spelling::Address.read(option).or_else(|| option.parse::<U256>().ok().map(Datum::Word));
        if table.iter().all(|(option, datum)| literal(option).as_ref() == Some(datum)) {
            let others: Vec<_> = slot
                .field
                .options()
                .into_iter()
                .filter(|option| table.iter().all(|(known, _)| known != option))
                .collect();
            table.extend(
                others
                    .into_iter()
                    .filter(|option| !option.is_empty())
                    .filter_map(|option| Some((option.clone(), literal(&option)?))),
            );
        }
        Some(Source::Choice(field, table)).filter(|source| self.bears_out(source))
    }

    /// The pairs of samples that differ in this field alone.
    fn pairs(&self, field: usize) -> impl Iterator<Item = (&Sample, &Sample)> {
        let differ_alone = move |(first, second): &(&Sample, &Sample)| {
            let mut slots = self.slots.iter().enumerate();
            first.call.from == second.call.from
                && slots.all(|(index, slot)| (slot.text_in(first) != slot.text_in(second)) == (index == field))
        };
        let all = self.samples.iter().enumerate();
        all.flat_map(|(index, second)| self.samples[..index].iter().map(move |first| (first, second)))
            .filter(differ_alone)
    }

    fn is_moved_by(&self, field: usize) -> bool {
        self.pairs(field).any(|(first, second)| first.data[self.leaf] != second.data[self.leaf])
    }

    /// A weighted sum of fields: a price times a count, days and hours, flags, a date, or a deadline from now.
    fn sum(&self, from_now: bool) -> Option<Source> {
        let value = |sample: &Sample| {
            self.value(sample).saturating_sub(I256::unchecked_from(if from_now { sample.time } else { 0 }))
        };
        let mut terms = Vec::new();
        for field in 0..self.slots.len() {
            let slope = self.pairs(field).find_map(|(first, second)| {
                let run = self.number(field, second)? - self.number(field, first)?;
                value(second).checked_sub(value(first))?.checked_mul(number::ONE)?.checked_div(run)
            });
            let nearest_unit = |slope: I256| {
                TIME_UNITS
                    .map(I256::unchecked_from)
                    .into_iter()
                    .min_by_key(|&unit| slope.saturating_sub(unit).unsigned_abs())
            };
            let factor = if from_now { slope.and_then(nearest_unit) } else { slope };
            terms.extend(factor.filter(|factor| !factor.is_zero()).map(|factor| (field, factor)));
        }
        let build = |offset| Source::Number { terms: terms.clone(), offset, from_now, floor: None, ceiling: None };
        let first = &self.samples[0];
        let offset =
            self.value(first).checked_sub(I256::from_raw(build(I256::ZERO).predict(self.slots, first)?.word()))?;
        let is_plausible = if from_now { offset.unsigned_abs() < U256::from(400_000_000) } else { !terms.is_empty() };
        Some(build(offset)).filter(|source| is_plausible && self.bears_out(source))
    }

    /// The search is dear, so one that has failed is not run again for the same fields.
    fn hash(&self) -> Option<Source> {
        let first = &self.samples[0];
        let wanted = Some(first.data[self.leaf].word()).filter(|word| word.bit_len() > 200 && *word != U256::MAX)?;
        match self.earlier {
            Some(known @ Source::Hash(_)) if self.bears_out(known) => Some(known.clone()),
            Some(Source::Hash(_)) | None => hashes::find(self.slots, first, wanted, |source| self.bears_out(source)),
            Some(_) => None,
        }
    }
}
