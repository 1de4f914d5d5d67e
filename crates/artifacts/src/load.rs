//! Turns files of compiler output into one list of contracts.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use ignore::WalkBuilder;

use crate::formats::{CodeObject, Document, Input, Metadata, Output, parse_abi, parse_layout};
use crate::source::Sources;
use crate::{Artifacts, Contract, Source, Tool, read_file};

/// A file is held in memory while it is read.
const MOST_MEGABYTES: u64 = 1024;

/// Of the keys that an artifact starts with, those that other files seldom have, and the rest.
const OWN_KEYS: [&str; 5] = ["abi", "_format", "contractName", "solcVersion", "source_id_to_path"];
const COMMON_KEYS: [&str; 3] = ["contracts", "input", "output"];

pub fn artifacts(paths: &[PathBuf], root: &Path) -> Result<Artifacts> {
    let (mut contracts, mut damaged_files) = (Vec::new(), Vec::new());
    for path in paths.iter().map(|path| root.join(path)) {
        // In a monorepo, source paths start at the toolchain's own folder.
        let mut inside = path.ancestors().take_while(|folder| folder.starts_with(root));
        let own_root = inside.find(|folder| Tool::ALL.iter().any(|tool| tool.config_in(folder).is_some()));
        let mut loader = Loader::new(own_root.unwrap_or(root));
        let is_folder = path.is_dir();
        for file in if is_folder { json_files(&path)? } else { vec![path.clone()] } {
            // The root may be a scratch copy, which is gone when the message is read.
            let name = file.strip_prefix(root).unwrap_or(&file).display().to_string();
            let broken = || format!("the artifact {name} is broken or cut short; compile again");
            match loader.read(&read_json(&file, &name)?, &file).with_context(broken)? {
                Content::Output => {}
                Content::Other if is_folder => {}
                Content::Damaged(_) if is_folder => damaged_files.push(name),
                Content::Damaged(error) => return Err(error).with_context(broken),
                Content::Other => bail!(
                    "{name} is not compiler output; name the artifacts of Foundry, Hardhat or Truffle, a build-info \
                     file, or the standard JSON output of solc"
                ),
            }
        }
        contracts.extend(loader.finish());
    }
    Ok(Artifacts { contracts: merge(contracts), damaged_files })
}

fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp);
    let mut files = Vec::new();
    for entry in walk.filter_entry(|entry| entry.file_name() != "node_modules").build() {
        let path = entry.with_context(|| format!("cannot list the artifacts in {}", folder.display()))?.into_path();
        if path.extension().is_some_and(|extension| extension == "json") && path.is_file() {
            files.push(path);
        }
    }
    Ok(files)
}

/// Keeps one of the copies of each contract, with a source map if any has one.
fn merge(mut contracts: Vec<Contract>) -> Vec<Contract> {
    fn key(contract: &Contract) -> (&str, &[u8], &[u8]) {
        (&contract.name, &contract.runtime.bytes, &contract.creation.bytes)
    }
    contracts.sort_by(|a, b| {
        (key(a), !a.has_source_map(), a.path.is_empty(), &a.path).cmp(&(
            key(b),
            !b.has_source_map(),
            b.path.is_empty(),
            &b.path,
        ))
    });
    contracts.dedup_by(|copy, kept| {
        let is_copy = key(copy) == key(kept) && (copy.path == kept.path || copy.path.is_empty());
        kept.has_own_file |= is_copy && copy.has_own_file;
        is_copy
    });
    contracts.sort_by(|a, b| (&a.path, &a.name).cmp(&(&b.path, &b.name)));
    contracts
}

struct Loader<'a> {
    root: &'a Path,
    contracts: Vec<Contract>,
    singles: Vec<Single>,
    /// The numbers that each of Foundry's compilations gives to paths.
    numberings: Vec<BTreeMap<String, u32>>,
}

/// What a file turns out to hold.
enum Content {
    Output,
    /// It may have been compiler output, but too little is left to be sure.
    Damaged(serde_json::Error),
    Other,
}

/// The artifact of one contract. It numbers only its own source file, so the rest must come from its neighbours.
struct Single {
    contract: Contract,
    file_number: Option<u32>,
    text: Option<String>,
    metadata: Metadata,
}

impl<'a> Loader<'a> {
    fn new(root: &'a Path) -> Self {
        Self { root, contracts: Vec::new(), singles: Vec::new(), numberings: Vec::new() }
    }

    fn read(&mut self, json: &[u8], file: &Path) -> Result<Content> {
        // Serde would also fill a struct from an array, such as a bare ABI.
        if json.trim_ascii_start().starts_with(b"[") {
            return Ok(Content::Other);
        }
        let error = match serde_json::from_slice(json) {
            Ok(document) => return self.add(document, file),
            Err(error) => error,
        };
        // These tell a damaged artifact from a file that never was strict JSON, such as a `tsconfig.json`.
        let start = String::from_utf8_lossy(&json[..json.len().min(1024)]);
        let starts_with_any = |keys: &[&str]| keys.iter().any(|key| start.contains(&format!("\"{key}\":")));
        if !error.is_data() && (starts_with_any(&OWN_KEYS) || starts_with_any(&COMMON_KEYS)) {
            return Err(error.into());
        }
        Ok(if error.is_eof() || starts_with_any(&OWN_KEYS) { Content::Damaged(error) } else { Content::Other })
    }

    fn add(&mut self, document: Document, file: &Path) -> Result<Content> {
        let is_hardhat_3 = document.format.starts_with("hh3-");
        if let Some(output) = document.output {
            let input = match document.input {
                None if is_hardhat_3 => read_input(&file.with_extension("").with_extension("json")),
                input => input,
            };
            self.add_output(output, input.unwrap_or_default(), is_hardhat_3)?;
        } else if let Some(contracts) = document.contracts {
            self.add_output(Output { contracts, sources: document.sources }, Input::default(), false)?;
        } else if document.abi.is_some() && document.bytecode.is_some() {
            self.singles.push(single(document, file)?);
        } else if !document.source_paths.is_empty() {
            self.numberings.push(document.source_paths.into_iter().map(|(number, path)| (path, number)).collect());
        } else {
            return Ok(Content::Other);
        }
        Ok(Content::Output)
    }

    fn add_output(&mut self, output: Output, mut input: Input, is_hardhat_3: bool) -> Result<()> {
        let own_path = |path: &str| path.strip_prefix("project/").filter(|_| is_hardhat_3).unwrap_or(path).to_owned();
        if input.sources.is_empty() {
            let contracts = output.contracts.values().flat_map(BTreeMap::values);
            input.sources.extend(contracts.flat_map(|contract| Metadata::parse(contract.metadata).sources));
        }
        let sources = output.sources.iter().filter_map(|(path, source)| {
            let details = input.sources.remove(path).unwrap_or_default();
            Some((source.id?, Source::new(own_path(path), details.content, details.keccak256, self.root)))
        });
        let sources = Arc::new(sources.collect::<Sources>());
        for (path, contracts) in output.contracts {
            for (name, contract) in contracts {
                let Some(abi) = contract.abi else { continue };
                self.contracts.push(Contract {
                    name,
                    path: own_path(&path),
                    abi: parse_abi(&abi),
                    addresses: BTreeMap::new(),
                    layout: parse_layout(contract.storage_layout),
                    creation: CodeObject::parse(contract.evm.bytecode)?,
                    runtime: CodeObject::parse(contract.evm.deployed_bytecode)?,
                    sources: sources.clone(),
                    has_own_file: false,
                });
            }
        }
        Ok(())
    }

    /// Gives each single artifact its sources.
    fn finish(mut self) -> Vec<Contract> {
        let mut texts = BTreeMap::new();
        let mut neighbours = BTreeMap::new();
        for single in &mut self.singles {
            let path = &single.contract.path;
            texts.extend(single.text.take().map(|text| (path.clone(), text)));
            neighbours.extend(single.file_number.map(|number| (path.clone(), number)));
        }
        let mut shared = BTreeMap::new();
        for Single { mut contract, file_number, metadata, .. } in self.singles {
            let hashes: BTreeMap<_, _> =
                metadata.sources.iter().map(|(path, details)| (truffle_path(path), details.keccak256)).collect();
            let numbering = self.numberings.iter().find(|numbering| {
                file_number.is_some_and(|number| numbering.get(&contract.path) == Some(&number))
                    && hashes.keys().all(|path| numbering.contains_key(*path))
            });
            let numbering = numbering.unwrap_or(&neighbours);
            let imported = hashes.keys().filter_map(|path| numbering.get_key_value(*path));
            // Without metadata, it may have imported any.
            let numbered = imported.chain(numbering.iter().take_while(|_| hashes.is_empty()));
            let mut paths: BTreeMap<u32, &String> = numbered.map(|(path, number)| (*number, path)).collect();
            paths.extend(file_number.map(|number| (number, &contract.path)));
            let sources = paths.into_iter().map(|(number, path)| {
                let hash = hashes.get(path.as_str()).copied().flatten();
                let new = || Source::new(path.clone(), texts.get(path).cloned(), hash, self.root);
                (number, shared.entry((path.clone(), hash)).or_insert_with(new).clone())
            });
            contract.sources = Arc::new(sources.collect());
            self.contracts.push(contract);
        }
        self.contracts
    }
}

fn single(document: Document, file: &Path) -> Result<Single> {
    let metadata = Metadata::parse(document.metadata);
    let (target_path, target_name) = metadata.settings.compilation_target.clone().pop_first().unzip();
    let ast = document.ast.unwrap_or_default();
    let file_number = ast.file_number().or_else(|| document.id.as_u64()?.try_into().ok());
    let path = document.source_name.or(target_path).or(ast.absolute_path).or(document.source_path).unwrap_or_default();
    // Foundry names the file `Game.0.8.28.json` when there are several compilers.
    let file_name = || file.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
    let contract = Contract {
        name: document.contract_name.or(target_name).unwrap_or_else(file_name),
        path: truffle_path(&path).to_owned(),
        abi: parse_abi(&document.abi.unwrap_or_default()),
        addresses: (document.networks.iter())
            .filter_map(|(id, deployment)| Some((id.parse().ok()?, deployment.address.parse().ok()?)))
            .collect(),
        creation: CodeObject::parse(document.bytecode.map(|code| code.with_source_map(document.source_map)))?,
        runtime: CodeObject::parse(
            document.deployed_bytecode.map(|code| code.with_source_map(document.deployed_source_map)),
        )?,
        layout: parse_layout(document.storage_layout),
        sources: Arc::default(),
        has_own_file: true,
    };
    Ok(Single { contract, file_number, text: document.source, metadata })
}

fn truffle_path(path: &str) -> &str {
    path.strip_prefix("project:/").unwrap_or(path)
}

fn read_input(file: &Path) -> Option<Input> {
    serde_json::from_slice::<Document>(&read_file(file, MOST_MEGABYTES).ok()?).ok()?.input
}

fn read_json(file: &Path, name: &str) -> Result<Vec<u8>> {
    read_file(file, MOST_MEGABYTES).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => anyhow!("cannot read {name}: {error}; compile in parts, or without the AST"),
        _ => anyhow!(error).context(format!("cannot read the artifacts at {name}; compile the contracts first")),
    })
}
