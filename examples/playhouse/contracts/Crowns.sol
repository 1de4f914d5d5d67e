// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// The theatre's ERC-20, backed by ether: 1,000 crowns to the ether, both ways.
contract Crowns {
    string public constant name = "Playhouse Crowns";
    string public constant symbol = "CRN";
    uint8 public constant decimals = 2;
    uint256 private constant WEI_PER_UNIT = 1e13;

    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed from, address indexed to, uint256 value);
    event Approval(address indexed owner, address indexed spender, uint256 value);
    event ToppedUp(address indexed patron, uint256 amount);

    function topUp() external payable {
        require(msg.value > 0 && msg.value % WEI_PER_UNIT == 0, "Pay for whole hundredths of a crown");
        uint256 amount = msg.value / WEI_PER_UNIT;
        totalSupply += amount;
        balanceOf[msg.sender] += amount;
        emit Transfer(address(0), msg.sender, amount);
        emit ToppedUp(msg.sender, amount); // goal: easy, a route, an amount and a click
    }

    function cashOut(uint256 amount) external {
        require(balanceOf[msg.sender] >= amount, "Not enough crowns");
        balanceOf[msg.sender] -= amount;
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
        (bool paid, ) = msg.sender.call{value: amount * WEI_PER_UNIT}("");
        require(paid, "The payment was refused");
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) external returns (bool) {
        require(allowance[from][msg.sender] >= amount, "Approve the crowns first");
        allowance[from][msg.sender] -= amount;
        move(from, to, amount);
        return true;
    }

    function move(address from, address to, uint256 amount) private {
        require(balanceOf[from] >= amount, "Not enough crowns");
        balanceOf[from] -= amount;
        balanceOf[to] += amount;
        emit Transfer(from, to, amount);
    }
}
