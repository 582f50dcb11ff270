//! The form of a result: its text, and whether a client can use it.

use serde_json::Value;
use verdict_record::{Flaw, Kind, Reply};
use verdict_report::Cause;
use verdict_text::as_text;
use verdict_text::start_of;

use crate::model::Callable;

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

pub(super) fn has_media(result: &Value) -> bool {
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
    let invalid = invalid_part(tool, result).map(of(Cause::InvalidResult));
    invalid.or_else(|| tool.breach_in(result).map(of(Cause::BreaksOutputSchema)))
}

fn invalid_part(tool: &Callable, result: &Value) -> Option<String> {
    let key = match tool.kind {
        Kind::Tool => "content",
        Kind::Resource | Kind::Template => "contents",
        Kind::Prompt => "messages",
    };
    let Some(items) = result[key].as_array() else {
        let only_structured =
            result.get(key).is_none() && result.get("structuredContent").is_some();
        return (!only_structured).then(|| format!("The result has no `{key}` list."));
    };
    items.iter().find_map(|item| match tool.kind {
        Kind::Tool => block_flaw(item),
        Kind::Prompt if item["role"] != "user" && item["role"] != "assistant" => Some(format!(
            "A message has the role {}, which the protocol does not know.",
            item["role"]
        )),
        Kind::Prompt => block_flaw(&item["content"]),
        Kind::Resource | Kind::Template => resource_flaw(item),
    })
}

fn block_flaw(block: &Value) -> Option<String> {
    let kind = block["type"].as_str().unwrap_or("");
    let needed: &[&str] = match kind {
        "text" => &["text"],
        "image" | "audio" => &["data", "mimeType"],
        "resource_link" => &["uri", "name"],
        "resource" => return resource_flaw(&block["resource"]),
        _ => {
            let kind = start_of(kind, 40);
            return Some(format!(
                "A content block has the type \"{kind}\", which the protocol does not know."
            ));
        }
    };
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=-_ \r\n".contains(&byte);
    if needed.contains(&"data")
        && block["data"].as_str().is_some_and(|data| !data.bytes().all(is_base64))
    {
        return Some(format!("The `data` of an `{kind}` block is not plain base64."));
    }
    let missing = needed.iter().find(|key| !block[**key].is_string())?;
    Some(format!("A `{kind}` block has no string in `{missing}`."))
}

fn resource_flaw(resource: &Value) -> Option<String> {
    let is_whole = resource["uri"].is_string()
        && (resource["text"].is_string() || resource["blob"].is_string());
    (!is_whole).then(|| "A resource lacks its `uri`, or has neither `text` nor `blob`.".to_owned())
}
