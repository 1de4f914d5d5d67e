use std::hash::Hash;

use alloy_primitives::map::HashSet;
use alloy_primitives::{B256, Bytes, Log};
use sungari_model::{Branch, DefUse, Edge, Frame, Location, Preimage, StorageAccess, Trace};

/// Past this length, the blocks, branches, reads and def-use pairs take only what they do not hold yet.
const LONG: usize = 2048;
const MOST_FRAMES: usize = 2048;
const MOST_WRITES: usize = 8192;
const MOST_LOGS: usize = 1024;
const MOST_PREIMAGES: usize = 64;
const LONGEST_PREIMAGE: usize = 256;

/// The lists of a trace while they grow. A contract that loops until its gas is gone cannot make them grow with it.
#[derive(Default)]
pub(super) struct Record {
    frames: Vec<Frame>,
    blocks: Thinned<Location, Location>,
    branches: Thinned<Branch, Edge>,
    reads: Thinned<StorageAccess, Location>,
    def_use: Thinned<DefUse, DefUse>,
    writes: Vec<StorageAccess>,
    preimages: Vec<Preimage>,
}

impl Record {
    /// Returns its position, if there was room.
    pub fn add_frame(&mut self, frame: Frame) -> Option<usize> {
        (self.frames.len() < MOST_FRAMES).then(|| {
            self.frames.push(frame);
            self.frames.len() - 1
        })
    }

    pub fn frame(&mut self, position: Option<usize>) -> Option<&mut Frame> {
        self.frames.get_mut(position?)
    }

    #[inline]
    pub fn add_block(&mut self, start: Location) {
        self.blocks.add(start, |start| *start, || start);
    }

    /// `branch` is called only if it is kept.
    #[inline]
    pub fn add_branch(&mut self, edge: Edge, branch: impl FnOnce() -> Branch) {
        self.branches.add(edge, Branch::edge, branch);
    }

    pub fn add_read(&mut self, read: StorageAccess) {
        self.reads.add(read.at, |read| read.at, || read);
    }

    pub fn add_def_use(&mut self, pair: DefUse) {
        self.def_use.add(pair, |pair| *pair, || pair);
    }

    pub fn add_write(&mut self, write: StorageAccess) {
        if self.writes.len() < MOST_WRITES {
            self.writes.push(write);
        }
    }

    pub fn write_checkpoint(&self) -> usize {
        self.writes.len()
    }

    pub fn revert_writes(&mut self, checkpoint: usize) {
        self.writes.truncate(checkpoint);
    }

    pub fn add_preimage(&mut self, hash: B256, bytes: &[u8]) {
        let has_room = bytes.len() <= LONGEST_PREIMAGE && self.preimages.len() < MOST_PREIMAGES;
        if has_room && self.preimages.iter().all(|preimage| preimage.hash != hash) {
            self.preimages.push(Preimage { hash, bytes: Bytes::copy_from_slice(bytes) });
        }
    }

    /// The trace gets lists of just the right size, and the buffers stay here.
    pub fn move_into(&mut self, trace: &mut Trace, logs: &[Log]) {
        trace.frames = self.frames.split_off(0);
        trace.blocks = self.blocks.take();
        trace.branches = self.branches.take();
        trace.reads = self.reads.take();
        trace.def_use = self.def_use.take();
        trace.writes = self.writes.split_off(0);
        trace.preimages = self.preimages.split_off(0);
        trace.logs = logs[..logs.len().min(MOST_LOGS)].to_vec();
    }
}

/// A list that takes everything until it is long, and from then on only items with new keys.
struct Thinned<Item, Key> {
    items: Vec<Item>,
    /// Empty until the list is long, so that an ordinary trace hashes nothing.
    keys: HashSet<Key>,
}

impl<Item, Key> Default for Thinned<Item, Key> {
    fn default() -> Self {
        Self { items: Vec::new(), keys: HashSet::default() }
    }
}

impl<Item, Key: Eq + Hash> Thinned<Item, Key> {
    #[inline]
    fn add(&mut self, key: Key, key_of: impl Fn(&Item) -> Key, item: impl FnOnce() -> Item) {
        if self.items.len() < LONG || self.is_new(key, key_of) {
            self.items.push(item());
        }
    }

    #[inline(never)]
    fn is_new(&mut self, key: Key, key_of: impl Fn(&Item) -> Key) -> bool {
        if self.keys.is_empty() {
            self.keys = self.items.iter().map(key_of).collect();
        }
        !self.keys.contains(&key) && self.keys.insert(key)
    }

    fn take(&mut self) -> Vec<Item> {
        self.keys.clear();
        self.items.split_off(0)
    }
}
