use sungari_model::Taint;

use super::shadow::Shadow;

/// Past this many spans, neighbours are merged. That taints too much, but bounds the cost of every operation.
const MOST_SPANS: usize = 512;

/// The taint of each byte of a buffer, as the sorted and disjoint ranges that have any.
#[derive(Default)]
pub(super) struct Spans(Vec<Span>);

#[derive(Clone, Copy)]
struct Span {
    start: usize,
    end: usize,
    taint: Taint,
}

impl Spans {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The taint of all the bytes in a range together.
    pub fn taint(&self, start: usize, size: usize) -> Taint {
        self.within(start, size).fold(Taint::NONE, |taint, span| taint | span.taint)
    }

    /// The shadow of the word that is loaded from `start`, an address with a taint of its own.
    pub fn word(&self, start: usize, address: Taint) -> Shadow {
        let mut word = Shadow { has_clean_head: address.is_empty(), ..Shadow::of(address) };
        for span in self.within(start, 32) {
            word.taint |= span.taint;
            word.has_clean_head &= span.start - start >= Shadow::HEAD_SIZE;
        }
        word
    }

    pub fn set_word(&mut self, start: usize, word: Shadow) {
        if word.has_clean_head && !word.taint.is_empty() {
            self.set(start, Shadow::HEAD_SIZE, Taint::NONE);
            self.set(start + Shadow::HEAD_SIZE, 32 - Shadow::HEAD_SIZE, word.taint);
        } else {
            self.set(start, 32, word.taint);
        }
    }

    /// Taints a range that lies after all the others.
    pub fn push(&mut self, start: usize, size: usize, taint: Taint) {
        self.0.push(Span { start, end: start + size, taint });
    }

    pub fn set(&mut self, start: usize, size: usize, taint: Taint) {
        if size == 0 {
            return;
        }
        let position = self.cut(start, start + size);
        if !taint.is_empty() {
            self.0.insert(position, Span { start, end: start + size, taint });
        }
        self.limit();
    }

    /// Gives `size` bytes at `to` the taint of those at `from` in `source`, and `extra` on top.
    pub fn copy(&mut self, to: usize, source: &Self, from: usize, size: usize, extra: Taint) {
        if size == 0 {
            return;
        }
        let position = self.cut(to, to + size);
        let after = self.0.len() - position;
        let mut append = |start, end, taint: Taint| {
            if start < end && !taint.is_empty() {
                self.0.push(Span { start: to + start, end: to + end, taint });
            }
        };
        let mut done = 0;
        for span in source.within(from, size) {
            append(done, span.start - from, extra);
            done = span.end - from;
            append(span.start - from, done, span.taint | extra);
        }
        append(done, size, extra);
        self.0[position..].rotate_left(after);
        self.limit();
    }

    /// The parts of the spans that lie in a range.
    fn within(&self, start: usize, size: usize) -> impl Iterator<Item = Span> {
        let end = start.saturating_add(size);
        let first = if size == 0 { self.0.len() } else { self.0.partition_point(|span| span.end <= start) };
        let overlapping = self.0[first..].iter().take_while(move |span| span.start < end);
        overlapping.map(move |span| Span { start: span.start.max(start), end: span.end.min(end), taint: span.taint })
    }

    /// Cleans a range, and returns the position in the list where it would go.
    fn cut(&mut self, start: usize, end: usize) -> usize {
        let mut first = self.0.partition_point(|span| span.end <= start);
        if let Some(span) = self.0.get_mut(first).filter(|span| span.start < start) {
            let rest = Span { start: end, ..*span };
            span.end = start;
            first += 1;
            if rest.start < rest.end {
                self.0.insert(first, rest);
            }
        }
        let covered = self.0[first..].iter().take_while(|span| span.end <= end).count();
        if covered > 0 {
            self.0.drain(first..first + covered);
        }
        if let Some(span) = self.0.get_mut(first) {
            span.start = span.start.max(end);
        }
        first
    }

    fn limit(&mut self) {
        while self.0.len() > MOST_SPANS {
            let merge = |pair: &[Span]| {
                let (first, last) = (pair[0], pair[pair.len() - 1]);
                Span { start: first.start, end: last.end, taint: first.taint | last.taint }
            };
            self.0 = self.0.chunks(2).map(merge).collect();
        }
    }
}
