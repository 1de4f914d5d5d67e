//! The loop of a run: starts the workers, watches them, and gathers what they learnt.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use sungari_artifacts::Artifacts;
use sungari_explore::{Results, Search};
use sungari_model::{Coverage, Stats};
use sungari_node::Node;
use sungari_stage::Stage;

const PROGRESS_PERIOD: Duration = Duration::from_millis(250);

pub struct Campaign {
    pub search: sungari_explore::Settings,
    pub stage: sungari_stage::Settings,
    pub workers: usize,
}

pub struct Outcome {
    pub results: Results,
    pub blocked_hosts: Vec<String>,
    /// Why the run ended early, after it had got somewhere.
    pub interruption: Option<anyhow::Error>,
}

impl Campaign {
    /// Fails only if the run got nowhere. `on_progress` is called a few times a second.
    pub fn run(
        mut self,
        node: &Node,
        artifacts: Arc<Artifacts>,
        mut on_progress: impl FnMut(Stats, &Coverage),
    ) -> Result<Outcome> {
        // The first worker leads the survey and decides when nothing more is being learnt, so the others end with it.
        let is_over = Arc::new(AtomicBool::new(false));
        let (over, should_stop) = (is_over.clone(), self.search.should_stop.clone());
        self.search.should_stop = Arc::new(move || over.load(Ordering::Relaxed) || should_stop());
        let search = Search::new(self.search, artifacts, node.chain().state().clone());

        let (mut failure, mut blocked_hosts) = (None, BTreeSet::new());
        thread::scope(|scope| {
            let (sender, endings) = mpsc::channel();
            for worker in 0..self.workers {
                let (search, is_over, sender) = (&search, &is_over, sender.clone());
                let (node, settings) = (node.clone(), self.stage.clone());
                scope.spawn(move || {
                    let _ending = Ending(Some(is_over).filter(|_| worker == 0));
                    let ending = match Stage::new(node, settings) {
                        Ok(mut stage) => (search.work(&mut stage, worker), stage.blocked_hosts()),
                        Err(error) => (Err(error), Vec::new()),
                    };
                    sender.send((worker, ending)).map_err(|_| anyhow!("the campaign outlives its workers"))
                });
            }
            drop(sender);
            loop {
                match endings.recv_timeout(PROGRESS_PERIOD) {
                    Ok((worker, (outcome, hosts))) => {
                        blocked_hosts.extend(hosts);
                        if let Some(error) = outcome.err().filter(|_| worker == 0) {
                            failure = Some(error);
                        }
                    }
                    Err(mpsc::RecvTimeoutError::Timeout) => {
                        let (stats, coverage) = search.progress();
                        on_progress(stats, &coverage);
                    }
                    Err(mpsc::RecvTimeoutError::Disconnected) => break,
                }
            }
        });
        let results = search.results();
        match failure {
            Some(error) if results.stats.transactions == 0 => Err(error),
            interruption => Ok(Outcome { results, blocked_hosts: blocked_hosts.into_iter().collect(), interruption }),
        }
    }
}

/// Raises a flag when its worker ends, however it ends.
struct Ending<'a>(Option<&'a Arc<AtomicBool>>);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        if let Some(flag) = self.0 {
            flag.store(true, Ordering::Relaxed);
        }
    }
}
