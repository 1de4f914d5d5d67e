//! Just enough of Solidity's lexical grammar to find brackets, keywords and operators.

use std::ops::Range;

/// Byte offsets in a source file.
pub type Span = Range<usize>;

pub fn contains(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The tokens of some text, without its comments. An index past the end is an empty token.
pub struct Tokens<'a> {
    text: &'a str,
    spans: Vec<Span>,
    /// For an opening bracket its closing one, and for any other token itself.
    partners: Vec<usize>,
}

impl<'a> Tokens<'a> {
    /// Reads `span` of `text`. None if that is no slice of it.
    pub fn new(text: &'a str, span: Span) -> Option<Self> {
        let mut tokens = Self { text, spans: Vec::new(), partners: Vec::new() };
        let mut open = Vec::new();
        let mut rest = text.get(span.clone())?.trim_start();
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_length(rest));
            if !token.starts_with("//") && !token.starts_with("/*") {
                let index = tokens.spans.len();
                tokens.spans.push(span.end - rest.len()..span.end - after.len());
                tokens.partners.push(index);
                match token {
                    "(" | "[" | "{" => open.push(index),
                    ")" | "]" | "}" => tokens.partners[open.pop().unwrap_or(index)] = index,
                    _ => {}
                }
            }
            rest = after.trim_start();
        }
        Some(tokens)
    }

    pub fn count(&self) -> usize {
        self.spans.len()
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.spans.get(index).map_or("", |span| &self.text[span.clone()])
    }

    /// The bracket that closes this token, or else the token itself.
    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(index).copied().unwrap_or(index)
    }

    /// What lies between the bracket at `index` and its partner.
    pub fn inside(&self, index: usize) -> Range<usize> {
        index + 1..self.partner(index)
    }

    /// The tokens in `range` that no bracket within it encloses.
    pub fn outermost(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(range.start), |index| Some(self.partner(*index) + 1))
            .take_while(move |index| *index < range.end)
    }

    /// The first of the outermost tokens that is one of `texts`, or else the end of `range`.
    pub fn find(&self, range: Range<usize>, texts: &[&str]) -> usize {
        self.outermost(range.clone()).find(|index| texts.contains(&self.text(*index))).unwrap_or(range.end)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        match self.spans.get(range.start..range.end.min(self.count())) {
            Some(spans @ [first, ..]) => first.start..spans[spans.len() - 1].end,
            _ => 0..0,
        }
    }
}

fn token_length(text: &str) -> usize {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let length = match text.as_bytes() {
        [b'/', b'/', ..] => text.find('\n'),
        [b'/', b'*', ..] => text[2..].find("*/").map(|at| at + 4),
        [b'&', b'&', ..] | [b'|', b'|', ..] => Some(2),
        [quote @ (b'"' | b'\''), body @ ..] => {
            let mut is_escaped = false;
            let closes = |byte: &u8| {
                let closes = !is_escaped && byte == quote;
                is_escaped = !is_escaped && *byte == b'\\';
                closes
            };
            body.iter().position(closes).map(|at| at + 2)
        }
        _ if text.starts_with(is_word) => text.find(|character| !is_word(character)),
        _ => text.chars().next().map(char::len_utf8),
    };
    length.unwrap_or(text.len())
}
