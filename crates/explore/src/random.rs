//! The baseline: a monkey with the same eyes, hands and values as the other strategies, and no memory.

use sungari_model::{Action, Control, ControlKind};

use crate::explorer::{Explorer, Flow, accept};
use crate::page::{Field, Spot};

/// It starts afresh now and then, so that no dead end holds it.
const EPISODE: usize = 400;
const JUMPS: [u64; 3] = [60, 3600, 86_400];

impl Explorer<'_> {
    pub fn run_random(&mut self) -> Flow {
        let mut barren_episodes = 0;
        while barren_episodes < 3 || self.search.settings.uses_whole_budget {
            let breadth = self.search.ledger.lock().breadth();
            self.enter()?;
            self.search.ledger.lock().entry = self.stage.scenario().actions;
            // The ways by which the oracles confirm a finding start here.
            self.mark_waypoint(None, None, true);
            for _ in 0..EPISODE {
                self.act_at_random()?;
            }
            barren_episodes = if self.search.ledger.lock().breadth() > breadth { 0 } else { barren_episodes + 1 };
            self.hand_over(u64::MAX)?;
            self.restart()?;
        }
        Ok(())
    }

    pub fn act_at_random(&mut self) -> Flow {
        let page = self.page();
        let usable: Vec<&Control> =
            page.controls.iter().filter(|control| control.enabled && !self.avoids(control)).collect();
        let action = match (self.random.u8(..50), self.random.choice(usable)) {
            (0, _) => Action::SwitchAccount { account: self.random.usize(..self.accounts().len()) },
            (1, _) => Action::Jump { seconds: JUMPS[self.random.usize(..JUMPS.len())] },
            (_, None) => Action::Reload,
            (_, Some(control))
                if matches!(control.kind, ControlKind::Button | ControlKind::Link | ControlKind::Radio) =>
            {
                let prompt = Field::Prompt { position: 0, message: String::new() };
                let text = self.with_context(|context, random| context.any(&prompt, random));
                self.act(Action::Answer { accept: true, text: Some(text) })?;
                Action::Click { target: control.target.clone() }
            }
            (_, Some(control)) => {
                let field = Field::Input(Spot::new(control, &page));
                let text = self.with_context(|context, random| context.any(&field, random));
                return self.set(&field, &text).map(drop);
            }
        };
        self.act_screened(action, &mut accept).map(drop)
    }
}
