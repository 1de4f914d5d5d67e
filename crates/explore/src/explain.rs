//! Says why each missed edge was missed, and which functions no control calls.

use std::collections::{BTreeMap, BTreeSet};

use alloy_primitives::{Address, I256, U256};
use fastrand::Rng;
use sungari_chain::Simulator;
use sungari_model::{Call, Comparison, Edge, Input, Miss, Operator, Taint, Trace};
use sungari_planner::{Lab, Layout, Planner, World};

use crate::Search;
use crate::page::number;
use crate::recipes::{Recipe, Source};

/// An edge that is absent from the result lies behind another.
pub fn explain(search: &Search) -> (BTreeMap<Edge, Miss>, Vec<String>) {
    let (mut misses, uncalled) = uncalled_functions(search);
    let (book, ledger, proofs) = (search.book.lock(), search.ledger.lock(), search.proofs.lock());
    misses.retain(|edge, _| !ledger.witnesses.contains_key(&edge.at));
    for (&at, trace) in &ledger.witnesses {
        let Some(branch) = trace.branches.iter().find(|branch| branch.at == at) else { continue };
        let edge = branch.edge().opposite();
        if ledger.coverage.has(edge) {
            continue;
        }
        let function = search.catalog.function(trace);
        let blames = book
            .iter()
            .filter(|recipe| recipe.function == function)
            .map(|recipe| blame_page(recipe, trace, &branch.comparison));
        // One control that could have sent the other value clears the page.
        let blames: Option<Vec<_>> = blames.collect();
        let miss = match blames
            .and_then(|blames| blames.into_iter().min_by_key(|miss| !matches!(miss, Miss::Clamped { .. })))
        {
            Some(miss) => miss,
            None if proofs.has_failed_at(edge) => Miss::PageRefused,
            None if ledger.planned.values().any(|edges| edges.contains(&edge)) => Miss::Unproved,
            None if needs_role(&branch.comparison, trace, &search.settings.accounts) => Miss::Role,
            None if branch.comparison.taint().is_empty() => Miss::NoInput,
            None => Miss::Unsolved,
        };
        misses.insert(edge, miss);
    }
    (misses, uncalled)
}

/// A clamp that keeps a field on one side of the comparison, or an argument that no field feeds.
fn blame_page(recipe: &Recipe, trace: &Trace, comparison: &Comparison) -> Option<Miss> {
    let (layout, data) = Layout::of(&trace.call, recipe.function.inputs.as_deref());
    let behind = |input| layout.leaves_behind(input, |leaf| data[leaf].clone());
    let leaves: Vec<_> = comparison.taint().inputs().flat_map(behind).filter(|_| layout == recipe.layout).collect();
    let slots = recipe.slots();
    for &leaf in &leaves {
        let own = data[leaf].word();
        let is_own = |operand: U256, taint: Taint| {
            operand == own && taint.labels().next().is_none() && taint.inputs().flat_map(behind).eq([leaf])
        };
        let bound = match *comparison {
            Comparison { left, left_taint, right, .. } if is_own(left, left_taint) => right,
            Comparison { left, right, right_taint, .. } if is_own(right, right_taint) => left,
            _ => continue,
        };
        match &recipe.sources[leaf] {
            Source::Number { terms, floor, ceiling, .. } if let [(field, factor)] = terms[..] => {
                let sent = |limit: &I256| (limit.saturating_mul(factor) / number::ONE).into_raw();
                let limit =
                    ceiling.filter(|ceiling| sent(ceiling) <= bound).or(floor.filter(|floor| sent(floor) >= bound));
                if let Some(limit) = limit {
                    return Some(Miss::Clamped {
                        field: slots[field].field.label(),
                        limit: slots[field].field.text(limit),
                    });
                }
            }
            Source::Constant(_) | Source::Sender | Source::Supplied(_) => {
                return Some(Miss::PageSupplied { argument: layout.leaves[leaf].path.clone() });
            }
            _ => {}
        }
    }
    None
}

fn needs_role(comparison: &Comparison, trace: &Trace, accounts: &[Address]) -> bool {
    let word = |address: &Address| U256::from_be_slice(address.as_slice());
    let operands = [comparison.left, comparison.right];
    let is_about_sender = comparison.operator == Operator::Equal
        && comparison.taint().contains(Input::Sender)
        && operands.contains(&word(&trace.call.from));
    // The sender may be a burner wallet, which is none of the accounts either.
    let senders = || accounts.iter().chain([&trace.call.from]);
    is_about_sender && operands.iter().any(|operand| !operand.is_zero() && senders().all(|own| word(own) != *operand))
}

/// Runs each function that has no recipe once, to find the branches that it holds.
fn uncalled_functions(search: &Search) -> (BTreeMap<Edge, Miss>, Vec<String>) {
    let (mut simulator, world, mut random) = (Simulator::new(&search.origin), World::default(), Rng::with_seed(0));
    let mut lab = Lab::new(&mut simulator, &world, &mut random);
    let recalled = search.ledger.lock().recalled_functions.clone();
    let (book, from) = (search.book.lock(), search.settings.accounts[0]);
    let mut states = vec![search.origin.clone()];
    states.extend(
        search.waypoints.lock().iter().filter(|waypoint| waypoint.is_notable).map(|waypoint| waypoint.state.clone()),
    );
    let (mut misses, mut uncalled, mut seen) = (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
    for (state, address) in
        states.iter().flat_map(|state| state.contracts().into_iter().map(move |address| (state, address)))
    {
        if !seen.insert(address) {
            continue;
        }
        for function in Planner::functions(&search.catalog, &mut lab, state, address) {
            if recalled.contains(&function) || book.iter().any(|recipe| recipe.function == function) {
                continue;
            }
            uncalled.insert(format!("{}.{}()", function.contract, function.name));
            let arguments = function.inputs.as_deref().and_then(|inputs| Layout::example(inputs, from));
            let Some((selector, arguments)) = function.selector.zip(arguments) else { continue };
            let call =
                Call { from, to: Some(address), value: U256::ZERO, data: [&selector[..], &arguments].concat().into() };
            for branch in lab.preview(state, &call, state.time()).0.branches {
                misses.extend([branch.edge(), branch.edge().opposite()].map(|edge| (edge, Miss::NoControl)));
            }
        }
    }
    (misses, uncalled.into_iter().collect())
}
