//! Walking and reading JSON that a server sent.

use serde_json::Value;

use crate::shorten::start_of;

/// A scalar inside a JSON value.
pub struct Leaf<'a> {
    /// As `Value::pointer` takes it.
    pub pointer: String,
    /// The nearest property name above it.
    pub key: &'a str,
    pub value: &'a Value,
}

/// The first of them, where there are many or their pointers are very long.
pub fn leaves(value: &Value) -> Vec<Leaf<'_>> {
    const MOST: usize = 2000;
    /// A long key is copied into the pointer of all that lies below it.
    const POINTER_BYTES: usize = 16 << 20;
    fn walk<'a>(
        value: &'a Value,
        pointer: String,
        key: &'a str,
        room: &mut usize,
        found: &mut Vec<Leaf<'a>>,
    ) -> Option<()> {
        *room = room.checked_sub(pointer.len()).filter(|_| found.len() < MOST)?;
        match value {
            Value::Object(map) => {
                for (key, item) in map {
                    walk(item, child(&pointer, key), key, room, found)?;
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate().take(MOST) {
                    walk(item, format!("{pointer}/{index}"), key, room, found)?;
                }
            }
            _ => found.push(Leaf { pointer, key, value }),
        }
        Some(())
    }
    let (mut room, mut found) = (POINTER_BYTES, Vec::new());
    walk(value, String::new(), "", &mut room, &mut found);
    found
}

pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    leaves(value).into_iter().filter_map(|leaf| leaf.value.as_str())
}

pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// Changes every scalar in place; `change` also gets the nearest property name.
pub fn edit_leaves(value: &mut Value, change: &mut impl FnMut(&str, &mut Value)) {
    fn walk(value: &mut Value, key: &str, change: &mut impl FnMut(&str, &mut Value)) {
        match value {
            Value::Object(map) => map.iter_mut().for_each(|(key, item)| walk(item, key, change)),
            Value::Array(items) => items.iter_mut().for_each(|item| walk(item, key, change)),
            _ => change(key, value),
        }
    }
    walk(value, "", change);
}

/// A string as it stands, and anything else as JSON.
pub fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// A number, also where it is written as a string.
pub fn as_number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

/// The text as JSON, or else the JSON inside it.
pub fn documents(text: &str) -> Vec<Value> {
    serde_json::from_str(text).map_or_else(|_| embedded(text), |whole| vec![whole])
}

/// The objects and arrays written inside prose, outermost only.
pub fn embedded(text: &str) -> Vec<Value> {
    const MOST_TRIES: usize = 40;
    let mut found = Vec::new();
    let mut rest = text;
    for _ in 0..MOST_TRIES {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let parsed = values.next().and_then(Result::ok);
        rest = &rest[start + if parsed.is_some() { values.byte_offset() } else { 1 }..];
        found.extend(parsed);
    }
    found
}

/// The start of a value, in about `room` bytes. Short members such as `isError` always stay.
pub fn shortened(value: &Value, room: &mut usize) -> Value {
    const OVERHEAD: usize = 24;
    *room = room.saturating_sub(OVERHEAD);
    match value {
        Value::String(text) => {
            let kept = start_of(text, (*room * 2 / 3).max(40));
            *room = room.saturating_sub(kept.len());
            if kept.len() < text.len() { format!("{kept}…").into() } else { value.clone() }
        }
        Value::Array(items) => {
            items.iter().map_while(|item| (*room > 0).then(|| shortened(item, room))).collect()
        }
        Value::Object(map) => {
            let member = |(at, (key, item)): (usize, (&String, &Value))| {
                (*room > 0 || at < 6)
                    .then(|| (start_of(key, 200).to_owned(), shortened(item, room)))
            };
            Value::Object(map.iter().enumerate().map_while(member).collect())
        }
        _ => value.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_key_is_not_copied_for_every_leaf() {
        let under =
            |key: String| Value::Object([(key, Value::from(vec![0; 3000]))].into_iter().collect());
        assert_eq!(leaves(&under("k".to_owned())).len(), 2000);
        assert!(leaves(&under("k".repeat(1 << 20))).len() < 16);
    }
}
