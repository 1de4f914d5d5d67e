//! Plan on the chain, prove in the browser.

mod approvals;
mod hunt;
mod links;
mod opening;
mod prove;

use std::collections::BTreeSet;

use sungari_chain::Simulator;
use sungari_model::Action;
use sungari_planner::{Move, Planner, Root};

use crate::explorer::{Explorer, Flow, accept};
use crate::page::Effort;

/// The planner's calls after a proof that got somewhere, after one that did not, and before it is taken to have nothing.
const SHORT_SEARCH: u64 = 2500;
const MIDDLE_SEARCH: u64 = 10_000;
const LONG_SEARCH: u64 = 40_000;
/// What a worker spends for itself, in clicks, before the oracles get as much as it does.
const HEAD_START: u64 = 500;
/// What the oracles get each time that there is no plan. It grows while the search covers nothing new, and so does
/// the planner's long search.
const CRITIC_TURN: u64 = 200;
const LONGEST_CRITIC_TURN: u64 = 1000;
/// A run without a limit ends after this many rounds in a row that covered nothing new.
const BARREN_ROUNDS: usize = 25;
/// A careful page refuses nearly every call that would revert, and there are hundreds. So each time that it has
/// refused this many with no progress between them, the worker does as it would with no plan.
const REFUSALS: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// A plan led to a new state.
    Advanced,
    /// The page would not send a call that reverts.
    Refused,
    /// Any other plan, which led nowhere new.
    Missed,
    /// There was no plan.
    Idle,
}

/// One worker's planner, and its place in what all workers have learnt.
pub struct Guide {
    planner: Planner,
    simulator: Simulator,
    /// The waypoints that have been swept, each with the account.
    swept: BTreeSet<(usize, usize)>,
    /// The names of the functions whose controls it has looked for.
    hunted: BTreeSet<String>,
    /// The recipes that this worker has played as it found them.
    played: BTreeSet<usize>,
    /// The recipe at which the last proof failed.
    culprit: Option<usize>,
    /// How many of the ways that end in a signature it has followed up.
    relayed: usize,
}

impl Explorer<'_> {
    pub fn run_guided(&mut self) -> Flow {
        let search = self.search;
        let planner =
            Planner::new(search.catalog.clone(), search.proofs.clone(), self.accounts().to_vec(), self.random.u64(..));
        let mut guide = Guide {
            planner,
            simulator: Simulator::new(&search.origin),
            swept: BTreeSet::new(),
            hunted: BTreeSet::new(),
            played: BTreeSet::new(),
            culprit: None,
            relayed: 0,
        };
        self.offer_words(&mut guide);
        self.begin_or_join()?;
        self.share_recalled();
        guide.swept.insert((0, 0));
        if self.worker == 0 {
            self.play_opening(&mut guide)?;
        }
        let (mut barren, mut refusals, mut calls, mut turn) = (0, 0, SHORT_SEARCH, CRITIC_TURN);
        while barren < BARREN_ROUNDS || search.settings.uses_whole_budget {
            let edges = search.ledger.lock().explored.edges.len();
            let round = self.plan_and_prove(&mut guide, calls)?;
            self.hand_over(self.meter.owed(HEAD_START))?;
            refusals = match round {
                Round::Advanced => 0,
                _ => refusals + usize::from(round == Round::Refused),
            };
            calls = match round {
                Round::Advanced => SHORT_SEARCH,
                Round::Missed => MIDDLE_SEARCH,
                Round::Refused if self.meter.spent() < HEAD_START || !refusals.is_multiple_of(REFUSALS) => {
                    MIDDLE_SEARCH
                }
                Round::Idle if calls < LONG_SEARCH => LONG_SEARCH,
                Round::Refused | Round::Idle => {
                    barren += usize::from(!self.hand_over(turn)? && round == Round::Idle);
                    turn = LONGEST_CRITIC_TURN.min(turn + CRITIC_TURN);
                    self.wander(&mut guide)?;
                    LONG_SEARCH * turn / CRITIC_TURN
                }
            };
            if search.ledger.lock().explored.edges.len() > edges {
                (barren, turn) = (0, CRITIC_TURN);
            }
        }
        Ok(())
    }

    fn plan_and_prove(&mut self, guide: &mut Guide, calls: u64) -> Flow<Round> {
        self.inform(guide);
        // In slices, so that slow contracts cannot hold the run past its time.
        for _ in 0..calls.div_ceil(500) {
            self.check_budget()?;
            guide.planner.search(&mut guide.simulator, 500);
        }
        let coverage = self.search.ledger.lock().explored.clone();
        let plan = guide.planner.next_plan(&mut guide.simulator, &coverage, self.here);
        let waiting = guide
            .planner
            .planned_edges()
            .chain(plan.iter().filter(|plan| !plan.is_lead).filter_map(|plan| plan.target.edge()));
        self.search.ledger.lock().planned.insert(self.worker, waiting.collect());
        let Some(plan) = plan else { return Ok(Round::Idle) };
        self.log(|| {
            let purpose = match plan.succeeds {
                _ if plan.is_lead => "to find a control",
                true => "to succeed",
                false => "to revert",
            };
            let moves: Vec<_> = plan.moves.iter().map(Move::to_string).collect();
            format!("plan from waypoint {}, {purpose}: {}", plan.root, moves.join("; "))
        });
        let is_proved = self.prove(guide, &plan)?;
        self.log(|| format!("the plan {}", if is_proved { "held" } else { "failed" }));
        guide.planner.report(&plan, is_proved, guide.culprit.take());
        self.rows.wanted.clear();
        self.suggested.clear();
        self.follow_shared_link()?;
        self.survey()?;
        self.play_discoveries(guide)?;
        Ok(match (is_proved, plan.succeeds) {
            (true, true) => Round::Advanced,
            (false, false) => Round::Refused,
            _ => Round::Missed,
        })
    }

    /// Hands the planner what any worker has learnt since it last looked.
    fn inform(&mut self, guide: &mut Guide) {
        let waypoints = self.search.waypoints.lock()[guide.planner.root_count()..].to_vec();
        let book = self.search.book.lock();
        guide.planner.set_templates(book.templates());
        for waypoint in waypoints {
            let made_by = waypoint
                .made_by
                .as_ref()
                .and_then(|(trace, form)| book.move_for(form, trace, &self.search.catalog.function(trace)));
            let made_by = made_by.filter(|made| !sungari_planner::is_approval(made.template.function.selector));
            let (parent, state, time, is_notable) =
                (waypoint.parent, waypoint.state.clone(), waypoint.time, waypoint.is_notable);
            guide.planner.add_root(Root { parent, made_by, state, time, is_notable });
        }
        for line in self.stage.page().text.iter().filter(|line| line.len() < 200) {
            line.split(['"', '“', '”', ':'])
                .chain(line.split(' '))
                .for_each(|word| guide.planner.learn_word(word.trim()));
        }
    }

    /// An optimiser keeps only the hash of a string that is compared, so the string must come from the sources.
    fn offer_words(&self, guide: &mut Guide) {
        self.search.settings.hints.values.iter().for_each(|value| guide.planner.learn_word(value));
        let contracts = self.search.catalog.artifacts().contracts();
        let mut seen = BTreeSet::new();
        let sources = contracts
            .iter()
            .flat_map(|contract| contract.sources())
            .filter(|source| seen.insert(&source.path) && !source.is_dependency());
        for line in sources.filter_map(|source| source.text()).flat_map(str::lines) {
            line.split(['"', '\'']).skip(1).step_by(2).for_each(|word| guide.planner.learn_word(word));
        }
    }

    /// With no plan, looks around from some state as some account, and tries what is there with careless values.
    /// This finds what the planner's picture of the page leaves out.
    fn wander(&mut self, guide: &mut Guide) -> Flow {
        let notable: Vec<_> = self
            .search
            .waypoints
            .lock()
            .iter()
            .enumerate()
            .filter(|(_, waypoint)| waypoint.is_notable)
            .map(|(number, _)| number)
            .collect();
        let start = self.random.choice(notable).unwrap_or_default();
        self.log(|| format!("wander from waypoint {start}"));
        self.go_to(start)?;
        for round in 0..3 {
            let account = self.random.usize(..self.accounts().len());
            self.switch_account(self.accounts()[account])?;
            if self.random.u8(..3) == 0 {
                let seconds = [3600, 86_400, 7 * 86_400, 31 * 86_400][self.random.usize(..4)];
                self.act(Action::Jump { seconds })?;
            }
            if round == 0 {
                guide.swept.insert((self.here, account));
                let is_thorough = self.random.u8(..3) == 0;
                self.sweep(is_thorough, |_| false)?;
            }
            let signings = self.search.atlas.lock().signings.len();
            if round == 1 && signings > 0 {
                let number = self.random.usize(..signings);
                self.relay_signature(guide, number)?;
            }
            for _ in 0..4 {
                self.play_any_recipe()?;
            }
            for _ in 0..6 {
                self.act_at_random()?;
                self.notice();
            }
            if !self.stage.wallet().connected || !self.stage.is_on_own_chain() {
                break;
            }
            self.survey()?;
            self.play_discoveries(guide)?;
        }
        if self.is_dead_end() { self.go_to(self.here) } else { Ok(()) }
    }

    fn play_any_recipe(&mut self) -> Flow {
        let book = self.search.book.lock();
        let Some((number, mut form)) =
            self.random.choice(book.iter().collect::<Vec<_>>()).map(|recipe| (recipe.number, recipe.form.clone()))
        else {
            return Ok(());
        };
        drop(book);
        for (field, _) in form.clone().fields() {
            if self.random.bool() {
                let text = self.with_context(|context, random| context.any(field, random));
                form = form.with(&form.key(field), &text);
            }
        }
        if self.has_open_probes(number) {
            self.learn(number)?;
        }
        self.submit(&form, Effort::Approving, &mut accept).map(drop)
    }
}
