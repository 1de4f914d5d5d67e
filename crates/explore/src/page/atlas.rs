//! A map of the page: its views and the ways to them, and what each control was found to do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sungari_model::{Control, ControlKind, Page, Target};

use super::form::open_tabs;
use super::{Field, Menu, Spot, Step, closeness, route};

/// How many levels above a control its fields may branch off.
const REACH: usize = 4;
const MOST_VIEWS: usize = 200;
const MOST_ROWS: usize = 12;

#[derive(Default)]
pub struct Atlas {
    /// The first is the page as it loads.
    pub views: Vec<View>,
    pub verdicts: BTreeMap<Key, Verdict>,
    /// The controls whose click has made a control usable.
    pub revealers: BTreeMap<Target, Vec<Target>>,
    pub menus: Vec<Arc<Field>>,
    /// The clicks that connect the wallet.
    pub entry: Vec<Arc<Spot>>,
    /// Controls that disconnect, change the chain, blank the page or hang it.
    pub dead_ends: BTreeSet<Target>,
    /// A text that each family of fields has accepted.
    pub accepted: BTreeMap<String, String>,
    /// What each family of fields held when it was first seen.
    pub initial: BTreeMap<String, String>,
    /// The sets of fields that no input has made acceptable.
    pub hopeless: BTreeSet<Vec<String>>,
    /// Whether the first survey is over.
    pub is_surveyed: bool,
}

pub struct View {
    pub way: Vec<Step>,
    pub route: String,
    /// All that it has ever shown, without their indexes.
    pub controls: BTreeSet<Target>,
    /// Those that it showed at first.
    first_controls: BTreeSet<Target>,
    /// The tabs that are open in it.
    pub tabs: Vec<Target>,
    /// Whether it is only a menu's list, or the wallet's dialog.
    pub is_minor: bool,
    /// The fields that it brought, as it first showed them.
    fields: Vec<Spot>,
}

/// The way to a field if it is in another view, the field, and what it holds.
pub type FarField = (Vec<Step>, Arc<Field>, String);

/// A control in its setting. The same button is worth another try beside other fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub target: Target,
    route: Option<String>,
    fields: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Calls,
    Moves,
    /// It did nothing, or only complained. In another state it may do more.
    Silent,
    /// No input that was tried enabled it.
    Disabled,
}

impl Atlas {
    /// All fields of the page, in document order.
    pub fn fields(&self, page: &Page) -> Vec<Arc<Field>> {
        let mut fields = Vec::new();
        let mut radios: Vec<Menu> = Vec::new();
        for control in page.controls.iter().filter(|control| control.kind.is_field()) {
            let spot = Spot::new(control, page);
            let is_grouped = |group: &&mut Menu| {
                let first = &group.options[0].control;
                first.path.len() == control.path.len()
                    && first.hints.words.split(' ').nth(1) == control.hints.words.split(' ').nth(1)
                    && closeness(first, control) + 3 >= control.path.len()
            };
            match (control.kind, radios.last_mut().filter(is_grouped)) {
                (ControlKind::Radio, Some(group)) => group.options.push(spot),
                (ControlKind::Radio, None) => radios.push(Menu { opener: None, options: vec![spot] }),
                _ => fields.push(Arc::new(Field::Input(spot))),
            }
        }
        fields.extend(radios.into_iter().map(|menu| Arc::new(Field::Menu(menu))));
        let is_shown = |field: &&Arc<Field>| match &***field {
            Field::Menu(menu) if menu.opener.is_some() => menu.find_opener(page).is_some(),
            _ => field.spot().is_some_and(|spot| page.control(&spot.control.target).is_some()),
        };
        fields.extend(self.menus.iter().filter(is_shown).cloned());
        fields.sort_by(|first, second| {
            first.spot().map(|spot| &spot.control.path).cmp(&second.spot().map(|spot| &spot.control.path))
        });
        fields
    }

    /// The fields that seem to belong to a control.
    pub fn near(control: &Control, fields: &[Arc<Field>]) -> Vec<Arc<Field>> {
        if control.kind == ControlKind::Link || matches!(control.target.role.as_str(), "tab" | "combobox" | "option") {
            return Vec::new();
        }
        let margin = |control: &Control| {
            control.target.within.split(' ').find(|tag| matches!(*tag, "header" | "nav" | "footer")).map(str::to_owned)
        };
        let is_apart = |spot: &Spot| {
            margin(control).is_some()
                && margin(control) != margin(&spot.control)
                && closeness(&spot.control, control) <= 2
        };
        let shared =
            |field: &Field| field.spot().filter(|spot| !is_apart(spot)).map(|spot| closeness(&spot.control, control));
        let is_tabs = |field: &Field| field.spot().is_some_and(|spot| spot.control.target.role == "tab");
        // A button that sets a mode is often nearer to the trigger than the amount that it goes with.
        let typed = fields.iter().filter(|field| field.control().is_some());
        let most = typed.filter_map(|field| shared(field)).max().filter(|most| most + REACH >= control.path.len());
        let least = most.unwrap_or(control.path.len().saturating_sub(2));
        fields.iter().filter(|field| shared(field) >= Some(least) || is_tabs(field)).cloned().collect()
    }

    pub fn key(control: &Control, page: &Page, fields: &[Arc<Field>]) -> Key {
        if control.kind == ControlKind::Link {
            let index =
                Spot::new(control, page).kin(page).position(|other| other.value == control.value).unwrap_or_default();
            let fragment = control.value.split_once('#').map_or("", |(_, fragment)| fragment);
            let query = control.value.split_once('?').map_or("", |(_, query)| query).replace(char::is_numeric, "");
            let name = format!("{} {} {query}", route(&control.value), fragment.replace(char::is_numeric, ""));
            return Key {
                target: Target { name, index: index.min(1), ..Target::default() },
                route: None,
                fields: Vec::new(),
            };
        }
        let describe = |field: &Arc<Field>| format!("{} {}", field.family(), field.options().len().min(4));
        let fields = Self::near(control, fields).iter().map(describe).collect();
        let target = Target { index: control.target.index.min(MOST_ROWS), ..control.target.clone() };
        Key { target, route: Some(route(&page.url)), fields }
    }

    pub fn verdict(&self, key: &Key) -> Option<Verdict> {
        self.verdicts.get(key).or_else(|| self.verdicts.get(&key.anywhere())).copied()
    }

    /// A control that only moves about does the same on every route.
    pub fn judge(&mut self, key: &Key, verdict: Verdict) {
        self.verdicts.remove(key);
        self.verdicts.insert(if verdict == Verdict::Moves { key.anywhere() } else { key.clone() }, verdict);
    }

    pub fn is_menu_part(&self, control: &Control, page: &Page) -> bool {
        self.menus.iter().any(|field| {
            let Field::Menu(menu) = &**field else { return false };
            menu.options.iter().any(|option| option.control.target == control.target)
                || menu.find_opener(page).is_some_and(|opener| opener.target == control.target)
        })
    }

    /// Adds the page as the view at the end of `way`, unless it shows nothing that is new on its route.
    pub fn add_view(&mut self, way: Vec<Step>, page: &Page) -> Option<usize> {
        let is_new_field = |control: &&Control| {
            control.kind.is_field() && self.views.iter().all(|view| !view.controls.contains(&control.target))
        };
        let fields = page.controls.iter().filter(is_new_field).map(|control| Spot::new(control, page)).collect();
        let (controls, tabs) = (families(page), open_tabs(page));
        let view = View {
            way,
            route: route(&page.url),
            first_controls: controls.clone(),
            controls,
            tabs,
            is_minor: false,
            fields,
        };
        let is_known =
            |target| self.views.iter().any(|known| known.route == view.route && known.controls.contains(target));
        if (view.controls.iter().all(is_known) && !self.views.is_empty()) || self.views.len() >= MOST_VIEWS {
            return None;
        }
        self.views.push(view);
        Some(self.views.len() - 1)
    }

    /// The known view that the page looks most like.
    pub fn recognise(&self, page: &Page) -> Option<usize> {
        let (route, controls) = (route(&page.url), families(page));
        let views = self.views.iter().enumerate().filter(|(_, view)| view.route == route);
        views.rev().max_by_key(|(_, view)| view.likeness(&controls)).map(|(number, _)| number)
    }

    /// Whether the page shows the first view, or one that hardly differs from it.
    pub fn is_home(&self, page: &Page) -> bool {
        let Some((home, likest)) = self.views.first().zip(self.recognise(page)) else { return false };
        let controls = families(page);
        let has_its_tabs = home.tabs.iter().all(|tab| page.control(tab).is_none_or(|tab| tab.value == "true"));
        home.route == route(&page.url)
            && has_its_tabs
            && home.likeness(&controls) * 5 >= self.views[likest].likeness(&controls) * 4
    }

    /// Adds what a click has brought up as a view, one click on from the view that the page was.
    pub fn add_view_after(&mut self, clicked: &Control, before: &Page, after: &Page) {
        let mut way = self.recognise(before).map(|view| self.views[view].way.clone()).unwrap_or_default();
        way.push(Step::Click(Arc::new(Spot::new(clicked, before))));
        self.add_view(way, after);
    }

    /// The view that a control of the page belongs to. A control that is new joins the view that the page looks like.
    pub fn place(&mut self, control: &Control, page: &Page) -> usize {
        let (family, route) = (Target { index: 0, ..control.target.clone() }, route(&page.url));
        let likest = self
            .recognise(page)
            .or_else(|| self.add_view(vec![Step::Open(page.url.clone())], page))
            .unwrap_or_default();
        let is_home = |view: &View| view.route == route && view.controls.contains(&family);
        // The same button may stand in several tabs, or on each step of a wizard.
        let shows_fields_of = |view: &View| {
            families(page).iter().filter(|target| target.role == "textbox").all(|target| view.controls.contains(target))
        };
        let number = self.views.iter().position(|view| is_home(view) && shows_fields_of(view)).unwrap_or(likest);
        self.views[number].controls.insert(family);
        number
    }

    /// The fields that one click on the page brings up with a value in them, and that no form has used: its settings.
    pub fn settings(&self, page: &Page) -> Vec<FarField> {
        let mut settings = Vec::new();
        for view in self.views.iter().filter(|view| view.route == route(&page.url)) {
            let Some(Step::Click(opener)) = view.way.last() else { continue };
            for spot in view
                .fields
                .iter()
                .filter(|spot| !spot.control.value.is_empty() && spot.control.kind != ControlKind::Radio)
            {
                let field = Field::Input(spot.clone());
                if page.usable(&opener.control.target)
                    && opener.control.target.role != "tab"
                    && !self.accepted.contains_key(&field.family())
                {
                    settings.push((vec![Step::Click(opener.clone())], Arc::new(field), spot.control.value.clone()));
                }
            }
        }
        settings
    }

    pub fn note_revealed(&mut self, revealer: &Target, before: &Page, after: &Page) {
        for control in after.controls.iter().filter(|control| before.control(&control.target).is_none()) {
            let revealers = self.revealers.entry(control.target.clone()).or_default();
            if !revealers.contains(revealer) && revealers.len() < 8 {
                revealers.push(revealer.clone());
            }
        }
    }

    /// A usable control whose click leads towards `target`, in at most three clicks.
    pub fn next_towards(&self, target: &Target, page: &Page, spent: &[Target]) -> Option<Target> {
        let mut wanted = vec![target];
        for _ in 0..3 {
            wanted = wanted.iter().filter_map(|target| self.revealers.get(target)).flatten().collect();
            wanted.retain(|target| !spent.contains(target) && !self.dead_ends.contains(target));
            if let Some(found) = wanted.iter().find(|target| page.usable(target)) {
                return Some((*found).clone());
            }
        }
        None
    }
}

impl View {
    fn likeness(&self, controls: &BTreeSet<Target>) -> usize {
        let strangers = controls.difference(&self.controls).count();
        let shared = self.first_controls.intersection(controls).count();
        1000 * shared / (self.first_controls.len() + strangers).max(1)
    }
}

impl Key {
    fn anywhere(&self) -> Self {
        Self { route: None, ..self.clone() }
    }
}

fn families(page: &Page) -> BTreeSet<Target> {
    page.controls.iter().map(|control| Target { index: 0, ..control.target.clone() }).collect()
}
