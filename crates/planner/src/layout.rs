//! A call's value and arguments as a flat list of leaves, however deep its structs and arrays are.

use alloy_dyn_abi::{DynSolType, DynSolValue, Specifier};
use alloy_json_abi::Param;
use alloy_primitives::{Address, Bytes, U256};
use sungari_model::{Call, Input};

/// Calls with more leaves than this are planned as they were seen.
const MOST_LEAVES: usize = 256;

/// The shape of one call. Its arrays keep their lengths. The first leaf is the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub leaves: Vec<Leaf>,
    /// The selector, or all of the calldata if it has no leaves.
    prefix: Bytes,
    shapes: Vec<Shape>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// Such as `value`, `amount` or `order.items[0]`.
    pub path: String,
    pub kind: LeafKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeafKind {
    Unsigned { bits: usize },
    Signed { bits: usize },
    Address,
    FixedBytes,
    Text,
    Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Datum {
    Word(U256),
    Bytes(Bytes),
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Shape {
    Word(usize),
    Bytes(usize),
    Tuple(Vec<Shape>),
    List(Vec<Shape>),
}

impl Layout {
    /// Splits a call by its function's inputs. Without them, or where they do not fit, each word is a leaf. Stray
    /// bytes around arguments that do fit are not kept.
    pub fn of(call: &Call, inputs: Option<&[Param]>) -> (Self, Vec<Datum>) {
        let (prefix, arguments) = call.data.split_at(call.data.len().min(4));
        let mut splitter = Splitter { leaves: Vec::new(), data: Vec::new() };
        splitter.leaf("value".into(), LeafKind::Unsigned { bits: 256 }, Datum::Word(call.value));
        let decoded = inputs.and_then(|inputs| Some((inputs, tuple_type(inputs)?.abi_decode_params(arguments).ok()?)));
        let shapes = match &decoded {
            Some((inputs, DynSolValue::Tuple(values))) => splitter.fields("", inputs, values),
            _ => arguments.chunks(32).enumerate().map(|(index, word)| splitter.unknown_word(index, word)).collect(),
        };
        let Splitter { mut leaves, mut data } = splitter;
        if leaves.len() > MOST_LEAVES || (decoded.is_none() && arguments.len() % 32 != 0) {
            leaves.truncate(1);
            data.truncate(1);
            return (Self { leaves, prefix: call.data.clone(), shapes: Vec::new() }, data);
        }
        (Self { leaves, prefix: Bytes::copy_from_slice(prefix), shapes }, data)
    }

    /// Plain arguments for a function that the page has not been seen to call.
    pub fn example(inputs: &[Param], address: Address) -> Option<Vec<u8>> {
        Some(example(&tuple_type(inputs)?, address, 0)?.abi_encode_params())
    }

    /// The calldata. `leaf` gives the datum of each leaf but the first.
    pub fn encode(&self, leaf: impl Fn(usize) -> Datum) -> Bytes {
        let mut bytes = Vec::with_capacity(self.prefix.len() + 32 * self.shapes.len());
        bytes.extend_from_slice(&self.prefix);
        Encoder { bytes: &mut bytes, leaf: &leaf, owners: None }.sequence(&self.shapes);
        bytes.into()
    }

    /// The leaves that hold an input of the tracer.
    pub fn leaves_behind(&self, input: Input, leaf: impl Fn(usize) -> Datum) -> Vec<usize> {
        let Input::Word(_) = input else { return if input == Input::Value { vec![0] } else { Vec::new() } };
        let mut owners = Vec::new();
        Encoder { bytes: &mut Vec::new(), leaf: &leaf, owners: Some(&mut owners) }.sequence(&self.shapes);
        let mut leaves: Vec<_> =
            owners.into_iter().filter(|&(word, _)| Input::word(word) == input).map(|(_, leaf)| leaf).collect();
        leaves.dedup();
        leaves
    }
}

impl Datum {
    /// Bytes count as their length.
    pub fn word(&self) -> U256 {
        match self {
            Self::Word(word) => *word,
            Self::Bytes(bytes) => U256::from(bytes.len()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Word(_) => &[],
            Self::Bytes(bytes) => bytes,
        }
    }
}

impl From<Address> for Datum {
    fn from(address: Address) -> Self {
        Self::Word(address.into_word().into())
    }
}

impl From<&str> for Datum {
    fn from(text: &str) -> Self {
        Self::Bytes(Bytes::copy_from_slice(text.as_bytes()))
    }
}

fn tuple_type(inputs: &[Param]) -> Option<DynSolType> {
    inputs.iter().map(|input| input.resolve().ok()).collect::<Option<_>>().map(DynSolType::Tuple)
}

fn example(kind: &DynSolType, address: Address, depth: usize) -> Option<DynSolValue> {
    let inner = |kind| (depth < 8).then(|| example(kind, address, depth + 1)).flatten();
    Some(match kind {
        DynSolType::Address => address.into(),
        DynSolType::String => "Sungari".to_owned().into(),
        DynSolType::Bytes => Vec::<u8>::new().into(),
        DynSolType::Array(item) => DynSolValue::Array(vec![inner(item)?]),
        DynSolType::FixedArray(item, count) if *count <= 32 => DynSolValue::FixedArray(vec![inner(item)?; *count]),
        DynSolType::FixedArray(..) => return None,
        DynSolType::Tuple(tuple) | DynSolType::CustomStruct { tuple, .. } => {
            DynSolValue::Tuple(tuple.iter().map(inner).collect::<Option<_>>()?)
        }
        DynSolType::FixedBytes(size) => DynSolValue::FixedBytes(Default::default(), *size),
        DynSolType::Function => DynSolValue::Function(Default::default()),
        _ => U256::ONE.into(),
    })
}

struct Splitter {
    leaves: Vec<Leaf>,
    data: Vec<Datum>,
}

impl Splitter {
    fn leaf(&mut self, path: String, kind: LeafKind, datum: Datum) -> Shape {
        let shape = if matches!(datum, Datum::Word(_)) { Shape::Word } else { Shape::Bytes };
        self.leaves.push(Leaf { path, kind });
        self.data.push(datum);
        shape(self.leaves.len() - 1)
    }

    fn unknown_word(&mut self, index: usize, bytes: &[u8]) -> Shape {
        let word = U256::from_be_slice(bytes);
        let kind =
            if (140..=160).contains(&word.bit_len()) { LeafKind::Address } else { LeafKind::Unsigned { bits: 256 } };
        self.leaf(format!("argument {}", index + 1), kind, Datum::Word(word))
    }

    fn fields(&mut self, prefix: &str, params: &[Param], values: &[DynSolValue]) -> Vec<Shape> {
        let fields = params.iter().zip(values).enumerate();
        fields
            .map(|(index, (param, value))| match param.name.as_str() {
                "" => self.split(format!("{prefix}argument {}", index + 1), param, value),
                name => self.split(format!("{prefix}{name}"), param, value),
            })
            .collect()
    }

    fn split(&mut self, path: String, param: &Param, value: &DynSolValue) -> Shape {
        let mut items = |items: &[DynSolValue]| {
            items.iter().enumerate().map(|(index, item)| self.split(format!("{path}[{index}]"), param, item)).collect()
        };
        let kind = match value {
            DynSolValue::Array(values) => return Shape::List(items(values)),
            DynSolValue::FixedArray(values) => return Shape::Tuple(items(values)),
            DynSolValue::Tuple(tuple) | DynSolValue::CustomStruct { tuple, .. } => {
                return Shape::Tuple(self.fields(&format!("{path}."), &param.components, tuple));
            }
            DynSolValue::String(text) => return self.leaf(path, LeafKind::Text, text.as_str().into()),
            DynSolValue::Bytes(bytes) => return self.leaf(path, LeafKind::Bytes, Datum::Bytes(bytes.clone().into())),
            DynSolValue::Bool(_) => LeafKind::Unsigned { bits: 1 },
            DynSolValue::Uint(_, bits) => LeafKind::Unsigned { bits: *bits },
            DynSolValue::Int(_, bits) => LeafKind::Signed { bits: *bits },
            DynSolValue::Address(_) => LeafKind::Address,
            _ => LeafKind::FixedBytes,
        };
        self.leaf(path, kind, Datum::Word(value.as_word().unwrap_or_default().into()))
    }
}

/// The planner encodes a call for each trial, and needs to know which word holds which leaf. alloy does neither cheaply.
struct Encoder<'a, F> {
    bytes: &'a mut Vec<u8>,
    leaf: &'a F,
    /// Each word's index, with its leaf.
    owners: Option<&'a mut Vec<(usize, usize)>>,
}

impl<F: Fn(usize) -> Datum> Encoder<'_, F> {
    fn sequence(&mut self, shapes: &[Shape]) {
        let start = self.bytes.len();
        let mut tails = Vec::new();
        for shape in shapes {
            if shape.is_dynamic() {
                tails.push((self.bytes.len(), shape));
                self.word(U256::ZERO);
            } else {
                self.shape(shape);
            }
        }
        for (head, shape) in tails {
            let offset = U256::from(self.bytes.len() - start);
            self.bytes[head..head + 32].copy_from_slice(&offset.to_be_bytes::<32>());
            self.shape(shape);
        }
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Tuple(shapes) => self.sequence(shapes),
            Shape::List(shapes) => {
                self.word(U256::from(shapes.len()));
                self.sequence(shapes);
            }
            Shape::Word(index) | Shape::Bytes(index) => {
                let (start, datum) = (self.bytes.len(), (self.leaf)(*index));
                self.word(datum.word());
                self.bytes.extend_from_slice(datum.bytes());
                self.bytes.resize(start + (self.bytes.len() - start).next_multiple_of(32), 0);
                if let Some(owners) = &mut self.owners {
                    owners.extend((start / 32..self.bytes.len() / 32).map(|word| (word, *index)));
                }
            }
        }
    }

    fn word(&mut self, word: U256) {
        self.bytes.extend_from_slice(&word.to_be_bytes::<32>());
    }
}

impl Shape {
    fn is_dynamic(&self) -> bool {
        match self {
            Self::Word(_) => false,
            Self::Tuple(shapes) => shapes.iter().any(Self::is_dynamic),
            Self::Bytes(_) | Self::List(_) => true,
        }
    }
}
