use std::collections::BTreeSet;
use std::sync::Arc;

use sungari_model::{Control, ControlKind, Page, Target};
use url::{Position, Url};

/// Names the parameter that the search itself has put into a URL, so that the route stays the same.
pub const OWN_PARAMETER: &str = "sungari";

/// A control as it was seen, and what was around it.
#[derive(Clone, Debug)]
pub struct Spot {
    pub control: Control,
    pub url: String,
    /// The page's controls, without their indexes.
    pub scene: Arc<BTreeSet<Target>>,
    pub open_tabs: Vec<Target>,
    /// Set where exactly this one of its kin is meant, by its position among them.
    pub row: Option<usize>,
}

impl Spot {
    pub fn new(control: &Control, page: &Page) -> Self {
        Self::maker(page)(control)
    }

    /// For many controls of one page, which then share what is around them.
    pub fn maker(page: &Page) -> impl Fn(&Control) -> Self {
        let (scene, open_tabs) = (Arc::new(scene(page)), open_tabs(page));
        move |control| Self {
            control: control.clone(),
            url: page.url.clone(),
            scene: scene.clone(),
            open_tabs: open_tabs.clone(),
            row: None,
        }
    }

    /// This control on `page`. One that is named after what it shows, such as a row's link, is found by its place.
    pub fn find<'a>(&self, page: &'a Page) -> Option<&'a Control> {
        let own = &self.control;
        if let Some(row) = self.row {
            return self.kin(page).nth(row);
        }
        let in_its_place = || {
            let is_there = |other: &&Control| other.path == own.path && is_alike(other, own);
            page.controls.iter().find(is_there).filter(|_| route(&page.url) == route(&self.url))
        };
        match own.kind {
            ControlKind::Link => {
                page.controls.iter().find(|other| other.value == own.value).or_else(|| self.kin(page).next())
            }
            ControlKind::Button if own.target.role == "generic" && own.target.name.is_empty() => {
                in_its_place().or_else(|| page.control(&own.target))
            }
            ControlKind::Button if own.target.role == "generic" => {
                page.control(&own.target).or_else(|| self.kin(page).next().filter(|_| self.is_row(page)))
            }
            ControlKind::Button => page
                .control(&own.target)
                .or_else(|| self.kin(page).last())
                .or_else(|| in_its_place().filter(|other| starts_alike(other, own))),
            _ => page
                .control(&own.target)
                .or_else(|| in_its_place().filter(|other| other.hints.words == own.hints.words && has_id(own))),
        }
    }

    /// The controls that play this one's part in other rows, and the control itself.
    pub fn kin<'a>(&self, page: &'a Page) -> impl DoubleEndedIterator<Item = &'a Control> {
        let own = &self.control;
        page.controls.iter().filter(move |other| match own.kind {
            ControlKind::Link => other.kind == ControlKind::Link && link_family(other) == link_family(own),
            _ if own.target.role == "generic" => {
                is_alike(other, own) && other.path.len() == own.path.len() && first_class(other) == first_class(own)
            }
            _ => other.target.is_sibling_of(&own.target),
        })
    }

    pub fn may_be_row(&self) -> bool {
        !self.control.is_in_margin && self.control.target.role != "tab"
    }

    /// Whether the control's name looks like a row's content, which another row may stand in for.
    fn is_row(&self, page: &Page) -> bool {
        is_row_name(&self.control) && route(&page.url) == route(&self.url)
    }
}

/// How many ancestors two controls share.
pub fn closeness(first: &Control, second: &Control) -> usize {
    first.path.iter().zip(&second.path).take_while(|(first, second)| first == second).count()
}

/// The part of a URL that selects a view, with ids masked: `/pool/#?tab=stake`.
pub fn route(url: &str) -> String {
    let Ok(url) = Url::parse(url) else { return String::new() };
    let fragment = url.fragment().filter(|fragment| fragment.starts_with(['/', '!'])).unwrap_or_default();
    let (inner_path, inner_query) = fragment.split_once('?').unwrap_or((fragment, ""));
    let is_id = |part: &str| {
        part.starts_with(|letter: char| letter.is_ascii_digit()) || part.len() > 32 || super::values::is_ours(part)
    };
    let mask = |part: &str| if is_id(part) { "#".to_owned() } else { part.to_owned() };
    let parts =
        url.path().split('/').chain(inner_path.split('/')).filter(|part| !part.is_empty() && *part != "index.html");
    let mut route: String = parts.map(|part| format!("/{}", mask(part))).collect();
    let pairs: Vec<_> = url.query_pairs().chain(url::form_urlencoded::parse(inner_query.as_bytes())).collect();
    let is_ours =
        |name: &str| name == OWN_PARAMETER || pairs.iter().any(|(mark, own)| mark == OWN_PARAMETER && own == name);
    // A referral link leads to the same view.
    for (name, value) in pairs.iter().filter(|(name, _)| !is_ours(name) && !name.starts_with("ref")) {
        route += &format!("?{name}={}", mask(value));
    }
    route
}

/// A URL without its origin, whose port may be another in the next run.
pub fn from_path(url: &str) -> String {
    Url::parse(url).map(|url| url[Position::BeforePath..].to_owned()).unwrap_or_default()
}

/// A link's destination with its ids masked.
pub fn link_family(link: &Control) -> String {
    let anchor =
        link.value.split_once('#').map(|(_, fragment)| fragment).filter(|fragment| !fragment.starts_with(['/', '!']));
    format!("{} {}", route(&link.value), anchor.unwrap_or_default().replace(char::is_numeric, ""))
}

pub fn scene(page: &Page) -> BTreeSet<Target> {
    page.controls.iter().map(family).collect()
}

/// A control's identity, but for its row and for what only its row's content puts into its name.
pub fn family(control: &Control) -> Target {
    let name = match control.kind {
        ControlKind::Link => link_family(control),
        _ if control.kind.is_field() && has_id(control) => String::new(),
        _ => control.target.name.clone(),
    };
    // A form with one more row of fields is another view.
    let index = if control.kind.is_field() { control.target.index.min(3) } else { 0 };
    Target { name, index, ..control.target.clone() }
}

pub fn open_tabs(page: &Page) -> Vec<Target> {
    let open = page.controls.iter().filter(|control| control.target.role == "tab" && control.value == "true");
    open.map(|control| control.target.clone()).collect()
}

/// Only the order of tries depends on these words.
pub fn is_way_out(control: &Control) -> bool {
    const WORDS: [&str; 11] =
        ["close", "cancel", "back", "previous", "dismiss", "not now", "disconnect", "log out", "×", "✕", "x"];
    WORDS.contains(&control.label.to_lowercase().trim_start_matches(['←', '‹', ' ']))
}

/// Whether a field is identified by an id of its own, so that its label may change.
fn has_id(field: &Control) -> bool {
    field.target.within.strip_prefix('#').is_some_and(|id| field.hints.words.rsplit(' ').next() == Some(id))
}

pub fn is_row_name(control: &Control) -> bool {
    control.target.name.contains('#') || super::values::is_ours(&control.target.name)
}

fn is_alike(first: &Control, second: &Control) -> bool {
    (&first.target.role, &first.target.within) == (&second.target.role, &second.target.within)
}

/// A button such as "Buy Blue Heron" is named after its item.
fn starts_alike(first: &Control, second: &Control) -> bool {
    let words = |control: &Control| control.target.name.split(' ').map(str::to_owned).collect::<Vec<_>>();
    let (first, second) = (words(first), words(second));
    first[0] == second[0] && first.iter().chain(&second).any(|word| super::values::is_ours(word))
}

fn first_class(control: &Control) -> &str {
    control.look.split(' ').next().unwrap_or_default()
}
