//! How a number in a field becomes an amount in a call, and the known ways of getting that wrong.

use alloy_primitives::U256;
use sungari_model::Call;

use super::number::{scale, unscale};
use crate::calls;

const MOST_DECIMALS: usize = 30;

/// Texts that are not plain numbers, or not whole ones, each with its misreadings.
const TRAPS: [(&str, &[&str]); 4] =
    [("1,5", &["1", "15"]), ("1,000.5", &["1", "1.0005", "10005"]), ("1e3", &["1", "13"]), ("1.5", &["1", "15"])];
/// Each goes wrong in a float at some common number of decimals.
const FLOAT_TRAPS: [&str; 5] = ["1.1", "0.07", "0.29", "8.2", "0.123456789012345678"];
const NEGATIVE: &str = "-1";

/// A place in the call that holds the field's number times a power of ten.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    /// None for the call's value.
    pub word: Option<usize>,
    pub decimals: usize,
}

/// The gravest first.
pub fn traps() -> impl Iterator<Item = &'static str> {
    [NEGATIVE].into_iter().chain(TRAPS.map(|(text, _)| text)).chain(FLOAT_TRAPS)
}

impl Slot {
    /// The slot that two calls agree on, each given with the text that was typed for it.
    pub fn find(one: (&str, &Call), other: (&str, &Call)) -> Option<Self> {
        let words = std::iter::once(None).chain((0..calls::words(&one.1.data).count()).map(Some));
        let mut slots = words.flat_map(|word| (0..=MOST_DECIMALS).map(move |decimals| Self { word, decimals }));
        slots.find(|slot| {
            slot.holds(one.0, one.1) && slot.holds(other.0, other.1) && slot.read(one.1) != slot.read(other.1)
        })
    }

    pub fn read(self, call: &Call) -> Option<U256> {
        self.word.map_or(Some(call.value), |word| calls::words(&call.data).nth(word))
    }

    pub fn holds(self, text: &str, call: &Call) -> bool {
        scale(text, self.decimals).is_some_and(|amount| self.read(call) == Some(amount))
    }

    pub fn with(self, call: &Call, amount: U256) -> Call {
        let Some(word) = self.word else { return Call { value: amount, ..call.clone() } };
        let mut data = call.data.to_vec();
        data.splice(4 + 32 * word..(36 + 32 * word).min(data.len()), amount.to_be_bytes::<32>());
        Call { data: data.into(), ..call.clone() }
    }

    /// What the page took one of the [`traps`] for, if that is a known misreading.
    pub fn misreading(self, text: &str, call: &Call, may_be_signed: bool) -> Option<String> {
        let sent = self.read(call)?;
        let is_wrong = if text == NEGATIVE {
            let magnitude = scale("1", self.decimals)?;
            !may_be_signed && (sent == magnitude || sent == magnitude.wrapping_neg())
        } else if let Some((_, misreadings)) = TRAPS.iter().find(|(trap, _)| *trap == text) {
            misreadings.iter().any(|misreading| self.holds(misreading, call))
        } else {
            let meant = scale(text, self.decimals)?;
            let error = meant.abs_diff(sent);
            !error.is_zero() && error <= (meant / U256::from(1_000_000)).max(U256::ONE)
        };
        is_wrong.then(|| unscale(sent, self.decimals))
    }
}
