use std::fmt;
use std::str::FromStr;

use revm::primitives::eip7825::TX_GAS_LIMIT_CAP;
use revm::primitives::hardfork::SpecId;

use crate::BLOCK_GAS_LIMIT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub chain_id: u64,
    pub hardfork: Hardfork,
    /// In seconds since the Unix epoch.
    pub genesis_time: u64,
}

/// The rules of the EVM. Contracts compiled for older forks run under all of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hardfork {
    London,
    Paris,
    Shanghai,
    Cancun,
    #[default]
    Prague,
    Osaka,
}

impl Hardfork {
    const ALL: [Self; 6] = [Self::London, Self::Paris, Self::Shanghai, Self::Cancun, Self::Prague, Self::Osaka];

    /// The most gas that one transaction may ask for.
    pub fn gas_cap(self) -> u64 {
        if self >= Self::Osaka { TX_GAS_LIMIT_CAP } else { BLOCK_GAS_LIMIT }
    }

    pub(crate) fn spec(self) -> SpecId {
        match self {
            Self::London => SpecId::LONDON,
            Self::Paris => SpecId::MERGE,
            Self::Shanghai => SpecId::SHANGHAI,
            Self::Cancun => SpecId::CANCUN,
            Self::Prague => SpecId::PRAGUE,
            Self::Osaka => SpecId::OSAKA,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::London => "london",
            Self::Paris => "paris",
            Self::Shanghai => "shanghai",
            Self::Cancun => "cancun",
            Self::Prague => "prague",
            Self::Osaka => "osaka",
        }
    }
}

impl fmt::Display for Hardfork {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Hardfork {
    type Err = UnknownHardfork;

    fn from_str(name: &str) -> Result<Self, UnknownHardfork> {
        let known = Self::ALL.into_iter().find(|hardfork| hardfork.name().eq_ignore_ascii_case(name));
        known.ok_or_else(|| UnknownHardfork(name.to_owned()))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown hardfork {:?}; use one of {}", .0, Hardfork::ALL.map(Hardfork::name).join(", "))]
pub struct UnknownHardfork(String);
