//! Tests for Playwright and anvil.

mod assertion;
mod locator;
mod records;
mod settings;
mod spec;
mod variables;

use anyhow::Result;
use sungari_chain::MULTICALL;

use self::spec::Spec;
use self::variables::Variables;
use crate::set_up::SetUp;
use crate::{Context, Export, Subject};

macro_rules! support {
    ($($name:literal),*) => {
        [$((concat!("support/", $name, ".mjs"), include_str!(concat!("../../support/", $name, ".mjs")))),*]
    };
}

const CONFIG: &str = "playwright.config.mjs";

pub fn export(context: &Context, subject: &Subject) -> Result<Export> {
    let accounts = [context.node.accounts(), &[MULTICALL]].concat();
    let set_up = SetUp::read(context, &subject.traces(), &accounts)?;
    let (main, chain_file) = (format!("{}.spec.mjs", subject.name()), format!("{}.chain.json", subject.name()));
    let mut remarks = Vec::from_iter(set_up.remarks.iter().cloned());

    let variables = Variables::new(context.config, &subject.recordings());
    let mut spec = Spec::new(context, &variables);
    match subject {
        Subject::Finding(finding, recording) => spec.add_finding(finding, recording)?,
        Subject::Suite(tests) => {
            (1..).zip(*tests).for_each(|(number, (own, later))| spec.add_scenario(number, own, later))
        }
    }
    let code = spec.render(&chain_file);
    remarks.extend(variables.remarks(&code));
    let own =
        [(main.clone(), variables.prose(&subject.preface()) + &code), (chain_file, settings::chain(context, &set_up)?)];

    let support = support!(
        "app",
        "batches",
        "build",
        "chain",
        "fixtures",
        "network",
        "node",
        "processes",
        "project",
        "provider",
        "set-up",
        "sight",
        "text",
        "user",
        "wallet",
        "watcher"
    );
    let project = settings::project(context, &mut remarks)?;
    let records = serde_json::to_string_pretty(&records::find(context, &mut remarks))? + "\n";
    let shared = support.into_iter().chain([
        (CONFIG, include_str!("../../support/playwright.config.mjs")),
        ("project.json", &project),
        ("records.json", &records),
    ]);
    let shared = shared.map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
    Ok(Export { command: format!("npx playwright test {main}"), main, remarks, own: own.into(), shared })
}
