//! What each crate may not know, read from the manifests. A crate's tests may use more.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use toml::{Table, Value};

use crate::support::names_in;

const CRATES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

#[test]
fn only_chain_depends_on_revm() {
    let mut users = names_in(Path::new(CRATES));
    users.retain(|name| Path::new(CRATES).join(name).is_dir());
    users.retain(|name| dependencies(name).iter().any(|dependency| dependency.starts_with("revm")));
    assert_eq!(users, ["chain"]);
}

#[test]
fn browser_and_fence_know_neither_node_nor_chain() {
    for name in ["browser", "fence"] {
        let known = all_ours(name);
        assert!(!known.contains("node") && !known.contains("chain"), "{name} knows {known:?}");
    }
}

#[test]
fn explore_planner_and_report_do_not_depend_on_browser() {
    // Explore acts through the stage, which hides the browser.
    assert!(!ours("explore").contains("browser"));
    assert!(all_ours("explore").contains("browser"));
    for name in ["planner", "report"] {
        assert!(!all_ours(name).contains("browser"), "{name}");
    }
}

#[test]
fn model_depends_on_no_other_crate_of_ours() {
    assert_eq!(ours("model"), BTreeSet::new());
}

/// Our crates that `name` depends on, directly or through others.
fn all_ours(name: &str) -> BTreeSet<String> {
    ours(name).into_iter().flat_map(|direct| all_ours(&direct).into_iter().chain([direct])).collect()
}

fn ours(name: &str) -> BTreeSet<String> {
    dependencies(name).iter().filter_map(|package| package.strip_prefix("sungari-")).map(str::to_owned).collect()
}

/// Package names, for all platforms and for the build script too.
fn dependencies(name: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("{CRATES}/{name}/Cargo.toml")).unwrap();
    let manifest = Value::Table(text.parse().unwrap());
    let platforms = manifest.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
    let sections =
        platforms.chain([&manifest]).flat_map(|part| [part.get("dependencies"), part.get("build-dependencies")]);
    let entries = sections.flatten().filter_map(Value::as_table).flatten();
    entries.map(|(key, entry)| entry.get("package").and_then(Value::as_str).unwrap_or(key).to_owned()).collect()
}
