//! Reads the requests that name a chain. It is as strict as MetaMask, since leniency would hide a page's bug.

use serde_json::Value;
use url::Url;

use crate::{
    error::{Error, Result},
    params::{expect_object, field},
};

const KEYS_TO_ADD: [&str; 6] = ["chainId", "chainName", "rpcUrls", "nativeCurrency", "blockExplorerUrls", "iconUrls"];

/// The chain of `wallet_switchEthereumChain`.
pub fn chain_to_switch_to(request: &Value) -> Result<u64> {
    allow_only(request, &["chainId"])?;
    chain_id(request)
}

/// The chain of `wallet_addEthereumChain`.
pub fn chain_to_add(request: &Value) -> Result<u64> {
    allow_only(request, &KEYS_TO_ADD)?;
    let mut urls = request["rpcUrls"].as_array().into_iter().flatten().filter_map(|it| Url::parse(it.as_str()?).ok());
    // EIP-3085 forbids `http:`, but MetaMask allows it for a local node.
    if !urls.any(|url| url.scheme() == "https" || matches!(url.host_str(), Some("localhost" | "127.0.0.1"))) {
        return Err(Error::invalid("rpcUrls: expected a list with an HTTPS or local URL"));
    }
    if request["chainName"].as_str().is_none_or(str::is_empty) {
        return Err(Error::invalid("chainName: expected text"));
    }
    let currency = &request["nativeCurrency"];
    let has_symbol = currency["symbol"].as_str().is_some_and(|symbol| (1..=6).contains(&symbol.chars().count()));
    if !(currency.is_null() || has_symbol && currency["decimals"] == 18) {
        return Err(Error::invalid("nativeCurrency: expected 18 decimals and a symbol of 1 to 6 characters"));
    }
    chain_id(request)
}

/// The `chainId` of a request, which has one spelling.
pub fn chain_id(request: &Value) -> Result<u64> {
    let id: u64 = field(request, "chainId")?;
    if id == 0 || request["chainId"].as_str().map(str::to_lowercase) != Some(format!("{id:#x}")) {
        return Err(Error::invalid("chainId: expected a 0x-prefixed, unpadded, non-zero hexadecimal string"));
    }
    Ok(id)
}

fn allow_only(request: &Value, keys: &[&str]) -> Result<()> {
    match expect_object(request)?.keys().find(|key| !keys.contains(&key.as_str())) {
        Some(key) => Err(Error::invalid(format!("{key}: unexpected key"))),
        None => Ok(()),
    }
}
