//! The transaction object of `eth_call`, `eth_estimateGas` and `eth_sendTransaction`, and how its gaps are filled.

use alloy_consensus::{TxEip1559, TxEip2930, TxEip7702, TxLegacy, TxType, TypedTransaction};
use alloy_primitives::{Address, Bytes, U256};
use serde::de::DeserializeOwned;
use serde_json::Value;
use sungari_chain::{At, BLOCK_GAS_LIMIT, Chain, Query, Refusal};
use sungari_model::Call;

use crate::{
    error::{Error, Result},
    params::{expect_object, field, narrow, quantity},
};

/// One gwei.
pub const SUGGESTED_TIP: u128 = 1_000_000_000;

/// For a transaction that cannot be estimated. It is MetaMask's share of a block.
const FALLBACK_GAS: u64 = BLOCK_GAS_LIMIT * 35 / 100;

pub const TRANSFER_GAS: u64 = 21_000;

pub struct TransactionRequest {
    pub query: Query,
    pub nonce: Option<u64>,
    chain_id: Option<U256>,
    kind: Option<u8>,
    gas_price: Option<u128>,
    fee_cap: Option<u128>,
    tip: Option<u128>,
}

pub fn suggested_gas_price(chain: &Chain) -> u128 {
    u128::from(chain.next_base_fee()) + SUGGESTED_TIP
}

impl TransactionRequest {
    pub fn parse(fields: &Value, default_sender: Address) -> Result<Self> {
        Self::read(fields, default_sender).map_err(|error| error.within("invalid argument 0"))
    }

    fn read(fields: &Value, default_sender: Address) -> Result<Self> {
        expect_object(fields)?;
        let input = field::<Option<Bytes>>(fields, "input")?.filter(|input| !input.is_empty());
        let call = Call {
            from: address(fields, "from")?.unwrap_or(default_sender),
            to: address(fields, "to")?,
            value: amount(fields, "value")?.unwrap_or_default(),
            data: input.or(field(fields, "data")?).unwrap_or_default(),
        };
        let query = Query {
            call,
            gas_limit: amount(fields, "gas")?.or(amount(fields, "gasLimit")?),
            access_list: list(fields, "accessList")?,
            authorizations: list(fields, "authorizationList")?,
        };
        Ok(Self {
            query,
            nonce: amount(fields, "nonce")?,
            chain_id: field(fields, "chainId")?,
            kind: amount(fields, "type")?,
            gas_price: amount(fields, "gasPrice")?,
            fee_cap: amount(fields, "maxFeePerGas")?,
            tip: amount(fields, "maxPriorityFeePerGas")?,
        })
    }

    /// MetaMask numbers transactions itself, whatever the page says.
    pub fn without_nonce(self) -> Self {
        Self { nonce: None, ..self }
    }

    pub fn check_chain(&self, chain: &Chain) -> Result<()> {
        let active = chain.settings().chain_id;
        match self.chain_id {
            Some(given) if given != U256::from(active) => Err(Error::WrongChain { given, active }),
            _ => Ok(()),
        }
    }

    /// What MetaMask refuses before it asks its user.
    pub fn check_for_wallet(&self) -> Result<()> {
        if self.query.call.to.is_none() && self.query.call.data.is_empty() {
            return Err(Error::invalid("Invalid \"to\" address."));
        }
        if self.gas_price.is_some() && self.fee_cap.or(self.tip).is_some() {
            return Err(Error::invalid("gasPrice cannot be mixed with maxFeePerGas or maxPriorityFeePerGas"));
        }
        match self.choose_type() {
            Ok(TxType::Eip4844) | Err(_) => Err(Error::invalid("type: expected 0, 1, 2 or 4")),
            Ok(_) => Ok(()),
        }
    }

    /// Fills in the nonce, the gas and the fees.
    pub fn complete(&self, chain: &Chain) -> Result<TypedTransaction> {
        let Query { call: Call { from, to, value, data: input }, gas_limit, access_list, authorizations } =
            self.query.clone();
        let chain_id = chain.settings().chain_id;
        let nonce = self.nonce.unwrap_or_else(|| chain.state().nonce(from));
        let gas_limit = gas_limit.unwrap_or_else(|| self.choose_gas(chain));
        let gas_price = self.gas_price.unwrap_or_else(|| suggested_gas_price(chain));
        let fee_cap = self.fee_cap.or(self.gas_price);
        let max_priority_fee_per_gas = self.tip.unwrap_or(SUGGESTED_TIP.min(fee_cap.unwrap_or(u128::MAX)));
        let max_fee_per_gas =
            fee_cap.unwrap_or(max_priority_fee_per_gas.saturating_add(2 * u128::from(chain.next_base_fee())));
        Ok(match self.choose_type()? {
            TxType::Legacy => {
                TxLegacy { chain_id: Some(chain_id), nonce, gas_price, gas_limit, to: to.into(), value, input }.into()
            }
            TxType::Eip2930 => {
                TxEip2930 { chain_id, nonce, gas_price, gas_limit, to: to.into(), value, access_list, input }.into()
            }
            TxType::Eip1559 => TxEip1559 {
                chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: to.into(),
                value,
                access_list,
                input,
            }
            .into(),
            TxType::Eip7702 => TxEip7702 {
                chain_id,
                nonce,
                gas_limit,
                max_fee_per_gas,
                max_priority_fee_per_gas,
                to: to.ok_or_else(|| Error::invalid("a transaction with authorizations needs a recipient"))?,
                value,
                access_list,
                authorization_list: authorizations,
                input,
            }
            .into(),
            _ => return Err(Refusal::UnsupportedType.into()),
        })
    }

    fn choose_type(&self) -> Result<TxType> {
        let has_only_a_price = self.gas_price.is_some() && self.fee_cap.or(self.tip).is_none();
        Ok(match self.kind {
            _ if !self.query.authorizations.is_empty() => TxType::Eip7702,
            Some(kind) => kind.try_into().map_err(|_| Refusal::UnsupportedType)?,
            None if !has_only_a_price => TxType::Eip1559,
            None if self.query.access_list.is_empty() => TxType::Legacy,
            None => TxType::Eip2930,
        })
    }

    /// As MetaMask does: half as much again as the estimate, but exactly what a plain transfer costs.
    fn choose_gas(&self, chain: &Chain) -> u64 {
        match chain.estimate(&self.query, At::Next).ok().and_then(|estimate| estimate.gas) {
            Some(TRANSFER_GAS) => TRANSFER_GAS,
            Some(gas) => (gas * 3 / 2).min(chain.settings().hardfork.gas_cap()),
            None => FALLBACK_GAS,
        }
    }
}

fn address(fields: &Value, name: &str) -> Result<Option<Address>> {
    if matches!(fields[name].as_str(), Some("" | "0x")) { Ok(None) } else { field(fields, name) }
}

/// MetaMask reads text without `0x` as hex, and pages that send `amount.toString(16)` rely on it.
fn amount<T: TryFrom<U256>>(fields: &Value, name: &str) -> Result<Option<T>> {
    match &fields[name] {
        Value::Null => Ok(None),
        value => quantity(value, 16).and_then(narrow).map(Some).map_err(|error| error.within(name)),
    }
}

fn list<T: DeserializeOwned + Default>(fields: &Value, name: &str) -> Result<T> {
    match &fields[name] {
        Value::Null => Ok(T::default()),
        value => T::deserialize(value).map_err(|error| Error::invalid(error).within(name)),
    }
}
