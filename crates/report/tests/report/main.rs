//! The outputs, through the public API, from real compilers and real traces.

mod ci;
mod corpus;
mod coverage;
mod findings;
mod merge;
mod outputs;
mod page_source;
mod session;
#[path = "../../../artifacts/tests/artifacts/solc.rs"]
mod solc;
mod stacks;
mod storage;
