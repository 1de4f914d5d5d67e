//! Chooses actions. All strategies share one machinery: the survey of the page, its recipes and the ledger of coverage.

mod critic;
mod explain;
mod explorer;
mod guided;
mod ledger;
mod meter;
mod page;
mod paper;
mod random;
mod recall;
mod recipes;
mod search;
mod survey;

pub use critic::Critic;
pub use search::{FirstStep, Hints, Results, Search, Settings, Strategy};
