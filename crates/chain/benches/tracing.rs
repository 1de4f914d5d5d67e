//! The price of tracing: the same calls on plain revm and in the simulator, in calls per second of CPU time.

#[path = "../tests/chain/token/mod.rs"]
mod token;

use std::hint::black_box;

use alloy_primitives::{Address, U256};
use revm::context::TxEnv;
use revm::database::InMemoryDB;
use revm::primitives::hardfork::SpecId;
use revm::state::{AccountInfo, Bytecode};
use revm::{Context, ExecuteEvm, MainBuilder, MainContext};
use rustix::time::{ClockId, clock_gettime};
use sungari_chain::{Chain, Hardfork, Setting, Settings, Simulator};
use sungari_model::Call;

const SENDER: Address = Address::repeat_byte(0xa1);
const TOKEN: Address = Address::repeat_byte(0x70);
const ROUNDS: usize = 7;
const SECONDS_A_ROUND: f64 = 0.05;

fn main() {
    let transfer = token::calldata("transfer(address,uint256)", &[U256::from(0xb0b), U256::from(5)]);
    let primes = token::calldata("primesBelow(uint256)", &[U256::from(500)]);
    println!(
        "{:<28}{:>9}{:>12}{:>12}{:>7}{:>12}",
        "calls a CPU second", "gas", "plain", "traced", "ratio", "committed"
    );
    for (task, data) in [("transfer", transfer), ("primes", primes)] {
        for (compiler, build) in token::BUILDS {
            let call = Call { from: SENDER, to: Some(TOKEN), value: U256::ZERO, data: data.clone() };
            compare(&format!("{task}, {compiler}"), build, &call);
        }
    }
}

fn compare(name: &str, build: &str, call: &Call) {
    let mut chain = Chain::new(Settings { chain_id: 1, hardfork: Hardfork::Prague, genesis_time: 0 });
    let deployment = chain.deploy_at(TOKEN, SENDER, U256::ZERO, token::creation_code(build, 1000)).unwrap();
    let state = chain.state();
    let mut simulator = Simulator::new(state);
    let setting = Setting { time: 1, block_number: 1, signer: None };

    let mut database = InMemoryDB::default();
    let code = Bytecode::new_legacy(state.code(TOKEN).unwrap().bytes.clone());
    database.insert_account_info(TOKEN, AccountInfo::default().with_code(code));
    for write in &deployment.writes {
        database.insert_account_storage(TOKEN, write.slot, write.value).unwrap();
    }
    let mut context = Context::mainnet().with_db(database);
    context.cfg.set_spec_and_mainnet_gas_params(SpecId::PRAGUE);
    let mut evm = context.build_mainnet();
    let transaction = TxEnv {
        caller: SENDER,
        kind: TOKEN.into(),
        data: call.data.clone(),
        gas_limit: 10_000_000,
        ..TxEnv::default()
    };

    let trace = simulator.run(state, call, setting).trace;
    let gas = evm.transact(transaction.clone()).unwrap().result.tx_gas_used();
    assert!(trace.succeeded() && trace.gas_used == gas, "the two must do the same work");

    // Taking turns and keeping the best round evens out what else the machine is doing.
    let [mut plain, mut traced, mut committed] = [0f64; 3];
    for _ in 0..ROUNDS {
        plain = plain.max(rate(|| evm.transact(transaction.clone())));
        traced = traced.max(rate(|| simulator.run(state, call, setting)));
        committed = committed.max(rate(|| simulator.run(state, call, setting).commit(state)));
    }
    println!("{name:<28}{gas:>9}{plain:>12.0}{traced:>12.0}{:>7.2}{committed:>12.0}", plain / traced);
}

fn rate<T>(mut call: impl FnMut() -> T) -> f64 {
    const BATCH: u32 = 50;
    let start = cpu_seconds();
    let mut calls = 0;
    while cpu_seconds() - start < SECONDS_A_ROUND {
        (0..BATCH).for_each(|_| drop(black_box(call())));
        calls += BATCH;
    }
    f64::from(calls) / (cpu_seconds() - start)
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
