//! The toolchains, known by their configuration files.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Foundry,
    Hardhat,
    Truffle,
}

impl Tool {
    pub const ALL: [Self; 3] = [Self::Foundry, Self::Hardhat, Self::Truffle];

    /// The tool that `file` configures.
    pub fn of_config(file: &Path) -> Option<Self> {
        let name = file.file_name()?.to_str()?;
        let tool = Self::ALL.into_iter().find(|tool| tool.config_names().contains(&name))?;
        // Not the script of that name in some folder of helpers.
        let is_helper = name == "truffle.js" && !file.with_file_name("contracts").exists();
        (file.symlink_metadata().is_ok() && !is_helper).then_some(tool)
    }

    pub fn config_in(self, folder: &Path) -> Option<PathBuf> {
        self.config_names().iter().map(|name| folder.join(name)).find(|file| Self::of_config(file).is_some())
    }

    fn config_names(self) -> &'static [&'static str] {
        match self {
            Self::Foundry => &["foundry.toml"],
            Self::Hardhat => &["hardhat.config.ts", "hardhat.config.cts", "hardhat.config.js", "hardhat.config.cjs"],
            Self::Truffle => &["truffle-config.js", "truffle.js"],
        }
    }
}
