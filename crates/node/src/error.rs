//! Every error's code and wording. Libraries match on the words, so they are geth's and MetaMask's.

use std::fmt::Display;

use alloy_dyn_abi::{DynSolType, DynSolValue};
use alloy_primitives::{Bytes, U256};
use serde_json::{Value, json};
use sungari_chain::Refusal;
use sungari_model::Outcome;

const ERROR_SELECTOR: [u8; 4] = [0x08, 0xc3, 0x79, 0xa0];
const PANIC_SELECTOR: [u8; 4] = [0x4e, 0x48, 0x7b, 0x71];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("parse error")]
    Parse,
    #[error("invalid request")]
    InvalidRequest,
    #[error("the method {0} does not exist/is not available")]
    UnknownMethod(String),
    #[error("notifications not supported")]
    NoNotifications,
    #[error("{0}")]
    InvalidParams(String),
    #[error("chainId does not match the active chain (have={given}, want={active})")]
    WrongChain { given: U256, active: u64 },
    #[error("header not found")]
    UnknownBlock,
    #[error("filter not found")]
    UnknownFilter,
    #[error("unknown account")]
    UnknownAccount,
    #[error("execution reverted{}", revert_reason(.0).map(|reason| format!(": {reason}")).unwrap_or_default())]
    Reverted(Bytes),
    /// A refusal or a halt.
    #[error("{0}")]
    Other(String),
    /// ethers 5 knows a rejection by the words "user denied", not by its code.
    #[error("MetaMask Tx Signature: User denied transaction signature.")]
    Rejected,
    #[error("User rejected the request.")]
    SwitchRefused,
    #[error("replacement transaction underpriced")]
    Underpriced,
    #[error("txpool is full")]
    PoolFull,
    #[error("The requested account and/or method has not been authorized by the user.")]
    Unauthorized,
    #[error("Unrecognized chain ID \"{0:#x}\". Try adding the chain using wallet_addEthereumChain first.")]
    UnknownChain(u64),
    #[error("Unsupported non-optional capability: {0}")]
    UnsupportedCapability(String),
    #[error("Unsupported chain id")]
    BatchForOtherChain,
    #[error("Duplicate ID")]
    DuplicateBatch,
    #[error("Unknown bundle id")]
    UnknownBatch,
    #[error("Bundle too large")]
    BatchTooLarge,
}

impl Error {
    pub fn invalid(reason: impl Display) -> Self {
        Self::InvalidParams(reason.to_string())
    }

    /// Names the parameter or field that could not be read.
    pub fn within(self, place: impl Display) -> Self {
        Self::InvalidParams(format!("{place}: {self}"))
    }

    pub fn to_json(&self) -> Value {
        let mut error = json!({ "code": self.code(), "message": self.to_string() });
        if let Self::Reverted(data) = self {
            error["data"] = json!(data);
        }
        error
    }

    fn code(&self) -> i32 {
        match self {
            Self::Parse => -32700,
            Self::InvalidRequest => -32600,
            Self::UnknownMethod(_) | Self::NoNotifications => -32601,
            Self::InvalidParams(_) | Self::WrongChain { .. } => -32602,
            Self::UnknownBlock => -32001,
            Self::UnknownFilter | Self::UnknownAccount | Self::Underpriced | Self::PoolFull | Self::Other(_) => -32000,
            Self::Reverted(_) => 3,
            Self::Rejected | Self::SwitchRefused => 4001,
            Self::Unauthorized => 4100,
            Self::UnknownChain(_) => 4902,
            Self::UnsupportedCapability(_) => 5700,
            Self::BatchForOtherChain => 5710,
            Self::DuplicateBatch => 5720,
            Self::UnknownBatch => 5730,
            Self::BatchTooLarge => 5740,
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Other(match refusal {
            Refusal::UnknownBlock => return Self::UnknownBlock,
            Refusal::NonceTooLow { given, expected } => {
                format!("nonce too low: next nonce {expected}, tx nonce {given}")
            }
            Refusal::NonceTooHigh { given, expected } => {
                format!("nonce too high: next nonce {expected}, tx nonce {given}")
            }
            Refusal::InsufficientFunds { needed, balance } => {
                format!("insufficient funds for gas * price + value: have {balance} want {needed}")
            }
            Refusal::IntrinsicGasTooLow { given, needed } => {
                format!("intrinsic gas too low: have {given}, want {needed}")
            }
            Refusal::FeeBelowBaseFee => "max fee per gas less than block base fee".into(),
            Refusal::TipAboveFeeCap => "max priority fee per gas higher than max fee per gas".into(),
            Refusal::GasLimitTooHigh => "exceeds block gas limit".into(),
            Refusal::WrongChain => "invalid chain id for signer".into(),
            Refusal::UnsupportedType => "transaction type not supported".into(),
            Refusal::AlreadyKnown => "already known".into(),
            Refusal::Other(reason) => reason,
        })
    }
}

/// What a call returned, or why it did not.
pub fn output(outcome: &Outcome) -> Result<&Bytes> {
    match outcome {
        Outcome::Success(output) => Ok(output),
        Outcome::Revert(data) => Err(Error::Reverted(data.clone())),
        Outcome::OutOfGas => Err(Error::Other("out of gas".into())),
        Outcome::Invalid => Err(Error::Other("invalid opcode: INVALID".into())),
        Outcome::Failure(reason) => Err(Error::Other(reason.clone())),
    }
}

/// The data of a revert that a fate forced. It looks like that of any `require`.
pub fn forced_revert() -> Bytes {
    [&ERROR_SELECTOR[..], &DynSolValue::String("The state has changed".into()).abi_encode()].concat().into()
}

/// Decodes `Error(string)` and `Panic(uint256)`.
fn revert_reason(data: &[u8]) -> Option<String> {
    match data.split_first_chunk()? {
        (&ERROR_SELECTOR, reason) => Some(DynSolType::String.abi_decode(reason).ok()?.as_str()?.into()),
        (&PANIC_SELECTOR, code) => Some(panic_reason(U256::try_from_be_slice(code.get(..32)?)?)),
        _ => None,
    }
}

fn panic_reason(code: U256) -> String {
    match code.saturating_to::<u8>() {
        0x00 => "generic panic",
        0x01 => "assert(false)",
        0x11 => "arithmetic underflow or overflow",
        0x12 => "division or modulo by zero",
        0x21 => "enum overflow",
        0x22 => "invalid encoded storage byte array accessed",
        0x31 => "out-of-bounds array access; popping on an empty array",
        0x32 => "out-of-bounds access of an array or bytesN",
        0x41 => "out of memory",
        0x51 => "uninitialized function",
        _ => return format!("unknown panic code: {code:#x}"),
    }
    .into()
}
