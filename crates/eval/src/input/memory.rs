//! What earlier calls have shown to exist.

use std::collections::{HashMap, VecDeque};

use serde_json::Value;
use verdict_judge::model::{Callable, Fact};
use verdict_record::KEYWORD;
use verdict_text::{Words, listed};

#[derive(Default)]
pub(crate) struct Memory {
    /// By the last word of the key, newest first.
    shelves: HashMap<String, VecDeque<Entry>>,
    /// Files and folders that calls have made, newest first.
    made: VecDeque<String>,
    elements: HashMap<String, Value>,
}

struct Entry {
    key: Words,
    /// What the tool and the enclosing object were about.
    context: Words,
    value: Value,
    /// It was made by a call of ours, so it surely exists and is ours to change.
    is_ours: bool,
}

/// Keeps look-ups cheap however many tools there are.
const SHELF_SIZE: usize = 96;
const IDENTIFIERS: &str = "id uuid identifier pid handle ref mention";
const NAMES: &str = "name key title slug label";

impl Memory {
    pub fn learn(&mut self, tool: &Callable, facts: &[Fact]) {
        let (elements, facts): (Vec<_>, Vec<_>) =
            facts.iter().partition(|fact| fact.is_an_element());
        if !elements.is_empty() {
            self.elements =
                elements.iter().map(|it| (it.parent.to_string(), it.value.clone())).collect();
        }
        for fact in facts.into_iter().rev() {
            let shelf = self.shelves.entry(fact.key.head().to_owned()).or_default();
            let mut entry = Entry {
                key: fact.key.clone(),
                context: tool.words.joined(&fact.parent).joined(&fact.key),
                value: fact.value.clone(),
                is_ours: tool.role.makes(),
            };
            if let Some(at) =
                shelf.iter().position(|old| old.value == entry.value && old.key == entry.key)
                && let Some(old) = shelf.remove(at)
            {
                entry.is_ours |= old.is_ours;
                let fresh = entry.context.without(|word| old.context.has(word));
                entry.context = old.context.joined(&fresh).iter().take(12).collect();
            }
            shelf.push_front(entry);
            shelf.truncate(SHELF_SIZE);
        }
    }

    /// True when a value has been seen under this very key.
    pub(super) fn knows(&self, key: &Words) -> bool {
        self.shelves
            .get(key.head())
            .is_some_and(|shelf| shelf.iter().any(|entry| entry.key == *key))
    }

    /// The latest reference to the element of a page with this label.
    pub fn element(&self, label: &str) -> Option<Value> {
        self.elements.get(&Words::of(label).to_string()).cloned()
    }

    pub fn learn_file(&mut self, path: String) {
        self.made.retain(|known| *known != path);
        self.made.push_front(path);
        self.made.truncate(SHELF_SIZE);
    }

    pub fn files_made(&self) -> impl Iterator<Item = &str> {
        self.made.iter().map(String::as_str)
    }

    /// The likeliest values for a property, best first. `context` is what its tool is about.
    pub(super) fn recall(&self, name: &Words, context: &Words, about: &Words) -> Vec<Value> {
        let head = name.head();
        let qualifiers: Words = name.qualifiers().iter().map(String::as_str).collect();
        let wants_id = listed(IDENTIFIERS, head);
        let is_generic = wants_id || listed(NAMES, head);
        // `task_id` and plain `task` are both about a task; plain `id` is about the tool's noun.
        let subject = match (is_generic, qualifiers.is_empty()) {
            (false, _) => name,
            (true, false) => &qualifiers,
            (true, true) => context,
        };
        let mut shelves: Vec<&str> = vec![head];
        if wants_id || about.any("id uuid identifier") {
            shelves.extend(IDENTIFIERS.split(' '));
        }
        shelves.extend(NAMES.split(' ').chain(["id"]));
        shelves.extend(subject.iter().take(3));

        let mut ranked: Vec<(usize, &Value)> = Vec::new();
        for (rank, shelf) in shelves.iter().enumerate() {
            if shelves[..rank].contains(shelf) {
                continue;
            }
            let same_kind = *shelf == head || (wants_id && listed(IDENTIFIERS, shelf));
            let described = about.has(shelf);
            for entry in self.shelves.get(*shelf).into_iter().flatten() {
                let on_subject = subject.shared_with(&entry.context).min(2);
                let same_key = entry.key == *name && (name.len() > 1 || !is_generic);
                if !(same_kind || on_subject > 0 || (described && !is_generic)) {
                    continue;
                }
                let score = 50 * usize::from(same_key)
                    + 30 * usize::from(same_kind)
                    + 12 * usize::from(*shelf == head)
                    + 25 * on_subject
                    + 10 * usize::from(described)
                    + 8 * usize::from(entry.is_ours)
                    + 6 * usize::from(
                        !wants_id
                            && entry.value.as_str().is_some_and(|text| text.contains(KEYWORD)),
                    )
                    + 3 * context.shared_with(&entry.context).min(2);
                ranked.push((score, &entry.value));
            }
        }
        ranked.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let mut values: Vec<Value> = Vec::new();
        for (_, value) in ranked {
            if values.len() < 5 && !values.contains(value) {
                values.push(value.clone());
            }
        }
        values
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use verdict_judge::model::facts_in_reply;
    use verdict_record::Kind;

    use super::*;

    #[test]
    fn an_id_is_recalled_for_the_thing_that_it_names() {
        let mut memory = Memory::default();
        for (name, reply) in
            [("create_project", r#"{"id": "p1"}"#), ("create_task", r#"{"id": "t1"}"#)]
        {
            let tool = Callable::new(Kind::Tool, json!({"name": name})).unwrap();
            memory.learn(&tool, &facts_in_reply(None, reply));
        }
        let first = |name, tool| {
            memory.recall(&Words::of(name), &Words::of(tool), &Words::default()).remove(0)
        };
        assert_eq!(first("projectId", "task"), "p1");
        assert_eq!(first("id", "project"), "p1");
        assert_eq!(first("task", "comment"), "t1");
    }
}
