use std::convert::Infallible;

use alloy_primitives::U256;
use revm::context::result::{EVMError, InvalidTransaction};

/// Why the chain would not start a transaction or a call. One that starts and then fails is an outcome instead.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the nonce is {given}, but the sender is already at {expected}")]
    NonceTooLow { given: u64, expected: u64 },
    #[error("the nonce is {given}, but the sender is only at {expected}")]
    NonceTooHigh { given: u64, expected: u64 },
    #[error("the sender needs {needed} wei and has {balance}")]
    InsufficientFunds { needed: U256, balance: U256 },
    #[error("the fee cap is below the block's base fee")]
    FeeBelowBaseFee,
    #[error("the priority fee is above the fee cap")]
    TipAboveFeeCap,
    #[error("the gas limit is {given}, but it takes {needed} to start")]
    IntrinsicGasTooLow { given: u64, needed: u64 },
    /// More than [`Hardfork::gas_cap`](crate::Hardfork::gas_cap).
    #[error("the gas limit is above what one transaction may use")]
    GasLimitTooHigh,
    #[error("the transaction is for another chain")]
    WrongChain,
    /// A blob transaction, or a type that is newer than the hardfork.
    #[error("the chain does not take this type of transaction")]
    UnsupportedType,
    #[error("the chain already holds this transaction")]
    AlreadyKnown,
    #[error("there is no such block")]
    UnknownBlock,
    #[error("{0}")]
    Other(String),
}

impl Refusal {
    pub(crate) fn from_revm(error: EVMError<Infallible>) -> Self {
        use InvalidTransaction::*;

        let EVMError::Transaction(invalid) = error else { return Self::Other(error.to_string()) };
        match invalid {
            NonceTooLow { tx, state } => Self::NonceTooLow { given: tx, expected: state },
            NonceTooHigh { tx, state } => Self::NonceTooHigh { given: tx, expected: state },
            LackOfFundForMaxFee { fee, balance } => Self::InsufficientFunds { needed: *fee, balance: *balance },
            GasPriceLessThanBasefee => Self::FeeBelowBaseFee,
            PriorityFeeGreaterThanMaxFee => Self::TipAboveFeeCap,
            CallGasCostMoreThanGasLimit { initial_gas: needed, gas_limit: given }
            | GasFloorMoreThanGasLimit { gas_floor: needed, gas_limit: given } => {
                Self::IntrinsicGasTooLow { given, needed }
            }
            CallerGasLimitMoreThanBlock | TxGasLimitGreaterThanCap { .. } => Self::GasLimitTooHigh,
            InvalidChainId | MissingChainId => Self::WrongChain,
            Eip7702NotSupported => Self::UnsupportedType,
            other => Self::Other(other.to_string()),
        }
    }
}
