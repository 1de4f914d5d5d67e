use crate::{Finding, Kind};

/// The user's word that some findings need no fix. They stay in the outputs, but do not fail a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Silence {
    pub of: Silenced,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Silenced {
    Id(String),
    Kind(Kind),
}

impl Silence {
    pub fn covers(&self, finding: &Finding) -> bool {
        match &self.of {
            Silenced::Id(id) => finding.ids().any(|own| own == id),
            Silenced::Kind(kind) => *kind == finding.kind,
        }
    }
}
