//! Static files.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, io};

use anyhow::Context;
use hyper::http::request::Parts;
use hyper::{Method, StatusCode, header};
use mime_guess::mime;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use crate::message::{Response, content, empty, text, with_header};

/// The browser's profile lasts for one run, in which the files do not change. Reloads then cost no request, and
/// Chromium keeps the compiled code of scripts.
const KEEP: &str = "public, max-age=31536000, immutable";

/// The folder that the app's origin is served from.
pub struct Folder {
    root: PathBuf,
    /// Where `node_modules` really is. In a scratch copy of a project, it is a link to the original.
    packages: Option<PathBuf>,
    /// The folder of the start URL. An app that was built for a base path is found below it too.
    base: String,
}

impl Folder {
    pub fn new(dir: &Path, start: &Url) -> anyhow::Result<Self> {
        let root = dir.canonicalize().with_context(|| format!("cannot serve the app from {}", dir.display()))?;
        let base = decoded_path(start).rsplit_once('/').map_or("", |(base, _)| base).to_owned();
        let packages = root.join("node_modules").canonicalize().ok().filter(|real| real.ends_with("node_modules"));
        Ok(Self { root, packages, base })
    }

    pub fn respond(&self, request: &Parts, url: &Url) -> Response {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return text(StatusCode::METHOD_NOT_ALLOWED, "The app is served from a folder, which can only be read.");
        }
        let path = decoded_path(url);
        if path.split('/').any(|name| name.starts_with('.')) {
            return not_found();
        }
        if !path.ends_with('/') && self.find(&format!("{path}/index.html")).is_some() {
            return add_slash(url);
        }
        let accept = request.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
        let is_route =
            accept.is_some_and(|accept| accept.contains("text/html")) || Path::new(&path).extension().is_none();
        self.resolve(&path, is_route).map_or_else(not_found, |file| respond(request, &file))
    }

    fn resolve(&self, path: &str, is_route: bool) -> Option<PathBuf> {
        let pages = [format!("{path}/index.html"), format!("{path}.html"), "/index.html".to_owned()];
        self.find(path).or_else(|| pages.iter().filter(|_| is_route).find_map(|page| self.find(page)))
    }

    fn find(&self, path: &str) -> Option<PathBuf> {
        let below_base = || path.strip_prefix(&self.base).filter(|rest| rest.starts_with('/'));
        self.file_inside(path).or_else(|| self.file_inside(below_base()?))
    }

    /// Links are followed, but only to a file that could have been asked for by its own name.
    fn file_inside(&self, path: &str) -> Option<PathBuf> {
        let path = path.trim_start_matches('/');
        let file = self.root.join(path);
        let real = file.canonicalize().ok()?;
        let root = self.packages.as_ref().filter(|_| path.starts_with("node_modules/")).unwrap_or(&self.root);
        let is_hidden = real.strip_prefix(root).ok()?.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        (!is_hidden && real.is_file()).then_some(file)
    }
}

/// Whether `dir` has a page for the start URL. One that names an HTML file gets no fallback.
pub fn has_start_page(dir: &Path, start: &Url) -> bool {
    let path = decoded_path(start);
    let is_route = !path.ends_with(".html") && !path.ends_with(".htm");
    Folder::new(dir, start).is_ok_and(|folder| folder.resolve(&path, is_route).is_some())
}

pub fn respond(request: &Parts, file: &Path) -> Response {
    read(request, file).unwrap_or_else(|error| text(StatusCode::NOT_FOUND, &format!("Cannot read the file: {error}")))
}

fn read(request: &Parts, file: &Path) -> io::Result<Response> {
    let metadata = fs::metadata(file)?;
    let modified = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    let tag = format!("\"{:x}-{:x}\"", modified.as_nanos(), metadata.len());
    // A reload asks again for the document itself, whatever it was told.
    let response = if request.headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        empty(StatusCode::NOT_MODIFIED)
    } else {
        let bytes = fs::read(file)?;
        content(&media_type(file, &bytes), bytes)
    };
    Ok(with_header(with_header(response, header::ETAG, &tag), header::CACHE_CONTROL, KEEP))
}

fn media_type(file: &Path, bytes: &[u8]) -> String {
    let guess = match file.extension().and_then(|extension| extension.to_str()) {
        Some("js" | "mjs" | "cjs") => mime::TEXT_JAVASCRIPT,
        _ => mime_guess::from_path(file).first_or_octet_stream(),
    };
    // The header would overrule the page's own declaration.
    let has_own_charset = guess == mime::TEXT_HTML && declares_charset(bytes);
    if guess.type_() == mime::TEXT && !has_own_charset { format!("{guess}; charset=utf-8") } else { guess.to_string() }
}

fn declares_charset(html: &[u8]) -> bool {
    let html = String::from_utf8_lossy(html).to_ascii_lowercase();
    let head = html.split("</head").next().unwrap_or_default();
    head.split("<meta").skip(1).any(|rest| rest.split('>').next().is_some_and(|tag| tag.contains("charset")))
}

/// Relative links in a folder's page resolve only if its URL ends with a slash.
fn add_slash(url: &Url) -> Response {
    let location = format!("{}/{}", &url[..Position::AfterPath], &url[Position::AfterPath..]);
    with_header(empty(StatusCode::MOVED_PERMANENTLY), header::LOCATION, &location)
}

fn not_found() -> Response {
    text(StatusCode::NOT_FOUND, "The app's folder has no such file.")
}

fn decoded_path(url: &Url) -> String {
    percent_decode_str(url.path()).decode_utf8_lossy().into_owned()
}
