//! The form of a result: its text, and whether a client can use it.

use serde_json::Value;
use verdict_record::{Flaw, Reply};
use verdict_report::Cause;
use verdict_text::as_text;
use verdict_text::start_of;

use crate::model::Callable;
use crate::wire;

/// Enough to judge any reply by, and little enough to search many times over.
const MOST_TEXT: usize = 256 * 1024;

/// What a model would read in a reply that is no result.
pub(crate) fn text_of_error(reply: &Reply) -> String {
    match reply {
        Reply::Error { message, data, .. } => {
            let data = data.as_ref().map(as_text).unwrap_or_default();
            format!("{}\n{}", start_of(message, MOST_TEXT), start_of(&data, 4000)).trim().to_owned()
        }
        Reply::Http { said, .. } => said.clone(),
        _ => String::new(),
    }
}

/// What a model would read in a result.
pub fn text_of(result: &Value) -> String {
    let mut text = String::new();
    for part in blocks(result)
        .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()))
    {
        if text.len() < MOST_TEXT {
            text.push_str(if text.is_empty() { "" } else { "\n" });
            text.push_str(start_of(part, MOST_TEXT));
        }
    }
    match result.get("structuredContent") {
        Some(structured) if text.trim().is_empty() => {
            start_of(&as_text(structured), MOST_TEXT).to_owned()
        }
        _ => text,
    }
}

/// The pieces of a tool's result, a resource or a prompt.
fn blocks(result: &Value) -> impl Iterator<Item = &Value> {
    let list = |key| result[key].as_array().into_iter().flatten();
    list("content")
        .chain(list("contents"))
        .chain(list("messages").map(|message| &message["content"]))
}

pub(crate) fn has_media(result: &Value) -> bool {
    blocks(result).any(|block| {
        let data = [&block["data"], &block["blob"], &block["resource"]["blob"]];
        block["type"] == "resource_link"
            || data.iter().any(|data| data.as_str().is_some_and(|data| !data.is_empty()))
    })
}

/// Why the official clients would throw this result away, unless it is marked as an error.
pub fn flaw_in(tool: &Callable, result: &Value) -> Option<Flaw> {
    if result["isError"] == true {
        return None;
    }
    let of = |cause| move |detail| Flaw { cause, detail };
    let invalid = wire::flaw_in_result(tool.kind, &tool.revision, result).map(|flaw| {
        of(Cause::InvalidResult)(format!("The official client refuses its result: {flaw}."))
    });
    invalid.or_else(|| tool.breach_in(result).map(of(Cause::BreaksOutputSchema)))
}
