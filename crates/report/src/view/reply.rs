//! A tool's result as a person would read it.

use serde_json::Value;

/// A value that fits in this many characters stays on one line.
const LINE_CHARS: usize = 100;

/// What a result says, and its `structuredContent` if that says something else. Any other result
/// is given whole, since its shape may be the fault.
pub fn read(result: &Value, is_spread: bool) -> (String, Option<String>) {
    let json = |value: &Value| if is_spread { spread(value, 0) } else { value.to_string() };
    let structured = result.get("structuredContent");
    let texts: Option<Vec<&str>> = result["content"]
        .as_array()
        .and_then(|blocks| blocks.iter().map(|block| block["text"].as_str()).collect());
    let Some(text) = texts.map(|texts| texts.join("\n")).filter(|text| !text.trim().is_empty())
    else {
        return (json(result), None);
    };
    // Only the layout may change, so text that would not be written back the same stays as it is.
    let bare = |text: &str| text.replace(char::is_whitespace, "");
    let parsed = serde_json::from_str::<Value>(&text).ok();
    let laid_out = parsed.as_ref().filter(|value| bare(&value.to_string()) == bare(&text));
    let is_the_text = |value: &Value| Some(value) == parsed.as_ref() || value == text.as_str();
    // SDKs wrap a plain return value in an object of one field.
    let wraps_it = |value: &Value| {
        value
            .as_object()
            .is_some_and(|fields| fields.len() == 1 && fields.values().all(is_the_text))
    };
    let other = structured.filter(|value| !is_the_text(value) && !wraps_it(value));
    let mark = if result["isError"] == true { "(isError) " } else { "" };
    (format!("{mark}{}", laid_out.map_or(text.clone(), json)), other.map(json))
}

/// Indented JSON, in which short values keep to one line so that a few lines tell a lot.
fn spread(value: &Value, depth: usize) -> String {
    let line = value.to_string();
    let (parts, [open, close]): (Vec<String>, _) = match value {
        _ if line.len() + 2 * depth <= LINE_CHARS => return line,
        Value::Array(items) => (items.iter().map(|v| spread(v, depth + 1)).collect(), ['[', ']']),
        Value::Object(fields) => {
            let field = |(key, v): (&String, _)| {
                format!("{}: {}", Value::from(key.as_str()), spread(v, depth + 1))
            };
            (fields.iter().map(field).collect(), ['{', '}'])
        }
        _ => return line,
    };
    let indent = "  ".repeat(depth);
    format!("{open}\n{indent}  {}\n{indent}{close}", parts.join(&format!(",\n{indent}  ")))
}
