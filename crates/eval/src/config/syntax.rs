//! JSON, TOML and YAML, all read as JSON values.

use serde_json::Value;
use verdict_report::{ReadProblem, parse_json};

pub(crate) fn parse(file_name: &str, text: &str) -> Result<Value, ReadProblem> {
    let ending = file_name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    match ending.as_str() {
        "json" | "jsonc" => json(text),
        "toml" => toml(text),
        "yaml" | "yml" => yaml(text),
        _ if text.trim_start().starts_with(['{', '/', '"']) => json(text),
        _ if text.contains("[mcp_servers") => toml(text),
        _ => yaml(text),
    }
}

fn json(text: &str) -> Result<Value, ReadProblem> {
    // A README often shows one member of the map, without the braces around it.
    let is_a_member = text.trim_start().starts_with('"') && text.contains('{');
    let text = if is_a_member { &format!("{{{text}\n}}") } else { text };
    match parse_json("", text).map_err(|error| error.problem) {
        // Some clients leave an empty file until the first server is added.
        Err(ReadProblem::Empty) => Ok(Value::Null),
        parsed => parsed,
    }
}

fn toml(text: &str) -> Result<Value, ReadProblem> {
    toml::from_str(text).map_err(|error: toml::de::Error| {
        // An error of syntax names what was expected, and any other may quote the value.
        let cause = match error.message() {
            message if message.contains("expected") && !message.contains("invalid type") => message,
            message => unquoted(message),
        };
        let at = error.span().unwrap_or_default().start;
        ReadProblem::at(
            text,
            at,
            ReadProblem::odd_space_at(text, at).unwrap_or_else(|| cause.to_owned()),
        )
    })
}

fn yaml(text: &str) -> Result<Value, ReadProblem> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |at| (at.line(), at.column()));
        let message = error.to_string();
        let cause = unquoted(message.split(" at line ").next().unwrap_or_default());
        ReadProblem::Syntax {
            line: (line as usize).max(1),
            column: (column as usize).max(1),
            cause: if cause.is_empty() { "it is not valid YAML" } else { cause }.to_owned(),
        }
    })
}

/// A parser's message, up to where it may begin to repeat the file.
fn unquoted(message: &str) -> &str {
    let end = message.find(['`', '\'', '"', ':', '\n']).unwrap_or(message.len());
    message[..end].trim_end_matches([' ', ','])
}
