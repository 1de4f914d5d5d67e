use std::fmt;

use serde::{Deserialize, Serialize};

/// An inert tag that free text carries, so that it is there when some later state shows that text.
pub const MARKUP: &str = "<xq>";

/// What a person sees at one moment.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Page {
    pub url: String,
    /// The visible text, a block to a line.
    pub text: Vec<String>,
    /// The visible controls that nothing covers, in document order.
    pub controls: Vec<Control>,
    /// The names that the page has looked up in its URL's query.
    pub parameters: Vec<String>,
    /// What the page last put on the clipboard.
    #[serde(default)]
    pub copied: String,
    /// Whether [`MARKUP`] has become an element.
    #[serde(default)]
    pub has_markup: bool,
}

impl Page {
    pub fn control(&self, target: &Target) -> Option<&Control> {
        self.controls.iter().find(|control| control.target == *target)
    }

    pub fn usable(&self, target: &Target) -> bool {
        self.control(target).is_some_and(|control| control.enabled)
    }
}

/// The identity of a control. It holds nothing that a new render changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Target {
    /// The ARIA role, or `generic` for an element that only its behaviour makes a control.
    pub role: String,
    /// The accessible name, with each number replaced by `#`.
    pub name: String,
    /// The nearest stable id around the control, and the meaningful tags below that.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub within: String,
    /// The position among controls that are alike in all of the above, such as the buttons of repeated rows.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub index: usize,
}

impl Target {
    /// Whether the two differ in their position at most.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.role == other.role && self.name == other.name && self.within == other.within
    }
}

fn is_zero(index: &usize) -> bool {
    *index == 0
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {:?}", self.role, self.name)?;
        if self.name.is_empty() && !self.within.is_empty() {
            write!(formatter, " in {}", self.within)?;
        }
        if self.index > 0 { write!(formatter, " (no. {})", self.index + 1) } else { Ok(()) }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Control {
    pub target: Target,
    pub kind: ControlKind,
    /// The accessible name as shown.
    pub label: String,
    pub enabled: bool,
    /// A field's content, `true` or `false` for what can be checked or selected, or a link's URL.
    pub value: String,
    /// The values of a native select's options.
    pub options: Vec<String>,
    pub hints: Hints,
    /// A button's classes and inline style, which change when it becomes the chosen one of its group.
    pub look: String,
    /// Child positions from the root down. Controls that belong together share a long prefix.
    pub path: Vec<u32>,
    /// Numbers the form or dialog that holds it, within one look at the page.
    pub group: Option<u32>,
    /// Whether it stands in the page's own header, navigation or footer.
    pub is_in_margin: bool,
    /// Whether it is in the dialog of a wallet kit, which is no part of the app.
    pub is_in_kit: bool,
    /// -1 or 1 for the buttons on either side of a number that cannot be typed. That number is their `value`.
    pub steps: i8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ControlKind {
    #[default]
    Button,
    /// A link within the app's origin. Other links are not controls.
    Link,
    Text,
    Number,
    Slider,
    Date,
    DateTime,
    Time,
    Select,
    Checkbox,
    Radio,
}

impl ControlKind {
    /// Whether the control holds a value, as opposed to doing something.
    pub fn is_field(self) -> bool {
        !matches!(self, Self::Button | Self::Link)
    }
}

/// What a field's markup says about the values that it wants.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hints {
    /// The `type`, `inputmode`, `name` and `id` attributes, joined by spaces.
    pub words: String,
    pub placeholder: String,
    pub min: Option<String>,
    pub max: Option<String>,
    pub step: Option<String>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    /// What the label sets off in bold or as code.
    pub emphasis: Option<String>,
    /// Whether the browser or the page marks the content as invalid.
    pub is_flagged: bool,
}
