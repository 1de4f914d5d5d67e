//! What the page can send: for each control that calls a contract, how its fields become the call.

mod book;
mod compile;
mod hashes;
mod infer;
mod recipe;
mod source;

pub use book::Book;
pub use recipe::{Recipe, Sample, Slot};
pub use source::Source;

#[cfg(test)]
mod tests;
