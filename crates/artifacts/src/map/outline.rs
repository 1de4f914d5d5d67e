//! The functions and statements of a source file.
//!
//! They are read from its text, since Foundry writes no AST unless asked, and the others' ASTs are most of their
//! output and change with the compiler. The text has compiled, so it needs no checking.

use std::collections::BTreeSet;
use std::ops::Range;

use super::tokens::{Span, Tokens, contains};

/// Statements nested deeper than this are taken as one.
const MOST_DEPTH: usize = 200;

const SPECIFIERS: [&str; 12] = [
    "public", "external", "internal", "private", "pure", "view", "constant", "payable", "virtual", "override",
    "returns", "(",
];

#[derive(Debug, Default)]
pub struct Outline {
    pub functions: Vec<Function>,
    /// In the order in which they start.
    pub statements: Vec<Statement>,
    /// The words that functions use, among them the name of each function that is called from within.
    pub mentions: BTreeSet<String>,
    line_starts: Vec<usize>,
}

/// A function, constructor or modifier that has a body.
#[derive(Debug)]
pub struct Function {
    pub contract: Option<String>,
    pub name: String,
    pub span: Span,
    pub parameters: usize,
    pub visibility: Visibility,
    pub has_modifiers: bool,
    pub body: Vec<usize>,
    /// Its statements at any depth.
    pub statements: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Internal,
    Public,
    External,
}

/// Blocks are not statements here: their content stands in their place.
#[derive(Debug, Default)]
pub struct Statement {
    pub kind: Kind,
    pub span: Span,
    /// Empty if it has no condition.
    pub condition: Span,
    /// The two sides of an `if`, the body of a loop, or the clauses of a `try`.
    pub arms: Vec<Vec<usize>>,
    parent: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Plain,
    /// `require` or `assert`.
    Check,
    /// One that never goes on to the next statement.
    Exit,
    If,
    Loop,
    Try,
    /// The `_` of a modifier.
    Placeholder,
}

impl Function {
    /// Such as `Game.play`.
    pub fn full_name(&self) -> String {
        self.contract.iter().map(|name| format!("{name}.")).collect::<String>() + &self.name
    }
}

impl Outline {
    pub fn new(text: &str) -> Option<Self> {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let tokens = Tokens::new(text, 0..text.len())?;
        let mut parser = Parser { tokens: &tokens, outline: Self { line_starts, ..Self::default() } };
        parser.declarations(0..tokens.count(), None);
        Some(parser.outline)
    }

    /// Counts from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|start| *start <= offset)
    }

    pub fn function_around(&self, span: &Span) -> Option<usize> {
        let index = self.functions.partition_point(|function| function.span.start <= span.start).checked_sub(1)?;
        contains(&self.functions[index].span, span).then_some(index)
    }

    /// The innermost one.
    pub fn statement_around(&self, span: &Span) -> Option<usize> {
        let last = self.statements.partition_point(|statement| statement.span.start <= span.start).checked_sub(1);
        std::iter::successors(last, |index| self.statements[*index].parent)
            .find(|index| contains(&self.statements[*index].span, span))
    }

    pub fn span_of(&self, statements: &[usize]) -> Span {
        match (statements.first(), statements.last()) {
            (Some(first), Some(last)) => self.statements[*first].span.start..self.statements[*last].span.end,
            _ => 0..0,
        }
    }
}

struct Parser<'a> {
    tokens: &'a Tokens<'a>,
    outline: Outline,
}

/// Where in the tree of statements the parser is.
#[derive(Clone, Copy, Default)]
struct Nesting {
    parent: Option<usize>,
    depth: usize,
}

impl Parser<'_> {
    fn declarations(&mut self, Range { mut start, end }: Range<usize>, contract: Option<&str>) {
        let tokens = self.tokens;
        while start < end {
            start += usize::from(tokens.text(start) == "abstract");
            let stop = tokens.find(start..end, &["{", ";"]);
            match (tokens.text(start), tokens.text(stop)) {
                ("contract" | "library", "{") if contract.is_none() => {
                    self.declarations(tokens.inside(stop), Some(tokens.text(start + 1)));
                }
                ("function" | "modifier" | "constructor" | "fallback" | "receive", "{") => {
                    self.function(start, stop, contract);
                }
                _ => {}
            }
            start = tokens.partner(stop) + 1;
        }
    }

    fn function(&mut self, start: usize, body: usize, contract: Option<&str>) {
        let tokens = self.tokens;
        let (name, after_name) = match (tokens.text(start), tokens.text(start + 1)) {
            ("function", "(") => ("fallback", start + 1),
            (keyword, "(") => (keyword, start + 1),
            (_, name) => (name, start + 2),
        };
        let header: Vec<&str> = tokens.outermost(after_name..body).map(|index| tokens.text(index)).collect();
        let is_internal = contract.is_none()
            || tokens.text(start) == "modifier"
            || header.iter().any(|word| matches!(*word, "internal" | "private"));
        let visibility = match (is_internal, header.contains(&"external")) {
            (true, _) => Visibility::Internal,
            (false, true) => Visibility::External,
            (false, false) => Visibility::Public,
        };
        let parameters = tokens.inside(after_name);
        let commas = tokens.outermost(parameters.clone()).filter(|index| tokens.text(*index) == ",").count();
        let end = tokens.partner(body) + 1;
        self.outline.mentions.extend((after_name..end).map(|index| tokens.text(index).to_owned()));

        let first = self.outline.statements.len();
        let (body, _) = self.statement(body, end, Nesting::default());
        self.outline.functions.push(Function {
            contract: contract.map(str::to_owned),
            name: name.to_owned(),
            span: tokens.span(start..end),
            parameters: commas + usize::from(!parameters.is_empty()),
            visibility,
            has_modifiers: header.iter().any(|word| !SPECIFIERS.contains(word)),
            body,
            statements: first..self.outline.statements.len(),
        });
    }

    /// Reads a statement or a block. Returns the statements, and the token after them.
    fn statement(&mut self, start: usize, end: usize, nesting: Nesting) -> (Vec<usize>, usize) {
        let tokens = self.tokens;
        if start >= end || nesting.depth > MOST_DEPTH {
            return (Vec::new(), end.max(start));
        }
        let nesting = Nesting { depth: nesting.depth + 1, ..nesting };
        let brace = start + usize::from(tokens.text(start) == "unchecked");
        if tokens.text(brace) == "{" {
            let Range { start: mut next, end } = tokens.inside(brace);
            let mut statements = Vec::new();
            while next < end {
                let (more, after) = self.statement(next, end, nesting);
                statements.extend(more);
                next = after;
            }
            return (statements, end + 1);
        }
        let index = self.outline.statements.len();
        self.outline.statements.push(Statement::default());
        let mut arms = Vec::new();
        let (kind, condition, after) = self.parts(start, end, Nesting { parent: Some(index), ..nesting }, &mut arms);
        let (span, condition) = (tokens.span(start..after), tokens.span(condition));
        self.outline.statements[index] = Statement { kind, span, condition, arms, parent: nesting.parent };
        (vec![index], after)
    }

    /// Returns the statement's kind, the tokens of its condition, and the token after it.
    fn parts(
        &mut self,
        start: usize,
        end: usize,
        nesting: Nesting,
        arms: &mut Vec<Vec<usize>>,
    ) -> (Kind, Range<usize>, usize) {
        let tokens = self.tokens;
        let mut arm = |start| {
            let (statements, after) = self.statement(start, end, nesting);
            arms.push(statements);
            after
        };
        let head = tokens.inside(start + 1);
        let after_semicolon = || tokens.find(start..end, &[";"]) + 1;
        match (tokens.text(start), tokens.text(start + 1)) {
            ("if", _) => {
                let after = arm(head.end + 1);
                let after = if tokens.text(after) == "else" { arm(after + 1) } else { after };
                arms.resize(2, Vec::new());
                (Kind::If, head, after)
            }
            ("while", _) => (Kind::Loop, head.clone(), arm(head.end + 1)),
            ("for", _) => {
                let condition = tokens.find(head.clone(), &[";"]) + 1;
                (Kind::Loop, condition..tokens.find(condition..head.end, &[";"]), arm(head.end + 1))
            }
            ("do", _) => {
                let condition = tokens.inside(arm(start + 1) + 1);
                (Kind::Loop, condition.clone(), condition.end + 2)
            }
            ("try", _) => {
                let mut after = start;
                while after == start || (after < end && tokens.text(after) == "catch") {
                    // The braces of call options are followed by the arguments.
                    let is_clause = |at: &usize| tokens.text(*at) == "{" && tokens.text(at + 2) != ":";
                    after = arm(tokens.outermost(after..end).find(is_clause).unwrap_or(end));
                }
                (Kind::Try, 0..0, after)
            }
            ("assembly", _) => (Kind::Plain, 0..0, tokens.partner(tokens.find(start..end, &["{"])) + 1),
            ("require" | "assert", "(") => (Kind::Check, head.start..tokens.find(head, &[","]), after_semicolon()),
            ("return" | "revert" | "throw" | "break" | "continue", _) => (Kind::Exit, 0..0, after_semicolon()),
            ("_", ";") => (Kind::Placeholder, 0..0, after_semicolon()),
            _ => (Kind::Plain, 0..0, after_semicolon()),
        }
    }
}
