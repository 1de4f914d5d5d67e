//! A plan holds only what the page can send.

use alloy_primitives::{I256, U256};
use fastrand::Rng;
use sungari_planner::{Datum, Domain, Formula, Knob, LeafKind, Template};

use crate::puzzle::{Puzzle, each_way_with, is_solution, number, numbers};
use crate::rig::{ACCOUNTS, Rig};
use crate::solc::Build;

#[test]
fn a_clamp_is_reached_but_never_passed() {
    each_way_with("Above", field(1200, 1235, 1, 0), |mut puzzle| assert_eq!(argument(&mut puzzle), U256::from(1235)));
    each_way_with("Above", field(1289, 5000, 1, 0), |mut puzzle| assert_eq!(argument(&mut puzzle), U256::from(1289)));
    each_way_with("Above", field(1200, 1234, 1, 0), has_no_solution);
}

#[test]
fn steps_are_kept() {
    each_way_with("Above", field(0, 1000, 50, 7), |mut puzzle| assert_eq!(argument(&mut puzzle), U256::from(1257)));
    each_way_with("Above", field(0, 1000, -50, 9007), |mut puzzle| assert_eq!(argument(&mut puzzle), U256::from(1257)));
    each_way_with("Above", field(0, 1000, 100, 0), has_no_solution);
}

#[test]
fn a_choice_comes_from_its_table() {
    let choose = |_: &mut Rig, templates: &mut Vec<Template>| {
        templates[0].formulas[1] = Formula::Table(0, [5, 9000, 1250, 77].map(|it| Datum::Word(U256::from(it))).into());
        templates[0].knobs[0].domain = Domain::Choice(4);
    };
    each_way_with("Above", choose, |mut puzzle| assert_eq!(argument(&mut puzzle), U256::from(1250)));
}

#[test]
fn a_choice_of_nothing_keeps_its_default() {
    let choose = |_: &mut Rig, templates: &mut Vec<Template>| {
        templates[0].formulas[1] = Formula::Table(0, Vec::new());
        templates[0].knobs[0].domain = Domain::Choice(0);
    };
    each_way_with("Above", choose, has_no_solution);
}

#[test]
fn the_highest_word_is_reached_unless_a_field_limits_it() {
    for is_supplied in [false, true] {
        let supply = |_: &mut Rig, templates: &mut Vec<Template>| templates[0].knobs[0].is_supplied = is_supplied;
        each_way_with("Highest", supply, |mut puzzle| assert_eq!(argument(&mut puzzle), U256::MAX));
    }
    each_way_with("Highest", field(0, i128::MAX, 1, 0), has_no_solution);
}

#[test]
fn a_text_is_no_longer_than_its_field() {
    let shorten =
        |_: &mut Rig, templates: &mut Vec<Template>| templates[0].knobs[1].domain = Domain::Text { longest: 40 };
    each_way_with("Nested", shorten, has_no_solution);
}

#[test]
fn the_account_of_the_page_is_kept() {
    let own_account = |_: &mut Rig, templates: &mut Vec<Template>| {
        templates.iter_mut().for_each(|template| template.sender = Some(ACCOUNTS[1]));
    };
    each_way_with("Escrow", own_account, has_no_solution);
}

#[test]
fn extreme_domains_hold() {
    let ends = [I256::MIN, I256::MIN + I256::ONE, number(-3), I256::ZERO, I256::ONE, number(40), I256::MAX];
    for seed in 0..40 {
        let mut random = Rng::with_seed(seed);
        let mut puzzle = Puzzle::new("Extremes", Build::Optimised, seed, |_, templates| {
            for template in templates {
                for (index, knob) in template.knobs.iter_mut().enumerate() {
                    let [first, second, unit, factor, offset] = [(); 5].map(|()| random.choice(ends).unwrap());
                    let domain = Domain::Number { least: first.min(second), most: first.max(second), unit };
                    *knob =
                        Knob { domain, seen: vec![Datum::Word(first.into_raw())], is_supplied: random.u8(..4) == 0 };
                    let formula = template.formulas.iter_mut().find(|formula| formula.knobs() == [index]).unwrap();
                    if random.bool() {
                        *formula = Formula::Sum { terms: vec![(index, factor)], offset, from_now: random.bool() };
                    }
                }
            }
        });
        let plans = puzzle.round();
        assert!(!plans.is_empty());
        for made in plans.iter().flat_map(|(plan, _)| &plan.moves) {
            for (knob, value) in made.template.knobs.iter().zip(numbers(made)) {
                let Domain::Number { least, most, .. } = knob.domain else { panic!("all knobs are numbers") };
                let spans_word = knob.domain == Domain::of(LeafKind::Unsigned { bits: 256 });
                assert!(
                    spans_word || (least..=most).contains(&value),
                    "seed {seed}: {value} is outside {:?}",
                    knob.domain
                );
            }
        }
    }
}

/// Makes the only argument `offset` plus a number of steps from `least` to `most`.
fn field(least: i128, most: i128, step: i128, offset: i128) -> impl Fn(&mut Rig, &mut Vec<Template>) {
    move |_, templates| {
        let domain = Domain::Number { least: number(least), most: number(most), unit: I256::ONE };
        let seen = vec![Datum::Word(number(least.midpoint(most)).into_raw())];
        templates[0].knobs[0] = Knob { domain, seen, is_supplied: false };
        templates[0].formulas[1] =
            Formula::Sum { terms: vec![(0, number(step))], offset: number(offset), from_now: false };
    }
}

fn argument(puzzle: &mut Puzzle) -> U256 {
    puzzle.solve().moves[0].leaf(1, 0).word()
}

fn has_no_solution(mut puzzle: Puzzle) {
    let plans = [puzzle.round(), puzzle.round()].concat();
    assert!(!plans.is_empty());
    assert!(!plans.iter().any(|(_, trace)| is_solution(trace)));
}
