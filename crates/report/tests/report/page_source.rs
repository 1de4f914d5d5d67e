use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use sungari_artifacts::Artifacts;
use sungari_model::{Finding, Kind, PageError};
use sungari_report::{Report, Run};

use crate::findings::finding;
use crate::session::Outputs;

const ORIGIN: &str = "http://app.test/";

const LIBRARY: &str = "export function parse(text) { if (text) throw new Error('bad ' + text); }";
const MAIN: &str = "import { parse } from 'units';\n\nconst texts: string[] = ['1,5'];\n  parse(texts[0]);\n";

/// Bundles with esbuild, runs the bundle in V8 under its URL, and prints the stack of what it throws.
const SCRIPT: &str = "
    const [root, sourcemap, url] = process.argv.slice(1);
    require('esbuild').buildSync({ absWorkingDir: root, entryPoints: ['src/main.ts'], outdir: 'dist', bundle: true,
        minify: true, sourcemap: sourcemap || false });
    const code = require('fs').readFileSync(root + '/dist/main.js', 'utf8');
    try { require('vm').runInNewContext(code, {}, { filename: url, displayErrors: false }); }
    catch (error) { process.stdout.write(error.stack.split('\\n').slice(0, 3).join('\\n')); }";

fn position(stack: &str, dist: &Path) -> Value {
    let error = PageError { message: stack.lines().next().unwrap().into(), stack: stack.into() };
    let findings = vec![Finding { error: Some(error), ..finding("e", Kind::PageError) }];
    let dist = dist.to_owned();
    let site = Box::new(move |url: &str| fs::read(dist.join(url.strip_prefix(ORIGIN)?)).ok());
    let report = Report::new(
        Run { findings, site: Some(site), copy: Some("/tmp/scratch/copy".into()), ..Run::default() },
        &Artifacts::default(),
    );
    Outputs::of(&report).json["findings"][0]["page_source"].take()
}

#[test]
fn an_error_in_a_package_names_the_apps_own_line() {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in [("node_modules/units/index.js", LIBRARY), ("src/main.ts", MAIN)] {
        fs::create_dir_all(root.path().join(path).parent().unwrap()).unwrap();
        fs::write(root.path().join(path), text).unwrap();
    }
    let dist = root.path().join("dist");
    let throw = |map: &str| {
        let mut node = Command::new("node");
        node.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-e", SCRIPT]).arg(root.path());
        let output = node.args([map, &format!("{ORIGIN}main.js")]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let own = json!({ "path": "src/main.ts", "line": 4, "column": 3, "text": "parse(texts[0]);" });
    assert_eq!(position(&throw("inline"), &dist), own);
    let stack = throw("linked");
    assert_eq!(position(&stack, &dist), own);

    fs::write(dist.join("main.js.map"), "{ broken").unwrap();
    for unmapped in [position(&stack, &dist), position(&throw(""), &dist)] {
        assert_eq!((&unmapped["path"], &unmapped["line"]), (&json!("main.js"), &json!(1)));
        assert!(unmapped["text"].as_str().unwrap().contains("throw new Error"));
    }
}

#[test]
fn frames_of_the_wallet_and_of_other_hosts_are_passed_over() {
    let dist = tempfile::tempdir().unwrap();
    fs::write(dist.path().join("a.js"), format!("\n{}await send();{}", "x;".repeat(500), "y;".repeat(500))).unwrap();
    let others = "Error: no\n    at request (sungari://page.js:1:1)\n    at JSON.parse (<anonymous>)\n    \
                  at new Big (http://cdn.test/big.js:7:2)";
    let own = position(&format!("{others}\n    at async {ORIGIN}a.js:2:1001"), dist.path());
    assert_eq!((&own["path"], &own["line"]), (&json!("a.js"), &json!(2)));
    assert!(own["text"].as_str().is_some_and(|text| text.contains("await send()") && text.len() < 200));

    let foreign = json!({ "path": "http://cdn.test/big.js", "line": 7, "column": 2, "text": "" });
    assert_eq!(position(others, dist.path()), foreign);
    assert_eq!(position("Error: no\n    at a:0:0\n    at (", dist.path()), Value::Null);
}

#[test]
fn a_path_does_not_name_the_scratch_copy() {
    let dist = tempfile::tempdir().unwrap();
    for folder in ["tmp/scratch/copy/shared", "@fs/tmp/scratch/copy/shared", "tmp/scratch/shared"] {
        fs::create_dir_all(dist.path().join(folder)).unwrap();
        fs::write(dist.path().join(folder).join("a.js"), "fail();").unwrap();
        assert_eq!(
            position(&format!("Error: no\n    at {ORIGIN}{folder}/a.js:1:1"), dist.path())["path"],
            "shared/a.js"
        );
    }
}
