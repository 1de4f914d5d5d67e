use std::ops::{BitOr, BitOrAssign};

/// The inputs that a value was computed from, as a set of bits.
///
/// The low 32 bits are the inputs of the running call. The other 96 are a ring of labels for the inputs that earlier
/// transactions left in storage; [`Trace::earlier_inputs`](crate::Trace::earlier_inputs) says which they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Taint(pub u128);

/// One input of a top-level call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    Sender,
    Value,
    Time,
    BlockNumber,
    /// The 32-byte word of calldata at this index after the selector. [`Input::LAST_WORD`] stands for all later ones too.
    Word(u8),
}

impl Input {
    pub const LAST_WORD: u8 = 27;

    pub fn word(index: usize) -> Self {
        Self::Word(index.min(Self::LAST_WORD.into()) as u8)
    }

    const fn bit(self) -> u32 {
        match self {
            Self::Sender => 0,
            Self::Value => 1,
            Self::Time => 2,
            Self::BlockNumber => 3,
            Self::Word(index) => 4 + index as u32,
        }
    }

    fn from_bit(bit: u32) -> Self {
        match bit {
            0 => Self::Sender,
            1 => Self::Value,
            2 => Self::Time,
            3 => Self::BlockNumber,
            _ => Self::Word((bit - 4) as u8),
        }
    }
}

impl Taint {
    pub const NONE: Self = Self(0);
    pub const RING_SIZE: usize = 96;
    const RING_START: u32 = 32;

    pub const fn of(input: Input) -> Self {
        Self(1 << input.bit())
    }

    pub const fn of_label(label: usize) -> Self {
        Self(1 << (Self::RING_START + (label % Self::RING_SIZE) as u32))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, input: Input) -> bool {
        self.0 & Self::of(input).0 != 0
    }

    /// The inputs of the running call.
    pub fn inputs(self) -> impl Iterator<Item = Input> {
        bits(self.0 & u128::from(u32::MAX)).map(Input::from_bit)
    }

    /// The positions in the ring of earlier inputs.
    pub fn labels(self) -> impl Iterator<Item = usize> {
        bits(self.0 >> Self::RING_START).map(|bit| bit as usize)
    }

    pub fn only_labels(self) -> Self {
        Self(self.0 >> Self::RING_START << Self::RING_START)
    }
}

fn bits(mut set: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = set.trailing_zeros();
        (set != 0).then(|| {
            set &= set - 1;
            bit
        })
    })
}

impl BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
