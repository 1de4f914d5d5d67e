//! Follows each comparison to the branch that it decides.

use alloy_primitives::U256;
use sungari_model::{Comparison, Operator, Taint};

use super::shadow::{Operand, Shadow};

/// A condition that waits on the stack while this many others are made falls back to being a plain value.
const REMEMBERED: usize = 1024;

/// How a word follows from a comparison, which is named by its number. It may be negated.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Condition {
    #[default]
    None,
    /// The word is 0 or 1, as the comparison goes.
    Boolean(u32),
    /// The comparison decides only whether the word is zero.
    Truthy(u32),
}

impl Condition {
    fn number(self) -> Option<u32> {
        match self {
            Self::None => None,
            Self::Boolean(number) | Self::Truthy(number) => Some(number),
        }
    }
}

/// The latest comparisons of a transaction.
#[derive(Default)]
pub(super) struct Comparisons {
    ring: Vec<Comparison>,
    count: usize,
}

impl Comparisons {
    pub fn clear(&mut self) {
        self.ring.clear();
        self.count = 0;
    }

    /// The comparison that decides whether `word` is zero.
    #[inline]
    pub fn behind(&self, word: Operand) -> Comparison {
        match word.shadow.condition.number().map(|number| number as usize) {
            Some(number) if self.count - number <= REMEMBERED => self.ring[number % REMEMBERED],
            _ => against_zero(word),
        }
    }

    #[inline]
    pub fn less(&mut self, operator: Operator, left: Operand, right: Operand) -> Shadow {
        both(left, right, Condition::Boolean(self.add(comparison(operator, left, right))))
    }

    #[inline]
    pub fn equal(&mut self, left: Operand, right: Operand) -> Shadow {
        both(left, right, Condition::Boolean(self.equality(left, right)))
    }

    /// `SUB` or `XOR`, which optimisers use to test for inequality.
    #[inline]
    pub fn differ(&mut self, left: Operand, right: Operand) -> Shadow {
        both(left, right, Condition::Truthy(self.equality(left, right)))
    }

    #[inline]
    pub fn negate(&mut self, word: Operand) -> Shadow {
        let number = word.shadow.condition.number().unwrap_or_else(|| self.add(against_zero(word)));
        Shadow { condition: Condition::Boolean(number), ..Shadow::of(word.shadow.taint) }
    }

    /// `condition == true` makes no new comparison.
    #[inline]
    fn equality(&mut self, left: Operand, right: Operand) -> u32 {
        match (left.shadow.condition, right.shadow.condition) {
            (Condition::Boolean(number), Condition::None) if is_fixed_boolean(right) => number,
            (Condition::None, Condition::Boolean(number)) if is_fixed_boolean(left) => number,
            _ => self.add(comparison(Operator::Equal, left, right)),
        }
    }

    #[inline]
    fn add(&mut self, comparison: Comparison) -> u32 {
        let number = self.count;
        match self.ring.get_mut(number % REMEMBERED) {
            Some(oldest) => *oldest = comparison,
            None => self.ring.push(comparison),
        }
        self.count += 1;
        number as u32
    }
}

/// The condition of an `AND`, which joins two conditions or masks one.
#[inline]
pub(super) fn and(left: Operand, right: Operand) -> Condition {
    match (left.shadow.condition, right.shadow.condition) {
        (Condition::Boolean(_), Condition::Boolean(_)) => decider(left, right, false).shadow.condition,
        (kept @ Condition::Boolean(_), _) if right.value.bit(0) => kept,
        (_, kept @ Condition::Boolean(_)) if left.value.bit(0) => kept,
        _ => Condition::None,
    }
}

#[inline]
pub(super) fn or(left: Operand, right: Operand) -> Condition {
    match decider(left, right, true).shadow.condition {
        Condition::Boolean(number) if *left.value | *right.value > U256::ONE => Condition::Truthy(number),
        condition => condition,
    }
}

/// The operand that is `decisive`. If both or neither are, it is the one that an input has most hope of changing.
fn decider<'a>(left: Operand<'a>, right: Operand<'a>, decisive: bool) -> Operand<'a> {
    let rank = |Operand { value, shadow }: Operand| {
        let has_own_input = shadow.taint != shadow.taint.only_labels();
        (value.is_zero() != decisive, has_own_input, !shadow.taint.is_empty(), shadow.condition != Condition::None)
    };
    if rank(left) >= rank(right) { left } else { right }
}

fn is_fixed_boolean(word: Operand) -> bool {
    word.shadow.taint.is_empty() && *word.value <= U256::ONE
}

#[inline]
fn both(left: Operand, right: Operand, condition: Condition) -> Shadow {
    Shadow { condition, ..Shadow::of(left.shadow.taint | right.shadow.taint) }
}

#[inline]
fn comparison(operator: Operator, left: Operand, right: Operand) -> Comparison {
    Comparison {
        operator,
        left: *left.value,
        right: *right.value,
        left_taint: left.shadow.taint,
        right_taint: right.shadow.taint,
    }
}

#[inline]
fn against_zero(word: Operand) -> Comparison {
    comparison(Operator::Equal, word, Operand { value: &U256::ZERO, shadow: &Shadow::of(Taint::NONE) })
}
