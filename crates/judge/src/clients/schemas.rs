//! The parts of an input schema, and what clients find wrong in one.
//!
//! Each test gives the rest of the pointer to the fault.

use serde_json::Value;
use verdict_text::{child, start_of};

const MOST_NODES: usize = 5000;
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "object", "array", "null"];
const UNIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];

pub struct Node<'a> {
    pub(super) pointer: String,
    schema: &'a Value,
    /// It declares a property, and does not merely put a condition on one.
    is_property: bool,
    is_condition: bool,
}

/// The schema and each one inside it, the outer ones first.
pub(super) fn within(schema: &Value) -> Vec<Node<'_>> {
    let mut nodes = vec![Node {
        pointer: "/inputSchema".to_owned(),
        schema,
        is_property: false,
        is_condition: false,
    }];
    for at in 0..MOST_NODES {
        let Some(node) = nodes.get(at) else { break };
        let mut inner = Vec::new();
        for (keyword, value) in node.schema.as_object().into_iter().flatten() {
            let parts: Vec<(Option<String>, &Value)> = match (keyword.as_str(), value) {
                ("properties" | "$defs" | "definitions", Value::Object(map)) => {
                    map.iter().map(|(name, it)| (Some(start_of(name, 80).to_owned()), it)).collect()
                }
                ("anyOf" | "oneOf" | "allOf" | "prefixItems" | "items", Value::Array(list)) => {
                    list.iter().enumerate().map(|(nth, it)| (Some(nth.to_string()), it)).collect()
                }
                ("items" | "additionalProperties" | "not" | "if" | "then" | "else", _) => {
                    vec![(None, value)]
                }
                _ => continue,
            };
            let is_a_branch =
                UNIONS.contains(&keyword.as_str()) && node.schema.get("properties").is_some();
            let is_condition = node.is_condition
                || is_a_branch
                || matches!(keyword.as_str(), "not" | "if" | "then" | "else");
            let base = child(&node.pointer, keyword);
            inner.extend(parts.into_iter().take(MOST_NODES.saturating_sub(nodes.len())).map(
                |(name, schema)| Node {
                    pointer: name.map_or(base.clone(), |name| child(&base, &name)),
                    schema,
                    is_property: keyword == "properties" && !is_condition,
                    is_condition,
                },
            ));
        }
        nodes.append(&mut inner);
    }
    nodes
}

fn here(is_so: bool) -> Option<String> {
    is_so.then(String::new)
}

/// By every draft since the sixth.
pub(super) fn invalid(node: &Node) -> Option<String> {
    let Value::Object(keywords) = node.schema else { return here(!node.schema.is_boolean()) };
    let is_a_type = |it: &Value| it.as_str().is_some_and(|it| TYPES.contains(&it));
    let is_valid = |keyword: &str, value: &Value| match keyword {
        "type" => is_a_type(value) || value.as_array().is_some_and(|all| all.iter().all(is_a_type)),
        "required" => value.as_array().is_some_and(|all| all.iter().all(Value::is_string)),
        "properties" => value.is_object(),
        "enum" | "examples" => value.is_array(),
        "anyOf" | "oneOf" | "allOf" => value.as_array().is_some_and(|all| !all.is_empty()),
        "description" | "title" | "pattern" | "format" => value.is_string(),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "minLength"
        | "maxLength" | "minItems" | "maxItems" => value.is_number(),
        _ => true,
    };
    keywords
        .iter()
        .find(|(keyword, value)| !is_valid(keyword, value))
        .map(|(keyword, _)| child("", keyword))
}

pub(super) fn tuple(node: &Node) -> Option<String> {
    node.schema["items"].is_array().then(|| "/items".to_owned())
}

pub(super) fn array_without_items(node: &Node) -> Option<String> {
    here(node.schema["type"] == "array" && node.schema.get("items").is_none() && !node.is_condition)
}

pub(super) fn untyped(node: &Node) -> Option<String> {
    let mut typing = ["type", "$ref", "enum", "const"].into_iter().chain(UNIONS);
    here(node.is_property && !typing.any(|keyword| node.schema.get(keyword).is_some()))
}

pub(super) fn boolean_property(definition: &Value) -> Option<String> {
    first_property(definition, |_, schema| schema.is_boolean())
}

pub(super) fn first_property(
    definition: &Value,
    is_it: fn(&str, &Value) -> bool,
) -> Option<String> {
    let mut properties = definition["inputSchema"]["properties"].as_object()?.iter();
    let (name, _) = properties.find(|(name, schema)| is_it(name, schema))?;
    Some(child("/inputSchema/properties", start_of(name, 80)))
}

/// A union or one of these other keywords, at the root.
pub(super) fn at_root(definition: &Value, others: &[&str]) -> Option<String> {
    let keyword =
        UNIONS.iter().chain(others).find(|it| definition["inputSchema"].get(it).is_some())?;
    Some(child("/inputSchema", keyword))
}

pub(super) fn undefined_required(definition: &Value) -> Option<String> {
    let schema = &definition["inputSchema"];
    let mut names = schema["required"].as_array()?.iter().filter_map(Value::as_str);
    names
        .any(|name| schema["properties"].get(name).is_none())
        .then(|| "/inputSchema/required".to_owned())
}
