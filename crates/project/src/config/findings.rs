//! The `[[silence]]` and `[[invariant]]` tables.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use sungari_model::{Kind, Silence, Silenced};

use super::mistake::nearest;

/// Something that must hold on the page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    pub name: String,
    /// A JavaScript expression that must be truthy. It may use `await`, `document` and `ethereum`.
    pub page: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[invariant]] table")]
pub struct InvariantTable {
    name: Option<String>,
    page: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[silence]] table")]
pub struct SilenceTable {
    id: Option<String>,
    kind: Option<String>,
    reason: Option<String>,
}

impl InvariantTable {
    pub fn check(self, earlier: &[Invariant]) -> Result<Invariant> {
        let name = filled(self.name).context("[[invariant]] needs a `name`, by which its finding is known")?;
        if earlier.iter().any(|invariant| invariant.name == name) {
            bail!("there is already an invariant named {name:?}; give each its own name");
        }
        let page = filled(self.page.map(|page| page.trim_end().trim_end_matches(';').to_owned()))
            .context("[[invariant]] needs `page`, a JavaScript expression that must be truthy")?;
        Ok(Invariant { name, page })
    }
}

impl SilenceTable {
    pub fn check(self) -> Result<Silence> {
        let of = match (filled(self.id), filled(self.kind)) {
            (Some(id), None) => Silenced::Id(id),
            (None, Some(name)) => Silenced::Kind(kind(&name)?),
            _ => bail!("[[silence]] needs exactly one of `id`, for one finding, and `kind`, for all of a kind"),
        };
        let reason = filled(self.reason).context("[[silence]] needs a `reason`; say why this needs no fix")?;
        Ok(Silence { of, reason })
    }
}

fn kind(name: &str) -> Result<Kind> {
    Kind::ALL.iter().copied().find(|kind| kind.name() == name).with_context(|| {
        let nearest = nearest(name, Kind::ALL.iter().map(|kind| kind.name())).unwrap_or_default();
        format!("{name:?} is not a kind of finding; the nearest is \"{nearest}\"")
    })
}

fn filled(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
