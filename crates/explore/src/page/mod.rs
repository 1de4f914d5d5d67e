//! The page as a place: its fields and forms, a map of its views, and how to get about in it.

mod atlas;
mod deployments;
mod drive;
mod entry;
mod field;
mod fill;
mod form;
mod menu;
pub mod number;
mod resume;
mod rows;
mod spot;
mod stepper;
pub mod values;
mod wayfinding;

pub use atlas::{Atlas, Key, Verdict};
pub use drive::{AWAIT_POLL, Effort, Submission};
pub use field::Field;
pub use form::{Form, Step};
pub use menu::{Menu, Picking};
pub use rows::Rows;
pub use spot::{Spot, closeness, family, from_path, is_way_out, route};
pub use stepper::Stepper;
