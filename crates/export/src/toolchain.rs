//! Which tool compiles the project's contracts.

use std::path::{Path, PathBuf};

use sungari_artifacts::Tool;
use sungari_project::Config;

/// The tool that writes this path of `artifacts`, and its folder.
pub fn of(config: &Config, artifacts: &Path) -> Option<(Tool, PathBuf)> {
    let path = config.root.join(artifacts);
    let mut tools = Tool::ALL;
    // A project may have several, and each has its usual folder.
    tools.sort_by_key(|tool| (*tool == Tool::Hardhat) != path.ends_with("artifacts"));
    let mut folders = path.ancestors().take_while(|folder| folder.starts_with(&config.root));
    folders.find_map(|folder| Some((*tools.iter().find(|tool| tool.config_in(folder).is_some())?, folder.to_owned())))
}

pub fn all(config: &Config) -> impl Iterator<Item = (Tool, PathBuf)> {
    config.artifacts.iter().filter_map(|path| of(config, path))
}

pub fn compile_command(tool: Tool) -> &'static str {
    match tool {
        Tool::Foundry => "forge build",
        Tool::Hardhat => "hardhat compile",
        Tool::Truffle => "truffle compile",
    }
}
