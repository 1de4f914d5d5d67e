//! The file with the tests, one step a line.

use alloy_primitives::{Address, U256};
use anyhow::Result;
use serde::Serialize;
use sungari_model::{Action, Circumstance, Execution, Finding, Outcome, Page, Target};

use super::assertion::{self, Line};
use super::locator::locator;
use super::variables::Variables;
use crate::Context;
use crate::recording::{Recording, Step};
use crate::text::{comment, javascript_string};

pub struct Spec<'a> {
    context: &'a Context<'a>,
    variables: &'a Variables,
    tests: Vec<(String, Vec<String>)>,
}

impl<'a> Spec<'a> {
    pub fn new(context: &'a Context, variables: &'a Variables) -> Self {
        Self { context, variables, tests: Vec::new() }
    }

    pub fn add_finding(&mut self, finding: &Finding, recording: &Recording) -> Result<()> {
        let (strict, mut lines) = (assertion::strict_steps(finding, recording), Vec::new());
        for (index, step) in recording.steps.iter().enumerate().skip(1) {
            // An experiment begins with a reload, wherever it is.
            if index == 1 || step.action != Action::Reload || !recording.steps[index - 1].observation.is_load {
                lines.extend(self.step(step, index >= strict));
            }
            lines.extend(assertion::after_step(finding, recording, index));
        }
        lines.push(String::new());
        for line in assertion::closing(self.context, self.variables, finding, recording)? {
            lines.push(match line {
                Line::Code(code) => code,
                Line::Attempt(action) => {
                    let mut pages = recording.steps.iter().rev().map(|step| &*step.before);
                    let page = action.target().and_then(|target| pages.find(|page| page.control(target).is_some()));
                    self.action(&action, page.unwrap_or(&Page::default()), true)
                }
            });
        }
        self.tests.push((format!("fixed: {}", self.variables.prose(&finding.title)), lines));
        Ok(())
    }

    pub fn add_scenario(&mut self, number: usize, recording: &Recording, later: &Recording) {
        let mut lines = Vec::new();
        // The transactions since the last click, in both runs.
        let (mut own, mut other) = (Vec::new(), Vec::new());
        for (index, step) in recording.steps.iter().enumerate() {
            let twin = later.steps.get(index);
            if index > 0 {
                lines.extend(self.step(step, twin.is_none()));
            }
            if is_click(&step.action) {
                (own, other) = (Vec::new(), Vec::new());
            }
            own.extend(step.mined());
            other.extend(twin.into_iter().flat_map(Step::mined));
            let summary = |it: &&Execution| (it.trace.call.selector(), outcome(it));
            let has_tried =
                step.mined().count() > 0 || (is_click(&step.action) && step.counted().any(|it| !it.trace.succeeded()));
            if has_tried && twin.is_some() && own.iter().map(summary).eq(other.iter().map(summary)) {
                lines.extend(self.expect_mined(&own, &other));
            }
        }
        // A scenario that only reads the chain is there to show that the page still can.
        let mut reads = recording.steps.iter().flat_map(Step::counted).filter(|it| it.trace.succeeded());
        if !lines.iter().any(|line| line.starts_with("expect"))
            && let Some(read) = reads.next()
        {
            let name = javascript_string(&self.context.function_name(&read.trace));
            lines.push(format!("expect(wallet.outcomes({name})).toContain(\"succeeded\");"));
        }
        self.tests.push((format!("{number}. {}", self.context.title(recording)), lines));
    }

    pub fn render(&self, chain_file: &str) -> String {
        let used = |lines: &[String], names: &[(&str, &str)]| {
            let used = names.iter().filter(|(_, sign)| lines.iter().any(|line| line.contains(sign)));
            used.map(|(name, _)| format!("{name}, ")).collect::<String>()
        };
        let all: Vec<_> = self.tests.iter().flat_map(|(_, lines)| lines.clone()).collect();
        let imports = used(&all, &[("masked", "masked("), ("secret", "secret("), ("units", "units(")]);
        let mut text = format!(
            "\nimport {{ expect, {imports}test }} from \"./support/fixtures.mjs\";\n\ntest.use({{ setUpFile: {} }});\n",
            javascript_string(chain_file)
        );
        for (title, lines) in &self.tests {
            let fixtures = used(lines, &[("page", "page."), ("chain", "chain."), ("wallet", "wallet.")]);
            let body: String = lines.iter().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect();
            text += &format!("\ntest({}, async ({{ {fixtures}user }}) => {{\n{body}}});\n", javascript_string(title));
        }
        text
    }

    fn expect_mined(&self, own: &[&Execution], other: &[&Execution]) -> Vec<String> {
        if own.is_empty() {
            return vec!["expect(wallet.mined()).toEqual([]);".to_owned()];
        }
        let mut lines = vec!["expect(wallet.mined()).toMatchObject([".to_owned()];
        for (execution, twin) in own.iter().zip(other) {
            let (call, twin) = (&execution.trace.call, &twin.trace.call);
            let mut fields =
                vec![format!("call: {}", javascript_string(&self.context.function_name(&execution.trace)))];
            if call.from == twin.from {
                fields.push(format!("from: {}", account(self.context, call.from)));
            }
            if call.value == twin.value {
                fields.push(format!("value: {}n", call.value));
            }
            if call.data == twin.data && call.data.len() > 4 && call.to.is_some() {
                let words: Vec<_> = call.data[4..].chunks_exact(32).map(|it| bigint(U256::from_be_slice(it))).collect();
                fields.push(format!("words: [{}]", words.join(", ")));
            }
            lines.push(format!("  {}", comment(&self.context.describe(&execution.trace))));
            lines.push(format!("  {{ {}, outcome: \"{}\" }},", fields.join(", "), outcome(execution)));
        }
        lines.push("]);".to_owned());
        lines
    }

    fn step(&self, step: &Step, is_optional: bool) -> Vec<String> {
        let confirmations = (step.confirmations > 0).then(|| format!("await user.confirm({});", step.confirmations));
        [self.action(&step.action, &step.before, is_optional)].into_iter().chain(confirmations).collect()
    }

    fn action(&self, action: &Action, page: &Page, is_optional: bool) -> String {
        let on = |method: &str, target: &Target, argument: Option<String>| {
            let options = is_optional.then(|| "{ ifPossible: true }".to_owned());
            let arguments: Vec<_> = [locator(page, target)].into_iter().chain(argument).chain(options).collect();
            format!("{method}({})", arguments.join(", "))
        };
        let call = match action {
            Action::Decide { fate } => return format!("wallet.decide({});", name(fate)),
            Action::Answer { accept, text } => {
                let text = text.as_ref().map(|text| format!(", text: {}", self.variables.expression(text)));
                let text = text.unwrap_or_default();
                return format!("user.answer({{ accept: {accept}{text} }});");
            }
            Action::Click { target } => on("click", target, None),
            Action::DoubleClick { target } => on("doubleClick", target, None),
            Action::Fill { target, text } => on("fill", target, Some(self.variables.expression(text))),
            Action::Choose { target, option } => on("choose", target, Some(javascript_string(option))),
            Action::Check { target, checked } => on("check", target, Some(checked.to_string())),
            Action::Press { target: Some(target), key } => on("pressOn", target, Some(javascript_string(key))),
            Action::Press { target: None, key } => format!("press({})", javascript_string(key)),
            Action::Open { url } if url.is_empty() => "open()".to_owned(),
            Action::Open { url } => format!("open({})", self.variables.expression(url)),
            Action::Reload => "reload()".to_owned(),
            Action::CleanReload => "reloadClean()".to_owned(),
            Action::Resolve { ending } => format!("resolve({})", name(ending)),
            Action::Connect => "connect()".to_owned(),
            Action::SwitchAccount { account } => format!("switchAccount({account})"),
            Action::SwitchChain { id, stay: false } => format!("switchChain({id})"),
            Action::SwitchChain { id, stay: true } => format!("switchChain({id}, {{ stay: true }})"),
            Action::Wait { milliseconds } => format!("wait({})", *milliseconds as f64 / 1000.0),
            Action::Jump { seconds } => format!("jump({seconds})"),
            Action::Mine { blocks } => format!("mine({blocks})"),
        };
        format!("await user.{call};")
    }
}

/// Whether the fixtures start their lists of news and transactions afresh.
fn is_click(action: &Action) -> bool {
    matches!(action, Action::Click { .. } | Action::DoubleClick { .. } | Action::Press { .. })
}

fn name(variant: impl Serialize) -> String {
    serde_json::json!(variant).to_string()
}

/// In the words of `support/chain.mjs`.
fn outcome(Execution { trace, circumstance, .. }: &Execution) -> &'static str {
    match &trace.outcome {
        _ if *circumstance == Circumstance::Starved => "ran out of gas",
        _ if trace.panic().is_some() => "panicked",
        Outcome::Success(_) if !trace.call.data.is_empty() && trace.frames.iter().all(|it| it.code.is_none()) => {
            "found no contract"
        }
        Outcome::Success(_) => "succeeded",
        Outcome::Revert(data) if data.is_empty() => "reverted with no reason",
        Outcome::Revert(_) => "reverted",
        Outcome::Invalid => "panicked",
        Outcome::OutOfGas => "ran out of gas",
        Outcome::Failure(_) => "was refused",
    }
}

pub fn account(context: &Context, address: Address) -> String {
    let index = context.node.accounts().iter().position(|account| *account == address);
    index.map_or_else(|| format!("\"{address:#x}\""), |index| format!("wallet.accounts[{index}]"))
}

pub fn bigint(number: U256) -> String {
    if number.bit_len() > 128 { format!("{number:#x}n") } else { format!("{number}n") }
}
