//! What a finding's test asserts.

use alloy_primitives::U256;
use anyhow::{Context as _, Result, bail};
use sungari_model::{Action, Call, Claim, Finding, Kind};

use super::locator::locator;
use super::spec::{account, bigint};
use super::variables::Variables;
use crate::Context;
use crate::recording::Recording;
use crate::text::{comment, javascript_string};

pub enum Line {
    Code(String),
    /// It is skipped if its control is not there.
    Attempt(Action),
}

/// How many of the steps must be possible. A fix may well disable or hide the controls of the others.
pub fn strict_steps(finding: &Finding, recording: &Recording) -> usize {
    let last = |test: fn(&Action) -> bool| recording.steps.iter().rposition(|step| test(&step.action));
    let first_optional = match finding.kind {
        Kind::AmountMismatch => typing(finding, recording).map(|index| index + 1),
        Kind::WrongChain => last(|action| matches!(action, Action::SwitchChain { .. })),
        Kind::ContractPanic
        | Kind::InvariantBroken
        | Kind::PageError
        | Kind::BrokenValue
        | Kind::PageOnlyGuard
        | Kind::DoomedTransaction => last(|action| action.target().is_some())
            .filter(|&index| matches!(recording.steps[index].action, Action::Click { .. } | Action::Press { .. })),
        _ => None,
    };
    first_optional.unwrap_or(recording.steps.len())
}

/// The step that types the amount that is misread.
fn typing(finding: &Finding, recording: &Recording) -> Option<usize> {
    let Some(Claim::Amount { field, .. }) = &finding.claim else { return None };
    recording.steps.iter().rposition(|step| matches!(&step.action, Action::Fill { target, .. } if target == field))
}

/// A field may tidy what is typed, and it is what it shows that counts.
pub fn after_step(finding: &Finding, recording: &Recording, index: usize) -> Option<String> {
    let step = &recording.steps[typing(finding, recording).filter(|typing| *typing == index)?];
    Some(format!("const typed = await {}.inputValue();", locator(&step.before, step.action.target()?)))
}

pub fn closing(
    context: &Context,
    variables: &Variables,
    finding: &Finding,
    recording: &Recording,
) -> Result<Vec<Line>> {
    let trace = finding.trace.as_deref();
    let function = trace.map(|trace| context.function_name(trace)).unwrap_or_default();
    let name = javascript_string(&function);
    let call = trace.map(|trace| trace.call.clone()).unwrap_or_default();
    let sent = |part: &str| format!("expect(wallet.sent({name}).map((sent) => sent.{part}))");
    let never = |outcome: &str| format!("expect(wallet.outcomes({name})).not.toContain(\"{outcome}\");");
    let word = |index: usize| U256::from_be_slice(call.data.get(4 + 32 * index..36 + 32 * index).unwrap_or_default());
    let around = |before: String, actions: &[Action], after: String| {
        let attempts = actions.iter().cloned().map(Line::Attempt);
        Ok([Line::Code(before)].into_iter().chain(attempts).chain([Line::Code(after)]).collect())
    };
    let masked = |line: &String| match variables.expression(line) {
        text if line.contains(char::is_numeric) => format!("masked({text})"),
        text => text,
    };
    let was_sent = format!("expect(wallet.sent({name})).not.toHaveLength(0);");

    let lines = match (&finding.claim, finding.kind) {
        (Some(Claim::AlsoShown { line, after }), _) => {
            let before = format!("const shown = user.sees({});", variables.expression(line));
            return around(before, after, "expect(user.sees()).toEqual(expect.arrayContaining(shown));".to_owned());
        }
        (Some(Claim::CanRetry(actions)), _) => {
            let after = "expect(wallet.attempts, \"the user can try again\").toBeGreaterThan(attempts);";
            return around("const attempts = wallet.attempts;".to_owned(), actions, after.to_owned());
        }
        (Some(Claim::Amount { word, decimals, .. }), _) => {
            let amount = word.map_or("value".to_owned(), |word| format!("words[{word}]"));
            vec![format!(
                "for (const sent of wallet.tried({name})) expect(sent.{amount}).toBe(units(typed, {decimals}));"
            )]
        }
        (Some(Claim::Bounded { word: index }), _) => {
            let amounts = format!("wallet.tried({name}).map((sent) => sent.words[{index}])");
            vec![format!("expect({amounts}).not.toContain({});", bigint(word(*index)))]
        }
        (Some(Claim::SentTimes(count)), _) => vec![format!("expect(wallet.sent({name})).toHaveLength({count});")],
        (Some(Claim::NotFrom(earlier)), _) => {
            vec![was_sent, format!("{}.not.toContain({});", sent("from"), account(context, *earlier))]
        }
        (Some(Claim::NotFor(earlier)), _) => {
            let words = format!("wallet.sent({name}).flatMap((sent) => sent.words)");
            vec![was_sent, format!("expect({words}).not.toContain(BigInt({}));", account(context, *earlier))]
        }
        (Some(Claim::NeverAsksForChain(id)), _) => vec![format!("expect(wallet.askedChains).not.toContain({id:#x});")],
        (Some(Claim::NeverSays(line)), _) => vec![format!("expect(user.news()).not.toContain({});", masked(line))],
        (Some(Claim::SaysMoreThan(lines)), _) if lines.is_empty() => {
            vec!["expect(user.news()).not.toEqual([]);".to_owned()]
        }
        (Some(Claim::SaysMoreThan(lines)), _) => vec![
            format!("const whilePending = [{}];", lines.iter().map(masked).collect::<Vec<_>>().join(", ")),
            "expect(user.news().filter((line) => !whilePending.includes(line))).not.toEqual([]);".to_owned(),
        ],
        (Some(Claim::Holds(expression)), _) => {
            // As in a run, it may end with a semicolon, and may give a promise.
            let lines = expression.trim().trim_end_matches(';').lines().map(|line| format!("  {line}"));
            let start = ["const holds = await page.evaluate(async () => Boolean(await (".to_owned()];
            start.into_iter().chain(lines).chain([")));", "expect(holds).toBe(true);"].map(str::to_owned)).collect()
        }
        (None, Kind::ContractPanic) => vec![never("panicked")],
        (None, Kind::InvariantBroken) => {
            let (contract, signature) = (call.to.unwrap_or_default(), javascript_string(&format!("{function}()")));
            vec![format!("expect(await chain.holds(\"{contract}\", {signature})).toBe(true);")]
        }
        (None, Kind::AbiMismatch) if trace.is_some_and(|trace| trace.succeeded()) => vec![never("found no contract")],
        (None, Kind::AbiMismatch) => {
            vec![comment("This is how a contract answers a function that it lacks."), never("reverted with no reason")]
        }
        (None, Kind::GasTooLow) => vec![was_sent, never("ran out of gas")],
        (None, Kind::WrongChain) => vec!["expect(wallet.promptsOnOtherChains).toEqual([]);".to_owned()],
        (None, Kind::MarkupInjection) => vec!["await expect(page.locator(\"xq\")).toHaveCount(0);".to_owned()],
        (None, Kind::PageError) => vec![no_error(variables, finding, recording)],
        (None, Kind::MaxFails) => vec![format!("{}.toContain(\"succeeded\");", sent("outcome"))],
        (None, Kind::BrokenValue) => {
            vec![format!("expect(user.sees().join(\"\\n\")).not.toContain({});", javascript_string(&finding.cause))]
        }
        (None, Kind::DoomedTransaction) => {
            vec!["for (const mined of wallet.mined()) expect(mined.outcome).toBe(\"succeeded\");".to_owned()]
        }
        (None, Kind::PageOnlyGuard) => {
            let Call { from, to, value, data } = &call;
            let to = to.context("the finding is about no call")?;
            vec![
                format!(
                    "const call = {{ from: {}, to: \"{to}\", value: \"{value:#x}\", data: \"{data}\" }};",
                    account(context, *from)
                ),
                format!(
                    "if (wallet.sent({name}).length === 0) expect(await chain.outcome(call)).not.toBe(\"succeeded\");"
                ),
            ]
        }
        (None, Kind::IgnoredInput) => {
            let words: Vec<_> = (0..call.data.len() / 32).map(|index| bigint(word(index))).collect();
            vec![
                was_sent,
                comment("This is what it sends whatever the field holds."),
                format!(
                    "expect(wallet.sent({name}).at(-1)).not.toMatchObject({{ value: {}n, words: [{}] }});",
                    call.value,
                    words.join(", ")
                ),
            ]
        }
        (None, kind) => bail!("a {} cannot be exported", kind.name()),
    };
    Ok(lines.into_iter().map(Line::Code).collect())
}

/// The words of an error may differ on anvil, so they are used only to tell it from the page's other errors.
fn no_error(variables: &Variables, finding: &Finding, recording: &Recording) -> String {
    let Some(error) = &finding.error else { return "expect(user.sees()).not.toEqual([]);".to_owned() };
    let mut errors = recording.steps.iter().flat_map(|step| &step.observation.errors);
    if errors.all(|other| other.message == error.message) {
        return "expect(user.errors()).toEqual([]);".to_owned();
    }
    let first_line = error.message.lines().next().unwrap_or_default();
    let message = first_line.split_once("Error: ").map_or(first_line, |(_, message)| message);
    let gist = message.split(" (").next().unwrap_or(message);
    format!("expect(user.errors().join(\"\\n\")).not.toContain({});", variables.expression(gist))
}
