use alloy_primitives::{Address, B256, Bytes, I256, U256, keccak256};
use sungari_planner::{Datum, Encoding, LeafKind};

use super::Sample;
use super::recipe::Slot;
use crate::page::number;

/// Where one leaf of a call comes from. Fields are named by their positions among the recipe's slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Constant(Datum),
    Sender,
    /// The called contract.
    Target,
    /// `offset`, plus each field's number times its factor, plus the time if `from_now`.
    Number {
        terms: Vec<(usize, I256)>,
        offset: I256,
        from_now: bool,
        floor: Option<I256>,
        ceiling: Option<I256>,
    },
    Text(usize, Spelling),
    /// What each option that has been tried stands for.
    Choice(usize, Vec<(String, Datum)>),
    /// The hash of the parts. Each word gives this many of its last bytes.
    Hash(Vec<(Source, usize)>),
    /// The page works it out, perhaps with the help of these fields.
    Supplied(Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Plain,
    /// At the start of a word.
    Padded,
    /// As the ABI encodes a string: its length, and then its words.
    Sized,
    Address,
    /// One word in hexadecimal.
    Word,
    /// Any number of bytes in hexadecimal.
    Hex,
}

impl Source {
    pub fn scaled(field: usize, exponent: usize) -> Self {
        Self::Number {
            terms: vec![(field, number::power_of_ten(exponent))],
            offset: I256::ZERO,
            from_now: false,
            floor: None,
            ceiling: None,
        }
    }

    /// None where the source has nothing to say, as for a field that was left empty.
    pub fn predict(&self, slots: &[Slot], sample: &Sample) -> Option<Datum> {
        let text = |field: usize| slots[field].text_in(sample);
        match self {
            Self::Constant(datum) => Some(datum.clone()),
            Self::Sender => Some(sample.call.from.into()),
            Self::Target => sample.call.to.map(Datum::from),
            Self::Text(field, Spelling::Sized) => Some(Encoding::Sized.apply(&text(*field).trim().into())),
            Self::Number { terms, offset, from_now, floor, ceiling } => {
                let mut sum = offset.checked_add(I256::unchecked_from(if *from_now { sample.time } else { 0 }))?;
                for &(field, factor) in terms {
                    let value = slots[field].field.number(text(field))?;
                    let value = value.max(floor.unwrap_or(value)).min(ceiling.unwrap_or(I256::MAX));
                    sum = sum.checked_add(value.checked_mul(factor)? / number::ONE)?;
                }
                Some(Datum::Word(sum.into_raw()))
            }
            Self::Text(field, Spelling::Padded) => {
                let bytes = text(*field).trim().as_bytes();
                (bytes.len() <= 32).then(|| Datum::Word(B256::right_padding_from(bytes).into()))
            }
            Self::Text(field, spelling) => spelling.read(text(*field)),
            Self::Choice(field, table) => {
                table.iter().find(|(option, _)| option == text(*field)).map(|(_, datum)| datum.clone())
            }
            Self::Hash(parts) => {
                let mut bytes = Vec::new();
                for (part, width) in parts {
                    match part.predict(slots, sample)? {
                        Datum::Word(word) => bytes.extend_from_slice(&word.to_be_bytes::<32>()[32 - width..]),
                        Datum::Bytes(text) => bytes.extend_from_slice(&text),
                    }
                }
                Some(Datum::Word(keccak256(bytes).into()))
            }
            Self::Supplied(_) => None,
        }
    }

    /// Whether a sample agrees with the source, up to what floats and a moving clock blur. None if it cannot say.
    pub fn agrees(&self, slots: &[Slot], sample: &Sample, leaf: usize) -> Option<bool> {
        let (predicted, actual) = (self.predict(slots, sample)?, &sample.data[leaf]);
        Some(match self {
            Self::Number { from_now, .. } => {
                let blur = if *from_now { U256::from(45) } else { actual.word() >> 40 };
                I256::from_raw(predicted.word().wrapping_sub(actual.word())).unsigned_abs()
                    <= blur.min(U256::MAX >> 100)
            }
            _ => predicted == *actual,
        })
    }

    /// Whether this field's text goes into the call as it is.
    pub fn takes_free_text(&self, field: usize) -> bool {
        matches!(*self, Self::Text(own, Spelling::Plain | Spelling::Padded) if own == field)
    }

    pub fn fields(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) | Self::Sender | Self::Target => Vec::new(),
            Self::Number { terms, .. } => terms.iter().map(|&(field, _)| field).collect(),
            Self::Text(field, _) | Self::Choice(field, _) => vec![*field],
            Self::Hash(parts) => parts.iter().flat_map(|(part, _)| part.fields()).collect(),
            Self::Supplied(fields) => fields.clone(),
        }
    }
}

impl Spelling {
    pub fn for_leaf(kind: LeafKind) -> &'static [Self] {
        match kind {
            LeafKind::Text => &[Self::Plain],
            LeafKind::Bytes => &[Self::Hex, Self::Plain],
            LeafKind::Address => &[Self::Address],
            LeafKind::FixedBytes => &[Self::Word, Self::Padded],
            LeafKind::Unsigned { .. } | LeafKind::Signed { .. } => &[],
        }
    }

    /// A text as the value of a knob.
    pub fn read(self, text: &str) -> Option<Datum> {
        let text = text.trim();
        match self {
            Self::Plain | Self::Padded | Self::Sized => Some(text.into()),
            Self::Address => text.parse::<Address>().ok().map(Datum::from),
            Self::Word => text.parse::<B256>().ok().map(|word| Datum::Word(word.into())),
            Self::Hex => text.strip_prefix("0x")?.parse::<Bytes>().ok().map(Datum::Bytes),
        }
    }

    pub fn write(self, datum: &Datum) -> String {
        match self {
            Self::Plain | Self::Padded | Self::Sized => String::from_utf8_lossy(datum.bytes()).into_owned(),
            Self::Address => Address::from_word(datum.word().into()).to_string(),
            Self::Word => B256::from(datum.word()).to_string(),
            Self::Hex => Bytes::copy_from_slice(datum.bytes()).to_string(),
        }
    }
}
