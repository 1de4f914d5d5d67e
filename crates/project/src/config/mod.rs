//! `sungari.toml`.

mod app;
mod chain;
mod findings;
mod mistake;
mod recognised;
mod steps;
mod values;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sungari_artifacts::read_file;
use sungari_model::Silence;
use toml::Spanned;

use self::app::AppTable;
pub use self::app::{App, Source};
pub use self::chain::Chain;
pub use self::findings::Invariant;
use self::findings::{InvariantTable, SilenceTable};
use self::mistake::Document;
pub use self::recognised::init;
use self::steps::StepTable;
pub use self::steps::{FirstStep, Step, StepKind, Target, Transaction};
pub use self::values::{LARGEST_ID, Literal, parse_address, spell_units};

const FILE_NAME: &str = "sungari.toml";
const MOST_MEGABYTES: u64 = 1;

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
    /// None if only the chain is wanted.
    pub app: Option<App>,
    pub chain: Chain,
    pub wallet: Wallet,
    pub network: Network,
    pub search: Search,
    pub silences: Vec<Silence>,
    pub invariants: Vec<Invariant>,
    /// What was recognised in place of missing keys, as commented TOML.
    pub recognised: String,
    pub(crate) setup: Vec<Step>,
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
    setup: Vec<Spanned<StepTable>>,
    #[serde(skip)]
    recognised_setup: Vec<Spanned<StepTable>>,
    wallet: Wallet,
    network: Network,
    search: Search,
    silence: Vec<Spanned<SilenceTable>>,
    invariant: Vec<Spanned<InvariantTable>>,
}

impl Config {
    /// Reads the `sungari.toml` in `dir`, if there is one, and recognises what it leaves unsaid.
    pub fn load(dir: &Path) -> Result<Self> {
        Self::read(dir, true)
    }

    /// Like `load`, but leaves the page out.
    pub fn load_chain(dir: &Path) -> Result<Self> {
        Self::read(dir, false)
    }

    fn read(dir: &Path, needs_app: bool) -> Result<Self> {
        check_folder(dir)?;
        let (path, root) = (dir.join(FILE_NAME), dir.canonicalize()?);
        let bytes = match read_file(&path, MOST_MEGABYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                bail!("cannot read {}: {error}; move long lists of steps into a script", path.display())
            }
            bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let document = Document::new(&path, &bytes)?;
        let mut file: File = toml::from_str(document.text).map_err(|error| document.explain(&error))?;
        let recognised = recognised::complete(&mut file, document.text, &root, needs_app)?;
        ensure!(path.exists() || !recognised.is_empty(), recognised::nothing_found(dir));
        ensure!(
            file.app.is_some() || !needs_app,
            "no front end was recognised; say where the page is in {}:\n\n{APP_EXAMPLE}",
            path.display()
        );
        file.chain.check().with_context(|| path.display().to_string())?;
        let app = file.app.filter(|_| needs_app).map(|app| document.check(app, |it| App::new(it, &file.network.allow)));
        let written = file.setup.into_iter().map(|table| {
            let line = Some(document.line(table.span().start));
            Ok(Step { line, kind: document.check(table, StepKind::try_from)? })
        });
        let found = file.recognised_setup.into_iter().map(Spanned::into_inner);
        let setup = written.chain(found.map(|table| Ok(Step { line: None, kind: table.try_into()? })));
        let silences = file.silence.into_iter().map(|table| document.check(table, SilenceTable::check));
        let mut invariants = Vec::new();
        for table in file.invariant {
            invariants.push(document.check(table, |table| table.check(&invariants))?);
        }
        Ok(Self {
            root,
            app: app.transpose()?,
            recognised,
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
        self.app.as_ref().is_some_and(App::has_commands)
            || self.setup.iter().any(|step| matches!(step.kind, StepKind::Command(_)))
    }
}

fn check_folder(dir: &Path) -> Result<()> {
    ensure!(dir.is_dir(), "{} is not a folder; name the project's folder", dir.display());
    Ok(())
}

impl Default for Search {
    fn default() -> Self {
        Self { values: Vec::new(), avoid: Vec::new(), start_urls: Vec::new(), first: Vec::new(), accounts: 3 }
    }
}
