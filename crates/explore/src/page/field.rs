use alloy_primitives::I256;
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use sungari_model::{Control, ControlKind, Page};

use super::{Spot, number};

/// Anything by which a person gives the page a value. Every value is text.
#[derive(Clone, Debug)]
pub enum Field {
    Input(Spot),
    Menu(Menu),
    /// The dialog at this position among those that the trigger opens.
    Prompt {
        position: usize,
        message: String,
    },
    /// A parameter of the URL. Empty text leaves it out.
    Query {
        name: String,
        url: String,
    },
}

/// A choice that is made by clicks: a custom select, radio buttons, or buttons that set a mode. Its text is the label
/// of the option, and empty while none has been picked.
#[derive(Clone, Debug)]
pub struct Menu {
    pub opener: Option<Spot>,
    pub options: Vec<Spot>,
}

impl Field {
    /// Where it is on the page.
    pub fn spot(&self) -> Option<&Spot> {
        match self {
            Self::Input(spot) => Some(spot),
            Self::Menu(menu) => menu.opener.as_ref().or(menu.options.first()),
            Self::Prompt { .. } | Self::Query { .. } => None,
        }
    }

    /// Its identity, but for the row.
    pub fn family(&self) -> String {
        match (self, self.spot().map(|spot| &spot.control.target)) {
            (Self::Prompt { position, .. }, _) => format!("prompt {position}"),
            (Self::Query { name, .. }, _) => format!("query {name}"),
            (_, target) => {
                target.map(|target| format!("{} {} {}", target.role, target.name, target.within)).unwrap_or_default()
            }
        }
    }

    pub fn label(&self) -> String {
        match self {
            Self::Input(spot) | Self::Menu(Menu { opener: Some(spot), .. }) => {
                spot.control.label.trim_end_matches([':', '*', ' ']).to_owned()
            }
            Self::Menu(_) => self.options().join(" / "),
            Self::Prompt { message, .. } => message.clone(),
            Self::Query { name, .. } => format!("?{name}"),
        }
    }

    pub fn control(&self) -> Option<&Control> {
        match self {
            Self::Input(spot) => Some(&spot.control),
            _ => None,
        }
    }

    pub fn kind(&self) -> ControlKind {
        match self {
            Self::Input(spot) => spot.control.kind,
            Self::Menu(_) => ControlKind::Select,
            Self::Prompt { .. } | Self::Query { .. } => ControlKind::Text,
        }
    }

    pub fn is_discrete(&self) -> bool {
        matches!(self.kind(), ControlKind::Select | ControlKind::Checkbox)
    }

    pub fn options(&self) -> Vec<String> {
        match self {
            Self::Input(spot) if spot.control.kind == ControlKind::Checkbox => vec!["false".into(), "true".into()],
            Self::Input(spot) => spot.control.options.clone(),
            Self::Menu(menu) => menu.options.iter().map(|option| Menu::text_of(&option.control)).collect(),
            Self::Prompt { .. } | Self::Query { .. } => Vec::new(),
        }
    }

    /// A text as a number: dates count days, times count minutes, and a checked box is 1.
    pub fn number(&self, text: &str) -> Option<I256> {
        let since_epoch = |unit: i64| {
            let seconds = Offset::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok()?.as_second();
            Some(number::whole(seconds / unit))
        };
        match self.kind() {
            ControlKind::Checkbox => Some(number::whole((text == "true").into())),
            ControlKind::Date => since_epoch(86_400),
            ControlKind::DateTime => since_epoch(60),
            ControlKind::Time => text
                .parse::<Time>()
                .ok()
                .map(|time| number::whole(i64::from(time.hour()) * 60 + i64::from(time.minute()))),
            _ => number::parse(text),
        }
    }

    /// The inverse of `number`.
    pub fn text(&self, value: I256) -> String {
        let moment = |unit: i64, format: &str| {
            let seconds = i64::try_from(value / number::ONE).unwrap_or_default().saturating_mul(unit);
            Timestamp::from_second(seconds).unwrap_or_default().strftime(format).to_string()
        };
        match self.kind() {
            ControlKind::Checkbox => (!value.is_zero()).to_string(),
            ControlKind::Date => moment(86_400, "%Y-%m-%d"),
            ControlKind::DateTime => moment(60, "%Y-%m-%dT%H:%M"),
            ControlKind::Time => moment(60, "%H:%M"),
            _ => number::format(value),
        }
    }

    /// The least and the most that the markup allows.
    pub fn bounds(&self) -> (Option<I256>, Option<I256>) {
        let stated = |text: &Option<String>| self.number(text.as_ref()?);
        let (least, most) =
            self.control().map(|control| (stated(&control.hints.min), stated(&control.hints.max))).unwrap_or_default();
        let natural = match self.kind() {
            ControlKind::Checkbox => return (Some(I256::ZERO), Some(number::ONE)),
            ControlKind::Slider => 100,
            ControlKind::Time => 1439,
            // The year 2500.
            ControlKind::Date => 193_579,
            ControlKind::DateTime => 193_579 * 1440,
            _ => return (least, most),
        };
        (least.or(Some(I256::ZERO)), most.or(Some(number::whole(natural))))
    }

    /// The smallest change that the markup allows, if it says. A number field's own default of 1 often goes unchecked.
    pub fn step(&self) -> Option<I256> {
        match self.kind() {
            ControlKind::Text => None,
            ControlKind::Number | ControlKind::Slider => {
                let stated =
                    self.control()?.hints.step.as_deref().and_then(number::parse).filter(|step| step.is_positive());
                stated.or((self.kind() == ControlKind::Slider).then_some(number::ONE))
            }
            _ => Some(number::ONE),
        }
    }
}

impl Menu {
    pub fn text_of(option: &Control) -> String {
        match option.target.index {
            index if option.label.is_empty() => format!("option {}", index + 1),
            _ => option.label.clone(),
        }
    }

    /// The opener often shows the current option, so its name is no help in finding it.
    pub fn find_opener<'a>(&self, page: &'a Page) -> Option<&'a Control> {
        let opener = self.opener.as_ref()?;
        let is_alike = |other: &&Control| {
            (&other.target.role, &other.target.within, other.path.len())
                == (&opener.control.target.role, &opener.control.target.within, opener.control.path.len())
        };
        let alike = || page.controls.iter().filter(is_alike);
        alike()
            .find(|other| other.path == opener.control.path && self.shown_by(other).is_some())
            .or_else(|| page.control(&opener.control.target))
            .or_else(|| alike().find(|other| self.shown_by(other).is_some()))
    }

    /// The current option, where the page shows it.
    pub fn current(&self, page: &Page) -> Option<String> {
        if self.opener.is_some() {
            return self.shown_by(self.find_opener(page)?);
        }
        let shown = self.options.iter().filter_map(|option| page.control(&option.control.target));
        shown.into_iter().find(|option| option.value == "true").map(Self::text_of)
    }

    fn shown_by(&self, opener: &Control) -> Option<String> {
        let words = |text: &str| {
            text.split(|letter: char| !letter.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect::<Vec<_>>()
        };
        let shown = words(if opener.value.is_empty() { &opener.label } else { &opener.value });
        let shared = |option: &Spot| words(&option.control.label).iter().filter(|word| shown.contains(word)).count();
        let best = self.options.iter().max_by_key(|option| shared(option))?;
        let is_unique = self.options.iter().filter(|option| shared(option) == shared(best)).count() == 1;
        (is_unique && shared(best) > 0).then(|| Self::text_of(&best.control))
    }
}
