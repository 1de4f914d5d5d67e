use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use alloy_primitives::{B256, keccak256};

use crate::map::{Outline, Span};

/// The files of one compilation, by the numbers that its source maps give them.
pub type Sources = BTreeMap<u32, Arc<Source>>;

/// A Solidity file.
#[derive(Debug)]
pub struct Source {
    /// As the compiler knew it, less the `project` prefix of Hardhat 3 and Truffle.
    pub path: String,
    root: PathBuf,
    hash: Option<B256>,
    text: OnceLock<Option<String>>,
    outline: OnceLock<Option<Arc<Outline>>>,
}

impl Source {
    /// Without `text`, the file is read from under `root` when it is first needed, and must then have `hash`.
    pub(crate) fn new(path: String, text: Option<String>, hash: Option<B256>, root: &Path) -> Arc<Self> {
        let text = text.map_or_else(OnceLock::new, |text| OnceLock::from(Some(text)));
        // Truffle 4 gives whole paths, of wherever the project then was.
        let mut tails = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]).filter(|_| path.starts_with('/'));
        let path = tails.find(|tail| root.join(tail).is_file()).unwrap_or(&path).to_owned();
        Arc::new(Self { path, root: root.to_owned(), hash, text, outline: OnceLock::new() })
    }

    /// None if the file is missing, or has changed since it was compiled.
    pub fn text(&self) -> Option<&str> {
        self.text.get_or_init(|| self.read()).as_deref()
    }

    /// Empty if the text has no such part.
    pub fn excerpt(&self, span: &Span) -> &str {
        self.text().and_then(|text| text.get(span.clone())).unwrap_or_default()
    }

    pub(crate) fn outline(&self) -> Option<&Arc<Outline>> {
        self.outline.get_or_init(|| Outline::new(self.text()?).map(Arc::new)).as_ref()
    }

    /// Whether the file belongs to a package, and not to the project itself.
    pub fn is_dependency(&self) -> bool {
        let mut folders = self.path.split('/');
        let first = folders.next().unwrap_or_default();
        first.starts_with('@')
            || matches!(first, "lib" | "npm" | "node_modules" | "dependencies" | "hardhat" | "forge-std")
            || folders.any(|folder| folder == "node_modules")
            || (!self.root.join(&self.path).exists() && self.in_node_modules().is_some())
    }

    /// Whether the project has a file of this path that differs from what was compiled, by more than line endings.
    pub(crate) fn has_changed(&self) -> bool {
        let differs = |now: String| self.text().is_none_or(|text| !text.lines().eq(now.lines()));
        fs::read_to_string(self.root.join(&self.path)).is_ok_and(differs)
    }

    fn in_node_modules(&self) -> Option<PathBuf> {
        self.root.ancestors().map(|folder| folder.join("node_modules").join(&self.path)).find(|path| path.is_file())
    }

    fn read(&self) -> Option<String> {
        let own = Some(self.root.join(&self.path)).filter(|path| path.is_file());
        let text = fs::read_to_string(own.or_else(|| self.in_node_modules())?).ok()?;
        let is_current = |text: &String| self.hash.is_none_or(|hash| keccak256(text) == hash);
        // Foundry gives the compiler LF line endings, whatever is on disk.
        let with_line_feeds = text.replace("\r\n", "\n");
        [text, with_line_feeds].into_iter().find(is_current)
    }
}
