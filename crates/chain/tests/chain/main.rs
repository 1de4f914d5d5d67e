//! The chain and its tracer, through their public API.

mod assembler;
mod blocks;
mod bounds;
mod branches;
mod compiled;
mod properties;
mod reuse;
mod support;
mod taint;
mod token;
