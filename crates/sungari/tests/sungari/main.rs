//! The real binary, with a real browser. Budgets are counts of actions, so that a busy machine changes no result.

mod back_ends;
mod boundaries;
mod clients;
mod demo;
mod dev_servers;
mod differential;
mod exports;
mod failures;
mod findings;
mod forks;
mod gates;
mod hints;
mod html;
mod hurdles;
mod inputs;
mod processes;
mod resuming;
mod support;
mod toolchains;
mod unruly;
mod workers;
