//! Generated programs.

use alloy_primitives::{Bytes, U256};
use fastrand::Rng;
use revm::bytecode::opcode::OpCode;
use revm::context::TxEnv;
use revm::database::InMemoryDB;
use revm::primitives::hardfork::SpecId;
use revm::state::{AccountInfo, Bytecode};
use revm::{Context, ExecuteEvm, MainBuilder, MainContext};
use sungari_chain::{Setting, Simulator, State};
use sungari_model::{Call, Input, Taint, Trace};

use crate::support::*;

const INPUTS: [Input; 7] =
    [Input::Sender, Input::Value, Input::Time, Input::BlockNumber, Input::Word(0), Input::Word(1), Input::Word(2)];

/// Each program runs twice, so that the second call reads what the first one stored.
#[test]
fn an_input_that_does_not_taint_an_operand_cannot_change_it() {
    let (mut changed, mut spared) = (0, 0);
    for seed in 0..150 {
        let mut generator = Generator { rng: Rng::with_seed(seed), labels: 0 };
        let (main, other) = (generator.program(true), generator.program(false));
        let mut chain = chain_with(&main, &other);
        chain.set_balance(MAIN, FORTUNE);
        let state = chain.state().clone();
        let mut simulator = Simulator::new(&state);
        let usual = second_trace(&mut simulator, &state, None);
        assert!(usual.succeeded(), "seed {seed}: {:?}", usual.outcome);

        for change in INPUTS.into_iter().flat_map(|input| [(0, input), (1, input)]) {
            let varied = second_trace(&mut simulator, &state, Some(change));
            assert_eq!(usual.branches.len(), varied.branches.len(), "seed {seed}");
            let reaches = |taint: Taint| match change {
                (1, input) => taint.contains(input),
                _ => usual.earlier_inputs(taint).any(|earlier| earlier == change),
            };
            for (before, after) in usual.branches.iter().zip(&varied.branches) {
                let (a, b) = (before.comparison, after.comparison);
                for (is_same, taint) in [(a.left == b.left, a.left_taint), (a.right == b.right, a.right_taint)] {
                    assert!(is_same || reaches(taint), "seed {seed}: {change:?} changed {before:?} to {after:?}");
                    changed += usize::from(!is_same);
                    spared += usize::from(!taint.is_empty() && !reaches(taint));
                }
            }
        }
    }
    assert!(changed > 1000 && spared > 1000, "{changed} changed, {spared} spared");
}

#[test]
fn tracing_random_code_gives_what_plain_revm_gives() {
    let opcodes: Vec<_> = (0..=255).filter(|&opcode| OpCode::new(opcode).is_some()).collect();
    let mut simulator = Simulator::new(chain_with("", "").state());
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let mut code = Vec::new();
        for _ in 0..rng.usize(1..20) {
            for _ in 0..rng.usize(..8) {
                // Small numbers, the largest number, and tainted ones.
                let pushes: [&[u8]; 6] = [&[0x60, rng.u8(..)], &[0x5f], &[0x5f, 0x19], &[0x34], &[0x42], &[0x43]];
                code.extend(pushes[rng.usize(..pushes.len())]);
            }
            // The plain EVM is not given the same hashes and block constants.
            code.extend(rng.choice(&opcodes).filter(|opcode| ![0x40, 0x44, 0x45, 0x46, 0x48].contains(*opcode)));
        }
        let code = Bytes::from(code);
        let mut chain = chain_with("", "");
        chain.set_code(MAIN, code.clone());
        let call = call(&[1, 2]);
        let trace = simulator.run(chain.state(), &call, SETTING).trace;

        let mut database = InMemoryDB::default();
        database.insert_account_info(MAIN, AccountInfo::default().with_code(Bytecode::new_legacy(code)));
        database.insert_account_info(ALICE, AccountInfo::from_balance(FORTUNE));
        let mut context = Context::mainnet().with_db(database);
        context.cfg.set_spec_and_mainnet_gas_params(SpecId::PRAGUE);
        (context.block.timestamp, context.block.number) = (U256::from(SETTING.time), U256::from(SETTING.block_number));
        let transaction =
            TxEnv { caller: ALICE, kind: MAIN.into(), data: call.data, gas_limit: 10_000_000, ..TxEnv::default() };
        let plain = context.build_mainnet().transact(transaction).unwrap().result;
        assert_eq!((trace.succeeded(), trace.gas_used), (plain.is_success(), plain.tx_gas_used()), "seed {seed}");
    }
}

fn second_trace(simulator: &mut Simulator, state: &State, change: Option<(u32, Input)>) -> Trace {
    let mut run = |state: &State| {
        let pick = |input, usual: u64| if change == Some((state.step(), input)) { !usual >> 8 } else { usual };
        let words = [0, 1, 2].map(|word| pick(Input::Word(word), 70 + u64::from(word)));
        let from = if pick(Input::Sender, 0) == 0 { ALICE } else { BOB };
        let call = Call { from, value: U256::from(pick(Input::Value, 5)), ..call(&words) };
        let setting =
            Setting { time: pick(Input::Time, 2000), block_number: pick(Input::BlockNumber, 7), signer: None };
        simulator.run(state, &call, setting).commit(state)
    };
    let (_, next) = run(state);
    run(&next).0
}

/// Writes programs whose branches all rejoin at once, so that every run takes the same path. They store only at fixed
/// places, since a store that goes elsewhere changes a word without any data flowing into it.
struct Generator {
    rng: Rng,
    labels: usize,
}

impl Generator {
    fn program(&mut self, may_call: bool) -> String {
        let statements: String = (0..25).map(|_| self.statement(may_call)).collect();
        let end = if may_call || self.rng.bool() { "return" } else { "revert" };
        format!("{statements} ({end} {} 96)", self.offset())
    }

    fn statement(&mut self, may_call: bool) -> String {
        let (a, b, value) = (self.offset(), self.offset(), self.expression(2));
        let (size, slot) = (self.rng.usize(..70), self.rng.usize(..4));
        match self.rng.usize(..if may_call { 14 } else { 11 }) {
            0 | 1 => format!("(mstore {a} {value})"),
            2 => format!("(mstore8 {a} {value})"),
            3 => format!("(sstore {slot} {value})"),
            4 => format!("(tstore {slot} {value})"),
            5 => format!("(mcopy {a} {b} {size})"),
            6 => format!("(calldatacopy {a} {b} {size})"),
            7 => format!("(pop (staticcall gas {} {a} {size} {b} 40))", self.one_of(&["2", "4"])),
            8..=10 => {
                self.labels += 1;
                let (label, operator) = (self.labels, self.one_of(&["lt", "gt", "slt", "eq", "sub", "xor"]));
                format!("(jumpi @l{label} ({operator} (add 0 {value}) (add 0 {}))) l{label}: ", self.expression(2))
            }
            11 => format!("(pop (call gas 0xbb (and 1 callvalue) {a} 100 {b} {size}))"),
            12 => format!("(pop (delegatecall gas 0xbb {a} 100 {b} {size}))"),
            _ => format!("(pop (call gas 0xbb 0 {a} 100 0 0)) (returndatacopy {b} {} {size})", self.rng.usize(..26)),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        let (offset, slot) = (self.offset(), self.rng.usize(..4));
        match self.rng.usize(..if depth == 0 { 9 } else { 15 }) {
            0 => self.one_of(&["0", "1", "8", "224", "(shl 224 1)", "(shl 224 0xffffffff)", "(not 0)"]).to_owned(),
            1 => self.one_of(&["caller", "origin", "callvalue", "timestamp", "number", "selfbalance"]).to_owned(),
            2 => format!("(calldataload {})", self.one_of(&["0", "1", "4", "36", "50", "68"])),
            3 | 4 => format!("(mload {offset})"),
            5 | 6 => format!("(sload {slot})"),
            7 => format!("(tload {slot})"),
            8 => format!("(keccak256 {offset} {})", self.rng.usize(..70)),
            9 => {
                format!("({} (and 3 {}))", self.one_of(&["mload", "sload", "calldataload"]), self.expression(depth - 1))
            }
            10 => format!("({} {})", self.one_of(&["not", "iszero"]), self.expression(depth - 1)),
            _ => {
                let operators =
                    ["add", "mul", "sub", "div", "mod", "and", "or", "xor", "shl", "shr", "sar", "byte", "lt"];
                format!("({} {} {})", self.one_of(&operators), self.expression(depth - 1), self.expression(depth - 1))
            }
        }
    }

    fn offset(&mut self) -> usize {
        self.rng.usize(..160)
    }

    fn one_of(&mut self, words: &[&'static str]) -> &'static str {
        words[self.rng.usize(..words.len())]
    }
}
