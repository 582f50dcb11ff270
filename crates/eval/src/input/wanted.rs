//! A value that is wanted, with all that is known about it, and the candidates for it.

use serde_json::Value;
use verdict_judge::model::{Callable, Shape};
use verdict_record::Origin;
use verdict_text::Words;

use super::draft::Setting;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Candidate {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Default)]
pub(super) struct Candidates(pub Vec<Candidate>);

impl Candidates {
    pub fn add<V: Into<Value>>(&mut self, origin: Origin, values: impl IntoIterator<Item = V>) {
        for value in values.into_iter().map(Into::into) {
            if !self.0.iter().any(|known| known.value == value) {
                self.0.push(Candidate { value, origin });
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone)]
pub(super) struct Wanted<'a> {
    pub setting: &'a Setting<'a>,
    pub tool: &'a Callable,
    pub shape: &'a Shape,
    pub name: Words,
    /// The name of the object or list that holds it.
    pub parent: Words,
    /// The names beside it in the same object.
    pub siblings: &'a Words,
    /// Its own description, or else its line in the tool's.
    pub description: String,
    pub about: Words,
    /// Its place in the list that holds it, so that items differ.
    pub nth: usize,
    /// How many values of the same type come before it in its object.
    pub ordinal: usize,
}

impl Wanted<'_> {
    /// True when it is the far end of a pair, such as `target` beside `source`.
    pub fn is_second(&self) -> bool {
        self.name.any("to target end dest destination second other until before right b y")
            || self.name.head().ends_with('2')
    }

    pub fn says(&self, phrase: &str) -> bool {
        self.about.contains_phrase(&Words::of(phrase))
    }

    /// Values that the schema itself offers.
    pub fn suggested(&self) -> impl Iterator<Item = Value> {
        self.shape.default.iter().chain(&self.shape.examples).cloned()
    }

    pub fn remembered(&self) -> Vec<Value> {
        let context = self.tool.nouns.joined(&self.parent);
        self.setting.memory.recall(&self.name, &context, &self.about)
    }
}

/// The list, starting from its `nth` entry.
pub(super) fn rotated<T: Clone>(values: &[T], nth: usize) -> Vec<T> {
    let mut values = values.to_vec();
    let by = nth % values.len().max(1);
    values.rotate_left(by);
    values
}
