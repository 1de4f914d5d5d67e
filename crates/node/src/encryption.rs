//! MetaMask's encryption: NaCl's box, with the account's private key as its secret.

use alloy_primitives::{Address, Bytes};
use base64::{Engine, prelude::BASE64_STANDARD};
use crypto_box::{PublicKey, SalsaBox, SecretKey, aead::Aead};
use serde_json::Value;

use crate::{
    error::{Error, Result},
    keys,
};

const SCHEME: &str = "x25519-xsalsa20-poly1305";

/// Answers `eth_getEncryptionPublicKey`.
pub fn public_key(account: Address) -> Result<String> {
    Ok(BASE64_STANDARD.encode(secret_key(account)?.public_key()))
}

/// Answers `eth_decrypt`. The envelope is JSON.
pub fn decrypt(account: Address, envelope: &Bytes) -> Result<String> {
    let secret = secret_key(account)?;
    let text = serde_json::from_slice(envelope).ok().and_then(|envelope| open(&secret, &envelope));
    text.ok_or_else(|| Error::invalid("Decryption failed."))
}

fn open(secret: &SecretKey, envelope: &Value) -> Option<String> {
    if envelope["version"] != SCHEME {
        return None;
    }
    let part = |name: &str| BASE64_STANDARD.decode(envelope[name].as_str()?).ok();
    let sender = PublicKey::from_slice(&part("ephemPublicKey")?).ok()?;
    let nonce = <[u8; 24]>::try_from(part("nonce")?).ok()?;
    String::from_utf8(SalsaBox::new(&sender, secret).decrypt(&nonce.into(), &part("ciphertext")?[..]).ok()?).ok()
}

fn secret_key(account: Address) -> Result<SecretKey> {
    Ok(SecretKey::from_bytes(keys::secret(account)?.0))
}
