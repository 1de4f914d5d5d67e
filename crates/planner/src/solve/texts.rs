//! Guesses the text that a comparison asks for.

use std::iter;

use alloy_primitives::{B256, Bytes, U256};

use super::{Problem, REACH};
use crate::Lab;

impl Lab<'_> {
    /// Texts that might match an operand: by hash, by their bytes or by their length.
    pub(super) fn texts_for(&self, problem: &Problem, operands: [U256; 2], current: &[u8]) -> Vec<Bytes> {
        let mut texts = Vec::new();
        for (operand, other) in [(operands[0], operands[1]), (operands[1], operands[0])] {
            let word = B256::from(operand);
            texts.extend(self.world.words.get(&word).cloned());
            let preimages = problem.trace.preimages.iter().filter(|preimage| preimage.hash == word);
            let holders = preimages.map(|preimage| &preimage.bytes[..]).chain([&word[..]]);
            texts.extend(holders.filter_map(longest_text).map(Bytes::copy_from_slice));
            if other == U256::from(current.len()) && operand < U256::from(2048) {
                let length = operand.to::<usize>();
                texts.extend(
                    [length, length + 1, length.saturating_sub(1)]
                        .map(|length| current.iter().copied().chain(iter::repeat(b'w')).take(length).collect()),
                );
            }
        }
        // A commitment is opened with what was typed to make it.
        let typed =
            problem.base.lineage().take(REACH).filter_map(|node| node.made_by.as_ref()).flat_map(|made| &made.values);
        texts.extend(
            typed.filter(|datum| !datum.bytes().is_empty()).take(4).map(|datum| Bytes::copy_from_slice(datum.bytes())),
        );
        texts.dedup();
        texts
    }
}

/// The longest run of text in padded or encoded bytes.
fn longest_text(bytes: &[u8]) -> Option<&[u8]> {
    let runs = bytes.split(|byte| byte.is_ascii_control()).filter(|run| str::from_utf8(run).is_ok());
    runs.filter(|run| !run.is_empty()).max_by_key(|run| run.len())
}
