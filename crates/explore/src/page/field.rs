use alloy_primitives::I256;
use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::Offset;
use sungari_model::{Action, Control, ControlKind, Page, Target};
use url::Url;

use super::spot::{OWN_PARAMETER, family, from_path};
use super::{Menu, Picking, Spot, Stepper, number};

/// Anything by which a person gives the page a value. Every value is text.
#[derive(Clone, Debug)]
pub enum Field {
    Input(Spot),
    Menu(Menu),
    Stepper(Stepper),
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

impl Field {
    /// Where it is on the page.
    pub fn spot(&self) -> Option<&Spot> {
        match self {
            Self::Input(spot) | Self::Stepper(Stepper { up: spot, .. }) => Some(spot),
            Self::Menu(menu) => menu.opener().or(menu.options.first()),
            Self::Prompt { .. } | Self::Query { .. } => None,
        }
    }

    pub fn is_shown(&self, page: &Page) -> bool {
        match self {
            Self::Input(spot) | Self::Stepper(Stepper { up: spot, .. }) => spot.find(page).is_some(),
            Self::Menu(menu) => menu.is_shown(page),
            Self::Prompt { .. } | Self::Query { .. } => true,
        }
    }

    /// Its identity, but for the row.
    pub fn family(&self) -> String {
        let describe = |spot: &Spot| {
            Some(family(&spot.control)).map(|Target { role, name, within, .. }| format!("{role} {name} {within}"))
        };
        match self {
            Self::Prompt { message, .. } => format!("prompt {}", message.replace(char::is_numeric, "")),
            Self::Query { name, .. } => format!("query {name}"),
            Self::Menu(Menu { picking: Picking::One(Some(anchor)) | Picking::Many(Some(anchor), _), options }) => {
                [describe(&options[0]), describe(anchor)].into_iter().flatten().collect()
            }
            _ => self.spot().and_then(describe).unwrap_or_default(),
        }
    }

    /// Its identity, the row included.
    pub fn identity(&self) -> String {
        format!("{} {}", self.family(), self.spot().map_or(0, |spot| spot.control.target.index))
    }

    pub fn label(&self) -> String {
        match self {
            Self::Menu(menu) if menu.opener().is_none() => {
                menu.texts().into_iter().take(3).collect::<Vec<_>>().join(" / ")
            }
            Self::Stepper(_) => "− / +".into(),
            Self::Prompt { message, .. } => message.clone(),
            Self::Query { name, .. } => format!("?{name}"),
            _ => self
                .spot()
                .map(|spot| spot.control.label.trim_end_matches([':', '*', ' ']).to_owned())
                .unwrap_or_default(),
        }
    }

    /// What a person would do to give it this text, on a page that has just loaded.
    pub fn actions(&self, text: &str) -> Vec<Action> {
        match self {
            Self::Input(spot) => vec![Self::action_on(&spot.control, text)],
            Self::Stepper(stepper) => stepper.actions(text.parse().unwrap_or_default()),
            Self::Query { name, url } if !text.is_empty() => {
                vec![Action::Open { url: Self::with_parameter(url, name, text) }]
            }
            Self::Menu(menu) if !text.is_empty() => {
                let count = if matches!(menu.picking, Picking::Many(..)) { text.parse().unwrap_or(1) } else { 1 };
                let first =
                    menu.texts().iter().position(|option| option == text).filter(|_| count == 1).unwrap_or_default();
                let spots = menu.opener().into_iter().chain(menu.options.iter().skip(first).take(count));
                spots.map(|spot| Action::Click { target: spot.control.target.clone() }).collect()
            }
            _ => Vec::new(),
        }
    }

    pub fn action_on(control: &Control, text: &str) -> Action {
        let (target, text) = (control.target.clone(), text.to_owned());
        match control.kind {
            ControlKind::Checkbox => Action::Check { target, checked: text == "true" },
            ControlKind::Select => Action::Choose { target, option: text },
            _ => Action::Fill { target, text },
        }
    }

    /// The URL from its path on, with one parameter set, or left out if `text` is empty.
    pub fn with_parameter(url: &str, name: &str, text: &str) -> String {
        let Ok(mut url) = Url::parse(url) else { return String::new() };
        let others: Vec<_> =
            url.query_pairs().into_owned().filter(|(other, _)| other != name && other != OWN_PARAMETER).collect();
        url.query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .extend_pairs([(name, text), (OWN_PARAMETER, name)].into_iter().filter(|_| !text.is_empty()));
        // A router that lives in the fragment reads its query from there.
        if let Some(path) = url
            .fragment()
            .and_then(|fragment| fragment.split('?').next())
            .filter(|path| path.len() > 1 && path.starts_with('/'))
        {
            url.set_fragment(Some(&format!("{path}?{}", url.query().unwrap_or_default())));
        }
        from_path(url.as_str())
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
            Self::Stepper(_) => ControlKind::Slider,
            Self::Prompt { .. } | Self::Query { .. } => ControlKind::Text,
        }
    }

    pub fn is_discrete(&self) -> bool {
        matches!(self.kind(), ControlKind::Select | ControlKind::Checkbox)
    }

    pub fn is_date(&self) -> bool {
        matches!(self.kind(), ControlKind::Date | ControlKind::DateTime)
    }

    pub fn options(&self) -> Vec<String> {
        match self {
            Self::Input(spot) if spot.control.kind == ControlKind::Checkbox => vec!["false".into(), "true".into()],
            Self::Input(spot) => spot.control.options.clone(),
            Self::Menu(menu) => menu.texts(),
            Self::Stepper(_) | Self::Prompt { .. } | Self::Query { .. } => Vec::new(),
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
        if let Self::Stepper(stepper) = self {
            let (least, most) = stepper.bounds();
            return (Some(number::whole(least)), Some(number::whole(most)));
        }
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
                let stated = self.control().and_then(|control| number::parse(control.hints.step.as_deref()?));
                let stated = stated.filter(|step| step.is_positive());
                stated.or((self.kind() == ControlKind::Slider).then_some(number::ONE))
            }
            _ => Some(number::ONE),
        }
    }
}
