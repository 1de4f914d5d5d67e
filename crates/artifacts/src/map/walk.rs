//! The internal calls of one frame of the EVM, rebuilt from the blocks that it ran.

use super::listing::{Item, Listing};
use super::stack::StackFrame;
use crate::opcode::{JUMP, JUMPI, PUSH0, PUSH32, RETURNDATASIZE, starts_frame};

pub struct Walk<'a> {
    listing: &'a Listing,
    /// For each function under way, the last of its instructions that ran. Modifiers and inlined functions count.
    positions: Vec<usize>,
    /// For each internal call under way, how many positions there were before it.
    calls: Vec<usize>,
    /// The blocks whose addresses were pushed for later, each with how many calls were under way.
    return_addresses: Vec<(usize, usize)>,
    /// The number of calls that were under way when it entered code whose origins are another statement's.
    astray_since: Option<usize>,
    /// The last instruction that came from a declaration outside any function.
    declaration: Option<usize>,
    last: Option<usize>,
}

impl<'a> Walk<'a> {
    /// `blocks` are program counters, and so is `end`.
    pub fn to_end(listing: &'a Listing, blocks: &[u32], end: u32) -> Self {
        let program = &listing.program;
        let mut walk = Self::new(listing);
        let mut blocks: Vec<usize> = walk.blocks_at(blocks);
        let end = program.index_of(end);
        // A long trace may lack it.
        blocks.extend(end.map(|end| program.instructions[end].block).filter(|block| blocks.last() != Some(block)));
        walk.run(&blocks, end);
        walk
    }

    /// Stops at the external call in the last block.
    pub fn to_call(listing: &'a Listing, blocks: &[u32]) -> Self {
        let program = &listing.program;
        let mut walk = Self::new(listing);
        let blocks = walk.blocks_at(blocks);
        let is_call = |index: &usize| starts_frame(program.instructions[*index].opcode);
        walk.run(&blocks, blocks.last().and_then(|block| program.blocks[*block].instructions.clone().rfind(is_call)));
        walk
    }

    /// Whether this failure only hands on that of the external call at which `at_call` stopped.
    pub fn passes_on(&self, at_call: &Self) -> bool {
        let Listing { program, statements, files, .. } = self.listing;
        let Some(last) = self.last else { return true };
        let end = &program.instructions[last];
        let forwards_data = program.instructions_of(end.block).iter().any(|at| at.opcode == RETURNDATASIZE);
        let text = |item: Item| files[&item.0].source.excerpt(&self.listing.statement(item).span);
        let is_by_hand = statements[last].is_some_and(|item| text(item).starts_with("assembly"));
        // Before Byzantium there was no data to forward, and the call's own expression just failed too.
        let is_the_call = at_call.positions.last().is_some_and(|call| program.instructions[*call].origin == end.origin);
        forwards_data || is_by_hand || is_the_call
    }

    /// Outermost first.
    pub fn frames(&self, contract: &str) -> Vec<StackFrame> {
        let Listing { functions, statements, .. } = self.listing;
        // The dispatcher's call of a function has the origin of that function.
        let is_dispatch = |pair: &[usize]| statements[pair[0]].is_none() && functions[pair[0]] == functions[pair[1]];
        let outer = self.positions.windows(2).filter(|pair| !is_dispatch(pair)).map(|pair| pair[0]);
        let positions = outer.chain(self.positions.last().copied().or(self.declaration));
        positions.filter_map(|position| self.frame(position, contract)).collect()
    }

    fn new(listing: &'a Listing) -> Self {
        let (positions, calls, return_addresses) = Default::default();
        Self { listing, positions, calls, return_addresses, astray_since: None, declaration: None, last: None }
    }

    fn blocks_at(&self, counters: &[u32]) -> Vec<usize> {
        let program = &self.listing.program;
        counters.iter().filter_map(|counter| Some(program.instructions[program.index_of(*counter)?].block)).collect()
    }

    fn run(&mut self, blocks: &[usize], end: Option<usize>) {
        for (number, &block) in blocks.iter().enumerate() {
            self.enter(block);
            let mut instructions = self.listing.program.blocks[block].instructions.clone();
            if let Some(end) = end.filter(|_| number + 1 == blocks.len()) {
                instructions.end = end + 1;
            }
            instructions.for_each(|index| self.step(index));
        }
    }

    fn enter(&mut self, block: usize) {
        let Listing { program, functions, .. } = self.listing;
        let jump = self.last.map(|last| &program.instructions[last]).filter(|last| last.opcode == JUMP);
        if jump.is_some_and(|jump| jump.is_call) {
            return self.calls.push(self.positions.len());
        }
        // The optimiser leaves the markers of returns unpaired, so a return is known by where it leads.
        if jump.is_some()
            && let Some(at) = self.return_addresses.iter().rposition(|(address, _)| *address == block)
        {
            let depth = self.return_addresses[at].1;
            self.return_addresses.truncate(at);
            self.positions.truncate(self.calls.get(depth).copied().unwrap_or(usize::MAX));
            self.calls.truncate(depth);
            self.astray_since.take_if(|since| *since > depth);
        }
        let function = program.blocks[block].instructions.clone().find_map(|index| functions[index]);
        let is_elsewhere = self.own_positions().last().zip(function).is_some_and(|(at, it)| functions[*at] != Some(it));
        if (is_elsewhere || (program.blocks[block].is_doomed && function.is_some())) && self.listing.is_merged(block) {
            self.astray_since.get_or_insert(self.calls.len());
        }
    }

    fn step(&mut self, index: usize) {
        let Listing { program, functions, statements, files } = self.listing;
        self.last = Some(index);
        let instruction = &program.instructions[index];
        let is_used_at_once = program.instructions.get(index + 1).is_some_and(|at| matches!(at.opcode, JUMP | JUMPI));
        if let Some(address) = instruction.target.filter(|_| !is_used_at_once) {
            self.return_addresses.push((address, self.calls.len()));
        }
        // Through the IR, a constant may have the origin of any other use of its value. It is believed if it leads on.
        let leads_on = |at: &usize| functions[*at] == functions[index] && statements[*at] <= statements[index];
        let is_stray =
            (PUSH0..=PUSH32).contains(&instruction.opcode) && !self.own_positions().last().is_none_or(leads_on);
        if is_stray || self.astray_since == Some(self.calls.len()) {
            return;
        }
        if functions[index].is_none() {
            let text = instruction.origin.as_ref().and_then(|(file, span)| Some(files.get(file)?.source.excerpt(span)));
            // Generated code has no source, or else the whole contract for one.
            self.declaration = text.filter(|text| !text.ends_with('}')).map(|_| index).or(self.declaration);
            return;
        }
        let under_way = self.positions.iter().rposition(|position| functions[*position] == functions[index]);
        match (under_way, statements[index]) {
            (Some(at), Some(_)) => {
                self.positions.truncate(at);
                self.positions.push(index);
                self.calls.iter_mut().rev().take_while(|floor| **floor > at + 1).for_each(|floor| *floor = at + 1);
            }
            (None, Some(_)) => self.positions.push(index),
            (_, None) if self.own_positions().is_empty() && self.is_header(index) => self.positions.push(index),
            (_, None) => {}
        }
    }

    /// Those of the innermost call.
    fn own_positions(&self) -> &[usize] {
        self.positions.get(self.calls.last().copied().unwrap_or_default()..).unwrap_or_default()
    }

    /// Whether an instruction stands for its function as a whole, as the entry does.
    fn is_header(&self, index: usize) -> bool {
        let Listing { program, functions, files, .. } = self.listing;
        functions[index].zip(program.instructions[index].origin.as_ref()).is_some_and(|((file, function), origin)| {
            files[&file].outline.functions[function].span.start == origin.1.start
        })
    }

    fn frame(&self, position: usize, contract: &str) -> Option<StackFrame> {
        let (number, span) = self.listing.program.instructions[position].origin.as_ref()?;
        let file = self.listing.files.get(number)?;
        let line = file.outline.line(span.start);
        let function = self.listing.functions[position].map(|(_, index)| file.outline.functions[index].full_name());
        Some(StackFrame {
            path: file.source.path.clone(),
            line,
            function: function.unwrap_or_else(|| contract.to_owned()),
            text: file.source.text()?.lines().nth(line - 1)?.trim().to_owned(),
            is_dependency: file.source.is_dependency(),
        })
    }
}
