//! MetaMask's encryption: NaCl's box, with the account's private key as its secret. The test keys are public, so plain
//! big numbers will do where real ones would need a library that runs in constant time.

use std::array;

use alloy_primitives::{Address, Bytes, U256, uint};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

use crate::{
    error::{Error, Result},
    keys,
};

const SCHEME: &str = "x25519-xsalsa20-poly1305";

type Key = [u8; 32];

/// Answers `eth_getEncryptionPublicKey`.
pub fn public_key(account: Address) -> Result<String> {
    Ok(BASE64_STANDARD.encode(x25519(keys::secret(account)?.0, U256::from(9))))
}

/// Answers `eth_decrypt`. The envelope is JSON.
pub fn decrypt(account: Address, envelope: &Bytes) -> Result<String> {
    let secret = keys::secret(account)?.0;
    let text = serde_json::from_slice(envelope).ok().and_then(|envelope| open(secret, &envelope));
    text.ok_or_else(|| Error::invalid("Decryption failed."))
}

fn open(secret: Key, envelope: &Value) -> Option<String> {
    if envelope["version"] != SCHEME {
        return None;
    }
    let part = |name: &str| BASE64_STANDARD.decode(envelope[name].as_str()?).ok();
    let sender: Key = part("ephemPublicKey")?.try_into().ok()?;
    let nonce: [u8; 24] = part("nonce")?.try_into().ok()?;
    let ciphertext = part("ciphertext")?;
    let (tag, body) = ciphertext.split_first_chunk()?;

    let shared = derive_key(x25519(secret, U256::from_le_bytes(sender)), &[0; 16]);
    let key = derive_key(shared, &nonce[..16]);
    let mut stream = (0_u64..).flat_map(|block| {
        let start = salsa_state(key, &[&nonce[16..], &block.to_le_bytes()].concat());
        salsa_rounds(start).into_iter().zip(start).flat_map(|(end, start)| end.wrapping_add(start).to_le_bytes())
    });
    let tag_key: Vec<_> = stream.by_ref().take(32).collect();
    let plain = body.iter().zip(stream).map(|(byte, mask)| byte ^ mask).collect();
    String::from_utf8(plain).ok().filter(|_| poly1305(&tag_key, body) == u128::from_le_bytes(*tag))
}

/// Multiplies a point of Curve25519 on Montgomery's ladder. A rung is a point as a numerator and a denominator.
fn x25519(mut scalar: Key, point: U256) -> Key {
    let prime = (U256::ONE << 255_usize) - U256::from(19);
    let add = |left: U256, right| left.add_mod(right, prime);
    let subtract = |left, right: U256| add(left, prime - right);
    let multiply = |left: U256, right| left.mul_mod(right, prime);
    let square = |number| multiply(number, number);
    (scalar[0], scalar[31]) = (scalar[0] & 0xf8, scalar[31] | 0x40);
    let (scalar, point) = (U256::from_le_bytes(scalar), point & (U256::MAX >> 1_usize));

    let mut rungs = [(U256::ONE, U256::ZERO), (point, U256::ONE)];
    for bit in (0..255).rev() {
        let doubled = usize::from(scalar.bit(bit));
        let [(sum, difference), (other_sum, other_difference)] =
            [rungs[doubled], rungs[1 - doubled]].map(|(x, z)| (add(x, z), subtract(x, z)));
        let (left, right) = (multiply(other_difference, sum), multiply(other_sum, difference));
        rungs[1 - doubled] = (square(add(left, right)), multiply(point, square(subtract(left, right))));
        let (left, right) = (square(sum), square(difference));
        let gap = subtract(left, right);
        rungs[doubled] = (multiply(left, right), multiply(gap, add(left, multiply(gap, U256::from(121_665)))));
    }
    let (x, z) = rungs[0];
    multiply(x, z.inv_mod(prime).unwrap_or_default()).to_le_bytes()
}

/// HSalsa20.
fn derive_key(key: Key, input: &[u8]) -> Key {
    let state = salsa_rounds(salsa_state(key, input));
    let words = [0, 5, 10, 15, 6, 7, 8, 9].map(|index| state[index].to_le_bytes());
    array::from_fn(|index| words[index / 4][index % 4])
}

fn salsa_state(key: Key, input: &[u8]) -> [u32; 16] {
    let bytes = [b"expa", &key[..16], b"nd 3", input, b"2-by", &key[16..], b"te k"].concat();
    array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

fn salsa_rounds(mut state: [u32; 16]) -> [u32; 16] {
    let columns = [[0, 4, 8, 12], [5, 9, 13, 1], [10, 14, 2, 6], [15, 3, 7, 11]];
    let rows = [[0, 1, 2, 3], [5, 6, 7, 4], [10, 11, 8, 9], [15, 12, 13, 14]];
    for quarter in [columns, rows].as_flattened().repeat(10) {
        for (step, bits) in [7, 9, 13, 18].into_iter().enumerate() {
            let sum = state[quarter[step]].wrapping_add(state[quarter[(step + 3) % 4]]);
            state[quarter[(step + 1) % 4]] ^= sum.rotate_left(bits);
        }
    }
    state
}

fn poly1305(key: &[u8], message: &[u8]) -> u128 {
    let prime = (U256::ONE << 130_usize) - U256::from(5);
    let factor = U256::from_le_slice(&key[..16]) & uint!(0x0ffffffc_0ffffffc_0ffffffc_0fffffff_U256);
    let terms = message.chunks(16).map(|chunk| U256::from_le_slice(&[chunk, &[1]].concat()));
    let sum = terms.fold(U256::ZERO, |sum, term| (sum + term).mul_mod(factor, prime));
    (sum + U256::from_le_slice(&key[16..])).wrapping_to()
}
