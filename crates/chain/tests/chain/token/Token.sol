// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.4.26;

// Each .hex file here is the creation code from one code generator:
//   old.hex        solc 0.4.26 --bin
//   optimized.hex  solc 0.8.28 --bin --optimize
//   via-ir.hex     solc 0.8.28 --bin --optimize --via-ir
contract Token {
    mapping(address => uint256) public balanceOf;

    event Transfer(address indexed from, address indexed to, uint256 amount);

    constructor(uint256 supply) public {
        balanceOf[msg.sender] = supply;
    }

    function transfer(address to, uint256 amount) public returns (bool) {
        require(to != address(0), "No recipient");
        require(balanceOf[msg.sender] >= amount, "Not enough");
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
        emit Transfer(msg.sender, to, amount);
        return true;
    }

    function greet(string memory word) public pure {
        require(keccak256(bytes(word)) == keccak256(abi.encodePacked("open ", "sesame")));
    }

    function primesBelow(uint256 limit) public pure returns (uint256 count) {
        for (uint256 candidate = 2; candidate < limit; candidate++) {
            uint256 divisor = 2;
            while (divisor * divisor <= candidate && candidate % divisor != 0) divisor++;
            if (divisor * divisor > candidate) count++;
        }
    }
}
