// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface Paddles {
    function paddleName(address bidder) external view returns (string memory);
}

/// One sealed-bid auction. A deposit hides the size of a bid, and half of it is lost if the bid is never revealed.
contract Lot {
    enum Rule { FirstPrice, SecondPrice }
    enum Phase { Bidding, Revealing, Ended, Settled, Withdrawn }

    struct Bid {
        bytes32 seal;
        uint256 deposit;
        uint256 rank; // 1 for the first bid that was sealed, which wins a tie
        bool revealed;
    }

    struct Summary {
        string title;
        address seller;
        uint256 reserve;
        Rule rule;
        uint256 closesAt;
        uint256 revealEndsAt;
        Phase phase;
        uint256 bidCount;
        address leader;
        uint256 highest;
        uint256 price;
    }

    uint256 private constant OVERTIME = 15 minutes;

    Paddles private immutable house = Paddles(msg.sender);
    address private immutable seller;
    uint256 private immutable reserve;
    Rule private immutable rule;
    uint256 private immutable closesAt;
    string private title;
    uint256 private revealEndsAt;
    bool private settled;
    bool private withdrawn;
    uint256 private bidCount;
    address private leader;
    uint256 private highest;
    uint256 private runnerUp;
    uint256 private price;
    uint256 private forfeits;
    uint256 private proceeds;
    mapping(address => Bid) public bids;

    event LotWithdrawn();
    event BidSealed(address indexed bidder, uint256 deposit);
    event BidRevealed(address indexed bidder, uint256 amount);
    event ReserveMatched(address indexed bidder);
    event TieWon(address indexed bidder);
    event OvertimeCalled(uint256 revealEndsAt);
    event LotSettled(address indexed winner, uint256 price);
    event SoldAtSecondPrice(address indexed winner, uint256 saving);
    event Collected(address indexed by, uint256 amount);
    event WinnerRefundedAfterForfeit(address indexed winner);

    modifier during(Phase expected) {
        require(phase() == expected, "The auction is not in that phase");
        _;
    }

    constructor(address seller_, string memory title_, uint256 reserve_, Rule rule_, uint256 closesAt_, uint256 revealEndsAt_) {
        seller = seller_;
        title = title_;
        reserve = reserve_;
        rule = rule_;
        closesAt = closesAt_;
        revealEndsAt = revealEndsAt_;
    }

    function withdrawLot() external during(Phase.Bidding) {
        require(msg.sender == seller, "Only the seller can withdraw the lot");
        require(bidCount == 0, "The lot has bids");
        withdrawn = true;
        emit LotWithdrawn(); // goal: the seller types the word that a dialog asks for, before any bid
    }

    function sealBid(bytes32 seal) external payable during(Phase.Bidding) {
        require(msg.sender != seller, "The seller cannot bid");
        require(bytes(house.paddleName(msg.sender)).length > 0, "Register for a paddle first");
        require(bids[msg.sender].rank == 0, "You have already bid");
        require(msg.value >= reserve, "The deposit is below the reserve");
        bids[msg.sender] = Bid(seal, msg.value, ++bidCount, false);
        forfeits += msg.value / 2;
        emit BidSealed(msg.sender, msg.value); // goal: a second account with a paddle, on a contract made during the run
    }

    function reveal(uint256 amount, string calldata phrase) external during(Phase.Revealing) {
        Bid storage bid = bids[msg.sender];
        require(bid.rank != 0 && !bid.revealed, "You have no sealed bid");
        require(bid.seal == keccak256(abi.encode(this, msg.sender, amount, phrase)), "That is not the bid you sealed");
        bid.revealed = true;
        forfeits -= bid.deposit / 2;
        if (amount >= reserve && amount <= bid.deposit) compete(amount, bid.rank);
        emit BidRevealed(msg.sender, amount); // goal: the same amount and phrase again, between two deadlines
    }

    function settle() external during(Phase.Ended) {
        settled = true;
        if (leader != address(0)) {
            price = rule == Rule.FirstPrice ? highest : (runnerUp > reserve ? runnerUp : reserve);
        }
        proceeds = price + forfeits;
        emit LotSettled(leader, price);
        if (price > reserve && price < highest) {
            emit SoldAtSecondPrice(leader, highest - price); // goal: the second-price rule, and two unequal bids above the reserve, both revealed
        }
    }

    function collect() external during(Phase.Settled) {
        uint256 amount = owed(msg.sender);
        require(amount > 0, "Nothing to collect");
        if (msg.sender == seller) proceeds = 0;
        else bids[msg.sender].deposit = 0;
        (bool paid, ) = msg.sender.call{value: amount}("");
        require(paid, "The payment was refused");
        emit Collected(msg.sender, amount);
        if (msg.sender == leader && forfeits > 0) {
            emit WinnerRefundedAfterForfeit(msg.sender); // goal: the winner deposited more than the price, and a rival never revealed
        }
    }

    function owed(address who) public view returns (uint256) {
        if (who == seller) return proceeds;
        Bid storage bid = bids[who];
        if (!settled || bid.deposit == 0) return 0;
        if (!bid.revealed) return bid.deposit - bid.deposit / 2;
        return who == leader ? bid.deposit - price : bid.deposit;
    }

    function summary() external view returns (Summary memory) {
        return Summary(title, seller, reserve, rule, closesAt, revealEndsAt, phase(), bidCount, leader, highest, price);
    }

    function phase() private view returns (Phase) {
        if (withdrawn) return Phase.Withdrawn;
        if (settled) return Phase.Settled;
        if (block.timestamp < closesAt) return Phase.Bidding;
        return block.timestamp < revealEndsAt ? Phase.Revealing : Phase.Ended;
    }

    function compete(uint256 amount, uint256 rank) private {
        bool winsTie = amount == highest && rank < bids[leader].rank;
        if (amount > highest || winsTie) {
            bool displaces = leader != address(0);
            (leader, highest, runnerUp) = (msg.sender, amount, highest);
            if (displaces && revealEndsAt - block.timestamp <= OVERTIME) {
                revealEndsAt += OVERTIME;
                emit OvertimeCalled(revealEndsAt); // goal: the lead changes hands in the last 15 minutes of the reveals
            }
        } else if (amount > runnerUp) {
            runnerUp = amount;
        }
        if (winsTie) {
            emit TieWon(msg.sender); // goal: two equal bids, revealed in the opposite order to their sealing
        }
        if (amount == reserve) {
            emit ReserveMatched(msg.sender); // goal: a sealed amount that is exactly the seller's reserve
        }
    }
}
