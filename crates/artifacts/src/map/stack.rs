//! The Solidity stack of a failed call, across the frames of the EVM.

use std::collections::BTreeMap;

use serde::Serialize;
use sungari_model::{CodeId, Frame, Trace};

use super::listing::Listing;
use super::walk::Walk;
use crate::{Artifacts, CodeLookup};

/// A function that was under way, and the line that it had reached.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StackFrame {
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// Such as `Game.play`. Outside any function, as in the getter of a variable, the contract's name.
    pub function: String,
    /// The source line, trimmed.
    pub text: String,
    pub is_dependency: bool,
}

impl Artifacts {
    /// Where a call first failed, innermost first. Empty if it succeeded, and without sources.
    ///
    /// A long trace leaves out the blocks that it already holds, so its stack is the nearest that the rest shows.
    pub fn stack(&self, trace: &Trace, code: CodeLookup) -> Vec<StackFrame> {
        let mut listings = BTreeMap::new();
        for frame in trace.frames.iter().filter(|frame| !frame.succeeded) {
            let Some(id) = frame.code else { continue };
            listings.entry(id).or_insert_with(|| {
                let contract = self.identify(&code(id)?, frame.is_creation)?;
                contract.has_source_map().then(|| (contract.name.as_str(), Listing::new(contract, frame.is_creation)))
            });
        }
        let listing_of = |frame: &Frame| listings.get(&frame.code?)?.as_ref();
        let courses = courses(trace, |frame| listing_of(frame).map(|(_, listing)| listing));

        let mut stack = Vec::new();
        let mut next = (!trace.succeeded() && !trace.frames.is_empty()).then_some(0);
        while let Some(index) = next {
            let (frame, course) = (&trace.frames[index], &courses[index]);
            let mut failed_call = course.last_call.filter(|(callee, _)| !trace.frames[*callee].succeeded);
            if let Some((name, listing)) = listing_of(frame) {
                let mut walk = Walk::to_end(listing, &course.blocks, frame.last_counter);
                let at_call = failed_call.map(|(_, blocks)| Walk::to_call(listing, &course.blocks[..blocks]));
                match at_call.filter(|at_call| walk.passes_on(at_call)) {
                    Some(at_call) => walk = at_call,
                    None => failed_call = None,
                }
                stack.extend(walk.frames(name));
            }
            next = failed_call.map(|(callee, _)| callee);
        }
        stack.reverse();
        stack
    }
}

/// What one frame did.
#[derive(Clone, Default)]
struct Course {
    /// The counters of its blocks, in the order run.
    blocks: Vec<u32>,
    /// The last frame that it started, and how many of its blocks had begun by then.
    last_call: Option<(usize, usize)>,
}

/// Deals the blocks of a trace out to its frames.
fn courses<'a>(trace: &Trace, listing_of: impl Fn(&Frame) -> Option<&'a Listing>) -> Vec<Course> {
    let frames = &trace.frames;
    let mut dealer = Dealer { frames, courses: vec![Course::default(); frames.len()], callers: Vec::new(), entered: 0 };
    // How many of the callers, from the outermost, may still be running.
    let mut running = 0;
    for block in &trace.blocks {
        let has_code = |index: &usize| frames[*index].code == Some(block.code);
        let resumed = dealer.callers[..running].iter().rposition(has_code).filter(|_| block.counter != 0);
        let Some(depth) = resumed.or_else(|| dealer.enter_through(Some(block.code))) else { continue };
        let index = dealer.callers[depth];
        dealer.courses[index].blocks.push(block.counter);
        // Without this, a contract that calls itself would never be seen to return.
        let is_last = listing_of(&frames[index]).is_some_and(|listing| {
            let block_of = |counter| listing.program.index_of(counter).map(|at| listing.program.instructions[at].block);
            depth > 0 && block_of(block.counter) == block_of(frames[index].last_counter)
        });
        running = depth + usize::from(!is_last);
    }
    dealer.enter_through(None);
    dealer.courses
}

struct Dealer<'a> {
    frames: &'a [Frame],
    courses: Vec<Course>,
    /// The newest frame at each depth.
    callers: Vec<usize>,
    entered: usize,
}

impl Dealer<'_> {
    /// Enters frames up to the next that runs `code`, or all the rest, and gives the depth of the last.
    fn enter_through(&mut self, code: Option<CodeId>) -> Option<usize> {
        let rest = &self.frames[self.entered..];
        let count = if code.is_some() { rest.iter().position(|frame| frame.code == code)? + 1 } else { rest.len() };
        for frame in &rest[..count] {
            self.callers.truncate(frame.depth.into());
            if let Some(&caller) = self.callers.last() {
                self.courses[caller].last_call = Some((self.entered, self.courses[caller].blocks.len()));
            }
            self.callers.push(self.entered);
            self.entered += 1;
        }
        self.callers.len().checked_sub(1)
    }
}
