//! Plain decimal numbers, exactly.

use alloy_primitives::U256;

/// The number times 10^`decimals`. None unless the text is a plain number and that is whole.
pub fn scale(text: &str, decimals: usize) -> Option<U256> {
    let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
    let is_plain = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    let digits = fraction.trim_end_matches('0');
    if !is_plain || whole.len() + fraction.len() == 0 || digits.len() > decimals {
        return None;
    }
    U256::from_str_radix(&format!("0{whole}{digits:0<decimals$}"), 10).ok()
}

pub fn unscale(units: U256, decimals: usize) -> String {
    let digits = format!("{:0>width$}", units.to_string(), width = decimals + 1);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    format!("{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
}

pub fn is_positive(text: &str) -> bool {
    scale(text, 36).is_some_and(|units| !units.is_zero())
}

/// So many hundredths of a number, rounded down to as many decimals as it has, or to two if that would leave nothing.
pub fn percent(text: &str, hundredths: u64) -> Option<String> {
    let own = text.trim().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    [own, own + 2].into_iter().find_map(|decimals| {
        let units = scale(text, decimals)?.checked_mul(U256::from(hundredths))? / U256::from(100);
        (!units.is_zero()).then(|| unscale(units, decimals))
    })
}
