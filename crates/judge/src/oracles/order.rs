//! Checking the answer of a tool that sorts a plain list.

use serde_json::Value;
use verdict_text::{Words, as_text, start_of};

use super::Proof;
use super::proof::wrong;
use crate::data;
use crate::model::Callable;

/// True when its name promises to sort, and nothing more.
fn sorts_a_list(tool: &Callable) -> bool {
    tool.words.has("sort") && tool.words.only(data::PLAIN_SORT)
}

pub(super) fn check(tool: &Callable, arguments: &Value, text: &str) -> Option<Proof> {
    let arguments = arguments.as_object().filter(|_| sorts_a_list(tool))?;
    let mut items = arguments.values().find_map(Value::as_array)?.clone();
    let are_numbers = items.iter().all(Value::is_number);
    if tool.summary.any(data::OTHER_ORDERS) || (are_numbers && tool.summary.any(data::TEXT_ORDERS))
    {
        return None;
    }
    let mut descends = direction(&tool.summary);
    for (name, value) in arguments.iter().filter(|(_, value)| !value.is_array()) {
        descends = Some(match value {
            Value::String(word) => direction(&Words::of(word))?,
            Value::Bool(is_so) => direction(&Words::of(name))? == *is_so,
            _ => return None,
        });
    }
    match are_numbers {
        true => items.sort_by(|a, b| f64::total_cmp(&number(a), &number(b))),
        false => items.sort_by_key(as_text),
    }
    let rising: Vec<String> = items.iter().map(as_text).collect();
    let falling: Vec<String> = rising.iter().rev().cloned().collect();
    let right = match descends {
        Some(true) => vec![&falling],
        Some(false) => vec![&rising],
        None => vec![&rising, &falling],
    };
    // A reply may show the list more than once: as it was given, and sorted.
    let tokens = data::LIST_ITEM.find_iter(start_of(text, 4000));
    let shown: Vec<String> = tokens
        .map(|token| token.as_str().trim_end_matches(".0").to_owned())
        .filter(|token| rising.contains(token))
        .collect();
    let is_whole = |list: &[String]| rising.iter().all(|item| list.contains(item));
    if rising.len() < 3 || shown.is_empty() || !shown.chunks(rising.len()).all(is_whole) {
        return None;
    }
    Some(match shown.chunks(rising.len()).any(|list| right.iter().any(|right| list == *right)) {
        true => Proof::Right("It gave the right order.".to_owned()),
        false => wrong(&right[0].join(", "), text),
    })
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_default()
}

/// True for descending. `None` when the words name both directions, or neither.
fn direction(words: &Words) -> Option<bool> {
    let falls = words.any(data::DESCENDING);
    (falls != words.any(data::ASCENDING)).then_some(falls)
}
