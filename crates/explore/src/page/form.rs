use std::collections::BTreeMap;
use std::sync::Arc;

use sungari_model::{Control, ControlKind, Page, Target};
use url::Url;

use super::Field;

/// The steps from a loaded page to a control, and that control.
#[derive(Clone, Debug)]
pub struct Form {
    pub steps: Vec<Step>,
    pub trigger: Arc<Spot>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Open(String),
    Click(Arc<Spot>),
    Set(Arc<Field>, String),
}

/// A control as it was seen, and where.
#[derive(Clone, Debug)]
pub struct Spot {
    pub control: Control,
    pub url: String,
    /// The tabs that were open.
    pub tabs: Vec<Target>,
}

impl Form {
    pub fn fields(&self) -> impl Iterator<Item = (&Arc<Field>, &str)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Set(field, text) => Some((field, text.as_str())),
            _ => None,
        })
    }

    /// Names a field within this form. The field of a repeated row has one name in all rows.
    pub fn key(&self, field: &Field) -> String {
        let index = field.spot().map_or(0, |spot| spot.control.target.index);
        format!("{}\n{}", field.family(), if index == self.trigger.control.target.index { 0 } else { index })
    }

    pub fn texts(&self) -> BTreeMap<String, String> {
        self.fields().map(|(field, text)| (self.key(field), text.to_owned())).collect()
    }

    pub fn with(&self, key: &str, text: &str) -> Self {
        let mut form = self.clone();
        for step in &mut form.steps {
            if let Step::Set(field, old) = step
                && self.key(field) == key
            {
                text.clone_into(old);
            }
        }
        form
    }

    pub fn without(&self, keys: &[String]) -> Self {
        let mut form = self.clone();
        form.steps.retain(|step| !matches!(step, Step::Set(field, _) if keys.contains(&self.key(field))));
        form
    }

    /// Adds a field that the form lacks, as its last step.
    pub fn add(&mut self, field: Arc<Field>, text: String) {
        if !self.fields().any(|(known, _)| self.key(known) == self.key(&field)) {
            self.steps.push(Step::Set(field, text));
        }
    }

    /// The same form in another row: `spot` replaces the click at `position`, where the trigger comes after the steps.
    pub fn in_row(&self, position: usize, spot: Spot) -> Self {
        let mut form = self.clone();
        if let Some(step) = form.steps.get_mut(position) {
            *step = Step::Click(Arc::new(spot));
            return form;
        }
        for step in &mut form.steps {
            if let Step::Set(field, _) = step
                && let Field::Input(own) = &**field
                && own.control.target.index == self.trigger.control.target.index
                && closeness(&own.control, &spot.control) <= closeness(&self.trigger.control, &spot.control)
                && closeness(&own.control, &self.trigger.control) > closeness(&self.trigger.control, &spot.control)
            {
                let mut moved = own.clone();
                moved.control.target.index = spot.control.target.index;
                *field = Arc::new(Field::Input(moved));
            }
        }
        Self { trigger: Arc::new(spot), ..form }
    }
}

impl Spot {
    pub fn new(control: &Control, page: &Page) -> Self {
        Self { control: control.clone(), url: page.url.clone(), tabs: open_tabs(page) }
    }

    /// This control on `page`. One that is named after what it shows, such as a row's link, is found by its place.
    pub fn find<'a>(&self, page: &'a Page) -> Option<&'a Control> {
        let own = &self.control;
        let in_its_place = |other: &&Control| {
            other.path == own.path && other.target.role == own.target.role && other.target.within == own.target.within
        };
        page.control(&own.target).or_else(|| match own.kind {
            ControlKind::Link => {
                page.controls.iter().find(|other| other.value == own.value).or_else(|| self.kin(page).next())
            }
            _ if own.target.role == "button" => {
                page.controls.iter().rfind(|other| other.target.is_sibling_of(&own.target))
            }
            _ => page.controls.iter().find(in_its_place).filter(|_| route(&page.url) == route(&self.url)),
        })
    }

    /// The controls that play this one's part in other rows, and the control itself.
    pub fn kin<'a>(&self, page: &'a Page) -> impl Iterator<Item = &'a Control> {
        let own = &self.control;
        page.controls.iter().filter(move |other| match own.kind {
            ControlKind::Link => other.kind == ControlKind::Link && route(&other.value) == route(&own.value),
            _ if own.target.role == "button" => other.target.is_sibling_of(&own.target),
            _ => {
                (&other.target.role, &other.target.within, other.path.len())
                    == (&own.target.role, &own.target.within, own.path.len())
            }
        })
    }
}

pub fn open_tabs(page: &Page) -> Vec<Target> {
    let open = page.controls.iter().filter(|control| control.target.role == "tab" && control.value == "true");
    open.map(|control| control.target.clone()).collect()
}

/// How many ancestors two controls share.
pub fn closeness(first: &Control, second: &Control) -> usize {
    first.path.iter().zip(&second.path).take_while(|(first, second)| first == second).count()
}

/// The part of a URL that selects a view, with ids masked: `/pool/#`.
pub fn route(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return String::new() };
    let fragment = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
    let parts = url.path().split('/').chain(fragment.split('?').next().unwrap_or_default().split('/'));
    let named = parts.filter(|part| !part.is_empty() && *part != "index.html");
    named
        .map(
            |part| {
                if part.starts_with(|letter: char| letter.is_ascii_digit()) { "/#".into() } else { format!("/{part}") }
            },
        )
        .collect()
}
