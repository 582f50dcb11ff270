//! Validating against a server's schemas, at a bounded cost and with no fetching.

use jsonschema::{PatternOptions, Validator};
use serde_json::Value;

/// `None` when there is no schema or it cannot be used; nothing is then held against the server.
pub(crate) fn compile(schema: &Value) -> Option<Validator> {
    let mut budget = 50_000;
    if !schema.is_object() || !is_tame(schema, schema, &mut Vec::new(), &mut budget) {
        return None;
    }
    jsonschema::options()
        .should_validate_formats(false)
        .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(20_000))
        .build(schema)
        .ok()
}

/// False when references multiply the schema past the budget, as a few lines of them can.
fn is_tame<'a>(
    node: &'a Value,
    root: &'a Value,
    path: &mut Vec<&'a str>,
    budget: &mut u32,
) -> bool {
    const DEEPEST_REFERENCE: usize = 24;
    let Some(left) = budget.checked_sub(1) else { return false };
    *budget = left;
    match node {
        Value::Array(items) => items.iter().all(|item| is_tame(item, root, path, budget)),
        Value::Object(map) => map.iter().all(|(key, value)| match (key.as_str(), value.as_str()) {
            ("$defs" | "definitions", _) => true,
            ("$ref", Some(reference)) if !path.contains(&reference) => {
                path.push(reference);
                let tame = path.len() <= DEEPEST_REFERENCE
                    && follow(root, reference).is_none_or(|to| is_tame(to, root, path, budget));
                path.pop();
                tame
            }
            _ => is_tame(value, root, path, budget),
        }),
        _ => true,
    }
}

/// The target of a local reference.
pub(crate) fn follow<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let pointer = reference.strip_prefix('#')?;
    root.pointer(pointer).or_else(|| root.pointer(&pointer.replace("%24", "$").replace("%20", " ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn references_that_multiply_or_leave_the_document_give_no_validator() {
        let level = |n: usize| {
            let next = json!({"$ref": format!("#/$defs/d{}", n + 1)});
            (format!("d{n}"), json!({"allOf": [next, next, next]}))
        };
        let definitions: serde_json::Map<_, _> = (0..20).map(level).collect();
        assert!(compile(&json!({"$ref": "#/$defs/d0", "$defs": definitions})).is_none());
        assert!(compile(&json!({"$ref": "file:///schema.json"})).is_none());
        assert!(compile(&json!({"properties": {"next": {"$ref": "#"}}})).is_some());
    }
}
