//! What a report is made from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use alloy_primitives::Bytes;
use sungari_model::{Blocked, CodeId, Coverage, Edge, Finding, Miss, Relation, Scenario, Shard, Silence, Stats};

use crate::{Repository, Timeline};

/// All that a run found out.
#[derive(Default)]
pub struct Run {
    /// A name for titles.
    pub app: String,
    /// The project's folder and that of the outputs, as the replay commands name them.
    pub project: Option<PathBuf>,
    pub out: PathBuf,
    pub shard: Option<Shard>,
    pub timeline: Timeline,
    pub seed: u64,
    pub strategy: String,
    pub stats: Stats,
    pub seconds: f64,
    pub coverage: Coverage,
    /// The DApp's deployed contracts, and all that the page ran.
    pub codes: Vec<RunCode>,
    pub relations: Vec<Relation>,
    /// An uncovered edge that is absent here is [`Miss::Behind`].
    pub misses: BTreeMap<Edge, Miss>,
    /// The state-changing functions that no control calls, such as `Game.pause()`.
    pub uncalled: Vec<String>,
    pub blocked: Blocked,
    pub corpus: Vec<Scenario>,
    pub findings: Vec<Finding>,
    pub silences: Vec<Silence>,
    /// Without it, a page's error is not followed through source maps.
    pub site: Option<Site>,
    /// The scratch copy in which the page was built.
    pub copy: Option<PathBuf>,
    /// Without it, findings get no location.
    pub repository: Option<Repository>,
}

/// Reads a URL of the app.
pub type Site = Box<dyn Fn(&str) -> Option<Vec<u8>>>;

#[derive(Clone, Debug)]
pub struct RunCode {
    pub id: CodeId,
    pub bytes: Bytes,
    pub is_creation: bool,
}
