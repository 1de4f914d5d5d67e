//! What the page can send: for each control that calls a contract, how its fields become the call.

mod book;
mod compile;
mod infer;
mod recipe;
mod source;

pub use book::Book;
pub use recipe::{Recipe, Sample};
pub use source::Source;
