use std::sync::Arc;

use alloy_primitives::map::FbBuildHasher;
use alloy_primitives::{B256, Bytes, U256};
use imbl::shared_ptr::DefaultSharedPtr;
use revm::bytecode::Bytecode;
use revm::primitives::KECCAK_EMPTY;
use sungari_model::Taint;

use crate::Code;
use crate::state::Slot;

/// For keys of `SIZE` bytes.
pub(crate) type Map<K, V, const SIZE: usize> = imbl::GenericHashMap<K, V, FbBuildHasher<SIZE>, DefaultSharedPtr>;

#[derive(Clone, Default)]
pub(crate) struct Account {
    pub balance: U256,
    pub balance_taint: Taint,
    pub nonce: u64,
    pub code: Option<Arc<Code>>,
    pub storage: Map<U256, Slot, 32>,
    /// Whether the slots that `storage` lacks are those of a fork's upstream, and not zero.
    pub has_upstream_storage: bool,
    pub is_product: bool,
}

impl Account {
    pub fn code_hash(&self) -> B256 {
        self.code.as_ref().map_or(KECCAK_EMPTY, |code| code.hash())
    }
}

/// Bytes that only begin like a delegation are ordinary code, which fails at its first instruction.
pub(crate) fn bytecode(bytes: Bytes) -> Bytecode {
    Bytecode::new_raw_checked(bytes.clone()).unwrap_or_else(|_| Bytecode::new_legacy(bytes))
}
