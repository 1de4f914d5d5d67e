//! Finds how a page makes a commitment: the hash of some of its fields, the sender and the contract, in some order.

use alloy_primitives::{U256, keccak256};
use sungari_planner::Datum;

use super::source::Spelling;
use super::{Sample, Slot, Source};

const MOST_FIELDS: usize = 3;

/// One way to put a value into a hash, with the bytes that it gives in the sample.
struct Part {
    source: Source,
    width: usize,
    bytes: Vec<u8>,
}

/// A hash that gives `wanted` in this sample, packed or ABI-encoded. Two fields may hold the same text there, so it
/// must also be borne out by the other samples.
pub fn find(slots: &[Slot], sample: &Sample, wanted: U256, is_borne_out: impl Fn(&Source) -> bool) -> Option<Source> {
    // The secret is mostly typed last.
    let fields = (0..slots.len()).rev().filter(|&field| !slots[field].text_in(sample).is_empty()).take(MOST_FIELDS);
    let fields: Vec<_> = fields.collect();
    [false, true].into_iter().find_map(|is_packed| {
        let part = |(source, width): (Source, usize)| {
            let bytes = match source.predict(slots, sample)? {
                Datum::Word(word) if word.byte_len() > width => return None,
                Datum::Word(word) => word.to_be_bytes::<32>()[32 - width..].to_vec(),
                Datum::Bytes(bytes) => bytes.to_vec(),
            };
            Some(Part { source, width, bytes })
        };
        let address_width = if is_packed { 20 } else { 32 };
        let mut groups: Vec<Vec<_>> = fields
            .iter()
            .map(|&field| readings(field, &slots[field], is_packed).into_iter().filter_map(part).collect())
            .collect();
        groups
            .extend([Source::Sender, Source::Target].map(|source| part((source, address_width)).into_iter().collect()));
        extend(&groups, &mut Vec::new(), &|chosen| {
            let (preimage, parts) = lay_out(chosen, is_packed);
            (U256::from_be_bytes(keccak256(preimage).0) == wanted).then(|| Source::Hash(parts())).filter(&is_borne_out)
        })
    })
}

/// Some parts in order, each with the number of its group.
type Chosen<'a> = [(usize, &'a Part)];

/// Tries each order of one reading from each of some groups.
fn extend<'a>(
    groups: &'a [Vec<Part>],
    chosen: &mut Vec<(usize, &'a Part)>,
    test: &dyn Fn(&Chosen) -> Option<Source>,
) -> Option<Source> {
    for (number, group) in groups.iter().enumerate() {
        if chosen.iter().any(|&(used, _)| used == number) {
            continue;
        }
        for part in group {
            chosen.push((number, part));
            let found = test(chosen).or_else(|| extend(groups, chosen, test));
            chosen.pop();
            if found.is_some() {
                return found;
            }
        }
    }
    None
}

/// The ABI puts a string after all other values, and its offset in its place. One string is provided for.
fn lay_out<'a>(chosen: &'a Chosen, is_packed: bool) -> (Vec<u8>, impl FnOnce() -> Vec<(Source, usize)> + 'a) {
    let is_string = move |part: &Part| !is_packed && matches!(part.source, Source::Text(_, Spelling::Sized));
    let offset = U256::from(32 * chosen.len());
    let offset_word = offset.to_be_bytes::<32>();
    let parts = || chosen.iter().map(|&(_, part)| part);
    let mut preimage = Vec::with_capacity(256);
    for part in parts() {
        preimage.extend_from_slice(if is_string(part) { &offset_word } else { &part.bytes });
    }
    parts().filter(|part| is_string(part)).for_each(|part| preimage.extend_from_slice(&part.bytes));
    let sources = move || {
        let own = |part: &Part| (part.source.clone(), part.width);
        let heads =
            parts().map(|part| if is_string(part) { (Source::Constant(Datum::Word(offset)), 32) } else { own(part) });
        heads.chain(parts().filter(|part| is_string(part)).map(own)).collect()
    };
    (preimage, sources)
}

fn readings(field: usize, slot: &Slot, is_packed: bool) -> Vec<(Source, usize)> {
    let numbered = |first: usize| {
        let options = slot.field.options().into_iter().filter(|option| !option.is_empty()).zip(first..);
        Source::Choice(field, options.map(|(option, index)| (option, Datum::Word(U256::from(index)))).collect())
    };
    let text = |spelling| Source::Text(field, spelling);
    let numbers = if slot.field.is_discrete() {
        [numbered(0), numbered(1)]
    } else {
        [0, 18].map(|exponent| Source::scaled(field, exponent))
    };
    let widths: &[usize] = if is_packed { &[32, 1] } else { &[32] };
    let mut readings: Vec<_> =
        numbers.iter().flat_map(|source| widths.iter().map(|&width| (source.clone(), width))).collect();
    if !slot.field.is_discrete() {
        let string = text(if is_packed { Spelling::Plain } else { Spelling::Sized });
        let hashed = Source::Hash(vec![(text(Spelling::Plain), 32)]);
        readings.extend([string, hashed, text(Spelling::Padded), text(Spelling::Word)].map(|source| (source, 32)));
        readings.push((text(Spelling::Address), if is_packed { 20 } else { 32 }));
    }
    readings
}
