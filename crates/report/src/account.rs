//! A finding with its call and its errors traced back to source, as `report.json` holds it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sungari_artifacts::{Artifacts, StackFrame};
use sungari_model::{Area, Finding, Kind, Severity, Still};

use crate::location::Location;
use crate::page_source::{self, PageSource};
use crate::{RunCode, Site, finding_files};

#[derive(Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    #[serde(default)]
    pub other_ids: BTreeSet<String>,
    pub kind: Kind,
    pub severity: Severity,
    pub title: String,
    /// Relative to the report, as the screenshots are.
    pub scenario: String,
    pub steps: Vec<String>,
    pub expected: String,
    pub happened: String,
    pub fix: String,
    pub also_in: Vec<String>,
    pub call: Option<String>,
    pub outcome: Option<String>,
    pub storage: Vec<String>,
    pub stack: Vec<Frame>,
    pub page_source: Option<PageSource>,
    pub screenshots: Vec<String>,
    pub silenced: Option<Silencing>,
    #[serde(default)]
    pub film: Vec<SavedStill>,
    /// The command, quoted for a shell.
    #[serde(default)]
    pub replay: String,
    /// Whether the baseline has it.
    #[serde(default)]
    pub known: bool,
    pub location: Option<Location>,
}

#[derive(Serialize, Deserialize)]
pub struct Frame {
    pub path: String,
    pub line: usize,
    pub function: String,
    pub text: String,
    pub is_dependency: bool,
}

#[derive(Serialize, Deserialize)]
pub struct SavedStill {
    /// A position in `steps`, or None for the end.
    pub step: Option<usize>,
    pub picture: String,
    pub mark: Option<Area>,
    pub calls: Vec<SavedCall>,
}

#[derive(Serialize, Deserialize)]
pub struct SavedCall {
    pub call: String,
    pub outcome: String,
    pub mined: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Silencing {
    pub reason: String,
}

impl Account {
    pub fn new(finding: &Finding, artifacts: &Artifacts, codes: &[RunCode], site: Option<&Site>) -> Self {
        let code = |id| codes.iter().find(|code| code.id == id).map(|code| code.bytes.clone());
        let trace = finding.trace.as_deref();
        let mut steps: Vec<String> = finding.steps.iter().map(ToString::to_string).collect();
        if steps.is_empty() {
            steps.push("open the page".to_owned());
        }
        let in_folder = |name: String| finding_files::in_folder(&name);
        let film = finding.film.iter().zip(finding_files::still_names(finding)).map(|(still, name)| {
            let Still { step, mark, calls, .. } = still;
            let calls = calls.iter().map(|(trace, mined)| SavedCall {
                call: artifacts.describe_call(trace, &code),
                outcome: artifacts.describe_outcome(&trace.outcome),
                mined: *mined,
            });
            SavedStill { step: *step, picture: in_folder(name), mark: *mark, calls: calls.collect() }
        });
        let stack = trace.into_iter().flat_map(|trace| artifacts.stack(trace, &code));
        let stack = stack.map(|StackFrame { path, line, function, text, is_dependency }| Frame {
            path,
            line,
            function,
            text,
            is_dependency,
        });
        Self {
            id: finding.id.clone(),
            other_ids: finding.other_ids.clone(),
            kind: finding.kind,
            severity: finding.severity,
            title: finding.title.clone(),
            scenario: finding_files::path_of(&finding.id),
            steps,
            expected: finding.expected.clone(),
            happened: finding.happened.clone(),
            fix: finding.kind.usual_fix().to_owned(),
            also_in: finding.also_in.clone(),
            call: trace.map(|trace| artifacts.describe_call(trace, &code)),
            outcome: trace.map(|trace| artifacts.describe_outcome(&trace.outcome)),
            storage: trace.map(|trace| artifacts.describe_storage(trace, &code)).unwrap_or_default(),
            stack: stack.collect(),
            page_source: finding.error.as_ref().and_then(|error| page_source::of(error, &|url| site?(url))),
            screenshots: finding_files::screenshot_names(finding).into_iter().map(in_folder).collect(),
            silenced: None,
            film: film.collect(),
            replay: String::new(),
            known: false,
            location: None,
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        [&self.id].into_iter().chain(&self.other_ids)
    }

    pub fn is_failure(&self) -> bool {
        self.severity != Severity::Note && self.silenced.is_none() && !self.known
    }

    /// The paths of its scenario and its pictures.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.pictures().chain([&self.scenario])
    }

    /// In the order in which the page shows them.
    pub fn pictures(&self) -> impl Iterator<Item = &String> {
        self.film.iter().map(|still| &still.picture).chain(&self.screenshots)
    }
}
