//! Follows the links that a page gives its user to hand on, such as an invitation with a code that only it knows.

use std::sync::Arc;

use sungari_model::Page;
use url::Url;

use crate::explorer::{Explorer, Flow, accept};
use crate::page::{Effort, Form, Spot, Step, from_path, route};

/// How often links of one kind are followed. Each state may make another.
const MOST_VISITS: usize = 3;

impl Explorer<'_> {
    /// Opens a link that is new as the next account, and uses what its page offers.
    pub(super) fn follow_shared_link(&mut self) -> Flow {
        let page = self.page();
        let mut atlas = self.search.atlas.lock();
        let is_due = |url: &Url| {
            let alike = atlas.shared_links.iter().filter(|known| kind(known) == kind(url));
            !atlas.shared_links.contains(url) && alike.count() < MOST_VISITS
        };
        let Some(url) = shared_links(&page).find(is_due) else { return Ok(()) };
        atlas.shared_links.insert(url.clone());
        drop(atlas);

        let way = vec![Step::Open(from_path(url.as_str()))];
        self.switch_account(self.accounts()[(self.stage.wallet().account + 1) % self.accounts().len()])?;
        self.visit(&way)?;
        self.drop_anchor();
        self.search.atlas.lock().add_view(way.clone(), self.stage.page());
        let known = self.search.book.lock().iter().last().map(|recipe| recipe.number);
        self.survey()?;
        self.visit(&way)?;

        // A button that was known before may send something else here.
        let (page, book) = (self.page(), self.search.book.lock());
        let forms = book.iter().filter_map(|recipe| {
            let trigger = Arc::new(Spot::new(recipe.form.trigger.find(&page).filter(|it| it.enabled)?, &page));
            let is_new = Some(recipe.number) > known;
            let fields =
                recipe.form.steps.iter().filter(
                    |step| matches!(step, Step::Set(field, _) if field.spot().is_some() && field.is_shown(&page)),
                );
            let form = Form { steps: way.iter().chain(fields).cloned().collect(), trigger };
            (is_new || !recipe.trace.succeeded()).then_some(form)
        });
        let forms: Vec<_> = forms.take(MOST_VISITS).collect();
        drop(book);
        forms.iter().try_for_each(|form| self.submit(form, Effort::Approving, &mut accept).map(drop))
    }
}

/// The app's own URLs that are written out in full or copied, and carry something.
fn shared_links(page: &Page) -> impl Iterator<Item = Url> {
    let origin = Url::parse(&page.url).map(|url| url.origin().ascii_serialization()).unwrap_or_default();
    let fields = page.controls.iter().filter(|control| control.kind.is_field()).map(|control| &control.value);
    let written = page
        .text
        .iter()
        .chain(fields)
        .chain([&page.copied])
        .filter_map(move |text| text[text.find(&origin)?..].split(' ').next());
    let urls = written.filter(|text| *text != page.url).filter_map(|text| Url::parse(text).ok());
    urls.filter(|url| url.query().or(url.fragment()).is_some() || url.path().len() > 16)
}

/// A link without the values in it.
fn kind(url: &Url) -> (String, Vec<String>) {
    let path = route(url.as_str()).split('?').next().unwrap_or_default().to_owned();
    (path, url.query_pairs().map(|(name, _)| name.into_owned()).collect())
}
