//! The real binary, with a real browser. Budgets are counts of actions, so that a busy machine changes no result.

mod back_ends;
mod boundaries;
mod clients;
mod demo;
mod differential;
mod failures;
mod findings;
mod forks;
mod hints;
mod hurdles;
mod processes;
mod support;
mod toolchains;
mod workers;
