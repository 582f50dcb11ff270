//! The headers in which the stateless revision repeats parts of a message.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::Value;

/// For each tool with `x-mcp-header` annotations, its mirrored arguments or why it is invalid.
#[derive(Debug, Default)]
pub(super) struct Mirrors(HashMap<String, Result<Vec<Mirror>, String>>);

#[derive(Debug)]
struct Mirror {
    header: HeaderName,
    path: Vec<String>,
}

impl Mirrors {
    pub fn learn(&mut self, tools: &[Value]) {
        // Of several tools with one name, the first counts.
        for tool in tools.iter().rev() {
            let Some(name) = tool["name"].as_str() else { continue };
            let mut found = Vec::new();
            match collect(&tool["inputSchema"], &mut Vec::new(), &mut found) {
                Ok(()) if found.is_empty() => self.0.remove(name),
                outcome => self.0.insert(name.to_owned(), outcome.map(|()| found)),
            };
        }
    }

    pub fn headers(&self, message: &Value) -> Result<HeaderMap, String> {
        let mut headers = HeaderMap::new();
        let (method, params) = (&message["method"], &message["params"]);
        let name = match method.as_str().unwrap_or_default() {
            "tools/call" | "prompts/get" => &params["name"],
            "resources/read" => &params["uri"],
            other if other.starts_with("tasks/") => &params["taskId"],
            _ => &Value::Null,
        };
        let mut add = |header, value| headers.extend(encoded(value).map(|value| (header, value)));
        add(HeaderName::from_static("mcp-method"), method);
        add(HeaderName::from_static("mcp-name"), name);
        let tool = name.as_str().filter(|_| method == "tools/call");
        if let Some(mirrors) = tool.and_then(|tool| self.0.get(tool)) {
            for Mirror { header, path } in mirrors.as_ref().map_err(String::clone)? {
                add(header.clone(), path.iter().fold(&params["arguments"], |at, key| &at[key]));
            }
        }
        Ok(headers)
    }
}

fn collect(schema: &Value, path: &mut Vec<String>, found: &mut Vec<Mirror>) -> Result<(), String> {
    /// Servers refuse requests with many more.
    const MOST: usize = 100;
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        path.push(key.clone());
        if let Some(annotation) = property.get("x-mcp-header") {
            let flaw = |what: &str| format!("`{}` {what}", crate::anomaly::sample(key));
            let name = annotation.as_str().filter(|name| !name.is_empty());
            let header = name.and_then(|name| format!("mcp-param-{name}").parse().ok());
            let header: HeaderName = header.ok_or_else(|| flaw("names no valid header"))?;
            if matches!(property["type"].as_str(), Some("object" | "array" | "number" | "null")) {
                return Err(flaw("is not a string, an integer or a boolean"));
            } else if found.iter().any(|earlier| earlier.header == header) {
                return Err(flaw("names the same header as another argument"));
            } else if found.len() < MOST {
                found.push(Mirror { header, path: path.clone() });
            }
        }
        collect(property, path, found)?;
        path.pop();
    }
    Ok(())
}

fn encoded(value: &Value) -> Option<HeaderValue> {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
        _ => return None,
    };
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        && text.trim() == text
        && !(text.starts_with("=?base64?") && text.ends_with("?="));
    let text = if is_plain { text } else { format!("=?base64?{}?=", BASE64_STANDARD.encode(text)) };
    text.parse().ok()
}
