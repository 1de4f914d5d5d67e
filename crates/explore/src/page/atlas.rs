//! A map of the page: its views and the ways to them, and what each control was found to do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use sungari_model::{Control, ControlKind, Page, Target};
use url::Url;

use super::spot::{family, from_path, open_tabs, scene};
use super::{Field, Form, Menu, Picking, Spot, Step, Stepper, closeness, is_way_out, route};

/// How many levels above a control its fields may branch off.
const REACH: usize = 4;
const MOST_LOOSE_FIELDS: usize = 10;
const MOST_VIEWS: usize = 200;
const MOST_ROWS: usize = 12;

#[derive(Default)]
pub struct Atlas {
    /// The first is the page as it loads.
    pub views: Vec<View>,
    pub verdicts: BTreeMap<Key, Verdict>,
    /// The controls whose click has brought up a family of controls.
    revealers: BTreeMap<Target, Vec<Target>>,
    /// The control whose click has enabled a family of buttons, and has changed nothing else.
    pub enablers: BTreeMap<Target, Arc<Spot>>,
    /// The form whose deployment has made a family of controls usable, and whether the page needs it after each load.
    pub deployers: BTreeMap<Target, Form>,
    pub forgets_contracts: bool,
    pub menus: Vec<Arc<Field>>,
    /// The clicks that connect the wallet, and whether the page needs them again after each load.
    pub entry: Vec<Arc<Spot>>,
    pub forgets_wallet: bool,
    /// Controls that disconnect, change the chain, blank the page or hang it.
    pub dead_ends: BTreeSet<Target>,
    /// Controls that add a row of fields, each with how often it has been tried.
    pub expanders: BTreeMap<Target, usize>,
    /// The families of the buttons that come with such a row, mostly to remove it.
    pub row_tools: BTreeSet<Target>,
    /// Controls after which the page has hung once.
    pub suspects: BTreeSet<Target>,
    /// The ways that end in a signature and no transaction.
    pub signings: Vec<Vec<Step>>,
    /// The links that the page has shown to be handed on, and that have been followed.
    pub shared_links: BTreeSet<Url>,
    /// What each family of fields held when first seen.
    pub initial: BTreeMap<String, String>,
    /// A text that each field has accepted.
    pub accepted: BTreeMap<String, String>,
    /// The families of fields that are no input of a form: filters, and those that follow another field.
    pub bystanders: BTreeSet<String>,
    /// The sets of fields that no input has made acceptable.
    pub hopeless: BTreeSet<Vec<String>>,
    pub is_surveyed: bool,
}

pub struct View {
    pub way: Vec<Step>,
    pub route: String,
    /// The families of all that it has ever shown, and of what it showed at first.
    pub controls: BTreeSet<Target>,
    pub first_controls: BTreeSet<Target>,
    /// Those of the first that were disabled.
    disabled: BTreeSet<Target>,
    pub open_tabs: Vec<Target>,
    /// The fields that came with it.
    pub fields: Vec<Arc<Field>>,
    /// The button that closes it and is not a plain way out, such as "Save".
    pub confirmer: Option<Arc<Spot>>,
    has_margin: bool,
    /// Whether it is only a menu's list.
    pub is_minor: bool,
}

/// A control in its setting. The same button is worth another try beside other fields.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    target: Target,
    section: Option<(String, Vec<Target>)>,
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
        let inputs =
            page.controls.iter().filter(|control| control.kind.is_field() && control.kind != ControlKind::Radio);
        let spot = Spot::maker(page);
        let mut fields: Vec<_> = inputs.map(|control| Field::Input(spot(control))).collect();
        for up in page.controls.iter().filter(|control| control.steps > 0) {
            let stepper =
                |start: &str| Field::Stepper(Stepper { up: spot(up), start: start.parse().unwrap_or_default() });
            fields.retain(|shown| shown.control().is_none_or(|shown| closeness(shown, up) + 1 < up.path.len()));
            fields.push(stepper(self.initial.get(&stepper("").family()).unwrap_or(&up.value)));
        }
        let radios: Vec<_> = page.controls.iter().filter(|control| control.kind == ControlKind::Radio).collect();
        let name = |radio: &Control| radio.hints.words.split(' ').nth(1).map(str::to_owned);
        for group in radios
            .chunk_by(|first, second| name(first) == name(second) && closeness(first, second) + 3 >= first.path.len())
        {
            let options = group.iter().copied().map(&spot).collect();
            fields.push(Field::Menu(Menu { options, picking: Picking::One(None) }));
        }
        let menus = self.menus.iter().filter(|menu| menu.is_shown(page)).cloned();
        let mut fields: Vec<_> = fields.into_iter().map(Arc::new).chain(menus).collect();
        fields.retain(|field| self.bystanders.is_empty() || !self.bystanders.contains(&field.family()));
        fields.sort_by_cached_key(|field| field.spot().map(|spot| spot.control.path.clone()));
        fields
    }

    /// The fields that seem to belong to a control: those of its form, or else the nearest.
    pub fn near(control: &Control, fields: &[Arc<Field>]) -> Vec<Arc<Field>> {
        if control.kind == ControlKind::Link || matches!(control.target.role.as_str(), "tab" | "combobox" | "option") {
            return Vec::new();
        }
        let shared = |field: &Field| {
            let other = &field.spot()?.control;
            let is_together = field.control().is_none() || other.group == control.group;
            (is_together && other.is_in_margin == control.is_in_margin).then(|| closeness(other, control))
        };
        // A button that sets a mode is often nearer to the trigger than the amount that it goes with.
        let typed = fields.iter().filter(|field| !matches!(***field, Field::Menu(_))).filter_map(|field| shared(field));
        let least = match control.group {
            Some(_) => typed.min(),
            None => typed.max().filter(|most| most + REACH >= control.path.len()),
        };
        let least = least.unwrap_or(control.path.len().saturating_sub(2));
        let near: Vec<_> = fields.iter().filter(|field| shared(field) >= Some(least)).cloned().collect();
        // A button with no field of its own, on a page of many cards, is as near to all of theirs.
        let is_crowd = near.len() > MOST_LOOSE_FIELDS && control.group.is_none() && least + 2 < control.path.len();
        if is_crowd { Vec::new() } else { near }
    }

    pub fn key(control: &Control, page: &Page, fields: &[Arc<Field>]) -> Key {
        let row = || {
            Spot {
                control: control.clone(),
                url: String::new(),
                scene: Arc::default(),
                open_tabs: Vec::new(),
                row: None,
            }
            .kin(page)
            .position(|other| other == control)
            .unwrap_or_default()
        };
        let (target, is_everywhere) = match control.kind {
            ControlKind::Link => {
                (Target { name: family(control).name, index: row().min(1), ..Target::default() }, true)
            }
            _ => {
                (Target { index: control.target.index.min(MOST_ROWS), ..control.target.clone() }, control.is_in_margin)
            }
        };
        let describe = |field: &Arc<Field>| format!("{} {}", field.family(), field.options().len().min(4));
        let fields = Self::near(control, fields).iter().map(describe).collect();
        Key { target, section: (!is_everywhere).then(|| (route(&page.url), open_tabs(page))), fields }
    }

    pub fn verdict(&self, key: &Key) -> Option<Verdict> {
        self.verdicts.get(key).or_else(|| self.verdicts.get(&key.anywhere())).copied()
    }

    /// A control that only moves about does the same on every route.
    pub fn judge(&mut self, key: &Key, verdict: Verdict) {
        self.verdicts.remove(key);
        self.verdicts.insert(if verdict == Verdict::Moves { key.anywhere() } else { key.clone() }, verdict);
    }

    /// Adds the page as the view at the end of `way`, unless it shows nothing that is new in its section.
    pub fn add_view(&mut self, way: Vec<Step>, page: &Page) -> Option<usize> {
        let (route, controls, open_tabs) = (route(&page.url), scene(page), open_tabs(page));
        let is_known = |target: &Target| {
            self.views
                .iter()
                .any(|view| view.route == route && view.open_tabs == open_tabs && view.controls.contains(target))
        };
        if (controls.iter().all(is_known) && !self.views.is_empty()) || self.views.len() >= MOST_VIEWS {
            return None;
        }
        let mut fields = self.fields(page);
        fields.retain(|field| field.spot().is_some_and(|spot| !is_known(&family(&spot.control))));
        let first_controls = controls.clone();
        let disabled = page.controls.iter().filter(|control| !control.enabled).map(family).collect();
        self.views.push(View {
            way,
            route,
            controls,
            first_controls,
            disabled,
            open_tabs,
            fields,
            confirmer: None,
            has_margin: page.controls.iter().filter(|control| control.is_in_margin).count() > 1,
            is_minor: false,
        });
        Some(self.views.len() - 1)
    }

    /// What a control brought up when it was refused is no view, once it is known to send a transaction.
    pub fn forget_notices(&mut self, trigger: &Target) {
        let is_its_notice = |view: &&mut View| {
            view.fields.is_empty()
                && matches!(view.way.last(), Some(Step::Click(last)) if last.control.target == *trigger)
        };
        // A wizard's last button may have the name of its earlier ones.
        let has_one_role = |view: &&mut View| {
            view.way.iter().filter_map(Step::spot).filter(|spot| spot.control.target == *trigger).count() == 1
        };
        for view in self
            .views
            .iter_mut()
            .filter(is_its_notice)
            .filter(has_one_role)
            .filter(|view| view.first_controls.len() > 3)
        {
            let Some(Step::Click(last)) = view.way.last() else { continue };
            if last.scene.is_subset(&view.first_controls) {
                (view.is_minor, view.route) = (true, "none".into());
            }
        }
    }

    /// The known view that the page looks most like.
    pub fn recognise(&self, page: &Page) -> Option<usize> {
        let (route, controls, open_tabs) = (route(&page.url), scene(page), open_tabs(page));
        let views = self.views.iter().enumerate().filter(|(_, view)| view.route == route);
        views
            .rev()
            .max_by_key(|(_, view)| (view.open_tabs == open_tabs, view.likeness(&controls)))
            .map(|(number, _)| number)
    }

    /// Whether the page shows the first view, or one that hardly differs from it.
    pub fn is_home(&self, page: &Page) -> bool {
        let Some((home, likest)) = self.views.first().zip(self.recognise(page)) else { return false };
        let controls = scene(page);
        let is_in_section = home.route == route(&page.url) && home.open_tabs == open_tabs(page);
        is_in_section
            && !home.is_covered_on(page)
            && home.likeness(&controls) * 10 >= self.views[likest].likeness(&controls) * 9
    }

    /// The view that each of the page's `controls` belongs to. One that is new joins the view that the page looks like.
    pub fn place(&mut self, controls: &[&Control], page: &Page, fields: &[Arc<Field>]) -> Vec<usize> {
        if controls.is_empty() {
            return Vec::new();
        }
        let likest = self
            .recognise(page)
            .or_else(|| self.add_view(vec![Step::Open(from_path(&page.url))], page))
            .unwrap_or_default();
        let scene = scene(page);
        let shows_fields = |view: &View| {
            view.open_tabs == self.views[likest].open_tabs
                && view.fields.iter().filter_map(|field| field.control()).all(|field| scene.contains(&family(field)))
        };
        let shown: Vec<_> = self.views.iter().map(shows_fields).collect();
        controls.iter().map(|control| self.place_one(control, fields, likest, &shown)).collect()
    }

    /// `shown` says of each view whether the page has its tabs open, and all its fields.
    fn place_one(&mut self, control: &Control, fields: &[Arc<Field>], likest: usize, shown: &[bool]) -> usize {
        let (own, here) = (family(control), &self.views[likest]);
        let near: Vec<_> = Self::near(control, fields).iter().filter_map(|field| field.control().map(family)).collect();
        let goes_anywhere = control.kind == ControlKind::Link || control.target.role == "tab";
        // The same button may stand in several tabs, or on each step of a wizard.
        let is_beside_same =
            |number: usize, view: &View| shown[number] && near.iter().all(|field| view.controls.contains(field));
        // What enabled it may have been a step on the way to the view that the page is in now.
        let was_off = |view: &View| control.enabled && view.disabled.contains(&own) && near.is_empty();
        let is_home = |number, view: &View| {
            control.is_in_margin
                || (view.route == here.route && (goes_anywhere || (is_beside_same(number, view) && !was_off(view))))
        };
        let homes = self.views.iter().enumerate().filter(|&(number, view)| {
            (control.target.role == "tab" || view.controls.contains(&own)) && is_home(number, view)
        });
        let number = homes.min_by_key(|(_, view)| view.way.len()).map_or(likest, |(number, _)| number);
        self.views[number].controls.insert(own);
        number
    }

    /// The ways to the other views that have had a control.
    pub fn other_ways_to(&self, control: &Control, page: &Page) -> Vec<Vec<Step>> {
        let (own, current) = (family(control), self.recognise(page));
        let is_plain =
            |view: &View| view.way.iter().all(|step| matches!(step, Step::Click(spot) if family(&spot.control) != own));
        let others = self
            .views
            .iter()
            .enumerate()
            .filter(|&(number, view)| Some(number) != current && view.controls.contains(&own) && is_plain(view));
        others.map(|(_, view)| view.way.clone()).take(2).collect()
    }

    pub fn note_revealed(&mut self, revealer: &Target, before: &Page, after: &Page) {
        for brought in scene(after).difference(&scene(before)) {
            let revealers = self.revealers.entry(brought.clone()).or_default();
            if !revealers.contains(revealer) && revealers.len() < 8 {
                revealers.push(revealer.clone());
            }
        }
    }

    pub fn note_enabled(&mut self, enabler: &Arc<Spot>, before: &Page, after: &Page) {
        let pairs = || after.controls.iter().filter_map(|new| Some((before.control(&new.target)?, new)));
        // A button such as "Max" enables another only by what it types.
        if pairs().all(|(old, new)| old.value == new.value) {
            let enabled = pairs().filter(|(old, new)| new.kind == ControlKind::Button && new.enabled && !old.enabled);
            self.enablers.extend(enabled.map(|(_, new)| (family(new), enabler.clone())));
        }
    }

    /// A usable control whose click leads towards one of `wanted`, in at most two clicks.
    pub fn next_towards(&self, mut wanted: Vec<Target>, page: &Page, spent: &[Target]) -> Option<Target> {
        for _ in 0..2 {
            let revealers = wanted.iter().filter_map(|target| self.revealers.get(target)).flatten();
            let is_fresh = |target: &&Target| !spent.contains(target) && !self.dead_ends.contains(target);
            wanted = revealers.filter(is_fresh).cloned().collect();
            let usable = wanted
                .iter()
                .filter_map(|target| page.control(target))
                .filter(|control| control.enabled && control.value != page.url);
            if let Some(found) = usable.min_by_key(|control| !is_way_out(control)) {
                return Some(found.target.clone());
            }
        }
        None
    }
}

impl View {
    /// A page keeps its header and its navigation in every state, so without them it is under some dialog.
    pub fn is_covered_on(&self, page: &Page) -> bool {
        self.has_margin && !page.controls.iter().any(|control| control.is_in_margin)
    }

    fn likeness(&self, controls: &BTreeSet<Target>) -> usize {
        let strangers = controls.difference(&self.controls).count();
        let shared = self.first_controls.intersection(controls).count();
        1000 * shared / (self.first_controls.len() + strangers).max(1)
    }
}

impl Key {
    fn anywhere(&self) -> Self {
        Self { section: None, ..self.clone() }
    }
}
