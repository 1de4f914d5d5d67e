// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// A lantern festival: trade lanterns at the stall, float wishes down the river, and answer riddles for a prize.
contract RiverLanterns {
    uint256 constant BUY_PRICE = 0.001 ether;
    uint256 constant SELL_PRICE = 0.0008 ether;
    uint256 constant PURCHASE_LIMIT = 5 ether;
    uint256 constant DRIFT_TIME = 6 hours;

    struct Wish {
        address maker;
        uint64 landsAt;
        bool caught;
        string text;
    }

    mapping(address => uint256) public lanterns;
    mapping(address => uint256) public earnings;
    Wish[] public wishes;
    uint256 public prize;
    /// Three times the answer, plus 17.
    uint256 public riddle = 5798;

    event Bought(address indexed player, uint256 count);
    event Sold(address indexed player, uint256 count);
    event Withdrawn(address indexed player, uint256 amount);
    event Launched(address indexed player, uint256 id);
    event Caught(address indexed player, uint256 id);
    event PrizeRaised(address indexed player, uint256 amount);
    event Solved(address indexed player, uint256 reward);

    function buy() external payable {
        require(msg.value <= PURCHASE_LIMIT, "Over the limit for one purchase");
        uint256 count = msg.value / BUY_PRICE;
        lanterns[msg.sender] += count;
        emit Bought(msg.sender, count);
    }

    function sell(uint256 count) external {
        require(count <= lanterns[msg.sender], "Not that many lanterns to sell");
        lanterns[msg.sender] -= count;
        earnings[msg.sender] += count * SELL_PRICE;
        emit Sold(msg.sender, count);
    }

    function withdraw() external {
        uint256 amount = earnings[msg.sender];
        require(amount > 0, "Nothing to withdraw");
        earnings[msg.sender] = 0;
        payable(msg.sender).transfer(amount);
        emit Withdrawn(msg.sender, amount);
    }

    function launch(string calldata text) external {
        require(lanterns[msg.sender] > 0, "No lantern to carry the wish");
        lanterns[msg.sender] -= 1;
        wishes.push(Wish(msg.sender, uint64(block.timestamp + DRIFT_TIME), false, text));
        emit Launched(msg.sender, wishes.length - 1);
    }

    function catchWish(uint256 id) external {
        Wish storage wish = wishes[id];
        require(wish.maker != msg.sender, "A wish is for someone else to catch");
        require(block.timestamp >= wish.landsAt, "Still drifting");
        require(!wish.caught, "Already caught");
        wish.caught = true;
        lanterns[msg.sender] += 1;
        emit Caught(msg.sender, id);
    }

    function raisePrize() external payable {
        prize += msg.value;
        emit PrizeRaised(msg.sender, msg.value);
    }

    function solve(uint32 answer) external {
        require(uint256(answer) * 3 + 17 == riddle, "Wrong answer");
        uint256 reward = prize / 2;
        prize -= reward;
        earnings[msg.sender] += reward;
        uint256 nextAnswer = 1000 + (uint256(keccak256(abi.encode(riddle))) % 9000);
        riddle = nextAnswer * 3 + 17;
        emit Solved(msg.sender, reward);
    }

    function wishCount() external view returns (uint256) {
        return wishes.length;
    }
}
