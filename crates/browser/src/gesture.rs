//! Real input, as the commands that make it.

use serde::Deserialize;
use serde_json::{Value, json};

/// The keys that do something by themselves, with their Windows key codes.
const KEY_CODES: [(&str, u8); 14] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    (" ", 32),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Delete", 46),
];

#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gesture {
    Click {
        x: f64,
        y: f64,
    },
    /// Replaces the selection in the field that has the focus.
    Type(String),
    Press(String),
}

impl Gesture {
    pub fn commands(&self) -> Vec<(&'static str, Value)> {
        match self {
            Self::Click { x, y } => {
                let steps = [("mouseMoved", "none", 0), ("mousePressed", "left", 1), ("mouseReleased", "left", 1)];
                let command = |(kind, button, count)| {
                    let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": count });
                    ("Input.dispatchMouseEvent", event)
                };
                steps.map(command).into()
            }
            // Old pages read a field when a key comes up.
            Self::Type(text) => {
                let last: String = text.chars().next_back().into_iter().collect();
                vec![("Input.insertText", json!({ "text": text })), key_event("keyUp", &last, "")]
            }
            Self::Press(key) => {
                let text = match key.as_str() {
                    "Enter" => "\r",
                    character if character.chars().count() == 1 => character,
                    _ => "",
                };
                vec![key_event("keyDown", key, text), key_event("keyUp", key, "")]
            }
        }
    }
}

fn key_event(kind: &str, key: &str, text: &str) -> (&'static str, Value) {
    let (name, code) = KEY_CODES.into_iter().find(|(name, _)| *name == key).unwrap_or_default();
    let name = if name == " " { "Space" } else { name };
    let event = json!({ "type": kind, "key": key, "code": name, "windowsVirtualKeyCode": code, "text": text });
    ("Input.dispatchKeyEvent", event)
}
