//! Reads literal settings out of JavaScript or Solidity without running it. A setting that is computed is not found.

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// Words, quoted texts and single signs, with no comments.
#[derive(Clone, Default)]
pub struct Script<'a>(Vec<&'a str>);

impl<'a> Script<'a> {
    pub fn new(mut text: &'a str) -> Self {
        let mut tokens = Vec::new();
        while !text.is_empty() {
            let (token, rest) = text.split_at(token_length(text));
            if !(token.trim().is_empty() || token.starts_with("//") || token.starts_with("/*")) {
                tokens.push(token);
            }
            text = rest;
        }
        Self(tokens)
    }

    /// What follows the first `key:`, up to the comma or bracket that ends it.
    pub fn get(&self, key: &str) -> Self {
        self.values(key).next().unwrap_or_default()
    }

    /// What follows each `key:`.
    pub fn values(&self, key: &str) -> impl Iterator<Item = Self> {
        let starts = (2..self.0.len()).filter(move |&at| self.0[at - 1] == ":" && unquote(self.0[at - 2]) == key);
        starts.map(|start| self.expression(start))
    }

    /// The receiver and the arguments of each `receiver.method(…)`.
    pub fn calls(&self, method: &str) -> impl Iterator<Item = (&'a str, Vec<Self>)> {
        let starts = (4..self.0.len()).filter(move |&at| self.0[at - 3..at] == [".", method, "("]);
        starts.map(|start| {
            let (mut arguments, mut at) = (Vec::new(), start);
            while at == start || self.0.get(at - 1) == Some(&",") {
                at += arguments.push_mut(self.expression(at)).0.len() + 1;
            }
            (self.0[start - 4], arguments)
        })
    }

    pub fn is_braced(&self) -> bool {
        self.0.first() == Some(&"{")
    }

    /// Where this starts in the text that it was read from.
    pub fn offset_in(&self, text: &str) -> Option<usize> {
        Some(self.0.first()?.as_ptr().addr() - text.as_ptr().addr())
    }

    fn expression(&self, start: usize) -> Self {
        let mut depth = 0;
        let tokens = self.0[start..].iter().copied().take_while(|token| {
            depth += i32::from(matches!(*token, "{" | "[" | "(")) - i32::from(matches!(*token, "}" | "]" | ")"));
            depth > 0 || (depth == 0 && !matches!(*token, "," | ";"))
        });
        Self(tokens.collect())
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied().filter(|token| token.starts_with(is_in_word))
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(|token| token.starts_with(QUOTES)).map(|token| unquote(token))
    }

    /// Joins the quoted parts, as in `path.join(__dirname, "client", "src")` or `__dirname + "/client"`.
    pub fn path(&self) -> Option<String> {
        let parts = self.texts().map(|part| part.trim_start_matches("${__dirname}").trim_matches('/'));
        Some(parts.collect::<Vec<_>>().join("/")).filter(|path| !path.is_empty())
    }

    pub fn number(&self) -> Option<u64> {
        let [token] = self.0[..] else { return None };
        unquote(token).replace('_', "").parse().ok()
    }

    /// The words between the braces of each `import { … } from` one of `modules`.
    pub fn imports(&self, modules: &[&str]) -> Vec<&'a str> {
        let is_end = |&at: &usize| self.0[at..at + 2] == ["}", "from"] && modules.contains(&unquote(self.0[at + 2]));
        let lists = (0..self.0.len().saturating_sub(2)).filter(is_end);
        lists.flat_map(|end| self.0[..end].rsplit(|token| *token == "{").next()).flatten().copied().collect()
    }
}

fn token_length(text: &str) -> usize {
    let through = |skip: usize, end: &str| text[skip..].find(end).map(|at| skip + at + end.len());
    let closed_by = |ends: &[char]| {
        let mut is_escaped = false;
        let (at, _) = text.char_indices().skip(1).find(|(_, letter)| {
            let was_escaped = is_escaped;
            is_escaped = !was_escaped && *letter == '\\';
            !was_escaped && ends.contains(letter)
        })?;
        Some(at + 1)
    };
    let first = text.chars().next().unwrap_or_default();
    let length = match first {
        '/' if text.starts_with("//") => through(2, "\n"),
        '/' if text.starts_with("/*") => through(2, "*/"),
        '`' => closed_by(&['`']),
        // An apostrophe in JSX or in a regular expression spoils no more than its line.
        '"' | '\'' => closed_by(&[first, '\n']),
        _ if is_in_word(first) => text.find(|letter| !is_in_word(letter)),
        _ => Some(first.len_utf8()),
    };
    length.unwrap_or(text.len())
}

fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn unquote(token: &str) -> &str {
    token.trim_matches(QUOTES)
}
