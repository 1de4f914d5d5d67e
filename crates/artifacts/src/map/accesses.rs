//! Which function each load and store of storage belongs to.

use std::collections::{BTreeMap, BTreeSet};

use super::listing::Listing;
use crate::Contract;

/// How many calls lie at most between a function and the compiler's helper that does its access.
const MOST_HOPS: usize = 12;

impl Contract {
    /// Names such as `Game.play` for the instructions at `counters`. A getter goes by its variable. One that several
    /// functions share, or that has no source, gets no name.
    pub fn functions_at(&self, is_creation: bool, counters: impl Iterator<Item = u32>) -> BTreeMap<u32, String> {
        let listing = Listing::new(self, is_creation);
        let name = |index: usize| match listing.functions[index] {
            // The first values of variables are stored outside any function.
            None if is_creation => Some(format!("{}.constructor", self.name)),
            _ => self.owner(&listing, index),
        };
        counters.filter_map(|at| Some((at, name(listing.program.index_of(at)?)?))).collect()
    }

    /// The compiler's helpers have no function of their own, so the search goes back to what leads to them.
    fn owner(&self, listing: &Listing, index: usize) -> Option<String> {
        let program = &listing.program;
        let (mut front, mut seen, mut names) = (vec![index], BTreeSet::new(), BTreeSet::new());
        for _ in 0..MOST_HOPS {
            for index in std::mem::take(&mut front) {
                let block = program.instructions[index].block;
                let mut so_far = (program.blocks[block].instructions.start..=index).rev();
                match so_far.find_map(|index| self.name(listing, index)) {
                    Some(name) => drop(names.insert(name)),
                    None => front.extend(
                        program
                            .predecessors(block)
                            .filter(|block| seen.insert(*block))
                            .map(|block| program.blocks[block].instructions.end - 1),
                    ),
                }
            }
        }
        names.pop_first().filter(|_| names.is_empty())
    }

    fn name(&self, listing: &Listing, index: usize) -> Option<String> {
        if let Some((file, function)) = listing.functions[index] {
            return Some(listing.files[&file].outline.functions[function].full_name());
        }
        let (file, span) = listing.program.instructions[index].origin.as_ref()?;
        let text = Some(listing.files.get(file)?.source.excerpt(span)).filter(|text| !text.ends_with('}'))?;
        let (_, rest) = text.split_once("public")?;
        Some(format!("{}.{}", self.name, rest.split('=').next()?.split_whitespace().last()?))
    }
}
