//! Sungari's main loop: workers, budget and corpus.
