//! Tests for forge, which make the page's calls without the page.

mod body;
mod literals;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use sungari_artifacts::Tool;
use sungari_model::{Finding, Kind, Purpose, Trace};
use sungari_project::Config;

use self::body::Body;
use crate::recording::{Recording, Step};
use crate::set_up::SetUp;
use crate::suite::places;
use crate::text::{self, is_identifier};
use crate::{Context, Export, Subject, toolchain};

/// The folder of the Foundry project that compiles the contracts, if one does.
pub fn own_project(config: &Config) -> Option<PathBuf> {
    toolchain::all(config).find(|(tool, _)| *tool == Tool::Foundry).map(|(_, folder)| folder)
}

/// Refuses a kind of finding that is about the page.
pub fn check(kind: Kind) -> Result<()> {
    ensure!(
        matches!(kind, Kind::ContractPanic | Kind::InvariantBroken),
        "{} is a bug of the page, and a forge test has no page; export it with --to playwright",
        kind.name()
    );
    Ok(())
}

pub fn export(context: &Context, subject: &Subject) -> Result<Export> {
    let set_up = SetUp::read(context, &subject.traces(), &[])?;
    let home = own_project(context.config).filter(|folder| context.out.starts_with(folder.join("test")));
    let mut body = Body::new(context, home.is_some());
    body.set_up(&set_up);
    match subject {
        Subject::Finding(finding, recording) => add_finding(&mut body, finding, recording)?,
        Subject::Suite(_) => add_suite(&mut body, context, &subject.recordings()),
    }

    let name: String = subject.name().split('-').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
    let main = format!("{name}.t.sol");
    let text = format!(
        "// SPDX-License-Identifier: UNLICENSED\npragma solidity >=0.8.13;\n\n{}{}",
        subject.preface(),
        body.render(&name)
    );
    let mut export = Export {
        command: format!("forge test --match-contract {name}"),
        remarks: set_up.remarks.iter().cloned().collect(),
        own: [(main.clone(), text)].into(),
        shared: [("Scenario.sol".to_owned(), include_str!("../../support/Scenario.sol").to_owned())].into(),
        main,
    };
    if home.is_none() {
        export.shared.insert("foundry.toml".to_owned(), own_config(context));
        export
            .remarks
            .push("The tests read the project's artifacts, so compile the contracts before each run.".to_owned());
    }
    Ok(export)
}

/// Makes the output folder a Foundry project, which may read the artifacts.
fn own_config(Context { config, out, node, .. }: &Context) -> String {
    let permission = |path: &PathBuf| {
        let path = text::javascript_string(&text::relative(out, &config.root.join(path)));
        format!("{{ access = \"read\", path = {path} }}")
    };
    format!(
        "[profile.default]\nsrc = \".\"\ntest = \".\"\nlibs = []\nevm_version = \"{}\"\n\
         code_size_limit = 1000000\nfs_permissions = [{}]\n",
        node.chain().settings().hardfork,
        config.artifacts.iter().map(permission).collect::<Vec<_>>().join(", ")
    )
}

fn add_finding(body: &mut Body, finding: &Finding, recording: &Recording) -> Result<()> {
    check(finding.kind)?;
    let last = finding
        .trace
        .as_deref()
        .context("this invariant is about the page, and a forge test has no page; export it with --to playwright")?;
    let mut earlier = Vec::new();
    for trace in recording.steps.iter().flat_map(Step::mined).map(|execution| &*execution.trace) {
        // A reorganisation takes transactions back.
        earlier.retain(|other: &&Trace| other.step < trace.step);
        earlier.push(trace);
    }
    earlier.retain(|trace| trace.step < last.step && trace.succeeded());

    body.open(&format!("test_fixed_{}", finding.id));
    if !earlier.is_empty() {
        body.line(text::comment("A fix may refuse any of these, so their outcomes are not checked."));
    }
    for trace in earlier {
        body.call("send", trace, |call| format!("{call};"));
    }
    match finding.kind {
        Kind::ContractPanic => {
            let title = text::solidity_string(&finding.title);
            body.call("send", last, |call| format!("require({call} != Outcome.Panicked, {title});"));
        }
        _ => body.require_invariant(last, &finding.title),
    }
    Ok(())
}

/// Reads and estimates are kept only where they reach code that nothing before them has.
fn add_suite(body: &mut Body, context: &Context, recordings: &[&Recording]) {
    let mined = recordings.iter().flat_map(|recording| &recording.steps).flat_map(Step::mined);
    let mut covered: BTreeSet<_> = mined.flat_map(|execution| places(&execution.trace)).collect();
    for (number, recording) in (1..).zip(recordings) {
        let title = context.title(recording).replace(", ", "_").replace(' ', "_");
        body.open(&format!("test_{number}_{}", if is_identifier(&title) { &title } else { "calls" }));
        let executions: Vec<_> = recording.steps.iter().flat_map(Step::counted).collect();
        for (index, execution) in executions.iter().enumerate() {
            let trace = &execution.trace;
            let mut later = executions[index + 1..].iter().filter(|it| it.purpose == Purpose::Transaction);
            let is_kept = execution.purpose == Purpose::Transaction
                && trace.succeeded()
                && later.next().is_none_or(|next| next.trace.step > trace.step);
            let known = covered.len();
            covered.extend(places(trace));
            if execution.purpose == Purpose::Transaction || (covered.len() > known && trace.call.to.is_some()) {
                body.expect(if is_kept { "send" } else { "tryOut" }, execution);
            }
        }
    }
}
