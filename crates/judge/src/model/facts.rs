//! Picking ids, names and paths out of replies and out of our own arguments.

use serde_json::Value;
use verdict_text::{Words, embedded, start_of};

use crate::data;

/// A value that a later call may need.
#[derive(Debug, Clone, PartialEq)]
pub struct Fact {
    pub key: Words,
    /// The name of the object or list that held it.
    pub parent: Words,
    pub value: Value,
}

impl Fact {
    /// The reference of an element of a page, whose label is its `parent`.
    pub fn is_an_element(&self) -> bool {
        self.key.len() == 2 && self.key.has("page") && self.key.has("ref")
    }

    pub fn is_hash(&self) -> bool {
        self.key.ends_in(data::HASH_KEYS)
    }
}

const MOST_FACTS: usize = 120;
const LONGEST_VALUE: usize = 300;

pub fn facts_in_arguments(arguments: &Value) -> Vec<Fact> {
    let mut facts = Facts::default();
    facts.walk(arguments, "", "");
    facts.0
}

pub fn facts_in_reply(structured: Option<&Value>, text: &str) -> Vec<Fact> {
    let mut facts = Facts::default();
    let text = start_of(text, 24_000);
    for (label, reference) in super::page::references(text) {
        facts.push("page ref", label, reference.into());
    }
    let documents = embedded(text);
    for document in structured.into_iter().chain(&documents) {
        facts.walk(document, "", "");
    }
    if !(documents.len() == 1 && text.trim_start().starts_with(['{', '['])) {
        facts.read_prose(text);
    }
    facts.0
}

#[derive(Default)]
struct Facts(Vec<Fact>);

impl Facts {
    fn push(&mut self, key: &str, parent: &str, value: Value) {
        if self.0.len() < MOST_FACTS {
            let fact = Fact {
                key: Words::of(start_of(key, 60)),
                parent: Words::of(start_of(parent, 60)),
                value,
            };
            if !self.0.contains(&fact) {
                self.0.push(fact);
            }
        }
    }

    fn walk(&mut self, value: &Value, key: &str, parent: &str) {
        match value {
            _ if self.0.len() >= MOST_FACTS => {}
            Value::Object(map) => {
                for (name, item) in map.iter().take(60) {
                    self.walk(item, name, key);
                    // A map of objects is often keyed by their ids.
                    if item.is_object()
                        && !key.is_empty()
                        && name.contains(|c: char| c.is_ascii_digit())
                    {
                        self.push("id", key, name.as_str().into());
                    }
                }
            }
            Value::Array(items) => {
                // The newest entries of a long list tend to be at one end or the other.
                let ends = items.iter().take(4).chain(items.iter().skip(4).rev().take(2));
                ends.for_each(|item| self.walk(item, key, parent));
            }
            Value::String(text) if text.len() > LONGEST_VALUE || text.contains('\n') => {}
            Value::String(text) if !text.is_empty() => {
                self.push(if key.is_empty() { "name" } else { key }, parent, value.clone());
            }
            Value::Number(_) if !key.is_empty() => self.push(key, parent, value.clone()),
            _ => {}
        }
    }

    fn read_prose(&mut self, text: &str) {
        for found in data::LABELLED_ID.captures_iter(text).take(24) {
            let noun = found.get(1).map_or("", |noun| noun.as_str());
            if found[3].contains(|c: char| c.is_ascii_digit()) {
                self.push(&found[2], noun, found[3].into());
            }
        }
        for found in data::ID_LIKE.captures_iter(text).take(24) {
            let noun = found.get(1).or(found.get(3)).map_or("", |noun| noun.as_str());
            let token =
                found.get(2).or(found.get(4)).or(found.get(5)).map_or("", |token| token.as_str());
            if token.contains(|c: char| c.is_ascii_digit()) {
                self.push("mention", noun, token.into());
            }
        }
        for line in text.lines().take(120) {
            if let Some(found) = data::LABELLED_LINE.captures(line) {
                self.push(
                    &found[1],
                    "",
                    found[2].trim_matches([' ', '`', '"', '\'', '*', ',']).into(),
                );
            } else if let Some(found) = data::BULLET.captures(line) {
                self.push("name", "", found[1].into());
            }
        }
        for path in data::ABSOLUTE_PATH.captures_iter(text).take(6) {
            self.push("path", "", path[1].into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has(text: &str, key: &str, value: &str) -> bool {
        facts_in_reply(None, text).iter().any(|fact| fact.key.head() == key && fact.value == value)
    }

    #[test]
    fn ids_are_found_in_json_and_in_prose() {
        assert!(has(r#"Done: {"task": {"taskId": "t-9"}}"#, "id", "t-9"));
        assert!(has("**Task ID:** `a1b2c3`", "id", "a1b2c3"));
        assert!(has("Process started with PID 412 (shell: sh)", "pid", "412"));
        assert!(has("Created note #17", "mention", "17"));
        assert!(has("Vaults:\n  - work", "name", "work"));
    }
}
