// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

abstract contract Scales {
    function tare(uint256 gross) internal pure virtual returns (uint256) {
        if (gross < 2) {
            return 0;
        }
        return gross - 2;
    }
}
