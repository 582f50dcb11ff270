//! What we say when a server asks us something.

use serde_json::{Map, Value, json};

const SAMPLED_TEXT: &str = "This is a sample reply.";
/// A form cannot make us write long text.
const LONGEST_FIELD: u64 = 256;

/// The result for a server's request, or `None` if we do not offer the method.
pub(crate) fn answer(method: &str, params: &Value, roots: &[String]) -> Option<Value> {
    Some(match method {
        "ping" => json!({}),
        "roots/list" => {
            json!({"roots": roots.iter().map(|uri| json!({"uri": uri})).collect::<Value>()})
        }
        "sampling/createMessage" => json!({
            "role": "assistant",
            "content": {"type": "text", "text": SAMPLED_TEXT},
            "model": "fixed-text",
            "stopReason": "endTurn",
        }),
        "elicitation/create" => match &params["requestedSchema"] {
            schema @ Value::Object(_) if params["mode"] != "url" => {
                json!({"action": "accept", "content": fill_form(schema)})
            }
            _ => json!({"action": "decline"}),
        },
        _ => return None,
    })
}

const MOST_FIELDS: usize = 256;

fn fill_form(schema: &Value) -> Map<String, Value> {
    let fields = schema["properties"].as_object().into_iter().flatten().take(MOST_FIELDS);
    fields.map(|(name, field)| (name.clone(), fill_field(field))).collect()
}

fn fill_field(field: &Value) -> Value {
    let given = [&field["default"], &field["const"]].into_iter().find(|value| !value.is_null());
    if let Some(value) = given.or_else(|| choices(field).next()) {
        return value.clone();
    }
    match field["type"].as_str() {
        Some("boolean") => json!(true),
        Some("integer") => json!(number(field, f64::ceil, f64::floor) as i64),
        Some("number") => json!(number(field, |low| low, |high| high)),
        Some("array") => {
            let wanted = field["minItems"].as_u64().unwrap_or(1).max(1);
            let wanted = wanted.min(field["maxItems"].as_u64().unwrap_or(u64::MAX));
            choices(&field["items"]).take(wanted as usize).cloned().collect()
        }
        _ => json!(text(field)),
    }
}

/// The values of a plain or a titled enumeration.
fn choices(field: &Value) -> impl Iterator<Item = &Value> {
    let members = |key: &str| field[key].as_array().into_iter().flatten();
    let titled = members("oneOf").chain(members("anyOf")).filter_map(|choice| choice.get("const"));
    members("enum").chain(titled)
}

/// The number nearest to 1 within the field's bounds.
fn number(field: &Value, round_up: fn(f64) -> f64, round_down: fn(f64) -> f64) -> f64 {
    let low = field["minimum"].as_f64().map_or(f64::MIN, round_up);
    let high = field["maximum"].as_f64().map_or(f64::MAX, round_down);
    1_f64.max(low).min(high)
}

fn text(field: &Value) -> String {
    match field["format"].as_str() {
        Some("email") => "sample@example.com".to_owned(),
        Some("uri") => "https://example.com/".to_owned(),
        Some("date") => "2024-01-15".to_owned(),
        Some("date-time") => "2024-01-15T12:00:00Z".to_owned(),
        _ => {
            let shortest = field["minLength"].as_u64().unwrap_or(0);
            let longest = field["maxLength"].as_u64().unwrap_or(u64::MAX).min(LONGEST_FIELD);
            "sample".chars().cycle().take(shortest.max(6).min(longest) as usize).collect()
        }
    }
}
