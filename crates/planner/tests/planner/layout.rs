//! The planner's own encoder against alloy's.

use alloy_dyn_abi::{DynSolType, DynSolValue, Specifier};
use alloy_json_abi::{InternalType, Param};
use alloy_primitives::{Address, B256, Function, I256, U256};
use fastrand::Rng;
use sungari_model::{Call, Input};
use sungari_planner::Layout;

const SELECTOR: [u8; 4] = [1, 2, 3, 4];

#[test]
fn encodes_as_alloy_does() {
    for seed in 0..500 {
        let mut random = Rng::with_seed(seed);
        let inputs = params(&mut random, 3);
        // The same lengths of arrays, with other leaves in them.
        let [first, second] = [0, 1].map(|_| call(&inputs, &mut Rng::with_seed(seed), &mut random));
        let (layout, data) = Layout::of(&first, Some(&inputs));
        assert_eq!(layout.encode(|leaf| data[leaf].clone()), first.data, "seed {seed}");
        assert!(layout.leaves[1..].iter().all(|leaf| leaf.path.starts_with("field")), "seed {seed}: not decoded");
        let (same, data) = Layout::of(&second, Some(&inputs));
        if layout.leaves.len() > 1 {
            assert_eq!(layout, same, "seed {seed}");
            assert_eq!(layout.encode(|leaf| data[leaf].clone()), second.data, "seed {seed}");
        }
    }
}

#[test]
fn an_example_fits_its_inputs() {
    for seed in 0..500 {
        let inputs = params(&mut Rng::with_seed(seed), 1);
        let example = Layout::example(&inputs, Address::repeat_byte(7)).unwrap();
        let value = tuple(&inputs).abi_decode_params(&example).unwrap();
        assert_eq!(value.abi_encode_params(), example, "seed {seed}");
    }
}

#[test]
fn knows_the_leaf_behind_each_word() {
    let inputs = [param("string".into(), Vec::new()), param("uint8[]".into(), Vec::new())];
    let arguments = DynSolValue::Tuple(vec!["w".repeat(40).into(), DynSolValue::Array(vec![5_u8.into(), 6_u8.into()])]);
    let (layout, data) = Layout::of(&calling(&arguments.abi_encode_params()), Some(&inputs));
    let behind = |input| layout.leaves_behind(input, |leaf| data[leaf].clone());
    let words: Vec<_> = (0..8).map(|word| behind(Input::Word(word))).collect();
    assert_eq!(words, [&[][..], &[], &[1], &[1], &[1], &[], &[2], &[3]]);
    assert_eq!(behind(Input::Value), [0]);
}

#[test]
fn calldata_that_does_not_fit_is_kept_whole() {
    let mut random = Rng::with_seed(1);
    for inputs in [None, Some("string"), Some("uint8[]")] {
        let inputs = inputs.map(|kind| [param(kind.into(), Vec::new())]);
        for size in [0, 1, 31, 32, 52, 64, 32 * 300] {
            let call = calling(&bytes(&mut random, size));
            let (layout, data) = Layout::of(&call, inputs.as_ref().map(|inputs| &inputs[..]));
            assert_eq!(layout.encode(|leaf| data[leaf].clone()), call.data, "{inputs:?}, {size} bytes");
        }
    }
}

fn params(random: &mut Rng, depth: u8) -> Vec<Param> {
    const KINDS: [&str; 10] =
        ["uint256", "uint24", "int256", "int16", "address", "bool", "bytes5", "function", "bytes", "string"];
    let any_param = |_| {
        let components = if depth > 0 && random.u8(..4) == 0 { params(random, depth - 1) } else { Vec::new() };
        let kind = if components.is_empty() { random.choice(KINDS).unwrap() } else { "tuple" };
        let suffix = random.choice(["", "", "", "[]", "[2]", "[][2]", "[1][]", "[][]"]).unwrap();
        // alloy has types of its own for tuples that name their struct.
        let is_named = !components.is_empty() && random.bool();
        let internal_type = is_named.then(|| InternalType::Struct { contract: None, ty: format!("Named{suffix}") });
        Param { internal_type, ..param(format!("{kind}{suffix}"), components) }
    };
    (0..=depth.min(2)).map(any_param).collect()
}

fn param(ty: String, components: Vec<Param>) -> Param {
    Param { ty, name: "field".into(), components, internal_type: None }
}

fn tuple(inputs: &[Param]) -> DynSolType {
    DynSolType::Tuple(inputs.iter().map(|input| input.resolve().unwrap()).collect())
}

fn call(inputs: &[Param], lengths: &mut Rng, random: &mut Rng) -> Call {
    calling(&value(&tuple(inputs), lengths, random).abi_encode_params())
}

fn calling(arguments: &[u8]) -> Call {
    Call { data: [&SELECTOR, arguments].concat().into(), ..Call::default() }
}

fn value(kind: &DynSolType, lengths: &mut Rng, random: &mut Rng) -> DynSolValue {
    let (word, size) = (B256::from_slice(&bytes(random, 32)), random.usize(..70));
    match kind {
        DynSolType::Uint(bits) => DynSolValue::Uint(U256::from_be_bytes(word.0) >> (256 - bits), *bits),
        DynSolType::Int(bits) => DynSolValue::Int(I256::from_be_bytes(word.0).asr(256 - bits), *bits),
        DynSolType::Address => Address::from_word(word).into(),
        DynSolType::Bool => random.bool().into(),
        DynSolType::FixedBytes(size) => DynSolValue::FixedBytes(B256::right_padding_from(&word[..*size]), *size),
        DynSolType::Function => DynSolValue::Function(Function::from_word(word)),
        DynSolType::Bytes => bytes(random, size).into(),
        DynSolType::String => (0..size).map(|_| random.char('a'..'ž')).collect::<String>().into(),
        DynSolType::Array(item) => {
            DynSolValue::Array((0..lengths.u8(..3)).map(|_| value(item, lengths, random)).collect())
        }
        DynSolType::FixedArray(item, count) => {
            DynSolValue::FixedArray((0..*count).map(|_| value(item, lengths, random)).collect())
        }
        DynSolType::Tuple(tuple) | DynSolType::CustomStruct { tuple, .. } => {
            DynSolValue::Tuple(tuple.iter().map(|item| value(item, lengths, random)).collect())
        }
    }
}

fn bytes(random: &mut Rng, size: usize) -> Vec<u8> {
    (0..size).map(|_| random.u8(..)).collect()
}
