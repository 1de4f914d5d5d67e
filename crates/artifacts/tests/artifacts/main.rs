//! Loading and matching, through the public API.
