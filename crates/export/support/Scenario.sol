// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity >=0.8.13;

/// The cheat codes that these tests use, so that they need no forge-std.
interface Cheats {
    function chainId(uint256 id) external;
    function contains(string calldata text, string calldata part) external returns (bool);
    function deal(address account, uint256 balance) external;
    function etch(address account, bytes calldata code) external;
    function getCode(string calldata name) external view returns (bytes memory);
    function parseBytes(string calldata digits) external pure returns (bytes memory);
    function parseJsonString(string calldata json, string calldata key) external pure returns (string memory);
    function prank(address sender, address origin) external;
    function readFile(string calldata path) external view returns (string memory);
    function revertToState(uint256 snapshot) external returns (bool);
    function roll(uint256 number) external;
    function setNonceUnsafe(address account, uint64 nonce) external;
    function snapshotState() external returns (uint256);
    function store(address account, bytes32 slot, bytes32 value) external;
    function toString(bytes calldata data) external pure returns (string memory);
    function warp(uint256 time) external;
}

/// Makes calls as a page's user made them, and tells how they ended.
abstract contract Scenario {
    enum Outcome {
        Succeeded,
        Reverted,
        Panicked
    }

    Cheats internal constant vm = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));
    bytes4 private constant PANIC_SELECTOR = 0x4e487b71;
    uint256 private constant GAS_OF_A_CALL = 30_000_000;

    function inBlock(uint256 number, uint256 time) internal {
        vm.roll(number);
        vm.warp(time);
    }

    function send(address from, address to, uint256 value, bytes memory data) internal returns (Outcome) {
        vm.prank(from, from);
        uint256 gas = gasleft();
        (bool succeeded, bytes memory reason) = to.call{value: value, gas: GAS_OF_A_CALL}(data);
        if (succeeded) return Outcome.Succeeded;
        // Old compilers fail an assert with the INVALID opcode, which uses up all gas.
        bool hasPanicked = bytes4(reason) == PANIC_SELECTOR || gas - gasleft() > GAS_OF_A_CALL / 2;
        return hasPanicked ? Outcome.Panicked : Outcome.Reverted;
    }

    /// Like `send`, for a read or an estimate, which leaves the chain as it was.
    function tryOut(address from, address to, uint256 value, bytes memory data) internal returns (Outcome outcome) {
        uint256 snapshot = vm.snapshotState();
        outcome = send(from, to, value, data);
        vm.revertToState(snapshot);
    }

    /// The sender and the nonce decide the address.
    function deploy(address from, uint64 nonce, uint256 value, bytes memory code) internal returns (Outcome) {
        vm.setNonceUnsafe(from, nonce);
        vm.prank(from, from);
        address created;
        bytes4 reason;
        assembly ("memory-safe") {
            created := create(value, add(code, 32), mload(code))
            if eq(returndatasize(), 36) {
                returndatacopy(0, 0, 36)
                reason := and(mload(0), shl(224, 0xffffffff))
            }
        }
        return created != address(0) ? Outcome.Succeeded : reason == PANIC_SELECTOR ? Outcome.Panicked : Outcome.Reverted;
    }

    /// Runs a constructor at a given address, as the code of that address, and leaves there what it returns.
    function place(address from, address to, uint256 value, bytes memory code) internal returns (Outcome) {
        vm.etch(to, code);
        vm.setNonceUnsafe(to, 1);
        vm.deal(from, from.balance + value);
        vm.prank(from, from);
        (bool succeeded, bytes memory runtime) = to.call{value: value}("");
        if (!succeeded) return Outcome.Reverted;
        vm.etch(to, runtime);
        return Outcome.Succeeded;
    }

    /// Whether an invariant neither reverts nor returns false.
    function holds(address to, bytes memory data) internal view returns (bool) {
        (bool succeeded, bytes memory answer) = to.staticcall(data);
        return succeeded && (answer.length != 32 || bytes32(answer) != 0);
    }

    /// A contract's creation code as hex digits, from the file that the project's compiler writes.
    function artifact(string memory path, string memory key) internal view returns (string memory) {
        return vm.parseJsonString(vm.readFile(path), key);
    }

    function expect(Outcome expected, Outcome outcome, string memory what) internal pure {
        string[3] memory words = [" succeeded", " reverted", " panicked"];
        require(outcome == expected, string.concat(what, words[uint256(outcome)]));
    }
}
