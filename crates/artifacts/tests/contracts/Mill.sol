// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {Scales} from "@weights/Scales.sol";

interface Weighed {
    function weight() external view returns (uint256);
}

function double(uint256 amount) pure returns (uint256) {
    return amount * 2;
}

library Grinder {
    struct Stone {
        uint256 turns;
    }

    function turn(Stone storage stone) external {
        stone.turns++;
    }
}

contract Sack is Weighed {
    uint256 public immutable weight;

    constructor(uint256 filling) {
        require(filling < 100); // [filling]
        weight = filling;
    }
}

contract Wheel {
    Grinder.Stone stone;

    function spin() external {
        Grinder.turn(stone);
    }
}

contract Mill is Scales {
    error Empty();
    event Filled(uint256 weight);

    function(uint256) pure returns (uint256) private rule = double;
    uint256 private flour;

    receive() external payable {}

    function fill(uint256 amount) external {
        if (amount == 0) revert Empty();
        Sack sack = new Sack(rule(amount));
        try sack.weight{gas: 50000}() returns (uint256 weight) {
            emit Filled(weight);
        } catch Error(string memory) {
            flour = 1;
        } catch {
            flour = 2;
        }
    }

    /* function fill() { é */
    function fill(uint256 amount, uint256 times) external {
        unchecked {
            flour = tare(amount) * times;
        }
        assembly ("memory-safe") {
            if iszero(times) { revert(0, 0) }
        }
        if (amount == 1) flour = 3;
        else if (amount == 2) flour = 4;
        else {
            (flour, amount) = (5, 6);
        }
    }
}
