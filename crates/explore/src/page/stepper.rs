use sungari_model::{Action, Control, Page};

use super::{Spot, closeness};

/// How far above its start a stepper is taken. Each step is a click.
const MOST_STEPS: i64 = 24;

/// A number that only two buttons change, such as the count beside "Mint".
#[derive(Clone, Debug)]
pub struct Stepper {
    /// The button that adds.
    pub up: Spot,
    /// What it showed when first seen.
    pub start: i64,
}

impl Stepper {
    pub fn bounds(&self) -> (i64, i64) {
        (self.start, self.start + MOST_STEPS)
    }

    /// The clicks on a page that has just loaded.
    pub fn actions(&self, wanted: i64) -> Vec<Action> {
        let clicks = self.start..wanted.min(self.bounds().1);
        clicks.map(|_| Action::Click { target: self.up.control.target.clone() }).collect()
    }

    pub fn shown(&self, page: &Page) -> Option<i64> {
        self.up.find(page)?.value.parse().ok()
    }

    /// The button that leads towards `wanted`, if that is usable.
    pub fn towards<'a>(&self, wanted: i64, page: &'a Page) -> Option<&'a Control> {
        let (up, direction) = (self.up.find(page)?, (wanted - self.shown(page)?).signum());
        let is_it = |other: &&Control| i64::from(other.steps) == direction && closeness(other, up) + 1 >= up.path.len();
        page.controls.iter().find(is_it).filter(|button| button.enabled)
    }
}
