// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

contract TipJar {
    address public immutable owner = msg.sender;
    uint256 public record;

    event Tipped(address indexed from, uint256 amount);
    event RecordBroken(address indexed by);
    event Emptied(uint256 amount);

    function tip() external payable {
        require(msg.value > 0, "A tip cannot be nothing");
        if (msg.value > 2 * record && record > 0) emit RecordBroken(msg.sender);
        if (msg.value > record) record = msg.value;
        emit Tipped(msg.sender, msg.value);
    }

    function empty() external {
        require(msg.sender == owner, "Only the owner can empty the jar");
        uint256 amount = address(this).balance;
        (bool paid,) = owner.call{value: amount}("");
        require(paid, "The payment was refused");
        emit Emptied(amount);
    }
}
