//! The page as a place: its fields and forms, a map of its views, and how to get about in it.

mod atlas;
mod drive;
mod entry;
mod field;
mod form;
pub mod number;
pub mod values;

pub use atlas::{Atlas, FarField, Key, Verdict};
pub use drive::{Effort, Submission};
pub use field::{Field, Menu};
pub use form::{Form, Spot, Step, closeness, route};
