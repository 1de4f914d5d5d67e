use alloy_primitives::map::HashMap;
use alloy_primitives::{Address, U256};
use revm::state::EvmState;
use sungari_model::Taint;

use crate::State;
use crate::state::{Changes, Slot};

/// Emptying a table takes time in proportion to its capacity, which one wild transaction must not raise for good.
const KEPT_CAPACITY: usize = 256;

/// What the running transaction has written outside its frames, with the means to undo it.
#[derive(Default)]
pub(super) struct Cells {
    written: HashMap<Place, Slot>,
    journal: Vec<(Place, Option<Slot>)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Storage(Address, U256),
    Transient(Address, U256),
    Balance(Address),
}

impl Cells {
    /// None if the running transaction has not written there.
    pub fn taint(&self, place: Place) -> Option<Taint> {
        self.written.get(&place).map(|slot| slot.taint)
    }

    pub fn write(&mut self, place: Place, slot: Slot) {
        self.journal.push((place, self.written.insert(place, slot)));
    }

    /// The taint of every value that has moved into or out of an account.
    pub fn balance_taint(&self, state: &State, address: Address) -> Taint {
        self.taint(Place::Balance(address)).unwrap_or_else(|| state.balance_taint(address))
    }

    pub fn taint_balance(&mut self, state: &State, address: Address, moved: Taint) {
        if !moved.is_empty() {
            let taint = self.balance_taint(state, address) | moved;
            self.write(Place::Balance(address), Slot { taint, ..Slot::default() });
        }
    }

    pub fn checkpoint(&self) -> usize {
        self.journal.len()
    }

    pub fn revert(&mut self, checkpoint: usize) {
        for (place, before) in self.journal.drain(checkpoint..).rev() {
            match before {
                Some(slot) => self.written.insert(place, slot),
                None => self.written.remove(&place),
            };
        }
    }

    /// The changes have no order, and need none: each is to a different place.
    pub fn take_changes(&mut self, accounts: EvmState) -> Changes {
        let mut changes = Changes { accounts, ..Changes::default() };
        for (place, slot) in self.written.drain() {
            match place {
                Place::Storage(address, key) => changes.slots.push((address, key, slot)),
                Place::Balance(address) => changes.balance_taints.push((address, slot.taint)),
                Place::Transient(..) => {}
            }
        }
        self.written.shrink_to(KEPT_CAPACITY);
        self.journal.clear();
        changes
    }
}
