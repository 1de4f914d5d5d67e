//! `page-error`.

use sungari_model::{Action, Kind, Observation, Page, PageError};
use sungari_stage::Stage;

use crate::lab::Lab;
use crate::symptom::{OR, Symptom};
use crate::text;

const BLANK: &str = "blank page";
const LONGEST_MESSAGE: usize = 100;
/// Chromium reports these as errors, though nothing has thrown.
const HARMLESS: [&str; 2] = ["ResizeObserver loop", "Script error"];
/// How Chromium and the libraries say that a request failed, or that a script, a frame or a window never came.
const SIGNS_OF_BLOCKING: [&str; 11] = [
    // ConnectKit's default connector. Any other thing that "is not connected" may well be the page's own bug.
    "aave account",
    "pop up window",
    "fetch",
    "network",
    "websocket",
    "socket stalled",
    "http request failed",
    "failed to load",
    "connection",
    "is not defined",
    "valid json",
];
/// Stands for the place of each error that the wallet makes. Ids are made from it, so it must not follow our script.
const WALLET_PLACE: &str = "page.js:696:44";

pub fn look(stage: &Stage, observation: &Observation) -> Vec<Symptom> {
    if observation.errors.is_empty() && is_blank(&observation.page) && !observation.transcript.is_empty() {
        let symptom = Symptom::new(Kind::PageError, "The page goes blank", "The page stays.", "Nothing is left on it.");
        return vec![symptom.caused_by(BLANK).into_hint()];
    }
    let is_harmless = |error: &PageError| HARMLESS.iter().any(|start| error.message.contains(start));
    observation.errors.iter().filter(|error| !is_harmless(error)).map(|error| thrown(stage, error)).collect()
}

/// Whether a control has just emptied the page, with no exception to blame.
pub fn has_gone_blank(lab: &Lab) -> bool {
    let history = lab.history();
    let is_early = |symptom: &Symptom| symptom.key.kind == Kind::PageError && symptom.steps.len() < history.len();
    history.last().and_then(Action::target).is_some() && !lab.sightings.iter().any(is_early)
}

fn is_blank(page: &Page) -> bool {
    page.text.is_empty() && page.controls.is_empty()
}

fn thrown(stage: &Stage, error: &PageError) -> Symptom {
    let message = error.message.lines().next().unwrap_or_default();
    let general = generalise(message, &stage.scenario().actions);
    // The first part gives the id, and the place moves with each edit or build of the page.
    let cause = place(&error.stack).map_or(general.clone(), |place| format!("{general}{OR}{place}"));
    let blank = if is_blank(stage.page()) { ", and the page went blank" } else { "" };
    let symptom = Symptom::new(
        Kind::PageError,
        format!("The page throws {}", text::quote(message)),
        "The page catches the error, and tells the user what to do.",
        format!("Nothing caught it{blank}."),
    );
    let symptom = Symptom { error: Some(error.clone()), ..symptom.caused_by(cause) };

    if is_about_blocking(&error.message, &stage.blocked_hosts()) { symptom.into_note() } else { symptom }
}

fn is_about_blocking(message: &str, hosts: &[String]) -> bool {
    let message = message.to_lowercase();
    !hosts.is_empty() && hosts.iter().map(String::as_str).chain(SIGNS_OF_BLOCKING).any(|sign| message.contains(sign))
}

/// Such as `main.js:12:7`, for the innermost frame that has a URL of the page's.
fn place(stack: &str) -> Option<String> {
    if stack.contains("at toError (sungari://") {
        return Some(WALLET_PLACE.to_owned());
    }
    let mut frames = stack.lines().filter(|line| line.trim_start().starts_with("at ") && !line.contains("sungari://"));
    let url = frames.find_map(|frame| Some(frame.split_once("://")?.1.trim_end_matches(')')))?;
    let mut parts = url.rsplitn(3, ':');
    let (column, line, path) = (parts.next()?, parts.next()?, parts.next()?);
    let file = path.split(['?', '#']).next()?.rsplit('/').next()?;
    Some(format!("{file}:{line}:{column}"))
}

/// A text, and the values in it if it is a URL.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split('&').filter_map(|pair| Some(pair.split_once('=')?.1)).chain([text])
}

/// The message without what depends on the input. Libraries put their details in brackets at the end.
fn generalise(message: &str, history: &[Action]) -> String {
    let mut typed: Vec<_> =
        text::typed(history).flat_map(pieces).map(str::trim).filter(|text| text.len() > 1).collect();
    typed.sort_by_key(|text| std::cmp::Reverse(text.len()));
    let message = typed.iter().fold(message.to_owned(), |message, text| message.replace(text, "#"));
    let details = message.find('=').and_then(|equals| message[..equals].rfind(" (")).unwrap_or(message.len());
    let letters = text::mask(&message[..details]).replace(['#', '|'], "");
    letters.trim().chars().take(LONGEST_MESSAGE).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_does_not_depend_on_our_own_script() {
        let stack =
            |function| format!("Error\n    at {function} (sungari://page.js:1:2)\n    at http://app/main.js:3:4");
        assert_eq!(place(&stack("fetch")).unwrap(), "main.js:3:4");
        assert_eq!(place(&stack("toError")).unwrap(), WALLET_PLACE);
    }

    #[test]
    fn a_blocked_host_excuses_only_a_failed_request() {
        let hosts = ["login.example.com".to_owned()];
        assert!(is_about_blocking("Failed to fetch", &hosts));
        assert!(!is_about_blocking("Failed to fetch", &[]));
        assert!(!is_about_blocking("Account is not connected", &hosts));
    }
}
