// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// Delegates every call to the address in the ERC-1967 implementation slot.
contract Proxy {
    bytes32 private constant SLOT = bytes32(uint256(keccak256("eip1967.proxy.implementation")) - 1);

    constructor(address implementation) {
        bytes32 slot = SLOT;
        assembly { sstore(slot, implementation) }
    }

    fallback(bytes calldata input) external returns (bytes memory) {
        bytes32 slot = SLOT;
        address implementation;
        assembly { implementation := sload(slot) }
        (bool succeeded, bytes memory output) = implementation.delegatecall(input);
        if (succeeded) return output;
        assembly { revert(add(output, 32), mload(output)) }
    }
}
