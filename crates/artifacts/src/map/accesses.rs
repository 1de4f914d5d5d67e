//! Which function each load and store of storage belongs to.

use std::collections::BTreeMap;

use super::listing::Listing;
use super::outline::Visibility;
use crate::Contract;

impl Contract {
    /// Names such as `Game.play` for the instructions at `counters`. A getter goes by its variable. An instruction of
    /// a compiler's helper that several functions share gets no name.
    pub fn functions_at(&self, is_creation: bool, counters: impl Iterator<Item = u32>) -> BTreeMap<u32, String> {
        let listing = Listing::new(self, is_creation);
        let entries = self.entries(&listing);
        let name = |index: usize| {
            let block = listing.program.instructions[index].block;
            let callers: Vec<_> = entries.iter().filter(|(_, reached)| reached[block]).map(|(name, _)| *name).collect();
            let own =
                listing.functions[index].map(|(file, function)| &listing.files[&file].outline.functions[function]);
            match (own, &callers[..]) {
                // The first values of variables are stored outside any function.
                (None, _) if is_creation => Some(format!("{}.constructor", self.name)),
                // Through the IR, the source map can name a function that never leads here.
                (_, [caller])
                    if own.is_none_or(|own| own.visibility != Visibility::Internal && own.name != *caller) =>
                {
                    Some(format!("{}.{caller}", self.name))
                }
                _ => own.map(|own| own.full_name()),
            }
        };
        counters.filter_map(|at| Some((at, name(listing.program.index_of(at)?)?))).collect()
    }

    /// Each function of the ABI, with the blocks that it leads to.
    fn entries(&self, listing: &Listing) -> Vec<(&str, Vec<bool>)> {
        let (program, dispatches) = (&listing.program, listing.dispatches());
        let entries = self.abi.functions().filter_map(|function| {
            let (counter, is_taken) = dispatches.get(&u32::from_be_bytes(function.selector().0))?;
            let (taken, not_taken) = program.sides(program.index_of(*counter)?)?;
            Some((
                function.name.as_str(),
                program.reached_from([if *is_taken { taken } else { not_taken }].into_iter()),
            ))
        });
        entries.collect()
    }
}
