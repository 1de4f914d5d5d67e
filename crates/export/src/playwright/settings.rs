//! The JSON files that tell the fixtures about the app and the chain.

use std::collections::BTreeMap;

use alloy_json_abi::StateMutability;
use anyhow::{Context as _, Result};
use serde_json::{Value, json};
use sungari_project::Source;

use crate::set_up::SetUp;
use crate::{Context, secrets, text, toolchain};

pub fn project(Context { config, out, .. }: &Context, remarks: &mut Vec<String>) -> Result<String> {
    let app = config.app.as_ref().context("the configuration was loaded without its app")?;
    let mut command = |key: &str, command: &str| {
        if !secrets::is_named_in(command) && !secrets::may_be_in(&with_port(command)) {
            return json!(command);
        }
        let variable = format!("APP_{}", key.to_uppercase());
        remarks.push(format!("`app.{key}` may hold a secret, so the tests read that command from ${variable}."));
        json!({ "variable": variable })
    };
    let mut builds = Vec::new();
    for (tool, folder) in toolchain::all(config) {
        builds.push(
            json!({ "folder": text::relative(&config.root, &folder), "command": toolchain::compile_command(tool) }),
        );
    }
    builds.dedup();
    builds.extend(app.build.iter().map(|build| json!({ "folder": ".", "command": command("build", build) })));

    let (dir, server) = match &app.source {
        Source::Dir(dir) => (Some(dir), None),
        Source::Command(server) => (None, Some(server)),
        Source::Running => (None, None),
    };
    let has_free_port = server.is_some_and(|server| with_port(server) != *server);
    let mut url = secrets::public_url(&app.url);
    if has_free_port {
        let _ = url.set_port(None);
    }
    let served =
        config.network.serve.iter().filter_map(|(url, path)| Some((secrets::url_pattern(&url.parse().ok()?), path)));
    let host = |entry: &String| entry.rsplit("://").next()?.split('/').next()?.rsplit('@').next().map(str::to_owned);
    let settings = json!({
        "root": text::relative(out, &config.root),
        "builds": builds,
        "url": url,
        "dir": dir,
        "command": server.map(|server| command("command", server)),
        "hasFreePort": has_free_port,
        "timeout": app.timeout.as_secs(),
        "reset": app.reset.as_ref().map(|reset| command("reset", reset)),
        "inject": config.wallet.inject,
        "allow": Vec::from_iter(config.network.allow.iter().filter_map(host)),
        "serve": BTreeMap::from_iter(served),
    });
    pretty(&settings)
}

pub fn chain(Context { node, artifacts, .. }: &Context, set_up: &SetUp) -> Result<String> {
    let (mut functions, mut views) = (BTreeMap::new(), BTreeMap::new());
    for function in artifacts.contracts().iter().flat_map(|contract| contract.abi.functions()) {
        let is_view = matches!(function.state_mutability, StateMutability::View | StateMutability::Pure);
        (if is_view { &mut views } else { &mut functions }).insert(function.selector(), &function.name);
    }
    let settings = node.chain().settings();
    pretty(&json!({
        "id": settings.chain_id,
        "networkId": node.own_network_id(),
        "hardfork": settings.hardfork.to_string(),
        "genesisTime": set_up.first_time,
        "firstBlock": set_up.first_block,
        "accounts": node.accounts(),
        "steps": set_up.steps,
        "functions": functions,
        "views": views,
    }))
}

/// As the shell reads it, with any number for the port.
fn with_port(command: &str) -> String {
    command.replace("${PORT}", "1").replace("$PORT", "1")
}

fn pretty(value: &Value) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}
