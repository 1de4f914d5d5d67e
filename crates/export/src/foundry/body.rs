//! The contract with the tests, one statement a line.

use std::collections::BTreeSet;

use alloy_primitives::{Address, hex};
use sungari_chain::CREATE2_DEPLOYER;
use sungari_model::{Call, Circumstance, Execution, Outcome, Trace};

use super::literals::{Literals, ether};
use crate::Context;
use crate::set_up::{Message, SetUp, Source, Step};
use crate::text::{self, comment, solidity_string};

/// How far to look for the nonce with which the page deployed a contract.
const MOST_NONCES: u64 = 100_000;

pub struct Body<'a> {
    context: &'a Context<'a>,
    /// Whether forge compiles the contracts along with the tests.
    is_at_home: bool,
    literals: Literals<'a>,
    functions: Vec<(String, Vec<String>)>,
    /// The number and time of the block that the statements so far have set.
    block: Option<(u64, u64)>,
    funded: BTreeSet<Address>,
}

impl<'a> Body<'a> {
    pub fn new(context: &'a Context, is_at_home: bool) -> Self {
        Self {
            context,
            is_at_home,
            literals: Literals::new(context),
            functions: Vec::new(),
            block: None,
            funded: BTreeSet::new(),
        }
    }

    pub fn open(&mut self, function: &str) {
        self.functions.push((function.to_owned(), Vec::new()));
        (self.block, self.funded) = (None, BTreeSet::new());
    }

    /// Lists that the statement needs are built before it, in a block of their own to spare the stack.
    pub fn line(&mut self, statement: String) {
        let Some((_, lines)) = self.functions.last_mut() else { return };
        let preparations = self.literals.take_statements();
        if preparations.is_empty() {
            return lines.push(statement);
        }
        lines.push("{".to_owned());
        lines.extend(preparations.iter().chain([&statement]).map(|line| format!("    {line}")));
        lines.push("}".to_owned());
    }

    pub fn set_up(&mut self, set_up: &SetUp) {
        self.open("setUp");
        self.line(format!("vm.chainId({});", self.context.node.chain().settings().chain_id));
        let (mut number, mut time) = (set_up.first_block, set_up.first_time);
        for step in &set_up.steps {
            match step {
                Step::Advance { time: later, block } => (number, time) = (*block, *later),
                Step::Send { to, nonce, message } => {
                    number += 1;
                    self.enter(number, time);
                    let call = match to {
                        Some(to) => self.message(
                            "send",
                            &Call {
                                from: message.from,
                                to: Some(*to),
                                value: message.value,
                                data: message.data.clone(),
                            },
                        ),
                        None => self.creation("deploy", &nonce.to_string(), message),
                    };
                    self.line(expectation("Succeeded", &call, &format!("in the set-up, {}", brief(&message.what))));
                }
                Step::Place { at, message } => {
                    self.enter(number + 1, time);
                    let at = self.literals.address(*at);
                    let call = self.creation("place", &at, message);
                    self.line(expectation("Succeeded", &call, &format!("in the set-up, {}", message.what)));
                }
                Step::Set { at, .. } if *at == CREATE2_DEPLOYER => {}
                Step::Set { at, balance, nonce, code, storage } => {
                    let at = self.literals.address(*at);
                    let code = code.iter().map(|code| format!("vm.etch({at}, hex\"{}\");", hex::encode(code)));
                    let balance = balance.iter().map(|balance| format!("vm.deal({at}, {});", ether(*balance)));
                    let nonce = nonce.iter().map(|nonce| format!("vm.setNonceUnsafe({at}, {nonce});"));
                    let storage = storage.iter().map(|(slot, value)| format!("vm.store({at}, {slot}, {value});"));
                    code.chain(balance).chain(nonce).chain(storage).for_each(|line| self.line(line));
                }
                Step::Compare { what, source, ending } => {
                    let code = if self.is_at_home {
                        format!("vm.toString({})", self.code(source))
                    } else {
                        self.digits(source)
                    };
                    let advice = solidity_string(&format!(
                        "{what} has changed, so the recorded chain is out of date; export the test again"
                    ));
                    self.line(format!("require(vm.contains({code}, \"{}\"), {advice});", hex::encode(ending)));
                }
            }
        }
    }

    /// `statement` is given an expression for the call's outcome.
    pub fn call(&mut self, method: &str, trace: &Trace, statement: impl FnOnce(&str) -> String) {
        let Call { from, to, value, data } = &trace.call;
        self.enter(trace.block_number, trace.time);
        // A page's burner wallet is funded when it is first used.
        if self.context.node.chain().state().balance(*from).is_zero() && !value.is_zero() && self.funded.insert(*from) {
            let from = self.literals.address(*from);
            self.line(format!("vm.deal({from}, 10000 ether);"));
        }
        let call = match to {
            Some(_) => self.message(method, &trace.call),
            None => {
                let created = trace.frames.first().map(|frame| frame.address);
                let nonce = (0..MOST_NONCES).find(|nonce| Some(from.create(*nonce)) == created).unwrap_or_default();
                self.line(comment(&self.context.describe(trace)));
                let message =
                    Message { what: String::new(), from: *from, value: *value, data: data.clone(), source: None };
                self.creation("deploy", &nonce.to_string(), &message)
            }
        };
        self.line(statement(&call));
    }

    pub fn expect(&mut self, method: &str, Execution { trace, circumstance, .. }: &Execution) {
        let outcome = match trace.outcome {
            // What a forge test cannot bring about: the page's own gas limit, or a want of money for the fee.
            Outcome::OutOfGas | Outcome::Failure(_) => return,
            _ if *circumstance == Circumstance::Starved => return,
            Outcome::Success(_) => "Succeeded",
            Outcome::Revert(_) if trace.panic().is_none() => "Reverted",
            _ => "Panicked",
        };
        let what = self.context.function_name(trace);
        self.call(method, trace, |call| expectation(outcome, call, &what));
    }

    pub fn require_invariant(&mut self, trace: &Trace, title: &str) {
        self.enter(trace.block_number, trace.time);
        let to = trace.call.to.unwrap_or_default();
        let (to, data) = (self.literals.address(to), self.literals.calldata(to, &trace.call.data));
        self.line(format!("require(holds({to}, {data}), {});", solidity_string(title)));
    }

    pub fn render(&self, name: &str) -> String {
        let functions = self.functions.iter().map(|(name, lines)| {
            let lines: String = lines.iter().map(|line| format!("        {line}\n")).collect();
            format!("\n    function {name}() public {{\n{lines}    }}\n")
        });
        format!(
            "\nimport {{Scenario}} from \"./Scenario.sol\";\n{}\ncontract {name} is Scenario {{\n{}{}}}\n",
            self.literals.interfaces(),
            self.literals.constants(),
            functions.collect::<String>()
        )
    }

    fn enter(&mut self, number: u64, time: u64) {
        if self.block.replace((number, time)) != Some((number, time)) {
            self.line(format!("inBlock({number}, {time});"));
        }
    }

    fn message(&mut self, method: &str, Call { from, to, value, data }: &Call) -> String {
        let (to, literals) = (to.unwrap_or_default(), &mut self.literals);
        format!(
            "{method}({}, {}, {}, {})",
            literals.address(*from),
            literals.address(to),
            ether(*value),
            literals.calldata(to, data)
        )
    }

    fn creation(&mut self, method: &str, place: &str, Message { from, value, data, source, .. }: &Message) -> String {
        let code = match source {
            Some(source) if data.is_empty() => self.code(source),
            Some(source) => format!(
                "bytes.concat({}, {})",
                self.code(source),
                self.literals.constructor_arguments(source.contract, data)
            ),
            None => format!("hex\"{}\"", hex::encode(data)),
        };
        format!("{method}({}, {place}, {}, {code})", self.literals.address(*from), ether(*value))
    }

    fn code(&self, source: &Source) -> String {
        match self.is_at_home {
            true => format!("vm.getCode({})", solidity_string(&source.contract.full_name())),
            false => format!("vm.parseBytes({})", self.digits(source)),
        }
    }

    fn digits(&self, Source { artifact, .. }: &Source) -> String {
        let file = text::relative(self.context.out, &self.context.config.root.join(&artifact.file));
        let key = |key: &String| if text::is_identifier(key) { format!(".{key}") } else { format!("['{key}']") };
        format!(
            "artifact({}, {})",
            solidity_string(&file),
            solidity_string(&artifact.keys.iter().map(key).collect::<String>())
        )
    }
}

fn expectation(outcome: &str, call: &str, what: &str) -> String {
    format!("expect(Outcome.{outcome}, {call}, {});", solidity_string(what))
}

/// Without the arguments and the sender, which the statement shows.
fn brief(description: &str) -> &str {
    description.split('(').next().and_then(|start| start.split(" from ").next()).unwrap_or(description)
}
