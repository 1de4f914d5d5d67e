//! Sungari's outputs.
