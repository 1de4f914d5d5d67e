//! One page, wallet and chain as one thing.
