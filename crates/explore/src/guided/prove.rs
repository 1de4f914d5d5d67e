//! Plays a plan in the browser. The wallet lets a transaction through only if the rest of the plan still works after
//! it, so a wrong row or an unlucky quote costs a click and not a reload.

use std::collections::BTreeSet;
use std::sync::Arc;

use sungari_chain::State;
use sungari_model::{Action, Call, Fate};
use sungari_planner::{Domain, Lab, Move, Plan, Target, is_approval};

use super::Guide;
use crate::explorer::{Explorer, Flow};
use crate::page::{AWAIT_POLL, Effort, Form, Submission};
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
        if self.is_displaced || self.here != plan.root || self.adapt(guide, &plan.moves, plan).is_none() {
            self.go_to(plan.root)?;
        }
        let mut moves = plan.moves.clone();
        for old in BTreeSet::from_iter(plan.moves.iter().filter_map(|planned| planned.to)) {
            if let Some(new) = self.replace_forgotten(old)? {
                moves.iter_mut().filter(|planned| planned.to == Some(old)).for_each(|planned| planned.to = Some(new));
            }
        }
        let mut may_retry = true;
        while !self.is_covered_by_browser(plan) && !moves.is_empty() {
            let Some(adapted) = self.adapt(guide, &moves, plan) else { return Ok(false) };
            moves = adapted;
            self.set_scene(&mut moves[0])?;
            self.rows.wanted = row_marks(&moves[0]);
            let Some(recipe) = moves[0].template.recipe else { return self.hunt(guide, &moves[0]) };
            let start = self.stage.time();
            if self.play(guide, recipe, &moves, plan)? {
                guide.planner.trust(recipe);
                moves.remove(0);
                self.rows.wanted.clear();
                self.notice();
                continue;
            }
            guide.culprit = Some(recipe).filter(|_| moves.len() > 1 || plan.succeeds);
            // The clicks may have taken the time past a narrow window, which the next try finds again.
            let is_late =
                self.stage.time() > start && self.adapt(guide, &moves, plan).is_some_and(|again| again[0].delay > 0);
            if !(is_late && std::mem::take(&mut may_retry)) {
                break;
            }
        }
        // The wallet lets the last move through only if it breaks the invariant.
        Ok(self.is_covered_by_browser(plan) || (moves.is_empty() && matches!(plan.target, Target::Invariant(_))))
    }

    fn is_covered_by_browser(&self, plan: &Plan) -> bool {
        plan.target.is_covered(&self.search.ledger.lock().explored)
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

    /// Makes the first of the moves, and returns whether that worked.
    fn play(&mut self, guide: &mut Guide, recipe: usize, moves: &[Move], plan: &Plan) -> Flow<bool> {
        let planned = &moves[0];
        let index = |address| self.accounts().iter().position(|&account| account == address).unwrap_or_default();
        let form = self.search.book.lock()[recipe]
            .form_for(planned)
            .signed_by(index(planned.signer.unwrap_or(planned.sender)), index(planned.sender));
        self.is_signature_fresh = false;
        let mut outcome = self.try_move(guide, &form, moves, plan, Effort::Approving)?;
        if outcome != Try::Done {
            for token in self.missing_approvals(guide, planned) {
                if self.approve(token)? {
                    outcome = self.try_move(guide, &form, moves, plan, Effort::Approving)?;
                }
            }
        }
        // A page that refuses what would fail anyway is doing its job, and needs no second chance, unless the
        // failure is a panic.
        let should_succeed = moves.len() > 1 || plan.succeeds;
        let deserves_effort = should_succeed || (plan.is_fault() && !plan.is_far_fetched);
        if outcome == Try::Done || (!deserves_effort && (outcome == Try::Refused || plan.is_far_fetched)) {
            return Ok(outcome == Try::Done);
        }
        if outcome == Try::Refused {
            self.act(AWAIT_POLL)?;
            outcome = self.try_move(guide, &form, moves, plan, Effort::Approving)?;
        }
        let mut others = if outcome == Try::Done { return Ok(true) } else { self.other_rows(&form)? };
        if outcome == Try::Astray {
            others.extend(self.other_settings(recipe, &form));
        } else {
            others.splice(..0, self.search.book.lock()[recipe].in_known_order(&form));
        }
        for other in &others {
            if self.try_move(guide, other, moves, plan, Effort::Approving)? == Try::Done {
                return Ok(true);
            }
        }
        let mut knobs = planned.template.knobs.iter().zip(&planned.values);
        let is_hoped_for = knobs.any(|(knob, value)| knob.is_supplied && !knob.seen.contains(value));
        // The page may hold a mode or a draft that an earlier form left.
        if deserves_effort && (outcome == Try::Refused || (others.is_empty() && !is_hoped_for)) {
            self.open("")?;
            if self.try_move(guide, &form, moves, plan, Effort::Approving)? == Try::Done {
                return Ok(true);
            }
        }
        let reached_trigger = form.trigger.find(self.stage.page()).is_some();
        self.revise(recipe, |recipe| match outcome {
            Try::Refused if reached_trigger && should_succeed => recipe.note_refusal(&form),
            Try::Astray if is_hoped_for => recipe.disappointments += 1,
            _ => {}
        });
        if !Arc::ptr_eq(self.search.book.lock()[recipe].template(), &planned.template) {
            guide.planner.forgive(recipe);
        }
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
                [] => is_made || lab.meets(plan.target, &trace, &after, time),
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

    /// The same form in the other rows of each list on its way.
    fn other_rows(&mut self, form: &Form) -> Flow<Vec<Form>> {
        let mut forms = Vec::new();
        let taken =
            self.in_hand.clone().filter(|taken| taken.steps.len() == form.steps.len()).unwrap_or_else(|| form.clone());
        for (position, spot) in taken
            .clicks()
            .rev()
            .filter(|(_, spot)| spot.may_be_row() && !self.rows.wanted.is_empty())
            .collect::<Vec<_>>()
        {
            if !self.approach(&Form { steps: taken.steps[..position].to_vec(), trigger: spot.clone() })? {
                continue;
            }
            let page = self.page();
            let mut rows = self.rows.by_likelihood(spot, &page);
            rows.retain(|&row| spot.kin(&page).nth(row) != spot.find(&page));
            forms.extend(rows.into_iter().take(MOST_ROWS).map(|row| taken.in_row(position, row, &page)));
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

/// What the right row may show: the contract, if it is one of many, and the small numbers that the page supplies.
fn row_marks(planned: &Move) -> Vec<String> {
    let template = &planned.template;
    let supplied =
        template.knobs.iter().zip(&planned.values).filter(|(knob, _)| knob.is_supplied || template.recipe.is_none());
    let mut marks: Vec<_> = supplied
        .filter_map(|(knob, value)| match knob.domain {
            Domain::Address => Some(format!("{:#042x}", value.word())),
            _ => (value.word().bit_len() <= 32).then(|| value.word().to_string()),
        })
        .collect();
    // Of a function's numbers, the first is the likeliest to name the row.
    marks.truncate(if template.recipe.is_none() { 1 } else { marks.len() });
    marks.extend(planned.to.filter(|_| template.family.is_some()).map(|to| format!("{to:#x}")));
    marks
}
