use sungari_model::Action;

use crate::libraries::connected;
use crate::site::Site;

/// Says each of these events, with its target's id and whether it is trusted.
const WITNESS: &str = r#"<script>
    const witness = (root) => ["click", "input", "change", "submit"].forEach((type) =>
        root.addEventListener(type, (event) => {
            if (type === "submit") event.preventDefault();
            const { id, value = "" } = event.composedPath()[0];
            say(`${type} ${id} ${event.isTrusted} ${value}`);
        }));
    witness(document);
</script>"#;

fn trusted(html: &str) -> Site {
    let mut site = Site::html(&format!("{WITNESS}{html}"));
    site.stage.set_trusted(true);
    site
}

#[test]
fn clicks_reach_far_into_shadows_and_frames() {
    let mut site = trusted(
        r#"<div style="height: 3000px"></div><button id="far">Far</button><div id="host"></div>
        <label><input id="box" type="checkbox" hidden>Box</label>
        <iframe style="border: 30px solid; padding: 30px"
            srcdoc="<button id=framed>Framed</button><script>parent.eval('witness')(document)</script>"></iframe>
        <script>host.attachShadow({ mode: "open" }).innerHTML = "<button id=shaded>Shaded</button>"</script>"#,
    );
    for label in ["Far", "Shaded", "Framed"] {
        site.click(label);
        site.expect(&format!("click {} true", label.to_lowercase()));
    }
    site.perform(Action::Check { target: site.target("Box"), checked: true });
    site.expect("change box true on");
    site.stage.set_trusted(false);
    site.click("Far");
    site.expect("click far false");
}

#[test]
fn a_covered_control_is_clicked_where_it_is_free_or_else_synthetically() {
    let mut site = trusted(
        r#"<style>button, div { position: fixed; left: 500px; width: 200px; height: 40px }</style>
        <button id="half" style="top: 100px">Half</button><div style="top: 100px; width: 130px"></div>
        <button id="whole" style="top: 200px">Whole</button><div style="top: 200px"></div>"#,
    );
    site.click("Half");
    site.expect("click half true");
    site.click("Whole");
    site.expect("click whole false");
}

#[test]
fn typing_replaces_the_text_and_keys_do_their_work() {
    let mut site = trusted(
        r#"<form id="form"><input id="text" aria-label="Text" value="old"></form>
        <input id="day" aria-label="Day" type="date"><input id="range" aria-label="Range" type="range">
        <select id="pick" aria-label="Pick"><option>a<option>b</select>
        <dialog id="modal">Inside</dialog><script>on("Open", () => modal.showModal())</script>"#,
    );
    site.fill("Text", "");
    site.expect("input text true");
    site.fill("Text", "١,5");
    site.expect("input text true ١,5");
    site.perform(Action::Press { target: Some(site.target("Text")), key: "Enter".into() });
    site.expect("submit form true");
    site.fill("Day", "2030-01-02");
    site.expect("input day false 2030-01-02");
    site.fill("Range", "7");
    site.expect("input range false 7");
    site.perform(Action::Choose { target: site.target("Pick"), option: "b".into() });
    site.expect("change pick false b");
    let changes = site.stage.page().text.iter().filter(|line| line.starts_with("change text") && line.ends_with('5'));
    assert_eq!(changes.count(), 1);
    site.click("Open");
    site.expect("Inside");
    site.perform(Action::Press { target: None, key: "Escape".into() });
    assert!(!site.shows("Inside"));
}

#[test]
fn a_link_leads_to_the_next_document() {
    let mut site = trusted(r#"<a href="?next" target="_blank">Next</a><script>say(`At ${location.search}`)</script>"#);
    for _ in 0..5 {
        site.click("Next");
        site.expect("At ?next");
    }
}

#[test]
fn react_takes_it() {
    let mut site = connected("react-viem");
    site.stage.set_trusted(true);
    site.fill("Amount", "99");
    site.fill("Amount", "7");
    site.click("Send");
    site.expect("Total: 7");
}
