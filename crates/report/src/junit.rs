//! `junit.xml`, in the dialect of Jenkins, which other CI services read too.

use crate::account::Account;
use crate::document::Document;
use crate::text::{inert, plain};
use crate::{finding_text, summary};

enum Verdict {
    Passed,
    Skipped,
    Failed { kind: &'static str, message: String },
}

struct Case {
    class: &'static str,
    name: String,
    verdict: Verdict,
    text: String,
}

/// A case for the run, one for the gate on coverage, and one for each finding.
pub fn render(document: &Document) -> String {
    let text = plain(&summary::figures(document));
    let run = Case { class: "run", name: "The app is explored".into(), verdict: Verdict::Passed, text };
    let gate = document.fail_under.map(|_| {
        let shortfall = document.shortfall();
        let text = shortfall.clone().unwrap_or_default();
        let verdict = shortfall.map_or(Verdict::Passed, |message| Verdict::Failed { kind: "fail-under", message });
        Case { class: "run", name: "Enough branches are covered".into(), verdict, text }
    });
    let cases: Vec<Case> = [run].into_iter().chain(gate).chain(document.findings.iter().map(case)).collect();

    let count = |is: fn(&Verdict) -> bool| cases.iter().filter(|case| is(&case.verdict)).count();
    let (failures, skipped) =
        (count(|it| matches!(it, Verdict::Failed { .. })), count(|it| matches!(it, Verdict::Skipped)));
    let figures =
        format!(r#"tests="{}" failures="{failures}" errors="0" time="{:.3}""#, cases.len(), document.stats.seconds);
    let name = ["Sungari", &document.app, document.shard.as_deref().unwrap_or_default()].join(" ");
    let (name, cases) = (escape(name.trim_end()), cases.iter().map(element).collect::<String>());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="Sungari" {figures}>
  <testsuite name="{name}" {figures} skipped="{skipped}">
{cases}  </testsuite>
</testsuites>
"#
    )
}

fn case(account: &Account) -> Case {
    let class = account.kind.name();
    let (verdict, why) = match &account.silenced {
        Some(silenced) => (Verdict::Skipped, format!("Silenced: {}\n", inert(&silenced.reason))),
        None if account.known => (Verdict::Skipped, "Known from the baseline\n".to_owned()),
        None if account.is_failure() => {
            (Verdict::Failed { kind: class, message: account.happened.clone() }, String::new())
        }
        None => (Verdict::Passed, String::new()),
    };
    let text = why + &plain(&finding_text::with_replay(account));
    Case { class, name: format!("{} [{}]", account.title, account.id), verdict, text }
}

fn element(Case { class, name, verdict, text }: &Case) -> String {
    let text = text.lines().map(escape).collect::<Vec<_>>().join("\n");
    let body = match verdict {
        Verdict::Passed => format!("<system-out>{text}</system-out>"),
        Verdict::Skipped => format!("<skipped>{text}</skipped>"),
        Verdict::Failed { kind, message } => {
            format!(r#"<failure type="{kind}" message="{}">{text}</failure>"#, escape(message))
        }
    };
    format!(
        "    <testcase classname=\"sungari.{class}\" name=\"{}\" time=\"0\">\n      {body}\n    </testcase>\n",
        escape(name)
    )
}

/// CI services read `[[ATTACHMENT|path]]` in a case's text as a file to be uploaded.
fn escape(text: &str) -> String {
    let text = inert(text).replace("[[ATTACHMENT", "[ [ATTACHMENT");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
