//! `report.html`, one page that opens offline. It is the files of `page/`, the text of `report.json`, and the pictures.

use std::collections::{BTreeMap, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::account::Account;
use crate::folder::Files;

macro_rules! page {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../page/", $name))),*) };
}

const TEMPLATE: &str = page!("index.html");
const STYLE: &str =
    page!("base.css", "widgets.css", "frame.css", "split.css", "findings.css", "sources.css", "graphs.css");
/// Each comes after those that it imports.
#[rustfmt::skip]
const MODULES: &str = page!(
    "report.js", "dom.js", "words.js", "links.js", "widgets.js", "solidity.js", "split.js",
    "differences.js", "pictures.js", "viewer.js", "film.js", "twins.js", "finding.js", "findings.js",
    "listing.js", "sources.js", "relations.js", "def-use.js", "timeline.js", "gaps.js", "overview.js", "main.js"
);
const SIGNATURES: [(&[u8], &str); 2] = [(b"\x89PNG\r\n\x1a\n", "png"), (b"\xff\xd8\xff", "jpeg")];

/// `files` has the pictures of the `findings`.
pub fn render(report_json: &str, findings: &[Account], files: &Files) -> String {
    let (style, script) = (STYLE.replace('\r', ""), script());
    let policy = format!(
        "default-src 'none'; img-src data:; style-src {}; script-src {}; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        hash_source(&style),
        hash_source(&script)
    );
    let (numbers, pictures) = pictures(findings, files);
    // In JSON, a `<` can only be inside a string. Without any, nothing can end the element that holds it.
    let [report, numbers] = [report_json, &json!(numbers).to_string()].map(|json| json.replace('<', "\\u003c"));
    // One pass over the template, so that what is filled in is never searched for blanks.
    let parts = TEMPLATE.split(['{', '}']).map(|part| match part {
        "policy" => &policy,
        "style" => &style,
        "script" => &script,
        "report" => &report,
        "numbers" => &numbers,
        "pictures" => &pictures,
        text => text,
    });
    parts.collect()
}

/// The modules in one scope. A module would wait for the last picture, and a classic script does not.
fn script() -> String {
    let lines = MODULES.lines().filter(|line| !line.starts_with("import "));
    let lines: Vec<&str> = lines.map(|line| line.strip_prefix("export ").unwrap_or(line)).collect();
    format!("\"use strict\";\n{{\n{}\n}}", lines.join("\n"))
}

fn hash_source(text: &str) -> String {
    format!("'sha256-{}'", BASE64_STANDARD.encode(Sha256::digest(text)))
}

/// The number of each path's picture, and the elements that hold them. Equal pictures have one number.
fn pictures(findings: &[Account], files: &Files) -> (BTreeMap<String, usize>, String) {
    let (mut by_path, mut by_content, mut elements) = (BTreeMap::new(), HashMap::new(), String::new());
    for path in findings.iter().flat_map(Account::pictures) {
        let Some(bytes) = files.get(path) else { continue };
        let Some((_, format)) = SIGNATURES.iter().find(|(start, _)| bytes.starts_with(start)) else { continue };
        let next = by_content.len();
        let number = *by_content.entry(Sha256::digest(bytes)).or_insert_with(|| {
            elements += &format!("<script type=\"text/plain\" id=\"picture-{next}\">data:image/{format};base64,");
            BASE64_STANDARD.encode_string(bytes, &mut elements);
            elements += "</script>\n";
            next
        });
        by_path.insert(path.clone(), number);
    }
    (by_path, elements)
}
