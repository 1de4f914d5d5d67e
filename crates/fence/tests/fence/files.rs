use std::fs;
use std::os::unix::fs::symlink;

use sungari_fence::{Fence, Settings};
use tempfile::TempDir;

use crate::support::*;

fn site(url: &str) -> (TempDir, Fence) {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("dist/docs")).unwrap();
    for (name, content) in [
        ("secret.txt", "secret"),
        ("library.js", "library"),
        ("dist/.env", "secret"),
        ("dist/index.html", "home"),
        ("dist/about.html", "about"),
        ("dist/old.html", "<head><META CHARSET=gbk></head>"),
        ("dist/my app.mjs", "script"),
        ("dist/code.wasm", "wasm"),
        ("dist/docs/index.html", "docs"),
    ] {
        fs::write(root.path().join(name), content).unwrap();
    }
    symlink("../secret.txt", root.path().join("dist/outside.txt")).unwrap();
    symlink(".env", root.path().join("dist/hidden.txt")).unwrap();
    let serve = ["https://CDN.invalid/any.js", "https://cdn.invalid/one.js?v=1"]
        .map(|url| (url.to_owned(), root.path().join("library.js")));
    let fence = start(Settings { dir: Some(root.path().join("dist")), serve: serve.into(), ..settings(url) });
    (root, fence)
}

#[test]
fn serves_files_folders_and_routes_on_one_connection() {
    let (_root, fence) = site("http://app.invalid/");
    let mut stream = connect(&fence);
    for (path, body, media_type) in [
        ("/", "home", "text/html; charset=utf-8"),
        ("/docs/", "docs", "text/html; charset=utf-8"),
        ("/about", "about", "text/html; charset=utf-8"),
        ("/pools/7?tab=1", "home", "text/html; charset=utf-8"),
        ("/old.html", "<head><META CHARSET=gbk></head>", "text/html"),
        ("/my%20app.mjs?v=2", "script", "text/javascript; charset=utf-8"),
        ("/code.wasm", "wasm", "application/wasm"),
    ] {
        let response = exchange(&mut stream, &format!("GET http://app.invalid{path}"), &[], "").unwrap();
        assert_eq!((response.body.as_str(), response.header("content-type")), (body, Some(media_type)), "{path}");
    }
    let redirect = get(&fence, "http://app.invalid/docs?a=1").unwrap();
    assert_eq!(redirect.header("location"), Some("http://app.invalid/docs/?a=1"));
}

#[test]
fn a_missing_asset_is_not_a_route() {
    let (_root, fence) = site("http://app.invalid/");
    assert_eq!(get(&fence, "http://app.invalid/name/a.eth").unwrap().status(), 404);
    let navigation = exchange(&mut connect(&fence), "GET http://app.invalid/name/a.eth", &["Accept: text/html"], "");
    assert_eq!(navigation.unwrap().body, "home");
}

#[test]
fn serves_an_app_that_was_built_for_a_base_path() {
    let (_root, fence) = site("http://app.invalid/base/");
    assert_eq!(get(&fence, "http://app.invalid/base/").unwrap().body, "home");
    assert_eq!(get(&fence, "http://app.invalid/base/code.wasm").unwrap().body, "wasm");
}

#[test]
fn gives_nothing_hidden_or_outside_the_folder() {
    let (root, fence) = site("http://app.invalid/");
    let absolute = format!("/{}/secret.txt", root.path().display());
    for path in [
        "/../secret.txt",
        "/%2e%2e/secret.txt",
        "/docs%2f..%2f..%2fsecret.txt",
        "/.env",
        "/%2Eenv",
        "/outside.txt",
        "/hidden.txt",
        "/a%00.txt",
        &absolute,
    ] {
        assert_eq!(get(&fence, &format!("http://app.invalid{path}")).unwrap().status(), 404, "{path}");
    }
}

#[test]
fn files_can_be_cached() {
    let (_root, fence) = site("http://app.invalid/");
    let first = get(&fence, "http://app.invalid/").unwrap();
    assert!(first.header("cache-control").unwrap().contains("immutable"));
    let condition = format!("If-None-Match: {}", first.header("etag").unwrap());
    assert_eq!(exchange(&mut connect(&fence), "GET http://app.invalid/", &[&condition], "").unwrap().status(), 304);
}

#[test]
fn serves_named_urls_from_local_files() {
    let (_root, fence) = site("http://app.invalid/");
    let fetch = |path: &str| {
        exchange(
            &mut tls_tunnel(&fence, "cdn.invalid:443"),
            &format!("GET {path}"),
            &["Origin: http://app.invalid"],
            "",
        )
    };
    let response = fetch("/any.js?v=9").unwrap();
    assert_eq!(response.body, "library");
    assert_eq!(response.header("access-control-allow-origin"), Some("http://app.invalid"));
    assert_eq!(fetch("/one.js?v=1").unwrap().body, "library");
    assert!(fence.blocked_hosts().is_empty());
    assert!(fetch("/one.js?v=2").is_none());
    assert_eq!(fence.blocked_hosts(), ["cdn.invalid"]);
}

#[test]
fn serves_only_proxy_form_requests() {
    let (_root, fence) = site("http://app.invalid/");
    for (line, body) in [("GET /", ""), ("GET //app.invalid/", ""), ("POST /", CHAIN_ID)] {
        let response = exchange(&mut connect(&fence), line, &["Host: app.invalid"], body).unwrap();
        assert_eq!(response.status(), 400, "{line}");
    }
    assert!(tokio_tungstenite::tungstenite::client("ws://app.invalid/", connect(&fence)).is_err());
}

#[test]
fn follows_node_modules_only_to_a_folder_of_that_name() {
    for (target, status) in [("node_modules", 200), ("private", 404)] {
        let root = tempfile::tempdir().unwrap();
        let [dir, target] = ["dist", target].map(|name| root.path().join(name));
        [&dir, &target].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        fs::write(target.join("library.js"), "library").unwrap();
        symlink(&target, dir.join("node_modules")).unwrap();
        let fence = start(Settings { dir: Some(dir), ..settings("http://app.invalid/") });
        assert_eq!(get(&fence, "http://app.invalid/node_modules/library.js").unwrap().status(), status);
    }
}
