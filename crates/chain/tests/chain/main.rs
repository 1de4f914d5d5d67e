//! The chain and its tracer, through their public API.
