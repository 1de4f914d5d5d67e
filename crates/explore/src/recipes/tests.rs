//! Inference from samples, with no browser.

use std::sync::Arc;

use alloy_primitives::{Address, B256, I256, U256, keccak256};
use sungari_model::Call;
use sungari_planner::{Datum, LeafKind};

use super::infer::Evidence;
use super::source::Spelling;
use super::{Sample, Slot, Source};
use crate::page::{Field, number};

const NUMBER: LeafKind = LeafKind::Unsigned { bits: 256 };
const SENDER: Address = Address::repeat_byte(0xaa);
const CONTRACT: Address = Address::repeat_byte(0xcc);
const NOW: u64 = 1_800_000_000;

#[test]
fn an_amount_is_scaled_and_clamped() {
    let source = infer(NUMBER, [(["2"], word(2_000_000)), (["1.5"], word(1_500_000)), (["98"], word(4_000_000))]);
    let Source::Number { terms, floor, ceiling, .. } = source else { panic!("{source:?}") };
    assert_eq!((terms, floor, ceiling), (vec![(0, number::power_of_ten(6))], None, Some(number::whole(4))));
}

#[test]
fn a_field_that_matched_once_gives_way_to_one_that_always_does() {
    let samples = [(["", "2"], word(2)), (["", "1"], word(1)), (["2", "2"], word(2))];
    assert_eq!(infer(NUMBER, samples), Source::scaled(1, 0));
}

#[test]
fn two_fields_add_up_to_a_deadline() {
    let deadline = |days: u64, hours: u64| word(NOW + days * 86_400 + hours * 3600);
    let samples = [(["2", "3"], deadline(2, 3)), (["1", "3"], deadline(1, 3)), (["2", "5"], deadline(2, 5))];
    let source = infer(NUMBER, samples);
    let Source::Number { terms, offset, from_now, .. } = source else { panic!("{source:?}") };
    assert_eq!(terms, [(0, I256::unchecked_from(86_400)), (1, I256::unchecked_from(3600))]);
    assert!(from_now == offset.is_zero());
}

#[test]
fn a_name_is_padded_into_a_word() {
    let padded = Datum::Word(B256::right_padding_from(b"Heron").into());
    assert_eq!(infer(LeafKind::FixedBytes, [(["7", "Heron"], padded)]), Source::Text(1, Spelling::Padded));
}

#[test]
fn a_quote_is_supplied_by_the_page_and_moved_by_its_field() {
    let samples = [(["2", "x"], word(1993)), (["3", "x"], word(2981)), (["9", "x"], word(8811))];
    assert_eq!(infer(NUMBER, samples), Source::Supplied(vec![0]));
}

#[test]
fn a_commitment_is_the_hash_of_its_fields_in_either_encoding() {
    let ether = |whole: u64| B256::from(U256::from(whole) * U256::from(10).pow(U256::from(18)));
    let packed = |bid, phrase: &str| keccak256([&ether(bid)[..], phrase.as_bytes(), &SENDER[..]].concat());
    let encoded = |bid, phrase: &str| {
        let (offset, length) = (U256::from(128).into(), U256::from(phrase.len()).into());
        let text = B256::right_padding_from(phrase.as_bytes());
        keccak256([CONTRACT.into_word(), SENDER.into_word(), ether(bid), offset, length, text].concat())
    };
    for seal in [&packed as &dyn Fn(u64, &str) -> B256, &encoded] {
        let sample = |texts, bid, phrase| (texts, Datum::Word(seal(bid, phrase).into()));
        let samples = [sample(["3", "3", "Reeds"], 3, "Reeds"), sample(["4", "5", "Willow"], 4, "Willow")];
        let source = infer(LeafKind::FixedBytes, samples);
        assert!(matches!(source, Source::Hash(_)), "{source:?}");
        assert_eq!(source.fields(), [0, 2]);
    }
}

fn word(number: u64) -> Datum {
    Datum::Word(U256::from(number))
}

/// Each sample has a text for each field, and the one leaf that the page made of them.
fn infer<const FIELDS: usize>(
    kind: LeafKind,
    samples: impl IntoIterator<Item = ([&'static str; FIELDS], Datum)>,
) -> Source {
    let slot = |position: usize| Slot {
        key: position.to_string(),
        field: Arc::new(Field::Prompt { position, message: String::new() }),
        default: String::new(),
    };
    let sample = |(texts, datum): ([&str; FIELDS], Datum)| Sample {
        texts: (0..).zip(texts).map(|(position, text)| (format!("{position}"), text.to_owned())).collect(),
        call: Call { from: SENDER, to: Some(CONTRACT), ..Call::default() },
        data: vec![datum],
        time: NOW,
        is_from_wallet: true,
    };
    let (slots, samples): (Vec<_>, Vec<_>) =
        ((0..FIELDS).map(slot).collect(), samples.into_iter().map(sample).collect());
    Evidence { slots: &slots, samples: &samples, leaf: 0, kind, earlier: None }.infer()
}
