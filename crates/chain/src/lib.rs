//! Sungari's embedded chain and its tracer.
