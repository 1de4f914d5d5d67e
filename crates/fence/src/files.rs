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
    /// The folder of the start URL. An app that was built for a base path is found below it too.
    base: String,
}

impl Folder {
    pub fn new(dir: &Path, start: &Url) -> anyhow::Result<Self> {
        let root = dir.canonicalize().with_context(|| format!("cannot serve the app from {}", dir.display()))?;
        let base = decoded_path(start).rsplit_once('/').map_or("", |(base, _)| base).to_owned();
        Ok(Self { root, base })
    }

    pub fn respond(&self, request: &Parts, url: &Url) -> Response {
        if !matches!(request.method, Method::GET | Method::HEAD) {
            return text(StatusCode::METHOD_NOT_ALLOWED, "The app is served from a folder, which can only be read.");
        }
        let path = decoded_path(url);
        if path.split('/').any(|name| name.starts_with('.')) {
            return not_found();
        }
        if let Some(file) = self.find(&path) {
            return respond(request, &file);
        }
        if let Some(index) = self.find(&format!("{path}/index.html")) {
            return if path.ends_with('/') { respond(request, &index) } else { add_slash(url) };
        }
        let accept = request.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
        let is_navigation = accept.is_some_and(|accept| accept.contains("text/html"));
        if !is_navigation && Path::new(&path).extension().is_some() {
            return not_found();
        }
        let page = self.find(&format!("{path}.html")).or_else(|| self.find("/index.html"));
        page.map_or_else(not_found, |page| respond(request, &page))
    }

    fn find(&self, path: &str) -> Option<PathBuf> {
        let below_base = || path.strip_prefix(&self.base).filter(|rest| rest.starts_with('/'));
        self.file_inside(path).or_else(|| self.file_inside(below_base()?))
    }

    /// Links are followed, but only to a file that could have been asked for by its own name.
    fn file_inside(&self, path: &str) -> Option<PathBuf> {
        let file = self.root.join(path.trim_start_matches('/'));
        let real = file.canonicalize().ok()?;
        let is_hidden =
            real.strip_prefix(&self.root).ok()?.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        (!is_hidden && real.is_file()).then_some(file)
    }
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
