//! Which of a list's rows a way leads through.

use sungari_model::{Control, ControlKind, Page};

use super::Spot;
use super::spot::is_row_name;
use crate::explorer::Explorer;

/// Which row to take where a way leads through a list.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Ids and addresses, in lower case, that the right row may show in its link or its label.
    pub wanted: Vec<String>,
    /// What was wanted at the last click, which may have opened a row's dialog.
    pub clicked_for: Vec<String>,
    /// Whether to take any row if none shows them, and not the one that was seen.
    pub is_roaming: bool,
}

impl Rows {
    /// The positions of a control's usable kin: first those that show what is wanted, then those where a list that
    /// counts from 0 or from 1, in either direction, would have it.
    pub fn by_likelihood(&self, spot: &Spot, page: &Page) -> Vec<usize> {
        let kin: Vec<_> = spot.kin(page).collect();
        let rank = |&row: &usize| {
            let is_shown = self.shown_in(&kin[row].label) || self.shown_in(&kin[row].value);
            let ids = [row, row + 1, kin.len() - 1 - row, kin.len() - row].map(|id| id.to_string());
            let by_id = self.wanted.iter().flat_map(|wanted| ids.iter().position(|id| id == wanted));
            // A row that has just been made is the last or the first.
            (!is_shown, by_id.min().unwrap_or(ids.len()), row.min(kin.len() - 1 - row))
        };
        let mut rows: Vec<_> = (0..kin.len()).filter(|&row| kin[row].enabled).collect();
        rows.sort_by_cached_key(rank);
        rows
    }

    pub fn shown_in(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        // The host and port of a URL are no ids.
        let text =
            text.split_once("://").map_or(text.as_str(), |(_, rest)| rest.trim_start_matches(|letter| letter != '/'));
        text.split(|letter: char| !letter.is_alphanumeric()).any(|word| self.wanted.iter().any(|wanted| wanted == word))
    }
}

impl Explorer<'_> {
    pub(super) fn choose_row<'a>(&mut self, spot: &Spot, page: &'a Page) -> Option<&'a Control> {
        let own = spot.find(page)?;
        let kin: Vec<_> = spot.kin(page).filter(|control| control.enabled).collect();
        // Alike cells and mode switches are told apart only by their place.
        let is_list = own.target.role != "generic" || is_row_name(own);
        if spot.row.is_some() || kin.is_empty() || !is_list {
            return Some(own);
        }
        let wanted =
            kin.iter().copied().find(|control| control.kind == ControlKind::Link && self.rows.shown_in(&control.value));
        wanted.or_else(|| match own.enabled {
            _ if self.rows.is_roaming => self.random.choice(kin),
            true => Some(own),
            false
                if self.in_hand.as_ref().is_some_and(|form| form.fields().next().is_some())
                    && kin.len() == 1
                    && own.group.is_some() =>
            {
                Some(own)
            }
            false => kin.first().copied(),
        })
    }
}
