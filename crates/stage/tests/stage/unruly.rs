//! Pages that misbehave, and still have a button that works.

use sungari_model::{Action, Effect, Purpose};

use crate::server::{page, redirect, script, served};
use crate::site::{Plan, Site};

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
    const CASES: [(&str, &str); 5] = [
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
        ("/objects", r#"Object.prototype.toJSON = () => "object"; Object.prototype.extend = () => {};"#),
        (
            "/extended",
            r#"const { push } = [], { addEventListener: listen } = EventTarget.prototype, { then } = Promise.prototype;
            Array.from = (it) => [it];
            Array.prototype.entries = function () { return [...this]; };
            Array.prototype.map = function (change) {
                const changed = [];
                for (let index = 0; index < this.length; index++) push.call(changed, change(this[index], index));
                return changed;
            };
            String.prototype.includes = function (part) { return this.indexOf(part) >= 0; };
            Function.prototype.bind = function (options) { return () => this.call(options.self); };
            Promise.prototype.finally = function (end) { return this.then(end, end); };
            Promise.prototype.then = function (...handlers) { return then.apply(this, handlers); };
            EventTarget.prototype.addEventListener = function (type, handler, options) {
                listen.call(this ?? window, type, (event) => handler(event), options);
            };"#,
        ),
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
fn a_page_that_wrecks_a_method_is_lost_with_no_error_of_its_own() {
    let mut site = Site::script(
        r#"on("Array", () => (Array.prototype.filter = () => []));
        on("Element", () => (Element.prototype.matches = null));"#,
    );
    for label in ["Array", "Element"] {
        let observation = site.stage.perform(&Action::Click { target: site.target(label) });
        assert!(observation.effect == Effect::TimedOut && observation.errors.is_empty(), "{label}");
        site.stage.restart().unwrap();
    }
    let error = Plan::script("String.prototype.replace = null").stage().unwrap().restart().unwrap_err();
    assert!(error.to_string().contains("a method of String has been replaced"), "{error}");
}

#[test]
fn names_in_the_page_hide_nothing() {
    let fields = "id role hidden inert elements children getAttribute matches contains localName nodeType firstChild \
        childNodes nextSibling previousSibling parentNode parentElement assignedSlot shadowRoot querySelector \
        textContent requestSubmit";
    let fields: Vec<_> = fields.split(' ').map(|name| format!("<input type=hidden name={name}>")).collect();
    let mut site = Site::html(&format!(
        r#"<form id=bet onsubmit="say('Placed'); return false">{}<input name=stake></form><input name=note>
        {HONEST}<script>var innerWidth, innerHeight; on("Hide", () => {{
            say("Hidden");
            for (const name of ["host", "querySelectorAll", "elementFromPoint", "getAnimations", "body"])
                document.documentElement.lastChild.append(Object.assign(new Image(), {{ name }}));
        }});</script>"#,
        fields.concat()
    ));
    let stake = site.stage.page().controls[0].target.clone();
    assert_eq!((stake.name.as_str(), stake.within.as_str()), ("stake", "#bet"));
    site.perform(Action::Press { target: Some(stake), key: "Enter".into() });
    site.expect("Placed");
    assert_sends(&mut site, "form");
    let controls = site.stage.page().controls.len();
    assert_eq!(site.click("Hide").page.controls.len(), controls);
    site.expect("Hidden");
}

#[test]
fn scripts_that_are_not_found_are_named() {
    let plan = served(|path| match path {
        "/gone.js" => Some("404 Not Found\r\n\r\n".into()),
        "/fine.js" => script(""),
        _ => {
            page("<script src=gone.js?1></script><script src=fine.js></script><script type=module src=app.js></script>")
        }
    });
    let site = plan.open();
    let url = &site.loaded.page.url;
    let expected = [format!("{url}app.js was answered with HTML"), format!("{url}gone.js was answered with HTTP 404")];
    assert_eq!(site.stage.failed_loads(), expected);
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
