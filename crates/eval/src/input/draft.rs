//! One set of arguments, with the choices that led to it and those still open.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use verdict_record::Origin;
use verdict_text::Words;

use super::memory::Memory;

/// What values are drawn from, besides the schema.
pub(crate) struct Setting<'a> {
    pub workspace: &'a str,
    /// The words of the server's name.
    pub server: &'a Words,
    pub memory: &'a Memory,
    pub provided: &'a verdict_provision::Provided,
    pub seed: u64,
}

/// Departures from the first guess. A place is a JSON pointer with `*` for a list's items.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Choices {
    /// Which candidate, variant or length to take.
    pub picks: BTreeMap<String, usize>,
    pub forced: BTreeMap<String, Value>,
    pub included: BTreeSet<String>,
    pub excluded: BTreeSet<String>,
    pub lengths: BTreeMap<String, usize>,
    /// Properties that errors named inside a structure that has no schema.
    pub learned: BTreeMap<String, Vec<String>>,
    pub all_optional: bool,
}

pub(crate) struct Draft {
    pub arguments: Value,
    pub(super) slots: Vec<Slot>,
    /// The places and names of the optional properties that were left out.
    pub(super) omitted: Vec<(String, Words)>,
}

/// A place where another choice could be made.
pub(super) struct Slot {
    pub place: String,
    pub name: Words,
    /// The words of its description.
    pub about: Words,
    pub value: Value,
    pub origin: Origin,
    pub options: usize,
    pub optional: bool,
    pub kind: SlotKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotKind {
    Scalar,
    /// A free-form object or list, or JSON in a string.
    Structure,
    Variant,
    List,
}

impl Draft {
    pub fn has_alternatives(&self) -> bool {
        !self.slots.is_empty() || !self.omitted.is_empty()
    }

    /// The origin of the value that is least likely to be valid.
    pub fn weakest_origin(&self) -> Origin {
        self.slots.iter().map(|slot| slot.origin).min().unwrap_or(Origin::Schema)
    }
}
