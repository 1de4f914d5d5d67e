use std::sync::Arc;

use alloy_primitives::{hex, keccak256};
use sungari_model::{Action, Claim, Finding, Kind, PageError, Severity, Trace};

use crate::text;

/// Joins the parts of a cause, any one of which is enough to recognise it.
pub const OR: &str = " | ";

/// What a rule has seen.
#[derive(Clone, Debug)]
pub struct Symptom {
    pub key: Key,
    pub severity: Severity,
    pub title: String,
    pub expected: String,
    pub happened: String,
    /// From a fresh start.
    pub steps: Vec<Action>,
    pub trace: Option<Arc<Trace>>,
    pub error: Option<PageError>,
    pub claim: Option<Claim>,
    /// It counts only once a closer look has borne it out.
    pub is_hint: bool,
}

/// Tells one bug from another.
#[derive(Clone, Debug)]
pub struct Key {
    pub kind: Kind,
    pub cause: String,
}

impl Symptom {
    pub fn new(kind: Kind, title: impl Into<String>, expected: impl Into<String>, happened: impl Into<String>) -> Self {
        Self {
            key: Key { kind, cause: String::new() },
            severity: kind.severity(),
            title: title.into(),
            expected: expected.into(),
            happened: happened.into(),
            steps: Vec::new(),
            trace: None,
            error: None,
            claim: None,
            is_hint: false,
        }
    }

    pub fn caused_by(mut self, cause: impl Into<String>) -> Self {
        self.key.cause = cause.into();
        self
    }

    pub fn about(self, trace: &Arc<Trace>) -> Self {
        Self { trace: Some(trace.clone()), ..self }
    }

    pub fn claiming(self, claim: Claim) -> Self {
        Self { claim: Some(claim), ..self }
    }

    pub fn after(self, steps: Vec<Action>) -> Self {
        Self { steps, ..self }
    }

    /// Hints of one cause are told apart by their details, since a passing one must not hide one that lasts.
    pub fn is_like(&self, other: &Self) -> bool {
        self.key.matches(&other.key)
            && self.is_hint == other.is_hint
            && (!self.is_hint || text::mask(&self.happened) == text::mask(&other.happened))
    }

    pub fn into_hint(self) -> Self {
        Self { is_hint: true, ..self }
    }

    /// The causes of a note are its own, so that it never hides an error at the same place.
    pub fn into_note(self) -> Self {
        let parts: Vec<_> = self.key.cause.split(OR).map(|part| format!("note: {part}")).collect();
        Self { severity: Severity::Note, ..self.caused_by(parts.join(OR)) }
    }
}

impl Key {
    pub fn of(finding: &Finding) -> Self {
        Self { kind: finding.kind, cause: finding.cause.clone() }
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.kind == other.kind && self.cause.split(OR).any(|part| other.cause.split(OR).any(|other| part == other))
    }

    pub fn id(&self) -> String {
        self.ids().next().unwrap_or_default()
    }

    /// One for each part of the cause.
    pub fn ids(&self) -> impl Iterator<Item = String> {
        self.cause.split(OR).map(|part| hex::encode(&keccak256(format!("{} {part}", self.kind.name()))[..4]))
    }
}
