//! The planner, through its public API, on compiled contracts. Budgets count calls, so no result depends on the clock.

mod budgets;
mod domains;
mod faults;
mod layout;
mod plans;
mod puzzle;
mod rig;
mod secrets;
#[expect(dead_code, reason = "the other crates' tests use the rest")]
#[path = "../../../artifacts/tests/artifacts/solc.rs"]
mod solc;
