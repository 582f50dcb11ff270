//! Changes in tools: which there are, how they fare, and what they say of themselves.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Map, Value};
use verdict_method::Outcome;

use super::change::short;
use super::{Change, Effect, Kind};
use crate::words::{names, wire_name};
use crate::{Item, Report};

/// Characters kept on each side of the part of a text that changed.
const CONTEXT_CHARS: usize = 40;
const MOST_PARTS: usize = 6;

pub fn changes(old: &Report, new: &Report) -> Vec<Change> {
    let [before, after] = [old, new].map(by_name);
    let mut changes = Vec::new();
    for key in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let (was, is) = (before.get(key).copied(), after.get(key).copied());
        changes.extend(outcome(key.0, was, is));
        if let (Some(was), Some(is)) = (was, is) {
            changes.extend(definition_changes(key.0, &was.definition, &is.definition));
        }
    }
    let [was, is] = [old, new].map(|report| {
        report.evaluations.iter().find_map(|e| e.server.as_ref()?.instructions.as_deref())
    });
    changes.extend(instructions_change(was, is));
    changes
}

pub fn instructions_change(was: Option<&str>, is: Option<&str>) -> Option<Change> {
    let summary = "the server's instructions changed".to_owned();
    (was != is).then(|| text_change("instructions", summary, was, is))
}

/// A server may list one name twice, so the key says which.
fn by_name(report: &Report) -> BTreeMap<(&str, usize), &Item> {
    let mut seen = HashMap::new();
    let items = report.items().into_iter().map(|(_, item)| {
        let nth = seen.entry(&item.name).and_modify(|n| *n += 1).or_insert(0);
        ((item.name.as_str(), *nth), item)
    });
    items.collect()
}

fn outcome(name: &str, was: Option<&Item>, is: Option<&Item>) -> Option<Change> {
    let [before, after] = [was, is].map(|item| item.map(|item| item.outcome));
    let effect = match (before, after) {
        _ if before == after => return None,
        (_, Some(Outcome::Broken)) => Effect::Regression,
        (Some(_), Some(Outcome::Worked)) => Effect::Improvement,
        _ => Effect::Neutral,
    };
    let state = |item: &Item| {
        let cause = item.cause.map(|cause| format!(" ({})", cause.label())).unwrap_or_default();
        wire_name(item.outcome) + &cause
    };
    let summary = match (was, is) {
        (Some(was), Some(is)) => format!("{}: {} → {}", short(name), state(was), state(is)),
        (None, Some(is)) => format!("{} was added: {}", short(name), state(is)),
        (_, None) => format!("{} was removed", short(name)),
    };
    let added = is.filter(|_| was.is_none()).and_then(|is| is.definition["description"].as_str());
    let failing = is.filter(|is| is.outcome != Outcome::Worked).map(|is| is.detail.as_str());
    let change = Change::new(Kind::Tool, name, effect, summary).between(before, after);
    Some(change.with("says", added.unwrap_or_default()).with("why", failing.unwrap_or_default()))
}

/// How two definitions of one tool differ.
pub fn definition_changes(name: &str, was: &Value, is: &Value) -> Vec<Change> {
    let mut changes = Vec::new();
    let (mut old, mut new, mut excerpts) = (Map::new(), Map::new(), Vec::new());
    for key in keys(was, is) {
        let is_text = |value: &Value| value.is_string() || value.is_null();
        if key == "description" && is_text(&was[key]) && is_text(&is[key]) {
            let summary = format!("the description of {} changed", short(name));
            let (was, is) = (was[key].as_str(), is[key].as_str());
            changes.extend((was != is).then(|| text_change(name, summary, was, is)));
            continue;
        }
        let known = excerpts.len();
        differences(&short(key), was.get(key), is.get(key), &mut excerpts);
        if excerpts.len() > known {
            old.insert(key.to_owned(), was[key].clone());
            new.insert(key.to_owned(), is[key].clone());
        }
    }
    if !excerpts.is_empty() {
        let summary = format!("{} changed its {}", short(name), names(new.keys(), MOST_PARTS));
        let change = Change::new(Kind::Schema, name, Effect::Neutral, summary);
        changes.push(Change { excerpts, ..change.between(old, new) });
    }
    changes
}

fn text_change(name: &str, summary: String, was: Option<&str>, is: Option<&str>) -> Change {
    let [before, after] = excerpts(was.unwrap_or_default(), is.unwrap_or_default());
    let change = Change::new(Kind::Description, name, Effect::Neutral, summary).between(was, is);
    change.with("was", &before).with("now", &after)
}

fn keys<'a>(a: &'a Value, b: &'a Value) -> BTreeSet<&'a str> {
    let objects = [a, b].into_iter().filter_map(Value::as_object);
    objects.flat_map(|object| object.keys()).map(String::as_str).collect()
}

fn differences(
    path: &str,
    was: Option<&Value>,
    is: Option<&Value>,
    found: &mut Vec<(&'static str, String)>,
) {
    match (was, is) {
        _ if was == is => {}
        (Some(was @ Value::Object(_)), Some(is @ Value::Object(_))) => {
            for key in keys(was, is) {
                differences(&format!("{path}.{}", short(key)), was.get(key), is.get(key), found);
            }
        }
        (Some(Value::Array(was)), Some(Value::Array(is))) if is_same_set(path, was, is) => {}
        (None | Some(Value::Null), Some(is)) => found.push(("added", format!("{path}: {is}"))),
        (Some(was), None) => found.push(("removed", format!("{path}: {was}"))),
        (Some(was), Some(is)) => {
            let [was, is] = excerpts(&was.to_string(), &is.to_string());
            found.extend([("was", format!("{path}: {was}")), ("now", format!("{path}: {is}"))]);
        }
        (None, None) => {}
    }
}

/// These lists have no order, and some servers give them in a new one at each start.
fn is_same_set(path: &str, a: &[Value], b: &[Value]) -> bool {
    let set = |list: &[Value]| list.iter().map(Value::to_string).collect::<BTreeSet<_>>();
    [".required", ".enum", ".type"].iter().any(|key| path.ends_with(key)) && set(a) == set(b)
}

/// Both texts without most of what they share at either end, so that a change deep in a long
/// description is not cut off.
fn excerpts(a: &str, b: &str) -> [String; 2] {
    let [a, b] = [a, b].map(|text| text.chars().collect::<Vec<_>>());
    let start = a.iter().zip(&b).take_while(|(x, y)| x == y).count();
    let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = ends.take_while(|(x, y)| x == y).count();
    let [head, tail] = [start, end].map(|shared| shared.saturating_sub(CONTEXT_CHARS));
    let mark = |cut: usize| if cut > 0 { "…" } else { "" };
    [a, b].map(|text| {
        let kept: String = text[head..text.len() - tail].iter().collect();
        format!("{}{kept}{}", mark(head), mark(tail))
    })
}
