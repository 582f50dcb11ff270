//! Validating against a server's schemas, at a bounded cost and with no fetching.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use jsonschema::{PatternOptions, Validator};
use regex::Regex;
use serde_json::Value;

use super::cost;
use crate::data;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Formats {
    Ignored,
    /// As the official client does for a result.
    Checked,
}

/// The library is stricter than the official client, so each of its formats is replaced by a laxer one, or by none.
static FORMATS: [(&str, Option<&LazyLock<Regex>>); 19] = [
    ("date", Some(&data::DATE_FORMAT)),
    ("date-time", Some(&data::DATE_TIME_FORMAT)),
    ("email", Some(&data::EMAIL_FORMAT)),
    ("uri", Some(&data::URI_FORMAT)),
    ("uuid", Some(&data::UUID_FORMAT)),
    ("duration", None),
    ("hostname", None),
    ("idn-email", None),
    ("idn-hostname", None),
    ("ipv4", None),
    ("ipv6", None),
    ("iri", None),
    ("iri-reference", None),
    ("json-pointer", None),
    ("regex", None),
    ("relative-json-pointer", None),
    ("time", None),
    ("uri-reference", None),
    ("uri-template", None),
];

/// One schema's validator, which is compiled on demand and kept only while it is among the latest.
#[derive(Default)]
pub(super) struct Compiled(Mutex<Weak<Option<Validator>>>);

impl Compiled {
    pub fn of(&self, schema: &Value, formats: Formats) -> Arc<Option<Validator>> {
        const MOST_KEPT: usize = 24;
        thread_local!(static LATEST: RefCell<VecDeque<Arc<Option<Validator>>>> = RefCell::default());
        let mut own = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        own.upgrade().unwrap_or_else(|| {
            let validator = Arc::new(compile(schema, formats));
            *own = Arc::downgrade(&validator);
            LATEST.with_borrow_mut(|latest| {
                latest.truncate(MOST_KEPT);
                latest.push_front(Arc::clone(&validator));
            });
            validator
        })
    }
}

/// `None` when there is no schema or it cannot be used; nothing is then held against the server.
fn compile(schema: &Value, formats: Formats) -> Option<Validator> {
    let mut budget = Budget { root: schema, left: 50_000 };
    let is_usable = schema.is_object() && cost::of_value(schema) < 4 << 20;
    is_usable.then(|| budget.compile(schema, &mut Vec::new(), 0))??;
    let patterns = PatternOptions::fancy_regex()
        .backtrack_limit(20_000)
        .size_limit(1 << 20)
        .dfa_size_limit(64 << 10);
    let formats_checked = FORMATS.iter().fold(jsonschema::options(), |options, (name, pattern)| {
        let pattern = *pattern;
        options.with_format(*name, move |text: &str| pattern.is_none_or(|it| it.is_match(text)))
    });
    formats_checked
        .should_validate_formats(formats == Formats::Checked)
        .with_pattern_options(patterns)
        .build(schema)
        .ok()
}

/// False when checking this value would take too long, as a schema that refers to itself can.
pub(super) fn can_check(schema: &Value, value: &Value) -> bool {
    Budget { root: schema, left: 500_000 }.check(schema, value, 0).is_some()
}

struct Budget<'a> {
    root: &'a Value,
    left: usize,
}

impl<'a> Budget<'a> {
    fn spend(&mut self, amount: usize) -> Option<()> {
        self.left = self.left.checked_sub(amount)?;
        Some(())
    }

    /// Walks the schema with its references written out, which a few lines can multiply.
    fn compile(&mut self, node: &'a Value, path: &mut Vec<&'a str>, depth: usize) -> Option<()> {
        const DEEPEST: usize = 96;
        self.spend(if depth > DEEPEST { usize::MAX } else { 1 })?;
        let members = match node {
            Value::Array(items) => {
                return items.iter().try_for_each(|item| self.compile(item, path, depth + 1));
            }
            Value::Object(members) => members,
            Value::String(text) => return self.spend(text.len() / 256),
            _ => return Some(()),
        };
        members.iter().try_for_each(|(key, value)| match (key.as_str(), value) {
            ("$defs" | "definitions", _) => Some(()),
            // We cannot follow these, and so cannot tell what they cost.
            ("$dynamicRef" | "$recursiveRef", Value::String(_)) => None,
            ("$id", Value::String(_)) if depth > 0 && members.contains_key("$defs") => None,
            ("$ref", Value::String(reference)) if !path.contains(&reference.as_str()) => {
                path.push(reference);
                self.compile(follow(self.root, reference)?, path, depth + 1)?;
                path.pop().map(drop)
            }
            ("pattern", Value::String(pattern)) => self.spend(100 + cost::of_pattern(pattern)?),
            ("patternProperties", Value::Object(patterns)) => {
                patterns.keys().try_for_each(|it| self.spend(100 + cost::of_pattern(it)?))?;
                self.compile(value, path, depth + 1)
            }
            // Each is compiled with all that stands beside it once more.
            ("unevaluatedProperties" | "unevaluatedItems", _) => {
                self.spend(self.left / 2 + 2000)?;
                self.compile(value, path, depth + 1)
            }
            _ => self.compile(value, path, depth + 1),
        })
    }

    /// Walks every part of the schema that could apply to each part of the value.
    fn check(&mut self, node: &Value, value: &Value, depth: usize) -> Option<()> {
        const DEEPEST: usize = 200;
        self.spend(if depth > DEEPEST { usize::MAX } else { 1 })?;
        let keywords = match node {
            Value::Array(nodes) => {
                return nodes.iter().try_for_each(|node| self.check(node, value, depth + 1));
            }
            Value::Object(keywords) => keywords,
            _ => return Some(()),
        };
        let (items, members) = (value.as_array(), value.as_object());
        let matching = |text: &str| 4 + text.len() / 8;
        keywords.iter().try_for_each(|(keyword, inner)| match keyword.as_str() {
            "$ref" => self.check(follow(self.root, inner.as_str()?)?, value, depth + 1),
            "allOf" | "anyOf" | "oneOf" | "not" | "if" | "then" | "else" => {
                self.check(inner, value, depth + 1)
            }
            "dependentSchemas" | "dependencies" => {
                inner.as_object()?.values().try_for_each(|node| self.check(node, value, depth + 1))
            }
            "properties" => members
                .into_iter()
                .flatten()
                .try_for_each(|(name, it)| self.check(&inner[name], it, depth + 1)),
            "patternProperties" => members.into_iter().flatten().try_for_each(|(name, it)| {
                inner.as_object()?.values().try_for_each(|node| {
                    self.spend(matching(name)).and_then(|()| self.check(node, it, depth + 1))
                })
            }),
            "propertyNames" => members
                .into_iter()
                .flatten()
                .try_for_each(|(name, _)| self.check(inner, &name.as_str().into(), depth + 1)),
            "additionalProperties" | "unevaluatedProperties" => members
                .into_iter()
                .flatten()
                .try_for_each(|(_, it)| self.check(inner, it, depth + 1)),
            "items" | "prefixItems" | "additionalItems" | "unevaluatedItems" | "contains" => {
                items.into_iter().flatten().try_for_each(|item| self.check(inner, item, depth + 1))
            }
            "pattern" => self.spend(value.as_str().map_or(0, matching)),
            "minLength" | "maxLength" => {
                self.spend(value.as_str().map_or(0, |text| text.len() / 1024))
            }
            "uniqueItems" => self.spend(cost::of_value(value) / 256),
            "enum" | "required" => self.spend(inner.as_array().map_or(0, Vec::len) / 8),
            _ => Some(()),
        })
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
        let compile = |schema: &Value| compile(schema, Formats::Ignored);
        let definitions: serde_json::Map<_, _> = (0..20).map(level).collect();
        assert!(compile(&json!({"$ref": "#/$defs/d0", "$defs": definitions})).is_none());
        assert!(compile(&json!({"$ref": "file:///schema.json"})).is_none());
        assert!(compile(&json!({"properties": {"next": {"$ref": "#"}}})).is_some());
    }

    #[test]
    fn a_value_that_a_schema_would_go_over_without_end_is_not_checked() {
        let again = json!({"items": {"$ref": "#"}});
        let (schema, nested) = (json!({"anyOf": [again, again]}), |depth| {
            (0..depth).fold(json!(1), |it, _| json!([it]))
        });
        assert!(can_check(&schema, &nested(5)) && !can_check(&schema, &nested(60)));
        assert!(!can_check(&json!({"allOf": [{"$ref": "#"}]}), &json!({})));
    }
}
