use sungari_model::{Control, Page};

use super::spot::family;
use super::{Spot, route};

/// How many options are picked at once, where several can be.
const COUNTS: [usize; 5] = [1, 2, 3, 4, 6];

/// A choice that is made by clicks: a custom select, radio buttons, a grid of cells, or buttons that set a mode.
/// Its text is the label of the option, and empty while none has been picked.
#[derive(Clone, Debug)]
pub struct Menu {
    pub options: Vec<Spot>,
    pub picking: Picking,
}

#[derive(Clone, Debug)]
pub enum Picking {
    /// The options are in a list that this control opens.
    FromList(Spot),
    /// The options are on the page, beside this button if there is one.
    One(Option<Spot>),
    /// Like `One`, but each click adds an option, which then looks like this. The menu's text is how many are picked.
    Many(Option<Spot>, Box<Control>),
}

impl Menu {
    pub fn opener(&self) -> Option<&Spot> {
        match &self.picking {
            Picking::FromList(opener) => Some(opener),
            Picking::One(_) | Picking::Many(..) => None,
        }
    }

    pub fn texts(&self) -> Vec<String> {
        match self.picking {
            Picking::Many(..) => {
                COUNTS.iter().filter(|&&count| count <= self.options.len()).map(usize::to_string).collect()
            }
            _ => (0..self.options.len()).map(|position| self.text_of(position)).collect(),
        }
    }

    pub fn text_of(&self, position: usize) -> String {
        let label = &self.options[position].control.label;
        let is_telling =
            !label.is_empty() && self.options.iter().filter(|option| option.control.label == *label).count() == 1;
        if is_telling { label.clone() } else { format!("option {}", position + 1) }
    }

    pub fn is_shown(&self, page: &Page) -> bool {
        match &self.picking {
            Picking::FromList(_) => self.find_opener(page).is_some(),
            Picking::One(anchor) | Picking::Many(anchor, _) => {
                let has_anchor = anchor
                    .as_ref()
                    .is_none_or(|anchor| page.controls.iter().any(|other| family(other) == family(&anchor.control)));
                has_anchor && route(&page.url) == route(&self.options[0].url) && self.find_option(0, page).is_some()
            }
        }
    }

    /// An option is found by its label or, as that may change when it is picked, by its place among the others.
    pub fn find_option<'a>(&self, position: usize, page: &'a Page) -> Option<&'a Control> {
        let own = &self.options[position].control;
        let is_peer = |other: &&Control| other.target.role == own.target.role && other.path.len() == own.path.len();
        let peers = || page.controls.iter().filter(is_peer);
        let labelled = peers().find(|other| other.label == self.text_of(position));
        let alike = || peers().filter(|other| other.target.within == own.target.within);
        labelled.or_else(|| alike().find(|other| other.path == own.path)).or_else(|| {
            let is_whole = self.opener().is_none() && alike().count() == self.options.len();
            alike().nth(position).filter(|_| is_whole)
        })
    }

    /// The opener often shows the current option, so its name is no help in finding it.
    pub fn find_opener<'a>(&self, page: &'a Page) -> Option<&'a Control> {
        let own = &self.opener()?.control;
        let is_alike = |other: &&Control| {
            (&other.target.role, &other.target.within, other.path.len())
                == (&own.target.role, &own.target.within, own.path.len())
        };
        let showing = || page.controls.iter().filter(is_alike).filter(|other| self.shown_by(other).is_some());
        showing()
            .find(|other| other.path == own.path)
            .or_else(|| page.control(&own.target))
            .or_else(|| showing().next())
    }

    /// The current text, where the page shows it.
    pub fn current(&self, page: &Page) -> Option<String> {
        match &self.picking {
            Picking::FromList(_) => self.shown_by(self.find_opener(page)?),
            Picking::One(_) => {
                let is_marked =
                    |&position: &usize| self.find_option(position, page).is_some_and(|option| option.value == "true");
                (0..self.options.len()).find(is_marked).map(|position| self.text_of(position))
            }
            Picking::Many(..) => {
                Some(self.picked(page).count()).filter(|&count| count > 0).map(|count| count.to_string())
            }
        }
    }

    /// The options that are picked, where several can be.
    pub fn picked<'a>(&self, page: &'a Page) -> impl Iterator<Item = &'a Control> {
        let is_marked = |option: &&Control| matches!(&self.picking, Picking::Many(_, mark) if (&option.look, &option.value) == (&mark.look, &mark.value));
        (0..self.options.len()).filter_map(|position| self.find_option(position, page)).filter(is_marked)
    }

    fn shown_by(&self, opener: &Control) -> Option<String> {
        let shown: Vec<_> = words(if opener.value.is_empty() { &opener.label } else { &opener.value }).collect();
        let shared = |option: &Spot| words(&option.control.label).filter(|word| shown.contains(word)).count();
        let (position, best) = self.options.iter().map(shared).enumerate().max_by_key(|&(_, count)| count)?;
        let is_unique = self.options.iter().filter(|option| shared(option) == best).count() == 1;
        (is_unique && best > 0).then(|| self.text_of(position))
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}
