//! Compiler output for Sungari: ABIs, code matching and source maps.
