//! Sungari's search strategies.
