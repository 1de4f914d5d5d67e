//! Statements and conditions are read from the text. Here they are compared with the compiler's own AST.

use std::collections::BTreeSet;

use serde_json::Value;
use sungari_artifacts::CodeMap;
use sungari_model::{CodeId, Coverage};

use crate::build_info;
use crate::solc::{Build, MILL, SHOP};

#[derive(Debug, Default, PartialEq)]
struct Found {
    functions: BTreeSet<usize>,
    statements: BTreeSet<usize>,
    conditions: BTreeSet<(usize, usize)>,
}

fn span(node: &Value) -> (usize, usize) {
    let numbers: Vec<usize> = node["src"].as_str().unwrap().split(':').map(|text| text.parse().unwrap()).collect();
    (numbers[0], numbers[0] + numbers[1])
}

fn walk(node: &Value, found: &mut Found) {
    let callee = &node["expression"]["name"];
    match node["nodeType"].as_str().unwrap_or_default() {
        "FunctionDefinition" | "ModifierDefinition" if !node["body"]["statements"][0].is_null() => {
            found.functions.insert(span(node).0);
        }
        "ExpressionStatement"
        | "VariableDeclarationStatement"
        | "EmitStatement"
        | "RevertStatement"
        | "Return"
        | "Break"
        | "Continue"
        | "IfStatement"
        | "ForStatement"
        | "WhileStatement"
        | "DoWhileStatement"
        | "TryStatement"
        | "InlineAssembly" => drop(found.statements.insert(span(node).0)),
        "FunctionCall" if callee == "require" || callee == "assert" => {
            found.conditions.insert(span(&node["arguments"][0]));
        }
        "BinaryOperation" if node["operator"] == "&&" || node["operator"] == "||" => {
            found.conditions.insert(span(&node["leftExpression"]));
        }
        _ => {}
    }
    if node["condition"].is_object() && node["nodeType"] != "YulIf" {
        found.conditions.insert(span(&node["condition"]));
    }
    let fields = node.as_object().into_iter().flatten();
    let fields = fields.filter(|(key, _)| !matches!(key.as_str(), "initializationExpression" | "loopExpression"));
    fields.map(|(_, child)| child).chain(node.as_array().into_iter().flatten()).for_each(|child| walk(child, found));
}

#[test]
fn agrees_with_the_ast() {
    for (build, sources) in [(Build::Plain, SHOP), (Build::Old, SHOP), (Build::Plain, MILL)] {
        let path = sources[0].0;
        let mut expected = Found::default();
        walk(&build_info(build, sources)["output"]["sources"][path]["ast"], &mut expected);

        let mut found = Found::default();
        let artifacts = build.artifacts(sources);
        let codes = artifacts.contracts().iter().flat_map(|contract| [(contract, false), (contract, true)]);
        for map in codes.filter_map(|(contract, is_creation)| CodeMap::new(contract, is_creation)) {
            let measure = map.measure(CodeId(0), &Coverage::default());
            let functions = measure.functions.iter().filter(|(place, ..)| place.source.path == path);
            found.functions.extend(functions.map(|(place, ..)| place.span.start));
            let statements = measure.statements.iter().filter(|(place, _)| place.source.path == path);
            found.statements.extend(statements.map(|(place, _)| place.span.start));
            let conditions = measure.branches.iter().map(|branch| &branch.condition);
            let conditions = conditions.filter(|place| place.source.path == path);
            found.conditions.extend(conditions.map(|place| (place.span.start, place.span.end)));
        }
        assert_eq!(found, expected, "{build:?} {path}");
    }
}
