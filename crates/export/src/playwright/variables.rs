//! Text that the tests read from variables. What Sungari made up is no secret, but what `sungari.toml` gave it may be.

use std::cmp::Reverse;

use sungari_model::Action;
use sungari_project::{Config, FirstStep};

use super::locator::find;
use crate::recording::{Recording, Step};
use crate::secrets;
use crate::text::javascript_string;

/// Shorter text turns up inside other text by chance.
const SHORTEST_PART: usize = 4;

pub struct Variables(Vec<Variable>);

struct Variable {
    name: String,
    text: String,
    place: String,
}

/// A text of the configuration that a scenario may hold.
struct Told<'a> {
    text: &'a str,
    /// What the configuration calls it.
    words: &'a str,
    place: String,
}

impl Variables {
    /// They are numbered by their place in the configuration, so that all exports into a folder agree.
    pub fn new(config: &Config, recordings: &[&Recording]) -> Self {
        let inputs: Vec<_> = recordings.iter().flat_map(|recording| inputs(&recording.steps)).collect();
        let is_secret = |Told { text, words, .. }: &Told| {
            let fields = inputs.iter().filter(|(typed, _)| typed == text).map(|(_, words)| words.as_str());
            secrets::may_be_in(text) || fields.chain([*words]).any(|words| secrets::is_asked_for(text, words))
        };
        let secret = told(config).zip(1..).filter(|(told, _)| !told.text.is_empty() && is_secret(told));
        let mut all: Vec<_> = secret
            .map(|(told, number)| Variable {
                name: format!("SECRET_{number}"),
                text: told.text.into(),
                place: told.place,
            })
            .collect();
        // One secret may be a part of another.
        all.sort_by_key(|variable| Reverse(variable.text.len()));
        Self(all)
    }

    /// The text as an expression of JavaScript.
    pub fn expression(&self, text: &str) -> String {
        let mut candidates = self.0.iter().filter(|it| it.text == text || it.text.len() >= SHORTEST_PART);
        let Some((variable, (before, after))) = candidates.find_map(|it| Some((it, text.split_once(&it.text)?))) else {
            return javascript_string(text);
        };
        let rest = |part: &str| (!part.is_empty()).then(|| self.expression(part));
        [rest(before), Some(variable.call()), rest(after)].into_iter().flatten().collect::<Vec<_>>().join(" + ")
    }

    /// For a title or a comment, with a variable's name in place of each secret.
    pub fn prose(&self, text: &str) -> String {
        let variables = self.0.iter().filter(|variable| variable.text.len() >= SHORTEST_PART);
        variables.fold(text.to_owned(), |text, variable| text.replace(&variable.text, &format!("${}", variable.name)))
    }

    /// One for each variable that this code reads.
    pub fn remarks(&self, code: &str) -> impl Iterator<Item = String> {
        let used = self.0.iter().filter(|variable| code.contains(&variable.call()));
        used.map(|Variable { name, place, .. }| format!("The tests read {place} from ${name}."))
    }
}

impl Variable {
    fn call(&self) -> String {
        format!("secret(\"{}\")", self.name)
    }
}

fn told(config: &Config) -> impl Iterator<Item = Told<'_>> {
    let search = &config.search;
    let values =
        search.values.iter().zip(1..).map(|(text, number)| Told { text, words: "", place: place(number, "values") });
    let first = search.first.iter().zip(1..).filter_map(|(step, number)| match step {
        FirstStep::Fill { field, text } => Some(Told { text, words: field, place: place(number, "first") }),
        FirstStep::Open { url } => tail(url, &place(number, "first")),
        FirstStep::Click { .. } | FirstStep::Press { .. } => None,
    });
    let starts = search.start_urls.iter().zip(1..).filter_map(|(url, number)| tail(url, &place(number, "start_urls")));
    values.chain(first).chain(starts).chain(config.app.iter().filter_map(|app| tail(app.url.as_str(), "`app.url`")))
}

fn place(number: usize, key: &str) -> String {
    format!("entry {number} of `search.{key}`")
}

/// A query holds the names of its own parts.
fn tail<'a>(url: &'a str, place: &str) -> Option<Told<'a>> {
    let (_, text) = url.split_once(['?', '#'])?;
    Some(Told { text, words: text, place: format!("what follows the ? or # in {place}") })
}

/// Each text that was typed, with the words of its field or its dialog.
fn inputs(steps: &[Step]) -> impl Iterator<Item = (&str, String)> {
    steps.iter().enumerate().filter_map(|(index, step)| match &step.action {
        Action::Fill { target, text } => {
            find(&step.before, target).map(|field| (&**text, format!("{} {}", field.label, field.hints.words)))
        }
        Action::Answer { text: Some(text), .. } => {
            let dialogs = &steps[index..].iter().find(|next| !next.action.is_preparation())?.observation.dialogs;
            Some((&**text, dialogs.iter().map(|dialog| format!("{} ", dialog.message)).collect()))
        }
        _ => None,
    })
}
