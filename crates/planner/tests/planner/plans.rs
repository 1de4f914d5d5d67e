//! Each kind of obstacle, with the shortest plan that gets past it.

use std::collections::BTreeSet;
use std::sync::Arc;

use alloy_primitives::I256;
use fastrand::Rng;
use sungari_planner::{GAP, Lab, Template, World};

use crate::puzzle::{Puzzle, each_way, each_way_with, is_solution, names, number, numbers};
use crate::rig::{ACCOUNTS, CONTRACT, Rig};
use crate::solc::Build;

#[test]
fn finds_an_exact_value() {
    each_way("Exact", |mut puzzle| assert_eq!(only_move(&mut puzzle), [number(738_492_017_365_118_204_993)]));
}

#[test]
fn undoes_arithmetic() {
    each_way("Scaled", |mut puzzle| assert_eq!(only_move(&mut puzzle), [number(8_641_975_219)]));
}

#[test]
fn finds_the_lowest_signed_values() {
    each_way("Lowest", |mut puzzle| assert_eq!(only_move(&mut puzzle), [number(-128), I256::MIN]));
}

#[test]
fn rounds_a_negative_number_by_its_size() {
    each_way("Negative", |mut puzzle| assert_eq!(only_move(&mut puzzle), [number(-200_000_000)]));
}

#[test]
fn relates_three_arguments() {
    each_way("Relation", |mut puzzle| {
        let [a, b, c] = only_move(&mut puzzle)[..] else { panic!("there are three arguments") };
        assert_eq!(c, number(3) * a + number(2) * b + number(19));
    });
}

#[test]
fn meets_a_condition_whose_last_part_upsets_an_earlier_one() {
    each_way("Entangled", |mut puzzle| assert_eq!(names(&puzzle.solve()), ["guess"]));
}

#[test]
fn copies_a_value_from_storage() {
    each_way("Stored", |mut puzzle| assert_eq!(names(&puzzle.solve()), ["draw", "guess"]));
}

#[test]
fn finds_a_hashed_word_only_once_it_is_offered() {
    // The optimiser leaves nothing of the word but its hash.
    let mut puzzle = Puzzle::new("Password", Build::Optimised, 0, |_, _| {});
    assert!(!puzzle.round().iter().any(|(_, trace)| is_solution(trace)));
    ["heron", "kingfisher", "otter"].into_iter().for_each(|word| puzzle.planner.learn_word(word));
    let plan = puzzle.solve();
    assert_eq!(names(&plan), ["guess"]);
    assert_eq!(plan.moves[0].values, ["kingfisher".into()]);
}

#[test]
fn waits_for_a_window() {
    each_way("Window", |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["open", "claim"]);
        assert_eq!(plan.moves[0].delay, 0);
        assert!((100_000..100_060).contains(&(plan.moves[1].delay + GAP)));
    });
}

#[test]
fn finds_an_ordering_and_keeps_to_one_account() {
    each_way("Ordering", |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["red", "blue", "green", "red", "finish"]);
        assert!(plan.moves.iter().all(|made| made.sender == plan.moves[0].sender && made.delay == 0));
    });
}

#[test]
fn casts_three_accounts() {
    each_way("Escrow", |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["offer", "pay", "settle"]);
        assert_eq!(plan.moves.iter().map(|made| made.sender).collect::<BTreeSet<_>>(), ACCOUNTS.into());
    });
}

#[test]
fn rewrites_an_earlier_step() {
    each_way("Earlier", puts_and_checks);
}

#[test]
fn sees_through_a_proxy() {
    each_way("Proxy", puts_and_checks);
}

#[test]
fn takes_an_approval_as_given() {
    each_way("Vault", |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["deposit"]);
        let Rig { origin, simulator, .. } = &mut puzzle.rig;
        let (world, mut random) = (World::default(), Rng::with_seed(0));
        let mut lab = Lab::new(simulator, &world, &mut random);
        let unapproved = lab.enter(origin, origin.time()).into();
        assert!(!lab.trace(&unapproved, &plan.moves[0]).succeeded());
        assert_eq!(lab.tokens_spent(&unapproved, &plan.moves[0]), [CONTRACT.create(1)]);
    });
}

#[test]
fn calls_what_a_factory_made() {
    let add_product = |rig: &mut Rig, templates: &mut Vec<Template>| {
        let make = Arc::new(rig.templates(&rig.origin.clone(), CONTRACT).remove(0)).plain(ACCOUNTS[0]);
        let (world, mut random) = (World::default(), Rng::with_seed(0));
        let (_, state) = Lab::new(&mut rig.simulator, &world, &mut random).preview(&rig.origin, &make.call(0), 0);
        let product = CONTRACT.create(1);
        let family = state.code(product).map(|code| code.id);
        templates.push(Template { family, recipe: Some(1), ..rig.templates(&state, product).remove(0) });
    };
    each_way_with("Factory", add_product, |mut puzzle| assert_eq!(names(&puzzle.solve()), ["make", "measure"]));
}

#[test]
fn leads_to_a_function_without_a_recipe() {
    let forget_guess = |_: &mut Rig, templates: &mut Vec<Template>| templates.retain(|it| it.function.name != "guess");
    each_way_with("Stored", forget_guess, |mut puzzle| {
        let plans = puzzle.round();
        assert!(plans.iter().any(|(plan, _)| plan.is_lead));
        assert!(plans.iter().all(|(plan, _)| plan.is_lead == (names(plan).last() == Some(&"guess"))));
    });
}

#[test]
fn reaches_into_structs_and_arrays() {
    each_way("Nested", |mut puzzle| {
        assert_eq!(only_move(&mut puzzle), [0xbeef, 41, 1, 70_921, 5_550_123].map(number));
    });
}

#[test]
fn sends_only_from_the_accounts() {
    each_way("Guarded", |mut puzzle| {
        let plans = puzzle.round();
        assert!(!plans.is_empty());
        assert!(plans.iter().flat_map(|(plan, _)| &plan.moves).all(|made| ACCOUNTS.contains(&made.sender)));
    });
}

#[test]
fn a_seed_decides_the_plans() {
    let story = |name, seed| {
        let mut puzzle = Puzzle::new(name, Build::Optimised, seed, |_, _| {});
        let plans = (0..3).flat_map(|_| puzzle.round()).flat_map(|(plan, _)| {
            plan.moves.into_iter().map(move |made| (plan.target, made.call(0), made.delay, made.blocks))
        });
        (plans.collect::<Vec<_>>(), puzzle.planner.calls())
    };
    for name in ["Escrow", "Extremes", "Factory", "Vault"] {
        assert_eq!(story(name, 7), story(name, 7));
        assert_ne!(story(name, 7), story(name, 8));
    }
}

fn only_move(puzzle: &mut Puzzle) -> Vec<I256> {
    let plan = puzzle.solve();
    assert_eq!(plan.moves.len(), 1);
    numbers(&plan.moves[0])
}

fn puts_and_checks(mut puzzle: Puzzle) {
    let plan = puzzle.solve();
    assert_eq!(names(&plan), ["put", "check"]);
    assert_eq!(numbers(&plan.moves[0]), [number(987_654_321)]);
}
