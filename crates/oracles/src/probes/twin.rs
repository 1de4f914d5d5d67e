use std::sync::Arc;

use sungari_model::{Action, Execution, Page};
use sungari_stage::Checkpoint;

use super::SHORT_WAIT;
use crate::calls;
use crate::lab::{Lab, Outcome, wait};
use crate::text::{self, Lines};

/// One run of the steps, from the trigger on.
#[derive(Clone)]
pub struct Twin {
    /// The page just before the trigger.
    pub before: Arc<Page>,
    pub after: Arc<Page>,
    /// The lines that came and lasted.
    pub said: Lines,
    pub executions: Vec<Execution>,
    /// From a fresh start.
    pub history: Vec<Action>,
}

impl Twin {
    /// `name` is for the screenshot.
    pub fn play(lab: &mut Lab, base: &Checkpoint, lead: &[Action], trigger: &[Action], name: &str) -> Outcome<Self> {
        lab.restore(base)?;
        Self::play_here(lab, lead, trigger, name)
    }

    pub fn play_here(lab: &mut Lab, lead: &[Action], trigger: &[Action], name: &str) -> Outcome<Self> {
        let before = lab.play(lead)?.page;
        let mut twin =
            Self { after: before.clone(), before, said: Lines::new(), executions: Vec::new(), history: Vec::new() };
        twin.go_on(lab, trigger)?;
        lab.photograph(name);
        twin.go_on(lab, &[wait(SHORT_WAIT)])?;
        Ok(twin)
    }

    pub fn go_on(&mut self, lab: &mut Lab, actions: &[Action]) -> Outcome<()> {
        for action in actions {
            let observation = lab.act(action)?;
            self.said.extend(text::lasting(&observation));
            self.executions.extend(observation.executions);
        }
        (self.after, self.history) = (lab.page(), lab.history());
        Ok(())
    }

    pub fn mined(&self) -> usize {
        self.executions.iter().filter(|execution| calls::is_mined(execution)).count()
    }

    /// What it said, masked, that was not on the page before.
    pub fn news(&self) -> Lines {
        &text::masked(&self.said) - &text::masked(&self.before.text)
    }

    /// A line that it said, given in its masked form.
    pub fn unmask(&self, masked: &str) -> String {
        self.said.iter().find(|line| text::mask(line) == masked).map_or(masked, String::as_str).to_owned()
    }
}
