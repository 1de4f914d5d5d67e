//! What counts against a budget, and what counts as a call.

use alloy_primitives::U256;
use sungari_planner::{Datum, Formula, Template};

use crate::puzzle::Puzzle;
use crate::solc::Build;

const BUDGET: u64 = 5000;

#[test]
fn an_ordinary_call_counts_once() {
    assert!(calls("Ordering", |_| {}).abs_diff(BUDGET) < 1000);
}

#[test]
fn a_call_that_burns_its_gas_counts_as_many() {
    assert!((1..20).contains(&calls("Slow", |_| {})));
}

#[test]
fn gas_that_a_halt_forfeits_costs_nothing() {
    assert!(calls("Halting", |_| {}) > BUDGET * 3 / 4);
}

#[test]
fn a_search_with_nothing_to_call_ends_and_counts_no_idle_round() {
    assert_eq!(calls("Empty", |_| {}), 1, "only the look at the contract's functions runs");
}

#[test]
fn a_call_that_cannot_start_is_not_counted() {
    let unaffordable =
        |templates: &mut Vec<Template>| templates[0].formulas[0] = Formula::Constant(Datum::Word(U256::MAX));
    assert_eq!(calls("Exact", unaffordable), 1, "only the look at the contract's functions runs");
}

fn calls(name: &str, adjust: impl FnOnce(&mut Vec<Template>)) -> u64 {
    let Puzzle { mut rig, mut planner, .. } = Puzzle::new(name, Build::Optimised, 0, |_, templates| adjust(templates));
    planner.search(&mut rig.simulator, BUDGET);
    planner.calls()
}
