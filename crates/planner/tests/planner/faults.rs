//! Panics and broken invariants.

use alloy_primitives::keccak256;
use sungari_chain::Setting;
use sungari_model::{Call, Outcome};
use sungari_planner::{Plan, Target};

use crate::puzzle::{Puzzle, each_way, names, number, numbers};
use crate::rig::CONTRACT;

#[test]
fn each_caller_of_a_shared_check_gets_a_plan_with_a_small_amount() {
    for name in ["Shared", "SharedProxy"] {
        each_way(name, |mut puzzle| {
            let plans = faults(&mut puzzle, 3);
            let mut found: Vec<_> = plans.iter().map(|plan| (names(plan), numbers(&plan.moves[0])[0])).collect();
            found.sort();
            let expected = [("first", 5000), ("second", 100_000), ("third", 1_000_000)];
            for ((names, amount), (name, most)) in found.iter().zip(expected) {
                assert_eq!(names, &[name]);
                assert!(*amount <= number(most), "{name} takes {amount}");
            }
            assert_eq!((found.len(), puzzle.coverage.panics.len()), (3, 3));
        });
    }
}

#[test]
fn a_panic_comes_before_a_revert_unless_its_amount_is_huge() {
    each_way("Overflowing", |mut puzzle| {
        let failing: Vec<_> = puzzle.round().into_iter().filter(|(plan, _)| !plan.succeeds).collect();
        let (first, _) = &failing[0];
        assert!(matches!(first.target, Target::Panic(_)));
        assert_eq!(numbers(&first.moves[0]), [number(123_456)]);
        assert!(failing.iter().any(|(plan, _)| names(plan) == ["huge"]));
        assert!(failing[1..].is_sorted_by_key(|(plan, _)| plan.is_fault()));
        assert!(!failing[1].0.is_fault());
    });
}

#[test]
fn a_panic_that_the_page_has_met_gets_no_plan() {
    each_way("Shared", |mut puzzle| {
        assert!(!faults(&mut puzzle, 3).is_empty());
        puzzle.planner = puzzle.rig.planner(Vec::new(), 0);
        let templates = puzzle.rig.templates(&puzzle.rig.origin.clone(), CONTRACT);
        puzzle.planner.set_templates(templates.into_iter().map(Into::into).collect());
        assert!(faults(&mut puzzle, 3).is_empty());
    });
}

#[test]
fn only_an_invariant_that_a_move_breaks_gets_a_plan() {
    each_way("Leaky", |mut puzzle| {
        let plan = only_fault(&mut puzzle, "invariant_solvent()");
        assert_eq!(names(&plan), ["deposit", "skim"]);
        assert_eq!(numbers(&plan.moves[0]), [number(1)]);
    });
}

#[test]
fn an_earlier_move_is_rewritten_to_break_an_invariant() {
    for name in ["Unlucky", "UnluckyProxy"] {
        each_way(name, |mut puzzle| {
            let plan = only_fault(&mut puzzle, "echidna_lucky()");
            assert_eq!(names(&plan), ["put"]);
            assert_eq!(numbers(&plan.moves[0]), [number(987_654_321)]);
        });
    }
}

#[test]
fn the_search_climbs_towards_a_broken_invariant() {
    each_way("Climbing", |mut puzzle| assert_eq!(only_fault(&mut puzzle, "invariant_low()").moves.len(), 40));
}

fn faults(puzzle: &mut Puzzle, rounds: usize) -> Vec<Plan> {
    (0..rounds).flat_map(|_| puzzle.round()).map(|(plan, _)| plan).filter(Plan::is_fault).collect()
}

/// The only plan for a fault, which must break this invariant.
fn only_fault(puzzle: &mut Puzzle, signature: &str) -> Plan {
    let mut plans = faults(puzzle, 4);
    assert_eq!(plans.len(), 1);
    let (_, state) = puzzle.play(&plans[0].moves);
    let call = Call { to: Some(CONTRACT), data: keccak256(signature)[..4].to_vec().into(), ..Call::default() };
    let setting = Setting { time: state.time(), block_number: state.block_number() + 1, signer: None };
    let outcome = puzzle.rig.simulator.run(&state, &call, setting).trace.outcome;
    assert!(matches!(outcome, Outcome::Revert(_)) || outcome == Outcome::Success([0; 32].into()));
    plans.remove(0)
}
