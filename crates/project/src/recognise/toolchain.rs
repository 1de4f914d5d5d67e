//! Foundry, Hardhat and Truffle: where each writes its artifacts, and how it deploys.

use std::path::Path;

use sungari_artifacts::Tool;
use toml::{Table, Value};

use super::folder::{Folder, read};
use super::{Choice, installed_major, quote};
use crate::script::Script;

const JAVASCRIPT: [&str; 4] = ["js", "cjs", "mjs", "ts"];

/// With the last two, a contract over the size limit is deployed without a question.
const FORGE_FLAGS: &str =
    "--rpc-url $SUNGARI_RPC_URL --private-key $PRIVATE_KEY --broadcast --non-interactive --disable-code-size-limit";

/// Where Scaffold-ETH 2 keeps the script that hands Foundry's addresses to the page. It deploys nothing.
const SCAFFOLD_EXPORTS: [&str; 2] = ["scripts-js/generateTsAbis.js", "script/generateTsAbis.js"];

pub struct Toolchain<'a> {
    pub tool: Tool,
    folder: &'a Folder,
    /// The text of its configuration file.
    pub config: String,
}

/// A command, and the file or folder that it runs.
struct Deployment {
    source: Option<String>,
    command: String,
}

/// How surely a deployment is the one to run, by its name. The surest is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    ForLocalChain,
    Main,
    Named,
    Other,
    OnlyCompiles,
}

/// More than one means a tie. Every toolchain has at least its command to compile.
pub fn likeliest_deployments<'a>(toolchains: &'a [Toolchain<'a>]) -> Vec<(&'a Toolchain<'a>, Choice)> {
    let all =
        toolchains.iter().flat_map(|toolchain| toolchain.deployments().into_iter().map(move |it| (toolchain, it)));
    let all: Vec<_> = all.collect();
    let best = all.iter().map(|(_, deployment)| deployment.likelihood()).min();
    let (chosen, others): (Vec<_>, Vec<_>) = all.iter().partition(|(_, it)| Some(it.likelihood()) == best);
    let others = others.iter().filter_map(|(toolchain, it)| Some(toolchain.folder.locate(it.source.as_ref()?)));
    let others = others.collect::<Vec<_>>().join(", ");
    let choose = |(toolchain, deployment): &(&'a Toolchain<'a>, Deployment)| {
        let reason = match &deployment.source {
            None => format!("{} has no deploy script, so this only compiles.", toolchain.name()),
            Some(source) if others.is_empty() => format!("{} deploys with {source}.", toolchain.name()),
            Some(source) => format!("{} deploys with {source}. Passed over: {others}.", toolchain.name()),
        };
        (*toolchain, Choice::step(reason, &toolchain.folder.command(&deployment.command)))
    };
    chosen.into_iter().map(choose).collect()
}

impl<'a> Toolchain<'a> {
    pub fn all(folders: &'a [Folder]) -> Vec<Self> {
        let in_folder = |folder: &'a Folder| {
            let configured =
                move |tool: Tool| Some(Self { tool, folder, config: read(&tool.config_in(&folder.path)?) });
            Tool::ALL.into_iter().filter_map(configured)
        };
        folders.iter().flat_map(in_folder).collect()
    }

    pub fn name(&self) -> String {
        self.folder.describe(match self.tool {
            Tool::Foundry => "Foundry",
            Tool::Hardhat => "Hardhat",
            Tool::Truffle => "Truffle",
        })
    }

    pub(super) fn artifacts(&self) -> Choice {
        let script = Script::new(&self.config);
        let (set, usual) = match self.tool {
            Tool::Foundry => (self.foundry_path("out"), "out"),
            Tool::Hardhat => (script.get("paths").get("artifacts").path(), "artifacts"),
            Tool::Truffle => (script.get("contracts_build_directory").path(), "build/contracts"),
        };
        let path = Value::from(self.folder.locate(set.as_deref().unwrap_or(usual)));
        Choice { reason: format!("The output of {}.", self.name()), toml: format!("artifacts = [{path}]") }
    }

    /// A key of Foundry's default profile.
    pub fn foundry_setting(&self, key: &str) -> Option<Value> {
        self.config.parse::<Table>().ok()?.get("profile")?.get("default")?.get(key).cloned()
    }

    fn foundry_path(&self, key: &str) -> Option<String> {
        Some(self.foundry_setting(key)?.as_str()?.to_owned())
    }

    fn deployments(&self) -> Vec<Deployment> {
        let (mut deployments, compile) = match self.tool {
            Tool::Foundry => (self.forge_scripts(), "forge build"),
            Tool::Hardhat => {
                let all =
                    self.hardhat_deploy().into_iter().chain(self.ignition_modules()).chain(self.hardhat_scripts());
                (all.collect(), "hardhat compile")
            }
            Tool::Truffle => (self.migrations().into_iter().collect(), "truffle compile"),
        };
        deployments.push(Deployment { source: None, command: compile.to_owned() });
        deployments
    }

    fn forge_scripts(&self) -> Vec<Deployment> {
        let folders = self.foundry_path("script").map_or(vec!["script".into(), "scripts".into()], |set| vec![set]);
        let folders = folders.iter().flat_map(|folder| [folder.clone(), format!("{folder}/deploy")]);
        let export = SCAFFOLD_EXPORTS.iter().find(|file| self.folder.has(file));
        let export = export.map(|file| format!(" && node {file}")).unwrap_or_default();
        let files = folders.flat_map(|folder| self.folder.files(&folder, &["sol"]));
        let deployment = |file: String| {
            let text = self.folder.text(&file);
            let names = |text| -> Vec<&str> {
                let words: Vec<_> = Script::new(text).words().collect();
                words.windows(2).filter(|pair| pair[0] == "contract").map(|pair| pair[1]).collect()
            };
            let own = *names(text.split_once("function run()")?.0).last()?;
            // Forge does not choose among the contracts of a file.
            let target = if names(&text).len() > 1 { format!(" --tc {own}") } else { String::new() };
            Some(Deployment::of(file, |file| format!("forge script {file}{target} {FORGE_FLAGS}{export}")))
        };
        files.filter_map(deployment).collect()
    }

    fn hardhat_deploy(&self) -> Option<Deployment> {
        let has_plugin = self.config.contains("hardhat-deploy") || self.folder.depends_on("hardhat-deploy");
        let asks_questions = installed_major(&self.folder.path, "hardhat-deploy") >= Some(2);
        let flags = if asks_questions { "--reset --skip-prompts" } else { "--reset" };
        (has_plugin && self.folder.has("deploy"))
            .then(|| Deployment::of("deploy".into(), |_| format!("hardhat deploy --network localhost {flags}")))
    }

    /// Leaves out the modules that others use, since they are deployed with those.
    fn ignition_modules(&self) -> Vec<Deployment> {
        let mut modules = self.folder.files("ignition/modules", &JAVASCRIPT);
        let texts: Vec<String> = modules.iter().map(|module| self.folder.text(module)).collect();
        let scripts: Vec<Script> = texts.iter().map(|text| Script::new(text)).collect();
        let used: Vec<&str> = scripts.iter().flat_map(Script::texts).filter(|text| text.starts_with("./")).collect();
        modules.retain(|module| !used.iter().any(|path| stem(path) == stem(module)));
        let parameters =
            if self.folder.has("ignition/parameters.json") { " --parameters ignition/parameters.json" } else { "" };
        let command =
            |module: &str| format!("hardhat ignition deploy {module} --network localhost --reset{parameters}");
        modules.into_iter().map(|module| Deployment::of(module, command)).collect()
    }

    fn hardhat_scripts(&self) -> Vec<Deployment> {
        // They lie beside the contracts, wherever those are.
        let sources = Script::new(&self.config).get("paths").get("sources").path().unwrap_or_default();
        let beside = sources.trim_start_matches("./").rsplit_once('/').map(|(parent, _)| format!("{parent}/scripts"));
        let scripts = beside.into_iter().chain(["scripts".into()]).flat_map(|it| self.folder.files(&it, &JAVASCRIPT));
        // Scaffold-ETH 2 has a `runHardhatDeployWithPK.ts`, which asks for a real key.
        let scripts =
            scripts.filter(|file| stem(file).trim_start_matches(|c: char| !c.is_alphabetic()).starts_with("deploy"));
        scripts.map(|file| Deployment::of(file, |file| format!("hardhat run {file} --network localhost"))).collect()
    }

    fn migrations(&self) -> Option<Deployment> {
        let folder = Script::new(&self.config).get("migrations_directory").path().unwrap_or("migrations".into());
        let command = |_: &str| "truffle migrate --network development --reset".to_owned();
        self.folder.has(&folder).then(|| Deployment::of(folder, command))
    }
}

impl Deployment {
    fn of(source: String, command: impl Fn(&str) -> String) -> Self {
        Self { command: command(&quote(&source)), source: Some(source) }
    }

    fn likelihood(&self) -> Likelihood {
        let Some(name) = self.source.as_deref().map(stem) else { return Likelihood::OnlyCompiles };
        let rest = name.replace("deploy", "");
        match rest.trim_matches(|letter: char| !letter.is_alphabetic()) {
            "" | "all" | "migrations" => Likelihood::Main,
            "local" | "localhost" | "anvil" | "dev" | "development" => Likelihood::ForLocalChain,
            _ if name.contains("deploy") => Likelihood::Named,
            _ => Likelihood::Other,
        }
    }
}

/// `deploy` for `script/Deploy.s.sol`.
fn stem(file: &str) -> String {
    Path::new(file).file_prefix().unwrap_or_default().to_string_lossy().to_lowercase()
}
