use alloy_primitives::{U256, keccak256};

const ENTRIES: usize = 1024;

/// The latest hashes of one or two words, which is how Solidity finds the slots of arrays and mappings. A search asks
/// for the same few again and again.
#[derive(Default)]
pub(super) struct SlotHashes {
    /// Empty until it is first used, since a chain makes a tracer for each transaction.
    entries: Vec<Option<Box<Entry>>>,
}

struct Entry {
    bytes: [u8; 64],
    size: usize,
    hash: U256,
}

impl SlotHashes {
    /// `bytes` is one or two words.
    pub fn hash(&mut self, bytes: &[u8]) -> U256 {
        self.entries.resize_with(ENTRIES, || None);
        let mix = |mixed: u64, limb: &[u8; 8]| (mixed ^ u64::from_be_bytes(*limb)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let position = bytes.as_chunks().0.iter().fold(0, mix) >> (u64::BITS - ENTRIES.ilog2());
        let entry = self.entries[position as usize]
            .get_or_insert_with(|| Box::new(Entry { bytes: [0; 64], size: 0, hash: U256::ZERO }));
        if entry.bytes[..entry.size] != *bytes {
            entry.bytes[..bytes.len()].copy_from_slice(bytes);
            (entry.size, entry.hash) = (bytes.len(), keccak256(bytes).into());
        }
        entry.hash
    }
}
