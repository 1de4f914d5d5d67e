use sungari_model::{Action, ControlKind, DialogKind, Effect};

use crate::site::{Plan, Site};

#[test]
fn finds_what_a_person_could_use_and_nothing_else() {
    let site = Site::html(
        r#"<a href="/inside">Inside</a> <a href="https://example.invalid">Outside</a> <a href="x" download>File</a>
        <div onclick="1">Handler</div> <div style="cursor: pointer"><span>Pointer</span></div>
        <div id="heard">Heard</div>
        <div role="tab">Tab</div> <div>Plain</div> <div id="root"><button>Child</button></div>
        <button hidden>Hidden</button> <button style="visibility: hidden">Invisible</button>
        <button inert>Inert</button>
        <details><summary>More</summary><button>Folded</button></details> <input type="hidden">
        <script>for (const element of [heard, root]) element.addEventListener("click", () => {});</script>"#,
    );
    assert_eq!(site.labels(), ["Inside", "Handler", "Pointer", "Heard", "Tab", "Child", "More"]);
    assert_eq!(site.control("Inside").kind, ControlKind::Link);
}

#[test]
fn fields_take_values() {
    let mut site = Site::html(
        r#"<form onsubmit="say([...new FormData(this).values()].join()); return false">
        <label>Name <input name="a" maxlength="3"></label>
        <div>Count</div><input name="b" type="number" min="1">
        <select name="c" aria-label="Size"><option>S<option disabled>M<option value="l">L</select>
        <input id="terms" name="d" type="checkbox" style="display: none"><label for="terms">Agree</label>
        <label><input name="e" type="checkbox" style="opacity: 0; position: absolute">News</label>
        <input name="f" type="range" aria-label="Share"><button>Save</button></form>"#,
    );
    assert_eq!(site.labels(), ["Name", "Count", "Size", "Agree", "News", "Share", "Save"]);
    assert_eq!(site.control("Size").options, ["S", "l"]);
    assert_eq!(site.control("Count").hints.min.as_deref(), Some("1"));
    site.fill("Name", "Adele");
    site.fill("Count", "7");
    site.fill("Share", "80");
    site.perform(Action::Choose { target: site.target("Size"), option: "l".into() });
    for label in ["Agree", "Agree", "News"] {
        site.perform(Action::Check { target: site.target(label), checked: true });
    }
    assert_eq!(site.control("Agree").value, "true");
    site.perform(Action::Press { target: Some(site.target("Name")), key: "Enter".into() });
    site.expect("Ade,7,l,on,on,80");
}

#[test]
fn controls_know_their_form_and_the_pages_margin() {
    let site = Site::html(
        "<nav><button>Menu</button></nav><form><button>One</button></form><form><button>Two</button></form>",
    );
    let places: Vec<_> =
        site.loaded.page.controls.iter().map(|control| (control.group, control.is_in_margin)).collect();
    assert_eq!(places, [(None, true), (Some(0), false), (Some(1), false)]);
}

#[test]
fn a_custom_select_opens_and_chooses() {
    let mut site = Site::html(
        r#"<div id="box" role="combobox" aria-label="Token" onmousedown="list.hidden = false">None</div>
        <ul id="list" role="listbox" hidden onclick="box.textContent = event.target.textContent; this.hidden = true">
        <li role="option">Gold<li role="option">Silver</ul>"#,
    );
    site.click("Token");
    site.click("Silver");
    assert_eq!(site.labels(), ["Token"]);
    assert_eq!(site.control("Token").value, "Silver");
}

#[test]
fn a_dialog_covers_the_page_and_a_wallpaper_does_not() {
    let mut site = Site::html(
        r#"<div style="position: fixed; inset: 0; z-index: -1"></div>
        <button onclick="native.showModal()">Native</button> <button onclick="made.hidden = false">Made</button>
        <button style="display: block; margin-top: 3000px">Far</button>
        <dialog id="native"><button>Stay</button></dialog>
        <div id="made" hidden><div style="position: fixed; inset: 0"></div>
        <button style="position: fixed; top: 50%; left: 50%" onclick="made.hidden = true">Close</button></div>"#,
    );
    let far = site.target("Far");
    site.click("Native");
    assert_eq!(site.labels(), ["Stay"]);
    assert_eq!(site.stage.perform(&Action::Click { target: far }).effect, Effect::Missing);
    site.perform(Action::Press { target: None, key: "Escape".into() });
    site.click("Made");
    assert_eq!(site.labels(), ["Close"]);
    site.click("Close");
    assert_eq!(site.labels(), ["Native", "Made", "Far"]);
}

#[test]
fn reaches_into_shadow_trees_and_frames() {
    let outer = r#"<iframe src="inner.html"></iframe><script>
        for (const mode of ["open", "closed"]) {
            const root = add("div", mode).attachShadow({ mode });
            root.innerHTML = "<button><slot></slot></button><p></p>";
            root.firstChild.onclick = () => (root.lastChild.textContent = `In ${mode}`);
        }</script>"#;
    let inner =
        r#"<script>on("framed", () => setTimeout(async () => say(`On ${await ask("eth_chainId")}`), 900));</script>"#;
    let mut site = Plan::files(&[("index.html", outer), ("inner.html", inner)]).open();
    for (label, line) in [("open", "In open"), ("closed", "In closed"), ("framed", "On 0x7a69")] {
        site.click(label);
        site.expect(line);
    }
}

#[test]
fn native_dialogs_get_their_answers() {
    let mut site =
        Site::script(r#"on("Ask", () => { alert("Hi"); say(`${confirm("Sure?")} ${prompt("Who?", "Me")}`); })"#);
    let kinds: Vec<_> = site.click("Ask").dialogs.iter().map(|dialog| dialog.kind).collect();
    assert_eq!(kinds, [DialogKind::Alert, DialogKind::Confirm, DialogKind::Prompt]);
    site.expect("true Me");
    site.perform(Action::Answer { accept: false, text: None });
    site.perform(Action::Answer { accept: true, text: Some("You".into()) });
    site.click("Ask");
    site.expect("false You");
}

#[test]
fn identities_survive_a_new_render() {
    let mut site = Site::html(
        r#"<main id="app"></main><script>
        let renders = 0;
        function render() {
            app.innerHTML = `${"<p>News</p>".repeat(++renders)}<div id=":r${renders}:" class="c${renders}">
                <button onclick="render()">Claim ${renders * 1.5} ETH</button>
                <ul>${[0, 1].map((row) => `<li><button onclick="say('Row ${row}')">Buy</button>`).join("")}</ul></div>`;
        }
        render();</script>"#,
    );
    let targets = |site: &Site| Vec::from_iter(site.stage.page().controls.iter().map(|control| control.target.clone()));
    let before = targets(&site);
    site.click("Claim 1.5 ETH");
    assert_eq!(site.labels()[0], "Claim 3 ETH");
    assert_eq!(targets(&site), before);
    site.perform(Action::Click { target: before[2].clone() });
    site.expect("Row 1");
}

#[test]
fn a_custom_elements_properties_need_not_be_text() {
    let site = Site::script(r#"Object.assign(add("my-slider", "Share"), { role: "slider", name: 7, min: 0, max: 9 })"#);
    let hints = &site.loaded.page.controls[0].hints;
    assert_eq!((hints.min.as_deref(), hints.max.as_deref()), (Some("0"), Some("9")));
}

#[test]
fn half_a_surrogate_pair_does_not_stop_the_report() {
    let mut site = Site::html(
        r#"<input aria-label="Odd"><script>
        document.querySelector("input").placeholder = "\ud800";
        on("Ask", async () => say(`Half \ud800 ${await ask("eth_getBalance", "0x" + "1".repeat(40), "latest")}`));
        </script>"#,
    );
    site.click("Ask");
    site.expect("Half \u{fffd} 0x0");
}
