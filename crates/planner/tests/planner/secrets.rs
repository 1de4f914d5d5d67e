//! What no search can invert: commitments and signatures.

use alloy_primitives::{I256, U256};
use sungari_planner::{Datum, Domain, Encoding, Formula, Knob, Template};

use crate::puzzle::{each_way, each_way_with, names};
use crate::rig::{ACCOUNTS, Rig};

#[test]
fn a_commitment_is_opened_with_what_went_into_it() {
    let hash_the_bid = |_: &mut Rig, templates: &mut Vec<Template>| {
        let commit = templates.iter_mut().find(|template| template.function.name == "commit").unwrap();
        let bid = I256::unchecked_from(48_211_907);
        let domain = Domain::Number { least: bid, most: bid, unit: I256::ONE };
        commit.knobs[0] = Knob { domain, seen: vec![Datum::Word(bid.into_raw())], is_supplied: false };
        commit.formulas[1] = Formula::Hash(vec![(Formula::Knob(0, Encoding::Same), 32)]);
    };
    each_way_with("Sealed", hash_the_bid, |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["commit", "reveal"]);
        assert_eq!(plan.moves[1].values, [Datum::Word(U256::from(48_211_907))]);
    });
}

#[test]
fn another_account_signs_what_the_sender_brings() {
    each_way("Relayed", |mut puzzle| {
        let plan = puzzle.solve();
        assert_eq!(names(&plan), ["relay"]);
        assert_eq!(plan.moves[0].signer, Some(ACCOUNTS[0]));
        assert_ne!(plan.moves[0].sender, ACCOUNTS[0]);
    });
}
