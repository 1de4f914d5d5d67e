//! Compiled code, and the parts of it that differ once it is deployed.

use std::ops::Range;
use std::sync::OnceLock;

use alloy_primitives::{Bytes, hex};
use anyhow::{Context, Result};

use crate::opcode::{PUSH1, PUSH20, PUSH32};

/// The CBOR keys under which solc embeds the hash of its metadata, each with the length of that hash.
const HASH_KEYS: [(&[u8], usize); 3] =
    [(b"\x64ipfs\x58\x22", 34), (b"\x65bzzr0\x58\x20", 32), (b"\x65bzzr1\x58\x20", 32)];

#[derive(Debug, Default)]
pub struct Bytecode {
    /// With zeros for the addresses of libraries.
    pub bytes: Bytes,
    pub source_map: String,
    pub links: Vec<Link>,
    blanks: OnceLock<Vec<Range<usize>>>,
    hashes: OnceLock<Vec<Range<usize>>>,
}

/// Where the address of a library goes.
#[derive(Debug)]
pub struct Link {
    /// Its placeholder, without the underscores around it.
    pub name: String,
    pub place: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// Only the metadata differs, as after a change to a comment.
    SameInstructions,
    SameBuild,
}

impl Bytecode {
    /// Reads hex in which a placeholder of 40 characters that starts with `__` stands for a library's address.
    pub fn parse(text: &str, source_map: String) -> Result<Self> {
        let mut digits = text.trim().trim_start_matches("0x").as_bytes().to_vec();
        let mut links = Vec::new();
        for start in (0..digits.len()).step_by(2) {
            if digits[start] == b'_' {
                let placeholder = digits.get_mut(start..start + 40).context("a library placeholder is cut short")?;
                let name = String::from_utf8_lossy(placeholder).trim_matches('_').to_owned();
                placeholder.fill(b'0');
                links.push(Link { name, place: start / 2..start / 2 + 20 });
            }
        }
        // The decoder would drop a second prefix, and so move the links.
        let bytes = hex::decode([b"0x", &digits[..]].concat()).context("its bytecode is not hex")?.into();
        Ok(Self { bytes, source_map, links, ..Self::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// None unless `code` is a deployment of this.
    pub fn likeness(&self, code: &[u8]) -> Option<Likeness> {
        if self.is_empty() || code.len() != self.bytes.len() {
            return None;
        }
        let mut code = code.to_vec();
        let mut agrees_outside = |ranges: &[Range<usize>]| {
            for range in ranges {
                code[range.clone()].copy_from_slice(&self.bytes[range.clone()]);
            }
            code == self.bytes[..]
        };
        if agrees_outside(self.blanks.get_or_init(|| self.find_blanks())) {
            Some(Likeness::SameBuild)
        } else {
            agrees_outside(self.hashes.get_or_init(|| self.find_hashes())).then_some(Likeness::SameInstructions)
        }
    }

    /// What deployment fills in. Not every format lists immutables, but solc writes a wide push of zero only for
    /// one of those, or for a library's own address.
    fn find_blanks(&self) -> Vec<Range<usize>> {
        let blanks = operations(&self.bytes)
            .filter(|operation| matches!(operation.opcode, PUSH20 | PUSH32))
            .filter(|operation| operation.data.iter().all(|byte| *byte == 0))
            .map(|operation| operation.counter + 1..operation.counter + 1 + operation.data.len());
        blanks.chain(self.links.iter().map(|link| link.place.clone())).collect()
    }

    /// A factory holds the metadata of its children too, so there may be several, and anywhere.
    fn find_hashes(&self) -> Vec<Range<usize>> {
        let ranges = HASH_KEYS.iter().flat_map(|(key, length)| {
            let places = self.bytes.windows(key.len() + length).enumerate();
            places.filter(|(_, window)| window.starts_with(key)).map(|(at, window)| at + key.len()..at + window.len())
        });
        ranges.collect()
    }
}

/// An opcode in its place, with the bytes that it pushes.
pub struct Operation<'a> {
    pub counter: usize,
    pub opcode: u8,
    pub data: &'a [u8],
}

pub fn operations(code: &[u8]) -> impl Iterator<Item = Operation<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let (counter, opcode) = (next, *code.get(next)?);
        let width = if (PUSH1..=PUSH32).contains(&opcode) { usize::from(opcode - PUSH1) + 1 } else { 0 };
        next = code.len().min(counter + 1 + width);
        Some(Operation { counter, opcode, data: &code[counter + 1..next] })
    })
}
