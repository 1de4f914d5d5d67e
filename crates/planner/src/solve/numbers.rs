//! Finds the number at which a comparison turns: by substituting the other operand, then by secants and bisection.

use alloy_primitives::{I256, U256};
use sungari_model::{Comparison, Operator};

use super::Problem;
use crate::{Datum, Lab};

const MOST_STEPS: usize = 48;
const MOST_MISSES: usize = 3;

/// How a comparison stood for one value of the handle.
#[derive(Clone, Copy)]
pub struct Reading {
    /// Left minus right. A float keeps only its leading digits, and each step corrects the next ones.
    gap: f64,
    pub is_met: bool,
}

#[derive(Clone, Copy)]
struct Point {
    value: I256,
    reading: Reading,
}

impl Reading {
    pub fn of(comparison: &Comparison, is_met: bool) -> Self {
        let Comparison { left, right, operator, .. } = *comparison;
        let gap = match operator {
            Operator::Less if left < right => -f64::from(right - left),
            Operator::Less => f64::from(left - right),
            Operator::Equal | Operator::SignedLess => to_float(I256::from_raw(left.wrapping_sub(right))),
        };
        Self { gap, is_met }
    }
}

impl Lab<'_> {
    pub(super) fn solve_number(&mut self, problem: &mut Problem, comparison: &Comparison, least: I256, most: I256) {
        let value = I256::from_raw(problem.handle.get(&problem.moves[0]).word());
        let start = Point { value, reading: Reading::of(comparison, false) };
        let within = |value: I256| value.max(least).min(most);

        let spans_word = problem.handle.spans_word(&problem.moves[0]);
        for guess in substitutes(problem, comparison, value, spans_word) {
            if guess != within(guess) && !spans_word {
                return;
            }
            if guess != value && self.point(problem, guess).is_some_and(|point| point.reading.is_met) {
                return;
            }
        }
        let Some(second) = self.find_slope(problem, start, within) else { return };
        // Any value at all will do to break an equality.
        if !(comparison.operator == Operator::Equal && second.reading.is_met) {
            self.close_in(problem, start, second, comparison.operator, within);
        }
    }

    fn point(&mut self, problem: &mut Problem, value: I256) -> Option<Point> {
        self.read(problem, Datum::Word(value.into_raw())).map(|reading| Point { value, reading })
    }

    /// A second point at which the gap differs. Divisions hide small changes, so the strides grow.
    fn find_slope(&mut self, problem: &mut Problem, start: Point, within: impl Fn(I256) -> I256) -> Option<Point> {
        let first = (start.value.saturating_abs() >> 6_usize).max(I256::ONE);
        for mut stride in [first, -first] {
            let mut last = start.value;
            for _ in 0..7 {
                let value = within(start.value.saturating_add(stride));
                let Some(point) = (value != last).then(|| self.point(problem, value)).flatten() else { break };
                if point.reading.is_met || point.reading.gap != start.reading.gap {
                    return Some(point);
                }
                (last, stride) = (value, stride.saturating_mul(I256::unchecked_from(1024)));
            }
        }
        None
    }

    /// Goes on past the first solution of an inequality, to its very edge: the least wait, the whole balance.
    fn close_in(
        &mut self,
        problem: &mut Problem,
        start: Point,
        second: Point,
        operator: Operator,
        within: impl Fn(I256) -> I256,
    ) {
        let is_across = |point: &Point| point.reading.is_met || point.reading.gap * start.reading.gap < 0.0;
        let (mut previous, mut near, mut far) =
            if is_across(&second) { (start, start, Some(second)) } else { (start, second, None) };
        // The nearest value that did not get to the branch.
        let mut wall: Option<I256> = None;
        let mut misses = 0;
        for step in 0..MOST_STEPS {
            let value = match (far, wall.take()) {
                (Some(far), _) if distance(near.value, far.value) <= U256::ONE => return,
                (_, Some(wall)) => midpoint(near.value, wall),
                (Some(far), _) if step % 3 == 2 => midpoint(near.value, far.value),
                (Some(far), _) => {
                    let (low, high) = (near.value.min(far.value), near.value.max(far.value));
                    root(far, near).max(low + I256::ONE).min(high - I256::ONE)
                }
                (None, _) => within(root(previous, near)),
            };
            if value == near.value {
                return;
            }
            match self.point(problem, value) {
                Some(point)
                    if point.reading.is_met && (operator == Operator::Equal || point.reading.gap.abs() <= 1.0) =>
                {
                    return;
                }
                Some(point) if is_across(&point) => far = Some(point),
                Some(point) if far.is_some() || point.reading.gap.abs() < near.reading.gap.abs() => {
                    (previous, near) = (near, point)
                }
                // On a plateau, the old slope leads on.
                Some(point) if point.reading.gap == near.reading.gap && misses < MOST_MISSES => {
                    (near, misses) = (point, misses + 1)
                }
                _ if misses < MOST_MISSES => (wall, misses) = (Some(value), misses + 1),
                _ => return,
            }
        }
    }
}

/// Where an operand is the handle's own output, the other operand says what to turn it to.
fn substitutes(problem: &Problem, comparison: &Comparison, value: I256, wraps: bool) -> Vec<I256> {
    let add = if wraps { I256::wrapping_add } else { I256::saturating_add };
    let Comparison { left, right, operator, .. } = *comparison;
    let outputs = problem.handle.outputs(&problem.moves[0], problem.trace);
    for (own, other, side) in [(left, right, I256::MINUS_ONE), (right, left, I256::ONE)] {
        let Some(&(_, factor)) = outputs.iter().find(|&&(output, _)| output == own) else { continue };
        let Some(turns) = I256::from_raw(other.wrapping_sub(own)).checked_div(factor) else { continue };
        let (equal, side) = (add(value, turns), if factor.is_negative() { -side } else { side });
        let holds =
            if operator == Operator::Less { left < right } else { I256::from_raw(left) < I256::from_raw(right) };
        return match operator {
            Operator::Equal if own == other => Vec::new(),
            Operator::Equal => vec![equal],
            _ if holds => vec![equal, add(equal, -side)],
            _ => vec![add(equal, side)],
        };
    }
    Vec::new()
}

/// Where the line through two points has no gap. It lies at least one past `to`.
fn root(from: Point, to: Point) -> I256 {
    let run = to_float(to.value.saturating_sub(from.value));
    let stride = -to.reading.gap * run / (to.reading.gap - from.reading.gap);
    let size = I256::from_raw(U256::saturating_from(stride.abs().round().clamp(1.0, 2e76)));
    let is_downward = if stride == 0.0 || stride.is_nan() { (run < 0.0) != from.reading.is_met } else { stride < 0.0 };
    if is_downward { to.value.saturating_sub(size) } else { to.value.saturating_add(size) }
}

fn distance(first: I256, second: I256) -> U256 {
    first.max(second).into_raw().wrapping_sub(first.min(second).into_raw())
}

fn midpoint(first: I256, second: I256) -> I256 {
    let half = I256::from_raw(distance(first, second) >> 1);
    if first < second { first.saturating_add(half) } else { first.saturating_sub(half) }
}

fn to_float(value: I256) -> f64 {
    let size = f64::from(value.unsigned_abs());
    if value.is_negative() { -size } else { size }
}
