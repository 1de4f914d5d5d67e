//! What the page shows: `broken-value` and `markup-injection`.

use sungari_model::{Action, Fate, Kind, MARKUP, Page};
use sungari_stage::Stage;

use crate::lab::{Lab, Outcome};
use crate::symptom::Symptom;
use crate::text;

/// What JavaScript makes of a missing or bad value, whatever the page's language.
const BROKEN: [&str; 4] = ["NaN", "undefined", "[object Object]", "Invalid Date"];
/// A longer line is prose or a library's error message, and may well use these words.
const LONGEST_LINE: usize = 100;
const MOST_WORDS_AROUND_UNDEFINED: usize = 8;

pub fn look(stage: &Stage, page: &Page) -> Vec<Symptom> {
    let mut symptoms: Vec<_> = BROKEN.iter().filter_map(|word| broken_value(stage, page, word)).collect();
    if page.has_markup {
        let symptom = Symptom::new(
            Kind::MarkupInjection,
            "Text from the chain becomes markup",
            format!("The page shows {MARKUP} as it was typed."),
            "It became an element, also after a reload. Anyone can so run a script in every visitor's page.",
        );
        symptoms.push(symptom.into_hint());
    }
    symptoms
}

fn broken_value(stage: &Stage, page: &Page, word: &str) -> Option<Symptom> {
    let fields = page.controls.iter().filter(|control| control.kind.is_field()).map(|control| &control.value);
    let line = page.text.iter().chain(fields).find(|line| shows(line, word))?;
    if text::typed(&stage.scenario().actions).any(|text| text.contains(word)) {
        return None;
    }
    let symptom = Symptom::new(
        Kind::BrokenValue,
        format!("The page shows {word}"),
        "The page shows a value, or a placeholder.",
        format!("It shows {}.", text::quote(line)),
    );
    Some(symptom.caused_by(word).into_hint())
}

fn shows(line: &str, word: &str) -> bool {
    let Some((before, after)) = line.split_once(word) else { return false };
    let is_whole = !before.ends_with(|it: char| it.is_ascii_lowercase() && word == "NaN")
        && !after.starts_with(|it: char| it.is_ascii_lowercase());
    let is_prose = word == "undefined" && line.split_whitespace().count() > MOST_WORDS_AROUND_UNDEFINED;
    let is_error = ["Cannot ", "cannot be ", "Error", "value="].iter().any(|sign| line.contains(sign));
    is_whole && !is_prose && !is_error && line.chars().count() <= LONGEST_LINE
}

/// Whether the markup is there for a visitor who has typed nothing. If so, the page is left showing it.
pub fn comes_from_chain(lab: &mut Lab) -> Outcome<bool> {
    if !lab.has_stored_markup {
        return Ok(false);
    }
    let history = lab.history();
    let load = history.iter().rposition(|action| matches!(action, Action::Open { .. } | Action::Reload));
    lab.act(&Action::Reload)?;
    lab.wait(super::PATIENCE)?;
    for click in history[load.unwrap_or(0)..].iter().filter(|action| matches!(action, Action::Click { .. })) {
        if !lab.page().has_markup && lab.can(click) {
            lab.play([&Action::Decide { fate: Fate::Rejected }, click])?;
        }
    }
    Ok(lab.page().has_markup)
}
