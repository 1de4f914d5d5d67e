use std::path::PathBuf;

use sungari_chain::Hardfork;
use sungari_project::{Config, FirstStep, Options, Project, Source};

use crate::support::*;

fn load(config: &str) -> Config {
    Config::load(folder(config).path()).unwrap()
}

#[test]
fn defaults() {
    let project = set_up(folder(APP).path()).unwrap();
    assert_eq!(project.url.as_str(), "http://localhost:4173/");
    assert_eq!(project.node.chain().settings().chain_id, 31337);
    assert_eq!(project.genesis_time % 86_400, 0);
    assert_eq!(load(APP).search.accounts, 3);
}

#[test]
fn reads_a_file_saved_on_windows() {
    let text = r#"artifacts = 'build\contracts'
        [app]
        dir = ".\\web\\dist"
        url = "localhost:3000/game.html"
        [chain]
        id = "0x89"
        hardfork = "Cancun"
        [network]
        allow = "cdn.invalid"
        [search]
        values = ["gold", 42]
        accounts = 5
        first = [{ click = "Log in" }, { fill = "PIN", text = 1234 }, { open = "/login" }, { press = "Enter" }]
    "#;
    let config = load(&format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(config.artifacts, [PathBuf::from("build/contracts")]);
    let app = config.app.unwrap();
    assert_eq!(app.source, Source::Dir("./web/dist".into()));
    assert_eq!(app.url.as_str(), "http://localhost:3000/game.html");
    assert_eq!((config.chain.id, config.chain.hardfork, config.search.accounts), (Some(137), Hardfork::Cancun, 5));
    assert_eq!(config.network.allow, ["cdn.invalid"]);
    assert_eq!(config.search.values, ["gold", "42"]);
    assert_eq!(config.search.first[1], FirstStep::Fill { field: "PIN".into(), text: "1234".into() });
}

#[test]
fn a_mistyped_key_gets_its_line_and_the_nearest_key() {
    assert_fails("artefacts = []", &["sungari.toml:1:", "`artefacts`", "one is `artifacts`"]);
    for (lines, key, nearest) in [
        ("\ncomand = 'x'", "comand", "command"),
        ("\ndri = 'x'", "dri", "dir"),
        ("\n[netwrok]", "netwrok", "network"),
        ("[chain]\nnetworkId = 1", "networkId", "network_id"),
        ("[[setup]]\ndeplyo = 'A'", "deplyo", "deploy"),
        ("[wallet]\ninjects = []", "injects", "inject"),
        ("[search]\nfirst = [{ clik = 'A' }]", "clik", "click"),
    ] {
        let parts = ["sungari.toml:5:", &format!("unknown key `{key}`"), &format!("one is `{nearest}`")];
        assert_fails(&format!("{APP}{lines}"), &parts);
    }
}

#[test]
fn a_bad_value_gets_its_line_and_a_cure() {
    for (lines, cure) in [
        ("\nenv = 'A'", "top of the file"),
        ("\n[setup]", "[[setup]]"),
        ("\n[[setup]]", "exactly one"),
        ("\n[[setup]]\ncommand = 'a'\nvalue = 1", "no other key"),
        ("\n[[setup]]\ncall = 'start'", "Game.start"),
        ("[[setup]]\nvalue = 0.5", "give a unit"),
        ("[[setup]]\nvalue = '1,5 ether'", "not an amount"),
        ("[[setup]]\nvalue = -1", "not an amount"),
        ("[[setup]]\nvalue = 1.2345678901234567891e19", "in quotes"),
        ("[[setup]]\nat = 0x261d650a521103428C6827a11fc0CBCe96D74DBc", "in quotes"),
        ("[chain]\nid =\u{a0}1", "no-break space"),
        ("[chain]\nid = 0", "from 1"),
        ("[chain]\nhardfork = 'future'", "prague"),
        ("[chain]\ngenesis_time = 1700000000000", "in seconds"),
        ("[wallet]\ninject = \"lib\\web3.js\"", "forward slashes"),
        ("[wallet]\ninject = \"lib\\bundle.js\"", "forward slashes"),
        ("[wallet]\ninject = 'C:\\lib\\web3.js'", "Windows drive"),
        ("\ntimeout = 'long'", "length of time"),
        ("[network]\nallow = ['a b']", "not a host"),
        ("[network]\nserve = { 'a.js' = 'a.js' }", "whole URL"),
        ("[search]\naccounts = 11", "1 to 10"),
        ("[search]\nfirst = [{ fill = 'A' }]", "with `text`"),
    ] {
        assert_fails(&format!("{APP}{lines}"), &["sungari.toml:5:", cure]);
    }
    assert_fails("env = ['PRIVATE_KEY']", &[":1:", "sets PRIVATE_KEY itself"]);
    assert_fails("env = ['A=b']", &[":1:", "NAME=value"]);
}

#[test]
fn shows_what_to_write_when_there_is_no_app() {
    let message = Config::load(tempfile::tempdir().unwrap().path()).unwrap_err().to_string();
    assert!(message.contains("[app]") && message.contains("[[setup]]"), "{message}");
    assert_eq!(load("").app.unwrap().source, Source::Dir("dist".into()));
    assert_fails("[app]\ncommand = 'a'", &["needs the `url`"]);
    assert_fails("[app]\ncommand = 'a'\ndir = 'b'", &["both"]);
}

#[test]
fn a_remote_app_must_be_allowed_by_name() {
    let app = "[app]\nurl = 'https://app.invalid:8443'\n";
    assert_fails(app, &["allow = [\"app.invalid\"]"]);
    assert_eq!(load(&format!("{app}[network]\nallow = 'app.invalid'")).app.unwrap().source, Source::Running);
}

#[test]
fn missing_files_are_named() {
    assert_fails("[app]\ndir = 'build'", &["build, which is not a folder"]);
    assert_fails("[app]\ndir = 'out'", &["out has no index.html"]);
    assert_fails("[app]\ndir = 'dist'\nurl = '/game.html'", &["dist has no game.html"]);
    assert_fails("artifacts = 'build'\n[app]\ndir = 'dist'", &["`artifacts` names build"]);
    assert_fails(&format!("{APP}[wallet]\ninject = 'web3.js'"), &["`wallet.inject` names web3.js"]);
    assert_fails(&format!("{APP}[network.serve]\n'https://cdn.invalid/a' = 'a.js'"), &["`network.serve` names a.js"]);
}

#[test]
fn the_genesis_time_is_the_argument_or_else_the_key() {
    let root = folder(&format!("{APP}[chain]\ngenesis_time = 1000"));
    let config = Config::load(root.path()).unwrap();
    for (argument, expected) in [(None, 1000), (Some(2000), 2000)] {
        let project = Project::set_up(&config, Options { genesis_time: argument, ..Options::default() }).unwrap();
        assert_eq!((project.genesis_time, project.node.chain().time()), (expected, expected));
    }
}
