//! The EVM opcodes that this crate tells apart.

pub const STOP: u8 = 0x00;
pub const SUB: u8 = 0x03;
pub const EQ: u8 = 0x14;
pub const ISZERO: u8 = 0x15;
pub const XOR: u8 = 0x18;
pub const RETURNDATASIZE: u8 = 0x3d;
pub const POP: u8 = 0x50;
pub const MLOAD: u8 = 0x51;
pub const MSTORE: u8 = 0x52;
pub const SSTORE: u8 = 0x55;
pub const JUMP: u8 = 0x56;
pub const JUMPI: u8 = 0x57;
pub const JUMPDEST: u8 = 0x5b;
pub const TSTORE: u8 = 0x5d;
pub const PUSH0: u8 = 0x5f;
pub const PUSH1: u8 = 0x60;
pub const PUSH4: u8 = 0x63;
pub const PUSH20: u8 = 0x73;
pub const PUSH32: u8 = 0x7f;
pub const DUP1: u8 = 0x80;
pub const SWAP16: u8 = 0x9f;
pub const LOG0: u8 = 0xa0;
pub const CREATE: u8 = 0xf0;
pub const RETURN: u8 = 0xf3;
pub const STATICCALL: u8 = 0xfa;
pub const REVERT: u8 = 0xfd;
pub const INVALID: u8 = 0xfe;
pub const SELFDESTRUCT: u8 = 0xff;

/// Whether optimisers leave it in the place where its statement runs. Constants and arithmetic do get moved.
pub fn stays_in_place(opcode: u8) -> bool {
    matches!(opcode, MLOAD | MSTORE | SSTORE | JUMP | JUMPI | TSTORE | LOG0..)
}

/// Whether it is one of the calls or creations.
pub fn starts_frame(opcode: u8) -> bool {
    (CREATE..=STATICCALL).contains(&opcode) && opcode != RETURN
}
