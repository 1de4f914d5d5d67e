//! A tiny assembler. `(sub a b)` is `b a sub`, so operands come in the order that the EVM names them. A number is
//! pushed, `name:` is a `JUMPDEST`, and `@name` pushes its offset.

use std::collections::HashMap;

use alloy_primitives::{Bytes, U256};
use revm::bytecode::opcode::{JUMPDEST, OpCode, PUSH0, PUSH2};

pub fn assemble(source: &str) -> Bytes {
    let spaced = source.replace('(', " ( ").replace(')', " ) ");
    let mut code = Vec::new();
    let mut labels = HashMap::new();
    let mut uses = Vec::new();
    for word in expressions(&mut spaced.split_whitespace()).concat() {
        if let Some(label) = word.strip_suffix(':') {
            labels.insert(label, code.len() as u16);
            code.push(JUMPDEST);
        } else if let Some(label) = word.strip_prefix('@') {
            uses.push((label, code.len() + 1));
            code.extend([PUSH2, 0, 0]);
        } else if let Ok(number) = word.parse::<U256>() {
            code.push(PUSH0 + number.byte_len() as u8);
            code.extend(number.to_be_bytes_trimmed_vec());
        } else {
            let opcode = (0..=255).find(|&opcode| OpCode::name_by_op(opcode).eq_ignore_ascii_case(word));
            code.push(opcode.unwrap_or_else(|| panic!("unknown opcode {word}")));
        }
    }
    for (label, offset) in uses {
        code[offset..offset + 2].copy_from_slice(&labels[label].to_be_bytes());
    }
    code.into()
}

/// Source that writes `code` to the start of memory.
pub fn write_to_memory(code: &[u8]) -> String {
    code.iter().enumerate().map(|(offset, byte)| format!("(mstore8 {offset} {byte}) ")).collect()
}

/// The expressions up to the next unmatched bracket, each as its words in the order that they run.
fn expressions<'a>(words: &mut impl Iterator<Item = &'a str>) -> Vec<Vec<&'a str>> {
    let mut list = Vec::new();
    while let Some(word) = words.next().filter(|&word| word != ")") {
        list.push(if word == "(" { expressions(words).into_iter().rev().flatten().collect() } else { vec![word] });
    }
    list
}
