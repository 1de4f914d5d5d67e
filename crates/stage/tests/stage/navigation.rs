use sungari_model::{Action, Effect};

use crate::site::{Plan, Site};

#[test]
fn follows_the_page_to_its_next_document() {
    let first = r#"<a href="next.html">Link</a> <a href="next.html" target="_blank">Tab</a>
        <form action="next.html"><button>Form</button></form><script>
        onbeforeunload = (event) => event.preventDefault();
        on("Timer", () => { say("Leaving"); setTimeout(() => (location.href = "next.html"), 500); });</script>"#;
    let next = r#"<script>setTimeout(say, 500, "Arrived"); on("Back", () => history.back());</script>"#;
    let mut site = Plan::files(&[("index.html", first), ("next.html", next)]).open();
    for label in ["Link", "Tab", "Form", "Timer"] {
        let observation = site.click(label);
        site.expect("Arrived");
        assert_eq!(observation.transcript.iter().any(|change| change.line == "Leaving"), label == "Timer");
        site.click("Back");
        assert_eq!(site.labels().len(), 4, "{label}");
    }
}

#[test]
fn routes_keep_the_document_and_open_replaces_it() {
    let mut site = Site::html(
        r##"<a href="#/two">Hash</a><script>
        say(`Loaded at ${location.pathname}${location.hash} for ${new URLSearchParams(location.search).get("ref")}`);
        onhashchange = () => say(`Now ${location.hash}`);
        navigation.onnavigate = (event) => { if (event.destination.url.endsWith("/taken")) event.intercept(); };
        on("Push", () => history.pushState(null, "", "/pushed"));
        on("Taken", () => (location.href = "/taken"));
        on("Away", () => (location.href = "https://example.invalid/"));</script>"##,
    );
    assert_eq!(site.loaded.page.parameters, ["ref"]);
    site.click("Hash");
    site.expect("Now #/two");
    assert!(site.click("Push").page.url.ends_with("/pushed"));
    assert!(site.click("Taken").page.url.ends_with("/taken"));
    assert!(site.click("Away").page.url.ends_with("/taken"));
    site.expect("Loaded at / for null");
    for fragment in ["#a", "#b"] {
        site.perform(Action::Open { url: format!("/?ref=me{fragment}") });
        site.expect(&format!("Loaded at /{fragment} for me"));
    }
}

#[test]
fn a_restart_leaves_no_way_back() {
    let page = r#"<a href="/?next">Next</a><script>on("Back", () => history.back())</script>"#;
    let mut site = Site::html(page);
    site.click("Next");
    site.stage.restart().unwrap();
    for _ in 0..2 {
        assert_eq!(site.click("Back").page.url, site.loaded.page.url);
    }
}

#[test]
fn a_page_may_reload_itself() {
    let mut site = Site::script(
        r#"say(`Load ${(sessionStorage.loads = Number(sessionStorage.loads ?? 0) + 1)} on ${ethereum.chainId}`);
        if (sessionStorage.loads == 1) location.reload();
        ethereum.on("chainChanged", () => location.reload());
        on("Send", () => deposit(1).then(() => location.reload()));"#,
    );
    site.expect("Load 2 on 0x7a69");
    assert!(!site.click("Send").executions.is_empty());
    site.expect("Load 3 on 0x7a69");
    site.perform(Action::SwitchChain { id: 1, stay: false });
    site.expect("Load 4 on 0x1");
}

#[test]
fn a_page_that_reloads_for_ever_times_out() {
    let mut site = Site::script(
        r#"if (sessionStorage.looping) location.reload();
        on("Loop", () => location.reload((sessionStorage.looping = 1)));"#,
    );
    assert_eq!(site.stage.perform(&Action::Click { target: site.target("Loop") }).effect, Effect::TimedOut);
}

#[test]
fn a_link_to_a_download_leaves_the_page_alive() {
    let mut site = Plan::files(&[("index.html", r#"<a href="all.zip">Get</a>"#), ("all.zip", "PK")]).open();
    site.click("Get");
    assert_eq!(site.labels(), ["Get"]);
}

#[test]
fn a_page_that_is_not_there_is_an_error_with_a_cure() {
    let error = Plan::files(&[]).stage().unwrap().restart().unwrap_err().to_string();
    assert!(error.contains("HTTP 404") && error.contains("app.url"), "{error}");
}
