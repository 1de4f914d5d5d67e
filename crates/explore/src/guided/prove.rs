//! Plays a plan in the browser. The wallet lets a transaction through only if the rest of the plan still works after
//! it, so a wrong row or an unlucky quote costs a click and not a reload.

use std::sync::Arc;

use sungari_chain::State;
use sungari_model::{Action, Call, Fate};
use sungari_planner::{Datum, Lab, Move, Plan, is_approval};

use super::Guide;
use crate::explorer::{Explorer, Flow};
use crate::page::{Effort, Form, Spot, Step, Submission};
use crate::recipes::Source;

const MOST_ROWS: usize = 12;

/// How one try at a move went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Try {
    Done,
    /// The page sent or tried a call that does not serve the plan.
    Astray,
    /// The page made no call.
    Refused,
}

impl Explorer<'_> {
    pub(super) fn prove(&mut self, guide: &mut Guide, plan: &Plan) -> Flow<bool> {
        if self.here != plan.root || self.adapt(guide, &plan.moves, plan).is_none() {
            self.go_to(plan.root)?;
        }
        let mut moves = plan.moves.clone();
        let mut may_retry = true;
        while !self.is_covered_by_browser(plan) && !moves.is_empty() {
            let Some(adapted) = self.adapt(guide, &moves, plan) else { return Ok(false) };
            moves = adapted;
            self.set_scene(&mut moves[0])?;
            let Some(recipe) = moves[0].template.recipe else { return self.hunt(guide, &moves[0]) };
            let start = self.stage.time();
            if self.play(guide, recipe, &moves, plan)? {
                moves.remove(0);
                self.notice_only();
                continue;
            }
            // The clicks may have taken the time past a narrow window, which the next try finds again.
            let is_late =
                self.stage.time() > start && self.adapt(guide, &moves, plan).is_some_and(|again| again[0].delay > 0);
            if !(is_late && std::mem::take(&mut may_retry)) {
                break;
            }
        }
        Ok(self.is_covered_by_browser(plan))
    }

    fn is_covered_by_browser(&self, plan: &Plan) -> bool {
        self.search.ledger.lock().coverage.has(plan.target)
    }

    fn adapt(&mut self, guide: &mut Guide, moves: &[Move], plan: &Plan) -> Option<Vec<Move>> {
        let mut lab = Lab::new(&mut guide.simulator, guide.planner.world(), &mut self.random);
        let base = Arc::new(lab.enter(&self.stage.state(), self.stage.time()));
        lab.adapt(&base, moves, plan)
    }

    fn set_scene(&mut self, next: &mut Move) -> Flow {
        if next.template.sender.is_none() {
            self.switch_account(next.sender)?;
        }
        if next.blocks > 0 {
            self.act(Action::Mine { blocks: std::mem::take(&mut next.blocks) })?;
        }
        if next.delay > 0 {
            // The planner allows a few seconds for the clicks, and these must not be early.
            self.act(Action::Jump { seconds: std::mem::take(&mut next.delay) + sungari_planner::GAP })?;
        }
        Ok(())
    }

    /// Looks for a control that calls the move's function, now that the call would succeed.
    fn hunt(&mut self, guide: &mut Guide, wanted: &Move) -> Flow<bool> {
        let function = &wanted.template.function;
        let is_found = |explorer: &Self| {
            explorer.search.book.lock().iter().any(|recipe| {
                recipe.function == *function && (recipe.family.is_some() || recipe.samples[0].call.to == wanted.to)
            })
        };
        let is_later = self.stage.time() > self.waypoint(self.here).time + 600;
        if guide.swept.insert((self.here, self.stage.wallet().account)) || is_later {
            self.act(Action::Wait { milliseconds: 4500 })?;
            self.sweep(false, is_found)?;
            if !is_found(self) && self.has_silent_controls() {
                self.sweep(true, is_found)?;
            }
        }
        Ok(is_found(self))
    }

    /// Makes the first of the moves, and returns whether that worked.
    fn play(&mut self, guide: &mut Guide, recipe: usize, moves: &[Move], plan: &Plan) -> Flow<bool> {
        let planned = &moves[0];
        let form = self.likeliest_form(recipe, planned);
        let mut outcome = self.try_move(guide, &form, moves, plan, Effort::Approving)?;
        if outcome != Try::Done {
            for token in self.missing_approvals(guide, planned) {
                if self.approve(token)? {
                    outcome = self.try_move(guide, &form, moves, plan, Effort::Approving)?;
                }
            }
        }
        // A page that refuses what would fail anyway is doing its job, and needs no second chance.
        let should_succeed = moves.len() > 1 || plan.succeeds;
        if outcome == Try::Refused && should_succeed {
            outcome = self.try_move(guide, &form, moves, plan, Effort::Full)?;
        }
        if outcome == Try::Done {
            return Ok(true);
        }
        let rows = self.other_rows(&form, planned)?;
        let settings = if outcome == Try::Astray { self.other_settings(recipe, &form) } else { Vec::new() };
        let is_alone = rows.is_empty() && settings.is_empty();
        for other in rows.into_iter().chain(settings) {
            if self.try_move(guide, &other, moves, plan, Effort::Approving)? == Try::Done {
                return Ok(true);
            }
        }
        let is_hoped_for = planned
            .template
            .knobs
            .iter()
            .zip(&planned.values)
            .any(|(knob, value)| knob.is_supplied && !knob.seen.contains(value));
        // The page may hold a mode or a draft that an earlier form left.
        if outcome == Try::Astray && is_alone && should_succeed && !is_hoped_for {
            self.open("")?;
            if self.try_move(guide, &form, moves, plan, Effort::Approving)? == Try::Done {
                return Ok(true);
            }
        }
        let mut book = self.search.book.lock();
        match outcome {
            Try::Refused if should_succeed => book[recipe].note_refusal(&form),
            Try::Astray if is_hoped_for && is_alone => book[recipe].disappointments += 1,
            _ => {}
        }
        book.compile(recipe, &self.search.origin);
        Ok(false)
    }

    fn try_move(&mut self, guide: &mut Guide, form: &Form, moves: &[Move], plan: &Plan, effort: Effort) -> Flow<Try> {
        let mut random = self.random.fork();
        let mut lab = Lab::new(&mut guide.simulator, guide.planner.world(), &mut random);
        let mut is_made = false;
        let mut screen = |call: &Call, state: &State, time: u64| {
            let is_planned = !is_made && call.selector() == moves[0].template.function.selector;
            let rest = if is_planned || is_made { &moves[1..] } else { moves };
            let (trace, after) = lab.preview(state, call, time);
            let serves = match rest {
                [] => is_made || trace.branches.iter().any(|branch| branch.edge() == plan.target),
                _ if !is_planned && is_approval(call.selector()) => true,
                _ => {
                    let base = Arc::new(lab.enter(&after, time));
                    trace.succeeded() && lab.adapt(&base, rest, plan).is_some()
                }
            };
            is_made |= serves && is_planned;
            if serves { Fate::Mined } else { Fate::Rejected }
        };
        let submission = self.submit(form, effort, &mut screen)?;
        // A page with a wallet of its own does not ask.
        let is_sent_unasked = moves[0].template.sender.is_some() && !submission.recipes().is_empty();
        Ok(match submission {
            _ if is_made || is_sent_unasked || self.is_covered_by_browser(plan) => Try::Done,
            Submission::Clicked { recipes, .. } if !recipes.is_empty() => Try::Astray,
            _ => Try::Refused,
        })
    }

    /// The tokens whose approval is all that keeps the move from succeeding.
    fn missing_approvals(&mut self, guide: &mut Guide, planned: &Move) -> Vec<alloy_primitives::Address> {
        let (state, time) = (self.stage.state(), self.stage.time());
        let mut lab = Lab::new(&mut guide.simulator, guide.planner.world(), &mut self.random);
        if lab.preview(&state, &planned.call(time), time).0.succeeded() {
            return Vec::new();
        }
        let base = Arc::new(lab.enter(&state, time));
        let mut tokens = lab.tokens_spent(&base, planned);
        tokens.dedup();
        tokens
    }

    /// The move's form, in the row that has given its supplied values before.
    fn likeliest_form(&self, recipe: usize, planned: &Move) -> Form {
        let book = self.search.book.lock();
        let (recipe, form) = (&book[recipe], book[recipe].form_for(planned));
        let supplied: Vec<_> =
            (0..recipe.sources.len()).filter(|&leaf| matches!(recipe.sources[leaf], Source::Supplied(_))).collect();
        let agrees = |sample: &&crate::recipes::Sample| {
            sample.call.to == planned.to && supplied.iter().all(|&leaf| sample.data[leaf] == planned.leaf(leaf, 0))
        };
        let page = self.stage.page();
        let row = recipe
            .samples
            .iter()
            .rfind(agrees)
            .and_then(|sample| form.trigger.kin(page).find(|control| control.target.index == sample.row));
        row.map_or(form.clone(), |control| form.in_row(form.steps.len(), Spot::new(control, page)))
    }

    /// The same form in the other rows of each list on its way. Rows that show a wanted value come first.
    fn other_rows(&mut self, form: &Form, planned: &Move) -> Flow<Vec<Form>> {
        let supplied = planned.template.knobs.iter().zip(&planned.values).filter(|(knob, _)| knob.is_supplied);
        let mut wanted: Vec<String> = supplied.map(|(_, value): (_, &Datum)| value.word().to_string()).collect();
        if planned.template.family.is_some() {
            wanted.extend(planned.to.map(|to| to.to_string().to_lowercase()));
        }
        let clicks =
            form.steps.iter().enumerate().filter_map(|(position, step)| {
                if let Step::Click(spot) = step { Some((position, spot)) } else { None }
            });
        let mut forms = Vec::new();
        for (position, spot) in clicks.chain([(form.steps.len(), &form.trigger)]).rev().filter(|_| !wanted.is_empty()) {
            self.visit(&form.steps[..position], Some(spot))?;
            let page = self.page();
            let own = spot.find(&page).map(|control| &control.target);
            let mut rows: Vec<_> =
                spot.kin(&page).filter(|control| control.enabled && Some(&control.target) != own).collect();
            let shows = |text: &str| {
                text.to_lowercase()
                    .split(|letter: char| !letter.is_alphanumeric())
                    .any(|word| wanted.iter().any(|value| value == word))
            };
            rows.sort_by_key(|control| !shows(&control.label) && !shows(&control.value));
            forms.extend(
                rows.into_iter().take(MOST_ROWS).map(|control| form.in_row(position, Spot::new(control, &page))),
            );
        }
        Ok(forms)
    }

    /// The form with each field that only bears on what the page supplies at its extremes, such as no slippage at all.
    fn other_settings(&self, recipe: usize, form: &Form) -> Vec<Form> {
        let book = self.search.book.lock();
        let (sources, slots) = (&book[recipe].sources, book[recipe].slots());
        let is_supplied = |source: &&Source| matches!(source, Source::Supplied(_));
        let exact: Vec<_> = sources.iter().filter(|source| !is_supplied(source)).flat_map(Source::fields).collect();
        let loose = sources.iter().filter(is_supplied).flat_map(Source::fields).filter(|field| !exact.contains(field));
        let mut forms = Vec::new();
        for slot in loose.map(|field| &slots[field]) {
            let (least, most) = slot.field.bounds();
            let extremes = [least.unwrap_or_default(), most.unwrap_or(crate::page::number::whole(50))]
                .map(|value| slot.field.text(value));
            let texts = if slot.field.is_discrete() { slot.field.options() } else { extremes.into() };
            forms.extend(texts.iter().take(4).map(|text| form.with(&slot.key, text)));
        }
        forms
    }
}
