//! Objects and lists that no schema describes, and JSON inside strings.

use serde_json::{Value, json};
use verdict_judge::model::Role;
use verdict_record::KEYWORD;

use super::hints;
use super::wanted::Wanted;

/// A row that the sample table accepts.
fn row(nth: usize) -> Value {
    let (name, quantity, price) =
        [(KEYWORD, 3, 1.5), ("Maple", 5, 2.25), ("Cedar", 7, 4.5)][nth % 3];
    json!({"name": name, "quantity": quantity, "price": price})
}

/// The structures that the schema, the property's description and the tool's show.
fn shown(wanted: &Wanted) -> Vec<Value> {
    let mut shown: Vec<Value> = wanted.suggested().collect();
    shown.extend(hints::structures(&wanted.description));
    for example in hints::structures(wanted.tool.description()) {
        // An example of the whole call holds this property under its own name.
        let own = example.as_object().and_then(|call| {
            call.iter().find(|(key, _)| verdict_text::Words::of(key) == wanted.name)
        });
        shown.push(own.map_or(&example, |(_, value)| value).clone());
    }
    shown
}

pub(super) fn objects(wanted: &Wanted) -> Vec<Value> {
    let name = &wanted.name;
    let unwrapped = shown(wanted)
        .into_iter()
        .map(|value| value.get(wanted.nth).or(value.get(0)).cloned().unwrap_or(value));
    let shown =
        unwrapped.filter(|value| value.as_object().is_some_and(|map| !map.is_empty())).take(3);
    let ours = if name.any("condition filter where query criteria match") {
        let victim = if wanted.tool.role == Role::Remove { "Willow" } else { KEYWORD };
        [json!({"name": victim}), json!({})]
    } else if name.any("schema") {
        [
            json!({"type": "object", "properties": {"name": {"type": "string"}}}),
            json!({"name": "TEXT"}),
        ]
    } else if name.any("option config setting param parameter argument env header style") {
        [json!({}), row(wanted.nth)]
    } else {
        [row(wanted.nth), json!({})]
    };
    if name.any("condition filter where data record row value") && wanted.siblings.has("table") {
        ours.into_iter().chain(shown).collect()
    } else {
        shown.chain(ours).collect()
    }
}

/// Whole lists, for a list whose items have no schema.
pub(super) fn lists(wanted: &Wanted) -> Vec<Value> {
    let shown = shown(wanted)
        .into_iter()
        .filter(|value| value.as_array().is_some_and(|list| !list.is_empty()));
    let (names, numbers) = (json!([KEYWORD, "Maple"]), json!([6, 2, 5]));
    let table = json!([["name", "quantity"], [KEYWORD, 3], ["Maple", 5]]);
    let rows = json!([row(0), row(1)]);
    let ours = if wanted.name.any("number value vector score point") {
        [numbers, table, names, rows]
    } else if wanted.name.any("matrix") {
        [json!([[6, 2], [5, 7]]), numbers, table, rows]
    } else if wanted.name.any("data row record table") {
        [table, rows, numbers, names]
    } else {
        [names, rows, numbers, table]
    };
    shown.take(2).chain(ours).collect()
}

pub(super) fn json_texts(wanted: &Wanted) -> Vec<String> {
    let shown = shown(wanted).into_iter().filter(|value| !value.is_string()).take(3);
    let (one, several) = (row(0), json!([row(0), row(1)]));
    let ours = if wanted.about.any("array list") { [several, one] } else { [one, several] };
    shown.chain(ours).map(|value| value.to_string()).collect()
}
