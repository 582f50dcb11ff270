//! Finding and changing parts of the arguments with which a tool has worked.

use serde_json::Value;
use verdict_record::WORKSPACE;
use verdict_text::{Words, leaves};

use crate::model::{Callable, Form, Property, Shape, paths_named};

/// A top-level argument whose name is made of these words alone.
pub(super) fn property(tool: &Callable, words: &str) -> Option<Property> {
    let shape = tool.shape();
    shape.properties().into_iter().find(|it| Words::of(&it.name).only(words)).cloned()
}

/// Whether it is of a form, or may be.
pub(super) fn may_be(shape: &Shape, is_it: fn(&Form) -> bool) -> bool {
    match &shape.form {
        Form::Either(variants) => variants.iter().any(|variant| may_be(variant, is_it)),
        form => is_it(form),
    }
}

pub(super) fn number_property(tool: &Callable, words: &str) -> Option<Property> {
    property(tool, words).filter(|it| may_be(&it.shape, |form| matches!(form, Form::Number(_))))
}

/// The values of an enum, also of one that may be null.
pub(super) fn choices(shape: &Shape) -> Vec<&Value> {
    match &shape.form {
        Form::Either(variants) if shape.choices.is_empty() => {
            variants.iter().flat_map(choices).collect()
        }
        _ => shape.choices.iter().filter(|choice| !choice.is_null()).collect(),
    }
}

pub(super) fn with(arguments: &Value, name: &str, value: impl Into<Value>) -> Value {
    let mut arguments = arguments.clone();
    if let Some(members) = arguments.as_object_mut() {
        members.insert(name.to_owned(), value.into());
    }
    arguments
}

pub(super) fn with_at(arguments: &Value, pointer: &str, value: impl Into<Value>) -> Value {
    let mut arguments = arguments.clone();
    if let Some(place) = arguments.pointer_mut(pointer) {
        *place = value.into();
    }
    arguments
}

/// Without the options, which could narrow a reply. A path stays, since it says where to look.
pub(super) fn bare(tool: &Callable, arguments: &Value) -> Value {
    let mut arguments = arguments.clone();
    let shape = tool.shape();
    if let Some(members) = arguments.as_object_mut() {
        for option in shape.properties().iter().filter(|property| !property.required) {
            if members.get(&option.name).is_some_and(|value| places(value).is_empty()) {
                members.remove(&option.name);
            }
        }
    }
    arguments
}

/// The first text whose key has one of these words: its pointer, and the text.
pub(super) fn text_under<'v>(arguments: &'v Value, words: &str) -> Option<(String, &'v str)> {
    let mut leaves = leaves(arguments).into_iter();
    leaves.find_map(|leaf| {
        Words::of(leaf.key).any(words).then_some((leaf.pointer, leaf.value.as_str()?))
    })
}

/// The tool's description and those of its arguments, in lower case.
fn wording(tool: &Callable) -> String {
    let leaves = leaves(&tool.definition["inputSchema"]);
    let described = leaves
        .iter()
        .filter(|leaf| leaf.key != "$schema")
        .map(|leaf| format!("{} {}", leaf.pointer, leaf.value));
    format!("{} {} {}", tool.name, tool.description(), described.collect::<String>()).to_lowercase()
}

pub(super) fn says(tool: &Callable, phrases: &[&str]) -> bool {
    let wording = wording(tool);
    phrases.iter().any(|phrase| wording.contains(phrase))
}

/// An argument that names something in the workspace.
pub(super) struct Place {
    pub pointer: String,
    /// What stands before a path from the workspace, in the spelling that worked.
    prefix: String,
    /// From the workspace.
    pub path: String,
}

impl Place {
    pub fn extension(&self) -> Option<&str> {
        Some(self.path.rsplit('/').next()?.rsplit_once('.')?.1)
    }

    pub fn is_plain_text(&self) -> bool {
        matches!(self.extension(), Some("txt" | "md"))
    }

    pub fn is_an_office_file(&self) -> bool {
        matches!(self.extension(), Some("docx" | "xlsx" | "pptx"))
    }

    pub fn is_a_folder(&self) -> bool {
        self.extension().is_none()
    }

    pub fn spelling(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn naming(&self, arguments: &Value, path: &str) -> Value {
        with_at(arguments, &self.pointer, self.spelling(path))
    }
}

pub(super) fn places(arguments: &Value) -> Vec<Place> {
    let place = |pointer: String, value: &Value| {
        let text = value.as_str()?;
        let (prefix, path) = match text.split_once(WORKSPACE) {
            Some((scheme @ ("" | "file://"), rest)) => {
                (format!("{scheme}{WORKSPACE}/"), rest.trim_start_matches('/'))
            }
            _ if text == "." => (String::new(), ""),
            _ if !paths_named(value).is_empty() => (String::new(), text),
            _ => return None,
        };
        Some(Place { pointer, prefix, path: path.to_owned() })
    };
    leaves(arguments).into_iter().filter_map(|leaf| place(leaf.pointer, leaf.value)).collect()
}

pub(super) fn only_place(arguments: &Value) -> Option<Place> {
    let [place] = places(arguments).try_into().ok()?;
    Some(place)
}

/// The list that holds the value at a pointer, at any depth above it.
pub(super) fn list_above<'p>(arguments: &Value, pointer: &'p str) -> Option<&'p str> {
    let mut above = pointer.match_indices('/').map(|(at, _)| &pointer[..at]);
    above.find(|part| arguments.pointer(part).is_some_and(Value::is_array))
}
