// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.0;

/// Each puzzle is solved by a call that emits this.
event Reached();

contract Exact {
    function guess(uint256 number) external {
        if (number == 738_492_017_365_118_204_993) emit Reached();
    }
}

contract Scaled {
    function guess(uint64 number) external {
        if (uint256(number) * 7 + 11 == 60_493_826_544) emit Reached();
    }
}

contract Lowest {
    function guess(int8 small, int256 large) external {
        if (small == type(int8).min && large == type(int256).min) emit Reached();
    }
}

contract Negative {
    function guess(int256 number) external {
        if (number < -123_456_789 && number > -234_567_890) emit Reached();
    }
}

contract Above {
    function guess(uint256 number) external {
        if (number > 1234 && number < 1290) emit Reached();
    }
}

contract Relation {
    function guess(uint64 a, uint64 b, uint64 c) external {
        require(a > 50_021 && b > a + 777);
        if (c == 3 * a + 2 * b + 19) emit Reached();
    }
}

contract Entangled {
    function guess(uint32 a, uint32 b, uint64 c) external {
        if (b > 700 && c == uint256(a) + 5 * uint256(b) && a > b) emit Reached();
    }
}

contract Stored {
    uint256 secret;

    function draw() external {
        secret = uint256(keccak256(abi.encode(secret))) % 1e15;
    }

    function guess(uint256 number) external {
        if (secret != 0 && number == secret) emit Reached();
    }
}

contract Password {
    function guess(string calldata word) external {
        if (keccak256(bytes(word)) == keccak256("kingfisher")) emit Reached();
    }
}

contract Window {
    uint256 start;

    function open() external {
        start = block.timestamp;
    }

    function claim() external {
        require(start != 0 && block.timestamp >= start + 100_000);
        if (block.timestamp < start + 100_060) emit Reached();
    }
}

contract Ordering {
    uint256 stage;

    function red() external {
        stage = stage == 0 ? 1 : stage == 3 ? 4 : 0;
    }

    function green() external {
        stage = stage == 2 ? 3 : 0;
    }

    function blue() external {
        stage = stage == 1 ? 2 : 0;
    }

    function finish() external {
        if (stage == 4) emit Reached();
    }
}

contract Escrow {
    address seller;
    address buyer;
    address judge;

    function offer(address judge_) external {
        require(seller == address(0) && judge_ != msg.sender);
        (seller, judge) = (msg.sender, judge_);
    }

    function pay() external payable {
        require(seller != address(0) && buyer == address(0) && msg.value == 0.37 ether);
        require(msg.sender != seller && msg.sender != judge);
        buyer = msg.sender;
    }

    function settle() external {
        if (buyer != address(0) && msg.sender == judge) emit Reached();
    }
}

contract Earlier {
    uint256 stored;

    function put(uint64 number) external {
        stored = uint256(number) * 3 + 5;
    }

    function check() external {
        if (stored == 2_962_962_968) emit Reached();
    }
}

contract Token {
    mapping(address => mapping(address => uint256)) public allowance;

    function approve(address spender, uint256 amount) external returns (bool) {
        allowance[msg.sender][spender] = amount;
        return true;
    }

    function transferFrom(address owner, address, uint256 amount) external returns (bool) {
        allowance[owner][msg.sender] -= amount;
        return true;
    }
}

contract Vault {
    Token immutable token = new Token();

    function deposit(uint256 amount) external {
        token.transferFrom(msg.sender, address(this), amount);
        if (amount == 48_211) emit Reached();
    }
}

contract Proxy {
    address immutable implementation = address(new Earlier());

    fallback() external {
        (bool succeeded,) = implementation.delegatecall(msg.data);
        require(succeeded);
    }
}

contract Product {
    uint256 immutable size;

    constructor(uint256 size_) {
        size = size_;
    }

    function measure(uint256 number) external {
        if (size > 40_000 && number == size + 91_537) emit Reached();
    }
}

contract Factory {
    function make(uint64 size) external {
        new Product(size);
    }
}

contract Nested {
    struct Item {
        string name;
        uint32[2] sizes;
    }

    struct Order {
        address to;
        Item[] items;
    }

    function place(Order calldata order, uint256[] memory prices) external {
        require(order.to == address(0xbeef) && bytes(order.items[0].name).length == 41);
        if (order.items[0].sizes[1] == 70_921 && prices[0] == 5_550_123) emit Reached();
    }
}

contract Guarded {
    function sweep() external {
        if (msg.sender == address(0xbeef)) emit Reached();
    }
}

contract Empty {}

contract Slow {
    function spin(uint256 number) external {
        while (gasleft() > 0) number ^= 1;
    }
}

contract Halting {
    function halt(uint256) external {
        assembly {
            invalid()
        }
    }
}

/// Its comparisons have operands at the ends of every range.
contract Extremes {
    uint256 kept;

    function unsigned(uint256 a, uint256 b) external payable {
        unchecked {
            if (a * b == type(uint256).max) kept = 1;
            if (a - b > 1 << 255) kept = a;
            if (~a < kept) kept = b;
            if (a / 1e70 == msg.value + 3) kept = 2;
            if (block.timestamp == ~b || block.number > a) kept = 3;
        }
    }

    function signed(int256 a, int256 b) external {
        unchecked {
            if (a == type(int256).min || b == type(int256).max) kept = 4;
            if (a + b < type(int256).min + 9) kept = uint256(a);
            if (a * -3 > int256(kept)) kept = uint256(b);
            if (a % 7 == b >> 250) kept = 5;
        }
    }
}

contract Highest {
    function guess(uint256 number) external {
        if (number == type(uint256).max) emit Reached();
    }
}

contract Sealed {
    bytes32 seal;

    function commit(uint256 seal_) external {
        seal = bytes32(seal_);
    }

    function reveal(uint256 bid) external {
        if (keccak256(abi.encode(bid)) == seal) emit Reached();
    }
}

/// Only its deployer may sign, and only somebody else may bring the signature.
contract Relayed {
    address immutable owner = msg.sender;

    function relay(uint8 v, bytes32 r, bytes32 s) external {
        require(msg.sender != owner);
        if (ecrecover(keccak256("order"), v, r, s) == owner) emit Reached();
    }
}

/// Three subtractions, which share one checked helper.
contract Shared {
    uint256 kept;

    function first(uint256 amount) external {
        kept = 4000 - amount;
    }

    function second(uint256 amount) external {
        kept = 70_000 - amount;
    }

    function third(uint256 amount) external {
        kept = 900_000 - amount;
    }
}

contract SharedProxy {
    address immutable implementation = address(new Shared());

    fallback() external {
        (bool succeeded, bytes memory output) = implementation.delegatecall(msg.data);
        assembly {
            if iszero(succeeded) { revert(add(output, 32), mload(output)) }
        }
    }
}

contract Overflowing {
    uint256 kept;

    function huge(uint256 amount) external {
        assert(amount < 1 << 200);
        kept = 1;
    }

    function modest(uint256 amount) external {
        require(amount != 77);
        assert(amount != 123_456);
        kept = 2;
    }
}

contract Leaky {
    uint256 held;
    uint256 owed;

    function deposit(uint32 amount) external {
        held += amount;
        owed += amount;
    }

    function skim() external {
        held /= 2;
    }

    function invariant_solvent() external view returns (bool) {
        return held >= owed;
    }

    function invariant_sound() external view returns (bool) {
        return held <= owed;
    }

    function invariant_count() external pure returns (uint256) {}

    function invariant_never() external pure returns (bool) {}

    function invariant_with(uint256) external view returns (bool) {
        return owed == 0;
    }
}

contract Unlucky {
    uint256 stored;

    function put(uint64 number) external {
        stored = uint256(number) * 3 + 5;
    }

    function echidna_lucky() external view returns (bool) {
        require(stored != 2_962_962_968);
        return true;
    }
}

contract UnluckyProxy {
    address immutable implementation = address(new Unlucky());

    fallback(bytes calldata input) external returns (bytes memory) {
        (bool succeeded, bytes memory output) = implementation.delegatecall(input);
        require(succeeded);
        return output;
    }
}

/// No call has a branch, and the count is too large for its values to be new, so only the invariant shows progress.
contract Climbing {
    uint256 height = 1000;

    function climb() external {
        unchecked {
            height += 1;
        }
    }

    function invariant_low() external view {
        assert(height < 1040);
    }
}
