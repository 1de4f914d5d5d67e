// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Lot} from "./Lot.sol";

/// Registers bidders, and deploys an auction for each lot.
contract Saleroom {
    address public immutable auctioneer = msg.sender;
    uint256 public listingFee;
    mapping(address => string) public paddleName;
    Lot[] private lots;

    event PaddleIssued(address indexed bidder, string name);
    event LotListed(Lot indexed lot, address indexed seller);

    function setListingFee(uint256 fee) external {
        require(msg.sender == auctioneer, "Only the auctioneer sets the fee");
        listingFee = fee;
    }

    function register(string calldata name) external {
        require(bytes(paddleName[msg.sender]).length == 0, "You already have a paddle");
        require(bytes(name).length >= 2 && bytes(name).length <= 72, "The name is too short or too long");
        paddleName[msg.sender] = name;
        emit PaddleIssued(msg.sender, name); // goal: easy, the connect dialog and one field
    }

    function list(string calldata title, uint256 reserve, Lot.Rule rule, uint256 closesAt, uint256 revealHours) external payable {
        require(msg.value == listingFee, "Send exactly the listing fee");
        require(bytes(title).length >= 3, "The title is too short");
        require(reserve >= 0.01 ether, "The reserve is at least 0.01 ETH");
        require(closesAt >= block.timestamp + 1 hours, "Bidding must last at least an hour");
        require(closesAt <= block.timestamp + 30 days, "Bidding may last at most 30 days");
        require(revealHours >= 2 && revealHours <= 48, "Reveals last 2 to 48 hours");
        Lot lot = new Lot(msg.sender, title, reserve, rule, closesAt, closesAt + revealHours * 1 hours);
        lots.push(lot);
        (bool paid, ) = auctioneer.call{value: msg.value}("");
        require(paid, "The fee was refused");
        emit LotListed(lot, msg.sender); // goal: a wizard of three steps, with a date in the next 30 days
    }

    function allLots() external view returns (Lot[] memory) {
        return lots;
    }
}
