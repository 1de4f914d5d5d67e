use alloy_consensus::{TxEip1559, TxEip2930, TxEip7702, TxLegacy, TypedTransaction};
use alloy_eips::eip2930::AccessListItem;
use alloy_eips::eip7702::Authorization;
use alloy_primitives::{Address, B256, BloomInput, Bytes, U256};
use sungari_chain::{At, Chain, Hardfork, Query, Refusal, Setting, Settings, Simulator, State, impersonate};
use sungari_model::{Call, Outcome, Trace};

use crate::assembler::assemble;
use crate::support::*;

const STORE: &str = "(sstore 0 (calldataload 4))";

fn returning(expression: &str) -> String {
    format!("(mstore 0 {expression}) (return 0 32)")
}

fn output(trace: &Trace) -> U256 {
    let Outcome::Success(bytes) = &trace.outcome else { panic!("{:?}", trace.outcome) };
    U256::from_be_slice(bytes)
}

fn stored(state: &State) -> u64 {
    state.storage(MAIN, U256::ZERO).to()
}

#[test]
fn a_transaction_gets_a_block_a_receipt_and_a_bill() {
    let mut chain = chain_with("(log1 0 0 77)", "");
    let mined = send(&mut chain, &Call { value: U256::from(9), ..call(&[]) }).mined;

    let (genesis, block) = (chain.block(0).unwrap(), chain.block(1).unwrap());
    assert_eq!(genesis.header.base_fee_per_gas, Some(1_000_000_000));
    assert_eq!(block.header.base_fee_per_gas, Some(875_000_000));
    assert_eq!(block.header.parent_hash, genesis.header.hash_slow());
    assert_eq!(block.header.gas_used, mined.gas_used);
    assert_eq!(chain.block_by_hash(block.hash()).unwrap().transactions[0].hash(), mined.hash());
    assert_eq!(chain.transaction(mined.hash()).unwrap().block_number, 1);

    assert!(mined.receipt.status());
    let topic = B256::with_last_byte(77);
    assert_eq!(mined.receipt.logs()[0].topics(), [topic]);
    assert!(block.header.logs_bloom.contains_input(BloomInput::Raw(topic.as_slice())));
    assert_eq!(mined.effective_gas_price, 875_000_005);
    assert_eq!(chain.state().balance(ALICE), FORTUNE - U256::from(mined.gas_used * 875_000_005 + 9));
    assert_eq!(chain.state().balance(MAIN), U256::from(9));
}

#[test]
fn a_reverted_transaction_is_mined_without_its_effects() {
    let mut chain = chain_with("(sstore 0 1) (log0 0 0) (revert 0 0)", "");
    let sent = send(&mut chain, &call(&[]));
    assert_eq!(sent.trace.outcome, Outcome::Revert(Bytes::new()));
    assert!(!sent.mined.receipt.status() && sent.mined.receipt.logs().is_empty() && sent.trace.writes.is_empty());
    assert_eq!((stored(chain.state()), chain.state().nonce(ALICE)), (0, 1));
}

#[test]
fn refusals_name_their_cause_and_change_nothing() {
    let mut chain = chain_with("", "");
    let plain = Call { data: Bytes::new(), ..call(&[]) };
    let first = unsigned(&chain, &plain);
    chain.send(by_alice(first.clone())).unwrap();
    let good = || unsigned(&chain, &plain);
    let needed = FORTUNE + U256::from(15_000_000u64 * 2_000_000_000);
    let cases = [
        (first, Refusal::AlreadyKnown),
        (TxEip1559 { nonce: 0, gas_limit: 30_000, ..good() }, Refusal::NonceTooLow { given: 0, expected: 1 }),
        (TxEip1559 { nonce: 2, ..good() }, Refusal::NonceTooHigh { given: 2, expected: 1 }),
        (
            TxEip1559 { value: FORTUNE, ..good() },
            Refusal::InsufficientFunds { needed, balance: chain.state().balance(ALICE) },
        ),
        (TxEip1559 { max_fee_per_gas: 5, ..good() }, Refusal::FeeBelowBaseFee),
        (TxEip1559 { max_priority_fee_per_gas: u128::MAX, ..good() }, Refusal::TipAboveFeeCap),
        (TxEip1559 { gas_limit: 20_999, ..good() }, Refusal::IntrinsicGasTooLow { given: 20_999, needed: 21_000 }),
        (TxEip1559 { gas_limit: 30_000_001, ..good() }, Refusal::GasLimitTooHigh),
        (TxEip1559 { chain_id: 1, ..good() }, Refusal::WrongChain),
    ];
    for (transaction, refusal) in cases {
        assert_eq!(chain.send(by_alice(transaction)).unwrap_err(), refusal);
    }
    assert_eq!((chain.block_number(), chain.state().step()), (1, 1));
}

#[test]
fn older_types_of_transaction_are_mined() {
    let mut chain = chain_with(STORE, "");
    let (gas_price, gas_limit, to) = (1_000_000_000, 100_000, MAIN.into());
    let legacy = TxLegacy { gas_price, gas_limit, to, input: call(&[4]).data, ..TxLegacy::default() };
    let mined = chain.send(impersonate(legacy.into(), ALICE)).unwrap().mined;
    assert_eq!((stored(chain.state()), mined.effective_gas_price), (4, gas_price));

    let access_list = vec![AccessListItem { address: BOB, storage_keys: vec![] }].into();
    let (chain_id, to) = (SETTINGS.chain_id, BOB.into());
    let listed = TxEip2930 { chain_id, nonce: 1, gas_price, gas_limit, to, access_list, ..TxEip2930::default() };
    assert_eq!(chain.send(impersonate(listed.into(), ALICE)).unwrap().mined.gas_used, 21_000 + 2400);
}

#[test]
fn a_delegated_account_runs_the_code_of_its_target() {
    let mut chain = chain_with(STORE, "");
    // Almost any signature is that of some account.
    let stand_in = *by_alice(TxEip1559::default()).signature();
    let signed = (0..).map(|offset| {
        let signature = alloy_primitives::Signature::new(stand_in.r() + U256::from(offset), stand_in.s(), false);
        Authorization { chain_id: U256::ZERO, address: MAIN, nonce: 0 }.into_signed(signature)
    });
    let (authority, authorization) =
        signed.filter_map(|signed| Some((signed.recover_authority().ok()?, signed))).next().unwrap();
    let transaction = TypedTransaction::from(TxEip7702 {
        chain_id: SETTINGS.chain_id,
        gas_limit: 200_000,
        max_fee_per_gas: 1_000_000_000,
        to: authority,
        authorization_list: vec![authorization],
        input: call(&[6]).data,
        ..TxEip7702::default()
    });
    chain.send(impersonate(transaction.clone(), ALICE)).unwrap();
    assert_eq!(chain.state().storage(authority, U256::ZERO), U256::from(6));

    let trace = send(&mut chain, &Call { to: Some(authority), ..call(&[8]) }).trace;
    assert_eq!(chain.state().storage(authority, U256::ZERO), U256::from(8));
    assert_eq!(trace.frames[0].code, Some(chain.state().code(MAIN).unwrap().id));

    let mut older = Chain::new(Settings { hardfork: Hardfork::Cancun, ..SETTINGS });
    assert_eq!(older.send(impersonate(transaction, ALICE)).unwrap_err(), Refusal::UnsupportedType);
}

#[test]
fn impersonated_senders_get_different_hashes() {
    let transaction = TypedTransaction::from(TxEip1559::default());
    assert_ne!(impersonate(transaction.clone(), ALICE).tx_hash(), impersonate(transaction, BOB).tx_hash());
}

#[test]
fn a_snapshot_keeps_state_blocks_and_time() {
    let mut chain = chain_with(STORE, "");
    send(&mut chain, &call(&[1]));
    chain.set_time(1500);
    let mut snapshot = chain.clone();

    chain.set_time(9000);
    let later = send(&mut chain, &call(&[2])).mined;
    chain.set_time(10);
    assert_eq!((stored(chain.state()), chain.block_number(), chain.time()), (2, 2, 9000));
    assert_eq!((stored(snapshot.state()), snapshot.block_number(), snapshot.time()), (1, 1, 1500));
    assert!(snapshot.transaction(later.hash()).is_none());

    snapshot.set_time(9000);
    send(&mut snapshot, &call(&[2]));
    assert_eq!(snapshot.head().hash(), chain.head().hash());
}

#[test]
fn a_query_sees_the_state_time_and_number_of_its_block() {
    let mut chain = chain_with(&returning("(add (add timestamp number) (sload 0))"), "");
    chain.set_time(3000);
    chain.mine(1);
    chain.set_storage(MAIN, U256::ZERO, U256::from(50));
    chain.set_time(7000);

    let seen = |at| chain.call(&call(&[]).into(), at).map(|trace| output(&trace).to::<u64>());
    assert_eq!([At::Block(0), At::Block(1), At::Next].map(seen), [Ok(1000), Ok(3051), Ok(7052)]);
    assert_eq!(seen(At::Block(2)), Err(Refusal::UnknownBlock));
}

#[test]
fn contracts_see_the_hashes_and_randomness_of_the_headers() {
    let mut chain = chain_with(&returning("(xor (blockhash 1) difficulty)"), "");
    chain.mine(6);
    let foreseen = output(&simulate(&chain, &call(&[])));
    let trace = send(&mut chain, &call(&[])).trace;
    assert_eq!(B256::from(output(&trace)), chain.block(1).unwrap().hash() ^ chain.head().header.mix_hash);
    assert_eq!(output(&trace), foreseen);
}

#[test]
fn a_long_run_of_empty_blocks_is_cheap() {
    let mut chain = chain_with(&returning("number"), "");
    chain.mine(1_000_000_000);
    assert_eq!(chain.block_number(), 1_000_000_000);
    assert!(chain.blocks(0..=u64::MAX).count() < 1000);
    assert_eq!(chain.block(500_000).unwrap().header.number, 500_000);
    assert_eq!(output(&chain.call(&call(&[]).into(), At::Block(500_000)).unwrap()), U256::from(500_000));
    for block in chain.blocks(1..=u64::MAX) {
        assert_eq!(block.header.parent_hash, chain.block(block.header.number - 1).unwrap().hash());
    }
}

#[test]
fn an_estimate_is_the_least_gas_that_works() {
    let forward = "(jumpi @done (call gas 0xbb 0 0 0 0 0)) (revert 0 0) done:";
    let greedy = "(jumpi @done (gt gas 1000000)) (revert 0 0) done:";
    for main in ["", STORE, "(sstore 0 1) (sstore 0 0)", forward, greedy] {
        let chain = chain_with(main, "(sstore 0 1) (sstore 1 1)");
        let gas = chain.estimate(&call(&[1]).into(), At::Next).unwrap().gas.unwrap();
        let works = |gas_limit| {
            let transaction = by_alice(TxEip1559 { gas_limit, ..unsigned(&chain, &call(&[1])) });
            chain.clone().send(transaction).is_ok_and(|sent| sent.trace.succeeded())
        };
        assert!(works(gas) && !works(gas - 1), "{main}");
    }

    let doomed = chain_with("invalid", "").estimate(&Query::from(call(&[])), At::Next).unwrap();
    assert_eq!((doomed.gas, &doomed.trace.outcome), (None, &Outcome::Invalid));
}

#[test]
fn code_has_no_size_limit() {
    let mut chain = chain_with("", "");
    let data = [&assemble("(return 0 30000)")[..], &[0; 60_000]].concat().into();
    let address = send(&mut chain, &Call { to: None, data, ..call(&[]) }).mined.contract_address.unwrap();
    assert_eq!(chain.state().code(address).unwrap().bytes.len(), 30_000);
    assert_eq!(chain.state().contracts(), [address]);
}

#[test]
fn a_constructor_runs_at_a_chosen_address() {
    let mut chain = chain_with("invalid", "");
    chain.set_storage(MAIN, U256::ONE, U256::ONE);
    assert!(!chain.deploy_at(MAIN, ALICE, U256::ZERO, assemble("(revert 0 0)")).unwrap().succeeded());
    assert_eq!(chain.state().storage(MAIN, U256::ONE), U256::ONE);

    chain.deploy_at(MAIN, ALICE, U256::ZERO, assemble("(sstore 0 address) (return 0 3)")).unwrap();
    let state = chain.state();
    assert_eq!((stored(state), state.storage(MAIN, U256::ONE)), (0xaa, U256::ZERO));
    assert_eq!((state.code(MAIN).unwrap().bytes.len(), state.nonce(ALICE), chain.block_number()), (3, 0, 0));
}

#[test]
fn a_simulation_changes_a_state_only_when_committed() {
    let start = chain_with(STORE, "").state().clone();
    let mut simulator = Simulator::new(&start);
    let (_, next) = simulator.run(&start, &Call { value: U256::from(3), ..call(&[5]) }, SETTING).commit(&start);
    assert_eq!((stored(&start), start.step()), (0, 0));
    assert_eq!((stored(&next), next.step(), next.time(), next.block_number()), (5, 1, 2000, 7));
    assert_eq!(next.balance(ALICE), FORTUNE - U256::from(3));

    let too_dear = simulator.run(&next, &Call { value: FORTUNE, ..call(&[6]) }, SETTING);
    assert!(matches!(too_dear.trace.outcome, Outcome::Failure(_)));
    assert_eq!(simulator.run(&next, &call(&[7]), SETTING).trace.writes.len(), 1);
}

#[test]
fn a_signer_overrides_ecrecover() {
    let chain = chain_with("(staticcall gas 1 0 128 0 32) (return 0 32)", "");
    let mut simulator = Simulator::new(chain.state());
    let recovered = [Some(BOB), None].map(|signer| {
        let trace = simulator.run(chain.state(), &call(&[]), Setting { signer, ..SETTING }).trace;
        Address::from_word(output(&trace).into())
    });
    assert_eq!(recovered, [BOB, Address::ZERO]);
}

#[test]
fn an_unknown_hardfork_lists_the_known_ones() {
    assert_eq!("Cancun".parse(), Ok(Hardfork::Cancun));
    let error = "rome".parse::<Hardfork>().unwrap_err().to_string();
    assert_eq!(error, "unknown hardfork \"rome\"; use one of london, paris, shanghai, cancun, prague, osaka");
}
