//! What the user does in the wallet: `double-submit`, `wrong-chain` and `wrong-account`.

use alloy_primitives::{Address, U256, hex};
use sungari_model::{Action, Call, Circumstance, Claim, Execution, Fate, Kind, Purpose};

use super::{Experiment, SHORT_WAIT};
use crate::calls;
use crate::lab::{Outcome, wait};
use crate::symptom::Symptom;

/// Gnosis and Celo: real chains, which few pages serve beside their own.
const OTHER_CHAINS: [u64; 2] = [100, 42220];

impl Experiment<'_, '_> {
    pub(super) fn double_click(&mut self) -> Outcome<Option<Symptom>> {
        let trace = self.baseline.trace.clone();
        let call = &trace.call;
        let pays = !call.value.is_zero()
            || calls::token_transfers(&trace).any(|(from, amount)| from == call.from && !amount.is_zero());
        let mut trigger = self.steps.decided([]);
        let Some(Action::Click { target }) = trigger.pop().filter(|_| pays) else { return Ok(None) };
        trigger.push(Action::DoubleClick { target });

        self.rewind()?;
        self.lab.play(self.steps.lead)?;
        let executions = self.lab.play(&trigger)?.executions;
        self.lab.photograph("double-click");
        let count = |executions: &[Execution]| {
            let mined = executions.iter().filter(|execution| calls::is_mined(execution)).map(|it| &it.trace.call);
            mined.filter(|other| calls::is_same_function(call, other) && call.value == other.value).count()
        };
        let symptom = Symptom::new(
            Kind::DoubleSubmit,
            format!("A double click sends {} twice", self.name),
            "The second click does nothing while the wallet is open.",
            "The wallet was asked twice, and the user paid twice.",
        );
        let usual = count(&self.baseline.ok.executions);
        Ok((count(&executions) > usual).then(|| symptom.claiming(Claim::SentTimes(usual)).after(self.lab.history())))
    }

    pub(super) fn other_chain(&mut self) -> Outcome<Option<Symptom>> {
        let lead = self.steps.lead;
        // A page that reloads on a switch forgets its fields, so the switch also comes before them.
        for position in [lead.len(), 0].into_iter().take(1 + lead.len()) {
            self.rewind()?;
            let id = OTHER_CHAINS[usize::from(self.lab.stage.wallet().chain_id == OTHER_CHAINS[0])];
            self.lab.play(&lead[..position])?;
            self.lab.play(&[Action::SwitchChain { id, stay: true }, wait(SHORT_WAIT)])?;
            let observation = self.lab.play(lead[position..].iter().chain(&self.steps.decided([])))?;
            // A page that serves several chains has other addresses there.
            let is_astray = |execution: &Execution| {
                (execution.purpose, execution.circumstance) == (Purpose::Transaction, Circumstance::OtherChain)
                    && execution.trace.call.to.is_some()
                    && self.baseline.ok.executions.iter().any(|own| own.trace.call.to == execution.trace.call.to)
            };
            let what = match observation.executions.iter().any(is_astray) {
                true => "sent the transaction",
                false if observation.foreign_signatures > 0 => "asked for a signature",
                false => continue,
            };
            self.lab.photograph("other-chain");
            let symptom = Symptom::new(
                Kind::WrongChain,
                format!("The page goes ahead with {} on another chain", self.name),
                "The page switches the wallet back, or refuses.",
                format!("It {what} while the wallet was on chain {id}."),
            );
            return Ok(Some(symptom.after(self.lab.history())));
        }
        self.misspelt_chain()
    }

    /// Connects from another chain, to see which chain the page asks for. A common slip is `0x` before a decimal id.
    fn misspelt_chain(&mut self) -> Outcome<Option<Symptom>> {
        self.rewind()?;
        let (own, seen) = (self.lab.stage.wallet().chain_id, self.lab.sightings.len());
        let switch = Action::SwitchChain { id: OTHER_CHAINS[usize::from(own == OTHER_CHAINS[0])], stay: true };
        let mut asked = self.lab.play(&[switch, Action::Reload])?.asked_chains;
        for action in self.entry.iter().filter(|action| action.target().is_some()) {
            if self.lab.can(action) {
                asked.extend(self.lab.act(action)?.asked_chains);
            }
        }
        // What a page does on a chain that has none of its contracts is not judged.
        self.lab.sightings.truncate(seen);
        Ok(asked.into_iter().find(|&id| id != own && format!("{id:x}") == own.to_string()).map(|id| {
            let symptom = Symptom::new(
                Kind::WrongChain,
                format!("The page asks the wallet for chain {id:#x}, and means {own}"),
                format!("It asks for chain {own:#x}."),
                format!("It put 0x before the decimal id, which names chain {id}."),
            );
            symptom.claiming(Claim::NeverAsksForChain(id)).after(self.lab.history())
        }))
    }

    /// A page may keep the account that it had when it loaded, or the one that first used it.
    pub(super) fn other_account(&mut self) -> Outcome<Option<Symptom>> {
        self.after_stranger(false)?.map_or_else(|| self.after_stranger(true), |symptom| Ok(Some(symptom)))
    }

    fn after_stranger(&mut self, has_tried: bool) -> Outcome<Option<Symptom>> {
        let (earlier, accounts) = (self.stranger()?, &self.lab.judge.settings.accounts);
        let own = self.baseline.trace.clone();
        let Some(account) = accounts.iter().position(|account| *account == own.call.from) else { return Ok(None) };
        let address = accounts[earlier];

        self.rewind()?;
        self.lab.play(&[Action::SwitchAccount { account: earlier }, Action::Reload])?;
        for action in self.entry.iter().filter(|action| action.target().is_some()) {
            if self.lab.can(action) {
                self.lab.act(action)?;
            }
        }
        if has_tried {
            let trigger = self.steps.decided([Fate::Rejected]);
            if self.lab.play(self.steps.lead.iter().chain(&trigger))?.executions.iter().any(calls::is_mined) {
                return Ok(None);
            }
        }
        self.lab.play(&[Action::SwitchAccount { account }, wait(SHORT_WAIT)])?;
        let page = self.lab.play(self.steps.lead)?.page;
        // An address that stands in a field is the user's to check.
        let digits = hex::encode(address);
        let is_shown = page.controls.iter().any(|it| it.kind.is_field() && it.value.to_lowercase().contains(&digits));
        let executions = self.lab.play(&self.trigger(Fate::Mined))?.executions;
        self.lab.photograph("switched");

        Ok(executions.iter().filter(|execution| calls::is_sent(execution)).find_map(|execution| {
            let call = &execution.trace.call;
            let (what, claim) = match call.from == address {
                true => ("sends it", Claim::NotFrom(address)),
                // A draft that the earlier account left may name it.
                false if !has_tried && !is_shown && has_in_place_of_sender(call, &own.call, address) => {
                    ("it names", Claim::NotFor(address))
                }
                false => return None,
            };
            let symptom = Symptom::new(
                Kind::WrongAccount,
                format!("After an account switch, {} still uses the earlier account", self.name),
                format!("The transaction is from and for {}, as after a fresh load.", own.call.from),
                format!("The account that {what} is {address}."),
            );
            Some(symptom.claiming(claim).about(&execution.trace).after(self.lab.history()))
        }))
    }
}

fn has_in_place_of_sender(call: &Call, own: &Call, address: Address) -> bool {
    let word = |address: Address| U256::from_be_slice(address.as_slice());
    calls::is_same_function(call, own)
        && calls::words(&call.data).zip(calls::words(&own.data)).any(|pair| pair == (word(address), word(own.from)))
}
