//! A finding with its call and its errors traced back to source, as `report.json` holds it.

use serde::Serialize;
use sungari_artifacts::{Artifacts, StackFrame};
use sungari_model::{Finding, Kind, Severity};

use crate::page_source::{self, PageSource};
use crate::{RunCode, Site, finding_files};

#[derive(Serialize)]
pub struct Account {
    pub id: String,
    pub kind: Kind,
    pub severity: Severity,
    pub title: String,
    /// Relative to the report, as the screenshots are.
    pub scenario: String,
    pub steps: Vec<String>,
    pub expected: String,
    pub happened: String,
    pub fix: &'static str,
    pub also_in: Vec<String>,
    pub call: Option<String>,
    pub outcome: Option<String>,
    pub storage: Vec<String>,
    pub stack: Vec<StackFrame>,
    pub page_source: Option<PageSource>,
    pub screenshots: Vec<String>,
    pub silenced: Option<Silencing>,
}

#[derive(Serialize)]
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
        let in_folder = |name| format!("{}/{name}", finding_files::FOLDER);
        Self {
            id: finding.id.clone(),
            kind: finding.kind,
            severity: finding.severity,
            title: finding.title.clone(),
            scenario: in_folder(finding_files::file_name(&finding.id)),
            steps,
            expected: finding.expected.clone(),
            happened: finding.happened.clone(),
            fix: finding.kind.usual_fix(),
            also_in: finding.also_in.clone(),
            call: trace.map(|trace| artifacts.describe_call(trace, &code)),
            outcome: trace.map(|trace| artifacts.describe_outcome(&trace.outcome)),
            storage: trace.map(|trace| artifacts.describe_storage(trace, &code)).unwrap_or_default(),
            stack: trace.map(|trace| artifacts.stack(trace, &code)).unwrap_or_default(),
            page_source: finding.error.as_ref().and_then(|error| page_source::of(error, &|url| site?(url))),
            screenshots: finding_files::screenshot_names(finding).into_iter().map(in_folder).collect(),
            silenced: None,
        }
    }

    pub fn is_failure(&self) -> bool {
        self.severity != Severity::Note && self.silenced.is_none()
    }
}
