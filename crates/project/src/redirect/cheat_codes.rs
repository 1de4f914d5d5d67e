//! Foundry's cheat codes that take a node's URL, which overrules `--rpc-url` and `foundry.toml`.

use crate::script::Script;

/// The entry of `rpc_endpoints` for the embedded chain. Its URL would change the source with every run.
pub const ENDPOINT: &str = "sungari";

/// Each with the least number of arguments at which the first is a URL.
const CHEAT_CODES: [(&str, usize); 4] = [("createFork", 1), ("createSelectFork", 1), ("rpc", 3), ("rpcJson", 3)];

/// Gives the Solidity source with the embedded chain in place of each such URL, if it has any.
pub fn redirect(source: &str) -> Option<String> {
    // Few of the thousands of files in `lib` are worth parsing.
    if !CHEAT_CODES.iter().any(|(name, _)| source.contains(name)) {
        return None;
    }
    let script = Script::new(source);
    let urls = CHEAT_CODES.iter().flat_map(|&(name, least)| {
        let calls = script.calls(name).filter(|(receiver, _)| is_forge(receiver));
        calls.filter_map(move |(_, arguments)| url(&arguments, least)?.offset_in(source))
    });
    let mut offsets: Vec<usize> = urls.collect();
    offsets.sort_unstable();
    let mut redirected = source.to_owned();
    for &offset in offsets.iter().rev() {
        // The old argument stays, so that no line moves and no variable becomes unused. It is never evaluated.
        redirected.insert_str(offset, &format!("true ? \"{ENDPOINT}\" : "));
    }
    (!offsets.is_empty()).then_some(redirected)
}

/// A project's own contracts may have a `createFork` too.
fn is_forge(receiver: &str) -> bool {
    let name = receiver.trim_matches('_').to_lowercase();
    name.ends_with("vm") || name.starts_with("vmsafe") || name.starts_with("cheat")
}

fn url<'a>(arguments: &[Script<'a>], least: usize) -> Option<Script<'a>> {
    let first = arguments.first()?;
    if first.is_braced() {
        first.values("urlOrAlias").next()
    } else {
        (arguments.len() >= least).then(|| first.clone())
    }
}
