//! Replies that succeed and say nothing.

use serde_json::Value;

use super::wording::{VALIDATORS, without_own_words};
use crate::callable::Callable;
use crate::json::{leaves, pattern, strings};
use crate::words::Words;

const ACKNOWLEDGEMENTS: &str = "ok okay done success successful successfully completed complete \
    operation request result none null undefined n a na";

pub(super) fn is_empty(tool: &Callable, arguments: &Value, text: &str) -> bool {
    let text = text.trim();
    if !text.contains(char::is_alphanumeric) {
        return text.chars().all(|c| c.is_whitespace() || "[]{}\"',".contains(c));
    }
    // Finding nothing wrong is a validator's whole answer.
    if tool.words.any(VALIDATORS) {
        return false;
    }
    match serde_json::from_str::<Value>(text) {
        Ok(Value::String(inner)) => is_empty(tool, arguments, &inner),
        Ok(Value::Null) => true,
        Ok(Value::Number(_) | Value::Bool(_)) => false,
        Ok(document) => {
            holds_nothing(tool, arguments, &document)
                || (tool.role.changes_state() && changed_nothing(&document))
        }
        Err(_) => says_nothing(tool, &without_own_words(arguments, text)),
    }
}

fn holds_nothing(tool: &Callable, arguments: &Value, document: &Value) -> bool {
    let has_empty_list = document.to_string().contains("[]");
    leaves(document).iter().all(|leaf| {
        let key = Words::of(leaf.key);
        let is_bookkeeping =
            key.any("success ok status limit offset page more cursor truncated took elapsed query operation");
        match leaf.value {
            Value::Null => true,
            _ if is_bookkeeping => {
                has_empty_list
                    || (!tool.role.changes_state() && !tool.words.any("status health ping"))
            }
            Value::String(text) => {
                text.is_empty()
                    || (has_empty_list && strings(arguments).any(|own| own == text))
                    || says_nothing(tool, text)
            }
            Value::Number(number) => {
                number.as_f64() == Some(0.0) && (has_empty_list || tool.role.changes_state())
            }
            _ => has_empty_list,
        }
    })
}

/// A tally in which all that was asked for failed or was not there.
fn changed_nothing(document: &Value) -> bool {
    let members = document.as_object().into_iter().flatten();
    let done = members.filter(|(key, _)| {
        Words::of(key).any("succeeded successful deleted removed updated affected change")
    });
    let counts: Vec<u64> = done.filter_map(|(_, count)| count.as_u64()).collect();
    let has_complaint = leaves(document).iter().any(|leaf| {
        let place = Words::of(&leaf.pointer);
        (place.any("failed error") || (place.has("not") && place.has("found")))
            && *leaf.value != 0
            && !leaf.value.is_null()
    });
    has_complaint && !counts.is_empty() && counts.iter().all(|count| *count == 0)
}

fn says_nothing(tool: &Callable, text: &str) -> bool {
    if text.len() > 240 {
        return false;
    }
    let text = text.to_lowercase();
    let nothing_found = pattern!(
        r"^[^a-z0-9]*(?:no |nothing |none |there (?:are|is) (?:currently )?no |you have no |0 [a-z])",
        r"|(?:found|returned|deleted|removed|updated|matched) 0 |no (?:[a-z]+ ){1,3}(?:found|yet)",
        r"|(?:^|: )(?:\[\]|\{\})$|^\(?(?:empty|no content|no output)\)?$|没有找到|沒有找到|暂无",
    );
    // "OK" is all that a write need say, but it is no answer to a question.
    let is_bare_nod = !tool.role.changes_state()
        && !tool.words.any("ping health status")
        && !text.contains('…')
        && Words::of(&text).only(ACKNOWLEDGEMENTS);
    let is_bare_heading = text.trim_end().ends_with(':') && text.trim().lines().count() == 1;
    nothing_found.is_match(&text) || is_bare_nod || is_bare_heading
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::callable::Kind;

    fn empty(name: &str, text: &str) -> bool {
        is_empty(
            &Callable::new(Kind::Tool, json!({"name": name})).unwrap(),
            &json!({"q": "Juniper"}),
            text,
        )
    }

    #[test]
    fn nothing_found_is_empty_in_json_and_in_prose() {
        for text in [
            "",
            "[]",
            r#"{"q": "Juniper", "hits": [], "total": 0}"#,
            "No matches found",
            "OK",
            "Results:\n",
        ] {
            assert!(empty("search", text), "{text}");
        }
    }

    #[test]
    fn short_answers_are_not_empty() {
        assert!(!empty("subtract", "0"));
        assert!(!empty("save_note", "OK"));
        assert!(!empty("lint", "No issues found"));
        assert!(!empty("search", r#"{"hits": ["Juniper tree"]}"#));
    }
}
