//! Scenarios as tests that run without Sungari.
