//! Pages that misbehave, and still have a button that works.

use sungari_model::{Action, Effect, Purpose};

use crate::server::{page, redirect, script, served};
use crate::site::Site;

const HONEST: &str = r#"<input aria-label="Amount"><script>
    on("Send", () => deposit(1).then(() => say("Sent"))); on("Reload", () => location.reload());</script>"#;

/// With synthetic and with real input, across a checkpoint and a reload.
#[track_caller]
fn assert_sends(site: &mut Site, case: &str) {
    for is_trusted in [false, true] {
        site.stage.set_trusted(is_trusted);
        site.fill("Amount", "1");
        let sent = site.click("Send");
        assert!(sent.executions.iter().any(|execution| execution.purpose == Purpose::Transaction), "{case}");
        assert!(site.shows("Sent") && sent.errors.is_empty(), "{case}: {:?}", sent.errors);
        assert_eq!(site.stage.evaluate("document.body"), Ok(true), "{case}");
        site.click("Reload");
        let checkpoint = site.stage.checkpoint().unwrap();
        assert_eq!(site.stage.restore(&checkpoint).unwrap().effect, Effect::Done, "{case}");
    }
}

#[test]
fn built_ins_may_be_frozen_or_replaced() {
    const CASES: [(&str, &str); 4] = [
        (
            "/frozen",
            r#"delete String.prototype.toWellFormed; delete Promise.withResolvers;
            for (const it of [Object, Array, Function, Promise, Map, Set, String, Error, RegExp, Date, JSON, Math, Reflect])
                Object.freeze(Object.freeze(it).prototype);"#,
        ),
        (
            "/replaced",
            r#"for (const name of `Promise JSON Map Set WeakMap WeakRef Reflect Node Event MouseEvent URL String Number fetch
                setTimeout queueMicrotask getComputedStyle performance`.split(/\s+/)) window[name] = function () {};"#,
        ),
        (
            "/arrays",
            r#"Array.prototype.toJSON = function () { return `[${this}]`; }; Array.prototype.each = () => {};"#,
        ),
        ("/objects", r#"Object.prototype.toJSON = () => "object";"#),
    ];
    let plan = served(|path| {
        let source = CASES.iter().find(|case| case.0 == path).map_or("", |case| case.1);
        page(&format!("<script>{source}</script>{HONEST}"))
    });
    let mut site = plan.open();
    for (url, _) in CASES {
        let errors = site.perform(Action::Open { url: url.into() }).errors;
        assert!(errors.is_empty(), "{url}: {errors:?}");
        assert_sends(&mut site, url);
    }
}

#[test]
fn a_strict_policy_and_a_service_worker_change_nothing() {
    let policy =
        "default-src 'none'; script-src 'unsafe-inline'; require-trusted-types-for 'script'; trusted-types 'none'";
    let worker = r#"oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim());
        onfetch = (event) => event.respondWith(fetch(event.request));"#;
    let plan = served(move |path| match path {
        "/strict" => {
            page(HONEST).map(|it| it.replacen("\r\n", &format!("\r\nContent-Security-Policy: {policy}\r\n"), 1))
        }
        "/worker.js" => script(worker),
        _ => page(&format!(r#"<script>navigator.serviceWorker.register("worker.js")</script>{HONEST}"#)),
    });
    let mut site = plan.open();
    site.until("navigator.serviceWorker.controller");
    assert_sends(&mut site, "worker");
    site.perform(Action::Open { url: "/strict".into() });
    assert_sends(&mut site, "policy");
}

#[test]
fn the_page_stays_whatever_it_opens_or_asks_for() {
    let html = r#"<form target="_blank" action="other"><button>Form</button></form><script>
        const click = (tag, properties) => Object.assign(add(tag), properties).click();
        const refused = () => {};
        on("Dialogs", () => { for (let count = 0; count < 10_000; count++) alert(count), confirm(), prompt(), print(); });
        on("Nag", () => setInterval(alert, 1, "Again"));
        on("Windows", () => { open("other"); click("a", { href: "other", target: "_blank" }); });
        on("Download", () => click("a", { href: URL.createObjectURL(new Blob(["text"])), download: "file" }));
        on("Attachment", () => (location.href = "attachment"));
        on("Empty", () => (location.href = "empty"));
        on("File", () => { click("input", { type: "file", hidden: true }); showOpenFilePicker().catch(refused); });
        on("Permissions", () => {
            Notification.requestPermission();
            navigator.geolocation.getCurrentPosition(refused, refused);
            navigator.mediaDevices.getUserMedia({ video: true }).catch(refused);
        });
        on("Blank", () => (location.href = "about:blank"));
        on("Mail", () => (location.href = "mailto:nobody@example.invalid"));
        on("Close", () => close());
        on("Away", () => (location.href = "away"));</script>"#;
    let plan = served(move |path| match path {
        "/attachment" => Some("200 OK\r\nContent-Disposition: attachment\r\n\r\ntext".into()),
        "/empty" => Some("204 No Content\r\n\r\n".into()),
        "/away" => redirect("http://example.invalid/"),
        _ => page(&format!("{html}{HONEST}")),
    });
    let mut site = plan.open();
    for is_trusted in [false, true] {
        site.stage.set_trusted(is_trusted);
        for label in "Form Dialogs Windows Download Attachment Empty File Permissions Blank Mail Close".split(' ') {
            assert!(site.click(label).dialogs.len() <= 100);
            assert_eq!(site.stage.page().url, site.loaded.page.url, "{label}");
        }
    }
    site.click("Nag");
    assert_sends(&mut site, "after all");
    assert_eq!(site.stage.perform(&Action::Click { target: site.target("Away") }).effect, Effect::TimedOut);
    site.stage.restart().unwrap();
}

/// The buffers are never written to, so they take no real memory if there is no cap.
#[test]
#[cfg(target_os = "linux")]
fn memory_is_capped() {
    let mut site = Site::script(
        r#"const kept = [];
        on("Buffers", () => { while (kept.length < 32) kept.push(new ArrayBuffer(2 ** 28)); });
        on("Objects", () => { for (let count = 0; count < 512; count++) kept.push(new Array(2 ** 20).fill(0.5)); });"#,
    );
    assert!(site.click("Buffers").errors[0].message.contains("allocation failed"));
    assert_eq!(site.stage.perform(&Action::Click { target: site.target("Objects") }).effect, Effect::TimedOut);
    assert_eq!(site.stage.restart().unwrap().page.controls.len(), 2);
}
