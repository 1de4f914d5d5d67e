use alloy_primitives::Address;

use crate::{Action, Target};

/// What holds after a finding's steps once its bug is fixed, where its kind and its call do not tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Claim {
    /// If the call is sent, this word of its arguments, or else its value, is the field's number in these decimals.
    Amount {
        field: Target,
        word: Option<usize>,
        decimals: usize,
    },
    /// This word of the call's arguments is a real limit.
    Bounded {
        word: usize,
    },
    /// The last click sends the call so many times.
    SentTimes(usize),
    NotFrom(Address),
    /// The call's arguments do not name this account.
    NotFor(Address),
    NeverAsksForChain(u64),
    NeverSays(String),
    /// The page says something besides these lines.
    SaysMoreThan(Vec<String>),
    /// A line like this one shows only if it does after these further actions too.
    AlsoShown {
        line: String,
        after: Vec<Action>,
    },
    /// These further actions, as far as their controls are there, make the page try a transaction.
    CanRetry(Vec<Action>),
    /// This JavaScript expression is truthy in the page.
    Holds(String),
}
