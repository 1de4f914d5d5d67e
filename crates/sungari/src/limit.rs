use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::arguments::Options;

const LONGEST_RUN: Duration = Duration::from_secs(300);
const LONGEST_GRACE: Duration = Duration::from_secs(5);

/// Says when to wind up: at a signal, or just before the time is over.
#[derive(Clone)]
pub struct Limit {
    started: Instant,
    time: Option<Duration>,
    is_signalled: Arc<AtomicBool>,
}

impl Limit {
    pub fn of_run(options: &Options, started: Instant) -> Result<Self> {
        Self::new(options.time.or(options.max_actions.is_none().then_some(LONGEST_RUN)), started)
    }

    pub fn new(time: Option<Duration>, started: Instant) -> Result<Self> {
        let is_signalled = Arc::new(AtomicBool::new(false));
        // A second Ctrl-C means that the user will not wait for the outputs. The other signals often come twice
        // unasked: `timeout` sends one to its child and one to the group.
        flag::register_conditional_shutdown(SIGINT, 130, is_signalled.clone())?;
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            flag::register(signal, is_signalled.clone())?;
        }
        Ok(Self { started, time, is_signalled })
    }

    pub fn is_reached(&self) -> bool {
        self.is_signalled() || self.time.is_some_and(|time| self.started.elapsed() >= time - margin(time))
    }

    /// The middle of the time that is left.
    pub fn half_time(&self) -> Option<Instant> {
        self.time.map(|time| Instant::now() + time.saturating_sub(self.started.elapsed()) / 2)
    }

    pub fn is_signalled(&self) -> bool {
        self.is_signalled.load(Ordering::Relaxed)
    }

    pub fn should_stop(&self) -> Arc<dyn Fn() -> bool + Send + Sync> {
        let limit = self.clone();
        Arc::new(move || limit.is_reached())
    }

    /// How long a stuck worker is waited for. The command may run over by a tenth, and the outputs get half of that.
    pub fn grace(&self) -> Duration {
        self.time.map_or(LONGEST_GRACE, |time| LONGEST_GRACE.min(margin(time) + time / 20))
    }

    /// The cause and the cure, if the limit is why the run got no further than `moment`.
    pub fn blame(&self, moment: &str) -> Option<String> {
        if self.is_signalled() {
            return Some(format!("interrupted {moment}"));
        }
        let time = humantime::format_duration(self.time.filter(|_| self.is_reached())?);
        Some(format!("the time of {time} ran out {moment} (give a longer --time)"))
    }
}

/// The part of the time that is kept for ending the browsers and writing the outputs.
fn margin(time: Duration) -> Duration {
    (time / 50).clamp(Duration::from_millis(200), Duration::from_secs(1)).min(time / 4)
}
