use std::ops::{Index, IndexMut};

use alloy_primitives::U256;
use revm::interpreter::STACK_LIMIT;
use sungari_model::Taint;

use super::condition::Condition;

/// What the tracer knows of one word on the stack.
#[derive(Clone, Copy, Default)]
pub(super) struct Shadow {
    pub taint: Taint,
    pub condition: Condition,
    /// If the word looks like the return address of an internal call, the offset after the opcode that pushed it.
    /// Otherwise zero.
    pub return_push: u32,
    /// Whether the taint spares the first four bytes. A selector is loaded together with most of the first argument,
    /// and must come out clean.
    pub has_clean_head: bool,
}

impl Shadow {
    pub const HEAD_SIZE: usize = 4;
    const TAIL_BITS: usize = 256 - 8 * Self::HEAD_SIZE;

    #[inline]
    pub fn of(taint: Taint) -> Self {
        Self { taint, ..Self::default() }
    }

    #[inline]
    fn spares_head(self) -> bool {
        self.has_clean_head || self.taint.is_empty()
    }
}

/// A word on the stack, with its shadow.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub value: &'a U256,
    pub shadow: &'a Shadow,
}

impl Operand<'_> {
    /// The shadow of an operation that works on each byte by itself.
    #[inline]
    pub fn bytewise(self, other: Self) -> Shadow {
        let has_clean_head = self.shadow.spares_head() && other.shadow.spares_head();
        Shadow { has_clean_head, ..Shadow::of(self.shadow.taint | other.shadow.taint) }
    }

    /// Whether masking or dividing by `other` leaves nothing of this word but its clean head.
    #[inline]
    pub fn is_cut_to_head_by(self, other: Self) -> bool {
        self.shadow.has_clean_head && other.shadow.taint.is_empty() && other.value.trailing_zeros() >= Shadow::TAIL_BITS
    }

    /// The same for a shift to the right.
    #[inline]
    pub fn is_shifted_to_head_by(self, bits: Self) -> bool {
        self.shadow.has_clean_head && bits.shadow.taint.is_empty() && *bits.value >= U256::from(Shadow::TAIL_BITS)
    }
}

/// The shadows of a stack, by position from its bottom.
///
/// The real stack keeps the height, so nothing here is ever popped. Positions wrap around: one that is out of range
/// belongs to an instruction that is about to fail, and the frame ends with it.
pub(super) struct ShadowStack(Box<[Shadow; STACK_LIMIT]>);

impl ShadowStack {
    pub fn new() -> Self {
        Self(Box::new([Shadow::default(); STACK_LIMIT]))
    }

    #[inline]
    pub fn swap(&mut self, first: usize, second: usize) {
        self.0.swap(first % STACK_LIMIT, second % STACK_LIMIT);
    }

    /// A hash of the return addresses below `height`. It depends on the path alone, never on data.
    pub fn context(&self, height: usize) -> u32 {
        self.0.iter().take(height).fold(0, |hash: u32, shadow| match shadow.return_push {
            0 => hash,
            push => (hash.rotate_left(13) ^ push).wrapping_mul(0x9e37_79b1),
        })
    }
}

impl Index<usize> for ShadowStack {
    type Output = Shadow;

    #[inline]
    fn index(&self, position: usize) -> &Shadow {
        &self.0[position % STACK_LIMIT]
    }
}

impl IndexMut<usize> for ShadowStack {
    #[inline]
    fn index_mut(&mut self, position: usize) -> &mut Shadow {
        &mut self.0[position % STACK_LIMIT]
    }
}
