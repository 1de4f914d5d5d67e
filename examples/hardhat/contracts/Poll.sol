// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.24;

contract Poll {
    uint256 public immutable closesAt;
    uint256[2] public votes;
    mapping(address => bool) public hasVoted;

    event Voted(address indexed voter, uint8 choice);
    event Carried();
    event Counted();

    constructor(uint256 duration) {
        closesAt = block.timestamp + duration;
    }

    function vote(uint8 choice) external {
        require(choice < 2, "There is no such choice");
        require(block.timestamp < closesAt, "The poll has closed");
        require(!hasVoted[msg.sender], "You have voted already");
        hasVoted[msg.sender] = true;
        votes[choice] += 1;
        emit Voted(msg.sender, choice);
    }

    function count() external {
        require(block.timestamp >= closesAt, "The poll is still open");
        if (votes[1] >= votes[0] + 2) {
            emit Carried();
        }
        emit Counted();
    }
}
