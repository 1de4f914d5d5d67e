//! From the stack of a page's error to the line that its author wrote.

use std::collections::BTreeMap;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use oxc_sourcemap::SourceMap;
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use sungari_model::PageError;
use url::Url;

use crate::text::shortened;

/// V8 keeps ten unless the page asks for more.
const MOST_FRAMES: usize = 50;
const MOST_CHARACTERS: usize = 160;

type Read<'a> = &'a dyn Fn(&str) -> Option<Vec<u8>>;

#[derive(Serialize, Deserialize)]
pub struct PageSource {
    pub path: String,
    /// Counted from 1, as the column is.
    pub line: u32,
    pub column: u32,
    /// Empty if the source is not at hand.
    pub text: String,
}

impl PageSource {
    /// Some bundlers write whole paths, and the folder that they ran in is gone when the report is read.
    pub fn leave(&mut self, folder: &Path) {
        // Vite serves a file outside its root as `/@fs/` and its whole path.
        let whole = self.path.strip_prefix("@fs/").unwrap_or(&self.path);
        let whole = Path::new("/").join(whole);
        // The source map of a package may lead up out of the folder.
        let mut folders = folder.ancestors().filter(|folder| folder.components().count() > 2);
        if let Some(inside) = folders.find_map(|folder| whole.strip_prefix(folder).ok()) {
            self.path = inside.to_string_lossy().into_owned();
        }
    }
}

/// A place in a script, counted from 0.
struct Position {
    url: Url,
    line: u32,
    column: u32,
}

struct Script {
    text: String,
    /// With the URL that its sources are relative to.
    map: Option<(Url, SourceMap<'static>)>,
}

/// The first frame that is the app's own. A script that cannot be read is likely a library from another host, so it
/// counts only if there is no other.
pub fn of(error: &PageError, read: Read) -> Option<PageSource> {
    let frames = error.stack.strip_prefix(&error.message).unwrap_or(&error.stack);
    let frames = frames.lines().filter_map(frame).take(MOST_FRAMES);
    let mut scripts = BTreeMap::new();
    let mut unread = None;
    for frame in frames.filter(|frame| frame.url.scheme() != "sungari" && !is_package(frame.url.path())) {
        match scripts.entry(frame.url.clone()).or_insert_with(|| Script::read(&frame.url, read)) {
            Some(script) => {
                let source = script.original(&frame, read).unwrap_or_else(|| frame.in_text(&script.text));
                if !is_package(&source.path) {
                    return Some(source);
                }
            }
            None => unread = unread.or_else(|| Some(PageSource { path: frame.url.to_string(), ..frame.in_text("") })),
        }
    }
    unread
}

/// Reads `at name (URL:LINE:COLUMN)` or `at URL:LINE:COLUMN`.
fn frame(line: &str) -> Option<Position> {
    let rest = line.trim().strip_prefix("at ")?;
    let place = match rest.strip_suffix(')') {
        Some(rest) => rest.split_once(" (")?.1,
        None => rest.trim_start_matches("async "),
    };
    let (place, column) = place.rsplit_once(':')?;
    let (url, line) = place.rsplit_once(':')?;
    let from_zero = |number: &str| number.parse::<u32>().ok()?.checked_sub(1);
    Some(Position { url: url.parse().ok()?, line: from_zero(line)?, column: from_zero(column)? })
}

fn is_package(path: &str) -> bool {
    path.split('/').any(|folder| folder == "node_modules")
}

impl Script {
    fn read(url: &Url, read: Read) -> Option<Self> {
        let text = read_text(url, read)?;
        Some(Self { map: source_map(url, &text, read), text })
    }

    fn original(&self, frame: &Position, read: Read) -> Option<PageSource> {
        let (base, map) = self.map.as_ref()?;
        let token = map.lookup_source_view_token(&map.generate_lookup_table(), frame.line, frame.column)?;
        let root = map.get_source_root().filter(|root| !root.is_empty());
        let root = root.map(|root| format!("{}/", root.trim_end_matches('/'))).unwrap_or_default();
        let url = base.join(&(root + token.get_source()?)).ok()?;
        // What a dev server gives for the source's URL may be the compiled script again.
        let served = || (url.path() != frame.url.path()).then(|| read_text(&url, read))?;
        let text = token.get_source_content().map(str::to_owned).or_else(served).unwrap_or_default();
        Some(Position { url, line: token.get_src_line(), column: token.get_src_col() }.in_text(&text))
    }
}

impl Position {
    fn in_text(&self, text: &str) -> PageSource {
        let line = text.lines().nth(self.line as usize).unwrap_or_default();
        // Of a minified line, only the part around the column says anything.
        let is_long = line.trim().chars().nth(MOST_CHARACTERS).is_some();
        let start = if is_long { (self.column as usize).saturating_sub(MOST_CHARACTERS / 4) } else { 0 };
        let shown: String = (start > 0).then_some('…').into_iter().chain(line.chars().skip(start)).collect();
        let path = percent_decode_str(self.url.path()).decode_utf8_lossy();
        let index = if path.ends_with('/') { "index.html" } else { "" };
        PageSource {
            path: path.trim_start_matches('/').to_owned() + index,
            line: self.line.saturating_add(1),
            column: self.column.saturating_add(1),
            text: shortened(shown.trim(), MOST_CHARACTERS),
        }
    }
}

fn source_map(script: &Url, text: &str, read: Read) -> Option<(Url, SourceMap<'static>)> {
    let (_, link) = text.rsplit_once("//# sourceMappingURL=")?;
    let link = link.lines().next()?.trim();
    let (base, json) = match link.strip_prefix("data:").and_then(|data| data.split_once(',')) {
        Some((kind, data)) if kind.ends_with(";base64") => (script.clone(), BASE64_STANDARD.decode(data).ok()?),
        Some((_, data)) => (script.clone(), percent_decode_str(data).collect()),
        None => {
            let url = script.join(link).ok()?;
            let json = read(url.as_str())?;
            (url, json)
        }
    };
    Some((base, SourceMap::from_json_string(str::from_utf8(&json).ok()?).ok()?.into_owned()))
}

fn read_text(url: &Url, read: Read) -> Option<String> {
    Some(String::from_utf8_lossy(&read(url.as_str())?).into_owned())
}
