use std::collections::BTreeMap;
use std::sync::Arc;

use sungari_model::{Action, Page};

use super::{Field, Spot, closeness};

/// The steps from a loaded page to a control, and that control.
#[derive(Clone, Debug)]
pub struct Form {
    pub steps: Vec<Step>,
    pub trigger: Arc<Spot>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Open(String),
    /// Switches to this account. Of two on a way, the first signs what the second submits.
    Account(usize),
    Click(Arc<Spot>),
    /// Clicks this if the next control is disabled, as "Sign" or "Get a quote" must come before "Submit".
    Enable(Arc<Spot>),
    Set(Arc<Field>, String),
}

impl Form {
    pub fn fields(&self) -> impl Iterator<Item = (&Arc<Field>, &str)> {
        self.steps.iter().filter_map(|step| match step {
            Step::Set(field, text) => Some((field, text.as_str())),
            _ => None,
        })
    }

    /// The clicks, each with its position. The trigger's comes after the steps.
    pub fn clicks(&self) -> impl DoubleEndedIterator<Item = (usize, &Arc<Spot>)> {
        let among_steps = self.steps.iter().enumerate().filter_map(|(position, step)| match step {
            Step::Click(spot) => Some((position, spot)),
            _ => None,
        });
        among_steps.chain([(self.steps.len(), &self.trigger)])
    }

    /// Names a field within this form. The field of a repeated row has one name in all rows.
    pub fn key(&self, field: &Field) -> String {
        let index = field.spot().map_or(0, |spot| spot.control.target.index);
        let is_the_rows = index == self.trigger.control.target.index && self.is_sole(field);
        format!("{}\n{}", field.family(), if is_the_rows { 0 } else { index })
    }

    /// The same form, signed by one account and submitted by another, if it hands a signature on.
    pub fn signed_by(&self, signer: usize, sender: usize) -> Self {
        let mut form = self.clone();
        let accounts = form
            .steps
            .iter_mut()
            .filter_map(|step| if let Step::Account(account) = step { Some(account) } else { None });
        accounts.zip([signer, sender]).for_each(|(old, new)| *old = new);
        form
    }

    /// Whether the form has no field of this one's family in another row.
    fn is_sole(&self, field: &Field) -> bool {
        let Some(own) = field.control() else { return true };
        !self
            .fields()
            .filter_map(|(other, _)| other.control())
            .any(|other| other.target.is_sibling_of(&own.target) && other.target != own.target)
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

    /// Adds a field that the form lacks, after its other fields.
    pub fn add(&mut self, field: Arc<Field>, text: String) {
        if !self.fields().any(|(known, _)| self.key(known) == self.key(&field)) {
            let position = self.steps.len() - usize::from(matches!(self.steps.last(), Some(Step::Enable(_))));
            self.steps.insert(position, Step::Set(field, text));
        }
    }

    /// The same form, with the click at `position` moved to this row among its kin on `page`.
    pub fn in_row(&self, position: usize, row: usize, page: &Page) -> Self {
        let mut form = self.clone();
        let Some((_, old)) = self.clicks().find(|&(at, _)| at == position) else { return form };
        let Some(control) = old.kin(page).nth(row) else { return form };
        let spot = Arc::new(Spot { control: control.clone(), row: Some(row), ..Spot::clone(old) });
        match form.steps.get_mut(position) {
            Some(step) => *step = Step::Click(spot),
            None => form.trigger = spot,
        }
        // The row's own fields move along.
        for step in &mut form.steps[..position] {
            if let Step::Set(field, _) = step
                && let Field::Input(own) = &**field
                && own.control.target.index == old.control.target.index
                && self.is_sole(field)
                && let Some(moved) = own.kin(page).max_by_key(|other| closeness(other, control))
            {
                *field = Arc::new(Field::Input(Spot { control: moved.clone(), ..own.clone() }));
            }
        }
        form
    }

    /// What a person would do from a loaded page.
    pub fn actions(&self) -> Vec<Action> {
        let is_query = |step: &&Step| matches!(step, Step::Set(field, _) if matches!(**field, Field::Query { .. }));
        let (queries, others): (Vec<_>, Vec<_>) = self.steps.iter().partition(is_query);
        let mut actions: Vec<_> = queries.into_iter().chain(others).flat_map(Step::actions).collect();
        actions.extend(self.answers());
        actions.push(self.trigger_action(self.trigger.control.target.clone()));
        actions
    }

    /// The answers to the dialogs that the trigger opens.
    pub fn answers(&self) -> Vec<Action> {
        let mut answers = Vec::new();
        for (field, text) in self.fields() {
            if let Field::Prompt { position, .. } = **field {
                answers.resize(answers.len().max(position + 1), Action::Answer { accept: true, text: None });
                answers[position] = Action::Answer { accept: true, text: Some(text.to_owned()) };
            }
        }
        answers
    }

    /// A field with no button beside it is sent with the Enter key.
    pub fn trigger_action(&self, target: sungari_model::Target) -> Action {
        if self.trigger.control.kind.is_field() {
            Action::Press { target: Some(target), key: "Enter".into() }
        } else {
            Action::Click { target }
        }
    }
}

impl Step {
    pub fn spot(&self) -> Option<&Spot> {
        match self {
            Self::Open(_) | Self::Account(_) | Self::Enable(_) => None,
            Self::Click(spot) => Some(spot),
            Self::Set(field, _) => field.spot(),
        }
    }

    fn actions(&self) -> Vec<Action> {
        match self {
            Self::Open(url) => vec![Action::Open { url: url.clone() }],
            Self::Account(account) => vec![Action::SwitchAccount { account: *account }],
            Self::Click(spot) | Self::Enable(spot) => vec![Action::Click { target: spot.control.target.clone() }],
            Self::Set(field, text) => field.actions(text),
        }
    }
}
