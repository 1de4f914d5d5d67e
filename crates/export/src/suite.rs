//! Picks a few short scenarios that cover what a whole corpus does.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;
use sungari_model::{Action, Location, Trace};
use sungari_stage::Stage;

use crate::recording::{Recording, Step};

/// How many page actions the shortening of one scenario may cost.
const BUDGET: usize = 2000;

/// A basic block, or a side of a branch.
pub type Place = (Location, Option<bool>);
/// Each place, and once more if a mined transaction has reached it. Else estimates alone would make up a suite.
type Ground = BTreeSet<(Place, bool)>;

pub fn places(trace: &Trace) -> impl Iterator<Item = Place> {
    let edges = trace.branches.iter().map(|branch| (branch.at, Some(branch.taken)));
    trace.blocks.iter().map(|block| (*block, None)).chain(edges)
}

fn ground(steps: &[Step]) -> Ground {
    let all = steps.iter().flat_map(Step::counted).flat_map(|it| places(&it.trace)).map(|place| (place, false));
    let mined = steps.iter().flat_map(Step::mined).flat_map(|it| places(&it.trace)).map(|place| (place, true));
    all.chain(mined).collect()
}

/// A greedy set cover.
pub fn select(stage: &mut Stage, corpus: &[Recording]) -> Result<Vec<Recording>> {
    let mut gains: Vec<_> = corpus.iter().map(|recording| (ground(&recording.steps), recording)).collect();
    let mut chosen: Vec<(Ground, Recording)> = Vec::new();
    let worth = |(gain, recording): &&(Ground, &Recording)| (gain.len(), usize::MAX - recording.steps.len());
    while let Some((gain, recording)) = gains.iter().max_by_key(worth).filter(|(gain, _)| !gain.is_empty()) {
        let short = shorten(stage, (*recording).clone(), gain)?;
        let covered = ground(&short.steps);
        gains.iter_mut().for_each(|(gain, _)| gain.retain(|place| !covered.contains(place)));
        chosen.push((covered, short));
    }
    // Later choices may together cover all of an earlier one.
    for index in (0..chosen.len()).rev() {
        let (own, recording) = chosen.remove(index);
        if !own.iter().all(|place| chosen.iter().any(|(other, _)| other.contains(place))) {
            chosen.insert(index, (own, recording));
        }
    }
    Ok(chosen.into_iter().map(|(_, recording)| recording).collect())
}

/// Cuts the idle tail, then visits that change nothing, then ever shorter stretches that reach no needed ground.
fn shorten(stage: &mut Stage, recording: Recording, needed: &Ground) -> Result<Recording> {
    let mut shortener = Shortener { stage, recording, needed, spent: 0 };
    let mut idle = shortener.stretches(|step| step.observation.is_load, usize::MAX);
    idle.retain(|visit| shortener.recording.steps[visit.clone()].iter().flat_map(Step::mined).next().is_none());
    shortener.try_without(&idle, true)?;
    for longest in [32, 8, 2, 1] {
        for stretch in shortener.stretches(|_| false, longest).into_iter().rev() {
            shortener.try_without(&[stretch], longest > 2)?;
        }
    }
    Ok(shortener.recording)
}

struct Shortener<'a> {
    stage: &'a mut Stage,
    recording: Recording,
    needed: &'a Ground,
    spent: usize,
}

impl Shortener<'_> {
    /// Cuts the tail, and says which steps are the first to reach some of the needed ground.
    fn trim(&mut self) -> Vec<bool> {
        let mut missing = self.needed.clone();
        let mut are_first = Vec::new();
        for step in self.recording.steps.chunks(1) {
            let before = missing.len();
            ground(step).iter().for_each(|place| _ = missing.remove(place));
            are_first.push(missing.len() < before);
            if missing.is_empty() {
                break;
            }
        }
        self.recording.steps.truncate(are_first.len());
        are_first
    }

    /// Splits the steps at each border and at this length, and leaves out those that are the first to reach some ground.
    fn stretches(&mut self, is_border: impl Fn(&Step) -> bool, longest: usize) -> Vec<Range<usize>> {
        let (are_first, steps) = (self.trim(), &self.recording.steps);
        let (mut stretches, mut start) = (Vec::new(), 1);
        for end in 2..=steps.len() {
            let last = &steps[end - 1];
            let is_full = end - start >= longest || are_first[end - 1];
            if !last.action.is_preparation() && (is_full || steps.get(end).is_some_and(&is_border)) {
                // What leads up to a step that is needed is mostly needed too.
                let mut ends =
                    (start + 1..=end).filter(|end| steps[end - 1].mined().next().is_some() && !are_first[end - 1]);
                let cut = if are_first[end - 1] { ends.next_back() } else { Some(end) };
                stretches.extend(cut.map(|end| start..end));
                start = end;
            }
        }
        stretches
    }

    /// With `keeps_world`, what happens outside the page stays.
    fn try_without(&mut self, stretches: &[Range<usize>], keeps_world: bool) -> Result<()> {
        use Action::{Connect, Jump, Mine, SwitchAccount, SwitchChain};
        let all = self.recording.actions();
        let is_kept = |(position, action): &(usize, &Action)| {
            let is_world =
                matches!(action, Connect | Jump { .. } | Mine { .. } | SwitchAccount { .. } | SwitchChain { .. });
            (keeps_world && is_world) || !stretches.iter().any(|stretch| stretch.contains(position))
        };
        let kept: Vec<_> = (1..).zip(&all).filter(is_kept).map(|(_, action)| action.clone()).collect();
        if kept.len() < all.len() && self.spent < BUDGET {
            self.spent += kept.len();
            let shorter = Recording::play(self.stage, &kept)?;
            if self.needed.is_subset(&ground(&shorter.steps)) {
                self.recording = shorter;
                self.trim();
            }
        }
        Ok(())
    }
}
