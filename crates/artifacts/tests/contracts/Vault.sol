// SPDX-License-Identifier: MIT
pragma solidity >=0.4.24;

// A tag such as `@a` names its line for the tests of stacks.
contract Till {
    uint256 total = 10;

    function share(uint256 people) public returns (uint256) {
        total += 1;
        return total / people; // @share
    }
}

contract Vault {
    uint256[] public slots;
    uint256 stock = 5;
    uint256 spare = 7;
    Till till = new Till();

    modifier above(uint256 amount) {
        require(amount > 3, "too little"); // @above
        _;
    }

    function take(uint256 first, uint256 second) public {
        stock = stock - first; // @first
        spare = spare - second; // @second
    }

    function split(uint256 first, uint256 second) public {
        stock = ratio(stock, 1);
        stock = ratio(stock, first); // @split-first
        spare = ratio(spare, second); // @split-second
    }

    function ratio(uint256 amount, uint256 parts) internal returns (uint256) {
        spare += 1;
        return amount / parts; // @ratio
    }

    function check(uint256 first, uint256 second) public {
        assert(first < stock); // @check-first
        stock += 1;
        assert(second < stock); // @check-second
    }

    function halve(uint256 parts) public view returns (uint256) {
        return stock / parts; // @halve
    }

    function cut(uint256 parts) public view returns (uint256) {
        return spare / parts; // @cut
    }

    function guarded(uint256 amount) public above(amount) { // @guarded
        stock = amount;
    }

    function pay(uint256 people) public {
        till.share(1);
        stock = till.share(people); // @pay
    }

    function again(uint256 people) public {
        this.pay(1);
        this.pay(people); // @again
    }

    function attempt(uint256 people) public {
        bytes memory data = abi.encodeWithSignature("share(uint256)", people);
        address to = address(till);
        bool paid;
        assembly {
            paid := call(gas(), to, 0, add(data, 32), mload(data), 0, 0)
        }
        require(paid, "not paid"); // @attempt
    }

    function count(uint256 rounds, uint256 parts) public {
        for (uint256 round = 0; round < rounds; round++) {
            stock = ratio(stock, 1);
        }
        spare = spare / parts; // @count
    }
}
