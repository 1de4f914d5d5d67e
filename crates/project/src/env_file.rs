//! The variables of a `.env` file, as dotenv reads them.

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The name and the whole text of each assignment. A value in quotes may take several lines.
pub fn assignments(text: &str) -> Vec<(&str, &str)> {
    let mut found = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}').trim_start();
    while !rest.is_empty() {
        let line_end = |from: usize| rest[from..].find(['\r', '\n']).map_or(rest.len(), |length| from + length);
        let mut end = line_end(0);
        if let Some((name, value)) = rest[..end].split_once('=').filter(|_| !rest.starts_with('#')) {
            let value_start = end - value.trim_start().len();
            end = line_end(value_start + quoted_length(&rest[value_start..]).unwrap_or(0));
            found.push((name.strip_prefix("export ").unwrap_or(name).trim(), &rest[..end]));
        }
        rest = rest[end..].trim_start();
    }
    found
}

/// None unless `text` starts with a quote that is closed where a value can end.
fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|first| QUOTES.contains(first))?;
    let (close, _) = text.match_indices(quote).skip(1).find(|(at, _)| !text[..*at].ends_with('\\'))?;
    let next = text[close + 1..].trim_start_matches([' ', '\t']).chars().next();
    matches!(next, None | Some('\r' | '\n' | '#')).then_some(close + 1)
}
