//! The real binary, with a real browser. Budgets are counts of actions, so that a busy machine changes no result.

mod boundaries;
mod demo;
mod failures;
mod findings;
mod hints;
mod processes;
mod support;
mod workers;
