//! Telling failure from success by a reply's words, for servers that do not mark their errors.

use serde_json::Value;
use verdict_record::Kind;
use verdict_text::{Words, embedded, masked, start_of, strings};

use crate::data;
use crate::model::Callable;

pub(super) fn tells_of_failure(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    match serde_json::from_str::<Value>(text) {
        Ok(document) => json_tells(tool, arguments, &document, 0),
        Err(_) => {
            let quotes_an_error = |inner: &Value| {
                inner["error"].is_string() && inner.as_object().is_some_and(|map| map.len() <= 2)
            };
            python_dict_tells(text)
                || prose_tells(tool, arguments, text)
                || (text.len() < 600
                    && text.contains("\"error\"")
                    && embedded(text).iter().any(quotes_an_error))
        }
    }
}

fn json_tells(tool: &Callable, arguments: &Value, document: &Value, depth: usize) -> bool {
    let inner = |value| depth < 3 && json_tells(tool, arguments, value, depth + 1);
    match document {
        Value::String(text) => prose_tells(tool, arguments, text),
        Value::Array(items) => items.iter().take(20).all(inner) && !items.is_empty(),
        Value::Object(map) => {
            let get = |keys: &[&str]| keys.iter().find_map(|key| map.get(*key));
            let verdict = get(data::VERDICT_KEYS).and_then(Value::as_bool);
            let is_validation = get(data::VALIDITY_KEYS).is_some_and(Value::is_boolean);
            if is_validation || verdict == Some(true) {
                return false;
            }
            let status = get(data::STATUS_KEYS).and_then(Value::as_str).filter(|s| s.len() < 40);
            let status = Words::of(status.unwrap_or(""));
            let has_errors =
                get(&["errors"]).is_some_and(says_something) && !tool.words.any(data::VALIDATORS);
            let http_status = get(data::HTTP_STATUS_KEYS).and_then(Value::as_u64);
            let wrapped = get(data::WRAPPER_KEYS).filter(|_| map.len() <= 3);
            verdict == Some(false)
                || get(data::ERROR_KEYS).is_some_and(says_something)
                || (status.any(data::FAILED_STATUS) && !echoes(arguments, &status))
                || (status.has("not") && status.any(data::NEGATED_STATUS))
                || http_status.is_some_and(|code| (400..600).contains(&code) && map.len() <= 4)
                || (has_errors && map.len() <= 2)
                || wrapped.is_some_and(inner)
                || (map.len() == 1 && map.values().all(|only| !only.is_string() && inner(only)))
        }
        _ => false,
    }
}

fn says_something(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => *flag,
        Value::String(text) => {
            !text.is_empty()
                && !matches!(text.to_lowercase().as_str(), "none" | "null" | "no" | "ok")
        }
        Value::Array(items) => !items.is_empty(),
        Value::Object(map) => !map.is_empty(),
        Value::Null | Value::Number(_) => false,
    }
}

fn echoes(arguments: &Value, words: &Words) -> bool {
    strings(arguments).any(|own| Words::of(own) == *words)
}

fn python_dict_tells(text: &str) -> bool {
    let opening = start_of(text, 200);
    opening.starts_with(['{', '['])
        && data::PYTHON_FAILURE.iter().any(|sign| opening.contains(sign))
}

fn prose_tells(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let is_short = text.len() < 400;
    let opening = without_own_words(arguments, start_of(text, 600)).to_lowercase();
    let mut lines = opening.lines().map(str::trim).filter(|line| !line.is_empty());
    let Some(first) = lines.next() else { return false };
    let bare = first.trim_start_matches(|c: char| !c.is_alphanumeric());
    let is_validation =
        tool.words.any(data::VALIDATORS) && !bare.starts_with("error") && opening.contains("valid");
    if is_validation
        || data::NO_FAILURES.is_match(first)
        || data::GIVES_IT_ANYWAY.is_match(first)
        || bare.starts_with("success")
        || first.starts_with('✅')
    {
        return false;
    }
    let is_exception = data::EXCEPTION_OPENING.is_match(bare);
    // A prompt asks and instructs, and may well be about an error: "Please fix this error: …".
    if tool.kind == Kind::Prompt {
        return is_exception || bare.starts_with("error ");
    }
    // The heading of a long text may be about errors without being one: "Error handling in Rust".
    let is_topic = !is_short && data::ERROR_AS_A_TOPIC.is_match(bare);
    let second = lines.next().filter(|_| is_short || first.len() < 60).unwrap_or("");
    let head =
        format!("{} {}", start_of(first, 240), start_of(second, if is_short { 240 } else { 80 }));
    // "3 failed" is a count in a report, not a failure of the call.
    let head = data::FAILURE_COUNT.replace_all(&head, "");
    // Such a text is a paragraph or a document, not a complaint.
    let is_document = !is_short && (first.len() > 240 || tool.kind != Kind::Tool);
    is_exception
        || first.starts_with(['❌', '✗', '✘', '🚫', '⛔'])
        || (first.starts_with('⚠') && bare.starts_with("no"))
        || bare == "todo"
        || (!is_topic && data::OPENINGS.iter().any(|start| bare.starts_with(start)))
        || (!is_topic
            && !is_document
            && data::FAILURE_PHRASES.iter().any(|phrase| head.contains(phrase)))
}

/// A reply that repeats what we sent must not be judged by our own words.
pub(super) fn without_own_words(arguments: &Value, text: &str) -> String {
    masked(text, strings(arguments).filter(|own| own.len() > 3), "…")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fails(name: &str, text: &str) -> bool {
        let tool = Callable::new(Kind::Tool, json!({"name": name})).unwrap();
        tells_of_failure(&tool, &json!({"text": "this failed badly"}), text)
    }

    #[test]
    fn failures_without_a_mark_are_recognised() {
        for text in [
            "Error: no file",
            r#"{"error": "fetch failed"}"#,
            r#"{"status": "record_not_found"}"#,
            r#"{"result": "Error: bad index"}"#,
            r#"{"/a/b.txt": {"result": "error", "reason": "stale"}}"#,
            "Document a.docx does not exist",
            "## 系統錯誤\n\n找不到任務",
            "Die Datei wurde nicht gefunden",
            "TypeError: x is undefined",
        ] {
            assert!(fails("get_item", text), "{text}");
        }
    }

    #[test]
    fn a_prompt_may_plead_and_speak_of_errors() {
        let prompt = Callable::new(Kind::Prompt, json!({"name": "debug"})).unwrap();
        let fails = |text| tells_of_failure(&prompt, &json!({}), text);
        assert!(!fails("Please explain why this failed. Read the log first."));
        assert!(fails("Error: no such topic"));
    }

    #[test]
    fn answers_that_speak_of_errors_are_not_failures() {
        assert!(!fails("validate", r#"{"valid": false, "error": "bad syntax"}"#));
        assert!(!fails("run_tests", "12 passed, 0 failed"));
        assert!(!fails("get_stats", "# Todo.txt statistics"));
        assert!(!fails("fetch", "It cannot be shortened, but here is the full text:\nHello"));
        assert!(!fails("echo", "Echo: this failed badly"));
        assert!(!fails("get_item", r#"{"error": null, "items": [1]}"#));
        assert!(!fails("get_doc", &format!("Error handling in Rust\n{}", "text ".repeat(100))));
    }
}
