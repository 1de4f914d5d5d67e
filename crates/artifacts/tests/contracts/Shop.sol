// Compiles with solc 0.4 and 0.8. A comment of the form `[name]` names its line for the tests.
contract Shop {
    event Small(uint256 amount);
    event Large(uint256 amount);
    event Counted(uint256 count);
    event Rang();

    address keeper;
    uint256 count;
    uint256 stock;
    bool isOpen;
    uint256[] prices;

    constructor() public {
        keeper = msg.sender; // [constructor]
    }

    modifier onlyKeeper() {
        require(msg.sender == keeper, "not the keeper"); // [keeper]
        _;
    }

    function order(uint256 amount) external {
        require(amount > 0, "nothing ordered; } \" //"); // [order]
        if (amount < 10) { // [size]
            emit Small(amount); // [small]
        } else {
            emit Large(amount); // [large]
        }
    }

    // The optimiser merges the ends of these two.
    function restock(uint256 amount) external {
        if (amount == 7) { // [restock]
            stock = 7; // [seven]
        }
        count += 1; // [restock count]
        emit Counted(count); // [restock emit]
    }

    function recount(uint256 amount) external {
        if (amount == 3) { // [recount]
            isOpen = true; // [three]
        }
        count += 1; // [recount count]
        emit Counted(count); // [recount emit]
    }

    // And these two whole.
    function ring() external {
        emit Rang(); // [ring]
    }

    function knock() external {
        emit Rang(); // [knock]
    }

    function open() external onlyKeeper {
        isOpen = true; // [open]
    }

    function addPrice(uint256 price) external onlyKeeper {
        prices.push(price); // [add]
    }

    function quote(uint256 index) external {
        stock = prices[index]; // [quote]
        emit Small(stock); // [quoted]
    }

    function total(uint256 skipped) external view returns (uint256 sum) {
        for (uint256 index = 0; index < prices.length; index++) { // [for]
            if (prices[index] == skipped) { // [skip]
                continue; // [continue]
            }
            if (prices[index] > 9) { // [dear]
                break; // [break]
            }
            sum += prices[index]; // [sum]
        }
    }

    function halve(uint256 amount) public {
        while (amount > 4) { // [while]
            amount /= 2; // [halve]
        }
        do { // [do]
            stock += 1; // [step]
        } while (stock < amount); // [until]
    }

    function haggle(uint256 bid, uint256 ask) external {
        if (bid > 5 && ask > 5) { // [both]
            return; // [walk away]
        }
        if (bid == 1 || ask == 1) { // [either]
            revert("too low"); // [too low]
        }
        stock = bid > ask ? fee(bid) : count; // [ternary]
        assert(bid != 4); // [assert]
        emit Large(stock); // [deal]
    }

    function fee(uint256 amount) internal view returns (uint256) {
        if (isOpen) { // [fee]
            return amount / 2; // [half]
        }
        return amount; // [whole]
    }
}
