// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

import {TipJar} from "../src/TipJar.sol";

/// The one cheat code that this script uses, so that the example needs no forge-std.
interface Vm {
    function broadcast() external;
}

contract Deploy {
    Vm private constant VM = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));

    function run() external {
        VM.broadcast();
        new TipJar();
    }
}
