//! Where a test finds each contract's creation code.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sungari_artifacts::{Contract, Tool};
use sungari_project::Config;

use crate::{text, toolchain};

#[derive(Clone, Serialize)]
pub struct Artifact {
    /// From the project's folder.
    pub file: String,
    /// The way to the code in that JSON.
    pub keys: Vec<String>,
}

pub struct Catalog<'a> {
    config: &'a Config,
    documents: Vec<(PathBuf, Document)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    output: Option<Box<Document>>,
    contracts: BTreeMap<String, BTreeMap<String, IgnoredAny>>,
    contract_name: Option<String>,
    bytecode: Option<Value>,
}

impl<'a> Catalog<'a> {
    pub fn read(config: &'a Config) -> Self {
        let walk =
            |path| WalkBuilder::new(config.root.join(path)).standard_filters(false).sort_by_file_name(Ord::cmp).build();
        let files = config.artifacts.iter().flat_map(walk).flatten().map(ignore::DirEntry::into_path);
        let documents = files.filter(|file| file.extension().is_some_and(|it| it == "json")).filter_map(|file| {
            let document = serde_json::from_str(fs::read_to_string(&file).ok()?.trim_start_matches('\u{feff}')).ok()?;
            Some((file, document))
        });
        Self { config, documents: documents.collect() }
    }

    /// A file of the contract's own comes first, since the name of a build-info file changes with each build.
    pub fn find(&self, contract: &Contract) -> Option<Artifact> {
        let (file, keys) = self.single(contract).or_else(|| self.usual(contract)).or_else(|| self.bundled(contract))?;
        let keys = keys.into_iter().map(str::to_owned).collect();
        Some(Artifact { file: text::relative(&self.config.root, &file), keys })
    }

    fn single(&self, contract: &Contract) -> Option<(PathBuf, Vec<&str>)> {
        let source = Path::new(&contract.path).file_name();
        let named = self.documents.iter().filter(|(file, Document { contract_name, bytecode, .. })| {
            let name = contract_name.as_deref().or_else(|| file.file_prefix()?.to_str());
            bytecode.is_some() && name == Some(&contract.name)
        });
        let (file, document) = named.min_by_key(|(file, _)| file.parent().and_then(Path::file_name) != source)?;
        let is_plain = document.bytecode.as_ref().is_some_and(Value::is_string);
        Some((file.clone(), if is_plain { vec!["bytecode"] } else { vec!["bytecode", "object"] }))
    }

    /// The set-up compiles on a copy, so the project itself may have no artifacts yet.
    fn usual(&self, contract: &Contract) -> Option<(PathBuf, Vec<&str>)> {
        let is_folder = |path: &&PathBuf| path.extension().is_none() && !path.ends_with("build-info");
        self.config.artifacts.iter().filter(is_folder).find_map(|path| {
            let (folder, name) = (self.config.root.join(path), format!("{}.json", contract.name));
            let source = Path::new(&contract.path);
            Some(match toolchain::of(self.config, path)?.0 {
                Tool::Foundry => (folder.join(source.file_name()?).join(name), vec!["bytecode", "object"]),
                Tool::Hardhat => (folder.join(source).join(name), vec!["bytecode"]),
                Tool::Truffle => (folder.join(name), vec!["bytecode"]),
            })
        })
    }

    fn bundled<'b>(&self, contract: &'b Contract) -> Option<(PathBuf, Vec<&'b str>)> {
        self.documents.iter().find_map(|(file, document)| {
            let output = document.output.as_deref();
            output.unwrap_or(document).contracts.get(&contract.path)?.get(&contract.name)?;
            let keys = ["contracts", &contract.path, &contract.name, "evm", "bytecode", "object"];
            Some((file.clone(), output.map(|_| "output").into_iter().chain(keys).collect()))
        })
    }
}
