//! The body of an answer, from an example or a schema, with room for a marker and no next page.

use serde_json::{Value, json};
use verdict_text::Words;

use crate::apis::contract::MARKER;

const MOST_VALUES: usize = 400;
const DEEPEST: usize = 6;
const FINISHED: &str = "complete completed succeeded success done finished ok active available";
const PROSE: &str = "name title description body text message summary subject snippet label comment note login filename";

/// Follows references, which Google and AWS give as bare names.
pub(super) fn resolved<'a>(document: &'a Value, mut node: &'a Value) -> &'a Value {
    for _ in 0..8 {
        node = match (node["$ref"].as_str(), node["shape"].as_str()) {
            (Some(name), _) => match name.strip_prefix('#') {
                Some(pointer) => document.pointer(pointer).unwrap_or(&Value::Null),
                None => &document["schemas"][name],
            },
            (_, Some(name)) => &document["shapes"][name],
            _ => break,
        };
    }
    node
}

pub(super) fn members(node: &Value) -> impl Iterator<Item = (&String, &Value)> {
    node.as_object().into_iter().flatten()
}

pub(super) fn items(node: &Value) -> impl Iterator<Item = &Value> {
    node.as_array().into_iter().flatten()
}

fn is_a_cursor(key: &Words) -> bool {
    key.ends_in("cursor") || (key.has("next") && key.only("next page token marker link url"))
}

pub(super) fn from_example(example: &Value) -> String {
    fn plant(value: &mut Value, key: &Words) {
        match value {
            Value::Object(map) => map.iter_mut().for_each(|(key, it)| plant(it, &Words::of(key))),
            Value::Array(list) => list.iter_mut().for_each(|it| plant(it, key)),
            Value::String(text) if is_a_cursor(key) => text.clear(),
            Value::String(text) if key.ends_in(PROSE) => text.push_str(MARKER),
            Value::Bool(more) if key.has("more") => *more = false,
            _ => {}
        }
    }
    let mut body = example.clone();
    plant(&mut body, &Words::default());
    body.to_string()
}

pub(super) fn from_schema(document: &Value, schema: &Value) -> Option<String> {
    let body = Maker { document, left: MOST_VALUES }.value(schema, &Words::default(), 0)?;
    (body != json!({})).then(|| body.to_string())
}

struct Maker<'a> {
    document: &'a Value,
    left: usize,
}

impl Maker<'_> {
    fn value(&mut self, schema: &Value, key: &Words, depth: usize) -> Option<Value> {
        self.left = self.left.checked_sub(1).filter(|_| depth <= DEEPEST)?;
        let schema = resolved(self.document, schema);
        // A tool would wait for ever for a job that has only begun.
        let is_done = |it: &&Value| it.as_str().is_some_and(|it| Words::of(it).only(FINISHED));
        let choice = items(&schema["enum"]).find(is_done).or(schema["enum"].get(0));
        if let Some(choice) = choice.or(schema.get("const")) {
            return Some(choice.clone());
        }
        if let Some(first) = schema["oneOf"].get(0).or(schema["anyOf"].get(0)) {
            return self.value(first, key, depth + 1);
        }
        let kind = schema["type"].as_str().or(schema["type"][0].as_str()).unwrap_or("object");
        Some(match kind {
            "string" => text(key, schema["format"].as_str().unwrap_or_default()).into(),
            "integer" | "number" | "long" | "double" | "float" => 1.into(),
            "timestamp" => 1_705_309_200.into(),
            "blob" => text(key, "byte").into(),
            "boolean" => key.any("ok success last").into(),
            "array" | "list" => {
                let item = schema.get("items").or(schema.get("member"));
                item.and_then(|item| self.value(item, key, depth + 1)).into_iter().collect()
            }
            _ => self.object(schema, depth),
        })
    }

    fn object(&mut self, schema: &Value, depth: usize) -> Value {
        let mut all = serde_json::Map::new();
        for part in items(&schema["allOf"]) {
            if let Some(Value::Object(part)) = self.value(part, &Words::default(), depth + 1) {
                all.extend(part);
            }
        }
        let mut properties: Vec<_> =
            members(&schema["properties"]).chain(members(&schema["members"])).collect();
        // What is nested may use up the room, so it comes last.
        properties.sort_by_key(|(_, it)| resolved(self.document, it)["type"] != "string");
        for (name, property) in properties {
            let key = Words::of(name);
            if !is_a_cursor(&key) && !key.only("error failure") {
                let name = property["locationName"].as_str().unwrap_or(name);
                all.extend(self.value(property, &key, depth + 1).map(|it| (name.to_owned(), it)));
            }
        }
        all.into()
    }
}

fn text(key: &Words, format: &str) -> String {
    match format {
        "byte" => "SnVuaXBlcg==",
        "date" => "2024-01-15",
        "uuid" => "3f2b8c1e-5a47-4d09-9b6e-7c1d2e8f4a10",
        _ if format.contains("int") => "1",
        _ if format.contains("time") || key.ends_in("at time date") => "2024-01-15T09:00:00Z",
        _ if format.contains("ur") || key.ends_in("url uri link") => "https://sample.example/",
        _ if format == "email" || key.has("email") => "juniper@sample.example",
        _ => return format!("sample{MARKER}"),
    }
    .to_owned()
}
