// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Crowns} from "./Crowns.sol";

/// Sells numbered seats, and holds the takings until a show is over. It runs behind a proxy.
contract BoxOffice {
    struct Terms {
        string title;
        uint64 startsAt;
        uint64 price;
        uint8 markup; // the most that a resale may add to the price, in percent
        bytes32 promoHash; // zero if there is no promotion
    }

    struct Show {
        Terms terms;
        address host;
        uint256 sold;
        uint256 takings;
    }

    struct Ticket {
        address holder;
        address booker;
        uint256 paid;
        uint256 version; // moves on with each holder, which voids older offers
        bool thirdHand;
        bool admitted;
    }

    struct Offer {
        uint256 show;
        uint8 seat;
        uint256 price;
        uint256 version;
    }

    uint256 private constant ROW = 6;
    uint256 private constant SEATS = 3 * ROW;
    uint256 private constant BOOKING_LIMIT = 6;
    bytes32 private constant DOMAIN_TYPE = keccak256("EIP712Domain(string name,uint256 chainId,address verifyingContract)");
    bytes32 private constant OFFER_TYPE = keccak256("Offer(uint256 show,uint8 seat,uint256 price,uint256 version)");

    bool private initialized;
    Crowns private crowns;
    Show[] private shows;
    mapping(uint256 => Ticket[SEATS]) private tickets;
    mapping(uint256 => mapping(address => uint256)) private booked;

    event ShowScheduled(uint256 indexed show, address indexed host);
    event SeatsBooked(uint256 indexed show, address indexed patron, uint8[] seats);
    event GroupRateGiven(uint256 indexed show, address indexed patron);
    event PromoRedeemed(uint256 indexed show, address indexed patron);
    event TicketReturned(uint256 indexed show, uint8 seat, uint256 refund);
    event LateFeeKept(uint256 indexed show, uint256 fee);
    event TicketResold(uint256 indexed show, uint8 seat, address indexed buyer);
    event ResoldAtCap(uint256 indexed show, uint256 price);
    event Admitted(uint256 indexed show, uint8 seat);
    event ThirdHolderAdmitted(uint256 indexed show, address indexed patron);
    event TakingsCollected(uint256 indexed show, uint256 amount);
    event FullHousePaid(uint256 indexed show);

    /// Only the proxy's storage may be initialised.
    constructor() {
        initialized = true;
    }

    function initialize(Crowns crowns_, string calldata openingShow) external {
        require(!initialized, "Already initialised");
        (initialized, crowns) = (true, crowns_);
        shows.push(Show(Terms(openingShow, uint64(block.timestamp + 9 days), 24_00, 15, 0), msg.sender, 0, 0));
    }

    function schedule(Terms calldata terms) external {
        require(bytes(terms.title).length > 0, "The show needs a title");
        require(terms.startsAt >= block.timestamp + 1 days, "Give at least a day's notice");
        require(terms.startsAt <= block.timestamp + 90 days, "The season is 90 days long");
        require(terms.price >= 1_00 && terms.price <= 500_00, "Seats cost 1 to 500 crowns");
        require(terms.markup <= 50, "The markup is at most 50%");
        shows.push(Show(terms, msg.sender, 0, 0));
        emit ShowScheduled(shows.length - 1, msg.sender); // goal: a struct from a validated form, on a lazy route
    }

    function book(uint256 id, uint8[] calldata seats, string calldata promo) external {
        Show storage show = shows[id];
        require(block.timestamp < show.terms.startsAt, "The show has begun");
        booked[id][msg.sender] += seats.length;
        require(seats.length > 0 && booked[id][msg.sender] <= BOOKING_LIMIT, "Each patron may book one to six seats");
        uint256 each = seatPrice(id, seats, promo);
        for (uint256 i = 0; i < seats.length; i++) {
            Ticket storage ticket = tickets[id][seats[i]];
            require(ticket.holder == address(0), "That seat is taken");
            (ticket.holder, ticket.booker, ticket.paid) = (msg.sender, msg.sender, each);
        }
        show.sold += seats.length;
        show.takings += each * seats.length;
        crowns.transferFrom(msg.sender, address(this), each * seats.length);
        if (isGroup(seats)) {
            emit GroupRateGiven(id, msg.sender); // goal: an array of four or more seats, side by side in one row
        }
        if (bytes(promo).length > 0 && msg.sender != show.host) {
            emit PromoRedeemed(id, msg.sender); // goal: another account books through the link with the host's code
        }
        emit SeatsBooked(id, msg.sender, seats); // goal: crowns, a seat, an approval, then the booking
    }

    function returnTicket(uint256 id, uint8 seat) external {
        Show storage show = shows[id];
        Ticket storage ticket = tickets[id][seat];
        require(ticket.holder == msg.sender, "That is not your ticket");
        require(block.timestamp + 6 hours <= show.terms.startsAt, "Returns close six hours before the show");
        uint256 fee = block.timestamp + 1 days > show.terms.startsAt ? ticket.paid / 2 : 0;
        uint256 refund = ticket.paid - fee;
        booked[id][ticket.booker] -= 1;
        tickets[id][seat] = Ticket(address(0), address(0), 0, ticket.version + 1, false, false);
        show.sold -= 1;
        show.takings -= refund;
        crowns.transfer(msg.sender, refund);
        emit TicketReturned(id, seat, refund);
        if (fee > 0) {
            emit LateFeeKept(id, fee); // goal: a confirmed return, between 24 and 6 hours before the show
        }
    }

    function acceptOffer(Offer calldata offer, uint8 v, bytes32 r, bytes32 s) external {
        Terms storage terms = shows[offer.show].terms;
        Ticket storage ticket = tickets[offer.show][offer.seat];
        address seller = ticket.holder;
        uint256 cap = (uint256(terms.price) * (100 + terms.markup)) / 100;
        require(block.timestamp < terms.startsAt && !ticket.admitted, "The ticket can no longer be sold");
        require(offer.version == ticket.version, "The offer has lapsed");
        require(seller != address(0) && ecrecover(digest(offer), v, r, s) == seller, "The holder did not sign this offer");
        require(msg.sender != seller, "The ticket is already yours");
        require(offer.price <= cap, "The price is above the resale cap");
        ticket.thirdHand = seller != ticket.booker && msg.sender != ticket.booker;
        ticket.holder = msg.sender;
        ticket.version += 1;
        crowns.transferFrom(msg.sender, seller, offer.price);
        if (offer.price == cap && terms.markup > 0) {
            emit ResoldAtCap(offer.show, cap); // goal: the signed price is exactly the face value plus the markup
        }
        emit TicketResold(offer.show, offer.seat, msg.sender); // goal: one account signs, and another opens the link, approves and submits
    }

    function checkIn(uint256 id, uint8 seat) external {
        Ticket storage ticket = tickets[id][seat];
        uint256 startsAt = shows[id].terms.startsAt;
        require(ticket.holder == msg.sender && !ticket.admitted, "You have no unused ticket for that seat");
        require(block.timestamp + 45 minutes >= startsAt && block.timestamp < startsAt, "The doors are closed");
        ticket.admitted = true;
        emit Admitted(id, seat);
        if (ticket.thirdHand) {
            emit ThirdHolderAdmitted(id, msg.sender); // goal: two resales among three accounts, then the 45 minutes before the show
        }
    }

    function collectTakings(uint256 id) external {
        Show storage show = shows[id];
        uint256 amount = show.takings;
        require(msg.sender == show.host, "Only the host collects the takings");
        require(block.timestamp >= show.terms.startsAt + 3 hours, "The show is not over");
        require(amount > 0, "There is nothing to collect");
        show.takings = 0;
        crowns.transfer(msg.sender, amount);
        emit TakingsCollected(id, amount);
        if (show.sold == SEATS) {
            emit FullHousePaid(id); // goal: three accounts book six seats each, and the host collects after the show
        }
    }

    function programme() external view returns (Show[] memory) {
        return shows;
    }

    function seating(uint256 id) external view returns (Ticket[SEATS] memory) {
        return tickets[id];
    }

    function seatPrice(uint256 id, uint8[] calldata seats, string calldata promo) public view returns (uint256) {
        Terms storage terms = shows[id].terms;
        uint256 percent = isGroup(seats) ? 90 : 100;
        if (bytes(promo).length > 0) {
            require(keccak256(bytes(promo)) == terms.promoHash, "That promotion is not valid for this show");
            percent -= 20;
        }
        return (terms.price * percent) / 100;
    }

    function isGroup(uint8[] calldata seats) private pure returns (bool) {
        if (seats.length < 4) return false;
        for (uint256 i = 1; i < seats.length; i++) {
            if (seats[i] != seats[0] + i || seats[i] % ROW == 0) return false;
        }
        return true;
    }

    function digest(Offer calldata offer) private view returns (bytes32) {
        bytes32 domain = keccak256(abi.encode(DOMAIN_TYPE, keccak256("Playhouse"), block.chainid, address(this)));
        return keccak256(abi.encodePacked("\x19\x01", domain, keccak256(abi.encode(OFFER_TYPE, offer))));
    }
}
