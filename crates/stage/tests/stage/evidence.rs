use sungari_model::{Action, MARKUP};

use crate::site::Site;

#[test]
fn a_screenshot_shows_the_page_as_it_is_now() {
    let mut site = Site::script(r#"on("Paint", () => (document.body.style.background = "teal"));"#);
    let before = site.stage.screenshot().unwrap();
    assert!(before.starts_with(b"\x89PNG"));
    assert_eq!(site.stage.screenshot().unwrap(), before);
    site.click("Paint");
    assert_ne!(site.stage.screenshot().unwrap(), before);
    site.stage.restart().unwrap();
    assert_eq!(site.stage.screenshot().unwrap(), before);
}

#[test]
fn an_invariant_reads_page_and_chain_and_leaves_no_trace() {
    let mut site =
        Site::html(r#"<meta http-equiv="Content-Security-Policy" content="script-src 'none'"><p id="head">0x1</p>"#);
    let mut twin = site.twin();
    let head = r#"await ethereum.request({ method: "eth_blockNumber" })"#;
    let mut evaluate = |expression: &str| site.stage.evaluate(expression);
    assert_eq!(evaluate(&format!("document.querySelector('#head').textContent === {head};")), Ok(true));
    assert_eq!(evaluate("document.title // is empty"), Ok(false));
    assert_eq!(evaluate("await deposit(1)"), Ok(true));
    assert_eq!(evaluate("missing"), Err("ReferenceError: missing is not defined".into()));
    assert_eq!(evaluate("Promise.reject({ code: 1, message: 'No' })"), Err("No".into()));
    assert!(evaluate("1 +").unwrap_err().starts_with("SyntaxError"));
    assert!(evaluate("new Promise((go) => setTimeout(go, 10))").unwrap_err().contains("no time passes"));

    let [seen, unseen] = [&mut site, &mut twin].map(|site| site.perform(Action::Wait { milliseconds: 0 }));
    assert_eq!(format!("{seen:?}"), format!("{unseen:?}"));
    assert_eq!(site.stage.scenario(), twin.stage.scenario());
    assert_eq!(site.stage.time(), twin.stage.time());
    assert_eq!(site.stage.state().block_number(), twin.stage.state().block_number());
}

#[test]
fn markup_counts_wherever_it_becomes_an_element() {
    let mut site = Site::script(&format!(
        r#"say("{MARKUP}");
        let host;
        const show = (holder) => (holder.innerHTML = "{MARKUP}");
        on("Hidden", () => show(Object.assign(host = add("div"), {{ hidden: true }})));
        on("Shadow", () => show((host = add("div")).attachShadow({{ mode: "closed" }})));
        on("Frame", () => show((host = add("iframe")).contentDocument.body));
        on("Clear", () => host.remove());"#
    ));
    assert!(!site.loaded.page.has_markup);
    for label in ["Hidden", "Shadow", "Frame"] {
        assert!(site.click(label).page.has_markup, "{label}");
        assert!(!site.click("Clear").page.has_markup, "{label}");
    }
    assert!(Site::html(&format!(r#"<iframe srcdoc="{MARKUP}"></iframe>"#)).loaded.page.has_markup);
}

#[test]
fn what_is_no_error_still_has_its_message_and_place() {
    let mut site = Site::script(
        r#"on("Reject", () => Promise.reject({ code: 4001, message: "User rejected" }));
        on("Throw", () => { throw { code: 4001, message: "User rejected" }; });
        on("Text", () => { throw "User rejected"; });"#,
    );
    for label in ["Reject", "Throw", "Text"] {
        let errors = site.click(label).errors;
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert_eq!(error.message, "User rejected");
        assert!(error.stack.starts_with("User rejected\n    at http://localhost:4173/:"), "{}", error.stack);
    }
}
