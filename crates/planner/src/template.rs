use std::sync::Arc;

use alloy_primitives::{Address, B256, I256, U256, keccak256};
use sungari_chain::State;
use sungari_model::{Call, CodeId};

use crate::{Datum, Function, Layout, LeafKind, Move};

/// The calls that one recipe can make: knobs to turn, and how each leaf follows from them.
#[derive(Debug, PartialEq, Eq)]
pub struct Template {
    /// None for a function that no known control calls.
    pub recipe: Option<usize>,
    pub function: Arc<Function>,
    pub to: Option<Address>,
    /// Set if any other contract with this code may be meant. See [`Template::has_family`].
    pub family: Option<CodeId>,
    /// Set if the page sends from an account of its own.
    pub sender: Option<Address>,
    pub layout: Layout,
    pub formulas: Vec<Formula>,
    pub knobs: Vec<Knob>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Knob {
    pub domain: Domain,
    /// Values that the page has sent. There is at least one, and the first is the default.
    pub seen: Vec<Datum>,
    /// Whether the page decides this value, so that a plan can only hope for it.
    pub is_supplied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// `unit` is the value that a person would call 1.
    Number {
        least: I256,
        most: I256,
        unit: I256,
    },
    /// The positions in a table of this length.
    Choice(usize),
    Address,
    Text {
        longest: usize,
    },
    /// A hash or a signature: worth copying from elsewhere, but not worth searching.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    Constant(Datum),
    Sender,
    /// The called contract.
    Target,
    /// `offset`, plus each knob times its factor, plus the time if `from_now`.
    Sum {
        terms: Vec<(usize, I256)>,
        offset: I256,
        from_now: bool,
    },
    Knob(usize, Encoding),
    Table(usize, Vec<Datum>),
    /// The hash of the parts. Each word gives this many of its last bytes.
    Hash(Vec<(Formula, usize)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Same,
    /// Text at the start of a word.
    Padded,
    /// As the ABI encodes a string: its length, and then its words.
    Sized,
}

impl Encoding {
    pub fn apply(self, datum: &Datum) -> Datum {
        let text = datum.bytes();
        match self {
            Self::Same => datum.clone(),
            Self::Padded => Datum::Word(B256::right_padding_from(&text[..text.len().min(32)]).into()),
            Self::Sized => {
                let mut bytes = [&datum.word().to_be_bytes::<32>(), text].concat();
                bytes.resize(bytes.len().next_multiple_of(32), 0);
                Datum::Bytes(bytes.into())
            }
        }
    }
}

impl Template {
    /// Whether a contract is one of many: a factory made it, or it is not in the state that the set-up left.
    pub fn has_family(address: Address, origin: &State) -> bool {
        origin.code(address).is_none() || origin.is_product(address)
    }

    /// A template whose every leaf is free.
    pub fn free(function: Arc<Function>, call: &Call) -> Self {
        let (layout, data) = Layout::of(call, function.inputs.as_deref());
        let mut knobs = Vec::new();
        let formulas = (layout.leaves.iter().zip(data).enumerate())
            .map(|(index, (leaf, datum))| {
                if index == 0 && !function.is_payable {
                    return Formula::Constant(datum);
                }
                knobs.push(Knob { domain: Domain::of(leaf.kind), seen: vec![datum], is_supplied: false });
                Formula::Knob(knobs.len() - 1, Encoding::Same)
            })
            .collect();
        Self { recipe: None, function, to: call.to, family: None, sender: None, layout, formulas, knobs }
    }

    /// The move with every knob at its default.
    pub fn plain(self: &Arc<Self>, sender: Address) -> Move {
        let values = self.knobs.iter().map(|knob| knob.seen[0].clone()).collect();
        Move {
            template: self.clone(),
            values,
            sender: self.sender.unwrap_or(sender),
            to: self.to,
            signer: None,
            delay: 0,
            blocks: 0,
        }
    }
}

impl Domain {
    pub fn of(kind: LeafKind) -> Self {
        let below = |bits: usize| I256::from_raw((U256::ONE << bits.min(255)) - U256::ONE);
        match kind {
            LeafKind::Unsigned { bits } => Self::Number { least: I256::ZERO, most: below(bits), unit: I256::ONE },
            LeafKind::Signed { bits } => {
                Self::Number { least: !below(bits - 1), most: below(bits - 1), unit: I256::ONE }
            }
            LeafKind::Address => Self::Address,
            LeafKind::Text => Self::Text { longest: 1024 },
            LeafKind::FixedBytes | LeafKind::Bytes => Self::Opaque,
        }
    }
}

impl Formula {
    pub fn evaluate(&self, made: &Move, time: u64) -> Datum {
        let values = &made.values;
        match self {
            Self::Constant(datum) => datum.clone(),
            Self::Sender => made.sender.into(),
            Self::Target => made.to.unwrap_or_default().into(),
            Self::Sum { terms, offset, from_now } => {
                let start = offset.into_raw().wrapping_add(U256::from(if *from_now { time } else { 0 }));
                let term = |&(knob, factor): &(usize, I256)| values[knob].word().wrapping_mul(factor.into_raw());
                Datum::Word(terms.iter().map(term).fold(start, U256::wrapping_add))
            }
            Self::Knob(knob, encoding) => encoding.apply(&values[*knob]),
            Self::Table(knob, table) => {
                let position = values[*knob].word().saturating_to::<usize>().checked_rem(table.len());
                position.map_or(&values[*knob], |position| &table[position]).clone()
            }
            Self::Hash(parts) => {
                let mut bytes = Vec::new();
                for (part, width) in parts {
                    match part.evaluate(made, time) {
                        Datum::Word(word) => bytes.extend_from_slice(&word.to_be_bytes::<32>()[32 - width..]),
                        Datum::Bytes(text) => bytes.extend_from_slice(&text),
                    }
                }
                Datum::Word(keccak256(bytes).into())
            }
        }
    }

    pub fn knobs(&self) -> Vec<usize> {
        match self {
            Self::Constant(_) | Self::Sender | Self::Target => Vec::new(),
            Self::Sum { terms, .. } => terms.iter().map(|&(knob, _)| knob).collect(),
            Self::Knob(knob, _) | Self::Table(knob, _) => vec![*knob],
            Self::Hash(parts) => parts.iter().flat_map(|(part, _)| part.knobs()).collect(),
        }
    }
}
