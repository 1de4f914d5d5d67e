// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity 0.8.28;

/// Has the interface of Multicall3. The revert reasons are part of it, since callers match on them.
contract Multicall {
    struct Call {
        address target;
        bytes data;
    }

    struct OptionalCall {
        address target;
        bool mayFail;
        bytes data;
    }

    struct PaidCall {
        address target;
        bool mayFail;
        uint256 value;
        bytes data;
    }

    struct Answer {
        bool succeeded;
        bytes data;
    }

    function aggregate3(OptionalCall[] calldata calls) external payable returns (Answer[] memory answers) {
        answers = new Answer[](calls.length);
        for (uint256 i; i < calls.length; i++) {
            answers[i] = ask(calls[i].target, 0, calls[i].data, calls[i].mayFail);
        }
    }

    function aggregate3Value(PaidCall[] calldata calls) external payable returns (Answer[] memory answers) {
        answers = new Answer[](calls.length);
        uint256 total;
        for (uint256 i; i < calls.length; i++) {
            total += calls[i].value;
            answers[i] = ask(calls[i].target, calls[i].value, calls[i].data, calls[i].mayFail);
        }
        require(total == msg.value, "Multicall3: value mismatch");
    }

    function tryAggregate(bool mustSucceed, Call[] calldata calls) public payable returns (Answer[] memory answers) {
        answers = new Answer[](calls.length);
        for (uint256 i; i < calls.length; i++) {
            answers[i] = ask(calls[i].target, 0, calls[i].data, !mustSucceed);
        }
    }

    function aggregate(Call[] calldata calls) external payable returns (uint256, bytes[] memory outputs) {
        outputs = new bytes[](calls.length);
        for (uint256 i; i < calls.length; i++) {
            outputs[i] = ask(calls[i].target, 0, calls[i].data, false).data;
        }
        return (block.number, outputs);
    }

    function tryBlockAndAggregate(bool mustSucceed, Call[] calldata calls)
        public
        payable
        returns (uint256, bytes32, Answer[] memory)
    {
        return (block.number, blockhash(block.number), tryAggregate(mustSucceed, calls));
    }

    function blockAndAggregate(Call[] calldata calls) external payable returns (uint256, bytes32, Answer[] memory) {
        return tryBlockAndAggregate(true, calls);
    }

    function getEthBalance(address account) external view returns (uint256) {
        return account.balance;
    }

    function getChainId() external view returns (uint256) {
        return block.chainid;
    }

    function getBasefee() external view returns (uint256) {
        return block.basefee;
    }

    function getBlockNumber() external view returns (uint256) {
        return block.number;
    }

    function getBlockHash(uint256 number) external view returns (bytes32) {
        return blockhash(number);
    }

    function getLastBlockHash() external view returns (bytes32) {
        return block.number == 0 ? bytes32(0) : blockhash(block.number - 1);
    }

    function getCurrentBlockTimestamp() external view returns (uint256) {
        return block.timestamp;
    }

    function getCurrentBlockGasLimit() external view returns (uint256) {
        return block.gaslimit;
    }

    function getCurrentBlockCoinbase() external view returns (address) {
        return block.coinbase;
    }

    function getCurrentBlockDifficulty() external view returns (uint256) {
        return block.difficulty;
    }

    function ask(address target, uint256 value, bytes calldata data, bool mayFail) private returns (Answer memory) {
        (bool succeeded, bytes memory output) = target.call{value: value}(data);
        require(succeeded || mayFail, "Multicall3: call failed");
        return Answer(succeeded, output);
    }
}
