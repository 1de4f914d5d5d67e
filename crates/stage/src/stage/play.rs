//! One action, from its preparation to the confirmations that the page awaits after it.

use std::time::Duration;
use std::{mem, thread};

use sungari_browser::{Answer, Command, Profile, Settled};
use sungari_model::{Action, Effect, Fate, Observation, Purpose};
use url::Url;

use super::Stage;
use crate::Screen;

/// The blocks of each round that a page which awaits confirmations gets.
const CONFIRMATIONS: [u64; 4] = [1, 2, 4, 8];
/// Longer than the slowest library's polling period, in milliseconds.
const POLLING_PERIOD: u64 = 4100;
/// How long a window shows the page before each action, so that a person can follow.
const PAUSE: Duration = Duration::from_millis(900);

impl Stage {
    pub(super) fn play(&mut self, action: &Action, mut screen: Option<&mut Screen>) -> Observation {
        let action = match *action {
            Action::Jump { seconds } => &Action::Jump { seconds: self.state().allowed_jump(self.time(), seconds) },
            _ => action,
        };
        let mut observation = Observation { page: self.page.clone(), ..Observation::default() };
        if self.settings.headed && !action.is_preparation() && !(self.settings.should_stop)() {
            thread::sleep(PAUSE);
        }
        self.prepare(action);
        if !action.is_preparation() {
            let answers = mem::take(&mut self.answers);
            let url = self.url_to_load(action);
            observation.is_load = url.is_some();
            let command = Command { answers: &answers, ..command_for(action) };
            let settled = self.with_tab(screen.as_deref_mut(), |tab, backstage| match &url {
                Some(url) if *action == Action::CleanReload => {
                    tab.restore(url, tab.now(), &Profile::default(), backstage)
                }
                Some(url) => tab.open(url, backstage),
                None => tab.run(&command, backstage),
            });
            let settled = settled.unwrap_or_else(|_| lost());
            let is_waiting = settled.is_waiting;
            self.observe(settled, &mut observation);
            self.confirm(is_waiting, screen, &mut observation);
            self.node.lock().forget_decisions();
            let fates = mem::take(&mut self.fates);
            let decided = fates.iter().rposition(|fate| *fate != Fate::Mined).map_or(0, |last| last + 1);
            self.history.extend(fates[..decided].iter().map(|&fate| Action::Decide { fate }));
        }
        self.history.push_back(action.clone());
        observation
    }

    /// The part of an action that happens outside the page.
    fn prepare(&mut self, action: &Action) {
        let mut node = self.node.lock();
        match *action {
            Action::Answer { accept, ref text } => self.answers.push(Answer { accept, text: text.clone() }),
            Action::Decide { fate } => node.decide(fate),
            Action::Connect => node.connect(),
            Action::SwitchAccount { account } => node.switch_account(account),
            Action::SwitchChain { id, stay } => {
                node.switch_chain(id);
                node.refuse_switches(stay);
            }
            Action::Resolve { ending } => node.resolve(ending),
            Action::Mine { blocks } => node.chain_mut().mine(blocks),
            Action::Jump { seconds } => {
                let chain = node.chain_mut();
                chain.set_time(chain.time().saturating_add(seconds));
                chain.mine(1);
            }
            _ => {}
        }
    }

    fn url_to_load(&self, action: &Action) -> Option<Url> {
        let start = &self.start.url;
        let url = match action {
            Action::Open { url } => start.join(url),
            Action::Reload | Action::CleanReload => self.page.url.parse(),
            _ => return None,
        };
        Some(url.ok().filter(|url| url.origin() == start.origin()).unwrap_or_else(|| start.clone()))
    }

    /// Mines blocks while the page awaits confirmations: it has its receipt, and still asks about the chain's head.
    fn confirm(&mut self, is_waiting: bool, mut screen: Option<&mut Screen>, observation: &mut Observation) {
        let is_receipt = |method: &String| method == "eth_getTransactionReceipt";
        let is_about_head = |method: &String| matches!(method.as_str(), "eth_blockNumber" | "eth_subscribe");
        if !observation.executions.iter().any(|execution| execution.purpose == Purpose::Transaction) {
            return;
        }
        let Some(mut asked) = observation.methods.iter().rposition(is_receipt) else { return };
        let asks_at_once = observation.methods.get(asked + 1).is_some_and(is_about_head);
        for (round, blocks) in CONFIRMATIONS.into_iter().enumerate() {
            let recent = &observation.methods[asked..];
            let asks = recent.iter().any(is_about_head);
            let is_counting = match round {
                // ethers answers its first question from a cache, and asks only a polling period later.
                0 => asks || is_waiting,
                // Many pages watch the head all the time, so it takes more than that.
                _ => asks && (asks_at_once || recent.iter().any(is_receipt)),
            };
            // A page with a pending transaction asks the same questions, and no block would end them.
            if !is_counting || self.node.lock().has_pending() {
                return;
            }
            asked = observation.methods.len();
            self.node.lock().chain_mut().mine(blocks);
            let command = Command { wait: POLLING_PERIOD, ..Command::default() };
            let settled = self.with_tab(screen.as_deref_mut(), |tab, backstage| tab.run(&command, backstage));
            let settled = settled.unwrap_or_else(|_| lost());
            let is_done = settled.had_news;
            self.observe(settled, observation);
            if is_done {
                return;
            }
        }
    }
}

fn command_for(action: &Action) -> Command<'_> {
    let command = Command::default();
    match *action {
        Action::Wait { milliseconds } => Command { wait: milliseconds, ..command },
        Action::Resolve { .. } => Command { wait: POLLING_PERIOD, ..command },
        Action::Jump { seconds } => Command { jump: seconds.saturating_mul(1000), ..command },
        Action::Press { .. } => Command { action: Some(action), ..command },
        _ => Command { action: action.target().map(|_| action), ..command },
    }
}

fn lost() -> Settled {
    Settled { effect: Effect::TimedOut, ..Settled::default() }
}
