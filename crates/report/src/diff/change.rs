//! One difference between two reports.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::view::Text;

#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    /// Of the tool, check or measure.
    pub name: String,
    pub effect: Effect,
    pub summary: String,
    /// Null where there was nothing.
    pub old: Value,
    pub new: Value,
    /// The differing parts of `old` and `new`, each a label and a line.
    #[serde(skip)]
    pub(super) excerpts: Vec<(&'static str, String)>,
}

/// The most telling first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Score,
    Flag,
    Tool,
    Reach,
    Description,
    Schema,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Regression,
    Neutral,
    Improvement,
}

impl Change {
    pub(super) fn new(kind: Kind, name: &str, effect: Effect, summary: String) -> Self {
        let (old, new) = (Value::Null, Value::Null);
        Self { kind, name: name.to_owned(), effect, summary, old, new, excerpts: Vec::new() }
    }

    pub(super) fn between(self, old: impl Serialize, new: impl Serialize) -> Self {
        Self { old: serde_json::json!(old), new: serde_json::json!(new), ..self }
    }

    /// Its summary and the parts that differ, as one line that is safe to show.
    pub fn line(&self) -> String {
        let parts = self.excerpts.iter().filter(|(_, line)| !line.is_empty());
        let parts =
            parts.take(8).map(|(label, line)| format!("; {label}: {}", Text::cut(line, 400)));
        format!("{}{}", self.summary, parts.collect::<String>())
    }

    /// True for a new host, program or tool, and for other words to the model.
    pub(super) fn widens(&self) -> bool {
        match self.kind {
            Kind::Tool => self.old.is_null(),
            Kind::Description => true,
            Kind::Schema => descriptions(&self.old) != descriptions(&self.new),
            Kind::Reach if matches!(self.name.as_str(), "hosts" | "programs") => {
                self.excerpts.iter().any(|(label, names)| *label == "added" && !names.is_empty())
            }
            Kind::Reach | Kind::Score | Kind::Flag => false,
        }
    }

    pub(super) fn with(mut self, label: &'static str, line: &str) -> Self {
        self.excerpts.push((label, line.to_owned()));
        self
    }
}

/// Each description in a part of a definition, in the order of the sorted keys.
fn descriptions(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(descriptions).collect(),
        Value::Object(fields) => {
            let sorted: BTreeMap<&String, &Value> = fields.iter().collect();
            let inner = sorted.into_values().flat_map(descriptions);
            value["description"].as_str().into_iter().chain(inner).collect()
        }
        _ => Vec::new(),
    }
}

pub(super) fn short(name: &str) -> Text {
    Text::cut(name, crate::words::NAME_CHARS)
}
