//! Stacks and decoded calls. They are tested here, where contracts can run.

use alloy_primitives::{Address, Bytes, U256, hex};
use sungari_artifacts::Artifacts;
use sungari_model::{Call, Outcome};

use crate::session::{DEPLOYER, STRANGER, Session};
use crate::solc::Build;

const TEXT: &str = include_str!("../../../artifacts/tests/contracts/Vault.sol");
pub const VAULT: &[(&str, &str)] = &[("src/Vault.sol", TEXT)];

const POOL: &str = r#"pragma solidity ^0.8.0;
contract Pool {
    struct Order { address to; uint8[] sizes; }
    error TooLow(uint256 least, string);
    function swap(bool sell, Order calldata order) external payable { revert TooLow(5, "a\nb"); }
    function count(uint256 parts) external pure returns (uint256) { return 1 / parts; }
}
contract Proxy {
    address immutable pool = address(new Pool());
    fallback() external payable {
        (bool ok, bytes memory data) = pool.delegatecall(msg.data);
        if (!ok) assembly { revert(add(data, 32), mload(data)) }
    }
}"#;

#[test]
fn a_stack_names_the_lines_that_led_to_the_failure() {
    let mut wrong = Vec::new();
    for build in Build::ALL {
        let artifacts = build.artifacts(VAULT);
        let checks_arithmetic = !matches!(build, Build::Old | Build::OldOptimised);
        let cases: [(&str, &[u64], &[&str]); _] = [
            ("take", &[9, 0], if checks_arithmetic { &["first"] } else { &[] }),
            ("take", &[0, 9], if checks_arithmetic { &["second"] } else { &[] }),
            ("split", &[0, 1], &["ratio", "split-first"]),
            ("split", &[1, 0], &["ratio", "split-second"]),
            ("split", &[1, 1], &[]),
            ("check", &[9, 0], &["check-first"]),
            ("check", &[0, 9], &["check-second"]),
            ("halve", &[0], &["halve"]),
            ("cut", &[0], &["cut"]),
            ("guarded", &[1], &["above", "guarded"]),
            ("pay", &[0], &["share", "pay"]),
            ("again", &[0], &["share", "pay", "again"]),
            ("attempt", &[0], &["attempt"]),
            ("count", &[900, 0], &["count"]),
            ("slots", &[0], &["uint256[] public slots;"]),
        ];
        for (function, arguments, expected) in cases {
            // Through the IR, the source map says nothing of some of the lines that these need.
            if build == Build::ViaIr && ["guarded", "pay", "again", "attempt"].contains(&function) {
                continue;
            }
            let mut session = Session::deploy(&artifacts, "Vault");
            let trace = session.call(STRANGER, function, arguments);
            let stack = artifacts.stack(&trace, &|id| session.code(id));
            let tags: Vec<&str> = stack.iter().filter_map(|frame| frame.text.rsplit('@').next()).collect();
            if tags != expected {
                wrong.push(format!("{build:?} {function}{arguments:?}: {tags:?}"));
            }
            for frame in &stack {
                assert_eq!(TEXT.lines().nth(frame.line - 1).unwrap().trim(), frame.text);
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_call_is_followed_through_a_proxy() {
    let artifacts = Build::Optimised.artifacts(&[("src/Pool.sol", POOL)]);
    let mut session = Session::deploy(&artifacts, "Proxy");
    let selector = |name| artifacts.contract("Pool").unwrap().abi.function(name).unwrap()[0].selector();
    let data = |name, words: &[u64]| {
        let words = words.iter().flat_map(|word| U256::from(*word).to_be_bytes::<32>());
        selector(name).into_iter().chain(words).collect::<Bytes>()
    };
    let call = Call { from: Address::ZERO, to: Some(DEPLOYER.create(0)), ..Call::default() };
    let mut swap = session.send(&Call { data: data("swap", &[1, 64, 1, 64, 2, 7, 8]), ..call.clone() });
    let count = session.send(&Call { data: data("count", &[0]), ..call });
    swap.call.value = U256::from(1_500_000_000_000_000_000_u64);
    let code = |id| session.code(id);

    assert_eq!(
        artifacts.describe_call(&swap, &code),
        "Pool.swap(sell: true, order: (to: 0x0000…0001, sizes: [7, 8])) from 0x0000…0000 with 1.5 ether"
    );
    assert_eq!(artifacts.describe_outcome(&swap.outcome), r#"reverted with TooLow(least: 5, "a\nb")"#);
    assert_eq!(artifacts.describe_outcome(&count.outcome), "panicked: division or modulo by zero (0x12)");
    let stack: Vec<_> = artifacts.stack(&count, &code).into_iter().map(|frame| (frame.function, frame.line)).collect();
    assert_eq!(stack, [("Pool.count".to_owned(), 6), ("Proxy.fallback".to_owned(), 11)]);

    let none = Artifacts::default();
    assert_eq!(none.stack(&count, &code), []);
    assert!(none.describe_call(&count, &code).contains(&format!("with the data {}", count.call.data)));
    assert!(none.describe_outcome(&swap.outcome).starts_with("reverted with the data 0x"));
}

#[test]
fn a_reason_is_decoded_unless_it_is_malformed() {
    let artifacts = Build::Old.artifacts(VAULT);
    let outcome = Session::deploy(&artifacts, "Vault").call(STRANGER, "guarded", &[1]).outcome;
    assert_eq!(artifacts.describe_outcome(&outcome), r#"reverted with "too little""#);
    let cut_short = Outcome::Revert(hex!("08c379a000").into());
    assert_eq!(artifacts.describe_outcome(&cut_short), "reverted with the data 0x08c379a000");
}
