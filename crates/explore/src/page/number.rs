//! Numbers as people type them, held exactly with 18 decimals.

use alloy_primitives::utils::{format_units, parse_units};
use alloy_primitives::{I256, U256, uint};

pub const ONE: I256 = I256::from_raw(uint!(1_000000000000000000_U256));

pub fn parse(text: &str) -> Option<I256> {
    let text = text.trim();
    let digits = text.strip_prefix('-').unwrap_or(text);
    let is_plain = digits.len() <= 50 && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    (is_plain && digits.bytes().any(|byte| byte.is_ascii_digit()))
        .then(|| parse_units(text, 18).ok())?
        .map(|units| units.get_signed())
}

pub fn format(number: I256) -> String {
    let text = format_units(number, 18).unwrap_or_default();
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn whole(number: i64) -> I256 {
    I256::unchecked_from(number) * ONE
}

pub fn power_of_ten(exponent: usize) -> I256 {
    I256::from_raw(U256::from(10).pow(U256::from(exponent)))
}

/// The numbers in a text, without their thousands separators.
pub fn all_in(text: &str) -> impl Iterator<Item = I256> {
    let words = text.split(|letter: char| !(letter.is_alphanumeric() || matches!(letter, '.' | ',')));
    words.filter_map(|word| parse(word.trim_end_matches(['.', ',']).replace(',', "").as_str()))
}
