//! Judges a DApp without a specification.
//!
//! The rules in `passive` look at every observation. The experiments in `probes` play one transaction several times
//! with one thing changed, and compare the page with itself. What either sees is only a suspicion: it becomes a
//! finding when it shows again from a fresh start, and is then shrunk.

mod agenda;
mod calls;
mod confirm;
mod film;
mod judge;
mod lab;
mod oracles;
mod passive;
mod probes;
mod shrink;
mod subject;
mod symptom;
mod text;

pub use judge::{PageInvariant, Settings};
pub use oracles::Oracles;
