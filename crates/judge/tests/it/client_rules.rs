//! Each client rule has a tool list that breaks it.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use verdict_judge::Judge;
use verdict_judge::clients::RULES;
use verdict_judge::model::Catalogue;
use verdict_record::{Kind, Listing, Run};
use verdict_report::Server;

fn broken(definitions: Vec<Value>, instructions: &str) -> Vec<String> {
    let server = Server { instructions: Some(instructions.to_owned()), ..Server::default() };
    let listings = vec![Listing { kind: Kind::Tool, definitions, problem: None }];
    let run = Run { server: Some(server), listings, ..Run::default() };
    let evaluation = Judge::new(&Catalogue::of(&run)).evaluation(&run);
    evaluation.clients.unwrap().breaches.into_iter().map(|it| it.rule).collect()
}

fn named(name: &str) -> Value {
    json!({"name": name, "inputSchema": {"type": "object", "properties": {}}})
}

fn with(schema: Value) -> Value {
    json!({"name": "find", "inputSchema": schema})
}

fn taking(property: Value) -> Value {
    with(json!({"type": "object", "properties": {"a": property}}))
}

#[test]
fn each_rule_finds_its_fault_and_no_other() {
    let many = |count: usize| (0..count).map(|n| named(&format!("t{n}"))).collect();
    let cases: Vec<(Vec<Value>, &str)> = vec![
        (vec![named("notes.add")], "claude-name openai-name"),
        (vec![named("1st")], "gemini-name"),
        (vec![named(&"a".repeat(59))], "gemini-long-name cursor-long-name"),
        (vec![with(json!({"properties": {"ids[]": {"type": "string"}}}))], "claude-property-name"),
        (
            vec![with(json!({"properties": {}, "oneOf": [{}]}))],
            "claude-root-union claude-code-root-union openai-root-union vscode-root-keyword",
        ),
        (vec![with(json!({}))], "openai-no-properties"),
        (vec![with(json!({"properties": {}, "required": ["a"]}))], "vscode-undefined-required"),
        (
            vec![taking(json!({"type": "number", "exclusiveMinimum": true}))],
            "claude-invalid-schema vscode-invalid-schema",
        ),
        (vec![taking(json!({"type": "array", "items": [{"type": "number"}]}))], "claude-tuple"),
        (
            vec![taking(json!({"anyOf": [{"type": "array"}]}))],
            "openai-array-items vscode-array-items",
        ),
        (vec![taking(json!(true))], "claude-code-boolean-schema gemini-untyped-property"),
        (
            vec![taking(json!({"type": "string", "description": "a".repeat(5000)}))],
            "codex-large-schema",
        ),
        (
            vec![
                json!({"name": "a", "description": "a".repeat(2049), "inputSchema": {"properties": {}}}),
            ],
            "claude-code-long-description",
        ),
        (many(513), "openai-tool-count gemini-tool-count"),
        (many(128), ""),
        (
            vec![taking(
                json!({"type": "object", "properties": {"type": {"enum": ["array"]}, "required": {"type": "boolean"}}}),
            )],
            "",
        ),
        (
            vec![taking(
                json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": {"type": "array"}}),
            )],
            "",
        ),
    ];
    for (definitions, rules) in &cases {
        assert_eq!(broken(definitions.clone(), "").join(" "), *rules, "{}", definitions[0]);
    }
    assert_eq!(broken(many(1), &"a".repeat(2049)), ["claude-code-long-instructions"]);
    let seen: BTreeSet<_> = cases.iter().flat_map(|(_, rules)| rules.split(' ')).collect();
    let others: Vec<_> = RULES.iter().map(|rule| rule.id).filter(|id| !seen.contains(id)).collect();
    // The two that need replies have fixture servers.
    assert_eq!(
        others,
        ["claude-code-long-instructions", "claude-code-large-reply", "error-breaks-output-schema"]
    );
}
