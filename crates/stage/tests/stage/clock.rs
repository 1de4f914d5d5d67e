use sungari_model::{Action, Effect, TextChange};

use crate::site::{GENESIS, Plan, Site};

#[test]
fn each_kind_of_waiting_is_over_when_the_action_returns() {
    let script = r#"<style>@keyframes fade { from { opacity: 0 } }</style><script>
        const request = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
        const waits = {
            timer: (done) => setTimeout(done, 900),
            interval: (done) => {
                let ticks = 0;
                const id = setInterval(() => ++ticks == 5 && done(clearInterval(id)), 100);
            },
            frames: (done) => requestAnimationFrame(() => requestAnimationFrame(done)),
            idle: (done) => requestIdleCallback(done),
            abort: (done) => (AbortSignal.timeout(500).onabort = done),
            task: (done) => scheduler.postTask(done, { delay: 300 }),
            animation: (done) => Object.assign(say("."), { onanimationend: done }).style.animation = "fade 1s",
            transition: (done) => {
                const box = Object.assign(say("."), { ontransitionend: done });
                box.offsetTop;
                box.style.cssText = "transition: color 1s; color: red";
            },
            scripted: (done) => say(".").animate({ opacity: [0, 1] }, 1000).finished.then(done),
            finish: (done) => (say(".").animate({ opacity: [0, 1] }, 1000).onfinish = done),
            fetch: (done) => fetch("data.json").then((response) => response.json()).then(done),
            xhr: (done) => {
                const xhr = Object.assign(new XMLHttpRequest(), { onload: done });
                xhr.open("GET", "data.json?x");
                xhr.send();
            },
            message: (done) => {
                onmessage = ({ data }) => (data ? postMessage(data - 1) : done());
                postMessage(20);
            },
            channel: (done) => {
                const { port1, port2 } = new MessageChannel();
                port1.onmessage = done;
                port2.postMessage(0);
            },
            import: (done) => import("./outer.js").then(done),
            later: (done) => setTimeout(() => import("./late.js").then(() => setTimeout(done, 100)), 300),
            tag: (done) => Object.assign(add("script"), { onload: done, src: "classic.js" }),
            digest: (done) => crypto.subtle.digest("SHA-256", new Uint8Array(9)).then(done),
            reader: (done) => Object.assign(new FileReader(), { onload: done }).readAsText(new Blob(["a"])),
            seen: (done) => new IntersectionObserver(done).observe(document.body),
            sized: (done) => new ResizeObserver(done).observe(document.body),
            database: async (done) => {
                const opening = indexedDB.open("db");
                opening.onupgradeneeded = () => opening.result.createObjectStore("rows");
                const database = await request(opening);
                await request(database.transaction("rows", "readwrite").objectStore("rows").put(1, "key"));
                done(await request(database.transaction("rows").objectStore("rows").get("key")));
            },
        };
        for (const [name, wait] of Object.entries(waits)) on(name, () => wait(() => say(`${name} is over`)));
    </script>"#;
    let mut site = Plan::files(&[
        ("index.html", script),
        ("data.json", "{}"),
        ("outer.js", "import './inner.js';"),
        ("inner.js", "export {};"),
        ("late.js", "export {};"),
        ("classic.js", ""),
    ])
    .open();
    let mut names: Vec<_> = site.labels().into_iter().map(str::to_owned).collect();
    assert_eq!(names.len(), 22);
    names.retain(|name| {
        site.click(name);
        !site.shows(&format!("{name} is over"))
    });
    assert!(names.is_empty(), "not waited for: {names:?}");
}

#[test]
fn a_long_animation_runs_on_the_pages_clock() {
    let mut site = Site::html(
        r#"<style>@keyframes toast { 0%, 100% { opacity: 0 } 10%, 90% { opacity: 1 } }</style><script>
            on("Save", () => {
                const toast = Object.assign(say("Saved"), { onanimationend: () => say("Faded") });
                toast.style.animation = "toast 30s forwards";
            });
        </script>"#,
    );
    site.click("Save");
    assert!(site.shows("Saved") && !site.shows("Faded"));
    site.perform(Action::Wait { milliseconds: 30_000 });
    assert!(!site.shows("Saved") && site.shows("Faded"));
}

#[test]
fn an_import_takes_no_virtual_time() {
    let script = r#"<script>
        on("Now", () => import("./one.js").then(() => say("One")));
        on("Later", () => setTimeout(() => import("./two.js").then(() => setTimeout(say, 100, "Two")), 300));
    </script>"#;
    let mut site = Plan::files(&[("index.html", script), ("one.js", ""), ("two.js", "")]).open();
    assert_eq!(site.click("Now").transcript, [came(0, "One")]);
    assert_eq!(site.click("Later").transcript, [came(400, "Two")]);
}

#[test]
fn the_transcript_times_what_came_and_went() {
    let mut site = Site::html(
        r#"<input aria-label="Search"><script>
        let pending;
        document.querySelector("input").oninput = () => {
            const note = say("Typing");
            clearTimeout(pending);
            pending = setTimeout(() => { note.textContent = "Looking"; setTimeout(() => note.remove(), 800); }, 600);
        };</script>"#,
    );
    let went = |after, line| TextChange { came: false, ..came(after, line) };
    let expected = [came(0, "Typing"), went(600, "Typing"), came(600, "Looking"), went(1400, "Looking")];
    assert_eq!(site.fill("Search", "a").transcript, expected);
}

#[test]
fn what_never_ends_does_not_hold_settling() {
    let mut site = Site::html(
        r#"<style>@keyframes spin { to { rotate: 1turn } }</style><p style="animation: spin 1s infinite">*</p><script>
        const [clock, dots] = [say(""), say("")];
        let ticks = 0;
        on("clock", () => setInterval(() => (clock.textContent = `Now ${Date.now()}`), 50));
        on("dots", () => setInterval(() => (dots.textContent = "Wait" + ".".repeat(ticks++ % 3)), 100));
        on("frames", function frame() { clock.style.left = `${ticks}px`; requestAnimationFrame(frame); });
        on("idle", function idle() { requestIdleCallback(idle); });
        on("zero", function zero() { setTimeout(zero); });
        on("spin", () => { for (const end = Date.now() + 200; Date.now() < end; ); });
        on("nothing", () => {});</script>"#,
    );
    for label in ["clock", "dots", "frames", "idle", "zero", "spin", "nothing"] {
        let before = site.stage.time();
        site.click(label);
        assert!(site.stage.time() - before <= 2, "{label}");
    }
}

#[test]
fn wait_jump_and_mine_differ() {
    let mut site = Site::script(
        r#"let ticks = 0;
        const line = say("");
        setInterval(() => (line.textContent = `Ticks ${++ticks}`), 10000);"#,
    );
    let (time, block) = (site.stage.time(), site.stage.state().block_number());
    site.perform(Action::Wait { milliseconds: 35_000 });
    site.expect("Ticks 3");
    assert_eq!((site.stage.time(), site.stage.state().block_number()), (time + 35, block));

    site.perform(Action::Jump { seconds: 86_400 });
    site.expect("Ticks 4");
    assert_eq!((site.stage.state().time(), site.stage.state().block_number()), (time + 35 + 86_400, block + 1));

    site.perform(Action::Mine { blocks: 7 });
    site.expect("Ticks 4");
    assert_eq!(site.stage.state().block_number(), block + 8);
}

#[test]
fn page_and_chain_share_one_clock() {
    let mut site = Site::script(
        r#"say(`Born ${new Date().toISOString()}`);
        say(`Today ${new Intl.DateTimeFormat("en-CA").format()}`);
        on("Send", () => setTimeout(async () => {
            await deposit(1);
            const { timestamp } = await ask("eth_getBlockByNumber", "latest", false);
            say(`Apart ${Math.floor(Date.now() / 1000) - timestamp}`);
        }, 1000));"#,
    );
    site.expect("Born 2027-01-15T08:00:00.000Z");
    site.expect("Today 2027-01-15");
    site.perform(Action::Jump { seconds: 5000 });
    site.click("Send");
    site.expect("Apart 0");
    assert!(site.stage.state().time() > GENESIS + 5000);
}

#[test]
fn the_real_clock_waits_for_what_the_virtual_one_cannot_see() {
    // A worker has real timers. The page keeps settling alive with new words until it has answered.
    let mut plan = Plan::script(
        r#"on("Go", () => {
            const line = say("");
            const ticking = setInterval(() => (line.textContent += "a"), 500);
            const worker = new Worker(URL.createObjectURL(new Blob(["setTimeout(() => postMessage(0), 300)"])));
            worker.onmessage = () => say("Answered", clearInterval(ticking));
        });"#,
    );
    plan.settings.real_clock = true;
    let mut site = plan.open();
    site.click("Go");
    site.expect("Answered");
}

#[test]
fn a_page_that_loops_for_ever_times_out_until_a_restore() {
    let mut site = Site::script(r#"on("Hang", () => { for (;;); }); on("Greet", () => say("Hello"));"#);
    let checkpoint = site.stage.checkpoint().unwrap();
    for target in [site.target("Hang"), site.target("Greet")] {
        assert_eq!(site.stage.perform(&Action::Click { target }).effect, Effect::TimedOut);
    }
    assert!(!site.stage.is_alive() && site.stage.checkpoint().is_none());
    site.stage.restore(&checkpoint).unwrap();
    site.click("Greet");
    site.expect("Hello");
}

#[test]
fn uncaught_errors_are_observed() {
    let mut site = Site::script(
        r#"on("Fail", () => {
            setTimeout(() => { throw new Error("in a timer"); }, 100);
            setTimeout(() => Promise.reject(new Error("in a promise")), 200);
            throw new TypeError("at once");
        });"#,
    );
    let messages: Vec<_> = site.click("Fail").errors.into_iter().map(|error| error.message).collect();
    assert_eq!(messages, ["TypeError: at once", "Error: in a timer", "Error: in a promise"]);
}

#[test]
fn the_seed_decides_all_chance() {
    let mut plan =
        Plan::script("[Math.random(), crypto.randomUUID(), crypto.getRandomValues(new Uint32Array(4))].forEach(say)");
    let first = plan.clone().open();
    assert_eq!(first.loaded.page.text.len(), 3);
    assert_eq!(first.twin().loaded.page.text, first.loaded.page.text);
    plan.settings.seed += 1;
    assert!(plan.open().loaded.page.text.iter().all(|line| !first.shows(line)));
}

fn came(after: u64, line: &str) -> TextChange {
    TextChange { after, line: line.to_owned(), came: true }
}
