//! What no near field explains may come from a field further off, from a settings dialog, or from the URL.

use std::sync::Arc;

use sungari_planner::{LeafKind, is_approval};

use crate::explorer::{Explorer, Flow, reject};
use crate::page::values::Sort;
use crate::page::{Effort, Field, Form, Step, closeness, route};
use crate::recipes::Source;

/// Of each of the three sorts.
const MOST_FIELDS: usize = 4;
/// Each probe of a parameter costs two loads, so one that has fed none of this many calls is left alone.
const MOST_IDLE_PROBES: usize = 4;

/// The steps that set a field to what it holds, and where in a form they go.
struct Setting {
    steps: Vec<Step>,
    position: usize,
    field: Arc<Field>,
    held: String,
}

impl Explorer<'_> {
    /// Returns the other recipes that a setting led to.
    pub(super) fn probe_far_fields(&mut self, recipe: usize) -> Flow<Vec<usize>> {
        let book = self.search.book.lock();
        let leaves = book[recipe].layout.leaves.iter().zip(&book[recipe].sources).enumerate();
        let is_open = |index: usize, source: &Source| {
            matches!(source, Source::Supplied(_)) || (matches!(source, Source::Constant(_)) && index > 0)
        };
        let open: Vec<_> =
            leaves.filter(|&(index, (_, source))| is_open(index, source)).map(|(_, (leaf, _))| leaf.kind).collect();
        // A setting may swap an approval for a signed permit.
        let spends = book[recipe].trace.frames.len() > 1 && book[recipe].layout.leaves.len() > 1;
        let (form, approves) = (book[recipe].form.clone(), is_approval(book[recipe].function.selector));
        drop(book);
        let mut variants = Vec::new();
        if approves || (open.is_empty() && !spends) || !self.claim(recipe, "", "far", 1) {
            return Ok(variants);
        }
        let mut settings = self.dialog_settings(&form);
        settings.retain(|setting| !open.is_empty() || setting.field.is_discrete());
        if !open.is_empty() {
            settings.extend(self.page_settings(recipe, &form)?);
            settings.extend(self.query_settings(&form));
        }
        for setting in settings {
            variants.extend(self.probe_setting(recipe, &setting, &open)?);
        }
        Ok(variants)
    }

    fn probe_setting(&mut self, recipe: usize, setting: &Setting, open: &[LeafKind]) -> Flow<Vec<usize>> {
        let Setting { steps, position, field, held } = setting;
        let sorts = match &**field {
            Field::Query { .. } if open.contains(&LeafKind::Address) => Sort::Address,
            Field::Query { .. } if open.contains(&LeafKind::Text) => Sort::Text,
            _ if held.is_empty() => Sort::of(field).unwrap_or(Sort::Number),
            _ => Sort::of_text(held),
        };
        let mut others = field.options();
        if others.is_empty() {
            let typed = self
                .typed_before()
                .concat()
                .into_iter()
                .rfind(|text| Sort::of_text(text) == sorts)
                .filter(|_| sorts == Sort::Text);
            others.extend(
                typed
                    .into_iter()
                    .chain(
                        self.with_context(|context, _| [0, 1].map(|position| context.example(field, sorts, position))),
                    )
                    .find(|other| other != held),
            );
        }
        others.retain(|other| other != held && !other.is_empty());

        let narrow = self.search.book.lock()[recipe].form.clone();
        // Each parameter is set by a load of its own, which drops any other.
        let is_query = |field: &Field| matches!(field, Field::Query { .. });
        if narrow.fields().any(|(own, _)| own.family() == field.family() || (is_query(own) && is_query(field))) {
            return Ok(Vec::new());
        }
        let mut wider = narrow.clone();
        let position = (*position).min(wider.steps.len());
        wider.steps.splice(position..position, steps.iter().cloned());
        let key = wider.key(field);
        self.revise(recipe, |recipe| recipe.form = wider.clone());
        let mut variants = Vec::new();
        for other in others.iter().take(MOST_FIELDS) {
            variants.extend(self.rehearse(recipe, &wider.with(&key, other))?.recipes());
        }
        let mut book = self.search.book.lock();
        // The setting names the contract, and what it was given is none.
        variants.iter().for_each(|&other| book[other].is_void |= !book[other].runs_code());
        variants
            .retain(|&other| other != recipe && !book[other].is_void && !is_approval(book[other].function.selector));
        let is_used = book[recipe].used_fields().contains(&key);
        drop(book);
        if is_used {
            self.probe_typed_fields(recipe)?;
        }
        // The setting may be kept by the page, or be another recipe's, so it goes back to what it was.
        self.submit(&wider, Effort::Light, &mut reject)?;
        if !is_used && variants.is_empty() {
            self.revise(recipe, |recipe| {
                recipe.form = narrow;
                recipe.idle.insert(key);
            });
        }
        Ok(variants)
    }

    /// The fields that one click brings up with a value in them, and that no form has used.
    fn dialog_settings(&self, form: &Form) -> Vec<Setting> {
        let atlas = self.search.atlas.lock();
        let first = form.steps.iter().find_map(Step::spot).unwrap_or(&form.trigger);
        let mut settings = Vec::new();
        for view in &atlas.views {
            let [Step::Click(opener)] = &view.way[..] else { continue };
            let is_near = opener.control.is_in_margin || route(&opener.url) == route(&first.url);
            if !is_near || opener.control.target.role != "button" || route(&opener.url) != view.route {
                continue;
            }
            for field in view
                .fields
                .iter()
                .filter(|field| !atlas.accepted.contains_key(&field.identity()) || view.confirmer.is_some())
            {
                let held = match &**field {
                    Field::Menu(menu) => menu
                        .options
                        .iter()
                        .position(|option| option.control.value == "true")
                        .map(|position| menu.text_of(position)),
                    _ => field.control().map(|control| control.value.clone()).filter(|value| !value.is_empty()),
                };
                let Some(held) = held else { continue };
                let steps = [Step::Click(opener.clone()), Step::Set(field.clone(), held.clone())]
                    .into_iter()
                    .chain(view.confirmer.clone().map(Step::Click));
                settings.push(Setting { steps: steps.collect(), position: 0, field: field.clone(), held });
            }
        }
        settings.truncate(MOST_FIELDS);
        settings
    }

    /// The other fields of the view in which the form's own are, but for those that feed another function.
    fn page_settings(&mut self, recipe: usize, form: &Form) -> Flow<Vec<Setting>> {
        let position = form.steps.iter().position(|step| matches!(step, Step::Set(..))).unwrap_or(form.steps.len());
        let anchor = form.steps[position..].iter().find_map(Step::spot).unwrap_or(&form.trigger).clone();
        self.approach(&Form { steps: form.steps[..position].to_vec(), trigger: Arc::new(anchor.clone()) })?;
        let mut fields = self.search.atlas.lock().fields(self.stage.page());
        let book = self.search.book.lock();
        let is_others = |field: &Field| {
            book.iter().any(|other| {
                other.function != book[recipe].function && other.exact_fields().contains(&other.form.key(field))
            })
        };
        let is_apart = |field: &Field| {
            field.spot().is_some_and(|spot| spot.control.group.is_some() && spot.control.group != anchor.control.group)
        };
        fields.retain(|field| !is_others(field) && !is_apart(field) && !book[recipe].idle.contains(&form.key(field)));
        drop(book);
        fields
            .sort_by_key(|field| std::cmp::Reverse(field.spot().map(|spot| closeness(&spot.control, &anchor.control))));
        let mut setting = |field: Arc<Field>| {
            let held = field.control().map_or_else(|| self.text_for(&field, 0), |control| control.value.clone());
            Setting { steps: vec![Step::Set(field.clone(), held.clone())], position, field, held }
        };
        Ok(fields.into_iter().take(MOST_FIELDS + form.fields().count()).map(&mut setting).collect())
    }

    /// The parameters that the page has looked up, or shows in a link to itself.
    fn query_settings(&self, form: &Form) -> Vec<Setting> {
        let page = self.stage.page();
        let host = page.url.split('/').nth(2).unwrap_or_default();
        let links = page
            .text
            .iter()
            .chain(page.controls.iter().map(|control| &control.value))
            .filter(|text| text.contains(host));
        let linked = links.filter_map(|text| Some(text.split_once('?')?.1.split_once('=')?.0.to_owned()));
        let mut names: Vec<_> = linked
            .chain(page.parameters.iter().cloned())
            .filter(|name| !form.trigger.url.contains(&format!("{name}=")))
            .collect();
        names.sort();
        names.dedup();
        // The parameter goes on the URL of the form's own route, since a link would drop it.
        let url = form.trigger.url.clone();
        let setting = |name| {
            let field = Arc::new(Field::Query { name, url: url.clone() });
            Setting { steps: vec![Step::Set(field.clone(), String::new())], position: 0, field, held: String::new() }
        };
        let book = self.search.book.lock();
        let is_hopeful = |Setting { field, .. }: &Setting| {
            let key = form.key(field);
            book.iter().filter(|recipe| recipe.idle.contains(&key)).count() < MOST_IDLE_PROBES
                || book.iter().any(|recipe| recipe.used_fields().contains(&key))
        };
        names.into_iter().map(setting).filter(is_hopeful).take(MOST_FIELDS).collect()
    }
}
