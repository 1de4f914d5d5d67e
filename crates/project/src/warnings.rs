//! Inputs that are out of date or damaged, but do not stop a run.

use sungari_artifacts::Artifacts;
use sungari_node::Node;

use crate::Config;

const MOST_NAMES: usize = 5;

/// `node` is the chain after the set-up.
pub fn about_inputs(config: &Config, artifacts: &Artifacts, node: &Node) -> Vec<String> {
    let state = node.chain().state();
    let identify = |address| artifacts.identify(&state.code(address)?.bytes, false);
    let deployed: Vec<_> = state.contracts().into_iter().filter_map(identify).collect();
    let changed = artifacts.changed_sources(&deployed);
    let unmatched = config.chain.state.as_ref().filter(|_| deployed.is_empty() && !artifacts.contracts().is_empty());
    let warnings = [
        names(artifacts.damaged_files())
            .map(|files| format!("left out as broken or cut short: {files}; compile again")),
        names(&changed).map(|files| format!("the artifacts are older than {files}; compile again")),
        unmatched.map(|file| {
            format!("no contract in {} matches the artifacts; deploy again, and dump the state anew", file.display())
        }),
    ];
    warnings.into_iter().flatten().collect()
}

fn names(files: &[String]) -> Option<String> {
    match files.len() {
        0 => None,
        1..=MOST_NAMES => Some(files.join(", ")),
        count => Some(format!("{} and {} more", files[..MOST_NAMES].join(", "), count - MOST_NAMES)),
    }
}
