//! Pages that keep the stage waiting in real time. They wait side by side.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use sungari_model::{Action, Effect};

use crate::server::{page, script, served};
use crate::site::Plan;

/// Far below the caps that a page's first load and a compiling server get.
const BRIEF: Duration = Duration::from_secs(25);

#[test]
fn no_page_keeps_the_stage_waiting() {
    let cases = [parts_that_never_come, a_long_poll, a_slow_answer, a_poll_that_starts_again, loops];
    thread::scope(|scope| cases.into_iter().for_each(|case| drop(scope.spawn(case))));
}

/// Once the stage knows the page, it gives up nothing in doubt, and so waits for no more than the grace.
fn assert_learns(plan: Plan, loads: usize) {
    let mut site = plan.open();
    for _ in 1..loads {
        site.stage.restart().unwrap();
    }
    let (doubts, start) = (site.stage.doubts(), Instant::now());
    assert!(doubts > 0);
    for _ in 0..15 {
        site.stage.restart().unwrap();
        assert!(!site.click("Send").executions.is_empty());
    }
    assert!(start.elapsed() < BRIEF);
    assert_eq!(site.stage.doubts(), doubts);
}

fn parts_that_never_come() {
    let html = r#"<script async src="never.js"></script><iframe src="never.html"></iframe><img src="never.png">
        <script>on("Send", () => { import(`./never.mjs?${Date.now()}`); deposit(1); }); import("./never.mjs");</script>"#;
    assert_learns(served(|path| page(html).filter(|_| path == "/")), 2);
}

fn a_long_poll() {
    let html = r#"<script>fetch("poll/1"); new EventSource("events");
        on("Send", () => { fetch("poll/2"); deposit(1); });</script>"#;
    assert_learns(served(|path| page(html).filter(|_| path == "/")), 2);
}

fn a_poll_that_starts_again() {
    let html = r#"<script>(async () => { for (;;) await fetch("poll"); })(); on("Send", () => deposit(1));</script>"#;
    let plan = served(|path| {
        thread::sleep(Duration::from_millis(if path == "/poll" { 700 } else { 0 }));
        page(html)
    });
    assert!(!plan.open().click("Send").executions.is_empty());
}

/// A development server takes long over what it is first asked for.
fn a_slow_answer() {
    let html = r#"<script>on("Ask", () => fetch("api").then(() => say("Answered")));
        on("Import", () => import("./part.js"));</script>"#;
    let is_compiled = AtomicBool::new(false);
    let plan = served(move |path| {
        let milliseconds = match path {
            "/api" if is_compiled.swap(true, Ordering::Relaxed) => 200,
            "/api" | "/part.js" => 6000,
            _ => return page(html),
        };
        thread::sleep(Duration::from_millis(milliseconds));
        script(r#"say("Imported")"#)
    });
    let mut site = plan.open();
    site.click("Ask");
    assert!(!site.shows("Answered") && site.stage.doubts() > 0);
    site.stage.restart().unwrap();
    for (button, line) in [("Ask", "Answered"), ("Import", "Imported")] {
        site.click(button);
        site.expect(line);
    }
}

fn loops() {
    let index = r#"<a href="loop.html">Loop</a><script>on("Nag", () => { for (;;) alert("Again"); });</script>"#;
    let mut site = Plan::files(&[("index.html", index), ("loop.html", "<script>for (;;);</script>")]).open();
    for label in ["Loop", "Nag"] {
        assert_eq!(site.stage.perform(&Action::Click { target: site.target(label) }).effect, Effect::TimedOut);
        site.stage.restart().unwrap();
    }
}
