//! The planner's search and forge's invariant runner on the same contracts, in calls per second of CPU time.
//! For a profiler, arguments name the contracts to run, and `--no-forge` leaves forge out.

#[path = "../tests/planner/rig.rs"]
mod rig;

use std::path::Path;
use std::process::Command;

use rig::{CONTRACT, Rig};
use rustix::time::{ClockId, clock_gettime};
use serde_json::Value;
use sungari_artifacts::Artifacts;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Each with the first contract that it deploys, which is the one that `bench/forge.mjs` takes.
const PROJECTS: [(&str, &str); 3] =
    [("crates/sungari/demo", "RiverLanterns"), ("fixtures/ethers", "Ledger"), ("examples/saleroom", "Saleroom")];
const SEEDS: u64 = 4;
/// Each search starts from nothing, so that its costly beginning counts.
const BUDGET: u64 = 100_000;

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has_forge = !flags.contains(&"--no-forge".to_owned());
    println!("{:<20}{:>10}{:>10}{:>7}", "calls a CPU second", "planner", "forge", "ratio");
    for (project, contract) in PROJECTS {
        if !names.is_empty() && !names.contains(&contract.to_owned()) {
            continue;
        }
        let planner = planner_rate(&root.join(project), contract);
        if has_forge {
            let forge = forge_rate(&root, project);
            println!("{contract:<20}{planner:>10.0}{forge:>10.0}{:>7.2}", planner / forge);
        } else {
            println!("{contract:<20}{planner:>10.0}");
        }
    }
}

fn planner_rate(project: &Path, contract: &str) -> f64 {
    let artifacts = Artifacts::load(&[project.join("build-info.json")], project).expect("run `make fixtures` first");
    let mut rig = Rig::new(artifacts.into(), contract);
    let (start, mut calls) = (cpu_seconds(), 0);
    for seed in 0..SEEDS {
        let templates = rig.templates(&rig.origin.clone(), CONTRACT);
        let mut planner = rig.planner(templates, seed);
        planner.search(&mut rig.simulator, BUDGET);
        calls += planner.calls();
    }
    calls as f64 / (cpu_seconds() - start)
}

fn forge_rate(root: &Path, project: &str) -> f64 {
    let output = Command::new("node").current_dir(root).args(["bench/forge.mjs", project]).output();
    let output = output.expect("the baseline needs Node.js");
    assert!(output.status.success(), "bench/forge.mjs failed:\n{}", String::from_utf8_lossy(&output.stderr));
    let figures: Value = serde_json::from_slice(&output.stdout).unwrap();
    figures["calls"].as_f64().unwrap() / figures["cpuSeconds"].as_f64().unwrap()
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ThreadCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}
