//! The loop of a run: starts the workers, watches them, and gathers what they learnt.

mod critic;

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};
use sungari_artifacts::Artifacts;
use sungari_explore::{Results, Search};
use sungari_model::{Blocked, Coverage, Stats};
use sungari_node::Node;
use sungari_stage::Stage;

pub use critic::critic;

const PROGRESS_PERIOD: Duration = Duration::from_millis(250);
const STOP_CHECK: Duration = Duration::from_millis(10);

pub struct Campaign {
    pub search: sungari_explore::Settings,
    pub stage: sungari_stage::Settings,
    pub workers: usize,
    /// How long the workers get to end, once the search should stop. One whose browser is stuck is then left behind.
    pub grace: Duration,
}

pub struct Outcome {
    pub results: Results,
    pub blocked: Blocked,
    /// See [`Stage::failed_loads`].
    pub failed_loads: BTreeSet<String>,
    /// Why the run ended early, after it had got somewhere.
    pub interruption: Option<Error>,
    /// Why workers dropped out while the others went on.
    pub losses: Vec<Error>,
}

enum Ending {
    Done,
    /// It failed after it was told to stop, which also breaks off a page that is loading.
    CutShort(Error),
    Failed(Error),
    Panicked,
}

impl Campaign {
    /// Fails only if the run got nowhere. `on_progress` is called a few times a second.
    pub fn run(
        mut self,
        node: &Node,
        artifacts: Arc<Artifacts>,
        mut on_progress: impl FnMut(Stats, &Coverage),
    ) -> Result<Outcome> {
        let (is_over, should_stop) = (Arc::new(AtomicBool::new(false)), self.search.should_stop.clone());
        self.search.should_stop = Arc::new({
            let (is_over, should_stop) = (is_over.clone(), should_stop.clone());
            move || is_over.load(Ordering::Relaxed) || should_stop()
        });
        let search = Arc::new(Search::new(self.search, artifacts, node.chain().state().clone()));

        let (sender, receiver) = mpsc::channel();
        let workers = self.workers;
        for worker in 0..workers {
            let (search, node, settings, sender) = (search.clone(), node.clone(), self.stage.clone(), sender.clone());
            // Nobody listens to a worker that was left behind.
            let job = move || drop(sender.send((worker, work(&search, node, settings, worker, workers))));
            let started = thread::Builder::new().name(format!("worker {}", worker + 1)).spawn(job);
            started
                .inspect_err(|_| is_over.store(true, Ordering::Relaxed))
                .context("cannot start a worker; ask for fewer with --workers")?;
        }
        drop(sender);

        let (mut endings, mut blocked, mut failed_loads) = (Vec::new(), Blocked::default(), BTreeSet::new());
        let (mut shown, mut stopped) = (Instant::now(), None);
        while !should_stop() || stopped.get_or_insert_with(Instant::now).elapsed() < self.grace {
            match receiver.recv_timeout(STOP_CHECK) {
                Ok((worker, (ending, own, failed))) => {
                    // The first worker leads the survey and decides when nothing more is being learnt, so the others
                    // end with it. A panic may have left what they share half changed.
                    is_over.fetch_or(worker == 0 || matches!(ending, Ending::Panicked), Ordering::Relaxed);
                    endings.push((worker, ending));
                    blocked.hosts.extend(own.hosts);
                    blocked.scripts.extend(own.scripts);
                    failed_loads.extend(failed);
                }
                Err(RecvTimeoutError::Timeout) if shown.elapsed() < PROGRESS_PERIOD => {}
                Err(RecvTimeoutError::Timeout) => {
                    let (stats, coverage) = search.progress();
                    on_progress(stats, &coverage);
                    shown = Instant::now();
                }
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        conclude(search.results(), blocked, failed_loads, endings)
    }
}

/// One worker's whole life, and what its page did not get. Its browser has ended when this returns.
fn work(
    search: &Search,
    node: Node,
    settings: sungari_stage::Settings,
    worker: usize,
    workers: usize,
) -> (Ending, Blocked, Vec<String>) {
    let (should_stop, mut blocked, mut failed_loads) = (settings.should_stop.clone(), Blocked::default(), Vec::new());
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut stage = Stage::new(node, settings)?;
        let outcome = search.work(&mut stage, worker, workers);
        blocked.hosts.extend(stage.blocked_hosts());
        blocked.scripts.extend(stage.blocked_scripts());
        failed_loads = stage.failed_loads();
        outcome
    }));
    let ending = match outcome {
        Ok(Ok(())) => Ending::Done,
        Ok(Err(error)) if should_stop() => Ending::CutShort(error),
        Ok(Err(error)) => Ending::Failed(error),
        Err(_) => Ending::Panicked,
    };
    (ending, blocked, failed_loads)
}

fn conclude(
    results: Results,
    blocked: Blocked,
    failed_loads: BTreeSet<String>,
    endings: Vec<(usize, Ending)>,
) -> Result<Outcome> {
    let got_nowhere = results.coverage.blocks.is_empty();
    let (mut interruption, mut losses) = (None, Vec::new());
    for (worker, ending) in endings {
        let number = worker + 1;
        match ending {
            Ending::Panicked => {
                interruption = Some(anyhow!(
                    "worker {number} crashed. This is a bug in Sungari: please report it, with the seed and the message above."
                ))
            }
            Ending::Failed(error) if worker == 0 => interruption = interruption.or(Some(error)),
            Ending::Failed(error) => losses.push(error.context(format!("worker {number} dropped out"))),
            Ending::CutShort(error) if worker == 0 && got_nowhere => {
                interruption = interruption.or(Some(error));
            }
            Ending::CutShort(_) | Ending::Done => {}
        }
    }
    match interruption {
        Some(error) if results.stats.transactions == 0 => Err(error),
        interruption => Ok(Outcome { results, blocked, failed_loads, interruption, losses }),
    }
}
