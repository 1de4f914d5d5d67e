//! The variables that commands see. Whatever is not named here stays behind, real keys and RPC URLs included.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, ensure};

/// What tools need to run at all.
const PASSED: &str = "PATH HOME USER LOGNAME SHELL LANG LC_* TZ TMPDIR CI XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME \
    NODE_PATH NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME ASDF_DIR ASDF_DATA_DIR CARGO_HOME RUSTUP_HOME VIRTUAL_ENV \
    SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS FOUNDRY_SOLC FOUNDRY_OFFLINE FOUNDRY_PROFILE";

/// The beginnings of the variables that front ends make public anyway.
const PUBLIC: [&str; 6] = ["VITE_", "NEXT_PUBLIC_", "REACT_APP_", "VUE_APP_", "NUXT_PUBLIC_", "PUBLIC_"];
const SECRET_WORDS: [&str; 4] = ["PRIVATE", "MNEMONIC", "SECRET", "SEED"];

/// Relative, so that they follow a `cd` into any package of a monorepo.
const PROGRAMS: &str = "node_modules/.bin:../node_modules/.bin:../../node_modules/.bin:../../../node_modules/.bin";

const RPC_URL_NAMES: [&str; 3] = ["SUNGARI_RPC_URL", "ETH_RPC_URL", "RPC_URL"];

/// Account 0 of the standard test mnemonic. Its key is public.
const TEST_KEY: &str = "0xac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80";
const TEST_ADDRESS: &str = "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266";

const FIXED: [(&str, &str); 13] = [
    ("PRIVATE_KEY", TEST_KEY),
    ("DEPLOYER_PRIVATE_KEY", TEST_KEY),
    ("DEPLOYER_KEY", TEST_KEY),
    ("MNEMONIC", "test test test test test test test test test test test junk"),
    ("ETH_FROM", TEST_ADDRESS),
    ("FOUNDRY_SENDER", TEST_ADDRESS),
    // Dev servers would open the user's own browser.
    ("BROWSER", "none"),
    ("NO_COLOR", "1"),
    // Nobody is there to answer a question.
    ("HARDHAT_IGNITION_CONFIRM_DEPLOYMENT", "false"),
    ("HARDHAT_IGNITION_CONFIRM_RESET", "false"),
    ("HARDHAT_DISABLE_TELEMETRY_PROMPT", "true"),
    ("NEXT_TELEMETRY_DISABLED", "1"),
    ("NG_CLI_ANALYTICS", "false"),
];

/// Later entries overrule earlier ones, so no pattern in `listed` can let a real key in under one of our names.
pub fn variables(listed: &[String]) -> Vec<(OsString, OsString)> {
    let is_passed = |name: &str| {
        let mut patterns = PASSED.split(' ').chain(listed.iter().map(String::as_str));
        is_public(name)
            || patterns.any(|pattern| pattern.strip_suffix('*').map_or(name == pattern, |it| name.starts_with(it)))
    };
    let passed = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_passed));
    let mut path = OsString::from(format!("{PROGRAMS}:"));
    path.push(std::env::var_os("PATH").unwrap_or_default());
    passed.chain(FIXED.map(|(name, value)| (name.into(), value.into()))).chain([("PATH".into(), path)]).collect()
}

/// The variables that differ from run to run. `hook` is a script for Node.js to load first.
pub fn addresses(rpc_url: &str, hook: &Path) -> Vec<(OsString, OsString)> {
    let options = ("NODE_OPTIONS".into(), format!("--require {hook:?}").into());
    RPC_URL_NAMES.map(|name| (name.into(), rpc_url.into())).into_iter().chain([options]).collect()
}

pub fn is_public(name: &str) -> bool {
    PUBLIC.iter().any(|start| name.starts_with(start)) && !SECRET_WORDS.iter().any(|word| name.contains(word))
}

pub fn check_pattern(pattern: &str) -> Result<()> {
    let name = pattern.strip_suffix('*').unwrap_or(pattern);
    ensure!(
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'),
        "`env` lists the names of variables to pass on, such as \"API_URL\" or \"MY_*\"; to set one, start the command \
         with NAME=value"
    );
    let is_own = RPC_URL_NAMES.contains(&pattern) || FIXED.iter().any(|(name, _)| *name == pattern);
    ensure!(!is_own, "Sungari sets {pattern} itself; remove it from `env`");
    Ok(())
}
