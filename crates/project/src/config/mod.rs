//! `sungari.toml`.

mod app;
mod findings;
mod mistake;
mod steps;
mod values;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sungari_chain::Hardfork;
use sungari_model::Silence;
use toml::Spanned;

use self::app::AppTable;
pub use self::app::{App, Source};
pub use self::findings::Invariant;
use self::findings::{InvariantTable, SilenceTable};
use self::mistake::Document;
pub use self::steps::{FirstStep, Step, StepKind, Target, Transaction};
pub use self::values::{Literal, spell_units};

const FILE_NAME: &str = "sungari.toml";

const APP_EXAMPLE: &str = "    [app]
    dir = \"dist\"                      # the built page; or, in its place:
    # command = \"npm run dev\"
    # url = \"http://localhost:5173\"";

/// A project's `sungari.toml`, checked. Its paths are relative to `root`.
#[derive(Clone, Debug)]
pub struct Config {
    pub root: PathBuf,
    pub artifacts: Vec<PathBuf>,
    /// More variables that commands may see, by name or as `PREFIX_*`.
    pub env: Vec<String>,
    pub app: App,
    pub chain: Chain,
    pub wallet: Wallet,
    pub network: Network,
    pub search: Search,
    pub silences: Vec<Silence>,
    pub invariants: Vec<Invariant>,
    pub(crate) setup: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [chain] table")]
pub struct Chain {
    #[serde(deserialize_with = "values::chain_id")]
    pub id: u64,
    #[serde(deserialize_with = "values::network_id")]
    pub network_id: Option<u64>,
    #[serde(deserialize_with = "values::hardfork")]
    pub hardfork: Hardfork,
    #[serde(deserialize_with = "values::time")]
    pub genesis_time: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [wallet] table")]
pub struct Wallet {
    #[serde(deserialize_with = "values::paths")]
    pub inject: Vec<PathBuf>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [network] table")]
pub struct Network {
    #[serde(deserialize_with = "values::hosts")]
    pub allow: Vec<String>,
    #[serde(deserialize_with = "values::served_files")]
    pub serve: BTreeMap<String, PathBuf>,
}

/// Hints for exploring the page.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a [search] table")]
pub struct Search {
    #[serde(deserialize_with = "values::texts")]
    pub values: Vec<String>,
    #[serde(deserialize_with = "values::texts")]
    pub avoid: Vec<String>,
    #[serde(deserialize_with = "values::texts")]
    pub start_urls: Vec<String>,
    pub first: Vec<FirstStep>,
    #[serde(deserialize_with = "values::account_count")]
    pub accounts: usize,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(deserialize_with = "values::paths")]
    artifacts: Vec<PathBuf>,
    #[serde(deserialize_with = "values::variables")]
    env: Vec<String>,
    app: Option<Spanned<AppTable>>,
    chain: Chain,
    setup: Vec<Spanned<steps::StepTable>>,
    wallet: Wallet,
    network: Network,
    search: Search,
    silence: Vec<Spanned<SilenceTable>>,
    invariant: Vec<Spanned<InvariantTable>>,
}

impl Config {
    /// Reads the `sungari.toml` in `dir`.
    pub fn load(dir: &Path) -> Result<Self> {
        ensure!(dir.is_dir(), "{} is not a folder; name the folder that holds {FILE_NAME}", dir.display());
        let path = dir.join(FILE_NAME);
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "there is no {}; write one like this:\n\n    artifacts = [\"out\"]               \
                 # the compiler's output\n\n{APP_EXAMPLE}\n\n    [[setup]]\n    deploy = \"MyContract\"",
                path.display()
            ),
            Err(error) if error.kind() == ErrorKind::InvalidData => {
                bail!("{} is not UTF-8 text; save it with that encoding", path.display())
            }
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let document = Document { path: &path, text: text.trim_start_matches('\u{feff}') };
        let file: File = toml::from_str(document.text).map_err(|error| document.explain(&error))?;
        let Some(app) = file.app else {
            bail!("{} does not say where the page is; add:\n\n{APP_EXAMPLE}", path.display())
        };
        let setup = file.setup.into_iter().map(|table| {
            let line = document.line(table.span().start);
            Ok(Step { line, kind: document.check(table, StepKind::try_from)? })
        });
        let silences = file.silence.into_iter().map(|table| document.check(table, SilenceTable::check));
        let mut invariants = Vec::new();
        for table in file.invariant {
            invariants.push(document.check(table, |table| table.check(&invariants))?);
        }
        Ok(Self {
            root: dir.canonicalize()?,
            app: document.check(app, |table| App::new(table, &file.network.allow))?,
            setup: setup.collect::<Result<_>>()?,
            artifacts: file.artifacts,
            env: file.env,
            chain: file.chain,
            wallet: file.wallet,
            network: file.network,
            search: file.search,
            silences: silences.collect::<Result<_>>()?,
            invariants,
        })
    }

    pub fn file(&self) -> PathBuf {
        self.root.join(FILE_NAME)
    }

    pub(crate) fn has_commands(&self) -> bool {
        matches!(self.app.source, Source::Command(_))
            || self.setup.iter().any(|step| matches!(step.kind, StepKind::Command(_)))
    }
}

impl Default for Chain {
    fn default() -> Self {
        Self { id: 31337, network_id: None, hardfork: Hardfork::default(), genesis_time: None }
    }
}

impl Default for Search {
    fn default() -> Self {
        Self { values: Vec::new(), avoid: Vec::new(), start_urls: Vec::new(), first: Vec::new(), accounts: 3 }
    }
}
