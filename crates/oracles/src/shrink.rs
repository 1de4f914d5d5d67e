//! Makes a finding's case smaller for as long as it still shows: episodes first, then actions, then typed values.

use std::ops::Range;

use sungari_model::{Action, Case, Finding};

use crate::confirm::rerun;
use crate::lab::{Lab, Outcome};
use crate::symptom::Key;

/// How many page actions one finding may cost.
const BUDGET: usize = 250;
const SIMPLE_TEXT: &str = "1";

/// None if nothing could be taken away.
pub fn shrink(lab: &mut Lab, finding: &Finding) -> Outcome<Option<Finding>> {
    let mut shrinker = Shrinker { lab, key: Key::of(finding), case: finding.case.clone() };
    shrinker.keep_tail()?;
    shrinker.drop_episodes()?;
    shrinker.drop_actions(|case| &mut case.scenario.actions, 0)?;
    shrinker.drop_actions(|case| &mut case.steps, 1)?;
    shrinker.simplify(|case| &mut case.scenario.actions)?;
    shrinker.simplify(|case| &mut case.steps)?;

    let Shrinker { lab, key, case } = shrinker;
    if case == finding.case {
        return Ok(None);
    }
    lab.screenshots = Some(Vec::new());
    rerun(lab, &key, &case)
}

struct Shrinker<'a, 'lab> {
    lab: &'a mut Lab<'lab>,
    key: Key,
    case: Case,
}

type Part = fn(&mut Case) -> &mut Vec<Action>;

impl Shrinker<'_, '_> {
    /// Each try at a long scenario is dear, and its last few actions are often enough.
    fn keep_tail(&mut self) -> Outcome<()> {
        for kept in [2, 4, 8] {
            let length = self.case.scenario.actions.len();
            if length > 3 * kept {
                self.try_without(|case| &mut case.scenario.actions, 0..length - kept)?;
            }
        }
        Ok(())
    }

    /// An episode runs from one load of the page to the next. The first try drops all but the last.
    fn drop_episodes(&mut self) -> Outcome<()> {
        let is_load = |action: &Action| matches!(action, Action::Open { .. } | Action::Reload);
        let loads = |case: &Case| -> Vec<usize> {
            case.scenario.actions.iter().enumerate().filter(|(_, it)| is_load(it)).map(|(index, _)| index).collect()
        };
        let mut count = loads(&self.case).len().saturating_sub(1);
        while count > 0 {
            let mut end = usize::MAX;
            loop {
                let loads = loads(&self.case);
                end = end.min(loads.len().saturating_sub(1));
                let Some(start) = end.checked_sub(count) else { break };
                self.try_without(|case| &mut case.scenario.actions, loads[start]..loads[end])?;
                end = start;
            }
            count /= 2;
        }
        Ok(())
    }

    /// Leaves the last `kept` actions alone.
    fn drop_actions(&mut self, part: Part, kept: usize) -> Outcome<()> {
        let mut size = part(&mut self.case).len().div_ceil(4);
        while size > 0 {
            let mut end = usize::MAX;
            loop {
                end = end.min(part(&mut self.case).len().saturating_sub(kept));
                if end == 0 {
                    break;
                }
                self.try_without(part, end.saturating_sub(size)..end)?;
                end = end.saturating_sub(size);
            }
            size /= 2;
        }
        Ok(())
    }

    fn simplify(&mut self, part: Part) -> Outcome<()> {
        for index in 0..part(&mut self.case).len() {
            let mut case = self.case.clone();
            if let Some(Action::Fill { text, .. }) = part(&mut case).get_mut(index)
                && text.len() > SIMPLE_TEXT.len()
            {
                SIMPLE_TEXT.clone_into(text);
                self.try_case(&case)?;
            }
        }
        Ok(())
    }

    fn try_without(&mut self, part: Part, range: Range<usize>) -> Outcome<()> {
        let mut case = self.case.clone();
        part(&mut case).drain(range);
        self.try_case(&case)
    }

    fn try_case(&mut self, case: &Case) -> Outcome<()> {
        if self.lab.actions < BUDGET
            && let Some(finding) = rerun(self.lab, &self.key, case)?
        {
            self.case = finding.case;
        }
        Ok(())
    }
}
