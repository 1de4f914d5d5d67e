use alloy_primitives::{Address, I256, U256};
use sungari_model::{Input, Trace};

use crate::{Datum, Domain, Formula, LeafKind, Move};

/// Ten years, in seconds.
const LONGEST_DELAY: u64 = 315_360_000;
const MOST_BLOCKS: u64 = 20_000;

/// Something about a move that can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handle {
    Knob(usize),
    Delay,
    Blocks,
    Sender,
}

impl Handle {
    pub fn behind(made: &Move, input: Input) -> Vec<Self> {
        match input {
            _ if made.template.function.is_invariant() => Vec::new(),
            Input::Sender if made.template.sender.is_some() => Vec::new(),
            Input::Sender => vec![Self::Sender],
            Input::Time => vec![Self::Delay],
            Input::BlockNumber => vec![Self::Blocks],
            Input::Value | Input::Word(_) => {
                let leaves = made.template.layout.leaves_behind(input, |index| made.leaf(index, 0));
                leaves.into_iter().flat_map(|leaf| made.template.formulas[leaf].knobs()).map(Self::Knob).collect()
            }
        }
    }

    pub fn domain(self, made: &Move) -> Domain {
        let up_to = |most: u64| Domain::Number { least: I256::ZERO, most: I256::unchecked_from(most), unit: I256::ONE };
        match self {
            Self::Knob(knob) => made.template.knobs[knob].domain,
            Self::Delay => up_to(LONGEST_DELAY),
            Self::Blocks => up_to(MOST_BLOCKS),
            Self::Sender => Domain::Address,
        }
    }

    /// Whether it is a `uint256` with no limit, whose upper half lies beyond what a signed domain can say.
    pub fn spans_word(self, made: &Move) -> bool {
        const WORD: LeafKind = LeafKind::Unsigned { bits: 256 };
        let mut leaves = made.template.layout.leaves.iter().zip(&made.template.formulas);
        let is_own = |formula: &Formula| matches!(formula, Formula::Knob(knob, _) if self == Self::Knob(*knob));
        self.domain(made) == Domain::of(WORD) && leaves.any(|(leaf, formula)| leaf.kind == WORD && is_own(formula))
    }

    pub fn get(self, made: &Move) -> Datum {
        match self {
            Self::Knob(knob) => made.values[knob].clone(),
            Self::Delay => Datum::Word(U256::from(made.delay)),
            Self::Blocks => Datum::Word(U256::from(made.blocks)),
            Self::Sender => made.sender.into(),
        }
    }

    pub fn set(self, made: &mut Move, datum: Datum) {
        match self {
            Self::Knob(knob) => made.values[knob] = datum,
            Self::Delay => made.delay = datum.word().saturating_to(),
            Self::Blocks => made.blocks = datum.word().saturating_to(),
            Self::Sender => made.sender = Address::from_word(datum.word().into()),
        }
    }

    /// The words that this handle decides in a call, each with how much one turn adds to it.
    pub fn outputs(self, made: &Move, trace: &Trace) -> Vec<(U256, I256)> {
        let Self::Knob(knob) = self else {
            let now = if self == Self::Delay { trace.time } else { trace.block_number };
            return vec![(U256::from(now), I256::ONE)];
        };
        let factor = |formula: &Formula| match formula {
            Formula::Knob(own, _) if *own == knob => Some(I256::ONE),
            Formula::Sum { terms, .. } => terms.iter().find(|term| term.0 == knob).map(|term| term.1),
            _ => None,
        };
        let formulas = made.template.formulas.iter().enumerate();
        formulas
            .filter_map(|(leaf, formula)| Some((factor(formula)?, leaf)))
            .map(|(factor, leaf)| (made.leaf(leaf, trace.time).word(), factor))
            .collect()
    }
}
