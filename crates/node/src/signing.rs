//! The methods that sign a message.

use alloy_primitives::{Address, B256, Bytes, Signature, eip191_hash_message, hex};
use serde_json::{Value, json};

use crate::{
    Route,
    error::{Error, Result},
    keys,
    params::{Param, Params, is_hex},
    typed_data::{self, TypedData},
};

/// A hash that an account is asked to sign.
pub struct SigningRequest {
    pub account: Address,
    /// Whether the signature holds on one chain only.
    pub names_chain: bool,
    hash: B256,
}

impl SigningRequest {
    /// Returns None for a method that signs no message.
    pub fn parse(route: Route, method: &str, params: Params, chain_id: u64) -> Result<Option<Self>> {
        let mut names_chain = false;
        let (account, hash) = match method {
            "personal_sign" => {
                let (account, text) = account_and_payload(params, 1)?;
                (account, eip191_hash_message(message(text)?))
            }
            "eth_sign" => {
                let message = message(params.raw(1))?;
                // MetaMask signed a hash as it was, where nodes add the prefix of EIP-191.
                let bare_hash = B256::try_from(&message[..]).ok().filter(|_| route == Route::Wallet);
                (params.required(0)?, bare_hash.unwrap_or_else(|| eip191_hash_message(message)))
            }
            "eth_signTypedData" | "eth_signTypedData_v1" | "eth_signTypedData_v3" | "eth_signTypedData_v4" => {
                match account_and_payload(params, 0)? {
                    (account, Value::Array(entries))
                        if matches!(method, "eth_signTypedData" | "eth_signTypedData_v1") =>
                    {
                        (account, typed_data::hash_list(entries)?)
                    }
                    (account, data) => {
                        let data = TypedData::parse(data, method == "eth_signTypedData_v3")?;
                        data.check_chain(chain_id)?;
                        names_chain = data.names_chain();
                        (account, data.hash()?)
                    }
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { account, names_chain, hash }))
    }

    pub fn sign(&self) -> Result<Value> {
        Ok(json!(hex::encode_prefixed(keys::sign(self.account, self.hash)?.as_bytes())))
    }
}

/// Answers `personal_ecRecover`.
pub fn recover(params: Params) -> Result<Value> {
    let message = message(params.raw(0))?;
    let signature = Signature::from_raw(&params.required::<Bytes>(1)?).map_err(Error::invalid)?;
    Ok(json!(signature.recover_address_from_msg(message).map_err(Error::invalid)?))
}

/// Takes the two in either order. The `usual` place of the account decides where both look like addresses.
fn account_and_payload(params: Params<'_>, usual: usize) -> Result<(Address, &Value)> {
    let other = 1 - usual;
    match (params.required(usual), params.required(other)) {
        (Ok(account), _) => Ok((account, params.raw(other))),
        (_, Ok(account)) => Ok((account, params.raw(usual))),
        (Err(error), _) => Err(error),
    }
}

/// Text that is not hex is signed as UTF-8. MetaMask takes hex digits for hex also without their prefix.
fn message(value: &Value) -> Result<Bytes> {
    let text = value.as_str().ok_or_else(|| Error::invalid("expected the message as text or hex"))?;
    if is_hex(text) { Bytes::parse(value) } else { Ok(Bytes::copy_from_slice(text.as_bytes())) }
}
