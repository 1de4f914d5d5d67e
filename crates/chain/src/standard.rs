//! The contracts that libraries and deploy tools expect on every chain. They are no part of the DApp.

use alloy_primitives::{Address, Bytes, address, bytes, hex};

use crate::Chain;

pub const MULTICALL: Address = address!("0xcA11bde05977b3631167028862bE2a173976CA11");
pub const CREATE2_DEPLOYER: Address = address!("0x4e59b44847b379578588920cA78FbF26c0B4956C");

/// The well-known code at that address. Forge checks its hash, so no other will do.
const CREATE2_DEPLOYER_CODE: Bytes = bytes!(
    "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffe0"
    "3601600081602082378035828234f58015156039578182fd5b8082525050506014600cf3"
);

pub fn is_standard(address: Address) -> bool {
    address == MULTICALL || address == CREATE2_DEPLOYER
}

impl Chain {
    /// Adds Multicall3 and the CREATE2 deployer, unless their addresses have code already.
    pub fn install_standard_contracts(&mut self) {
        let multicall = hex::decode(include_str!("../standard/multicall.hex")).expect("the compiler writes hex");
        for (address, code) in [(MULTICALL, multicall.into()), (CREATE2_DEPLOYER, CREATE2_DEPLOYER_CODE)] {
            if self.state().code(address).is_none() {
                self.set_code(address, code);
            }
        }
    }
}
